/* broadcast.h: one query that reads and decodes a source, and puts its rows in a ring for many
 * subscribers. It goes at the pace of the fastest, so none can hold up another.
 *
 * Threading: every call is safe on any thread. */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"
#include "runtime/broadcast/ring.h"
#include "runtime/query.h"

typedef struct Broadcasts Broadcasts;
typedef struct Broadcast Broadcast;

Broadcasts *broadcasts_new(Runtime *runtime);

/* Release every subscription first. */
void broadcasts_free(Broadcasts *broadcasts);

/* Before a query that may share is started: if one of its topics has been replaced by another of
 * that name, whatever reads the old one takes no more newcomers. It may ask the log. */
Status broadcasts_retire_outdated(Broadcasts *broadcasts, const QueryOptions *options, Error *err);

/* Start with {.waker}. It must not move. */
typedef struct Subscription {
    Waker waker; /* Called when there are rows to read, or the broadcast has ended. */
    Broadcast *broadcast;
    Ring *ring;
    _Atomic uint64_t position; /* Of the next row to read. */
} Subscription;

/* Joins a broadcast of the plan's only source that is at or a little before the start positions,
 * or else starts one there. */
Status subscription_begin(Subscription *subscription, Broadcasts *broadcasts,
                          const QueryOptions *options, Error *err);

void subscription_advance(Subscription *subscription, uint64_t position);

/* Whether no more rows will be added. *failure is then NULL unless the broadcast failed. */
bool subscription_has_ended(const Subscription *subscription, const Error **failure);

/* Returns at once. The waker is not called again. It may be called twice. */
void subscription_cancel(Subscription *subscription);

/* Cancels it too. The last one waits for its broadcast to stop. */
void subscription_release(Subscription *subscription);
