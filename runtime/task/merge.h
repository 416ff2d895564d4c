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
} Merge;

/* Takes about `most_steps` rows, marks and bad records. *steps says how many; fewer than asked
 * means that it must wait for an input, or is on hold. */
Status merge_run(Merge *merge, size_t most_steps, size_t *steps, Error *err);

/* Whether every input is drained. */
bool merge_drained(const Merge *merge);

/* Whether an input, or a task that feeds one, has a backlog. */
bool merge_behind(const Merge *merge);

/* Whether every input has reached its end offset. */
bool merge_finished(const Merge *merge);
