/* guard.h: makes a row's way through a task all or nothing. While it is up, each row starts at a
 * savepoint, and a fault takes the stores, the output, stream time and the operators back to that.
 *
 * It costs time, so it is up only if the query's policies can pass a row over or try it again, for
 * a replay, and to retrace a fault that was met without it. While it is up, every table update goes
 * all the way to the sink at once, so that a fault is met with its record in hand. They are then
 * thinned in the outbox instead.
 *
 * Threading: the task's worker. */
#pragma once

#include "runtime/outbox.h"
#include "runtime/task/verdict.h"

typedef struct GuardedStore {
    Store *store;
    const PlanNode *node;
    const TopicLimit *changelog; /* NULL if it has none. */
} GuardedStore;

typedef struct Guard {
    Supervisor supervisor;
    Judge *judge;
    Outbox *outbox;
    const Stage *stage;
    int32_t partition;
    GuardedStore *stores; /* For each of the stage's. */

    bool is_up;
    size_t depth; /* Of savepoints. */
    Undo undo;
    StoreJournal writes;
} Guard;

/* It starts down. The arguments are borrowed; `state` is NULL if the stage has no store. */
void guard_init(Guard *guard, Judge *judge, Outbox *outbox, const Stage *stage, int32_t partition,
                State *state);
void guard_free(Guard *guard);

/* Whether these policies need it up at all times. */
bool guard_is_needed(const ErrorPolicies *policies);

/* Only before the first row, or just after the operators have sealed and the outbox is sent. */
void guard_set_up(Guard *guard, bool is_up);

/* Pushes the row. If this fails and the context is `faulted`, the row has left no trace. With
 * `will_retry`, an expression that fails is a fault even where the policy would make it NULL. */
Status guard_push(Guard *guard, Operator *op, const Row *row, bool will_retry, Error *err);

/* Raises a fault if a store has been given more than its changelog would take. */
Status guard_check_stores(Guard *guard, Error *err);
