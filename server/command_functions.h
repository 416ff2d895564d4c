/* command_functions.h: the declarations that a query's command carries, of the functions that it
 * calls and that are not built in. The query is planned with these, whatever the catalog says by
 * then and whichever plug-ins this server has. */
#pragma once

#include <json-c/json.h>

#include "planner/declared.h"

typedef VECTOR(FunctionDeclaration) CommandFunctions;

/* Those that statements planned with `table` have called. They borrow from its functions. */
CommandFunctions command_functions_used(const FunctionTable *table);

/* These add a member to the command's document, and read it, failing as command_decode does. */
void command_functions_encode(json_object *document, CommandFunctions functions);
Status command_functions_decode(json_object *document, Arena *arena, CommandFunctions *functions,
                                Error *err);

/* Makes *table a copy that has these and the built-in functions only. *obstacle is why the query
 * cannot run on this server, or NULL. All of it lives in `arena`. */
Status command_functions_pin(CommandFunctions functions, Arena *arena, const FunctionTable **table,
                             const Error **obstacle, Error *err);
