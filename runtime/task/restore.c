#include "runtime/task/restore.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/logging.h"

Status changelog_edges_fetch(ChangelogEdges *edges, const Stage *stage, Log *log, Arena *arena,
                             Error *err)
{
    edges->starts = ARENA_ARRAY(arena, LogPosition *, stage->stores.count);
    edges->ends = ARENA_ARRAY(arena, LogPosition *, stage->stores.count);
    for (size_t i = 0; i < stage->stores.count; i++) {
        const char *topic = stage->stores.items[i].changelog_topic;
        size_t start_count;
        size_t end_count;
        TRY(log_topic_edges(log, topic, LOG_START, arena, &edges->starts[i], &start_count, err));
        TRY(log_topic_edges(log, topic, LOG_WRITTEN_END, arena, &edges->ends[i], &end_count, err));
        if (start_count < (size_t)stage->task_count || end_count < (size_t)stage->task_count)
            return error_set(err, ERROR_UNAVAILABLE, "topic %s lacks some of its partitions",
                             topic);
    }
    return STATUS_OK;
}

/* NULL if the store can catch up from where it is. */
static const char *reason_to_start_over(const TaskState *kept, size_t store, int64_t start,
                                        int64_t end)
{
    int64_t offset = state_changelog_offset(kept->state, store);
    if (offset == end || (offset == 0 && kept->caught_up_ms == 0))
        return NULL;
    if ((offset > 0 && offset < start) || offset > end)
        return "its offset is outside the changelog";
    if (clock_wall_ms() - kept->caught_up_ms > CHANGELOG_DELETE_RETENTION_MS)
        return "it is so old that it may have missed deletions";
    return NULL;
}

/* To rebuild from a changelog that was deleted and made again would be to forget everything. */
static Status check_not_emptied(State *state, const Stage *stage, int32_t partition,
                                const ChangelogEdges *edges, Error *err)
{
    for (size_t i = 0; i < stage->stores.count; i++) {
        if (edges->ends[i][partition].offset > 0 || state_changelog_offset(state, i) == 0)
            continue;
        error_fill(err, ERROR_NOT_FOUND, (Span){0},
                   "the query's state is lost: partition %" PRId32
                   " of topic %s is new, but the store was built from it",
                   partition, stage->stores.items[i].changelog_topic);
        return error_hint(err, "Drop the query and create it again, to recompute it. If the log "
                               "comes from a backup, delete the folder 'state' in the data "
                               "directory instead.");
    }
    return STATUS_OK;
}

Status restore_check(TaskState *kept, const ChangelogEdges *edges, Error *err)
{
    const Stage *stage = kept->stage;
    int32_t partition = kept->partition;
    TRY(check_not_emptied(kept->state, stage, partition, edges, err));
    for (size_t i = 0; i < stage->stores.count; i++) {
        const char *reason = reason_to_start_over(kept, i, edges->starts[i][partition].offset,
                                                  edges->ends[i][partition].offset);
        if (reason == NULL)
            continue;
        LOG_WARNING("rebuilding the store of %s, partition %d, because %s",
                    stage->stores.items[i].changelog_topic, partition, reason);
        kept->caught_up_ms = 0;
        kept->is_complete = false;
        TRY(state_wipe(kept->state, err));
    }
    if (kept->caught_up_ms == 0)
        kept->caught_up_ms = clock_wall_ms();
    return STATUS_OK;
}

LogPosition restore_start(const TaskState *kept, size_t store)
{
    int64_t offset = state_changelog_offset(kept->state, store);
    return (LogPosition){kept->stage->stores.items[store].changelog_topic, kept->partition,
                         offset > 0 ? offset : LOG_NO_OFFSET, NULL};
}

Status restore_plan(Restore *restore, TaskState *kept, const ChangelogEdges *edges, Error *err)
{
    TRY(restore_check(kept, edges, err));
    restore->caught_up_ms = kept->caught_up_ms;
    int32_t partition = kept->partition;
    for (size_t i = 0; i < kept->stage->stores.count; i++) {
        LogPosition start = restore_start(kept, i);
        int64_t offset = state_changelog_offset(kept->state, i);
        int64_t end_offset = edges->ends[i][partition].offset;
        if (offset == end_offset)
            continue;
        LOG_DEBUG("restoring from %s, partition %d, offsets %" PRId64 " to %" PRId64, start.topic,
                  partition, offset, end_offset);
        VECTOR_PUSH(&restore->stores, (StoreRestore){.store = i,
                                                     .start = start,
                                                     .next_offset = offset,
                                                     .end_offset = end_offset});
        restore->total_offsets += end_offset - offset;
    }
    return STATUS_OK;
}

Status restore_step(Restore *restore, State *state, bool *progressed, Error *err)
{
    *progressed = false;
    for (size_t i = 0; i < restore->stores.count; i++) {
        StoreRestore *store = &restore->stores.items[i];
        if (store->done)
            continue;
        LogFetch fetch;
        TRY(log_reader_fetch(store->reader, &fetch, err));
        if (fetch.next_offset == LOG_NO_OFFSET)
            continue;
        if (state_replay(state, store->store, fetch.records, fetch.count, fetch.next_offset, err) !=
            STATUS_OK)
            return error_wrap(err, "cannot restore from %s", store->start.topic);
        store->done = fetch.next_offset >= store->end_offset;
        int64_t reached = store->done ? store->end_offset : fetch.next_offset;
        atomic_fetch_add(&restore->replayed_offsets, reached - store->next_offset);
        store->next_offset = reached;
        *progressed = *progressed || fetch.count > 0 || store->done;
    }
    return STATUS_OK;
}

bool restore_done(const Restore *restore)
{
    for (size_t i = 0; i < restore->stores.count; i++) {
        if (!restore->stores.items[i].done)
            return false;
    }
    return true;
}

void restore_free(Restore *restore)
{
    VECTOR_FREE(&restore->stores);
}
