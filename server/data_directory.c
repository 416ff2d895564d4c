#include "server/data_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "server/names.h"

#define FORMAT_VERSION "1"

static Status system_error(const char *action, const char *path, Error *err)
{
    return error_set(err, ERROR_INTERNAL, "cannot %s %s: %s", action, path, strerror(errno));
}

static Status refuse_locked(const char *path, int descriptor, Error *err)
{
    char holder[24] = "";
    ssize_t length = pread(descriptor, holder, sizeof holder - 1, 0);
    long process_id = length > 0 ? strtol(holder, NULL, 10) : 0;
    if (process_id > 0)
        error_fill(err, ERROR_EXISTS, (Span){0},
                   "the data directory %s is in use by another weir (pid %ld)", path, process_id);
    else
        error_fill(err, ERROR_EXISTS, (Span){0}, "the data directory %s is in use by another weir",
                   path);
    return error_hint(err, "Stop that server, or give this one its own --data-dir.");
}

/* The kernel drops the lock when its holder dies, so a crash leaves nothing to clean up. */
static Status take_lock(const char *path, DataDirectory *directory, Error *err)
{
    const char *lock_path = arena_format(&directory->arena, "%s/lock", path);
    int descriptor = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return system_error("open", lock_path, err);
    directory->lock_descriptor = descriptor;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            return refuse_locked(path, descriptor, err);
        return system_error("lock", lock_path, err);
    }
    if (ftruncate(descriptor, 0) != 0 || dprintf(descriptor, "%ld\n", (long)getpid()) < 0)
        return system_error("write", lock_path, err);
    return STATUS_OK;
}

static const char *log_kind(const DataDirectoryOptions *options)
{
    return options->embedded_log ? "embedded" : "kafka";
}

/* A crash leaves all of the file or none of it. */
static Status write_whole(const char *path, const char *text, bool synced, Arena *arena, Error *err)
{
    const char *draft = arena_format(arena, "%s.new", path);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return system_error("create", draft, err);
    Status status = STATUS_OK;
    if (dprintf(descriptor, "%s", text) < 0 || (synced && fsync(descriptor) != 0) ||
        rename(draft, path) != 0)
        status = system_error("write", path, err);
    close(descriptor);
    return status;
}

static Status write_identity(const DataDirectoryOptions *options, const char *path, Arena *arena,
                             Error *err)
{
    const char *text = arena_format(arena, "version=" FORMAT_VERSION "\nservice.id=%s\nlog=%s\n",
                                    options->service_id, log_kind(options));
    return write_whole(path, text, !options->throwaway, arena, err);
}

/* The rest of the line that starts with `prefix`; empty if there is none. */
static const char *identity_value(const char *text, const char *prefix, Arena *arena)
{
    for (const char *line = text; *line != '\0';) {
        Bytes whole = {line, strcspn(line, "\n")};
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            return arena_copy_bytes(arena, bytes_after(whole, strlen(prefix))).data;
        line += whole.length + (line[whole.length] == '\n');
    }
    return "";
}

static Status compare_identity(const DataDirectoryOptions *options, const char *text, Arena *arena,
                               Error *err)
{
    const char *version = identity_value(text, "version=", arena);
    if (strcmp(version, FORMAT_VERSION) != 0) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "the data directory %s has format version '%s', and this weir knows only "
                   "version " FORMAT_VERSION,
                   options->path, version);
        return error_hint(err, "Run the weir that wrote it, or choose another --data-dir.");
    }
    const char *service_id = identity_value(text, "service.id=", arena);
    if (strcmp(service_id, options->service_id) != 0) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "the data directory %s belongs to the service id '%s', not '%s'", options->path,
                   service_id, options->service_id);
        return error_hint(err, "Set ksql.service.id to match, or choose another --data-dir.");
    }
    if (strcmp(identity_value(text, "log=", arena), log_kind(options)) != 0) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "the data directory %s belongs to a server on %s",
                   options->path, options->embedded_log ? "Kafka" : "the embedded log");
        return error_hint(err, "%s --bootstrap-servers, or choose another --data-dir.",
                          options->embedded_log ? "Give" : "Leave out");
    }
    return STATUS_OK;
}

/* weir replaces and deletes what is at these paths, so it must not take over someone else's. */
static Status check_unused(const DataDirectory *directory, Error *err)
{
    const char *paths[] = {directory->catalog_path, directory->state_path, directory->log_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (access(paths[i], F_OK) != 0)
            continue;
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "%s exists, and no identity file beside it says that it is weir's", paths[i]);
        return error_hint(err, "Give --data-dir a new or empty directory.");
    }
    return STATUS_OK;
}

static Status check_identity(const DataDirectoryOptions *options, DataDirectory *directory,
                             Error *err)
{
    Arena *arena = &directory->arena;
    const char *path = arena_format(arena, "%s/identity", options->path);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        TRY(check_unused(directory, err));
        return write_identity(options, path, arena, err);
    }
    Buffer text = {0};
    Status status = files_read_text(path, &text, err);
    if (status == STATUS_OK)
        status = compare_identity(options, buffer_text(&text), arena, err);
    buffer_free(&text);
    return status;
}

Status data_directory_open(const DataDirectoryOptions *options, DataDirectory *directory,
                           Error *err)
{
    *directory = DATA_DIRECTORY_CLOSED;
    Arena *arena = &directory->arena;
    directory->instance_path = arena_format(arena, "%s/instance", options->path);
    directory->catalog_path = arena_format(arena, "%s/catalog.db", options->path);
    directory->state_path = arena_format(arena, "%s/state", options->path);
    directory->log_path = arena_format(arena, "%s/log", options->path);
    if (files_make_directory(options->path, err) != STATUS_OK ||
        take_lock(options->path, directory, err) != STATUS_OK ||
        check_identity(options, directory, err) != STATUS_OK) {
        data_directory_close(directory);
        return STATUS_ERROR;
    }
    return STATUS_OK;
}

/* A file that is missing or damaged is replaced, which costs at most one wait for the group. */
Status data_directory_instance_id(DataDirectory *directory, const char **id, Error *err)
{
    enum {
        ID_DIGITS = 16
    };
    Arena *arena = &directory->arena;
    Buffer text = {0};
    bool is_sound = files_read_text(directory->instance_path, &text, err) == STATUS_OK &&
                    strspn(buffer_text(&text), "0123456789abcdef") == ID_DIGITS;
    *id = is_sound ? arena_copy_bytes(arena, (Bytes){text.data, ID_DIGITS}).data
                   : arena_format(arena, "%0*" PRIx64, ID_DIGITS, names_random_id());
    buffer_free(&text);
    if (is_sound)
        return STATUS_OK;
    return write_whole(directory->instance_path, arena_format(arena, "%s\n", *id), true, arena,
                       err);
}

void data_directory_close(DataDirectory *directory)
{
    if (directory->lock_descriptor >= 0)
        close(directory->lock_descriptor);
    arena_free(&directory->arena);
    *directory = DATA_DIRECTORY_CLOSED;
}
