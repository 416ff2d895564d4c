/* router.h: one task's outboxes for the topics that its ROUTE_BY column names. Only a name that is
 * new to the task takes a lock or allocates.
 *
 * Ownership: it borrows all that it is started with. Threading: the task's worker. */
#pragma once

#include "runtime/operators/operator.h"
#include "runtime/outbox.h"
#include "runtime/routes.h"

typedef struct Branch {
    const Route *route;
    Outbox outbox;
} Branch;

/* Start with the first four members. */
typedef struct Router {
    Routes *routes;
    Outbox *own; /* For the sink's own topic. */
    const char *dead_letter_topic;
    int32_t task_partition;

    /* What a seal emits cannot be tried again later, so the worker then waits for the log. */
    bool is_sealing;
    Arena arena;
    NameIndex names;
    VECTOR(Branch *) branches; /* For each of `names`. */
} Router;

void router_free(Router *router);

/* The outbox for the topic that a STRING names, ready for one record of the sink `op`. If there is
 * none, or none yet, it raises a fault. */
Status router_choose(Router *router, Operator *op, Value topic, Outbox **outbox, Error *err);

Status router_send(Router *router, LogSession *session, Error *err);
