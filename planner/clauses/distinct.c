/* DISTINCT ON (...) ... WITHIN: the rows take the ids for their key while they are compared, and
 * then their own again. */
#include "planner/clauses/clauses.h"
#include "planner/limits.h"
#include "planner/refusal.h"

static Status check_distinct(const Relation *relation, const AstSelect *select, Error *err)
{
    AstDuration within = select->distinct_within;
    if (select->distinct_on.count == 0)
        return refuse(err, within.span,
                      "Write SELECT DISTINCT ON (id) ..., or put a join's WITHIN before its ON.",
                      "WITHIN needs a DISTINCT ON");
    Span span = select->distinct_on.items[0]->span;
    if (relation->node->is_table)
        return refuse(err, span,
                      "A table has one row for each key already. For its updates, read "
                      "CHANGES(table).",
                      "DISTINCT ON applies only to streams");
    if (select->group_by.count > 0 ||
        scope_selected_calls(&relation->scope, select, FUNCTION_AGGREGATE).count > 0)
        return refuse(err, span,
                      "To aggregate the distinct rows, write FROM (SELECT DISTINCT ON ...) x.",
                      "DISTINCT ON cannot be combined with aggregates");
    if (!within.present)
        return refuse(err, span, "Say for how long ids are kept, as in FROM s WITHIN 1 HOUR.",
                      "DISTINCT ON needs a WITHIN");
    return limits_check_duration("WITHIN", within.ms, within.span, err);
}

static void add_distinct_step(Relation *relation, const AstSelect *select)
{
    relation_place(relation,
                   (Placement){.partitions = relation->placement.partitions, .by_key = true}, true);
    PlanNode *node = relation_add_step(relation, PLAN_DISTINCT);
    node->distinct.within_ms = select->distinct_within.ms;
    node->detail = expr_list_text(relation->builder->arena, select->distinct_on);
}

/* Lays the row out as it was before `rekeying`, which put the ids in front of it. */
static void restore_row(Relation *relation, const PlanNode *rekeying)
{
    Arena *arena = relation->builder->arena;
    Schema original = rekeying->inputs[0]->schema;
    size_t id_count = rekeying->schema.count - original.count;
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, original.count);
    for (size_t i = 0; i < original.count; i++)
        expressions[i] = expr_column(arena, original.columns[i].type, id_count + i);
    for (size_t i = 0; i < id_count; i++) {
        const Expr *id = rekeying->project.expressions[i];
        if (id->kind == EXPR_COLUMN)
            expressions[id->column] = expr_column(arena, id->type, i);
    }
    PlanNode *node = relation_add_step(relation, PLAN_PROJECT);
    node->schema = original;
    node->project.restores_key = true;
    node->project.expressions = expressions;
    node->project.survives_deletion = ARENA_ARRAY(arena, bool, original.count);
}

static Status compare_under_new_key(Relation *relation, const AstSelect *select, Error *err)
{
    Relation original = *relation;
    size_t column_count = relation->scope.columns.count;
    size_t *indexes = ARENA_ARRAY(relation->builder->arena, size_t, column_count);
    for (size_t i = 0; i < column_count; i++)
        indexes[i] = relation->scope.columns.items[i].index;

    TRY(relation_rekey(relation, select->distinct_on, "DISTINCT ON", err));
    /* The steps are the builder's own until the plan is finished. */
    PlanNode *rekeying = (PlanNode *)relation->node;
    rekeying->project.sets_key_aside = true;
    add_distinct_step(relation, select);
    restore_row(relation, rekeying);

    for (size_t i = 0; i < column_count; i++)
        relation->scope.columns.items[i].index = indexes[i];
    relation->keys = original.keys;
    relation->key_count = original.key_count;
    relation->placement = (Placement){.partitions = relation->placement.partitions};
    return STATUS_OK;
}

Status clause_distinct(Relation *relation, const AstSelect *select, Error *err)
{
    if (select->distinct_on.count == 0 && !select->distinct_within.present)
        return STATUS_OK;
    TRY(check_distinct(relation, select, err));
    if (!relation_is_keyed_by(relation, select->distinct_on))
        return compare_under_new_key(relation, select, err);
    add_distinct_step(relation, select);
    return STATUS_OK;
}
