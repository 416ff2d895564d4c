/* aggregate.h: what the kinds of GROUP BY share. A group's payload is the state of every call, one
 * after another; results are worked out from it as rows are emitted. */
#pragma once

#include "runtime/operators/distinct_sets.h"
#include "runtime/operators/idle_watch.h"

typedef struct Aggregate {
    StoredTable table;
    const BoundCall *calls;
    size_t call_count;
    EvalList *arguments;       /* For each call. */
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

void aggregate_evaluate_arguments(Aggregate *aggregate, const Value *columns);

/* These change `state`. Adding takes the arguments that were last evaluated. */
void aggregate_start(Aggregate *aggregate);
void aggregate_add(Aggregate *aggregate);
void aggregate_merge(Aggregate *aggregate, const Value *later_state);

/* Goes with each aggregate_add. `change` is 1, or -1 to take the arguments back. */
static inline Status aggregate_change_sets(Aggregate *aggregate, const StoreEntry *group,
                                           int change, Error *err)
{
    if (aggregate->distinct.calls.count == 0)
        return STATUS_OK;
    return distinct_sets_change(&aggregate->distinct, store_entry_key(group), aggregate->state,
                                aggregate->arguments, change, err);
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
