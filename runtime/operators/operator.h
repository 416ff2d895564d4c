/* operator.h: one running step of a plan. Rows are pushed into an operator, which pushes its own
 * into the next. Rows, time and stores are handed in, so operators know nothing of threads, commits
 * or Kafka.
 *
 * Ownership: operators live in their context's arena and borrow their plan node.
 * Threading: one thread at a time for a context and all its operators. */
#pragma once

#include "base/logging.h"
#include "base/vector.h"
#include "planner/plan.h"
#include "runtime/expr/eval.h"
#include "runtime/global_tables.h"
#include "runtime/operators/fault.h"
#include "runtime/pack.h"
#include "runtime/processing_log.h"
#include "runtime/query.h"
#include "runtime/record_headers.h"
#include "runtime/step_clocks.h"
#include "runtime/undo.h"
#include "storage/log/record.h"

typedef struct Operator Operator;

/* What an operator may want to know as its task prepares for a commit. */
typedef struct Seal {
    int64_t now_ms;    /* Monotonic. */
    bool behind;       /* The task has a backlog. */
    bool flushing;     /* A FLUSH is waiting. */
    bool paused;       /* The query is, or the task has not looked at its inputs since. */
    bool stalled;      /* It comes long after it was asked for, as when the log was out of reach. */
    bool is_shared;    /* Other servers run some of the query's tasks. */
    bool inputs_ended; /* A batch has no more rows: emit all that waits for time to pass. */
    int64_t next_ms;   /* Lower it to ask for another commit by then, even without input. */
} Seal;

/* All but `push` are optional. A failure is the query's, unless it comes with a fault. */
typedef struct OperatorOps {
    /* Comes before the rest. After ERROR_UNAVAILABLE it is called again later. */
    Status (*prepare)(Operator *op, Error *err);
    Status (*push)(Operator *op, const Row *row, Error *err);
    /* The row is soon to be pushed: fetch into the CPU's cache what it will need. Returns false,
     * having done nothing, if that is not worth reading ahead for. */
    bool (*anticipate)(Operator *op, const Row *row);
    /* Stream time has moved on without a row. */
    Status (*advance)(Operator *op, Error *err);
    /* The task's turn is ending: hand over what was only gathered for efficiency. */
    Status (*end_turn)(Operator *op, Error *err);
    /* A commit is about to begin: emit all that is being held back. Upstream operators go first. */
    Status (*seal)(Operator *op, Seal *seal, Error *err);
    void (*close)(Operator *op);
} OperatorOps;

/* Stands between an operator and the rows that it emits from its store as time passes. */
typedef struct Supervisor Supervisor;
struct Supervisor {
    Status (*emit_stored_row)(Supervisor *supervisor, Operator *op, const Row *row, Error *err);
};

typedef struct Undoable {
    void *start;
    size_t size;
} Undoable;

/* What the operators of one task, or of one pull query, share. */
struct OperatorContext {
    const char *query_id;
    const Plan *plan;
    bool thin_table_updates;
    bool has_backlog; /* Many rows have come without a pause, and more are waiting. */
    Arena arena;
    Arena scratch; /* Reset between input rows. */
    EvalContext eval;
    StepClocks time;
    bool finished; /* An earlier seal, even one before a restart, had `inputs_ended`. */
    GlobalPins global_tables;
    const Origin *origin;    /* Of the row in hand; NULL if it comes from a store. */
    const LogRecord *record; /* A source's record in hand. Set only while the guard is up. */
    RecordHeaders *headers;  /* Of the source's record in hand, or NULL. */
    bool receiver_is_full;   /* Since a row of this turn. */
    QueryCounters counters;
    LoggingThrottle throttle;
    ProcessingLog *processing_log; /* NULL if there is none. */
    ProcessingRate processing_rate;
    VECTOR(Operator *) operators; /* Downstream first. */

    bool strict;       /* An expression that fails raises a fault. */
    bool diverts_rows; /* A row that fails becomes a letter, and may come back after later ones. */
    bool faulted;
    Supervisor *supervisor; /* NULL while rows cannot be undone, as is `undo` between rows. */
    Undo *undo;
    VECTOR(Undoable) undoable;
    Fault fault;
};

/* Declares memory outside the stores that a row may change, and that must be restored if the row
 * is undone. */
#define OPERATOR_UNDOABLE(context, field) \
    VECTOR_PUSH_IN(&(context)->arena, &(context)->undoable, (Undoable){&(field), sizeof(field)})

/* Every operator starts with this. */
struct Operator {
    const OperatorOps *ops;
    const PlanNode *node;
    OperatorContext *context;
    Operator *next;
    bool wants_previous; /* It, or an operator after it, reads Row.previous. */
};

void operator_context_init(OperatorContext *context, const char *query_id, const Plan *plan);

/* Closes its operators. */
void operator_context_free(OperatorContext *context);

/* Call the hook of every operator that has it, upstream first. */
Status operators_prepare(OperatorContext *context, Error *err);
Status operators_advance(OperatorContext *context, Error *err);
Status operators_end_turn(OperatorContext *context, Error *err);
Status operators_seal(OperatorContext *context, Seal *seal, Error *err);

/* A zeroed operator of a type that starts with an Operator. Make downstream ones first. */
#define OPERATOR_NEW(type, ops, node, next, context) \
    ((type *)operator_allocate(sizeof(type), (ops), (node), (next), (context)))

Operator *operator_allocate(size_t size, const OperatorOps *ops, const PlanNode *node,
                            Operator *next, OperatorContext *context);

/* For an operator that keeps a stream time, as it is made. */
StepClock *operator_take_clock(Operator *op);

/* Of the row in hand. */
static inline Origin operator_origin(const OperatorContext *context)
{
    return context->origin != NULL ? *context->origin
                                   : (Origin){.source = (uint32_t)context->plan->source_count};
}

static inline Status operator_push(Operator *op, const Row *row, Error *err)
{
    return op->ops->push(op, row, err);
}

/* For a row that comes out of the operator's store because its window has closed, whatever record
 * is in hand. Call fault_check before building it. */
static inline Status operator_emit_stored(Operator *op, const Row *row, Error *err)
{
    Supervisor *supervisor = op->context->supervisor;
    return supervisor != NULL ? supervisor->emit_stored_row(supervisor, op, row, err)
                              : operator_push(op->next, row, err);
}

/* Logs what happened to the row in hand, with the record that it came from, within a rate limit.
 * `columns` is the operator's input, or NULL. */
void operator_warn(Operator *op, const char *what, const Error *cause, const Value *columns);

/* Takes the failure out of the context's `eval`, and raises a fault or else counts and logs it.
 * `expr` and `columns` may be NULL. */
void operator_report_failure(Operator *op, const Expr *expr, const Value *columns);

/* As in ksqlDB, an expression that fails on a row is NULL. */
static inline Value operator_recover(Operator *op, const Expr *expr, const Value *columns,
                                     Value result)
{
    operator_report_failure(op, expr, columns);
    return op->context->eval.contained ? result : VALUE_NULL;
}

static inline Value operator_checked(Operator *op, const Value *columns, Value result)
{
    if (__builtin_expect(op->context->eval.failed, 0))
        return operator_recover(op, NULL, columns, result);
    return result;
}

static inline Value operator_evaluate(Operator *op, const Eval *eval, const Value *columns)
{
    eval_begin_row(&op->context->eval);
    return operator_checked(op, columns, eval_run(eval, columns, &op->context->eval));
}

typedef struct EvalItem {
    const Eval *eval; /* NULL if it only copies `column`. */
    size_t column;
    const Expr *expression;
} EvalItem;

/* Expressions that are evaluated together, with room for their values. */
typedef struct EvalList {
    const EvalItem *items;
    Value *values;
    size_t count;
} EvalList;

EvalList eval_list_compile(const Expr *const *expressions, size_t count, Arena *arena);

static inline EvalList eval_list_part(const EvalList *list, size_t first, size_t count)
{
    return (EvalList){list->items + first, list->values + first, count};
}

static inline void operator_evaluate_list(Operator *op, const EvalList *list, const Value *columns)
{
    EvalContext *context = &op->context->eval;
    Value *value = list->values;
    eval_begin_row(context);
    for (const EvalItem *item = list->items, *end = item + list->count; item < end; item++) {
        if (item->eval == NULL) {
            *value++ = columns[item->column];
            continue;
        }
        Value result = eval_run(item->eval, columns, context);
        if (__builtin_expect(context->failed, 0))
            result = operator_recover(op, item->expression, columns, result);
        *value++ = result;
    }
}

/* The row that an update replaces was let in under an earlier policy or form of the query. If its
 * expressions raised a fault, every later update of its key would be blamed. So between these calls
 * they are NULL if they fail. */
static inline bool operator_begin_previous(Operator *op)
{
    bool was_strict = op->context->strict;
    op->context->strict = false;
    return was_strict;
}

static inline void operator_end_previous(Operator *op, bool was_strict)
{
    op->context->strict = was_strict;
}

/* Whether the row has a key, and no NULL among its first `key_count` columns. */
static inline bool row_has_whole_key(const Row *row, size_t key_count)
{
    for (size_t i = 0; i < key_count; i++) {
        if (!row->columns[i].present)
            return false;
    }
    return !row->no_key;
}
