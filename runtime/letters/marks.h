/* marks.h: how far one task has replayed each partition of letters. The marks are committed in the
 * task's bookmarks, so they move with its output and follow it to another server, and a task that
 * is offered a letter again passes over it. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

/* Keeps a bookmark within the 4096 bytes that a broker takes by default. */
enum {
    REPLAY_MOST_MARKS = 40
};

/* A partition of a topic of letters, as it stood when a replay began. */
typedef struct LetterPartition {
    uint32_t topic_hash;
    int32_t partition;
    /* Of the record at offset 0, or 0 if that is gone. With the end, it tells a topic from an
     * earlier one of the same name. */
    uint32_t first_hash;
    int64_t end_offset;
} LetterPartition;

typedef struct ReplayMark {
    uint32_t topic_hash;
    int32_t partition;
    uint32_t first_hash;
    int64_t next_offset;
} ReplayMark;

/* Zeroed is empty. Release with VECTOR_FREE. */
typedef VECTOR(ReplayMark) ReplayMarks;

/* The offset of the first letter that has not been dealt with. */
int64_t replay_marks_next(const ReplayMarks *marks, const LetterPartition *letters);

/* Adds a mark at the start of the partition, unless there is one. True if it did. */
bool replay_marks_reserve(ReplayMarks *marks, const LetterPartition *letters);

/* Never moves a mark back. */
void replay_marks_advance(ReplayMarks *marks, const LetterPartition *letters, int64_t next_offset);

/* Adds the marks of one bookmark, keeping the further of any two. */
void replay_marks_merge(ReplayMarks *marks, const ReplayMark *others, size_t count);
