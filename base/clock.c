#include "base/clock.h"

#include <stdatomic.h>
#include <time.h>

#include "base/check.h"

static _Atomic int64_t wall_lead_ms;

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return (int64_t)now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_wall_ms(void)
{
    return read_ms(CLOCK_REALTIME) + atomic_load_explicit(&wall_lead_ms, memory_order_relaxed);
}

int64_t clock_monotonic_ms(void)
{
    return read_ms(CLOCK_MONOTONIC);
}

void clock_sleep_ms(int64_t duration_ms)
{
    nanosleep(&(struct timespec){duration_ms / SECOND_MS, duration_ms % SECOND_MS * 1000000}, NULL);
}

void clock_set_wall_lead_ms(int64_t lead_ms)
{
    atomic_store(&wall_lead_ms, lead_ms);
}
