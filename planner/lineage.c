#include "planner/lineage.h"

static size_t key_count(const PlanNode *node)
{
    size_t count = 0;
    while (count < node->schema.count && node->schema.columns[count].role == COLUMN_KEY)
        count++;
    return count;
}

static bool key_repeats(const PlanNode *project, size_t column)
{
    const Expr *const *expressions = project->project.expressions;
    size_t keys = key_count(project);
    for (size_t i = 0; i < keys && column >= keys; i++) {
        if (expr_equal(expressions[i], expressions[column]))
            return true;
    }
    return false;
}

static bool move_to_input(Lineage *at, size_t input, size_t column)
{
    at->node = at->node->inputs[input];
    at->column = column;
    return true;
}

static bool step_out_of_join(Lineage *at)
{
    size_t left_start = key_count(at->node);
    size_t right_start = left_start + at->node->inputs[JOIN_LEFT]->schema.count;
    if (at->column >= right_start)
        return move_to_input(at, JOIN_RIGHT, at->column - right_start);
    return at->column >= left_start && move_to_input(at, JOIN_LEFT, at->column - left_start);
}

/* False if the step makes the column itself. */
static bool step_down(Lineage *at)
{
    const PlanNode *node = at->node;
    size_t column = at->column;
    if (plan_node_is_join(node))
        return step_out_of_join(at);
    switch (node->kind) {
    case PLAN_SOURCE:
    case PLAN_UNION:
        return false;
    case PLAN_PROJECT:
        if (node->project.expressions[column]->kind != EXPR_COLUMN)
            return false;
        at->is_idle_copy |= key_repeats(node, column);
        return move_to_input(at, 0, node->project.expressions[column]->column);
    case PLAN_EXPLODE:
        return column < node->inputs[0]->schema.count && move_to_input(at, 0, column);
    case PLAN_GLOBAL_JOIN:
        if (column < node->inputs[0]->schema.count)
            return move_to_input(at, 0, column);
        at->column -= node->inputs[0]->schema.count;
        at->node = node->global_join.table;
        return true;
    case PLAN_AGGREGATE:
    case PLAN_PROCESSOR:
        return column < key_count(node) && move_to_input(at, 0, column);
    case PLAN_SUBSCRIBE: {
        size_t start = node->subscribe.column_count + SUBSCRIPTION_COLUMN_COUNT;
        return column >= start && move_to_input(at, 0, column - start);
    }
    default:
        return move_to_input(at, 0, column);
    }
}

Lineage lineage_of(const PlanNode *node, size_t column)
{
    Lineage at = {.node = node, .column = column};
    while (step_down(&at))
        continue;
    return at;
}

const char *lineage_name(const PlanNode *node, size_t column, Arena *arena)
{
    Lineage from = lineage_of(node, column);
    const PlanNode *maker = from.node;
    if (maker->kind == PLAN_SOURCE && maker->source.earlier_reads > 0)
        return arena_format(arena, "%s(%zu).%s", maker->source.source->name,
                            maker->source.earlier_reads + 1,
                            maker->schema.columns[from.column].name);
    if (maker->kind == PLAN_SOURCE)
        return arena_format(arena, "%s.%s", maker->source.source->name,
                            maker->schema.columns[from.column].name);
    if (maker->kind == PLAN_EXPLODE)
        return arena_format(arena, "RESULT(%s, %zu)", maker->id,
                            from.column - maker->inputs[0]->schema.count);
    Column made = maker->schema.columns[from.column];
    if (made.role != COLUMN_KEY && maker->kind != PLAN_SUBSCRIBE)
        return arena_format(arena, "COLUMN(%s, %s)", maker->id, made.name);
    return arena_format(arena, "KEY(%s, %zu)", maker->id, from.column);
}

static bool same_result(Lineage a, const BoundCall *a_calls, size_t a_first, Lineage b,
                        const BoundCall *b_calls, size_t b_first)
{
    return lineage_same_call(a.node->inputs[0], &a_calls[a.column - a_first], b.node->inputs[0],
                             &b_calls[b.column - b_first]);
}

static bool same_aggregate_column(Lineage a, Lineage b)
{
    Column a_column = a.node->schema.columns[a.column];
    Column b_column = b.node->schema.columns[b.column];
    if (a_column.role == COLUMN_PSEUDO || b_column.role == COLUMN_PSEUDO)
        return a_column.role == b_column.role && strcmp(a_column.name, b_column.name) == 0;
    return same_result(a, a.node->aggregate.calls, key_count(a.node), b, b.node->aggregate.calls,
                       key_count(b.node));
}

bool lineage_same_column(const PlanNode *a, size_t a_column, const PlanNode *b, size_t b_column)
{
    Lineage x = lineage_of(a, a_column);
    Lineage y = lineage_of(b, b_column);
    if (x.node->kind != y.node->kind)
        return false;
    switch (x.node->kind) {
    case PLAN_SOURCE:
        return strcmp(x.node->source.source->name, y.node->source.source->name) == 0 &&
               x.node->source.earlier_reads == y.node->source.earlier_reads &&
               strcmp(x.node->schema.columns[x.column].name,
                      y.node->schema.columns[y.column].name) == 0;
    case PLAN_PROJECT:
        return lineage_same_expr(x.node->inputs[0], x.node->project.expressions[x.column],
                                 y.node->inputs[0], y.node->project.expressions[y.column]);
    case PLAN_EXPLODE:
        return same_result(x, x.node->explode.calls, x.node->inputs[0]->schema.count, y,
                           y.node->explode.calls, y.node->inputs[0]->schema.count);
    case PLAN_AGGREGATE:
        return same_aggregate_column(x, y);
    case PLAN_UNION:
        return lineage_same_column(x.node->inputs[0], x.column, y.node->inputs[0], y.column) &&
               lineage_same_column(x.node->inputs[1], x.column, y.node->inputs[1], y.column);
    default:
        return strcmp(x.node->id, y.node->id) == 0 && x.column == y.column;
    }
}

static bool same_column_of(const void *context, size_t a_column, size_t b_column)
{
    const PlanNode *const *nodes = context;
    return lineage_same_column(nodes[0], a_column, nodes[1], b_column);
}

bool lineage_same_expr(const PlanNode *a, const Expr *a_expr, const PlanNode *b, const Expr *b_expr)
{
    const PlanNode *const nodes[] = {a, b};
    return expr_equal_across(a_expr, b_expr, same_column_of, (const void *)nodes);
}

bool lineage_same_call(const PlanNode *a, const BoundCall *a_call, const PlanNode *b,
                       const BoundCall *b_call)
{
    if (a_call->function != b_call->function || a_call->is_distinct != b_call->is_distinct ||
        a_call->argument_count != b_call->argument_count)
        return false;
    for (size_t i = 0; i < a_call->argument_count; i++) {
        if (!lineage_same_expr(a, a_call->arguments[i], b, b_call->arguments[i]))
            return false;
    }
    return true;
}
