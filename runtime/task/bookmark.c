#include "runtime/task/bookmark.h"

#include <errno.h>
#include <inttypes.h>

#include "base/vector.h"

#define BOOKMARK_PREFIX "weir"

enum {
    VERSION_WITHOUT_MARKS = 1,
    BOOKMARK_FORMAT_VERSION = 2,
};

void bookmark_print(Buffer *out, const Bookmark *bookmark, int64_t offset)
{
    buffer_append_format(out, BOOKMARK_PREFIX " %d %" PRId64 " %" PRId64 " %" PRId64,
                         bookmark->mark_count > 0 ? BOOKMARK_FORMAT_VERSION : VERSION_WITHOUT_MARKS,
                         (int64_t)bookmark->incarnation, bookmark->stream_time_ms,
                         bookmark->highest_timestamp_ms);
    if (bookmark->mark_count > 0)
        buffer_append_format(out, " %zu", bookmark->mark_count);
    for (size_t i = 0; i < bookmark->mark_count; i++) {
        const ReplayMark *mark = &bookmark->marks[i];
        buffer_append_format(out, " %" PRIu32 " %" PRId32 " %" PRIu32 " %" PRId64, mark->topic_hash,
                             mark->partition, mark->first_hash, mark->next_offset);
    }
    for (size_t i = 0; i < bookmark->place_count; i++) {
        PackPlace place = bookmark->places[i];
        if (place.offset < offset)
            place = (PackPlace){.offset = offset};
        buffer_append_format(out, " %" PRId64 " %" PRIu64, place.offset - offset, place.entries);
    }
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

static bool read_marks(const char **text, Arena *arena, Bookmark *bookmark)
{
    int64_t count;
    if (!read_number(text, &count))
        return false;
    ReplayMarks marks = {0};
    for (int64_t i = 0; i < count; i++) {
        int64_t topic_hash;
        int64_t partition;
        int64_t first_hash;
        int64_t next_offset;
        if (!read_number(text, &topic_hash) || !read_number(text, &partition) ||
            !read_number(text, &first_hash) || !read_number(text, &next_offset))
            return false;
        VECTOR_PUSH_IN(arena, &marks,
                       (ReplayMark){(uint32_t)topic_hash, (int32_t)partition, (uint32_t)first_hash,
                                    next_offset});
    }
    bookmark->marks = marks.items;
    bookmark->mark_count = marks.count;
    return true;
}

static bool read_fields(const char *text, int64_t version, int64_t offset, Arena *arena,
                        Bookmark *bookmark)
{
    *bookmark = (Bookmark){0};
    int64_t incarnation;
    if (!read_number(&text, &incarnation) || !read_number(&text, &bookmark->stream_time_ms) ||
        !read_number(&text, &bookmark->highest_timestamp_ms))
        return false;
    if (version > VERSION_WITHOUT_MARKS && !read_marks(&text, arena, bookmark))
        return false;
    VECTOR(PackPlace) places = {0};
    while (*text != '\0') {
        int64_t distance;
        int64_t entries;
        if (!read_number(&text, &distance) || !read_number(&text, &entries) || distance < 0 ||
            entries < 0 || __builtin_add_overflow(offset, distance, &distance))
            return false;
        VECTOR_PUSH_IN(arena, &places, (PackPlace){distance, (uint64_t)entries});
    }
    bookmark->incarnation = (uint64_t)incarnation;
    bookmark->places = places.items;
    bookmark->place_count = places.count;
    return true;
}

Status bookmark_parse(const char *text, int64_t offset, Arena *arena, Bookmark *bookmark,
                      bool *found, Error *err)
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
    if (!read_fields(rest, version, offset, arena, bookmark))
        return error_set(err, ERROR_INTERNAL, "the offset metadata \"%s\" is damaged", text);
    *found = true;
    return STATUS_OK;
}
