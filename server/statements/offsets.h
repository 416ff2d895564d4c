/* offsets.h: resolves a statement's START_OFFSET and END_OFFSET, once, for its command to keep. A
 * rehearsal only checks their spelling, since it has not seen the records that come before. */
#pragma once

#include "server/statements/execution.h"

/* Replaces *source with one whose bounds are 'earliest' or spelled-out offsets. */
Status offsets_settle_source(Execution *execution, const Source **source, Error *err);

/* Gives a new query's command its starts, its bounds and its clients' tuning. */
Status offsets_settle_query(Execution *execution, const Plan *plan, Command *command, Error *err);

/* For the command that replaces a running query, and has that one's starts and bounds. */
Status offsets_settle_upgrade(Execution *execution, const Plan *plan, Command *command, Error *err);

/* For EXPLAIN: refuses the bounds and client settings that are wrong whatever the topics hold. */
Status offsets_check_query(Execution *execution, const AstStatement *statement, const Plan *plan,
                           Error *err);
