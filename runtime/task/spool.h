/* spool.h: a first-in, first-out queue of byte strings that overflows from memory into a file. The
 * file has no name, so it is gone when the spool or the process is.
 *
 * Start with {.directory}, which is borrowed. Threading: one thread at a time. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct Spool {
    const char *directory;
    Buffer memory; /* Older than all that is in the file. */
    size_t memory_taken;
    bool has_file;
    int file;
    int64_t file_length;
    int64_t file_taken;
} Spool;

void spool_free(Spool *spool);
bool spool_is_empty(const Spool *spool);

/* `tag` comes back with the bytes. */
Status spool_add(Spool *spool, int64_t tag, Bytes bytes, Error *err);

/* Replaces the contents of `bytes` with the oldest item. The spool must not be empty. */
Status spool_take(Spool *spool, int64_t *tag, Buffer *bytes, Error *err);
