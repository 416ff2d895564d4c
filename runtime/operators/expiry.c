#include "runtime/operators/expiry.h"

#include "base/check.h"
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/time_sweep.h"

/* Sorts before every entry. */
#define CLOCK_KEY bytes_of("")

/* What a row may change. */
typedef struct Progress {
    StreamTime time;
    TimeSweep due;
} Progress;

typedef struct Expiry {
    Operator base;
    Operator deleter; /* Its `next` takes the deletions, and it takes their dead letters. */
    StoredTable *table;
    int64_t ttl_ms;
    Progress progress;
    Progress sealed; /* As of the last seal, and so committed by the next. */
    StreamTime saved;
    TimeSweep spent; /* Of the entries that have fallen due. */
    Sweeper index;
    Value *columns; /* A key, and then NULLs. */
    Buffer encoded;
} Expiry;

static Status damaged(const Expiry *expiry, Error *err)
{
    return error_set(err, ERROR_INTERNAL, "the expiry index of store %s is damaged",
                     expiry->base.node->id);
}

/* Rows up to this time have expired. */
static int64_t expired_ms(const Expiry *expiry)
{
    return expiry->progress.time.now_ms - expiry->ttl_ms;
}

/* *row_ms is STREAM_TIME_NONE if there is no row. */
static Status read_row_time(const Expiry *expiry, const StoreEntry *row, int64_t *row_ms,
                            Error *err)
{
    Bytes value = store_entry_value(row);
    *row_ms = STREAM_TIME_NONE;
    return value.data == NULL ? STATUS_OK
                              : stored_table_timestamp(expiry->table, value, row_ms, err);
}

static Status file(Expiry *expiry, const StoreEntry *row, int64_t time_ms, Error *err)
{
    expiry->encoded.length = 0;
    sweep_time_encode(&expiry->encoded, time_ms);
    buffer_append_bytes(&expiry->encoded, store_entry_key(row));
    StoreEntry *entry;
    TRY(store_find(expiry->index.store, buffer_bytes(&expiry->encoded), &entry, err));
    if (store_entry_value(entry).data == NULL)
        store_write(expiry->index.store, entry, bytes_of(""));
    sweep_expect(&expiry->progress.due, time_ms);
    sweep_expect(&expiry->spent, time_ms);
    return STATUS_OK;
}

static Status build_deletion(Expiry *expiry, const StoreEntry *row, int64_t row_ms, Row *deletion,
                             Error *err)
{
    *deletion = (Row){
        .columns = expiry->columns,
        .timestamp_ms = row_ms + expiry->ttl_ms,
        .no_value = true,
    };
    Bytes key = store_entry_key(row);
    Arena *scratch = &expiry->base.context->scratch;
    if ((expiry->base.node->windowed && !stored_window_decode(&key, &deletion->window)) ||
        !binary_key_decode(&key, expiry->table->key, scratch, expiry->columns))
        return damaged(expiry, err);
    return STATUS_OK;
}

static Status expire(Expiry *expiry, const StoreEntry *row, int64_t row_ms, Error *err)
{
    Row deletion;
    TRY(build_deletion(expiry, row, row_ms, &deletion, err));
    TRY(fault_check(expiry->base.context, err));
    TRY(operator_emit_stored(&expiry->deleter, &deletion, err));
    /* An error policy may have undone the deletion, which is then tried again later. */
    if (store_entry_value(row).data == NULL)
        return STATUS_OK;
    return file(expiry, row, expiry->progress.time.now_ms, err);
}

static Status visit_due(void *context, Bytes key, Bytes value, Error *err)
{
    (void)value;
    Expiry *expiry = context;
    int64_t filed_ms;
    if (!sweep_time_decode(&key, &filed_ms))
        return damaged(expiry, err);
    StoreEntry *row;
    int64_t row_ms;
    TRY(store_find(expiry->table->store, key, &row, err));
    TRY(read_row_time(expiry, row, &row_ms, err));
    if (row_ms == STREAM_TIME_NONE)
        return STATUS_OK;
    return row_ms <= expired_ms(expiry) ? expire(expiry, row, row_ms, err)
                                        : file(expiry, row, row_ms, err);
}

static Status expire_due(Expiry *expiry, Error *err)
{
    SweepJob job = {
        .until_ms = expired_ms(expiry),
        .visit = visit_due,
        .context = expiry,
        .most_keys = SWEEP_MOST_EXPIRIES,
    };
    return sweeper_run(&expiry->index, &expiry->progress.due, &job, err);
}

static Status expiry_push(Operator *op, const Row *row, Error *err)
{
    Expiry *expiry = (Expiry *)op;
    StoreEntry *stored;
    int64_t before_ms;
    int64_t after_ms;
    TRY(stored_table_find(expiry->table, row->columns, row->window, &stored, err));
    TRY(read_row_time(expiry, stored, &before_ms, err));
    /* A long sweep may not have reached it yet. */
    if (before_ms != STREAM_TIME_NONE && before_ms <= expired_ms(expiry)) {
        TRY(expire(expiry, stored, before_ms, err));
        before_ms = STREAM_TIME_NONE;
    }
    TRY(operator_push(op->next, row, err));
    TRY(read_row_time(expiry, stored, &after_ms, err));
    if (after_ms == STREAM_TIME_NONE)
        return STATUS_OK;
    if (after_ms <= expired_ms(expiry))
        return expire(expiry, stored, after_ms, err);
    bool is_filed = before_ms != STREAM_TIME_NONE && before_ms <= after_ms;
    return is_filed ? STATUS_OK : file(expiry, stored, after_ms, err);
}

/* Since the letter was written, its row may have been renewed, or have left after all. */
static Status retry_deletion(Operator *deleter, const Row *letter, Error *err)
{
    Expiry *expiry = (Expiry *)((char *)deleter - offsetof(Expiry, deleter));
    StoreEntry *row;
    int64_t row_ms;
    TRY(stored_table_find(expiry->table, letter->columns, letter->window, &row, err));
    TRY(read_row_time(expiry, row, &row_ms, err));
    if (row_ms == STREAM_TIME_NONE || row_ms > expired_ms(expiry))
        return STATUS_OK;
    Row deletion;
    TRY(build_deletion(expiry, row, row_ms, &deletion, err));
    return operator_push(deleter->next, &deletion, err);
}

static Status expiry_prepare(Operator *op, Error *err)
{
    Expiry *expiry = (Expiry *)op;
    StoreEntry *entry;
    TRY(store_find(expiry->index.store, CLOCK_KEY, &entry, err));
    Bytes value = store_entry_value(entry);
    StreamTime *time = &expiry->progress.time;
    if (value.data != NULL &&
        (!wire_get_signed(&value, &time->now_ms) || !wire_get_signed(&value, &time->highest_ms)))
        return damaged(expiry, err);
    expiry->sealed = expiry->progress;
    expiry->saved = *time;
    return STATUS_OK;
}

static bool same_time(StreamTime a, StreamTime b)
{
    return a.now_ms == b.now_ms && a.highest_ms == b.highest_ms;
}

static Status save_clock(Expiry *expiry, Error *err)
{
    if (same_time(expiry->saved, expiry->sealed.time))
        return STATUS_OK;
    expiry->saved = expiry->sealed.time;
    StoreEntry *entry;
    TRY(store_find(expiry->index.store, CLOCK_KEY, &entry, err));
    expiry->encoded.length = 0;
    wire_put_signed(&expiry->encoded, expiry->saved.now_ms);
    wire_put_signed(&expiry->encoded, expiry->saved.highest_ms);
    store_write(expiry->index.store, entry, buffer_bytes(&expiry->encoded));
    return STATUS_OK;
}

/* The senders' marks can let time pass with no row. They also lead to a seal. */
static Status expiry_seal(Operator *op, Seal *seal, Error *err)
{
    Expiry *expiry = (Expiry *)op;
    if (!seal->behind) /* Until it has read its inputs, a task knows of no limit. */
        stream_time_set_limit(&expiry->progress.time, op->context->time.limit_ms);
    TRY(expire_due(expiry, err));
    arena_reset(&op->context->scratch);
    TRY(sweeper_delete_until(&expiry->index, &expiry->spent, expiry->sealed.due.done_ms, err));
    TRY(save_clock(expiry, err));
    expiry->sealed = expiry->progress;
    if (expiry->progress.due.resume_key.data == NULL)
        arena_reset(&expiry->index.resume_keys);
    if (!same_time(expiry->saved, expiry->sealed.time) ||
        sweep_is_due(&expiry->progress.due, expired_ms(expiry)) ||
        sweep_is_due(&expiry->spent, expiry->sealed.due.done_ms))
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}

static void expiry_close(Operator *op)
{
    Expiry *expiry = (Expiry *)op;
    sweeper_free(&expiry->index);
    buffer_free(&expiry->encoded);
}

static const OperatorOps expiry_ops = {
    .prepare = expiry_prepare,
    .push = expiry_push,
    .seal = expiry_seal,
    .close = expiry_close,
};

/* An aggregate takes no deletions, so its groups are removed for it. */
typedef struct GroupRemover {
    Operator base;
    StoredTable *table;
} GroupRemover;

static Status remove_group(Operator *op, const Row *row, Error *err)
{
    StoredTable *table = ((GroupRemover *)op)->table;
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, row->window, &entry, err));
    size_t allowance = SIZE_MAX;
    if (table->expire_extras != NULL)
        TRY(table->expire_extras(table, store_entry_key(entry), store_entry_value(entry),
                                 &allowance, err));
    return stored_table_write(table, entry, row->timestamp_ms, NULL, err);
}

static Operator *group_remover_new(StoredTable *table, OperatorContext *context)
{
    static const OperatorOps ops = {.push = remove_group};
    GroupRemover *remover = OPERATOR_NEW(GroupRemover, &ops, table->base.node, NULL, context);
    remover->table = table;
    return &remover->base;
}

Operator *expiry_new(StoredTable *table, Store *index, Operator *next, OperatorContext *context)
{
    static const OperatorOps deleter_ops = {.push = retry_deletion};
    const PlanNode *node = table->base.node;
    Operator *taker = node->kind == PLAN_AGGREGATE ? group_remover_new(table, context) : next;
    Expiry *expiry = OPERATOR_NEW(Expiry, &expiry_ops, node, next, context);
    expiry->deleter =
        (Operator){.ops = &deleter_ops, .node = node, .context = context, .next = taker};
    expiry->table = table;
    expiry->ttl_ms = node->state_ttl_ms;
    expiry->progress = (Progress){
        .time = {STREAM_TIME_NONE, STREAM_TIME_NONE, STREAM_TIME_NONE},
        .due = TIME_SWEEP_START,
    };
    expiry->spent = TIME_SWEEP_START;
    expiry->index.store = index;
    expiry->columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    OPERATOR_UNDOABLE(context, expiry->progress);
    return &expiry->base;
}

Operator *expiry_find_letter_port(const OperatorContext *context, const PlanNode *node)
{
    for (size_t i = 0;; i++) {
        CHECK(i < context->operators.count);
        Operator *op = context->operators.items[i];
        if (op->ops == &expiry_ops && op->node == node)
            return &((Expiry *)op)->deleter;
    }
}

typedef struct Ticker {
    Operator base;
    VECTOR(Expiry *) expiries; /* Upstream first. */
} Ticker;

static Status ticker_prepare(Operator *op, Error *err)
{
    (void)err;
    Ticker *ticker = (Ticker *)op;
    OperatorContext *context = op->context;
    ticker->expiries.count = 0;
    for (size_t i = context->operators.count; i-- > 0;) {
        if (context->operators.items[i]->ops == &expiry_ops)
            VECTOR_PUSH_IN(&context->arena, &ticker->expiries,
                           (Expiry *)context->operators.items[i]);
    }
    return STATUS_OK;
}

static Status ticker_push(Operator *op, const Row *row, Error *err)
{
    Ticker *ticker = (Ticker *)op;
    for (size_t i = 0; i < ticker->expiries.count; i++) {
        Expiry *expiry = ticker->expiries.items[i];
        stream_time_set_limit(&expiry->progress.time, op->context->time.limit_ms);
        stream_time_observe(&expiry->progress.time, row->timestamp_ms);
        TRY(expire_due(expiry, err));
    }
    return operator_push(op->next, row, err);
}

Operator *expiry_ticker_new(const PlanNode *input, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.prepare = ticker_prepare, .push = ticker_push};
    return &OPERATOR_NEW(Ticker, &ops, input, next, context)->base;
}
