/* flush.c: waits for a query to catch up. It takes the stages in order, and looks for the end of a
 * stage's inputs only once the stages that write them have committed. */
#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "runtime/query_internal.h"
#include "runtime/stage_topics.h"

enum {
    READABLE_POLL_NS = 5000000
};

/* The functions that take a Bulletin are called with its monitor held. */

/* A task that is exactly at the end must also know it, or it has not yet told those downstream
 * that they need not wait for it. */
static const LogPosition *first_unreached(const Bulletin *bulletin, const LogPosition *ends,
                                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const CommittedInput *input = bulletin_find_committed(bulletin, &ends[i]);
        if (input == NULL || input->offset < ends[i].offset ||
            (input->offset == ends[i].offset && !input->drained))
            return &ends[i];
    }
    return NULL;
}

static Status timed_out(const Query *query, const LogPosition *end, Error *err)
{
    const Bulletin *bulletin = &query->shared.bulletin;
    const char *id = query->shared.options.id;
    const CommittedInput *input = end != NULL ? bulletin_find_committed(bulletin, end) : NULL;
    if (bulletin->state == QUERY_STARTING)
        return error_set(err, ERROR_UNAVAILABLE,
                         "timed out while query %s was waiting for its partitions or restoring "
                         "its state",
                         id);
    if (input == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "timed out waiting for query %s to commit", id);
    return error_set(err, ERROR_UNAVAILABLE,
                     "timed out while query %s was at offset %" PRId64 " of %" PRId64
                     " in topic %s, partition %d",
                     id, input->offset, end->offset, end->topic, end->partition);
}

static Status await_ends(Query *query, uint64_t ticket, const LogPosition *ends, size_t count,
                         int64_t deadline_ms, Error *err)
{
    Bulletin *bulletin = &query->shared.bulletin;
    bool in_time = true;
    for (;;) {
        TRY(bulletin_check_alive(bulletin, query->shared.options.id, err));
        if (atomic_load(&query->shared.paused)) {
            error_fill(err, ERROR_STATEMENT, (Span){0}, "query %s is paused",
                       query->shared.options.id);
            return error_hint(err, "RESUME or TERMINATE it first.");
        }
        const LogPosition *unreached = first_unreached(bulletin, ends, count);
        if (unreached == NULL && bulletin->flushes_served >= ticket &&
            bulletin->state == QUERY_RUNNING)
            return STATUS_OK;
        if (!in_time || query->shared.runtime->single_threaded)
            return timed_out(query, unreached, err);
        in_time = monitor_wait(&bulletin->monitor, deadline_ms);
    }
}

static bool all_reached(const LogPosition *places, const LogPosition *goals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (places[i].offset < goals[i].offset)
            return false;
    }
    return true;
}

/* Kafka reports a transaction as committed a moment before its records can be read. */
static Status await_readable(Log *log, const char *topic, int64_t deadline_ms, Arena *arena,
                             Error *err)
{
    LogPosition *written;
    size_t written_count;
    TRY(log_topic_edges(log, topic, LOG_WRITTEN_END, arena, &written, &written_count, err));
    for (bool reached = false; !reached;) {
        Arena scratch = {0};
        LogPosition *readable;
        size_t count;
        Status status =
            log_topic_edges(log, topic, LOG_COMMITTED_END, &scratch, &readable, &count, err);
        reached = status == STATUS_OK &&
                  all_reached(readable, written, count < written_count ? count : written_count);
        arena_free(&scratch);
        TRY(status);
        if (!reached && clock_monotonic_ms() >= deadline_ms)
            return error_set(err, ERROR_UNAVAILABLE,
                             "timed out while a transaction was still open in topic %s", topic);
        if (!reached)
            nanosleep(&(struct timespec){.tv_nsec = READABLE_POLL_NS}, NULL);
    }
    return STATUS_OK;
}

static Status await_outputs(QueryShared *query, const Stage *stage, int64_t deadline_ms,
                            Arena *arena, Error *err)
{
    Log *log = query->runtime->log;
    for (size_t i = 0; i < stage->outputs.count; i++)
        TRY(await_readable(log, stage->outputs.items[i].topic, deadline_ms, arena, err));
    if (stage->root->kind != PLAN_SINK)
        return STATUS_OK;
    RoutedTopics branches = routes_list(&query->routes, arena);
    for (size_t i = 0; i < branches.count; i++) {
        if (await_readable(log, branches.items[i].name, deadline_ms, arena, err) != STATUS_OK &&
            err->kind != ERROR_NOT_FOUND)
            return STATUS_ERROR;
    }
    return STATUS_OK;
}

/* What a pass over one stage waits for. */
typedef struct Goal {
    VECTOR(LogPosition) ends;
    bool is_short; /* A partition has yet to reach the query's own end. */
} Goal;

static Status add_ends(const QueryShared *query, const StageInput *input, Arena *arena, Goal *goal,
                       Error *err)
{
    LogPosition *edges;
    size_t count;
    TRY(log_topic_edges(query->runtime->log, input->topic, LOG_COMMITTED_END, arena, &edges, &count,
                        err));
    for (size_t i = 0; i < (query->runtime->single_threaded ? 1 : count); i++) {
        LogPosition end = edges[i];
        if (input->node->kind == PLAN_SOURCE) {
            int64_t bound = bounds_end_offset(&query->options.bounds, input->node->source.source,
                                              end.topic, end.partition);
            goal->is_short |= bound > end.offset;
            end.offset = bound < end.offset ? bound : end.offset;
            if (bound == 0)
                continue;
        }
        VECTOR_PUSH_IN(arena, &goal->ends, end);
    }
    return STATUS_OK;
}

/* It looks for a pattern's topics itself, since the query may not have found the newest yet. */
static Status find_goal(const QueryShared *query, const Stage *stage, Arena *arena, Goal *goal,
                        Error *err)
{
    InputList inputs = {stage->inputs.items, stage->inputs.count};
    if (stage->reads_topic_set) {
        StageTopics found;
        TRY(stage_topics_find(stage, query->runtime, &query->options, arena, &found, err));
        inputs = (InputList){found.inputs.items, found.inputs.count};
    }
    for (size_t i = 0; i < inputs.count; i++)
        TRY(add_ends(query, &inputs.items[i], arena, goal, err));
    return STATUS_OK;
}

static Status flush_stage(Query *query, const Stage *stage, int64_t deadline_ms, Arena *arena,
                          bool *is_short, Error *err)
{
    Runtime *runtime = query->shared.runtime;
    Goal goal = {0};
    TRY(find_goal(&query->shared, stage, arena, &goal, err));
    *is_short |= goal.is_short;

    Bulletin *bulletin = &query->shared.bulletin;
    monitor_lock(&bulletin->monitor);
    uint64_t ticket = ++bulletin->flushes_requested;
    monitor_unlock(&bulletin->monitor);
    doorbell_ring(&query->shared.doorbell);
    if (runtime->single_threaded)
        query_run_until_idle(query);

    monitor_lock(&bulletin->monitor);
    Status status = await_ends(query, ticket, goal.ends.items, goal.ends.count, deadline_ms, err);
    monitor_unlock(&bulletin->monitor);
    TRY(status);
    if (query->shared.options.exactly_once)
        TRY(await_outputs(&query->shared, stage, deadline_ms, arena, err));
    return STATUS_OK;
}

static bool has_finished(Query *query)
{
    Bulletin *bulletin = &query->shared.bulletin;
    monitor_lock(&bulletin->monitor);
    bool finished = bulletin->finished;
    monitor_unlock(&bulletin->monitor);
    return finished;
}

/* A batch whose records are all there must also finish. A task that has only just opened can be at
 * its end before it has said so, which takes another pass. */
static Status flush_stages(Query *query, int64_t deadline_ms, Arena *arena, Error *err)
{
    const Topology *topology = &query->shared.topology;
    for (;;) {
        bool is_short = false;
        for (size_t i = 0; i < topology->stage_count; i++)
            TRY(flush_stage(query, &topology->stages[i], deadline_ms, arena, &is_short, err));
        if (!topology->is_batch || is_short || has_finished(query) ||
            query->shared.runtime->single_threaded)
            return STATUS_OK;
        if (clock_monotonic_ms() >= deadline_ms)
            return error_set(err, ERROR_UNAVAILABLE, "timed out waiting for query %s to finish",
                             query->shared.options.id);
        arena_reset(arena);
    }
}

Status query_flush(Query *query, int64_t deadline_ms, Error *err)
{
    Arena arena = {0};
    atomic_fetch_add(&query->shared.waiting_flushes, 1);
    Status status = flush_stages(query, deadline_ms, &arena, err);
    atomic_fetch_sub(&query->shared.waiting_flushes, 1);
    arena_free(&arena);
    return status;
}
