#include "base/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text_reader.h"

enum {
    OPEN_DIRECTORY_LIMIT = 16,
    STAT_BLOCK_BYTES = 512,
};

static Status file_error(const char *action, const char *path, Error *err)
{
    return error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_INTERNAL, "cannot %s %s: %s",
                     action, path, strerror(errno));
}

Status files_read_text(const char *path, Buffer *text, Error *err)
{
    TextReader *reader;
    TRY(text_reader_open(path, NULL, &reader, err));
    Status status = STATUS_OK;
    while (status == STATUS_OK && !text_reader_has_ended(reader))
        status = text_reader_read(reader, text, err);
    text_reader_close(reader);
    return status;
}

Status files_make_directory(const char *path, Error *err)
{
    char *prefix = memory_copy_text(path);
    Status status = STATUS_OK;
    size_t length = strlen(path);
    for (size_t end = 1; end <= length && status == STATUS_OK; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            status = file_error("create the directory", prefix, err);
        prefix[end] = path[end];
    }
    free(prefix);
    return status;
}

Status files_make_temporary_directory(char **path, Error *err)
{
    const char *parent = getenv("TMPDIR");
    if (parent == NULL || parent[0] == '\0')
        parent = "/tmp";
    *path = memory_format("%s/weir-XXXXXX", parent);
    if (mkdtemp(*path) != NULL)
        return STATUS_OK;
    Status status = file_error("create a directory in", parent, err);
    free(*path);
    *path = NULL;
    return status;
}

/* nftw has no argument for it. */
static _Thread_local uint64_t counted_bytes;

static int count_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)path;
    (void)place;
    if (kind == FTW_F)
        counted_bytes += (uint64_t)info->st_blocks * STAT_BLOCK_BYTES;
    return 0;
}

uint64_t files_tree_bytes(const char *path)
{
    counted_bytes = 0;
    (void)nftw(path, count_entry, OPEN_DIRECTORY_LIMIT, FTW_PHYS);
    return counted_bytes;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

Status files_remove_tree(const char *path, Error *err)
{
    if (nftw(path, remove_entry, OPEN_DIRECTORY_LIMIT, FTW_DEPTH | FTW_PHYS) != 0 &&
        errno != ENOENT)
        return file_error("remove", path, err);
    return STATUS_OK;
}
