#include "runtime/lost_topic.h"

#include "base/clock.h"
#include "runtime/query_internal.h"
#include "runtime/stage_topics.h"

static Status timed_out(const QueryShared *query, Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "timed out waiting for query %s", query->options.id);
}

/* As for a flush, the query looks for its topics and then commits. One that has failed or stopped
 * has no session to wait for. */
static Status await_commit(QueryShared *query, int64_t deadline_ms, bool *is_alive, Error *err)
{
    Bulletin *bulletin = &query->bulletin;
    monitor_lock(&bulletin->monitor);
    uint64_t ticket = ++bulletin->flushes_requested;
    monitor_unlock(&bulletin->monitor);
    doorbell_ring(&query->doorbell);

    monitor_lock(&bulletin->monitor);
    bool is_over;
    do {
        *is_alive = bulletin_check_alive(bulletin, query->options.id, err) == STATUS_OK;
        is_over = !*is_alive || bulletin->flushes_served >= ticket;
    } while (!is_over && monitor_wait(&bulletin->monitor, deadline_ms));
    monitor_unlock(&bulletin->monitor);
    return is_over ? STATUS_OK : timed_out(query, err);
}

/* A commit that is asked for after the topic was missed is the old session's last, or a new one's.
 */
static Status await_new_session(QueryShared *query, const char *topic, int64_t deadline_ms,
                                Error *err)
{
    for (;;) {
        bool was_missed = stage_topics_count_readers(&query->topology, topic) == 0;
        bool is_alive;
        TRY(await_commit(query, deadline_ms, &is_alive, err));
        if (was_missed || !is_alive)
            return STATUS_OK;
        if (clock_monotonic_ms() >= deadline_ms)
            return timed_out(query, err);
    }
}

Status lost_topic_await(Query *query, const char *topic, int64_t deadline_ms, Error *err)
{
    QueryShared *shared = &query->shared;
    if (shared->runtime->single_threaded)
        return STATUS_OK; /* The embedded log's readers tell one topic from the next. */
    atomic_fetch_add(&shared->waiting_flushes, 1);
    Status status = await_new_session(shared, topic, deadline_ms, err);
    atomic_fetch_sub(&shared->waiting_flushes, 1);
    return status;
}
