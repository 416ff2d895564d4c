#include "planner/prune.h"

#include "base/check.h"
#include "planner/lineage.h"

/* What became of a column that was removed. */
#define REMOVED SIZE_MAX

typedef struct Pruned {
    PlanNode *node;
    const size_t *new_index; /* For each column that the node had. */
} Pruned;

/* The columns that a projection keeps, in their new order. */
typedef struct Selection {
    size_t *new_index;
    size_t count;
} Selection;

/* `wanted` has a flag for each of the node's columns. */
static Pruned prune(const Pruning *pruning, const PlanNode *original, const bool *wanted);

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

/* All that a source's rows have, but ROWTOPIC only if it is wanted. */
static bool *want_whole_row(Arena *arena, const PlanNode *source, bool wants_topic)
{
    bool *flags = want_all(arena, source);
    if (source->source.source->shows_topic)
        flags[source->schema.count - 1] = wants_topic;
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

/* Moves the node's columns to their new places. */
static Pruned rearrange(Arena *arena, PlanNode *node, const size_t *new_index)
{
    Column *columns = ARENA_ARRAY(arena, Column, node->schema.count);
    size_t count = 0;
    for (size_t i = 0; i < node->schema.count; i++) {
        if (new_index[i] == REMOVED)
            continue;
        columns[new_index[i]] = node->schema.columns[i];
        count++;
    }
    node->schema = (Schema){columns, count};
    return (Pruned){node, new_index};
}

/* Projections */

static void select_column(Selection *selection, size_t column)
{
    if (selection->new_index[column] == REMOVED)
        selection->new_index[column] = selection->count++;
}

static Selection select_key(Arena *arena, Schema schema)
{
    Selection selection = {.new_index = ARENA_ARRAY(arena, size_t, schema.count)};
    for (size_t i = 0; i < schema.count; i++)
        selection.new_index[i] = schema.columns[i].role == COLUMN_KEY ? selection.count++ : REMOVED;
    return selection;
}

static void select_wanted(Selection *selection, Schema schema, const bool *wanted)
{
    for (size_t i = 0; i < schema.count; i++) {
        if (wanted[i])
            select_column(selection, i);
    }
}

static void select_inherited(Selection *selection, const PlanNode *project,
                             const StepLayout *layout, Arena *arena)
{
    size_t count = project->schema.count;
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = selection->count; i < count; i++) {
        if (!lineage_of(project, i).is_idle_copy)
            names[i] = lineage_name(project, i, arena);
    }
    /* Each search starts where the last one ended, since the order seldom differs. */
    size_t at = 0;
    for (size_t held = 0; held < layout->column_count; held++) {
        for (size_t tried = 0; tried < count; tried++) {
            at = (at + 1) % count;
            if (names[at] != NULL && strcmp(names[at], layout->columns[held]) == 0) {
                select_column(selection, at);
                break;
            }
        }
    }
}

static Pruned prune_project(const Pruning *pruning, const PlanNode *original, Selection selection)
{
    Arena *arena = pruning->arena;
    PlanNode *node = plan_node_copy(arena, original);
    bool *flags = input_flags(arena, node->inputs[0], NULL);
    for (size_t i = 0; i < node->schema.count; i++) {
        if (selection.new_index[i] != REMOVED)
            expr_mark_columns(node->project.expressions[i], flags);
    }
    Pruned input = prune(pruning, node->inputs[0], flags);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, selection.count);
    bool *survives_deletion = ARENA_ARRAY(arena, bool, selection.count);
    for (size_t i = 0; i < node->schema.count; i++) {
        size_t place = selection.new_index[i];
        if (place == REMOVED)
            continue;
        expressions[place] =
            expr_renumber_columns(arena, node->project.expressions[i], input.new_index);
        survives_deletion[place] = node->project.survives_deletion[i];
    }
    node->inputs[0] = input.node;
    node->project.expressions = expressions;
    node->project.survives_deletion = survives_deletion;
    return rearrange(arena, node, selection.new_index);
}

/* Inputs */

const PlanNode *prune_identity_of(Arena *arena, const PlanNode *input)
{
    size_t count = input->schema.count;
    Column *columns = ARENA_ARRAY(arena, Column, count);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, count);
    bool *survives_deletion = ARENA_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = input->schema.columns[i];
        if (columns[i].role == COLUMN_PSEUDO)
            columns[i].role = COLUMN_VALUE;
        expressions[i] = expr_column(arena, columns[i].type, i);
        survives_deletion[i] = columns[i].role == COLUMN_KEY;
    }
    PlanNode *node = ARENA_NEW(arena, PlanNode);
    *node = (PlanNode){
        .kind = PLAN_PROJECT,
        .id = arena_format(arena, "%s-stored", input->id),
        .schema = {columns, count},
        .is_table = input->is_table,
        .windowed = input->windowed,
        .inputs = {input},
        .input_count = 1,
        .project = {.expressions = expressions, .survives_deletion = survives_deletion},
    };
    return node;
}

/* Whether the layout has the source's row as it is, with ROWTOPIC or else with no need of it. */
static bool holds_whole_row(const StepLayout *layout, const PlanNode *source, const bool *wanted,
                            Arena *arena, bool *holds_topic)
{
    size_t last = source->schema.count - 1;
    bool shows_topic = source->source.source->shows_topic;
    *holds_topic =
        shows_topic && layout->column_count > 0 &&
        strcmp(layout->columns[layout->column_count - 1], lineage_name(source, last, arena)) == 0;
    bool lacks_topic = shows_topic && !*holds_topic;
    size_t key_count = schema_part(source->schema, COLUMN_KEY).count;
    return layout->growth.added_count == 0 && !(lacks_topic && wanted[last]) &&
           key_count + layout->column_count + lacks_topic == source->schema.count;
}

static Pruned prune_to_layout(const Pruning *pruning, PlanNode *holder, const PlanNode *input,
                              const StepLayout *layout, const bool *wanted)
{
    Arena *arena = pruning->arena;
    Selection selection = select_key(arena, input->schema);
    if (input->kind == PLAN_SOURCE) {
        bool holds_topic;
        if (holds_whole_row(layout, input, wanted, arena, &holds_topic))
            return prune(pruning, input, want_whole_row(arena, input, holds_topic));
        input = prune_identity_of(arena, input);
    }
    select_inherited(&selection, input, layout, arena);
    size_t inherited_count = selection.count;
    select_wanted(&selection, input->schema, wanted);
    holder->growth.added_count += layout->growth.added_count + selection.count - inherited_count;
    holder->growth.may_be_missing |=
        layout->growth.may_be_missing || selection.count > inherited_count;
    return prune_project(pruning, input, selection);
}

static void want_declared_columns(const PlanNode *node, bool *flags)
{
    for (size_t i = 0; i < node->schema.count; i++) {
        Lineage from = lineage_of(node, i);
        flags[i] |= from.node->kind == PLAN_SOURCE && !from.is_idle_copy &&
                    from.column < from.node->source.source->schema.count;
    }
}

/* A table that is stored just as its source has it keeps every column. */
static const bool *want_for_table(const Pruning *pruning, const PlanNode *input, bool *flags)
{
    if (input->kind == PLAN_SOURCE)
        return want_whole_row(pruning->arena, input, flags[input->schema.count - 1]);
    if (pruning->keeps_joined_tables_whole && pruning->layout == NULL)
        want_declared_columns(input, flags);
    return flags;
}

/* Prunes an input down to `flags` and what the node must hold, and returns its new indexes. */
static const size_t *prune_input(const Pruning *pruning, PlanNode *node, size_t side, bool *flags)
{
    const PlanNode *input = node->inputs[side];
    const StepLayout *layout =
        layout_is_chosen_by(node, side) ? layout_find(pruning->layout, node->id, side) : NULL;
    Pruned pruned;
    if (layout != NULL)
        pruned = prune_to_layout(pruning, node, input, layout, flags);
    else if (node->kind == PLAN_TABLE)
        pruned = prune(pruning, input, want_for_table(pruning, input, flags));
    else
        pruned = prune(pruning, input, flags);
    node->inputs[side] = pruned.node;
    return pruned.new_index;
}

/* For a step that reads an input's key and passes the rest on. */
static const size_t *prune_keyed(const Pruning *pruning, PlanNode *node, size_t side,
                                 const bool *wanted)
{
    bool *flags = input_flags(pruning->arena, node->inputs[side], wanted);
    want_key(node->inputs[side]->schema, flags);
    return prune_input(pruning, node, side, flags);
}

/* Steps. Each returns the new index of each of its columns. */

static size_t *same_places(Arena *arena, const PlanNode *node)
{
    size_t *new_index = ARENA_ARRAY(arena, size_t, node->schema.count);
    for (size_t i = 0; i < node->schema.count; i++)
        new_index[i] = i;
    return new_index;
}

/* For the `count` columns of a row that repeat an input's, and now begin at `start`. */
static void follow_input(size_t *new_index, const size_t *input_index, size_t count, size_t start)
{
    for (size_t i = 0; i < count; i++)
        new_index[i] = input_index[i] == REMOVED ? REMOVED : start + input_index[i];
}

static const size_t *prune_source(Arena *arena, PlanNode *node, const bool *wanted)
{
    bool *needed = input_flags(arena, node, wanted);
    if (node->is_table)
        want_key(node->schema, needed);
    if (node->source.source->timestamp_column >= 0)
        needed[node->source.source->timestamp_column] = true;
    node->source.needed = needed;
    size_t *new_index = same_places(arena, node);
    size_t last = node->schema.count - 1;
    if (column_is_topic(node->schema.columns[last]) && !wanted[last])
        new_index[last] = REMOVED;
    return new_index;
}

static const size_t *prune_filter(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    Arena *arena = pruning->arena;
    bool *flags = input_flags(arena, node->inputs[0], wanted);
    expr_mark_columns(node->filter.predicate, flags);
    const size_t *new_index = prune_input(pruning, node, 0, flags);
    node->filter.passes_deletions = pruning->passes_deletions;
    node->filter.predicate = expr_renumber_columns(arena, node->filter.predicate, new_index);
    return new_index;
}

static const size_t *prune_explode(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    Arena *arena = pruning->arena;
    size_t count = node->explode.call_count;
    size_t passed_count = node->inputs[0]->schema.count;
    bool *flags = input_flags(arena, node->inputs[0], wanted);
    want_arguments(node->explode.calls, count, flags);
    const size_t *input_index = prune_input(pruning, node, 0, flags);
    node->explode.calls = renumber_calls(arena, node->explode.calls, count, input_index);
    size_t *new_index = same_places(arena, node);
    follow_input(new_index, input_index, passed_count, 0);
    for (size_t i = 0; i < count; i++)
        new_index[passed_count + i] = node->inputs[0]->schema.count + i;
    return new_index;
}

static const size_t *prune_aggregate(const Pruning *pruning, PlanNode *node)
{
    Arena *arena = pruning->arena;
    size_t count = node->aggregate.call_count;
    bool *flags = input_flags(arena, node->inputs[0], NULL);
    want_arguments(node->aggregate.calls, count, flags);
    const size_t *input_index = prune_keyed(pruning, node, 0, flags);
    node->aggregate.calls = renumber_calls(arena, node->aggregate.calls, count, input_index);
    return same_places(arena, node);
}

static const size_t *prune_processor(const Pruning *pruning, PlanNode *node)
{
    Arena *arena = pruning->arena;
    bool *flags = input_flags(arena, node->inputs[0], NULL);
    want_arguments(node->processor.call, 1, flags);
    const size_t *input_index = prune_keyed(pruning, node, 0, flags);
    node->processor.call = renumber_calls(arena, node->processor.call, 1, input_index);
    return same_places(arena, node);
}

static const size_t *prune_join(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    size_t *new_index = same_places(pruning->arena, node);
    size_t start = schema_part(node->schema, COLUMN_KEY).count;
    size_t new_start = start;
    bool *flags = input_flags(pruning->arena, node, wanted);
    if (node->join.filter != NULL)
        expr_mark_columns(node->join.filter, flags);
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        size_t count = node->inputs[side]->schema.count;
        const size_t *input_index = prune_keyed(pruning, node, side, flags + start);
        follow_input(new_index + start, input_index, count, new_start);
        start += count;
        new_start += node->inputs[side]->schema.count;
    }
    if (node->join.filter != NULL)
        node->join.filter = expr_renumber_columns(pruning->arena, node->join.filter, new_index);
    return new_index;
}

static const size_t *prune_global_join(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    Arena *arena = pruning->arena;
    Schema table = node->global_join.table->schema;
    size_t key_count = schema_part(table, COLUMN_KEY).count;
    size_t passed_count = node->inputs[0]->schema.count;
    const Expr *condition = node->global_join.condition;
    bool *flags = input_flags(arena, node, wanted);
    for (size_t i = 0; i < key_count; i++)
        expr_mark_columns(node->global_join.keys[i], flags);
    if (condition != NULL)
        expr_mark_columns(condition, flags);

    size_t *new_index = same_places(arena, node);
    follow_input(new_index, prune_input(pruning, node, 0, flags), passed_count, 0);
    for (size_t i = 0; i < table.count; i++)
        new_index[passed_count + i] = node->inputs[0]->schema.count + i;
    const Expr **keys = ARENA_ARRAY(arena, const Expr *, key_count);
    for (size_t i = 0; i < key_count; i++)
        keys[i] = expr_renumber_columns(arena, node->global_join.keys[i], new_index);
    node->global_join.keys = keys;
    if (condition != NULL)
        node->global_join.condition = expr_renumber_columns(arena, condition, new_index);
    return new_index;
}

/* Both inputs must come out alike, though a repartition may hold more than is wanted of it. */
static const size_t *prune_union(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    const size_t *new_index = NULL;
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind == PLAN_REPARTITION)
            node->inputs[i] = prune_identity_of(pruning->arena, node->inputs[i]);
        new_index = prune_keyed(pruning, node, i, wanted);
    }
    return new_index;
}

static const size_t *prune_subscribe(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    Arena *arena = pruning->arena;
    size_t count = node->inputs[0]->schema.count;
    size_t key_count = node->subscribe.column_count;
    size_t start = key_count + SUBSCRIPTION_COLUMN_COUNT;
    bool *flags = input_flags(arena, node->inputs[0], wanted + start);
    for (size_t i = 0; i < key_count; i++)
        expr_mark_columns(node->subscribe.foreign_key[i], flags);
    const size_t *input_index = prune_keyed(pruning, node, 0, flags);
    const Expr **foreign_key = ARENA_ARRAY(arena, const Expr *, key_count);
    for (size_t i = 0; i < key_count; i++)
        foreign_key[i] = expr_renumber_columns(arena, node->subscribe.foreign_key[i], input_index);
    node->subscribe.foreign_key = foreign_key;
    size_t *new_index = same_places(arena, node);
    follow_input(new_index + start, input_index, count, start);
    return new_index;
}

static const size_t *prune_step(const Pruning *pruning, PlanNode *node, const bool *wanted)
{
    if (plan_node_is_join(node))
        return prune_join(pruning, node, wanted);
    switch (node->kind) {
    case PLAN_SOURCE:
        return prune_source(pruning->arena, node, wanted);
    case PLAN_FILTER:
        return prune_filter(pruning, node, wanted);
    case PLAN_EXPLODE:
        return prune_explode(pruning, node, wanted);
    case PLAN_AGGREGATE:
        return prune_aggregate(pruning, node);
    case PLAN_GLOBAL_JOIN:
        return prune_global_join(pruning, node, wanted);
    case PLAN_UNION:
        return prune_union(pruning, node, wanted);
    case PLAN_PROCESSOR:
        return prune_processor(pruning, node);
    case PLAN_SUBSCRIBE:
        return prune_subscribe(pruning, node, wanted);
    case PLAN_SINK:
    case PLAN_OUTPUT:
        node->inputs[0] = prune_columns(pruning, node->inputs[0]);
        return same_places(pruning->arena, node);
    default:
        return prune_keyed(pruning, node, 0, wanted);
    }
}

static Pruned prune(const Pruning *pruning, const PlanNode *original, const bool *wanted)
{
    if (original->kind == PLAN_PROJECT) {
        Selection selection = select_key(pruning->arena, original->schema);
        select_wanted(&selection, original->schema, wanted);
        return prune_project(pruning, original, selection);
    }
    PlanNode *node = plan_node_copy(pruning->arena, original);
    Pruning below = *pruning;
    below.passes_deletions &= !plan_node_has_store(node);
    Pruned pruned = rearrange(pruning->arena, node, prune_step(&below, node, wanted));
    if (node->kind == PLAN_TABLE || node->kind == PLAN_FILTER)
        node->schema = node->inputs[0]->schema; /* With the roles that prune_identity_of gives. */
    return pruned;
}

const PlanNode *prune_columns(const Pruning *pruning, const PlanNode *root)
{
    const PlanNode *pruned = prune(pruning, root, want_all(pruning->arena, root)).node;
    CHECK(pruned->schema.count == root->schema.count);
    return pruned;
}
