#include "planner/relation.h"

#include "parser/print.h"
#include "planner/declare.h"
#include "planner/limits.h"
#include "planner/refusal.h"

/* Stores and internal topics are named after these, so they are part of PLAN_VERSION. */
static const char *const id_prefixes[] = {
    [PLAN_SOURCE] = "source",
    [PLAN_TABLE] = "table",
    [PLAN_FILTER] = "filter",
    [PLAN_PROJECT] = "project",
    [PLAN_EXPLODE] = "explode",
    [PLAN_REPARTITION] = "repartition",
    [PLAN_AGGREGATE] = "aggregate",
    [PLAN_STREAM_TABLE_JOIN] = "join",
    [PLAN_GLOBAL_JOIN] = "global-join",
    [PLAN_PROCESSOR] = "processor",
    [PLAN_SINK] = "sink",
    [PLAN_OUTPUT] = "output",
    [PLAN_STREAM_JOIN] = "stream-join",
    [PLAN_TABLE_JOIN] = "table-join",
    [PLAN_SUBSCRIBE] = "subscribe",
    [PLAN_FOREIGN_KEY_JOIN] = "foreign-key-join",
    [PLAN_LATEST_ANSWER] = "latest-answer",
    [PLAN_CHANGES] = "changes",
    [PLAN_UNION] = "union",
    [PLAN_DISTINCT] = "distinct",
};

const char *expr_list_text(Arena *arena, AstExprList list)
{
    Buffer text = {0};
    for (size_t i = 0; i < list.count; i++)
        buffer_append_format(&text, "%s%s", i > 0 ? ", " : "", ast_expr_text(arena, list.items[i]));
    const char *copy = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

AstExprList expr_list_of(Arena *arena, const AstExpr *only)
{
    AstExprList list = {0};
    VECTOR_PUSH_IN(arena, &list, only);
    return list;
}

const char *relation_next_id(const Relation *relation, PlanKind kind)
{
    const PlanBuilder *builder = relation->builder;
    return arena_format(builder->arena, "%s-%u", id_prefixes[kind], builder->node_counts[kind] + 1);
}

PlanNode *relation_add_step(Relation *relation, PlanKind kind)
{
    PlanBuilder *builder = relation->builder;
    PlanNode *node = ARENA_NEW(builder->arena, PlanNode);
    node->kind = kind;
    node->id = relation_next_id(relation, kind);
    builder->node_counts[kind]++;
    const PlanNode *input = relation->node;
    if (input != NULL) {
        node->schema = input->schema;
        node->is_table = input->is_table;
        node->windowed = input->windowed;
        node->inputs[node->input_count++] = input;
    }
    if (kind == PLAN_TABLE) {
        node->state_ttl_ms = relation->state_ttl_ms;
        relation->state_ttl_ms = 0;
    }
    relation->node = node;
    return node;
}

Column *relation_copy_columns(const Relation *relation, size_t extra)
{
    Schema schema = relation->node->schema;
    Column *columns = ARENA_ARRAY(relation->builder->arena, Column, schema.count + extra);
    for (size_t i = 0; i < schema.count; i++)
        columns[i] = schema.columns[i];
    return columns;
}

static void add_source_step(Relation *relation, const Source *source)
{
    PlanNode *node = relation_add_step(relation, PLAN_SOURCE);
    PlanBuilder *builder = relation->builder;
    node->source.source = source;
    for (size_t i = 0; i < builder->reads.count; i++)
        node->source.earlier_reads += builder->reads.items[i] == source;
    VECTOR_PUSH_IN(builder->arena, &builder->reads, source);
    node->is_table = source->kind == SOURCE_TABLE;
    node->windowed = source->window_kind != WINDOW_NONE;
    node->schema = source->schema;
    size_t pseudo_count = (node->windowed ? PSEUDO_WINDOWEND : PSEUDO_ROWOFFSET) + 1;
    Column *columns = relation_copy_columns(relation, pseudo_count + source->shows_topic);
    for (size_t i = 0; i < pseudo_count; i++)
        columns[source->schema.count + i] = pseudo_column((PseudoColumn)i);
    if (source->shows_topic)
        columns[source->schema.count + pseudo_count++] =
            (Column){TOPIC_COLUMN_NAME, type_simple(TYPE_STRING), COLUMN_PSEUDO};
    node->schema = (Schema){columns, source->schema.count + pseudo_count};
}

/* A key that names its schema has other bytes, and so another partition, under each schema that a
 * producer has used. So it has in each topic of a set, if their partition counts differ. */
static Placement placement_of(const Source *source)
{
    if (source->key_format.format->language != NULL || source_has_topic_set(source))
        return (Placement){.partitions = source->partitions};
    return (Placement){source->partitions, true, source->key_format};
}

static const Source *adopt_source(PlanBuilder *builder, const Source *source)
{
    for (size_t i = 0; i < builder->sources.count; i++) {
        if (strcmp(builder->sources.items[i]->name, source->name) == 0)
            return builder->sources.items[i];
    }
    source = source_copy(builder->arena, source);
    VECTOR_PUSH_IN(builder->arena, &builder->sources, source);
    return source;
}

Relation relation_of_source(PlanBuilder *builder, const Source *source, const char *qualifier)
{
    Arena *arena = builder->arena;
    source = adopt_source(builder, source);
    Relation relation = {
        .builder = builder,
        .scope = {.arena = arena},
        .placement = placement_of(source),
        .window_kind = source->window_kind,
        .window_size_ms = source->window_size_ms,
        .state_ttl_ms = builder->purpose == PLAN_TABLE_PULL ? 0 : source->state_ttl_ms,
    };
    add_source_step(&relation, source);

    Scope *scope = &relation.scope;
    scope->functions = builder->planner->functions;
    VECTOR_PUSH_IN(arena, &scope->qualifiers, qualifier);
    AstExprList keys = {0};
    for (size_t i = 0; i < relation.node->schema.count; i++) {
        ScopeColumn column = {qualifier, relation.node->schema.columns[i], SCOPE_READABLE, i};
        scope_add_column(scope, column);
        if (column.column.role == COLUMN_KEY)
            VECTOR_PUSH_IN(arena, &keys, scope_qualified_reference(scope, &column));
    }
    relation_name_keys(&relation, keys);
    return relation;
}

void relation_remember_rows(Relation *relation)
{
    const PlanNode *node = relation->node;
    while (node->kind == PLAN_FILTER || (node->kind == PLAN_PROJECT && !node->project.changes_key))
        node = node->inputs[0];
    if (node->kind != PLAN_TABLE && node->kind != PLAN_AGGREGATE)
        relation_add_step(relation, PLAN_TABLE);
}

void relation_expire_rows(Relation *relation)
{
    if (relation->state_ttl_ms > 0)
        relation_add_step(relation, PLAN_TABLE);
}

Status relation_filter(Relation *relation, const AstExpr *condition, const char *clause, Error *err)
{
    Typer typer = scope_typer(&relation->scope, clause);
    const Expr *predicate;
    TRY(typer_check_condition(&typer, condition, &predicate, err));
    PlanNode *node = relation_add_step(relation, PLAN_FILTER);
    node->filter.predicate = predicate;
    node->detail = ast_expr_text(relation->builder->arena, condition);
    return STATUS_OK;
}

bool relation_is_keyed_by(const Relation *relation, AstExprList keys)
{
    if (keys.count != relation->key_count)
        return false;
    for (size_t i = 0; i < keys.count; i++) {
        if (!scope_list_contains(&relation->scope, relation->keys[i].equal, keys.items[i]))
            return false;
    }
    return true;
}

AstExprList relation_key_names(const Relation *relation)
{
    AstExprList names = {0};
    for (size_t i = 0; i < relation->key_count; i++) {
        if (relation->keys[i].selectable.count == 0)
            return (AstExprList){0};
        VECTOR_PUSH_IN(relation->builder->arena, &names, relation->keys[i].selectable.items[0]);
    }
    return names;
}

void relation_name_keys(Relation *relation, AstExprList keys)
{
    Arena *arena = relation->builder->arena;
    relation->keys = ARENA_ARRAY(arena, KeyFacts, keys.count);
    relation->key_count = keys.count;
    for (size_t i = 0; i < keys.count; i++) {
        relation->keys[i].equal = expr_list_of(arena, keys.items[i]);
        relation->keys[i].selectable = expr_list_of(arena, keys.items[i]);
    }
}

static bool reads_only_key(const Expr *expr, Schema row)
{
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (!reads_only_key(expr->operands[i], row))
            return false;
    }
    return expr->kind != EXPR_COLUMN || row.columns[expr->column].role == COLUMN_KEY;
}

/* Adds a projection that puts a key before all the row's columns, which become values. */
static PlanNode *prepend_key(Relation *relation, Schema key, const Expr *const *key_expressions)
{
    Arena *arena = relation->builder->arena;
    Schema input = relation->node->schema;
    size_t count = key.count + input.count;
    Column *columns = ARENA_ARRAY(arena, Column, count);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, count);
    bool *survives_deletion = ARENA_ARRAY(arena, bool, count);
    size_t *new_index = ARENA_ARRAY(arena, size_t, input.count);
    for (size_t i = 0; i < input.count; i++) {
        new_index[i] = key.count + i;
        columns[new_index[i]] =
            (Column){input.columns[i].name, input.columns[i].type, COLUMN_VALUE};
        expressions[new_index[i]] = expr_column(arena, input.columns[i].type, i);
    }
    for (size_t i = 0; i < key.count; i++) {
        columns[i] = key.columns[i];
        expressions[i] = key_expressions[i];
        survives_deletion[i] = reads_only_key(expressions[i], input);
        /* A column that the key repeats is read from the key, so that it travels only once. */
        if (expressions[i]->kind == EXPR_COLUMN)
            new_index[expressions[i]->column] = i;
    }
    for (size_t i = 0; i < relation->scope.columns.count; i++) {
        ScopeColumn *column = &relation->scope.columns.items[i];
        column->index = new_index[column->index];
    }
    PlanNode *node = relation_add_step(relation, PLAN_PROJECT);
    node->schema = (Schema){columns, count};
    node->project.expressions = expressions;
    node->project.survives_deletion = survives_deletion;
    return node;
}

static Status rekey(Relation *relation, AstExprList keys, const char *clause, bool keeps_window,
                    Error *err)
{
    Arena *arena = relation->builder->arena;
    if (keys.count > 0)
        TRY(limits_check_key_columns(keys.count, keys.items[0]->span, err));
    Typer typer = scope_typer(&relation->scope, clause);
    Column *columns = ARENA_ARRAY(arena, Column, keys.count);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        const AstExpr *key = keys.items[i];
        const char *text = ast_expr_text(arena, key);
        TRY(typer_check(&typer, key, &expressions[i], err));
        if (scope_list_contains(&relation->scope, (AstExprList){keys.items, i, i}, key))
            return error_at(err, key->span, "%s appears twice in %s", text, clause);
        if (expressions[i]->type->kind == TYPE_NULL)
            return error_at(err, key->span, "%s cannot be a key column in %s", text, clause);
        TRY(declare_check_key_type(text, expressions[i]->type, key->span, err));
        columns[i] = (Column){text, expressions[i]->type, COLUMN_KEY};
    }
    PlanNode *node = prepend_key(relation, (Schema){columns, keys.count}, expressions);
    node->project.changes_key = true;
    node->windowed = node->windowed && keeps_window;
    node->detail = keys.count > 0 ? arena_format(arena, "key by %s", expr_list_text(arena, keys))
                                  : "without a key";
    relation_name_keys(relation, keys);
    relation->placement.by_key = false;
    return STATUS_OK;
}

Status relation_rekey(Relation *relation, AstExprList keys, const char *clause, Error *err)
{
    return rekey(relation, keys, clause, true, err);
}

Status relation_rekey_without_window(Relation *relation, AstExprList keys, const char *clause,
                                     Error *err)
{
    return rekey(relation, keys, clause, false, err);
}

void relation_narrow(Relation *relation)
{
    if (relation->node->kind == PLAN_PROJECT || relation->node->kind == PLAN_REPARTITION)
        return;
    Arena *arena = relation->builder->arena;
    Schema key = schema_part(relation->node->schema, COLUMN_KEY);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, key.count);
    for (size_t i = 0; i < key.count; i++)
        expressions[i] = expr_column(arena, key.columns[i].type, i);
    prepend_key(relation, key, expressions);
}

void relation_repartition(Relation *relation, Placement wanted, bool keep_null_keys)
{
    if (relation->builder->purpose != PLAN_PERSISTENT)
        return;
    PlanNode *node = relation_add_step(relation, PLAN_REPARTITION);
    node->repartition.partitions = wanted.partitions;
    node->repartition.placement = wanted.format;
    node->repartition.keep_null_keys = keep_null_keys;
    relation->placement = wanted;
}

void relation_doubt_named_keys(Relation *relation)
{
    const FormatDef *format = relation->placement.format.format;
    if (relation->key_count > 1 && format != NULL && format->can_wrap)
        relation->placement = (Placement){.partitions = relation->placement.partitions};
}

bool relation_is_placed(const Relation *relation, Placement wanted)
{
    Placement actual = relation->placement;
    return actual.by_key && actual.partitions == wanted.partitions &&
           actual.format.format == wanted.format.format &&
           actual.format.delimiter == wanted.format.delimiter &&
           actual.format.nullable == wanted.format.nullable &&
           actual.format.unwrapped == wanted.format.unwrapped;
}

void relation_place_exactly(Relation *relation, Placement wanted, bool keep_null_keys)
{
    if (relation->builder->purpose != PLAN_PERSISTENT || relation_is_placed(relation, wanted))
        return;
    relation_narrow(relation);
    relation_repartition(relation, wanted, keep_null_keys);
}

void relation_place(Relation *relation, Placement wanted, bool keep_null_keys)
{
    if (wanted.format.format == NULL && relation->placement.by_key)
        wanted.format = relation->placement.format;
    relation_place_exactly(relation, wanted, keep_null_keys);
}

Placement relation_settle(Relation *relation)
{
    Placement by_key = {.partitions = relation->placement.partitions, .by_key = true};
    if (!relation->placement.by_key)
        relation_place_exactly(relation, by_key, false);
    return relation->placement;
}
