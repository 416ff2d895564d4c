/* UNION ALL: the rows of several streams as one. */
#include "planner/clauses/subquery.h"
#include "planner/refusal.h"

static Status check_branch(const Subquery *subquery, const Branch *branch, Error *err)
{
    Span span = branch->draft.items.items[0].span;
    if (branch->draft.relation.node->is_table)
        return refuse(err, span,
                      "Read a table's updates with CHANGES(t). To aggregate the merged rows, put "
                      "the UNION ALL in a subquery.",
                      "UNION ALL merges streams, but this SELECT gives a table");
    size_t count = branch->expressions.count;
    if (count != subquery->columns.count)
        return refuse(err, span, "Columns are matched by position. Select NULL for a missing one.",
                      "this SELECT has %zu column%s, but the first of its UNION ALL has %zu", count,
                      count == 1 ? "" : "s", subquery->columns.count);
    return STATUS_OK;
}

static Status widen_column(Subquery *subquery, size_t index, Error *err)
{
    Arena *arena = subquery->arena;
    Column *column = &subquery->columns.items[index];
    for (size_t i = 1; i < subquery->branch_count; i++) {
        const Branch *branch = &subquery->branches[i];
        const Type *type = branch->expressions.items[index]->type;
        const Type *common = typing_common_type(arena, column->type, type);
        if (common == NULL)
            return refuse(err, branch->draft.items.items[index].span,
                          "Columns are matched by position. Reorder them, or CAST one.",
                          "the column %s of a UNION ALL is %s here, but %s before", column->name,
                          type_text(arena, type), type_text(arena, column->type));
        column->type = common;
    }
    for (size_t i = 0; i < subquery->branch_count; i++) {
        Branch *branch = &subquery->branches[i];
        Typer typer = scope_typer(&branch->draft.relation.scope, "SELECT");
        TRY(typing_convert(&typer, branch->draft.items.items[index].span, column->type,
                           &branch->expressions.items[index], err));
    }
    return STATUS_OK;
}

Status union_match_branches(Subquery *subquery, Error *err)
{
    for (size_t i = 0; i < subquery->branch_count; i++)
        TRY(check_branch(subquery, &subquery->branches[i], err));
    for (size_t i = 0; i < subquery->columns.count; i++)
        TRY(widen_column(subquery, i, err));
    return STATUS_OK;
}

static Placement widest_placement(const Subquery *subquery)
{
    Placement widest = {0};
    for (size_t i = 0; i < subquery->branch_count; i++) {
        if (subquery->branches[i].draft.relation.placement.partitions > widest.partitions)
            widest = subquery->branches[i].draft.relation.placement;
    }
    return widest;
}

/* One task reads the same partition of every branch, so those with fewer partitions move. */
void union_merge_branches(Subquery *subquery)
{
    for (size_t i = 0; i < subquery->branch_count; i++)
        relation_doubt_named_keys(&subquery->branches[i].draft.relation);
    Relation *result = &subquery->branches[0].draft.relation;
    Placement wanted = widest_placement(subquery);
    if (!wanted.by_key)
        wanted = (Placement){.partitions = wanted.partitions, .by_key = result->key_count > 0};
    bool by_key = true;
    for (size_t i = 0; i < subquery->branch_count; i++) {
        Relation *branch = &subquery->branches[i].draft.relation;
        if (branch->placement.partitions != wanted.partitions)
            relation_repartition(branch, wanted, true);
        by_key = by_key && relation_is_placed(branch, wanted);
        if (i == 0)
            continue;
        PlanNode *node = relation_add_step(result, PLAN_UNION);
        node->inputs[node->input_count++] = branch->node;
    }
    result->placement.by_key = by_key;
}
