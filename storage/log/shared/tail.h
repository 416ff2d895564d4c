/* tail.h: one consumer of a topic, with the latest records of each partition kept for many readers.
 * Whichever reader is furthest on does the fetching. A tail never fails: once anything goes wrong
 * it has nothing more for anyone, and each reader then meets the cause on its own.
 *
 * Threading: every call is safe on any thread. A TailReader is used by one at a time. */
#pragma once

#include "storage/log/session.h"

typedef struct Tail Tail;
typedef struct TailChunk TailChunk;

/* `starts` are in one topic, and each has an offset. */
Status tail_open(Log *log, const LogPosition *starts, size_t count, size_t buffer_bytes,
                 Tail **opened, Error *err);

/* Detach every reader first. */
void tail_close(Tail *tail);

/* Whether it still has what comes at each of these, or will have soon. */
bool tail_serves(Tail *tail, const LogPosition *starts, size_t count);

const char *tail_topic(const Tail *tail);

/* The offset that it has read up to, or 0 for a partition that it does not read. */
int64_t tail_end(Tail *tail, int32_t partition);

/* At least once a second. */
void tail_poll(Tail *tail);

/* It must not move while it is attached. */
typedef struct TailReader {
    Tail *tail;
    int32_t partition;
    int64_t next_offset;
    Waker waker;
    TailChunk *chunk; /* What its latest fetch borrows from. */
    size_t first_index;
} TailReader;

void tail_attach(TailReader *reader);
void tail_detach(TailReader *reader);

/* As log_reader_fetch. False if the tail does not have the reader's next record, and never will. */
bool tail_fetch(TailReader *reader, LogFetch *fetch);

/* Of a record in the latest fetch. */
const LogHeader *tail_headers(const TailReader *reader, size_t index, size_t *count);
