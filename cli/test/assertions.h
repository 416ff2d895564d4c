/* assertions.h: the ASSERT statements of a test script. */
#pragma once

#include "cli/test/report.h"
#include "cli/test/sandbox.h"

bool statement_is_assertion(const AstStatement *statement);

/* ASSERT VALUES and ASSERT NULL VALUES each take the next record of the source's topic. */
Status assertion_check(Sandbox *sandbox, const AstStatement *assertion, Failure *failure);
