#include "runtime/task/bookmark.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BOOKMARK_PREFIX "weir"

enum {
    BOOKMARK_FORMAT_VERSION = 1,
    BOOKMARK_FIELDS = 4,
};

BookmarkText bookmark_print(const Bookmark *bookmark)
{
    BookmarkText printed;
    snprintf(printed.text, sizeof printed.text,
             BOOKMARK_PREFIX " %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
             BOOKMARK_FORMAT_VERSION, (int64_t)bookmark->incarnation,
             (int64_t)bookmark->pack_entries, bookmark->stream_time_ms,
             bookmark->highest_timestamp_ms);
    return printed;
}

static bool read_number(const char **text, int64_t *number)
{
    if (**text != ' ')
        return false;
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, 10);
    bool sound = errno == 0 && end != *text;
    *text = end;
    return sound;
}

Status bookmark_parse(const char *text, Bookmark *bookmark, bool *found, Error *err)
{
    *found = false;
    if (text == NULL || strncmp(text, BOOKMARK_PREFIX, strlen(BOOKMARK_PREFIX)) != 0)
        return STATUS_OK;
    const char *rest = text + strlen(BOOKMARK_PREFIX);
    int64_t version;
    if (!read_number(&rest, &version))
        return STATUS_OK;
    if (version > BOOKMARK_FORMAT_VERSION) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "its committed offsets have format version %" PRId64
                   ", but this weir reads up to version %d",
                   version, BOOKMARK_FORMAT_VERSION);
        return error_hint(err, "Upgrade this server.");
    }
    int64_t fields[BOOKMARK_FIELDS];
    for (size_t i = 0; i < BOOKMARK_FIELDS; i++) {
        if (!read_number(&rest, &fields[i]))
            return error_set(err, ERROR_INTERNAL, "the offset metadata \"%s\" is damaged", text);
    }
    *bookmark = (Bookmark){(uint64_t)fields[0], (uint64_t)fields[1], fields[2], fields[3]};
    *found = true;
    return STATUS_OK;
}
