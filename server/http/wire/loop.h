/* loop.h: an event loop for sockets and timers, with threads for the jobs that may block.
 *
 * Most jobs take microseconds, and handing each to another thread would cost more than running it.
 * So the thread that leads the loop runs the jobs itself, between turns. If it is not back within a
 * millisecond, another thread takes the lead, and the first stays behind with its job.
 *
 * Threading: callbacks run "on the loop": one at a time, though not always on one thread, and they
 * must not block. Only loop_post and loop_stop may be called from anywhere else.
 * Ownership: callers hold their own watches, timers, notices and jobs, zeroed but for callbacks. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "server/http/wire/link.h"

typedef struct Loop Loop;

/* No more than `most_jobs` of each lane run at once. */
Status loop_start(size_t most_jobs, Loop **started, Error *err);
/* Every job must have finished. */
void loop_stop(Loop *loop);

typedef struct Callback {
    void (*call)(void *context);
    void *context;
} Callback;

typedef struct Watch {
    int descriptor;
    void (*ready)(void *context, uint32_t events);
    void *context;
    uint32_t events;
    bool is_active;
} Watch;

/* Starts or changes a level-triggered watch for epoll's `events`. False if the system refuses. */
bool loop_watch(Loop *loop, Watch *watch, uint32_t events);
/* Call it before the descriptor is closed. */
void loop_unwatch(Loop *loop, Watch *watch);

typedef struct Timer {
    Link link;
    Callback callback;
    int64_t due_ms;
} Timer;

/* Sets or moves the timer, on the monotonic clock. CLOCK_NEVER cancels it. */
void loop_set_timer(Loop *loop, Timer *timer, int64_t due_ms);

typedef struct Notice {
    Link link;
    Callback callback;
} Notice;

/* Has the callback called soon, on the loop: once, however often it is posted before then. */
void loop_post(Loop *loop, Notice *notice);
void loop_cancel(Loop *loop, Notice *notice);

/* An ordinary job may wait for another server, whose own may be waiting for this one. So what
 * servers ask of each other has threads of its own. */
typedef enum Lane {
    LANE_ORDINARY,
    LANE_PEER,
    LANE_COUNT,
} Lane;

typedef struct Job {
    Notice finished; /* Posted once `work` has returned. */
    Callback work;   /* Runs off the loop, and may block. */
    Lane lane;
} Job;

void loop_submit(Loop *loop, Job *job);
