/* It takes the stages in order, and looks for the end of a stage's inputs only once the stages that
 * write them have committed. */
#include "runtime/flush.h"

#include <inttypes.h>

#include "base/clock.h"
#include "runtime/query_internal.h"
#include "runtime/stage_topics.h"

enum {
    READABLE_POLL_MS = 5,
    PEER_RETRY_MS = 100,
};

/* The functions that take a Bulletin are called with its monitor held. */

static bool is_read_here(const Bulletin *bulletin, const LogPosition *end)
{
    return !bulletin->is_shared || positions_find(bulletin->share.items, bulletin->share.count,
                                                  end->topic, end->partition) != NULL;
}

static void strike_out_share(const Bulletin *bulletin, FlushGoal *goal)
{
    size_t kept = 0;
    for (size_t i = 0; i < goal->ends.count; i++) {
        if (!is_read_here(bulletin, &goal->ends.items[i]))
            goal->ends.items[kept++] = goal->ends.items[i];
    }
    goal->ends.count = kept;
    goal->has_finished &= bulletin->finished;
}

/* A task that is exactly at the end must also know it, or it has not yet told those downstream
 * that they need not wait for it. */
static const LogPosition *first_unreached(const Bulletin *bulletin, const LogPosition *ends,
                                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_read_here(bulletin, &ends[i]))
            continue;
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
            clock_sleep_ms(READABLE_POLL_MS);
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

static Status add_ends(const QueryShared *query, const StageInput *input, Arena *arena,
                       FlushGoal *goal, bool *is_short, Error *err)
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
            *is_short |= bound > end.offset;
            end.offset = bound < end.offset ? bound : end.offset;
            if (bound == 0)
                continue;
        }
        VECTOR_PUSH_IN(arena, &goal->ends, end);
    }
    return STATUS_OK;
}

/* It looks for a pattern's topics itself, since the query may not have found the newest yet. Sets
 * *is_short if a partition has yet to reach the query's own end. */
static Status find_goal(const QueryShared *query, const Stage *stage, Arena *arena, FlushGoal *goal,
                        bool *is_short, Error *err)
{
    InputList inputs = {stage->inputs.items, stage->inputs.count};
    if (stage->reads_topic_set) {
        StageTopics found;
        TRY(stage_topics_find(stage, query->runtime, &query->options, arena, &found, err));
        inputs = (InputList){found.inputs.items, found.inputs.count};
    }
    for (size_t i = 0; i < inputs.count; i++)
        TRY(add_ends(query, &inputs.items[i], arena, goal, is_short, err));
    return STATUS_OK;
}

static Status flush_share(Query *query, FlushGoal *goal, int64_t deadline_ms, Error *err)
{
    Bulletin *bulletin = &query->shared.bulletin;
    monitor_lock(&bulletin->monitor);
    uint64_t ticket = ++bulletin->flushes_requested;
    monitor_unlock(&bulletin->monitor);
    doorbell_ring(&query->shared.doorbell);
    if (query->shared.runtime->single_threaded)
        query_run_until_idle(query);

    monitor_lock(&bulletin->monitor);
    Status status = await_ends(query, ticket, goal->ends.items, goal->ends.count, deadline_ms, err);
    if (status == STATUS_OK)
        strike_out_share(bulletin, goal);
    monitor_unlock(&bulletin->monitor);
    return status;
}

Status query_flush_share(Query *query, FlushGoal *goal, int64_t deadline_ms, Error *err)
{
    atomic_fetch_add(&query->shared.waiting_flushes, 1);
    Status status = flush_share(query, goal, deadline_ms, err);
    atomic_fetch_sub(&query->shared.waiting_flushes, 1);
    return status;
}

typedef struct Flush {
    Query *query;
    const FlushPeers *peers;
    int64_t deadline_ms;
    Arena arena;
} Flush;

/* Partitions may move meanwhile, to this server too. */
static Status reach_goal(const Flush *flush, FlushGoal *goal, Error *err)
{
    const char *id = flush->query->shared.options.id;
    for (;;) {
        TRY(flush_share(flush->query, goal, flush->deadline_ms, err));
        if (goal->ends.count == 0 || flush->peers->flush(flush->peers->context, id, goal,
                                                         flush->deadline_ms, err) == STATUS_OK)
            return STATUS_OK;
        if (err->kind != ERROR_UNAVAILABLE)
            return STATUS_ERROR;
        clock_sleep_ms(PEER_RETRY_MS);
        if (clock_monotonic_ms() >= flush->deadline_ms)
            return error_wrap(err, "timed out waiting for topic %s, partition %" PRId32,
                              goal->ends.items[0].topic, goal->ends.items[0].partition);
    }
}

static Status flush_stage(Flush *flush, const Stage *stage, bool *is_short, bool *has_finished,
                          Error *err)
{
    QueryShared *query = &flush->query->shared;
    FlushGoal goal = {.has_finished = true};
    TRY(find_goal(query, stage, &flush->arena, &goal, is_short, err));
    TRY(reach_goal(flush, &goal, err));
    *has_finished = goal.has_finished;
    if (query->options.exactly_once)
        TRY(await_outputs(query, stage, flush->deadline_ms, &flush->arena, err));
    return STATUS_OK;
}

/* A batch whose records are all there must also finish, which its last stage does last. A task that
 * has only just opened can be at its end before it has said so, which takes another pass. */
static Status flush_stages(Flush *flush, Error *err)
{
    const QueryShared *query = &flush->query->shared;
    const Topology *topology = &query->topology;
    for (;;) {
        bool is_short = false;
        bool has_finished = false;
        for (size_t i = 0; i < topology->stage_count; i++)
            TRY(flush_stage(flush, &topology->stages[i], &is_short, &has_finished, err));
        if (!topology->is_batch || is_short || has_finished || query->runtime->single_threaded)
            return STATUS_OK;
        if (clock_monotonic_ms() >= flush->deadline_ms)
            return error_set(err, ERROR_UNAVAILABLE, "timed out waiting for query %s to finish",
                             query->options.id);
        arena_reset(&flush->arena);
    }
}

Status query_flush(Query *query, const FlushPeers *peers, int64_t deadline_ms, Error *err)
{
    Flush flush = {query, peers, deadline_ms};
    atomic_fetch_add(&query->shared.waiting_flushes, 1);
    Status status = flush_stages(&flush, err);
    atomic_fetch_sub(&query->shared.waiting_flushes, 1);
    arena_free(&flush.arena);
    return status;
}
