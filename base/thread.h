/* thread.h: POSIX threads with their results checked, and deadlines on the monotonic clock. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
    /* Enough to walk the deepest expression, whatever the system would give by default. */
    THREAD_STACK_BYTES = 8 * 1024 * 1024
};

/* `name` shows in top and perf, cut to 15 characters. */
Status thread_start(pthread_t *thread, const char *name, void *(*run)(void *context), void *context,
                    Error *err);
void thread_join(pthread_t thread);

/* Asks that the calling thread run soon after it is woken, with no greater share of the processors.
 * Linux heeds that from 6.12 on. Threads that it starts are ordinary ones. */
void thread_prefer_latency(void);

/* Calls `release` when the calling thread ends, unless the whole process does. */
void thread_on_exit(void (*release)(void *context), void *context);

/* A mutex with its condition variable. */
typedef struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_destroy(Monitor *monitor);
void monitor_lock(Monitor *monitor);
void monitor_unlock(Monitor *monitor);
/* Call with the lock held. False once the deadline (which may be CLOCK_NEVER) has passed. */
bool monitor_wait(Monitor *monitor, int64_t deadline_ms);
void monitor_wake_one(Monitor *monitor);
void monitor_wake_all(Monitor *monitor);

/* Tells a sleeper that there may be work. `wake` can be called on any thread, under any lock and
 * without cause, so it must be quick and must not call back. A zeroed Waker does nothing. */
typedef struct Waker {
    void (*wake)(void *context);
    void *context;
} Waker;

static inline void waker_wake(Waker waker)
{
    if (waker.wake != NULL)
        waker.wake(waker.context);
}

/* Lets one thread sleep until another rings. A ring while nobody waits is kept. */
typedef struct Doorbell {
    Monitor monitor;
    bool rung;
} Doorbell;

void doorbell_init(Doorbell *doorbell);
void doorbell_destroy(Doorbell *doorbell);
void doorbell_ring(Doorbell *doorbell);
/* False if the deadline came first. */
bool doorbell_wait(Doorbell *doorbell, int64_t deadline_ms);
Waker doorbell_waker(Doorbell *doorbell);
