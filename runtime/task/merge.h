/* merge.h: feeds the rows of a task's inputs to its operators, in timestamp order.
 *
 * An input with nothing in hand holds the others up only while it is known to have a backlog. So a
 * backlog is merged the same way whichever fetch returns first, and a quiet input costs nothing. */
#pragma once

#include "runtime/task/guard.h"
#include "runtime/task/input.h"

typedef struct Merge {
    Input *inputs;
    size_t input_count;
    OperatorContext *context;
    Guard *guard;
    const State *state; /* NULL if the task has none. */
} Merge;

/* Takes about `most_steps` rows, marks and bad records. *steps says how many; fewer than asked
 * means that it must wait for an input, is on hold, or has filled the turn. */
Status merge_run(Merge *merge, size_t most_steps, size_t *steps, Error *err);

/* One record can lead to many large rows, so a turn also ends by the memory that it has taken. */
bool merge_turn_is_full(const Merge *merge);

/* Whether every input is drained. */
bool merge_drained(const Merge *merge);

/* Whether an input, or a task that feeds one, has a backlog. */
bool merge_behind(const Merge *merge);

/* Whether every input has reached its end offset, or the last row of senders that have finished. */
bool merge_finished(const Merge *merge);
