/* verdict.h: decides what becomes of a record that is at fault, once its effects are undone: it is
 * tried again, set aside, or stops the query.
 *
 * Threading: the task's worker. */
#pragma once

#include "runtime/task/dead_letters.h"
#include "runtime/task/hold.h"

/* It borrows all but the letters. */
typedef struct Judge {
    const QueryOptions *options;
    OperatorContext *context;
    Hold *hold;
    SizeLimits *limits;
    bool can_wait; /* Not in a runtime with one thread. */
    DeadLetters letters;
    /* A record stops the query, and the task stands before it for good. What came earlier can
     * still be committed. */
    bool is_stuck;
    Error obstacle;
} Judge;

typedef enum Verdict {
    VERDICT_GO_ON, /* To the next record: this one was skipped or diverted. */
    VERDICT_HELD,  /* Keep it in hand. The task is on hold. */
} Verdict;

/* These deal with the context's fault, and clear it. */

/* For a record of an input. *retries counts those that it has had, and is 0 again afterwards if it
 * is passed over. */
Verdict judge_input(Judge *judge, Suspect suspect, int64_t *retries);

/* For a replayed letter, which returns to the dead letters whatever the policy. */
Verdict judge_replayed(Judge *judge, const Suspect *suspect);

/* For a row that a store gave up as time passed, which cannot be held. If it may not be passed over
 * either, this fails and leaves a fault for the record in hand. */
Status judge_stored_row(Judge *judge, const Suspect *suspect, Error *err);

/* A table's record with a null key updates no row. As in ksqlDB, it is only logged. */
void judge_note_keyless(Judge *judge, const Suspect *suspect);
