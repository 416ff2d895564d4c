/* filter.c: WHERE and HAVING. */
#include "runtime/operators/operators.h"

typedef struct Filter {
    Operator base;
    const Eval *predicate;
    Value *deleted_columns;
} Filter;

static bool matches(Filter *filter, const Value *columns)
{
    Value verdict = operator_evaluate(&filter->base, filter->predicate, columns);
    return verdict.present && verdict.integer != 0;
}

static bool previous_matches(Filter *filter, const Row *row)
{
    bool was_strict = operator_begin_previous(&filter->base);
    bool matched = matches(filter, row->previous);
    operator_end_previous(&filter->base, was_strict);
    return matched;
}

static Status push_event(Operator *op, const Row *row, Error *err)
{
    if (row->no_value || !matches((Filter *)op, row->columns))
        return STATUS_OK;
    return operator_push(op->next, row, err);
}

/* Downstream hears of a deletion only if it has the row. */
static Status push_update(Operator *op, const Row *row, Error *err)
{
    Filter *filter = (Filter *)op;
    Row update = *row;
    bool always_passes = row->no_value && op->node->filter.passes_deletions;
    if (row->previous != NULL && !always_passes && !previous_matches(filter, row))
        update.previous = NULL;
    if (!row->no_value && matches(filter, row->columns))
        return operator_push(op->next, &update, err);
    if (update.previous == NULL)
        return STATUS_OK;

    Schema schema = op->node->schema;
    for (size_t i = 0; i < schema.count; i++) {
        bool is_value = schema.columns[i].role == COLUMN_VALUE;
        filter->deleted_columns[i] = is_value ? VALUE_NULL : row->columns[i];
    }
    update.columns = filter->deleted_columns;
    update.no_value = true;
    return operator_push(op->next, &update, err);
}

Operator *filter_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    static const OperatorOps stream_ops = {.push = push_event};
    static const OperatorOps table_ops = {.push = push_update};
    Filter *filter =
        OPERATOR_NEW(Filter, node->is_table ? &table_ops : &stream_ops, node, next, context);
    filter->predicate = eval_compile(node->filter.predicate, &context->arena);
    if (node->is_table) {
        filter->base.wants_previous = true;
        filter->deleted_columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    }
    return &filter->base;
}
