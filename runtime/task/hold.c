#include "runtime/task/hold.h"

#include "base/clock.h"
#include "base/logging.h"

enum {
    FIRST_BACKOFF_MS = 2,
    LONGEST_BACKOFF_MS = 1000,
    /* Shorter waits are routine: a schema is being fetched. */
    NOTABLE_BACKOFF_MS = 500,
    WARNING_INTERVAL_MS = 10000,
};

void hold_for(Hold *hold, int64_t duration_ms)
{
    hold->until_ms = clock_monotonic_ms() + duration_ms;
}

void hold_for_good(Hold *hold)
{
    hold->until_ms = CLOCK_NEVER;
}

void hold_while_unavailable(Hold *hold, const Error *cause)
{
    hold->backoff_ms = hold->backoff_ms == 0 ? FIRST_BACKOFF_MS : 2 * hold->backoff_ms;
    if (hold->backoff_ms > LONGEST_BACKOFF_MS)
        hold->backoff_ms = LONGEST_BACKOFF_MS;
    int64_t now_ms = clock_monotonic_ms();
    if (hold->backoff_ms >= NOTABLE_BACKOFF_MS && now_ms >= hold->next_warning_ms) {
        LOG_WARNING("query %s is waiting, and will try again: %s", hold->query_id,
                    error_line(cause).text);
        hold->next_warning_ms = now_ms + WARNING_INTERVAL_MS;
    }
    hold_for(hold, hold->backoff_ms);
}

bool hold_is_on(Hold *hold)
{
    if (hold_is_set(hold) && clock_monotonic_ms() >= hold->until_ms)
        hold->until_ms = 0;
    return hold_is_set(hold);
}

void hold_set_alarm(const Hold *hold, Alarm *alarm)
{
    if (hold_is_set(hold))
        alarm_set(alarm, hold->until_ms);
}
