/* Makes a relation of a query's result, which an outer query then reads as it would a source. The
 * row is the key, the other selected columns, and the pseudocolumns that still have one meaning. */
#include "planner/clauses/subquery.h"

#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

#define NOT_A_KEY SIZE_MAX

typedef struct Key {
    size_t count;
    size_t *place_of; /* For each of the subquery's columns: its place in the key, or NOT_A_KEY. */
    bool windowed;
} Key;

static Status draft_branches(Subquery *subquery, const AstSelect *select, Error *err)
{
    subquery->branch_count = 1 + select->union_all.count;
    subquery->branches = ARENA_ARRAY(subquery->arena, Branch, subquery->branch_count);
    for (size_t i = 0; i < subquery->branch_count; i++) {
        Branch *branch = &subquery->branches[i];
        branch->written = i == 0 ? select : select->union_all.items[i - 1];
        TRY(draft_branch(subquery->builder, branch->written, &branch->draft, err));
        AstSelectItemList items = branch->draft.items;
        TRY(clause_check_items(&branch->draft.relation, items, &branch->expressions.items, err));
        branch->expressions.count = items.count;
        branch->expressions.capacity = items.count;
    }
    return STATUS_OK;
}

/* The first branch names the columns. */
static Status settle_columns(Subquery *subquery, NameIndex *names, Error *err)
{
    const Branch *first = &subquery->branches[0];
    AstSelectItemList items = first->draft.items;
    for (size_t i = 0; i < items.count; i++) {
        TRY(clause_check_item_name(subquery->arena, &items.items[i], names, err));
        Column column = {arena_copy_text(subquery->arena, items.items[i].alias.text),
                         first->expressions.items[i]->type, COLUMN_VALUE};
        VECTOR_PUSH_IN(subquery->arena, &subquery->columns, column);
    }
    if (subquery->branch_count > 1)
        TRY(union_match_branches(subquery, err));
    for (size_t i = 0; i < items.count; i++)
        TRY(clause_check_item_type(&items.items[i], subquery->columns.items[i].type, err));
    return STATUS_OK;
}

/* The key */

/* A table's side of a LEFT JOIN's key is not the key here, since it must be NULL if unmatched. */
static bool selects_key(const Branch *branch, size_t column, size_t key)
{
    const Relation *relation = &branch->draft.relation;
    const AstExpr *written = branch->draft.items.items[column].expr;
    if (written->kind == AST_COLUMN) {
        const ScopeColumn *named = scope_find(&relation->scope, written);
        if (named != NULL && named->access == SCOPE_READABLE)
            return named->index == key;
    }
    return scope_list_contains(&relation->scope, relation->keys[key].selectable, written);
}

static bool all_select_key(const Subquery *subquery, size_t column, size_t key)
{
    for (size_t i = 0; i < subquery->branch_count; i++) {
        if (!selects_key(&subquery->branches[i], column, key))
            return false;
    }
    return true;
}

static bool keys_are_alike(const Subquery *subquery)
{
    const Relation *first = &subquery->branches[0].draft.relation;
    for (size_t i = 1; i < subquery->branch_count; i++) {
        const Relation *other = &subquery->branches[i].draft.relation;
        if (other->key_count != first->key_count || other->window_kind != first->window_kind ||
            other->window_size_ms != first->window_size_ms)
            return false;
    }
    return true;
}

static Key no_key(const Subquery *subquery)
{
    Key key = {.place_of = ARENA_ARRAY(subquery->arena, size_t, subquery->columns.count)};
    for (size_t i = 0; i < subquery->columns.count; i++)
        key.place_of[i] = NOT_A_KEY;
    return key;
}

/* A stream keeps its key if all of it is selected. A table keeps its own anyway, with no name. */
static Key find_key(const Subquery *subquery)
{
    const Relation *first = &subquery->branches[0].draft.relation;
    Key key = no_key(subquery);
    if (!keys_are_alike(subquery))
        return key;
    for (; key.count < first->key_count; key.count++) {
        bool is_selected = false;
        for (size_t i = 0; i < subquery->columns.count; i++) {
            if (!all_select_key(subquery, i, key.count))
                continue;
            key.place_of[i] = key.count;
            is_selected = true;
        }
        if (!is_selected && !first->node->is_table)
            return no_key(subquery);
    }
    key.windowed = first->node->windowed;
    return key;
}

/* Pseudocolumns */

static bool is_window_bound(const char *name)
{
    PseudoColumn pseudo;
    return pseudo_column_find(name, &pseudo) && pseudo >= PSEUDO_WINDOWSTART;
}

static const ScopeColumn *find_pseudocolumn(const Branch *branch, const char *name)
{
    AstExpr reference = {.kind = AST_COLUMN, .name.text = name};
    const ScopeColumn *column = scope_find(&branch->draft.relation.scope, &reference);
    return column != NULL && column->access == SCOPE_READABLE ? column : NULL;
}

static void pass_pseudocolumn(Subquery *subquery, Column column)
{
    for (size_t i = 0; i < subquery->branch_count; i++) {
        if (find_pseudocolumn(&subquery->branches[i], column.name) == NULL)
            return;
    }
    VECTOR_PUSH_IN(subquery->arena, &subquery->columns, column);
    for (size_t i = 0; i < subquery->branch_count; i++) {
        Branch *branch = &subquery->branches[i];
        size_t index = find_pseudocolumn(branch, column.name)->index;
        VECTOR_PUSH_IN(subquery->arena, &branch->expressions,
                       expr_column(subquery->arena, column.type, index));
    }
}

static void pass_pseudocolumns(Subquery *subquery, const NameIndex *selected, bool windowed)
{
    const Scope *scope = &subquery->branches[0].draft.relation.scope;
    for (size_t i = 0; i < scope->columns.count; i++) {
        Column column = scope->columns.items[i].column;
        if (column.role == COLUMN_PSEUDO && name_index_find(selected, column.name) < 0 &&
            (windowed || !is_window_bound(column.name)))
            pass_pseudocolumn(subquery, column);
    }
}

/* The row */

static size_t place_in_key(const Subquery *subquery, Key key, size_t column)
{
    bool is_selected = subquery->columns.items[column].role == COLUMN_VALUE;
    return is_selected ? key.place_of[column] : NOT_A_KEY;
}

static bool reads_window_bound(const Expr *expr, Schema row)
{
    return expr->kind == EXPR_COLUMN && is_window_bound(row.columns[expr->column].name);
}

static Status project_branch(const Subquery *subquery, Branch *branch, Key key, Error *err)
{
    Arena *arena = subquery->arena;
    Relation *relation = &branch->draft.relation;
    Schema input = relation->node->schema;
    size_t most = key.count + subquery->columns.count;
    Column *columns = ARENA_ARRAY(arena, Column, most);
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, most);
    bool *survives_deletion = ARENA_ARRAY(arena, bool, most);
    size_t count = 0;
    for (; count < key.count; count++) {
        columns[count] = input.columns[count];
        expressions[count] = expr_column(arena, columns[count].type, count);
        survives_deletion[count] = true;
    }
    Typer typer = scope_typer(&relation->scope, "SELECT");
    for (size_t i = 0; i < subquery->columns.count; i++) {
        Column column = subquery->columns.items[i];
        size_t place = place_in_key(subquery, key, i);
        if (place != NOT_A_KEY) {
            columns[place] = (Column){column.name, column.type, COLUMN_KEY};
            relation->placement.by_key &= type_equal(column.type, expressions[place]->type);
            TRY(typing_convert(&typer, branch->written->span, column.type, &expressions[place],
                               err));
            continue;
        }
        columns[count] = column;
        expressions[count] = branch->expressions.items[i];
        survives_deletion[count] =
            column.role == COLUMN_PSEUDO || reads_window_bound(expressions[count], input);
        count++;
    }
    PlanNode *node = relation_add_step(relation, PLAN_PROJECT);
    node->schema = (Schema){columns, count};
    node->windowed = key.windowed;
    node->project.expressions = expressions;
    node->project.survives_deletion = survives_deletion;
    relation->key_count = key.count;
    relation->placement.by_key &= key.count > 0;
    return STATUS_OK;
}

/* No column has the role of a key in this scope, so that a star lists them as they were selected.
 */
static void enter_scope(const Subquery *subquery, Key key, const char *qualifier,
                        Relation *relation)
{
    Arena *arena = subquery->arena;
    relation->scope = (Scope){.arena = arena, .functions = relation->scope.functions};
    VECTOR_PUSH_IN(arena, &relation->scope.qualifiers, qualifier);
    const KeyFacts *inner_keys = relation->keys;
    relation->keys = ARENA_ARRAY(arena, KeyFacts, key.count);
    for (size_t i = 0; i < key.count; i++)
        relation->keys[i].is_constant = inner_keys[i].is_constant;
    if (!key.windowed) {
        relation->window_kind = WINDOW_NONE;
        relation->window_size_ms = 0;
    }
    size_t next_index = key.count;
    for (size_t i = 0; i < subquery->columns.count; i++) {
        size_t place = place_in_key(subquery, key, i);
        ScopeColumn column = {qualifier, subquery->columns.items[i], SCOPE_READABLE,
                              place != NOT_A_KEY ? place : next_index++};
        scope_add_column(&relation->scope, column);
        if (place == NOT_A_KEY)
            continue;
        const AstExpr *name = scope_qualified_reference(&relation->scope, &column);
        VECTOR_PUSH_IN(arena, &relation->keys[place].equal, name);
        VECTOR_PUSH_IN(arena, &relation->keys[place].selectable, name);
    }
}

Status clause_branches(PlanBuilder *builder, const AstSelect *select, const char *qualifier,
                       Relation *relation, Error *err)
{
    Subquery subquery = {.builder = builder, .arena = builder->arena};
    NameIndex names = {0};
    builder->depth++;
    TRY(clause_with_begin(builder, select, err));
    TRY(draft_branches(&subquery, select, err));
    TRY(clause_with_end(builder, select, err));
    builder->depth--;
    TRY(settle_columns(&subquery, &names, err));
    Key key = find_key(&subquery);
    pass_pseudocolumns(&subquery, &names, key.windowed);
    for (size_t i = 0; i < subquery.branch_count; i++)
        TRY(project_branch(&subquery, &subquery.branches[i], key, err));
    if (subquery.branch_count > 1)
        union_merge_branches(&subquery);
    *relation = subquery.branches[0].draft.relation;
    enter_scope(&subquery, key, qualifier, relation);
    return STATUS_OK;
}

Status clause_subquery(PlanBuilder *builder, const AstSelect *select, const char *qualifier,
                       Relation *relation, Error *err)
{
    if (select->limit.present)
        return refuse(err, select->limit.span, "Put it at the end of the whole query.",
                      "a subquery cannot have a LIMIT");
    if (select->order_by.count > 0)
        return refuse(err, select->order_by.items[0].expr->span, "Its rows pass on as they arrive.",
                      "a subquery cannot have an ORDER BY");
    return clause_branches(builder, select, qualifier, relation, err);
}
