#include "runtime/operators/time_sweep.h"

#include "base/check.h"

void sweeper_free(Sweeper *sweeper)
{
    store_chunk_free(&sweeper->chunk);
    buffer_free(&sweeper->from);
    buffer_free(&sweeper->to);
}

/* Sets `bound` to where the later keys begin. Absent if none can be later. */
static Bytes first_key_after(Buffer *bound, int64_t time_ms)
{
    if (time_ms == INT64_MAX)
        return BYTES_ABSENT;
    bound->length = 0;
    sweep_time_encode(bound, time_ms + 1);
    return buffer_bytes(bound);
}

static bool note_time(void *time_ms, Bytes key, Bytes value)
{
    (void)value;
    return !sweep_time_decode(&key, time_ms);
}

Status sweeper_find_next(Sweeper *sweeper, int64_t after_ms, int64_t *next_ms, Error *err)
{
    *next_ms = INT64_MAX;
    StoreRange later = {.from = first_key_after(&sweeper->from, after_ms)};
    if (later.from.data == NULL)
        return STATUS_OK;
    return store_scan(sweeper->store, later, note_time, next_ms, err);
}

static Status visit_chunk(const StoreChunk *chunk, const SweepJob *job, Error *err)
{
    for (size_t i = 0; i < chunk->rows.count; i++)
        TRY(job->visit(job->context, chunk->rows.items[i].key, chunk->rows.items[i].value, err));
    return STATUS_OK;
}

static int64_t time_in_chunk(const StoreChunk *chunk, size_t index)
{
    Bytes key = chunk->rows.items[index].key;
    int64_t time_ms;
    CHECK(sweep_time_decode(&key, &time_ms));
    return time_ms;
}

Status sweeper_run(Sweeper *sweeper, TimeSweep *sweep, const SweepJob *job, Error *err)
{
    if (!sweep_is_due(sweep, job->until_ms))
        return STATUS_OK;
    StoreChunk *chunk = &sweeper->chunk;
    StoreRange range = {first_key_after(&sweeper->from, sweep->done_ms),
                        first_key_after(&sweeper->to, job->until_ms)};
    int64_t first_ms = 0;
    for (size_t visited = 0;;) {
        store_chunk_clear(chunk);
        TRY(store_scan(sweeper->store, range, store_chunk_add, chunk, err));
        TRY(visit_chunk(chunk, job, err));
        if (!store_chunk_full(chunk))
            break;
        if (visited == 0)
            first_ms = time_in_chunk(chunk, 0);
        visited += chunk->rows.count;
        int64_t last_ms = time_in_chunk(chunk, chunk->rows.count - 1);
        if (job->most_keys > 0 && visited >= job->most_keys &&
            (job->deletes || last_ms > first_ms)) {
            *sweep = (TimeSweep){.done_ms = last_ms - 1, .next_ms = last_ms};
            return STATUS_OK;
        }
        store_chunk_resume_key(chunk, &sweeper->from);
        range.from = buffer_bytes(&sweeper->from);
    }
    sweep->done_ms = job->until_ms;
    return sweeper_find_next(sweeper, job->until_ms, &sweep->next_ms, err);
}

Status sweeper_delete(Sweeper *sweeper, Bytes key, Error *err)
{
    StoreEntry *entry;
    TRY(store_find(sweeper->store, key, &entry, err));
    store_write(sweeper->store, entry, BYTES_ABSENT);
    return STATUS_OK;
}

static Status delete_key(void *sweeper, Bytes key, Bytes value, Error *err)
{
    (void)value;
    return sweeper_delete(sweeper, key, err);
}

Status sweeper_delete_until(Sweeper *sweeper, TimeSweep *sweep, int64_t until_ms, Error *err)
{
    SweepJob job = {.until_ms = until_ms,
                    .visit = delete_key,
                    .context = sweeper,
                    .deletes = true,
                    .most_keys = SWEEP_MOST_EXPIRIES};
    return sweeper_run(sweeper, sweep, &job, err);
}
