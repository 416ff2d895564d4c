#include "runtime/task/bookmark.h"

#include <errno.h>
#include <inttypes.h>

#include "base/vector.h"

#define BOOKMARK_PREFIX "weir"

enum {
    VERSION_WITHOUT_MARKS = 1,
    VERSION_WITH_MARKS = 2,
    VERSION_COMPACT = 3,
    VERSION_WITH_STEPS = 4, /* For a task that has finished, or that keeps several times. */
    BOOKMARK_FORMAT_VERSION = VERSION_WITH_STEPS,
};

/* Of the numbers after the version. */
static int radix_of(int64_t version)
{
    return version >= VERSION_COMPACT ? 36 : 10;
}

static void print_number(Buffer *out, int radix, int64_t number)
{
    char digits[24];
    size_t first = sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[--first] = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % (uint64_t)radix];
        rest /= (uint64_t)radix;
    } while (rest > 0);
    buffer_append_text(out, number < 0 ? " -" : " ");
    buffer_append(out, digits + first, sizeof digits - first);
}

static void print_time(Buffer *out, int radix, StepTime time)
{
    print_number(out, radix, time.now_ms);
    print_number(out, radix, time.highest_ms);
}

static void print_times(Buffer *out, int version, const Bookmark *bookmark)
{
    static const StepTime none = {STREAM_TIME_NONE, STREAM_TIME_NONE};
    int radix = radix_of(version);
    if (version >= VERSION_WITH_STEPS) {
        print_number(out, radix, bookmark->finished);
        print_number(out, radix, bookmark->time_count > 0 ? (int64_t)bookmark->time_count : 1);
    }
    if (bookmark->time_count == 0)
        print_time(out, radix, none);
    for (size_t i = 0; i < bookmark->time_count; i++)
        print_time(out, radix, bookmark->times[i]);
}

static void print_version(Buffer *out, int version, const Bookmark *bookmark, int64_t offset)
{
    int radix = radix_of(version);
    buffer_append_format(out, BOOKMARK_PREFIX " %d", version);
    print_number(out, radix, (int64_t)bookmark->incarnation);
    print_times(out, version, bookmark);
    if (version > VERSION_WITHOUT_MARKS)
        print_number(out, radix, (int64_t)bookmark->mark_count);
    for (size_t i = 0; i < bookmark->mark_count; i++) {
        const ReplayMark *mark = &bookmark->marks[i];
        print_number(out, radix, mark->topic_hash);
        print_number(out, radix, mark->partition);
        print_number(out, radix, mark->first_hash);
        print_number(out, radix, mark->next_offset);
    }
    for (size_t i = 0; i < bookmark->place_count; i++) {
        PackPlace place = bookmark->places[i];
        if (place.offset < offset)
            place = (PackPlace){.offset = offset};
        print_number(out, radix, place.offset - offset);
        print_number(out, radix, (int64_t)place.entries);
    }
}

void bookmark_print(Buffer *out, const Bookmark *bookmark, int64_t offset)
{
    if (bookmark->finished || bookmark->time_count > 1) {
        print_version(out, VERSION_WITH_STEPS, bookmark, offset);
        return;
    }
    size_t start = out->length;
    print_version(out, bookmark->mark_count > 0 ? VERSION_WITH_MARKS : VERSION_WITHOUT_MARKS,
                  bookmark, offset);
    if (out->length - start <= BOOKMARK_MOST_BYTES)
        return;
    out->length = start;
    print_version(out, VERSION_COMPACT, bookmark, offset);
}

static bool read_number(const char **text, int radix, int64_t *number)
{
    if (**text != ' ')
        return false;
    char *end;
    errno = 0;
    *number = strtoll(*text, &end, radix);
    bool sound = errno == 0 && end != *text;
    *text = end;
    return sound;
}

static bool read_times(const char **text, int64_t version, Arena *arena, Bookmark *bookmark)
{
    int radix = radix_of(version);
    int64_t finished = 0;
    int64_t count = 1;
    if (version >= VERSION_WITH_STEPS &&
        (!read_number(text, radix, &finished) || !read_number(text, radix, &count)))
        return false;
    VECTOR(StepTime) times = {0};
    for (int64_t i = 0; i < count; i++) {
        StepTime time;
        if (!read_number(text, radix, &time.now_ms) || !read_number(text, radix, &time.highest_ms))
            return false;
        VECTOR_PUSH_IN(arena, &times, time);
    }
    bookmark->finished = finished != 0;
    bookmark->times = times.items;
    bookmark->time_count = times.count;
    return count > 0;
}

static bool read_marks(const char **text, int radix, Arena *arena, Bookmark *bookmark)
{
    int64_t count;
    if (!read_number(text, radix, &count))
        return false;
    ReplayMarks marks = {0};
    for (int64_t i = 0; i < count; i++) {
        int64_t topic_hash;
        int64_t partition;
        int64_t first_hash;
        int64_t next_offset;
        if (!read_number(text, radix, &topic_hash) || !read_number(text, radix, &partition) ||
            !read_number(text, radix, &first_hash) || !read_number(text, radix, &next_offset))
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
    int radix = radix_of(version);
    int64_t incarnation;
    if (!read_number(&text, radix, &incarnation) || !read_times(&text, version, arena, bookmark))
        return false;
    if (version > VERSION_WITHOUT_MARKS && !read_marks(&text, radix, arena, bookmark))
        return false;
    VECTOR(PackPlace) places = {0};
    while (*text != '\0') {
        int64_t distance;
        int64_t entries;
        if (!read_number(&text, radix, &distance) || !read_number(&text, radix, &entries) ||
            distance < 0 || entries < 0 || __builtin_add_overflow(offset, distance, &distance))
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
    if (!read_number(&rest, 10, &version))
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
