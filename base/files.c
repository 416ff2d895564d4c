#include "base/files.h"

#include <errno.h>
#include <ftw.h>
#include <iconv.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    READ_CHUNK_BYTES = 65536,
    OPEN_DIRECTORY_LIMIT = 16,
    STAT_BLOCK_BYTES = 512,
};

static Status file_error(const char *action, const char *path, Error *err)
{
    return error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_INTERNAL, "cannot %s %s: %s",
                     action, path, strerror(errno));
}

static Status read_bytes(const char *path, Buffer *bytes, Error *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (file == NULL)
        return file_error("read", path, err);
    while (!feof(file) && !ferror(file))
        bytes->length += fread(buffer_reserve(bytes, READ_CHUNK_BYTES), 1, READ_CHUNK_BYTES, file);
    Status status = ferror(file) ? file_error("read", path, err) : STATUS_OK;
    if (file != stdin)
        fclose(file);
    return status;
}

static Status convert_utf16(const char *path, Buffer *utf16, Buffer *text, Error *err)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return file_error("convert the UTF-16 in", path, err);
    char *input = utf16->data;
    size_t input_left = utf16->length;
    size_t output_left = 2 * utf16->length;
    char *output = buffer_reserve(text, output_left);
    Status status = STATUS_OK;
    if (iconv(converter, &input, &input_left, &output, &output_left) == (size_t)-1)
        status = error_set(err, ERROR_REQUEST, "%s starts as UTF-16, but is not valid at byte %zu",
                           path, utf16->length - input_left);
    text->length = (size_t)(output - text->data);
    iconv_close(converter);
    return status;
}

static bool starts_with(const Buffer *bytes, const char *mark)
{
    return bytes->length >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

Status files_read_text(const char *path, Buffer *text, Error *err)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    Buffer raw = {0};
    Status status = read_bytes(path, &raw, err);
    if (status == STATUS_OK) {
        size_t mark_length = starts_with(&raw, utf8_mark) ? strlen(utf8_mark) : 0;
        if (starts_with(&raw, "\xFF\xFE") || starts_with(&raw, "\xFE\xFF"))
            status = convert_utf16(path, &raw, text, err);
        else
            buffer_append_bytes(text, bytes_after(buffer_bytes(&raw), mark_length));
    }
    buffer_free(&raw);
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
