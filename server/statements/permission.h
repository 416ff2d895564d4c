/* permission.h: what a user with the read-only role may run. */
#pragma once

#include "base/settings.h"
#include "parser/ast.h"

/* Fails with ERROR_FORBIDDEN if the settings are a reader's and the statement is not known to be
 * free of effects. */
Status permission_check(const Settings *settings, const AstStatement *statement, Error *err);
