/* bookmark.h: what is committed beside an input's offset, as Kafka's offset metadata. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "runtime/stream_time.h"

typedef struct Bookmark {
    uint64_t incarnation;
    uint64_t pack_entries; /* Already taken from the pack at the offset. */
    int64_t stream_time_ms;
    int64_t highest_timestamp_ms;
} Bookmark;

typedef struct BookmarkText {
    char text[96];
} BookmarkText;

BookmarkText bookmark_print(const Bookmark *bookmark);

/* Sets *found to whether `text`, which may be NULL, is a bookmark. It is not if another tool set
 * the offset. Fails for a newer format. */
Status bookmark_parse(const char *text, Bookmark *bookmark, bool *found, Error *err);
