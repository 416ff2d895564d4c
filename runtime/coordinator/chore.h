/* chore.h: slow work on a thread of its own, so that commits go on meanwhile. A transaction that
 * waited for a large checkpoint would time out.
 *
 * Threading: the coordinator. The work may use only what stays untouched until chore_finish. */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"

/* Fill in the fields down to `runs_inline`. */
typedef struct Chore {
    const char *name;
    Status (*work)(void *context, Error *err);
    void *context;
    Waker waker; /* Woken when the work is done. */
    bool runs_inline;

    bool started; /* And not yet finished. */
    bool has_thread;
    pthread_t thread;
    atomic_bool done;
    Status status;
    Error failure;
} Chore;

void chore_start(Chore *chore);

/* Whether chore_finish has a result to give without waiting. */
bool chore_is_done(const Chore *chore);

/* Waits for the work, if any was started, and gives its result. */
Status chore_finish(Chore *chore, Error *err);
