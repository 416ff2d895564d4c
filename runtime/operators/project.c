/* project.c: computes a row's columns from its input's. */
#include "runtime/operators/operators.h"

typedef struct Project {
    Operator base;
    EvalList columns;
    EvalList previous_columns; /* The same expressions, with values of their own. */
    Value *withdrawn;          /* A key, and then NULLs. */
} Project;

static void compute_surviving_columns(Project *project, const Row *row)
{
    const bool *survives = project->base.node->project.survives_deletion;
    EvalList *list = &project->columns;
    for (size_t i = 0; i < list->count; i++) {
        EvalList one = eval_list_part(list, i, 1);
        if (survives[i])
            operator_evaluate_list(&project->base, &one, row->columns);
        else
            list->values[i] = VALUE_NULL;
    }
}

static void compute_previous_columns(Project *project, const Row *row)
{
    bool was_strict = operator_begin_previous(&project->base);
    operator_evaluate_list(&project->base, &project->previous_columns, row->previous);
    operator_end_previous(&project->base, was_strict);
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
        compute_previous_columns(project, row);
        projected.previous = project->previous_columns.values;
    }
    return operator_push(op->next, &projected, err);
}

static Status set_key_aside_push(Operator *op, const Row *row, Error *err)
{
    Row marked = *row;
    marked.had_no_key = row->no_key;
    return project_push(op, &marked, err);
}

static Status restore_key_push(Operator *op, const Row *row, Error *err)
{
    Row restored = *row;
    restored.no_key = row->had_no_key;
    restored.had_no_key = false;
    return project_push(op, &restored, err);
}

static bool has_same_key(const Project *project)
{
    Schema key = schema_part(project->base.node->schema, COLUMN_KEY);
    for (size_t i = 0; i < key.count; i++) {
        if (!value_equal(key.columns[i].type, project->columns.values[i],
                         project->previous_columns.values[i]))
            return false;
    }
    return true;
}

static Status withdraw_previous(Project *project, const Row *row, Error *err)
{
    size_t key_count = schema_part(project->base.node->schema, COLUMN_KEY).count;
    memcpy(project->withdrawn, project->previous_columns.values, key_count * sizeof(Value));
    Row withdrawal = {
        .columns = project->withdrawn,
        .previous = project->previous_columns.values,
        .timestamp_ms = row->timestamp_ms,
        .window = row->window,
        .no_value = true,
    };
    return operator_push(project->base.next, &withdrawal, err);
}

/* Gives a table's rows another key. An update that moves a row leaves one key and joins another. */
static Status regroup_push(Operator *op, const Row *row, Error *err)
{
    Project *project = (Project *)op;
    if (row->previous != NULL)
        compute_previous_columns(project, row);
    if (!row->no_value)
        operator_evaluate_list(op, &project->columns, row->columns);
    bool stays = row->previous != NULL && !row->no_value && has_same_key(project);
    if (row->previous != NULL && !stays)
        TRY(withdraw_previous(project, row, err));
    if (row->no_value)
        return STATUS_OK;

    Row regrouped = {
        .columns = project->columns.values,
        .previous = stays ? project->previous_columns.values : NULL,
        .timestamp_ms = row->timestamp_ms,
        .window = row->window,
    };
    return operator_push(op->next, &regrouped, err);
}

static bool regroups(const PlanNode *node)
{
    return node->is_table && node->project.changes_key;
}

static const OperatorOps *choose_ops(const PlanNode *node)
{
    static const OperatorOps plain_ops = {.push = project_push};
    static const OperatorOps regroup_ops = {.push = regroup_push};
    static const OperatorOps set_key_aside_ops = {.push = set_key_aside_push};
    static const OperatorOps restore_key_ops = {.push = restore_key_push};
    if (node->project.sets_key_aside)
        return &set_key_aside_ops;
    if (node->project.restores_key)
        return &restore_key_ops;
    return regroups(node) ? &regroup_ops : &plain_ops;
}

Operator *project_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    Project *project = OPERATOR_NEW(Project, choose_ops(node), node, next, context);
    size_t count = node->schema.count;
    project->columns = eval_list_compile(node->project.expressions, count, &context->arena);
    project->previous_columns = project->columns;
    project->previous_columns.values = ARENA_ARRAY(&context->arena, Value, count);
    if (regroups(node)) {
        project->base.wants_previous = true;
        project->withdrawn = ARENA_ARRAY(&context->arena, Value, count);
    }
    return &project->base;
}
