/* permission.h: what a client may run, given its role and the server's queries file. */
#pragma once

#include "base/settings.h"
#include "parser/ast.h"

/* Fails with ERROR_FORBIDDEN if the settings are a reader's and the statement is not known to be
 * free of effects, or if it would change what a queries file defines. */
Status permission_check(const Settings *settings, const AstStatement *statement, Error *err);
