/* hold.h: keeps a task from its input for a while, as before a record is tried again. No worker
 * waits: the task ends its turn, and its alarm wakes it. It still seals meanwhile.
 *
 * Threading: the task's worker. */
#pragma once

#include "base/error.h"
#include "runtime/task/alarm.h"

/* Start with {.query_id}, which is borrowed. Times are monotonic. */
typedef struct Hold {
    const char *query_id;
    int64_t until_ms;   /* 0 while the task is free to go on. */
    int64_t backoff_ms; /* Of the latest wait for something unavailable. */
    int64_t next_warning_ms;
} Hold;

void hold_for(Hold *hold, int64_t duration_ms);
void hold_for_good(Hold *hold);

/* For a failure of kind ERROR_UNAVAILABLE. Each wait is longer, until hold_note_progress. */
void hold_while_unavailable(Hold *hold, const Error *cause);

static inline void hold_note_progress(Hold *hold)
{
    hold->backoff_ms = 0;
}

/* Ends a hold whose time has come, so whoever is told false must go on with the input. */
bool hold_is_on(Hold *hold);

/* Even if its time has come. */
static inline bool hold_is_set(const Hold *hold)
{
    return hold->until_ms != 0;
}

/* At the end of each turn. */
void hold_set_alarm(const Hold *hold, Alarm *alarm);
