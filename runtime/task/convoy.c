#include "runtime/task/convoy.h"

/* Past the year 2500, and low enough that the times of 500,000 tasks can be added. */
#define LATEST_MS (INT64_C(1) << 44)

void convoy_move(Convoy *convoy, ConvoyPlace *place, int64_t time_ms)
{
    if (time_ms > LATEST_MS)
        time_ms = LATEST_MS;
    if (time_ms < 0) /* The record was refused for it. */
        time_ms = 0;
    atomic_fetch_add(&convoy->time_sum_ms, time_ms - place->time_ms);
    if (!place->has_joined)
        atomic_fetch_add(&convoy->count, 1);
    *place = (ConvoyPlace){true, time_ms};
}

void convoy_leave(Convoy *convoy, ConvoyPlace *place)
{
    if (!place->has_joined)
        return;
    atomic_fetch_sub(&convoy->count, 1);
    atomic_fetch_sub(&convoy->time_sum_ms, place->time_ms);
    *place = (ConvoyPlace){0};
}

bool convoy_is_ahead(Convoy *convoy, const ConvoyPlace *place)
{
    return place->has_joined &&
           place->time_ms * atomic_load(&convoy->count) > atomic_load(&convoy->time_sum_ms);
}
