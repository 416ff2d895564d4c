/* time_zone.h: time zones as Java names and resolves them, with ICU's rules.
 *
 * Ownership: a TimeZone is a plain value that is good for the life of the process.
 * Threading: any thread. Each keeps the rules it has used, and frees them when it ends. */
#pragma once

#include <stdint.h>

#include "base/bytes.h"
#include "base/error.h"

enum {
    TIME_ZONE_MAX_OFFSET_SECONDS = 18 * 3600
};

/* A zeroed TimeZone is UTC. */
typedef struct TimeZone {
    const struct TimeRegion *region; /* NULL for a fixed offset. */
    int32_t offset_seconds;          /* Of a fixed offset. */
    uint8_t prefix;                  /* How a fixed offset was spelt. Private. */
} TimeZone;

#define TIME_ZONE_UTC ((TimeZone){.region = NULL})

/* Takes "Europe/Paris", "UTC", "Z", "+02:00" or "GMT-5". Fails with ERROR_RECORD. */
Status time_zone_find(Bytes id, TimeZone *zone, Error *err);

/* The length of the longest id, in any case, that `text` starts with; 0 if there is none. */
size_t time_zone_match(Bytes text, TimeZone *zone);

/* A region's id, or what comes before the offset in the id of a fixed zone: "GMT", or nothing. */
const char *time_zone_id_stem(TimeZone zone);

/* A region's English name at that instant: "Pacific Daylight Time". The thread owns the text. */
const char *time_zone_long_name(TimeZone zone, int64_t timestamp_ms);

/* How far the zone's clocks are ahead of UTC at that instant. */
int32_t time_zone_offset_seconds(TimeZone zone, int64_t timestamp_ms);

/* The offset to take from a time on the zone's clocks to get the instant. A time that happens twice
 * is taken as the first, and one that the clocks skip moves later by the length of the gap. */
int32_t time_zone_local_offset_seconds(TimeZone zone, int64_t local_ms);
