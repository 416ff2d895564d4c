/* distinct.c: DISTINCT ON. A row is dropped if one with the same key has passed whose time is
 * within the span of its own, on either side.
 *
 * Time is cut into segments, each just short enough that a key passes once in it at most. An entry
 * is filed under its segment's end and its key. So a row looks in three segments, and old entries
 * leave in one sweep. */
#include "base/saturating.h"
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/operators.h"
#include "runtime/operators/time_sweep.h"

typedef struct Distinct {
    Operator base;
    Schema key;
    int64_t within_ms;
    StepClock *clock;
    Sweeper sweeper;
    TimeSweep expiry;
    Buffer entry_key;
    Buffer entry_value;
} Distinct;

/* Rows before this are forgotten. A row that lags stream time by the span still meets them all. */
static int64_t horizon_ms(const Distinct *distinct, int64_t stream_time_ms)
{
    return stream_time_ms - 2 * distinct->within_ms;
}

static int64_t segment_end_ms(const Distinct *distinct, int64_t time_ms)
{
    return saturating_add(time_ms - time_ms % (distinct->within_ms + 1), distinct->within_ms);
}

static Status find_entry(Distinct *distinct, const Row *row, int64_t end_ms, StoreEntry **entry,
                         Error *err)
{
    distinct->entry_key.length = 0;
    sweep_time_encode(&distinct->entry_key, end_ms);
    binary_key_encode(&distinct->entry_key, distinct->key, row->columns);
    return store_find(distinct->sweeper.store, buffer_bytes(&distinct->entry_key), entry, err);
}

/* Whether the entry is still there by then must not change the answer, so the horizon decides. */
static Status look_in_segment(Distinct *distinct, const Row *row, int64_t end_ms, bool *repeats,
                              Error *err)
{
    StoreEntry *entry;
    TRY(find_entry(distinct, row, end_ms, &entry, err));
    Bytes value = store_entry_value(entry);
    if (value.data == NULL)
        return STATUS_OK;
    int64_t passed_ms;
    if (!wire_get_signed(&value, &passed_ms) || passed_ms < 0)
        return error_set(err, ERROR_INTERNAL, "store %s holds an entry that is not a time",
                         distinct->base.node->id);
    *repeats = passed_ms >= horizon_ms(distinct, distinct->clock->time.now_ms) &&
               llabs(row->timestamp_ms - passed_ms) <= distinct->within_ms;
    return STATUS_OK;
}

static Status find_repeat(Distinct *distinct, const Row *row, bool *repeats, Error *err)
{
    int64_t row_ms = row->timestamp_ms;
    int64_t end_ms = segment_end_ms(distinct, row_ms);
    *repeats = false;
    TRY(look_in_segment(distinct, row, end_ms, repeats, err));
    if (!*repeats && row_ms > distinct->within_ms)
        TRY(look_in_segment(distinct, row,
                            segment_end_ms(distinct, row_ms - distinct->within_ms - 1), repeats,
                            err));
    if (!*repeats && end_ms < distinct->clock->time.highest_ms)
        TRY(look_in_segment(distinct, row, segment_end_ms(distinct, end_ms + 1), repeats, err));
    return STATUS_OK;
}

static Status remember(Distinct *distinct, const Row *row, Error *err)
{
    if (row->timestamp_ms < horizon_ms(distinct, distinct->clock->time.now_ms))
        return STATUS_OK;
    int64_t end_ms = segment_end_ms(distinct, row->timestamp_ms);
    StoreEntry *entry;
    TRY(find_entry(distinct, row, end_ms, &entry, err));
    distinct->entry_value.length = 0;
    wire_put_signed(&distinct->entry_value, row->timestamp_ms);
    store_write(distinct->sweeper.store, entry, buffer_bytes(&distinct->entry_value));
    sweep_expect(&distinct->expiry, end_ms);
    return STATUS_OK;
}

static bool has_id(const Distinct *distinct, const Row *row)
{
    for (size_t i = 0; i < distinct->key.count; i++) {
        if (row->columns[i].present)
            return true;
    }
    return false;
}

static Status distinct_push(Operator *op, const Row *row, Error *err)
{
    Distinct *distinct = (Distinct *)op;
    if (row->no_value)
        return STATUS_OK;
    if (has_id(distinct, row)) {
        stream_time_observe(&distinct->clock->time, row->timestamp_ms);
        bool repeats;
        TRY(find_repeat(distinct, row, &repeats, err));
        if (repeats)
            return STATUS_OK;
        TRY(remember(distinct, row, err));
    }
    return operator_push(op->next, row, err);
}

static Status distinct_seal(Operator *op, Seal *seal, Error *err)
{
    Distinct *distinct = (Distinct *)op;
    TRY(sweeper_delete_until(&distinct->sweeper, &distinct->expiry,
                             horizon_ms(distinct, distinct->clock->committed_ms) - 1, err));
    if (sweep_is_due(&distinct->expiry, horizon_ms(distinct, distinct->clock->time.now_ms) - 1))
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}

static void distinct_close(Operator *op)
{
    Distinct *distinct = (Distinct *)op;
    sweeper_free(&distinct->sweeper);
    buffer_free(&distinct->entry_key);
    buffer_free(&distinct->entry_value);
}

Operator *distinct_new(const PlanNode *node, Store *store, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = distinct_push,
        .seal = distinct_seal,
        .close = distinct_close,
    };
    Distinct *distinct = OPERATOR_NEW(Distinct, &ops, node, next, context);
    distinct->key = schema_part(node->schema, COLUMN_KEY);
    distinct->within_ms = node->distinct.within_ms;
    distinct->clock = operator_take_clock(&distinct->base);
    distinct->sweeper.store = store;
    distinct->expiry = TIME_SWEEP_START;
    return &distinct->base;
}
