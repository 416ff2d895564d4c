/* source_topic.h: what a CREATE asks of its stream's or table's topic: whether it may exist
 * already, and the settings of a new one. */
#pragma once

#include "server/statements/execution.h"

/* Applies the OUTPUT_MODE of a CREATE ... AS SELECT. If that is to do nothing, this answers. */
Status source_topic_check_mode(Execution *execution, bool *is_answered, Error *err);

/* Creates the topic if it is missing. That comes before the command, so that no server ever sees a
 * source without one. `plan` is NULL if no query writes the source. */
Status source_topic_ensure(Execution *execution, const Source *source, const Plan *plan,
                           Error *err);
