/* sender.h: sends rows to /inserts-stream in batches, one request at a time. Rows are settled, as
 * loaded or as rejected, strictly in the file's order, so one number says how far a load got. */
#pragma once

#include "cli/load/rejects.h"

typedef struct PendingRow {
    int64_t line;
    size_t json_start; /* A rejected row has no JSON. */
    Bytes written;
    const char *fault; /* NULL unless it is rejected. */
} PendingRow;

/* Set the first three, which are borrowed, and zero the rest. */
typedef struct Sender {
    Client *client;
    const Target *target;
    Rejects *rejects;

    int64_t loaded_count;
    bool has_failed;
    /* After a failure, the rows from the first unsettled one on that may have been written. */
    size_t doubtful_count;

    VECTOR(PendingRow) rows;
    size_t settled_count; /* Of `rows`. */
    int busy_count;       /* Of replies in a row that say to try later. */
    size_t held_bytes;
    int64_t oldest_ms;
    Buffer json;
    Arena arena;
} Sender;

/* Copies the row, and flushes if the batch is then full. */
Status sender_add(Sender *sender, const LoadRow *row, Error *err);

/* Returns once every row is settled. After a failure, nothing more may be added. */
Status sender_flush(Sender *sender, Error *err);

/* Flushes if a row has waited a while, as on a slow pipe. */
Status sender_flush_overdue(Sender *sender, Error *err);

void sender_free(Sender *sender);
