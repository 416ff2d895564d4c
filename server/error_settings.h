/* error_settings.h: a query's error policies, from its settings and from its statement's WITH list.
 * Each such property stands for a setting, and is stored with the query as one. */
#pragma once

#include "base/settings.h"
#include "parser/ast.h"
#include "planner/plan.h"
#include "runtime/error_policy.h"
#include "server/command.h"

/* It borrows from the settings. */
ErrorPolicies error_settings_read(const Settings *settings);

/* Adds what the statement's properties say to the command's settings, in place of what is there. */
Status error_settings_add_properties(const AstStatement *statement, const Plan *plan, Arena *arena,
                                     Command *command, Error *err);
