/* hold.h: keeps a task at the record in hand until it is time to try that again. No worker waits:
 * the task ends its turn, and its coordinator wakes it. It still seals meanwhile.
 *
 * Threading: the task's worker, except for hold_take_alarm. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/thread.h"

/* Start with {.query_id, .coordinator}, which are borrowed. Times are monotonic. */
typedef struct Hold {
    const char *query_id;
    Doorbell *coordinator;
    int64_t until_ms;         /* 0 while the task is free to go on. */
    _Atomic int64_t alarm_ms; /* The same, until the coordinator has acted on it. */
    int64_t backoff_ms;       /* Of the latest wait for something unavailable. */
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

bool hold_is_on(Hold *hold);

/* Coordinator. True, once, when the task is due to be woken. Until then it lowers *next_ms. */
bool hold_take_alarm(Hold *hold, int64_t now_ms, int64_t *next_ms);
