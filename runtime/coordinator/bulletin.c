#include "runtime/coordinator/bulletin.h"

#include "base/clock.h"

void bulletin_init(Bulletin *bulletin)
{
    *bulletin = (Bulletin){.state = QUERY_STARTING};
    monitor_init(&bulletin->monitor);
}

void bulletin_destroy(Bulletin *bulletin)
{
    monitor_destroy(&bulletin->monitor);
    VECTOR_FREE(&bulletin->share);
    VECTOR_FREE(&bulletin->committed);
}

void bulletin_post_state(Bulletin *bulletin, QueryState state)
{
    monitor_lock(&bulletin->monitor);
    bulletin->state = state;
    bulletin->restore = (RestoreProgress){0};
    if (state != QUERY_RUNNING) {
        bulletin->is_shared = false;
        bulletin->share.count = 0;
        bulletin->committed.count = 0;
        bulletin->finished = false;
    }
    monitor_wake_all(&bulletin->monitor);
    monitor_unlock(&bulletin->monitor);
}

void bulletin_post_finished(Bulletin *bulletin)
{
    monitor_lock(&bulletin->monitor);
    bulletin->finished = true;
    monitor_unlock(&bulletin->monitor);
}

void bulletin_post_restore(Bulletin *bulletin, RestoreProgress progress)
{
    monitor_lock(&bulletin->monitor);
    bulletin->restore = progress;
    monitor_unlock(&bulletin->monitor);
}

void bulletin_post_failure(Bulletin *bulletin, const Error *failure)
{
    monitor_lock(&bulletin->monitor);
    bulletin->failure = *failure;
    bulletin->counters.failures++;
    bulletin->failed_at_ms = clock_wall_ms();
    monitor_unlock(&bulletin->monitor);
    bulletin_post_state(bulletin, QUERY_FAILED);
}

void bulletin_post_commit(Bulletin *bulletin, const CommittedInput *inputs, size_t input_count,
                          const QueryCounters *added, uint64_t flushes_served)
{
    monitor_lock(&bulletin->monitor);
    bulletin->committed.count = 0;
    for (size_t i = 0; i < input_count; i++)
        VECTOR_PUSH(&bulletin->committed, inputs[i]);
    query_counters_add(&bulletin->counters, added);
    bulletin->flushes_served = flushes_served;
    monitor_wake_all(&bulletin->monitor);
    monitor_unlock(&bulletin->monitor);
}

void bulletin_post_share(Bulletin *bulletin, bool is_shared, const LogPosition *inputs,
                         size_t count)
{
    monitor_lock(&bulletin->monitor);
    bulletin->is_shared = is_shared;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(&bulletin->share, inputs[i]);
    monitor_unlock(&bulletin->monitor);
}

const CommittedInput *bulletin_find_committed(const Bulletin *bulletin, const LogPosition *place)
{
    for (size_t i = 0; i < bulletin->committed.count; i++) {
        const CommittedInput *input = &bulletin->committed.items[i];
        if (input->partition == place->partition && strcmp(input->topic, place->topic) == 0)
            return input;
    }
    return NULL;
}

Status bulletin_check_alive(const Bulletin *bulletin, const char *query_id, Error *err)
{
    if (bulletin->state == QUERY_STOPPED)
        return error_set(err, ERROR_UNAVAILABLE, "query %s has stopped", query_id);
    if (bulletin->state != QUERY_FAILED)
        return STATUS_OK;
    *err = bulletin->failure;
    return error_wrap(err, "query %s has failed", query_id);
}
