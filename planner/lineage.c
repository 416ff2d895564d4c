#include "planner/lineage.h"

#include "base/hash_index.h"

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

/* Comparing */

typedef struct Pair {
    Lineage a;
    Lineage b;
} Pair;

/* Two things are the same if all the pairs of columns that they read are. Each pair waits here, and
 * only once: subqueries can read a column by very many and very long ways. */
typedef struct Comparison {
    Arena arena;
    VECTOR(Pair) waiting;
    NameIndex seen;
} Comparison;

static void expect_same(Comparison *comparison, const PlanNode *a, size_t a_column,
                        const PlanNode *b, size_t b_column)
{
    Pair pair = {lineage_of(a, a_column), lineage_of(b, b_column)};
    const char *name = arena_format(&comparison->arena, "%p %zu %p %zu", (const void *)pair.a.node,
                                    pair.a.column, (const void *)pair.b.node, pair.b.column);
    if (name_index_add_new(&comparison->arena, &comparison->seen, name))
        VECTOR_PUSH_IN(&comparison->arena, &comparison->waiting, pair);
}

typedef struct Rows {
    Comparison *comparison;
    const PlanNode *a;
    const PlanNode *b;
} Rows;

static bool defer_columns(const void *context, size_t a_column, size_t b_column)
{
    const Rows *rows = context;
    expect_same(rows->comparison, rows->a, a_column, rows->b, b_column);
    return true;
}

static bool calls_match(Rows rows, const BoundCall *a, const BoundCall *b)
{
    bool match = a->function == b->function && a->is_distinct == b->is_distinct &&
                 a->argument_count == b->argument_count;
    for (size_t i = 0; match && i < a->argument_count; i++)
        match = expr_equal_across(a->arguments[i], b->arguments[i], defer_columns, &rows);
    return match;
}

static bool aggregates_match(Rows inputs, Lineage a, Lineage b)
{
    Column a_column = a.node->schema.columns[a.column];
    Column b_column = b.node->schema.columns[b.column];
    if (a_column.role == COLUMN_PSEUDO || b_column.role == COLUMN_PSEUDO)
        return a_column.role == b_column.role && strcmp(a_column.name, b_column.name) == 0;
    return calls_match(inputs, &a.node->aggregate.calls[a.column - key_count(a.node)],
                       &b.node->aggregate.calls[b.column - key_count(b.node)]);
}

/* Whether the two columns are made alike. What they are made of is left waiting. */
static bool makers_match(Comparison *comparison, Lineage a, Lineage b)
{
    if (a.node->kind != b.node->kind)
        return false;
    Rows inputs = {comparison, a.node->inputs[0], b.node->inputs[0]};
    switch (a.node->kind) {
    case PLAN_SOURCE:
        return strcmp(a.node->source.source->name, b.node->source.source->name) == 0 &&
               a.node->source.earlier_reads == b.node->source.earlier_reads &&
               strcmp(a.node->schema.columns[a.column].name,
                      b.node->schema.columns[b.column].name) == 0;
    case PLAN_PROJECT:
        return expr_equal_across(a.node->project.expressions[a.column],
                                 b.node->project.expressions[b.column], defer_columns, &inputs);
    case PLAN_EXPLODE:
        return calls_match(inputs, &a.node->explode.calls[a.column - inputs.a->schema.count],
                           &b.node->explode.calls[b.column - inputs.b->schema.count]);
    case PLAN_AGGREGATE:
        return aggregates_match(inputs, a, b);
    case PLAN_UNION:
        for (size_t i = 0; i < a.node->input_count; i++)
            expect_same(comparison, a.node->inputs[i], a.column, b.node->inputs[i], b.column);
        return true;
    default:
        return strcmp(a.node->id, b.node->id) == 0 && a.column == b.column;
    }
}

/* Frees the comparison. */
static bool conclude(Comparison *comparison, bool same_so_far)
{
    bool same = same_so_far;
    for (size_t i = 0; same && i < comparison->waiting.count; i++) {
        Pair pair = comparison->waiting.items[i];
        same = makers_match(comparison, pair.a, pair.b);
    }
    arena_free(&comparison->arena);
    return same;
}

bool lineage_same_column(const PlanNode *a, size_t a_column, const PlanNode *b, size_t b_column)
{
    Comparison comparison = {0};
    return conclude(&comparison,
                    makers_match(&comparison, lineage_of(a, a_column), lineage_of(b, b_column)));
}

bool lineage_same_expr(const PlanNode *a, const Expr *a_expr, const PlanNode *b, const Expr *b_expr)
{
    Comparison comparison = {0};
    Rows rows = {&comparison, a, b};
    return conclude(&comparison, expr_equal_across(a_expr, b_expr, defer_columns, &rows));
}

bool lineage_same_call(const PlanNode *a, const BoundCall *a_call, const PlanNode *b,
                       const BoundCall *b_call)
{
    Comparison comparison = {0};
    return conclude(&comparison, calls_match((Rows){&comparison, a, b}, a_call, b_call));
}
