/* stream_time.h: a step's notion of how far event time has come.
 *
 * Stream time is the highest timestamp that the step has seen, and never goes back.
 * Past a repartition it is held to the slowest upstream task that is not idle. Otherwise a task
 * that happened to run first would make the others' rows late. */
#pragma once

#include <stdint.h>

#define STREAM_TIME_NONE INT64_C(-1)
#define STREAM_TIME_UNLIMITED INT64_MAX

typedef struct StreamTime {
    int64_t now_ms;
    int64_t highest_ms;
    int64_t limit_ms;
} StreamTime;

/* What is committed of it. */
typedef struct StepTime {
    int64_t now_ms;
    int64_t highest_ms;
} StepTime;

/* How a task stands with its input. Stored in repartition topics. */
typedef enum Pace {
    PACE_BEHIND = 0,    /* It has a backlog, or has not said yet. */
    PACE_CAUGHT_UP = 1, /* It has no backlog, and sent rows a moment ago. */
    PACE_IDLE = 2,      /* It has no backlog and is silent, so nobody waits for it. */
    PACE_FINISHED = 3,  /* It has reached the end of a batch. */
} Pace;

static inline void stream_time_settle(StreamTime *time)
{
    int64_t allowed_ms = time->highest_ms < time->limit_ms ? time->highest_ms : time->limit_ms;
    if (allowed_ms > time->now_ms)
        time->now_ms = allowed_ms;
}

static inline void stream_time_observe(StreamTime *time, int64_t timestamp_ms)
{
    if (timestamp_ms > time->highest_ms) {
        time->highest_ms = timestamp_ms;
        stream_time_settle(time);
    }
}

static inline void stream_time_set_limit(StreamTime *time, int64_t limit_ms)
{
    time->limit_ms = limit_ms;
    stream_time_settle(time);
}
