#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

Status clause_table_functions(Relation *relation, const AstSelect *select, Error *err)
{
    Arena *arena = relation->builder->arena;
    Scope *scope = &relation->scope;
    AstExprList calls = scope_selected_calls(scope, select, FUNCTION_TABLE);
    if (calls.count == 0)
        return STATUS_OK;
    const AstExpr *first = calls.items[0];
    if (relation->node->is_table)
        return refuse(err, first->span, "A table has only one row for each key.",
                      "the table function %s applies only to streams", first->name.text);
    if (select->group_by.count > 0 ||
        scope_selected_calls(scope, select, FUNCTION_AGGREGATE).count > 0)
        return refuse(err, first->span, "Write its rows to a stream, and aggregate that.",
                      "the table function %s cannot be combined with an aggregation",
                      first->name.text);
    const BoundCall *bound;
    TRY(scope_bind_calls(scope, calls, &bound, err));

    size_t count = relation->node->schema.count;
    Column *columns = relation_copy_columns(relation, calls.count);
    for (size_t i = 0; i < calls.count; i++, count++) {
        const Type *type = bound[i].result;
        columns[count] = (Column){ast_expr_text(arena, calls.items[i]), type, COLUMN_PSEUDO};
        scope_add_result(scope, calls.items[i], expr_column(arena, type, count));
    }
    PlanNode *node = relation_add_step(relation, PLAN_EXPLODE);
    node->schema = (Schema){columns, count};
    node->explode.calls = bound;
    node->explode.call_count = calls.count;
    node->detail = expr_list_text(arena, calls);
    return STATUS_OK;
}
