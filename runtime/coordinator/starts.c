#include "runtime/coordinator/starts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"
#include "base/logging.h"
#include "storage/log/session.h"

static const char *notes_directory(const char *directory, const char *topic, Arena *arena)
{
    return arena_format(arena, "%s/started/%s", directory, topic);
}

static const char *note_path(const char *directory, const LogPosition *start, Arena *arena)
{
    return arena_format(arena, "%s/%" PRId32, notes_directory(directory, start->topic, arena),
                        start->partition);
}

int64_t starts_find(const QueryOptions *options, const char *directory, const char *topic,
                    int32_t partition)
{
    const LogPosition *start =
        positions_find(options->start_positions, options->start_position_count, topic, partition);
    if (start == NULL)
        return LOG_NO_OFFSET;
    Arena arena = {0};
    bool left_behind = access(note_path(directory, start, &arena), F_OK) == 0;
    arena_free(&arena);
    if (!left_behind)
        return start->offset;
    LOG_WARNING("query %s has lost its offset in topic %s, partition %" PRId32 ", as when a topic "
                "is deleted and created again; it reads from the first record",
                options->id, topic, partition);
    return LOG_NO_OFFSET;
}

static Status write_note(const char *directory, const LogPosition *start, Arena *arena, Error *err)
{
    TRY(files_make_directory(notes_directory(directory, start->topic, arena), err));
    const char *path = note_path(directory, start, arena);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_set(err, ERROR_UNAVAILABLE, "cannot create %s: %s", path, strerror(errno));
    close(descriptor);
    return STATUS_OK;
}

Status starts_leave_behind(const QueryOptions *options, const char *directory,
                           const LogPosition *committed, size_t count, Error *err)
{
    Arena arena = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < options->start_position_count && status == STATUS_OK; i++) {
        const LogPosition *start = &options->start_positions[i];
        if (start->offset > 0 &&
            positions_find(committed, count, start->topic, start->partition) != NULL)
            status = write_note(directory, start, &arena, err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return status;
}
