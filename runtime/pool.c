#include "runtime/pool.h"

#include "base/clock.h"

struct Pool {
    Monitor monitor;
    Job *first;
    Job *last;
    bool stopping;
    Monitor cancellations; /* Its own condition, so that waking a worker never wakes a canceller. */
    pthread_t *workers;
    size_t worker_count;
};

static void join_line(Pool *pool, Job *job)
{
    job->next_in_line = NULL;
    if (pool->last != NULL)
        pool->last->next_in_line = job;
    else
        pool->first = job;
    pool->last = job;
}

static void leave_line(Pool *pool, Job *job)
{
    Job *before = NULL;
    Job **link = &pool->first;
    while (*link != job) {
        before = *link;
        link = &before->next_in_line;
    }
    *link = job->next_in_line;
    if (pool->last == job)
        pool->last = before;
}

/* Called with the lock held, which it lets go of during the turn. */
static void run_first(Pool *pool)
{
    Job *job = pool->first;
    leave_line(pool, job);
    job->woken = false;
    job->running = true;
    monitor_unlock(&pool->monitor);
    bool more = job->take_turn(job->context);
    monitor_lock(&pool->monitor);

    if (job->cancelled) {
        monitor_lock(&pool->cancellations);
        job->running = false;
        monitor_wake_all(&pool->cancellations);
        monitor_unlock(&pool->cancellations);
        return;
    }
    job->running = false;
    job->woken = job->woken || more;
    if (job->woken)
        join_line(pool, job);
}

static void *work(void *context)
{
    Pool *pool = context;
    monitor_lock(&pool->monitor);
    while (!pool->stopping) {
        if (pool->first != NULL)
            run_first(pool);
        else
            monitor_wait(&pool->monitor, CLOCK_NEVER);
    }
    monitor_unlock(&pool->monitor);
    return NULL;
}

Status pool_start(size_t worker_count, Pool **started, Error *err)
{
    Pool *pool = MEMORY_NEW(Pool);
    monitor_init(&pool->monitor);
    monitor_init(&pool->cancellations);
    pool->workers = MEMORY_ARRAY(pthread_t, worker_count);
    for (; pool->worker_count < worker_count; pool->worker_count++) {
        if (thread_start(&pool->workers[pool->worker_count], "weir-worker", work, pool, err) !=
            STATUS_OK) {
            pool_stop(pool);
            return STATUS_ERROR;
        }
    }
    *started = pool;
    return STATUS_OK;
}

void pool_stop(Pool *pool)
{
    monitor_lock(&pool->monitor);
    pool->stopping = true;
    monitor_wake_all(&pool->monitor);
    monitor_unlock(&pool->monitor);
    for (size_t i = 0; i < pool->worker_count; i++)
        thread_join(pool->workers[i]);
    monitor_destroy(&pool->cancellations);
    monitor_destroy(&pool->monitor);
    free(pool->workers);
    free(pool);
}

void pool_run_until_idle(Pool *pool)
{
    monitor_lock(&pool->monitor);
    while (pool->first != NULL)
        run_first(pool);
    monitor_unlock(&pool->monitor);
}

void job_wake(Job *job)
{
    Pool *pool = job->pool;
    monitor_lock(&pool->monitor);
    if (!job->woken && !job->cancelled) {
        job->woken = true;
        if (!job->running) {
            join_line(pool, job);
            monitor_wake_one(&pool->monitor);
        }
    }
    monitor_unlock(&pool->monitor);
}

static void wake(void *job)
{
    job_wake(job);
}

Waker job_waker(Job *job)
{
    return (Waker){wake, job};
}

void job_cancel(Job *job)
{
    Pool *pool = job->pool;
    monitor_lock(&pool->monitor);
    if (job->woken && !job->running)
        leave_line(pool, job);
    job->woken = false;
    job->cancelled = true;
    monitor_unlock(&pool->monitor);

    monitor_lock(&pool->cancellations);
    while (job->running)
        monitor_wait(&pool->cancellations, CLOCK_NEVER);
    monitor_unlock(&pool->cancellations);
}
