/* clock.h: the two clocks. Timestamps use the wall clock; timeouts use the monotonic one. */
#pragma once

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* A deadline that does not come. */
#define CLOCK_NEVER INT64_MAX

int64_t clock_wall_ms(void);
int64_t clock_monotonic_ms(void);

/* Between two tries of something that cannot be waited on. A signal may cut it short. */
void clock_sleep_ms(int64_t duration_ms);

/* For `weir test`: puts the wall clock of the whole process this far ahead of the real one. */
void clock_set_wall_lead_ms(int64_t lead_ms);
