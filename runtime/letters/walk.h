/* walk.h: goes through a topic of letters, up to the end that it had at the start, and gives those
 * of one query that have not been replayed.
 *
 * Threading: one thread at a time. */
#pragma once

#include "runtime/letters/desk.h"
#include "runtime/query.h"
#include "storage/log/cursor.h"

typedef struct LetterWalk {
    Query *query;
    const char *topic;
    ReplayProgress progress;
    Arena arena;
    LogPosition *starts;
    LogPosition *ends;
    size_t partition_count;

    LetterPartition current;
    int64_t next_offset; /* In the current partition: all before it has been given or passed. */
    LogCursor *cursor;
    uint64_t foreign_count; /* Of other queries' letters that it passed. */
} LetterWalk;

/* `topic` is borrowed, or NULL for the query's own, which need not exist. Close it even if this
 * fails. */
Status letter_walk_open(LetterWalk *walk, Query *query, const char *topic, Error *err);
void letter_walk_close(LetterWalk *walk);

Status letter_walk_enter(LetterWalk *walk, int32_t partition, Error *err);

typedef enum WalkStep {
    WALK_END,       /* Of the partition. */
    WALK_LETTER,    /* For a task on this server. */
    WALK_ELSEWHERE, /* For a task on another, which may have replayed it. */
    WALK_MISFIT,    /* It has no address, and the Error says why. */
} WalkStep;

/* The letter lives in `arena`. */
Status letter_walk_next(LetterWalk *walk, Arena *arena, WalkStep *step, AddressedLetter *letter,
                        Error *err);

/* Gives a letter that only points at its record that record. ERROR_RECORD if it is gone. */
Status letter_walk_fetch_omitted(LetterWalk *walk, AddressedLetter *letter, Arena *arena,
                                 Error *err);
