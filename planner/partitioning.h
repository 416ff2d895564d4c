/* partitioning.h: which topics a persistent query needs to keep their number of partitions. */
#pragma once

#include "planner/plan.h"

/* Whether it keeps state by the partitions of a source on this topic, pairs them with another
 * topic's, or writes a table there. */
bool plan_relies_on_partitions(const Plan *plan, const char *topic);

/* Whether a stage that reads the topic has a store. */
bool plan_keeps_state_by_partition(const Plan *plan, const char *topic);
