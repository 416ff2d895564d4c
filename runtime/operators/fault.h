/* fault.h: why the row in hand cannot go on. An operator raises a fault in its context, and the
 * task, which knows the record and the query's policies, decides what comes of it. */
#pragma once

#include "planner/plan.h"
#include "runtime/error_policy.h"
#include "storage/log/log.h"

typedef struct OperatorContext OperatorContext;

typedef struct Fault {
    FaultKind kind;
    const PlanNode *step;
    const char *expression; /* The SQL that failed, or NULL. */
    bool too_large;
    bool awaits_coordinator; /* It is looking something up, which takes only a moment. */
    Error cause;             /* With ERROR_UNAVAILABLE, the row is not to blame. */
} Fault;

/* These are worth STATUS_ERROR, and leave a fault that is already raised as it is. */

/* `err` holds the cause. */
Status fault_raise(OperatorContext *context, FaultKind kind, const PlanNode *step,
                   const Error *err);
Status fault_await_coordinator(OperatorContext *context, const PlanNode *step, const Error *err);
Status fault_too_large(OperatorContext *context, const PlanNode *step, const char *topic,
                       LogSizeLimit limit, size_t size, Error *err);

/* Fails if a fault is raised. An expression's does not stop the row, which runs on with a NULL. */
Status fault_check(const OperatorContext *context, Error *err);

/* "project-1: (A / B)" */
ErrorText fault_place(const Fault *fault);
