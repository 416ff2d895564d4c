/* dead_letters.h: the letters that a task has written since its last commit. They are sent with
 * that commit, and so with the offsets of the records that they hold. */
#pragma once

#include "runtime/operators/operator.h"
#include "runtime/size_limits.h"

/* A source's record or an intermediate row, which may turn out to be at fault. */
typedef struct Suspect {
    const PlanNode *node; /* That reads the record, or gave the row. */
    const char *topic;    /* For a row out of a store, the changelog. */
    int32_t partition;
    int64_t offset;
    const LogRecord *record; /* NULL for an intermediate row. */
    const LogHeader *headers;
    size_t header_count;
    const Row *row;           /* NULL if the record did not decode. */
    const Origin *origin;     /* Of an intermediate row, or NULL. */
    int64_t earlier_attempts; /* Made before this one, in this task or for an earlier letter. */
} Suspect;

typedef struct DeadLetters {
    const QueryOptions *options;
    LogBatch batch; /* Its topic is NULL in a query that has none. */
    const TopicLimit *limit;
    Arena scratch;
} DeadLetters;

/* Fails, with ERROR_RECORD, for an intermediate row that is too large: unlike a source's record,
 * that could not be found again. */
Status dead_letters_add(DeadLetters *letters, const Suspect *suspect, const Fault *fault,
                        Error *err);

/* Letters wait in memory for a commit. True when no more should join them. */
bool dead_letters_full(const DeadLetters *letters);

void dead_letters_free(DeadLetters *letters);

/* The source record that the suspect came from, or NULL if that is the suspect or is not known. */
const Origin *suspect_origin(const Suspect *suspect, const Plan *plan);
