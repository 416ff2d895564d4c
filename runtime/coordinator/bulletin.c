#include "runtime/coordinator/bulletin.h"

#include "base/check.h"
#include "base/clock.h"

void bulletin_init(Bulletin *bulletin)
{
    *bulletin = (Bulletin){.state = QUERY_STARTING};
    monitor_init(&bulletin->monitor);
    /* By default a steady flow of pull queries would keep the coordinator out for ever. */
    pthread_rwlockattr_t attributes;
    CHECK(pthread_rwlockattr_init(&attributes) == 0);
    CHECK(pthread_rwlockattr_setkind_np(&attributes,
                                        PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) == 0);
    CHECK(pthread_rwlock_init(&bulletin->view_lock, &attributes) == 0);
    CHECK(pthread_rwlockattr_destroy(&attributes) == 0);
}

void bulletin_destroy(Bulletin *bulletin)
{
    CHECK(pthread_rwlock_destroy(&bulletin->view_lock) == 0);
    monitor_destroy(&bulletin->monitor);
    VECTOR_FREE(&bulletin->committed);
}

void bulletin_post_state(Bulletin *bulletin, QueryState state)
{
    monitor_lock(&bulletin->monitor);
    bulletin->state = state;
    bulletin->restore = (RestoreProgress){0};
    if (state != QUERY_RUNNING) {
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

void bulletin_post_view(Bulletin *bulletin, Store *const *stores, size_t count, size_t whole_count)
{
    CHECK(pthread_rwlock_wrlock(&bulletin->view_lock) == 0);
    bulletin->view = (ViewStores){stores, count, whole_count, 0};
    if (whole_count > 0)
        bulletin->view.generation = ++bulletin->view_generations;
    CHECK(pthread_rwlock_unlock(&bulletin->view_lock) == 0);
}

const ViewStores *bulletin_pin_view(Bulletin *bulletin)
{
    CHECK(pthread_rwlock_rdlock(&bulletin->view_lock) == 0);
    return &bulletin->view;
}

void bulletin_unpin_view(Bulletin *bulletin)
{
    CHECK(pthread_rwlock_unlock(&bulletin->view_lock) == 0);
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
