/* name(stream, arguments) in FROM: a plug-in's processor. Its arguments are expressions over the
 * stream's row. The result has the stream's key, and the fields of what the processor returns. */
#include "base/suggest.h"
#include "planner/clauses/clauses.h"
#include "planner/declared.h"
#include "planner/limits.h"
#include "planner/refusal.h"

static Status check_is_processor(const FunctionTable *table, AstName name, Error *err)
{
    const FunctionDef *function = function_table_find(table, name.text);
    if (function != NULL && function->kind == FUNCTION_PROCESSOR)
        return STATUS_OK;
    if (function != NULL)
        return refuse(err, name.span, "Call it in the SELECT.",
                      "%s is a function, but no processor, so it cannot be used in FROM",
                      function->name);
    Suggestion suggestion = {.typed = name.text};
    suggestion_offer(&suggestion, "CHANGES");
    for (size_t i = 0; i < table->declared.count; i++) {
        if (table->declared.items[i]->kind == FUNCTION_PROCESSOR)
            suggestion_offer(&suggestion, table->declared.items[i]->name);
    }
    error_fill(err, ERROR_STATEMENT, name.span, "unknown processor %s", name.text);
    error_fill_hint(err, "Processors come from the plug-ins in the server's --extension-dir.");
    return suggestion_hint(&suggestion, err);
}

static Status check_input(const Relation *relation, const AstRelation *call, Error *err)
{
    if (relation->node->is_table)
        return refuse(err, call->input->span, "CHANGES(table) gives its updates as a stream.",
                      "%s takes a stream, but this is a table", call->name.text);
    if (relation->node->windowed)
        return refuse(err, call->input->span,
                      "Give it a subquery that leaves the key out of its SELECT.",
                      "%s cannot take a stream whose keys carry a window", call->name.text);
    return STATUS_OK;
}

static Status add_column(Scope *scope, ScopeColumn column, const AstRelation *call, Error *err)
{
    PseudoColumn pseudo;
    const char *name = column.column.name;
    if (pseudo_column_find(name, &pseudo))
        return refuse(err, call->span, "Rename the field in the plug-in.",
                      "%s returns a field named %s, which is a pseudocolumn", call->name.text,
                      name);
    if (name_index_find(&scope->column_index, name) >= 0)
        return refuse(err, call->span, "Give the key another name, in a subquery.",
                      "%s returns a field named %s, which is also the name of the stream's key",
                      call->name.text, name);
    scope_add_column(scope, column);
    return STATUS_OK;
}

/* The key's columns keep their names and places, so what is known of the key stays true. */
static Status enter_scope(Relation *relation, const AstRelation *call, Schema row, Error *err)
{
    Scope before = relation->scope;
    Scope *scope = &relation->scope;
    *scope = (Scope){
        .arena = before.arena, .functions = before.functions, .qualifiers = before.qualifiers};
    for (size_t i = 0; i < before.columns.count; i++) {
        if (before.columns.items[i].index < relation->key_count)
            scope_add_column(scope, before.columns.items[i]);
    }
    const char *qualifier = scope->qualifiers.items[0];
    size_t end = row.count - PROCESSOR_PSEUDO_COUNT;
    for (size_t i = relation->key_count; i < end; i++)
        TRY(add_column(scope, (ScopeColumn){qualifier, row.columns[i], SCOPE_READABLE, i}, call,
                       err));
    size_t rowtime = end + PROCESSOR_ROWTIME;
    scope_add_column(scope,
                     (ScopeColumn){qualifier, row.columns[rowtime], SCOPE_READABLE, rowtime});
    return STATUS_OK;
}

static Schema result_row(const Relation *relation, const Type *result)
{
    size_t key_count = relation->key_count;
    Column *columns = relation_copy_columns(relation, result->field_count + PROCESSOR_PSEUDO_COUNT);
    for (size_t i = 0; i < result->field_count; i++)
        columns[key_count + i] =
            (Column){result->fields[i].name, result->fields[i].type, COLUMN_VALUE};
    Column *pseudo = columns + key_count + result->field_count;
    pseudo[PROCESSOR_ROWTIME] = pseudo_column(PSEUDO_ROWTIME);
    pseudo[PROCESSOR_TIMER] = (Column){"TIMER", type_simple(TYPE_STRING), COLUMN_PSEUDO};
    return (Schema){columns, key_count + result->field_count + PROCESSOR_PSEUDO_COUNT};
}

Status clause_processor(Relation *relation, const AstRelation *call, Error *err)
{
    Arena *arena = relation->builder->arena;
    TRY(check_is_processor(relation->scope.functions, call->name, err));
    TRY(check_input(relation, call, err));
    if (relation->key_count > 0)
        relation_place(relation,
                       (Placement){.partitions = relation->placement.partitions, .by_key = true},
                       true);

    AstExpr *written = ARENA_NEW(arena, AstExpr);
    *written = (AstExpr){
        .kind = AST_CALL, .span = call->span, .name = call->name, .operands = call->arguments};
    const BoundCall *bound;
    TRY(scope_bind_calls(&relation->scope, expr_list_of(arena, written), &bound, err));
    Schema row = result_row(relation, bound->result);
    TRY(limits_check_row(row, call->span, err));
    PlanNode *node = relation_add_step(relation, PLAN_PROCESSOR);
    node->schema = row;
    node->processor.call = bound;
    node->detail = expr_list_text(arena, expr_list_of(arena, written));
    return enter_scope(relation, call, row, err);
}
