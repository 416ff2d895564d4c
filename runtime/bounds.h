/* bounds.h: where a query's sources start and end. Safe on any thread. */
#pragma once

#include "planner/source.h"
#include "storage/log/log.h"

#define BOUNDS_NO_END INT64_MAX

typedef struct PositionList {
    const LogPosition *items;
    size_t count;
} PositionList;

/* What START_OFFSET and END_OFFSET came to, beside the positions where reading begins. */
typedef struct Bounds {
    /* Starts that their partitions had yet to reach. Records before them are passed over. */
    PositionList awaited_starts;
    const char *const *ending_sources; /* Their names. */
    size_t ending_source_count;
    PositionList ends; /* Exclusive. An ending source reads only these partitions. */
} Bounds;

/* NULL if it is not among them. */
const LogPosition *positions_find(const LogPosition *positions, size_t count, const char *topic,
                                  int32_t partition);

/* Without their metadata. */
const LogPosition *positions_copy(Arena *arena, const LogPosition *positions, size_t count);

Bounds bounds_copy(Arena *arena, const Bounds *bounds);

bool bounds_end_source(const Bounds *bounds, const Source *source);

/* Whether the topic is among those that an ending source was given. */
bool bounds_end_topic(const Bounds *bounds, const char *topic);

/* The first offset of one of the source's partitions that is not read, or BOUNDS_NO_END. */
int64_t bounds_end_offset(const Bounds *bounds, const Source *source, const char *topic,
                          int32_t partition);

/* The first offset that is not passed over. */
int64_t bounds_first_offset(const Bounds *bounds, const char *topic, int32_t partition);
