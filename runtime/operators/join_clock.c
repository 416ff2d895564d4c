#include "runtime/operators/join_clock.h"

#include "base/wire.h"
#include "runtime/operators/join_row.h"

JoinClock join_clock_new(const Operator *op, Store *store, InputProgress progress)
{
    const StreamTime none = {STREAM_TIME_NONE, STREAM_TIME_NONE, STREAM_TIME_NONE};
    return (JoinClock){
        .time = none,
        .committed = none,
        .latest_row_ms = STREAM_TIME_NONE,
        .op = op,
        .store = store,
        .progress = progress,
        .recovered_progress = progress.read(progress.context),
    };
}

static Status find_entry(const JoinClock *clock, StoreEntry **entry, Error *err)
{
    static const char key = JOIN_CLOCK_ENTRY;
    return store_find(clock->store, (Bytes){&key, 1}, entry, err);
}

static void put_time(Buffer *out, const StreamTime *time)
{
    wire_put_signed(out, time->now_ms);
    wire_put_signed(out, time->highest_ms);
}

static bool get_time(Bytes *input, StreamTime *time)
{
    return wire_get_signed(input, &time->now_ms) && wire_get_signed(input, &time->highest_ms);
}

static Status load(JoinClock *clock, Error *err)
{
    StoreEntry *entry;
    TRY(find_entry(clock, &entry, err));
    clock->loaded = true;
    Bytes value = store_entry_value(entry);
    if (value.data == NULL)
        return STATUS_OK;
    int64_t progress;
    if (!get_time(&value, &clock->time) || !get_time(&value, &clock->committed) ||
        !wire_get_signed(&value, &progress) || !wire_get_signed(&value, &clock->latest_row_ms) ||
        !wire_get_varint(&value, &clock->sequence))
        return join_store_damaged(clock->op, err);
    if (progress > clock->recovered_progress)
        clock->time = clock->committed;
    clock->committed = clock->time;
    clock->saved_sequence = clock->sequence;
    return STATUS_OK;
}

Status join_clock_advance(JoinClock *clock, Error *err)
{
    if (!clock->loaded)
        TRY(load(clock, err));
    stream_time_set_limit(&clock->time, clock->op->context->time.limit_ms);
    return STATUS_OK;
}

void join_clock_observe(JoinClock *clock, int64_t timestamp_ms)
{
    stream_time_observe(&clock->time, timestamp_ms);
    if (timestamp_ms > clock->latest_row_ms)
        clock->latest_row_ms = timestamp_ms;
    clock->sequence++;
}

Status join_clock_seal(JoinClock *clock, Seal *seal, Error *err)
{
    if (clock->time.now_ms != clock->committed.now_ms)
        seal->next_ms = seal->now_ms;
    else if (clock->sequence == clock->saved_sequence)
        return STATUS_OK;
    StoreEntry *entry;
    TRY(find_entry(clock, &entry, err));
    Buffer value = {0};
    put_time(&value, &clock->time);
    put_time(&value, &clock->committed);
    wire_put_signed(&value, clock->progress.read(clock->progress.context));
    wire_put_signed(&value, clock->latest_row_ms);
    wire_put_varint(&value, clock->sequence);
    store_write(clock->store, entry, buffer_bytes(&value));
    buffer_free(&value);
    clock->committed = clock->time;
    clock->saved_sequence = clock->sequence;
    return STATUS_OK;
}
