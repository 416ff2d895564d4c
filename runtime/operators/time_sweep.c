#include "runtime/operators/time_sweep.h"

#include "base/check.h"

void sweeper_free(Sweeper *sweeper)
{
    store_chunk_free(&sweeper->chunk);
    buffer_free(&sweeper->from);
    buffer_free(&sweeper->to);
    arena_free(&sweeper->resume_keys);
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

/* Very many keys may share one time, so the time alone does not say where to go on. */
static TimeSweep stop_short(Sweeper *sweeper, const SweepJob *job)
{
    Bytes key = sweeper->chunk.rows.items[sweeper->chunk.rows.count - 1].key;
    int64_t last_ms;
    CHECK(sweep_time_decode(&key, &last_ms));
    TimeSweep sweep = {.done_ms = last_ms - 1, .next_ms = last_ms};
    if (!job->deletes)
        sweep.resume_key = arena_copy_bytes(&sweeper->resume_keys, buffer_bytes(&sweeper->from));
    return sweep;
}

Status sweeper_run(Sweeper *sweeper, TimeSweep *sweep, const SweepJob *job, Error *err)
{
    if (!sweep_is_due(sweep, job->until_ms))
        return STATUS_OK;
    StoreChunk *chunk = &sweeper->chunk;
    StoreRange range = {first_key_after(&sweeper->from, sweep->done_ms),
                        first_key_after(&sweeper->to, job->until_ms)};
    if (sweep->resume_key.data != NULL)
        range.from = sweep->resume_key;
    for (size_t visited = 0;;) {
        store_chunk_clear(chunk);
        TRY(store_scan(sweeper->store, range, store_chunk_add, chunk, err));
        TRY(visit_chunk(chunk, job, err));
        if (!store_chunk_full(chunk))
            break;
        store_chunk_resume_key(chunk, &sweeper->from);
        range.from = buffer_bytes(&sweeper->from);
        visited += chunk->rows.count;
        if (job->most_keys > 0 && visited >= job->most_keys) {
            *sweep = stop_short(sweeper, job);
            return STATUS_OK;
        }
    }
    *sweep = (TimeSweep){.done_ms = job->until_ms};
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
