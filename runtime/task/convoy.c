#include "runtime/task/convoy.h"

/* Past the year 2500, and low enough that the times of 500,000 tasks can be added. */
#define LATEST_MS (INT64_C(1) << 44)

enum {
    LEG_ROWS = 4096,
    DRY_MS = 2 * CONVOY_REST_MS,
};

void convoy_move(Convoy *convoy, ConvoyPlace *place, int64_t time_ms, size_t row_count)
{
    if (time_ms > LATEST_MS)
        time_ms = LATEST_MS;
    if (time_ms < 0) /* The record was refused for it. */
        time_ms = 0;
    atomic_fetch_add(&convoy->time_sum_ms, time_ms - place->time_ms);
    if (!place->has_joined)
        atomic_fetch_add(&convoy->count, 1);
    place->has_joined = true;
    place->time_ms = time_ms;

    place->leg_rows += row_count;
    if (place->leg_rows >= LEG_ROWS) {
        place->last_leg_start_ms = place->leg_start_ms;
        place->leg_start_ms = time_ms;
        place->leg_rows = 0;
    }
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

static bool has_dry_task_before(Convoy *convoy, int64_t time_ms, int64_t now_ms)
{
    return now_ms < atomic_load(&convoy->dry_until_ms) &&
           atomic_load(&convoy->dry_time_ms) < time_ms;
}

void convoy_note_dry(Convoy *convoy, const ConvoyPlace *place, int64_t now_ms)
{
    if (has_dry_task_before(convoy, place->time_ms, now_ms))
        return;
    atomic_store(&convoy->dry_time_ms, place->time_ms);
    atomic_store(&convoy->dry_until_ms, now_ms + DRY_MS);
}

bool convoy_calls_for_rest(Convoy *convoy, const ConvoyPlace *place, int64_t now_ms)
{
    return convoy_is_ahead(convoy, place) &&
           has_dry_task_before(convoy, place->last_leg_start_ms, now_ms);
}
