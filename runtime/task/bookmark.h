/* bookmark.h: what is committed beside an input's offset, as Kafka's offset metadata. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "runtime/letters/marks.h"
#include "runtime/stream_time.h"

enum {
    BOOKMARK_MOST_BYTES = 4096, /* What a broker takes by default. */
    /* So many fit beside REPLAY_MOST_MARKS, even if they are two billion packs apart. */
    BOOKMARK_MOST_PLACES = 256,
};

/* A place in a repartition topic, which may be inside a pack. */
typedef struct PackPlace {
    int64_t offset;
    uint64_t entries; /* Already taken from the pack at that offset. */
} PackPlace;

typedef struct Bookmark {
    uint64_t incarnation;
    const StepTime *times; /* Of the task's StepClocks. Once parsed, it has one at least. */
    size_t time_count;
    bool finished;           /* The task has emitted what the end of its batch released. */
    const ReplayMark *marks; /* The task's. */
    size_t mark_count;
    /* None for a source. For a repartition topic one, or with lanes.h one for each lane. */
    const PackPlace *places;
    size_t place_count;
} Bookmark;

/* `offset` is the one that it is committed with. A place before that is saved as that. */
void bookmark_print(Buffer *out, const Bookmark *bookmark, int64_t offset);

/* Sets *found to whether `text`, which may be NULL, is a bookmark. It is not if another tool set
 * the offset. Fails for a newer format. */
Status bookmark_parse(const char *text, int64_t offset, Arena *arena, Bookmark *bookmark,
                      bool *found, Error *err);
