#include "runtime/operators/operator.h"

#include <inttypes.h>

#include "base/clock.h"

/* Far more than a task can process. */
enum {
    MOST_ARRIVALS_PER_MS = 1000000
};

void operator_context_init(OperatorContext *context, const char *query_id, const Plan *plan)
{
    *context = (OperatorContext){
        .query_id = query_id,
        .plan = plan,
        .eval = {.scratch = &context->scratch, .arrivals = clock_wall_ms() * MOST_ARRIVALS_PER_MS},
        .time = {.limit_ms = STREAM_TIME_UNLIMITED},
    };
}

void operator_context_free(OperatorContext *context)
{
    for (size_t i = 0; i < context->operators.count; i++) {
        Operator *op = context->operators.items[i];
        if (op->ops->close != NULL)
            op->ops->close(op);
    }
    arena_free(&context->scratch);
    arena_free(&context->arena);
}

StepClock *operator_take_clock(Operator *op)
{
    StepClock *clock = step_clocks_take(&op->context->time, op->node, &op->context->arena);
    OPERATOR_UNDOABLE(op->context, clock->time);
    return clock;
}

Status operators_prepare(OperatorContext *context, Error *err)
{
    for (size_t i = context->operators.count; i-- > 0;) {
        Operator *op = context->operators.items[i];
        if (op->ops->prepare != NULL)
            TRY(op->ops->prepare(op, err));
    }
    return STATUS_OK;
}

Status operators_advance(OperatorContext *context, Error *err)
{
    for (size_t i = context->operators.count; i-- > 0;) {
        Operator *op = context->operators.items[i];
        if (op->ops->advance != NULL)
            TRY(op->ops->advance(op, err));
    }
    return STATUS_OK;
}

Status operators_end_turn(OperatorContext *context, Error *err)
{
    for (size_t i = context->operators.count; i-- > 0;) {
        Operator *op = context->operators.items[i];
        if (op->ops->end_turn != NULL)
            TRY(op->ops->end_turn(op, err));
    }
    return STATUS_OK;
}

Status operators_seal(OperatorContext *context, Seal *seal, Error *err)
{
    for (size_t i = context->operators.count; i-- > 0;) {
        Operator *op = context->operators.items[i];
        if (op->ops->seal != NULL)
            TRY(op->ops->seal(op, seal, err));
    }
    return STATUS_OK;
}

Operator *operator_allocate(size_t size, const OperatorOps *ops, const PlanNode *node,
                            Operator *next, OperatorContext *context)
{
    Operator *op = arena_allocate_zeroed(&context->arena, 1, size);
    *op = (Operator){
        .ops = ops,
        .node = node,
        .context = context,
        .next = next,
        .wants_previous = next != NULL && next->wants_previous,
    };
    VECTOR_PUSH_IN(&context->arena, &context->operators, op);
    return op;
}

static Error describe_warning(const OperatorContext *context, const char *what, const Error *cause)
{
    const Origin *origin = context->origin;
    Error described = *cause;
    if (origin == NULL || origin->source >= context->plan->source_count)
        error_fill_context(&described, "%s", what);
    else
        error_fill_context(&described, "%s for topic %s, partition %d, offset %" PRId64, what,
                           context->plan->sources[origin->source]->topic, origin->partition,
                           origin->offset);
    return described;
}

void operator_warn(Operator *op, const char *what, const Error *cause, const Value *columns)
{
    OperatorContext *context = op->context;
    if (logging_throttle_admit(&context->throttle))
        LOG_WARNING("query %s, step %s: %s", context->query_id, op->node->id,
                    describe_warning(context, what, cause).message);
    if (!processing_log_admit(context->processing_log, &context->processing_rate))
        return;
    Error described = describe_warning(context, what, cause);
    ProcessingMessage message = {
        .type = PROCESSING_RECORD_ERROR,
        .query_id = context->query_id,
        .step = op->node->id,
        .text = described.message,
        .cause = cause,
        .schema = op->node->inputs[0]->schema,
        .columns = columns,
    };
    processing_log_report(context->processing_log, &message);
}

void operator_report_failure(Operator *op, const Expr *expr, const Value *columns)
{
    OperatorContext *context = op->context;
    context->eval.failed = false;
    if (!context->strict) {
        context->counters.expression_errors++;
        operator_warn(op, "an expression failed and became NULL", &context->eval.error, columns);
    } else if (!context->faulted) {
        fault_raise(context, FAULT_PROCESSING, op->node, &context->eval.error);
        context->fault.expression =
            expr != NULL && expr->sql != NULL ? expr->sql : op->node->detail;
    }
}

EvalList eval_list_compile(const Expr *const *expressions, size_t count, Arena *arena)
{
    EvalItem *items = ARENA_ARRAY(arena, EvalItem, count);
    for (size_t i = 0; i < count; i++) {
        items[i].expression = expressions[i];
        if (expressions[i]->kind == EXPR_COLUMN)
            items[i].column = expressions[i]->column;
        else
            items[i].eval = eval_compile(expressions[i], arena);
    }
    return (EvalList){items, ARENA_ARRAY(arena, Value, count), count};
}
