#include "base/thread.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"

Status thread_start(pthread_t *thread, const char *name, void *(*run)(void *context), void *context,
                    Error *err)
{
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES) == 0);
    int failure = pthread_create(thread, &attributes, run, context);
    CHECK(pthread_attr_destroy(&attributes) == 0);
    if (failure != 0)
        return error_set(err, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(failure));
    char short_name[16];
    snprintf(short_name, sizeof short_name, "%.15s", name);
    (void)pthread_setname_np(*thread, short_name); /* The name is only a convenience. */
    return STATUS_OK;
}

void thread_join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

/* The kernel's struct sched_attr, which glibc declares only from 2.41 on. */
typedef struct Scheduling {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_ns;
    uint64_t deadline_ns;
    uint64_t period_ns;
} Scheduling;

enum {
    SCHEDULING_RESET_ON_FORK = 1,
    SHORTEST_SLICE_NS = 100000,
};

void thread_prefer_latency(void)
{
    Scheduling scheduling = {0};
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
        scheduling.policy != SCHED_OTHER || scheduling.nice < 0)
        return;
    scheduling.flags = SCHEDULING_RESET_ON_FORK;
    scheduling.slice_ns = SHORTEST_SLICE_NS;
    (void)syscall(SYS_sched_setattr, 0, &scheduling, 0); /* It is only a wish. */
}

typedef struct ExitHook {
    void (*release)(void *context);
    void *context;
    struct ExitHook *earlier;
} ExitHook;

static pthread_key_t exit_hooks;

static void run_exit_hooks(void *latest)
{
    for (ExitHook *hook = latest; hook != NULL;) {
        ExitHook *earlier = hook->earlier;
        hook->release(hook->context);
        free(hook);
        hook = earlier;
    }
}

static void create_exit_hooks(void)
{
    CHECK(pthread_key_create(&exit_hooks, run_exit_hooks) == 0);
}

void thread_on_exit(void (*release)(void *context), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CHECK(pthread_once(&once, create_exit_hooks) == 0);
    ExitHook *hook = MEMORY_NEW(ExitHook);
    *hook = (ExitHook){release, context, pthread_getspecific(exit_hooks)};
    CHECK(pthread_setspecific(exit_hooks, hook) == 0);
}

void monitor_init(Monitor *monitor)
{
    pthread_condattr_t attributes;
    CHECK(pthread_condattr_init(&attributes) == 0);
    CHECK(pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0);
    CHECK(pthread_cond_init(&monitor->changed, &attributes) == 0);
    CHECK(pthread_condattr_destroy(&attributes) == 0);
    CHECK(pthread_mutex_init(&monitor->mutex, NULL) == 0);
}

void monitor_destroy(Monitor *monitor)
{
    CHECK(pthread_cond_destroy(&monitor->changed) == 0);
    CHECK(pthread_mutex_destroy(&monitor->mutex) == 0);
}

void monitor_lock(Monitor *monitor)
{
    CHECK(pthread_mutex_lock(&monitor->mutex) == 0);
}

void monitor_unlock(Monitor *monitor)
{
    CHECK(pthread_mutex_unlock(&monitor->mutex) == 0);
}

bool monitor_wait(Monitor *monitor, int64_t deadline_ms)
{
    if (deadline_ms == CLOCK_NEVER) {
        CHECK(pthread_cond_wait(&monitor->changed, &monitor->mutex) == 0);
        return true;
    }
    if (deadline_ms <= clock_monotonic_ms())
        return false;
    struct timespec deadline = {deadline_ms / SECOND_MS, deadline_ms % SECOND_MS * 1000000};
    int result = pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &deadline);
    CHECK(result == 0 || result == ETIMEDOUT);
    return result == 0;
}

void monitor_wake_one(Monitor *monitor)
{
    CHECK(pthread_cond_signal(&monitor->changed) == 0);
}

void monitor_wake_all(Monitor *monitor)
{
    CHECK(pthread_cond_broadcast(&monitor->changed) == 0);
}

void doorbell_init(Doorbell *doorbell)
{
    monitor_init(&doorbell->monitor);
    doorbell->rung = false;
}

void doorbell_destroy(Doorbell *doorbell)
{
    monitor_destroy(&doorbell->monitor);
}

void doorbell_ring(Doorbell *doorbell)
{
    monitor_lock(&doorbell->monitor);
    doorbell->rung = true;
    monitor_wake_one(&doorbell->monitor);
    monitor_unlock(&doorbell->monitor);
}

bool doorbell_wait(Doorbell *doorbell, int64_t deadline_ms)
{
    monitor_lock(&doorbell->monitor);
    bool in_time = true;
    while (!doorbell->rung && in_time)
        in_time = monitor_wait(&doorbell->monitor, deadline_ms);
    bool rung = doorbell->rung;
    doorbell->rung = false;
    monitor_unlock(&doorbell->monitor);
    return rung;
}

static void ring(void *doorbell)
{
    doorbell_ring(doorbell);
}

Waker doorbell_waker(Doorbell *doorbell)
{
    return (Waker){ring, doorbell};
}
