/* dead_letters.h: what becomes of a source record that cannot be decoded. It is logged and, in a
 * persistent query, written to the dead-letter topic in the same commit as its offset. */
#pragma once

#include "runtime/operators/operator.h"
#include "runtime/task/hold.h"
#include "storage/log/session.h"

typedef struct DeadLetters {
    OperatorContext *context;
    Hold *hold;
    LogBatch batch; /* Its topic is NULL in a query that only skips bad records. */
} DeadLetters;

typedef struct BadRecord {
    const char *step; /* The plan node that met it. */
    const char *topic;
    int32_t partition;
    const LogRecord *record;
    const LogHeader *headers;
    size_t header_count;
    const Error *cause;
} BadRecord;

void dead_letters_add(DeadLetters *letters, const BadRecord *bad);

/* Letters wait in memory for a commit. True when no more should join them. */
bool dead_letters_full(const DeadLetters *letters);

/* A table's record with a null key updates no row. As in ksqlDB, it is only logged. */
void dead_letters_skip_keyless(DeadLetters *letters, const char *topic, int32_t partition,
                               int64_t offset);
