#include "runtime/task/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"

enum {
    MOST_MEMORY_BYTES = 256 * 1024
};

typedef struct ItemHeader {
    int64_t tag;
    uint64_t length;
} ItemHeader;

void spool_free(Spool *spool)
{
    buffer_free(&spool->memory);
    if (spool->has_file)
        close(spool->file);
}

bool spool_is_empty(const Spool *spool)
{
    return spool->memory_taken == spool->memory.length && spool->file_taken == spool->file_length;
}

static Status file_error(const Spool *spool, Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "cannot use a temporary file in %s: %s",
                     spool->directory, strerror(errno));
}

static Status open_file(Spool *spool, Error *err)
{
    TRY(files_make_directory(spool->directory, err));
    char *path = memory_format("%s/spool-XXXXXX", spool->directory);
    spool->file = mkostemp(path, O_CLOEXEC);
    spool->has_file = spool->file >= 0;
    Status status = spool->has_file && unlink(path) == 0 ? STATUS_OK : file_error(spool, err);
    free(path);
    return status;
}

static Status append_to_file(Spool *spool, Bytes bytes, Error *err)
{
    while (bytes.length > 0) {
        ssize_t written = pwrite(spool->file, bytes.data, bytes.length, spool->file_length);
        if (written < 0)
            return file_error(spool, err);
        spool->file_length += written;
        bytes = bytes_after(bytes, (size_t)written);
    }
    return STATUS_OK;
}

Status spool_add(Spool *spool, int64_t tag, Bytes bytes, Error *err)
{
    ItemHeader header = {tag, bytes.length};
    if (spool->file_length == 0 && spool->memory.length < MOST_MEMORY_BYTES) {
        buffer_append(&spool->memory, &header, sizeof header);
        buffer_append_bytes(&spool->memory, bytes);
        return STATUS_OK;
    }
    if (!spool->has_file)
        TRY(open_file(spool, err));
    TRY(append_to_file(spool, (Bytes){(const char *)&header, sizeof header}, err));
    return append_to_file(spool, bytes, err);
}

static Status take_bytes(Spool *spool, void *out, size_t length, Error *err)
{
    if (spool->memory_taken < spool->memory.length) {
        memcpy(out, spool->memory.data + spool->memory_taken, length);
        spool->memory_taken += length;
        return STATUS_OK;
    }
    errno = EIO; /* A short read sets none. */
    if (pread(spool->file, out, length, spool->file_taken) != (ssize_t)length)
        return file_error(spool, err);
    spool->file_taken += (int64_t)length;
    return STATUS_OK;
}

Status spool_take(Spool *spool, int64_t *tag, Buffer *bytes, Error *err)
{
    ItemHeader header;
    TRY(take_bytes(spool, &header, sizeof header, err));
    *tag = header.tag;
    bytes->length = 0;
    if (header.length > 0)
        TRY(take_bytes(spool, buffer_reserve(bytes, header.length), header.length, err));
    bytes->length = header.length;

    size_t left = spool->memory.length - spool->memory_taken;
    if (spool->memory_taken > left) {
        memmove(spool->memory.data, spool->memory.data + spool->memory_taken, left);
        spool->memory.length = left;
        spool->memory_taken = 0;
    }
    if (spool->file_length > 0 && spool->file_taken == spool->file_length) {
        if (ftruncate(spool->file, 0) != 0)
            return file_error(spool, err);
        spool->file_length = 0;
        spool->file_taken = 0;
    }
    return STATUS_OK;
}
