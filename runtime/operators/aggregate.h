/* aggregate.h: what the kinds of GROUP BY share. A group's payload is the state of every call, one
 * after another; results are worked out from it as rows are emitted. */
#pragma once

#include "runtime/operators/aggregate_calls.h"
#include "runtime/operators/distinct_sets.h"
#include "runtime/operators/idle_watch.h"

typedef struct Aggregate {
    StoredTable table;
    AggregateCalls calls;
    Value *state;              /* Of the group in hand. */
    size_t required_key_count; /* A row with a NULL in so many of its first columns is dropped. */
    DistinctSets distinct;
    WindowKeeper windows;
    IdleWatch idle;
} Aggregate;

/* For an operator that starts with an Aggregate. */
void aggregate_init(Aggregate *aggregate, Store *store);

/* Whether the row has a value and a key to group it by. */
static inline bool aggregate_takes(const Aggregate *aggregate, const Row *row)
{
    return !row->no_value && row_has_whole_key(row, aggregate->required_key_count);
}

/* For a row that a windowed aggregate takes. */
static inline void aggregate_observe(Aggregate *aggregate, const Row *row)
{
    stream_time_observe(&aggregate->windows.clock->time, row->timestamp_ms);
    aggregate->idle.heard_row = true;
}

/* Comes once before a row is added, to any number of windows. */
static inline void aggregate_evaluate(Aggregate *aggregate, const Row *row)
{
    if (row->combined_rows == 0)
        aggregate_calls_evaluate(&aggregate->calls, row->columns);
}

/* These change `state`. */
static inline void aggregate_start(Aggregate *aggregate)
{
    aggregate_calls_start(&aggregate->calls, aggregate->state);
}

static inline void aggregate_add(Aggregate *aggregate, const Row *row)
{
    if (row->combined_rows == 0)
        aggregate_calls_add(&aggregate->calls, aggregate->state,
                            aggregate->calls.all_arguments.values);
    else
        aggregate_calls_merge(&aggregate->calls, aggregate->state,
                              row->columns + aggregate->table.key.count);
}

static inline void aggregate_count_late(Aggregate *aggregate, const Row *row)
{
    aggregate->table.base.context->counters.late_rows +=
        row->combined_rows > 0 ? row->combined_rows : 1;
}

/* Goes with each aggregate_add. `change` is 1, or -1 to take the arguments back. */
static inline Status aggregate_change_sets(Aggregate *aggregate, const StoreEntry *group,
                                           int change, Error *err)
{
    if (aggregate->distinct.calls.count == 0)
        return STATUS_OK;
    return distinct_sets_change(&aggregate->distinct, store_entry_key(group), aggregate->state,
                                aggregate->calls.arguments, change, err);
}

/* Writes a group that has no rows, and no window. */
Status aggregate_start_group(StoredTable *table, const Value *key, Error *err);

/* Loads the row's group in that window, or starts it, and adds and writes. */
Status aggregate_add_to_group(Aggregate *aggregate, const Row *row, Window window, Error *err);

/* Hooks for a windowed aggregate. */
Status aggregate_advance(Operator *op, Error *err);
Status aggregate_seal_windows(Operator *op, Seal *seal, Error *err);
void aggregate_close_windows(Operator *op);

StoredTable *session_aggregate_new(const PlanNode *node, Store *store, Operator *next,
                                   OperatorContext *context);
StoredTable *sliding_aggregate_new(const PlanNode *node, Store *store, Operator *next,
                                   OperatorContext *context);
