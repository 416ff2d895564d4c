/* session_aggregate.c: GROUP BY in session windows. A row joins into one session all those of its
 * key that come within the gap of it. */
#include "runtime/operators/aggregate.h"

typedef struct SessionAggregate {
    Aggregate aggregate;
    Value *other_state;
} SessionAggregate;

/* Folds the session into the state in hand and, if it is `replaced`, deletes it. */
static Status absorb(SessionAggregate *sessions, const Row *row, Window session, bool replaced,
                     Error *err)
{
    Aggregate *aggregate = &sessions->aggregate;
    StoredTable *table = &aggregate->table;
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, session, &entry, err));
    /* At least once, a crash can leave the index a commit ahead of the sessions, or behind them. */
    if (store_entry_value(entry).data != NULL) {
        Bytes stored = arena_copy_bytes(&table->base.context->scratch, store_entry_value(entry));
        int64_t timestamp_ms;
        TRY(stored_table_decode(table, stored, &timestamp_ms, sessions->other_state, err));
        aggregate_calls_merge(&aggregate->calls, aggregate->state, sessions->other_state);
        TRY(distinct_sets_merge(&aggregate->distinct, store_entry_key(entry), aggregate->state,
                                sessions->other_state, err));
    }
    if (!replaced)
        return STATUS_OK;
    TRY(window_index_remove(&aggregate->windows.index, store_entry_key(entry), err));
    return stored_table_write(table, entry, session.end_ms, NULL, err);
}

static Status add_to_session(SessionAggregate *sessions, const Row *row, Error *err)
{
    Aggregate *aggregate = &sessions->aggregate;
    StoredTable *table = &aggregate->table;
    WindowIndex *index = &aggregate->windows.index;
    Window merged = {row->combined_rows > 0 ? row->window.start_ms : row->timestamp_ms,
                     row->timestamp_ms};
    Window reach = window_keeper_session_reach(&aggregate->windows, merged);
    TRY(window_index_find(index, table->key, row->columns, reach, err));

    for (size_t i = 0; i < index->found.count; i++) {
        Window session = index->found.items[i];
        merged.start_ms = session.start_ms < merged.start_ms ? session.start_ms : merged.start_ms;
        merged.end_ms = session.end_ms > merged.end_ms ? session.end_ms : merged.end_ms;
    }
    if (!window_keeper_admit(&aggregate->windows, merged)) {
        aggregate_count_late(aggregate, row);
        return STATUS_OK;
    }

    /* As in Kafka Streams, a longer session is deleted and written again even if it has not grown.
     */
    aggregate_start(aggregate);
    for (size_t i = 0; i < index->found.count; i++)
        TRY(absorb(sessions, row, index->found.items[i], merged.start_ms != merged.end_ms, err));
    aggregate_evaluate(aggregate, row);
    aggregate_add(aggregate, row);

    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, merged, &entry, err));
    TRY(aggregate_change_sets(aggregate, entry, 1, err));
    TRY(window_index_add(index, store_entry_key(entry), err));
    return stored_table_write(table, entry, merged.end_ms, aggregate->state, err);
}

static Status session_push(Operator *op, const Row *row, Error *err)
{
    SessionAggregate *sessions = (SessionAggregate *)op;
    if (!aggregate_takes(&sessions->aggregate, row))
        return STATUS_OK;
    aggregate_observe(&sessions->aggregate, row);
    TRY(add_to_session(sessions, row, err));
    return aggregate_advance(op, err);
}

StoredTable *session_aggregate_new(const PlanNode *node, Store *store, Operator *next,
                                   OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = session_push,
        .advance = aggregate_advance,
        .seal = aggregate_seal_windows,
        .close = aggregate_close_windows,
    };
    SessionAggregate *sessions = OPERATOR_NEW(SessionAggregate, &ops, node, next, context);
    StoredTable *table = &sessions->aggregate.table;
    aggregate_init(&sessions->aggregate, store);
    sessions->other_state = ARENA_ARRAY(&context->arena, Value, table->payload.count);
    return table;
}
