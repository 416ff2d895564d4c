/* aggregate.c: GROUP BY on a stream or a table, with or without time windows. */
#include "runtime/operators/aggregate.h"

#include "planner/partials.h"
#include "runtime/operators/operators.h"

enum {
    MOST_ANTICIPATED_WINDOWS = 16
};

static void complete_row(StoredTable *table, const Value *payload, const Row *row, Value *columns)
{
    Aggregate *aggregate = (Aggregate *)table;
    Operator *op = &table->base;
    Value *column = columns + table->key.count;
    for (size_t i = 0; i < aggregate->calls.count; i++) {
        const BoundCall *call = &aggregate->calls.all[i];
        *column = VALUE_NULL;
        if (payload != NULL) {
            *column = operator_checked(op, NULL,
                                       call->aggregate->result(call, payload, &op->context->eval));
            payload += call->state_count;
        }
        column++;
    }
    if (op->node->windowed) {
        *column++ = value_integer(row->window.start_ms);
        *column = value_integer(row->window.end_ms);
    }
}

/* A group whose state is in hand. */
typedef struct LoadedGroup {
    StoreEntry *entry;
    bool is_new;
    int64_t latest_ms; /* The highest timestamp of its rows, with the one that is being added. */
} LoadedGroup;

static Status load_group(Aggregate *aggregate, const Row *row, Window window, LoadedGroup *group,
                         Error *err)
{
    StoredTable *table = &aggregate->table;
    TRY(stored_table_find(table, row->columns, window, &group->entry, err));
    Bytes stored = store_entry_value(group->entry);
    group->is_new = stored.data == NULL;
    group->latest_ms = row->timestamp_ms;
    if (group->is_new)
        aggregate_start(aggregate);
    else
        TRY(stored_table_decode(table, stored, &group->latest_ms, aggregate->state, err));
    if (row->timestamp_ms > group->latest_ms)
        group->latest_ms = row->timestamp_ms;
    return STATUS_OK;
}

Status aggregate_add_to_group(Aggregate *aggregate, const Row *row, Window window, Error *err)
{
    LoadedGroup group;
    TRY(load_group(aggregate, row, window, &group, err));
    /* At least once, a crash can leave values of a group that has expired. They must not count. */
    if (group.is_new && aggregate->table.base.node->state_ttl_ms > 0)
        distinct_sets_adopt(&aggregate->distinct, aggregate->state, row->timestamp_ms);
    aggregate_add(aggregate, row);
    TRY(aggregate_change_sets(aggregate, group.entry, 1, err));
    return stored_table_write(&aggregate->table, group.entry, group.latest_ms, aggregate->state,
                              err);
}

Status aggregate_start_group(StoredTable *table, const Value *key, Error *err)
{
    Aggregate *aggregate = (Aggregate *)table;
    StoreEntry *entry;
    TRY(stored_table_find(table, key, (Window){0}, &entry, err));
    aggregate_start(aggregate);
    return stored_table_write(table, entry, 0, aggregate->state, err);
}

static Status push_event(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!aggregate_takes(aggregate, row))
        return STATUS_OK;
    aggregate_evaluate(aggregate, row);
    return aggregate_add_to_group(aggregate, row, (Window){0}, err);
}

static bool anticipate_group(Operator *op, const Row *row)
{
    return stored_table_prefetch((StoredTable *)op, row->columns, row->window);
}

/* As in ksqlDB, a group that loses its last row stays, with the result of no rows. */
static Status push_update(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!row_has_whole_key(row, aggregate->required_key_count))
        return STATUS_OK;
    LoadedGroup group;
    TRY(load_group(aggregate, row, row->window, &group, err));
    /* A new group has not counted the previous row, but will if a letter holds it. */
    bool retracts = row->previous != NULL && (!group.is_new || op->context->diverts_rows);
    if (!retracts && row->no_value)
        return STATUS_OK;
    if (retracts) {
        bool was_strict = operator_begin_previous(op);
        aggregate_calls_evaluate(&aggregate->calls, row->previous);
        operator_end_previous(op, was_strict);
        aggregate_calls_remove(&aggregate->calls, aggregate->state,
                               aggregate->calls.all_arguments.values);
        TRY(aggregate_change_sets(aggregate, group.entry, -1, err));
    }
    if (!row->no_value) {
        aggregate_evaluate(aggregate, row);
        aggregate_add(aggregate, row);
        TRY(aggregate_change_sets(aggregate, group.entry, 1, err));
    }
    return stored_table_write(&aggregate->table, group.entry, group.latest_ms, aggregate->state,
                              err);
}

static Status push_windowed(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!aggregate_takes(aggregate, row))
        return STATUS_OK;
    aggregate_evaluate(aggregate, row);
    aggregate_observe(aggregate, row);

    WindowKeeper *windows = &aggregate->windows;
    Window window = window_first(windows->window, row->timestamp_ms);
    bool late = false;
    do {
        if (window_keeper_admit(windows, window))
            TRY(aggregate_add_to_group(aggregate, row, window, err));
        else
            late = true;
    } while (window_keeper_next(windows, row->timestamp_ms, &window));
    if (late)
        aggregate_count_late(aggregate, row);
    return aggregate_advance(op, err);
}

static bool anticipate_windows(Operator *op, const Row *row)
{
    Aggregate *aggregate = (Aggregate *)op;
    Window window = window_first(aggregate->windows.window, row->timestamp_ms);
    for (int i = 0; i < MOST_ANTICIPATED_WINDOWS; i++) {
        if (!stored_table_prefetch(&aggregate->table, row->columns, window))
            return false;
        if (!window_keeper_next(&aggregate->windows, row->timestamp_ms, &window))
            break;
    }
    return true;
}

Status aggregate_advance(Operator *op, Error *err)
{
    return window_keeper_emit_closed(&((Aggregate *)op)->windows, err);
}

/* Windows expire only here, after their held updates have gone out. */
Status aggregate_seal_windows(Operator *op, Seal *seal, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (seal->inputs_ended)
        TRY(window_keeper_close_all(&aggregate->windows, err));
    else if (op->node->aggregate.window.idle_timeout_ms > 0)
        TRY(idle_watch_seal(&aggregate->idle, &aggregate->windows, seal, err));
    TRY(stored_table_seal(op, seal, err));
    return window_keeper_expire(&aggregate->windows, seal, err);
}

static void aggregate_close(Operator *op)
{
    distinct_sets_free(&((Aggregate *)op)->distinct);
    stored_table_close(op);
}

void aggregate_close_windows(Operator *op)
{
    window_keeper_free(&((Aggregate *)op)->windows);
    aggregate_close(op);
}

static Status expire_sets(StoredTable *table, Bytes key, Bytes value, size_t *allowance, Error *err)
{
    int64_t timestamp_ms;
    TRY(stored_table_decode(table, value, &timestamp_ms, table->payload_values, err));
    return distinct_sets_delete(&((Aggregate *)table)->distinct, key, table->payload_values,
                                allowance, err);
}

void aggregate_init(Aggregate *aggregate, Store *store)
{
    StoredTable *table = &aggregate->table;
    const PlanNode *node = table->base.node;
    Arena *arena = &table->base.context->arena;
    stored_table_init(table, store, partials_append_states(arena, (Schema){0}, node), complete_row);
    table->base.wants_previous = node->inputs[0]->is_table;
    aggregate->required_key_count = node->aggregate.keeps_null_keys ? 0 : table->key.count;
    aggregate->calls =
        aggregate_calls_new(&table->base, distinct_sets_init(&aggregate->distinct, table));
    if (aggregate->distinct.calls.count > 0)
        table->expire_extras = expire_sets;
    aggregate->state = ARENA_ARRAY(arena, Value, table->payload.count);
    if (node->aggregate.window.kind != WINDOW_NONE) {
        window_keeper_init(&aggregate->windows, table, &node->aggregate.window);
        aggregate->idle = idle_watch_new();
        table->silent = table->silent || node->aggregate.window.emit_final;
    }
}

StoredTable *aggregate_new(const PlanNode *node, Store *store, Operator *next,
                           OperatorContext *context)
{
    static const OperatorOps stream_ops = {
        .push = push_event,
        .anticipate = anticipate_group,
        .seal = stored_table_seal,
        .close = aggregate_close,
    };
    static const OperatorOps table_ops = {
        .push = push_update,
        .anticipate = anticipate_group,
        .seal = stored_table_seal,
        .close = aggregate_close,
    };
    static const OperatorOps windowed_ops = {
        .push = push_windowed,
        .anticipate = anticipate_windows,
        .advance = aggregate_advance,
        .seal = aggregate_seal_windows,
        .close = aggregate_close_windows,
    };
    WindowKind window_kind = node->aggregate.window.kind;
    if (window_kind == WINDOW_SESSION)
        return session_aggregate_new(node, store, next, context);
    if (window_kind == WINDOW_SLIDING)
        return sliding_aggregate_new(node, store, next, context);
    const OperatorOps *ops = node->inputs[0]->is_table ? &table_ops : &stream_ops;
    Aggregate *aggregate = OPERATOR_NEW(Aggregate, window_kind != WINDOW_NONE ? &windowed_ops : ops,
                                        node, next, context);
    aggregate_init(aggregate, store);
    return &aggregate->table;
}
