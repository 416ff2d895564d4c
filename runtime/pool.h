/* pool.h: the worker threads, which give turns to the jobs that have been woken, first come first
 * served. A job runs on one worker at a time.
 *
 * Threading: every call is safe on any thread. */
#pragma once

#include "base/thread.h"

typedef struct Pool Pool;
typedef struct Job Job;

/* Start with {.pool, .take_turn, .context}; the rest is the pool's. */
struct Job {
    Pool *pool;
    /* Does a bounded amount of work without waiting, and returns whether more is ready. */
    bool (*take_turn)(void *context);
    void *context;

    Job *next_in_line;
    bool woken; /* In line, or due to rejoin it after the turn in progress. */
    bool running;
    bool cancelled;
};

/* With no workers, jobs run only inside pool_run_until_idle. */
Status pool_start(size_t worker_count, Pool **started, Error *err);

/* Cancel every job first. */
void pool_stop(Pool *pool);

/* Gives turns on the calling thread until no job wants one. */
void pool_run_until_idle(Pool *pool);

/* The job will begin a turn after this call. */
void job_wake(Job *job);
Waker job_waker(Job *job);

/* Waits for a turn in progress. The job gets no more, and waking it does nothing. */
void job_cancel(Job *job);
