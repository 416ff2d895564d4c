/* offsets.h: where reading stands in each partition of one topic. Start with {0}. */
#pragma once

#include "base/vector.h"
#include "storage/log/session.h"

typedef VECTOR(int64_t) Offsets;

/* A partition that is new to the list starts with LOG_NO_OFFSET. */
static inline int64_t *offsets_of(Offsets *offsets, int32_t partition)
{
    while (offsets->count <= (size_t)partition)
        VECTOR_PUSH(offsets, LOG_NO_OFFSET);
    return &offsets->items[partition];
}

static inline void offsets_set(Offsets *offsets, const LogPosition *positions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *offsets_of(offsets, positions[i].partition) = positions[i].offset;
}
