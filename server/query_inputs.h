/* query_inputs.h: settles where a new query starts and ends in each partition, and how its clients
 * are tuned, from its own WITH list and those of its sources. Results live in the arena. */
#pragma once

#include "base/settings.h"
#include "planner/plan.h"
#include "server/offset_bound.h"

typedef struct QueryInputs {
    PositionList starts; /* Partitions that are left out start at their first record. */
    Bounds bounds;
} QueryInputs;

/* `own` narrows what the sources allow. A source with no bound of either kind starts where
 * auto.offset.reset says. */
Status query_inputs_resolve(Log *log, const Plan *plan, const BoundPair *own,
                            const Settings *settings, Arena *arena, QueryInputs *inputs,
                            Error *err);

/* The bounds of a table that is read for pull queries. It does not ask the log. */
Status query_inputs_of_table(const Source *table, Arena *arena, Bounds *bounds, Error *err);

/* *tuning starts as the query's own, which settles a setting that its sources disagree on. */
Status query_inputs_tune(const Plan *plan, ClientTuning *tuning, Error *err);
