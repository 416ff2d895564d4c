/* letters.h: lists and replays the dead letters of a persistent query.
 *
 * Threading: any thread, until query_free. Both calls block. */
#pragma once

#include "runtime/letters/letter.h"
#include "runtime/query.h"

const char *letters_topic(const Query *query);

typedef struct ListedLetter {
    Letter letter;
    int32_t partition;    /* In the topic of letters, as is the record's offset. */
    const Source *source; /* Whose record it holds; NULL for an intermediate row. Borrowed. */
} ListedLetter;

typedef VECTOR(ListedLetter) LetterList;

/* The oldest `limit` that have not been replayed. They live in the arena. */
Status letters_list(Query *query, size_t limit, Arena *arena, LetterList *list, Error *err);

typedef struct ReplayReport {
    uint64_t taken;
    uint64_t returned;  /* Of those taken: they failed again. */
    uint64_t late;      /* Of those taken: their windows had closed. */
    uint64_t foreign;   /* Other queries' letters. */
    uint64_t elsewhere; /* Their partitions are on other servers. */
    uint64_t misfits;   /* The query has no place for them. */
    Error first_misfit;
} ReplayReport;

/* Feeds the query the letters that `topic` holds now, or its own topic if that is NULL, and returns
 * once it has committed them. After a failure, calling it again goes on from the last commit. */
Status letters_replay(Query *query, const char *topic, ReplayReport *report, Error *err);
