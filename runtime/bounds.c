#include "runtime/bounds.h"

const LogPosition *positions_find(const LogPosition *positions, size_t count, const char *topic,
                                  int32_t partition)
{
    for (size_t i = 0; i < count; i++) {
        if (positions[i].partition == partition && strcmp(positions[i].topic, topic) == 0)
            return &positions[i];
    }
    return NULL;
}

const LogPosition *positions_copy(Arena *arena, const LogPosition *positions, size_t count)
{
    LogPosition *copies = ARENA_ARRAY(arena, LogPosition, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = (LogPosition){arena_copy_text(arena, positions[i].topic),
                                  positions[i].partition, positions[i].offset, NULL};
    }
    return copies;
}

Bounds bounds_copy(Arena *arena, const Bounds *bounds)
{
    const char **names = ARENA_ARRAY(arena, const char *, bounds->ending_source_count);
    for (size_t i = 0; i < bounds->ending_source_count; i++)
        names[i] = arena_copy_text(arena, bounds->ending_sources[i]);
    Bounds copy = *bounds;
    copy.ending_sources = names;
    copy.awaited_starts.items =
        positions_copy(arena, copy.awaited_starts.items, copy.awaited_starts.count);
    copy.ends.items = positions_copy(arena, copy.ends.items, copy.ends.count);
    return copy;
}

bool bounds_end_source(const Bounds *bounds, const Source *source)
{
    for (size_t i = 0; i < bounds->ending_source_count; i++) {
        if (strcmp(bounds->ending_sources[i], source->name) == 0)
            return true;
    }
    return false;
}

bool bounds_end_topic(const Bounds *bounds, const char *topic)
{
    return positions_find(bounds->ends.items, bounds->ends.count, topic, 0) != NULL;
}

int64_t bounds_end_offset(const Bounds *bounds, const Source *source, const char *topic,
                          int32_t partition)
{
    if (!bounds_end_source(bounds, source))
        return BOUNDS_NO_END;
    const LogPosition *end =
        positions_find(bounds->ends.items, bounds->ends.count, topic, partition);
    return end != NULL ? end->offset : 0;
}

int64_t bounds_first_offset(const Bounds *bounds, const char *topic, int32_t partition)
{
    PositionList starts = bounds->awaited_starts;
    const LogPosition *start = positions_find(starts.items, starts.count, topic, partition);
    return start != NULL ? start->offset : 0;
}
