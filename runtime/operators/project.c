/* project.c: computes a row's columns from its input's. */
#include "runtime/operators/operators.h"

typedef struct Project {
    Operator base;
    EvalList columns;
    EvalList previous_columns; /* The same expressions, with values of their own. */
} Project;

static void compute_surviving_columns(Project *project, const Row *row)
{
    const bool *survives = project->base.node->project.survives_deletion;
    EvalList *list = &project->columns;
    for (size_t i = 0; i < list->count; i++) {
        list->values[i] = survives[i]
                              ? operator_evaluate(&project->base, list->evals[i], row->columns)
                              : VALUE_NULL;
    }
}

static Status project_push(Operator *op, const Row *row, Error *err)
{
    Project *project = (Project *)op;
    Row projected = *row;
    projected.columns = project->columns.values;
    projected.no_key = row->no_key && !op->node->project.changes_key;
    if (row->no_value)
        compute_surviving_columns(project, row);
    else
        operator_evaluate_list(op, &project->columns, row->columns);

    projected.previous = NULL;
    if (row->previous != NULL && op->wants_previous) {
        operator_evaluate_list(op, &project->previous_columns, row->previous);
        projected.previous = project->previous_columns.values;
    }
    return operator_push(op->next, &projected, err);
}

Operator *project_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = project_push};
    Project *project = OPERATOR_NEW(Project, &ops, node, next, context);
    size_t count = node->schema.count;
    project->columns = eval_list_compile(node->project.expressions, count, &context->arena);
    project->previous_columns = project->columns;
    project->previous_columns.values = ARENA_ARRAY(&context->arena, Value, count);
    return &project->base;
}
