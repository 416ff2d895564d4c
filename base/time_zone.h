/* time_zone.h: time zones as Java names and resolves them, with ICU's rules.
 *
 * Ownership: a TimeZone is a plain value that is good for the life of the process.
 * Threading: any thread. Each keeps the rules it has used, and frees them when it ends. */
#pragma once

#include <stdint.h>

#include "base/bytes.h"
#include "base/error.h"

/* A zeroed TimeZone is UTC. */
typedef struct TimeZone {
    const struct TimeRegion *region; /* NULL for a fixed offset. */
    int32_t offset_seconds;          /* Of a fixed offset. */
    uint8_t prefix;                  /* How a fixed offset was spelt. Private. */
} TimeZone;

#define TIME_ZONE_UTC ((TimeZone){.region = NULL})

/* Takes "Europe/Paris", "UTC", "Z", "+02:00" or "GMT-5". Fails with ERROR_RECORD. */
Status time_zone_find(Bytes id, TimeZone *zone, Error *err);
