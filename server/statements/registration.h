/* registration.h: what statements read from the schema registry, and what they change in it.
 *
 * The built-in registry changes only through the statement's command. An external one is changed
 * once nothing else stands in the way of that command, and never in a rehearsal. */
#pragma once

#include "server/statements/execution.h"

/* It borrows the execution. */
Registry *registration_registry(Execution *execution);

/* Planner.infer_type and Planner.check_sink_schema, with the execution for a context. */
Status registration_infer_type(void *execution, const Source *source, ColumnRole role,
                               const Type **type, Error *err);
Status registration_check_sink(void *execution, const Source *sink, ColumnRole role, Error *err);

/* Registers what the command's source or query needs, and gives the command its schemas. */
Status registration_complete_command(Execution *execution, Command *command, Error *err);

/* For INSERT ... VALUES: a copy of the source with its writers. If they are new to the built-in
 * registry, call registration_submit before a record is written. */
Status registration_choose_writers(Execution *execution, const Source *source,
                                   const Source **writable, Error *err);

/* For a statement with no command of its own: submits one if the built-in registry has changed. */
Status registration_submit(Execution *execution, Error *err);

/* Deleting a source's subjects takes both of these: one before its command, and one after. */
Status registration_delete_built_in(Execution *execution, const Source *source, Error *err);
Status registration_delete_external(Execution *execution, const Source *source, Error *err);
