#include "planner/prune.h"

#include "base/check.h"

/* What became of a column that was removed. */
#define REMOVED SIZE_MAX

typedef struct Pruned {
    PlanNode *node;
    size_t *new_index; /* For each column that the node had. */
} Pruned;

/* `wanted` has a flag for each of the node's columns. */
static Pruned prune(Arena *arena, const PlanNode *original, const bool *wanted);

/* Flags for the columns of an input, starting with those that it passes to `wanted`. */
static bool *input_flags(Arena *arena, const PlanNode *input, const bool *wanted)
{
    bool *flags = ARENA_ARRAY(arena, bool, input->schema.count);
    if (wanted != NULL)
        memcpy(flags, wanted, input->schema.count * sizeof *flags);
    return flags;
}

static bool *want_all(Arena *arena, const PlanNode *node)
{
    bool *flags = input_flags(arena, node, NULL);
    for (size_t i = 0; i < node->schema.count; i++)
        flags[i] = true;
    return flags;
}

static void want_key(Schema schema, bool *flags)
{
    size_t key_count = schema_part(schema, COLUMN_KEY).count;
    for (size_t i = 0; i < key_count; i++)
        flags[i] = true;
}

static void want_arguments(const BoundCall *calls, size_t count, bool *flags)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < calls[i].argument_count; j++)
            expr_mark_columns(calls[i].arguments[j], flags);
    }
}

static const BoundCall *renumber_calls(Arena *arena, const BoundCall *calls, size_t count,
                                       const size_t *new_index)
{
    BoundCall *copies = ARENA_ARRAY(arena, BoundCall, count);
    for (size_t i = 0; i < count; i++) {
        const Expr **arguments = ARENA_ARRAY(arena, const Expr *, calls[i].argument_count);
        for (size_t j = 0; j < calls[i].argument_count; j++)
            arguments[j] = expr_renumber_columns(arena, calls[i].arguments[j], new_index);
        copies[i] = calls[i];
        copies[i].arguments = arguments;
    }
    return copies;
}

/* Prunes an input, and returns its new indexes. If the node's row repeats that input's, it loses
 * the same columns, which `kept` records. */
static const size_t *prune_input(Arena *arena, const PlanNode **input, const bool *flags,
                                 bool *kept)
{
    size_t count = (*input)->schema.count;
    Pruned pruned = prune(arena, *input, flags);
    *input = pruned.node;
    for (size_t i = 0; kept != NULL && i < count; i++)
        kept[i] = pruned.new_index[i] != REMOVED;
    return pruned.new_index;
}

static void prune_source(Arena *arena, PlanNode *node, const bool *wanted)
{
    bool *needed = input_flags(arena, node, wanted);
    if (node->is_table)
        want_key(node->schema, needed);
    if (node->source.source->timestamp_column >= 0)
        needed[node->source.source->timestamp_column] = true;
    node->source.needed = needed;
}

static void prune_filter(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    bool *flags = input_flags(arena, node->inputs[0], wanted);
    expr_mark_columns(node->filter.predicate, flags);
    const size_t *new_index = prune_input(arena, &node->inputs[0], flags, kept);
    node->filter.predicate = expr_renumber_columns(arena, node->filter.predicate, new_index);
}

static void prune_project(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    Schema schema = node->schema;
    bool *flags = input_flags(arena, node->inputs[0], NULL);
    for (size_t i = 0; i < schema.count; i++) {
        kept[i] = wanted[i] || schema.columns[i].role == COLUMN_KEY;
        if (kept[i])
            expr_mark_columns(node->project.expressions[i], flags);
    }
    const size_t *new_index = prune_input(arena, &node->inputs[0], flags, NULL);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, schema.count);
    bool *survives_deletion = ARENA_ARRAY(arena, bool, schema.count);
    for (size_t i = 0, count = 0; i < schema.count; i++) {
        if (!kept[i])
            continue;
        expressions[count] = expr_renumber_columns(arena, node->project.expressions[i], new_index);
        survives_deletion[count++] = node->project.survives_deletion[i];
    }
    node->project.expressions = expressions;
    node->project.survives_deletion = survives_deletion;
}

static void prune_explode(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    size_t count = node->explode.call_count;
    bool *flags = input_flags(arena, node->inputs[0], wanted);
    want_arguments(node->explode.calls, count, flags);
    const size_t *new_index = prune_input(arena, &node->inputs[0], flags, kept);
    node->explode.calls = renumber_calls(arena, node->explode.calls, count, new_index);
}

static void prune_aggregate(Arena *arena, PlanNode *node)
{
    size_t count = node->aggregate.call_count;
    bool *flags = input_flags(arena, node->inputs[0], NULL);
    want_key(node->inputs[0]->schema, flags);
    want_arguments(node->aggregate.calls, count, flags);
    const size_t *new_index = prune_input(arena, &node->inputs[0], flags, NULL);
    node->aggregate.calls = renumber_calls(arena, node->aggregate.calls, count, new_index);
}

/* For a step that reads an input's key and passes the rest on. */
static void prune_keyed(Arena *arena, const PlanNode **input, const bool *wanted, bool *kept)
{
    bool *flags = input_flags(arena, *input, wanted);
    want_key((*input)->schema, flags);
    prune_input(arena, input, flags, kept);
}

/* A table that is stored just as its source has it keeps every column. */
static void prune_table(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    if (node->inputs[0]->kind == PLAN_SOURCE)
        wanted = want_all(arena, node);
    prune_keyed(arena, &node->inputs[0], wanted, kept);
}

static void prune_join(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    size_t start = schema_part(node->schema, COLUMN_KEY).count;
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        size_t count = node->inputs[side]->schema.count;
        prune_keyed(arena, &node->inputs[side], wanted + start, kept + start);
        start += count;
    }
}

static void prune_subscribe(Arena *arena, PlanNode *node, const bool *wanted, bool *kept)
{
    bool *flags = input_flags(arena, node->inputs[0], wanted + SUBSCRIPTION_COLUMN_COUNT);
    want_key(node->inputs[0]->schema, flags);
    expr_mark_columns(node->subscribe.foreign_key, flags);
    const size_t *new_index =
        prune_input(arena, &node->inputs[0], flags, kept + SUBSCRIPTION_COLUMN_COUNT);
    node->subscribe.foreign_key =
        expr_renumber_columns(arena, node->subscribe.foreign_key, new_index);
}

static Pruned narrow(Arena *arena, PlanNode *node, const bool *kept)
{
    size_t *new_index = ARENA_ARRAY(arena, size_t, node->schema.count);
    Column *columns = ARENA_ARRAY(arena, Column, node->schema.count);
    size_t count = 0;
    for (size_t i = 0; i < node->schema.count; i++) {
        new_index[i] = kept[i] ? count : REMOVED;
        if (kept[i])
            columns[count++] = node->schema.columns[i];
    }
    node->schema = (Schema){columns, count};
    return (Pruned){node, new_index};
}

static Pruned prune(Arena *arena, const PlanNode *original, const bool *wanted)
{
    PlanNode *node = ARENA_NEW(arena, PlanNode);
    *node = *original;
    bool *kept = want_all(arena, node);
    switch (node->kind) {
    case PLAN_SOURCE:
        prune_source(arena, node, wanted);
        break;
    case PLAN_FILTER:
        prune_filter(arena, node, wanted, kept);
        break;
    case PLAN_PROJECT:
        prune_project(arena, node, wanted, kept);
        break;
    case PLAN_EXPLODE:
        prune_explode(arena, node, wanted, kept);
        break;
    case PLAN_AGGREGATE:
        prune_aggregate(arena, node);
        break;
    case PLAN_REPARTITION:
    case PLAN_LATEST_ANSWER:
        prune_keyed(arena, &node->inputs[0], wanted, kept);
        break;
    case PLAN_STREAM_TABLE_JOIN:
    case PLAN_STREAM_JOIN:
    case PLAN_TABLE_JOIN:
    case PLAN_FOREIGN_KEY_JOIN:
        prune_join(arena, node, wanted, kept);
        break;
    case PLAN_SUBSCRIBE:
        prune_subscribe(arena, node, wanted, kept);
        break;
    case PLAN_TABLE:
        prune_table(arena, node, wanted, kept);
        break;
    case PLAN_SINK:
    case PLAN_OUTPUT:
        node->inputs[0] = prune_columns(arena, node->inputs[0]);
        break;
    }
    return narrow(arena, node, kept);
}

const PlanNode *prune_columns(Arena *arena, const PlanNode *root)
{
    const PlanNode *pruned = prune(arena, root, want_all(arena, root)).node;
    CHECK(pruned->schema.count == root->schema.count);
    return pruned;
}
