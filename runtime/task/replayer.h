/* replayer.h: a task's part in a replay. It feeds the letters that are addressed to the task to the
 * operators that they first failed in, and keeps the marks that say how far it has come.
 *
 * Threading: the task's worker. The coordinator sets `delivery` while that is NULL, and may read
 * the marks while it is NULL. */
#pragma once

#include "runtime/letters/desk.h"
#include "runtime/task/merge.h"

/* Start with {.merge}, which is borrowed. */
typedef struct Replayer {
    Merge *merge;
    Delivery *_Atomic delivery;
    size_t next_index;
    bool is_through; /* It keeps the delivery only until the next seal. */
    ReplayMarks marks;
    Arena scratch;
} Replayer;

void replayer_free(Replayer *replayer);

static inline bool replayer_has_letters(const Replayer *replayer)
{
    return atomic_load(&replayer->delivery) != NULL && !replayer->is_through;
}

/* Takes up to `most_steps` letters, and says how many. The guard must be up. */
Status replayer_run(Replayer *replayer, size_t most_steps, size_t *steps, Error *err);

/* The marks are in the task's sealed bookmarks. Lets go of a delivery that it is through with. */
void replayer_seal(Replayer *replayer);
