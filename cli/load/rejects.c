#include "cli/load/rejects.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_SHOWN_ON_TERMINAL = 20
};

static Status write_failure(const char *path, Error *err)
{
    error_fill(err, ERROR_REQUEST, (Span){0}, "cannot save rejected rows in %s: %s", path,
               strerror(errno));
    return error_hint(err, "Name a new file with --rejects.");
}

/* Such as /dev/null, or a pipe. */
static bool is_special(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && (S_ISCHR(info.st_mode) || S_ISFIFO(info.st_mode));
}

Status rejects_check_place(const LoadOptions *options, Error *err)
{
    const char *path = options->rejects_path;
    if (path == NULL && !options->is_dry_run && access(".", W_OK) != 0)
        return write_failure("the current directory", err);
    if (path == NULL || is_special(path))
        return STATUS_OK;
    FILE *file = fopen(path, "wxe");
    if (file == NULL || fclose(file) != 0 || unlink(path) != 0)
        return write_failure(path, err);
    return STATUS_OK;
}

/* rides.csv gives rides.rejected.csv, and then rides.rejected-2.csv. */
static void create_default_file(Rejects *rejects)
{
    const char *input_path = rejects->target->options->path;
    const char *name = strcmp(input_path, "-") == 0 ? "stdin" : basename(input_path);
    const char *end = strstr(name, ".rejected");
    if (end == NULL)
        end = strrchr(name, '.');
    int length = (int)(end != NULL ? (size_t)(end - name) : strlen(name));
    const char *extension = rejects->reader->extension;
    rejects->path = memory_format("%.*s.rejected.%s", length, name, extension);
    for (int i = 2; (rejects->file = fopen(rejects->path, "wxe")) == NULL && errno == EEXIST; i++) {
        free(rejects->path);
        rejects->path = memory_format("%.*s.rejected-%d.%s", length, name, i, extension);
    }
}

static Status save(Rejects *rejects, Bytes written, Error *err)
{
    const char *given = rejects->target->options->rejects_path;
    bool is_first = rejects->file == NULL;
    if (is_first && given != NULL) {
        rejects->path = memory_copy_text(given);
        rejects->file = fopen(given, is_special(given) ? "we" : "wxe");
    } else if (is_first) {
        create_default_file(rejects);
    }
    if (rejects->file == NULL)
        return write_failure(rejects->path, err);
    Buffer text = {0};
    if (is_first) {
        /* The mark outranks --encoding, so the same options load this file too. */
        buffer_append_text(&text, rejects->target->options->encoding != NULL ? "\uFEFF" : "");
        buffer_append_bytes(&text, buffer_bytes(&rejects->reader->heading));
    }
    rejects->reader->save(&text, written);
    Status status = STATUS_OK;
    if (fwrite(text.data, 1, text.length, rejects->file) != text.length ||
        fflush(rejects->file) != 0)
        status = write_failure(rejects->path, err);
    buffer_free(&text);
    return status;
}

Status rejects_add(Rejects *rejects, int64_t line, const char *reason, Bytes written, Error *err)
{
    const LoadOptions *options = rejects->target->options;
    if (rejects->count < MOST_SHOWN_ON_TERMINAL || !isatty(STDERR_FILENO))
        console_say(rejects->console, "line %" PRId64 ": %s", line, reason);
    else if (rejects->count == MOST_SHOWN_ON_TERMINAL)
        console_say(rejects->console, "More follow. To list them all, redirect standard error.");
    if (!options->is_dry_run || options->rejects_path != NULL)
        TRY(save(rejects, written, err));
    rejects->count++;
    return STATUS_OK;
}

void rejects_close(Rejects *rejects)
{
    if (rejects->file != NULL)
        fclose(rejects->file); /* Every row has been flushed. */
    free(rejects->path);
}
