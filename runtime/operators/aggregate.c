/* aggregate.c: GROUP BY on a stream, with or without time windows. The payload is the state of
 * every call, one after another; results are worked out from it as rows are emitted. */
#include "runtime/operators/operators.h"
#include "runtime/operators/window_keeper.h"

typedef struct Aggregate {
    StoredTable table;
    const BoundCall *calls;
    size_t call_count;
    EvalList *arguments; /* For each call. */
    Value *state;
    WindowKeeper windows;
} Aggregate;

static void complete_row(StoredTable *table, const Value *payload, const Row *row, Value *columns)
{
    Aggregate *aggregate = (Aggregate *)table;
    Operator *op = &table->base;
    Value *column = columns + table->key.count;
    for (size_t i = 0; i < aggregate->call_count; i++) {
        const BoundCall *call = &aggregate->calls[i];
        *column++ =
            operator_checked(op, call->aggregate->result(call, payload, &op->context->eval));
        payload += call->state_count;
    }
    if (op->node->windowed) {
        *column++ = value_integer(row->window.start_ms);
        *column = value_integer(row->window.end_ms);
    }
}

/* Returns false for a row that belongs to no group. */
static bool evaluate_arguments(Aggregate *aggregate, const Row *row)
{
    if (row->no_value || !row_has_whole_key(row, aggregate->table.key.count))
        return false;
    for (size_t i = 0; i < aggregate->call_count; i++)
        operator_evaluate_list(&aggregate->table.base, &aggregate->arguments[i], row->columns);
    return true;
}

static Status add_to_group(Aggregate *aggregate, const Row *row, Window window, Error *err)
{
    StoredTable *table = &aggregate->table;
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, window, &entry, err));
    Bytes stored = store_entry_value(entry);
    int64_t latest_ms = row->timestamp_ms;
    if (stored.data != NULL)
        TRY(stored_table_decode(table, stored, &latest_ms, aggregate->state, err));
    if (row->timestamp_ms > latest_ms)
        latest_ms = row->timestamp_ms;

    EvalContext *eval = &table->base.context->eval;
    Value *state = aggregate->state;
    for (size_t i = 0; i < aggregate->call_count; i++) {
        const BoundCall *call = &aggregate->calls[i];
        if (stored.data == NULL)
            call->aggregate->start(call, state);
        call->aggregate->add(call, state, aggregate->arguments[i].values, eval);
        if (eval->failed)
            operator_report_failure(&table->base);
        state += call->state_count;
    }
    return stored_table_write(table, entry, latest_ms, aggregate->state, err);
}

static Status push_unwindowed(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!evaluate_arguments(aggregate, row))
        return STATUS_OK;
    return add_to_group(aggregate, row, (Window){0}, err);
}

static Status push_windowed(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!evaluate_arguments(aggregate, row))
        return STATUS_OK;
    stream_time_observe(&op->context->time, row->timestamp_ms);

    WindowKeeper *windows = &aggregate->windows;
    Window window = window_keeper_first(windows, row->timestamp_ms);
    bool late = false;
    do {
        if (window_keeper_admit(windows, window))
            TRY(add_to_group(aggregate, row, window, err));
        else
            late = true;
    } while (window_keeper_next(windows, row->timestamp_ms, &window));
    op->context->counters.late_rows += late;
    return window_keeper_emit_closed(windows, err);
}

static Status advance_windowed(Operator *op, Error *err)
{
    return window_keeper_emit_closed(&((Aggregate *)op)->windows, err);
}

/* Windows expire only here, after their held updates have gone out. */
static Status seal_windowed(Operator *op, Seal *seal, Error *err)
{
    TRY(stored_table_seal(op, seal, err));
    return window_keeper_expire(&((Aggregate *)op)->windows, seal, err);
}

static void close_windowed(Operator *op)
{
    window_keeper_free(&((Aggregate *)op)->windows);
    stored_table_close(op);
}

static Schema state_schema(const PlanNode *node, Arena *arena)
{
    VECTOR(Column) columns = {0};
    for (size_t i = 0; i < node->aggregate.call_count; i++) {
        const BoundCall *call = &node->aggregate.calls[i];
        for (size_t part = 0; part < call->state_count; part++)
            VECTOR_PUSH_IN(arena, &columns, (Column){.name = "", .type = call->state_types[part]});
    }
    return (Schema){columns.items, columns.count};
}

StoredTable *aggregate_new(const PlanNode *node, Store *store, Operator *next,
                           OperatorContext *context)
{
    static const OperatorOps unwindowed_ops = {
        .push = push_unwindowed,
        .seal = stored_table_seal,
        .close = stored_table_close,
    };
    static const OperatorOps windowed_ops = {
        .push = push_windowed,
        .advance = advance_windowed,
        .seal = seal_windowed,
        .close = close_windowed,
    };
    Aggregate *aggregate = OPERATOR_NEW(Aggregate, node->windowed ? &windowed_ops : &unwindowed_ops,
                                        node, next, context);
    Arena *arena = &context->arena;
    StoredTable *table = &aggregate->table;
    stored_table_init(table, store, state_schema(node, arena), complete_row);
    aggregate->calls = node->aggregate.calls;
    aggregate->call_count = node->aggregate.call_count;
    aggregate->state = ARENA_ARRAY(arena, Value, table->payload.count);
    aggregate->arguments = ARENA_ARRAY(arena, EvalList, aggregate->call_count);
    for (size_t i = 0; i < aggregate->call_count; i++) {
        const BoundCall *call = &aggregate->calls[i];
        aggregate->arguments[i] = eval_list_compile(call->arguments, call->argument_count, arena);
    }
    if (node->windowed) {
        window_keeper_init(&aggregate->windows, table, &node->aggregate.window);
        table->silent = table->silent || node->aggregate.window.emit_final;
    }
    return table;
}
