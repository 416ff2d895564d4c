/* A table joins a table by something other than its own key. Each left row travels to the right row
 * that it names and subscribes to it, and the answers travel back to the left row's partition. */
#include "parser/print.h"
#include "planner/clauses/join.h"
#include "planner/refusal.h"

static Schema subscription_schema(Arena *arena, Column foreign_key, Schema table)
{
    size_t count = SUBSCRIPTION_COLUMN_COUNT + table.count;
    Column *columns = ARENA_ARRAY(arena, Column, count);
    columns[SUBSCRIPTION_FOREIGN_KEY] = foreign_key;
    columns[SUBSCRIPTION_VERSION] = (Column){"version", type_simple(TYPE_BIGINT), COLUMN_VALUE};
    columns[SUBSCRIPTION_ACTION] = (Column){"action", type_simple(TYPE_INT), COLUMN_VALUE};
    for (size_t i = 0; i < table.count; i++)
        columns[SUBSCRIPTION_COLUMN_COUNT + i] =
            (Column){table.columns[i].name, table.columns[i].type, COLUMN_VALUE};
    return (Schema){columns, count};
}

/* The relation's key facts stay those of the primary key, which the join restores. */
static Status subscribe(Relation *left, const AstExpr *written, Error *err)
{
    Arena *arena = left->builder->arena;
    relation_narrow(left);
    Typer typer = scope_typer(&left->scope, "JOIN ON");
    const Expr *foreign_key;
    TRY(typer_check(&typer, written, &foreign_key, err));
    Column key = {ast_expr_text(arena, written), foreign_key->type, COLUMN_KEY};
    PlanNode *node = relation_add_step(left, PLAN_SUBSCRIBE);
    node->schema = subscription_schema(arena, key, node->schema);
    node->is_table = false;
    node->subscribe.foreign_key = foreign_key;
    node->detail = arena_format(arena, "to %s", key.name);
    for (size_t i = 0; i < left->scope.columns.count; i++)
        left->scope.columns.items[i].index += SUBSCRIPTION_COLUMN_COUNT;
    return STATUS_OK;
}

static Status refuse_outer_join(const Join *join, Error *err)
{
    const Relation *left = join->sides[JOIN_LEFT];
    error_fill(err, ERROR_STATEMENT, join->written->span,
               "%s is a foreign key, which joins only by INNER or LEFT JOIN",
               ast_expr_text(join->arena, join->keys[JOIN_LEFT]));
    if (left->key_count != 1 || left->keys[0].selectable.count == 0)
        return STATUS_ERROR;
    return error_hint(err, "A RIGHT or FULL JOIN must be on the key, %s.",
                      ast_expr_text(join->arena, left->keys[0].selectable.items[0]));
}

Status join_by_foreign_key(Join *join, Error *err)
{
    if (join->keeps_unmatched[JOIN_RIGHT])
        return refuse_outer_join(join, err);
    Relation *left = join->sides[JOIN_LEFT];
    Placement home = relation_settle(left);
    TRY(subscribe(left, join->keys[JOIN_LEFT], err));
    /* A row whose foreign key is NULL needs its answer too. */
    relation_repartition(left, relation_settle(join->sides[JOIN_RIGHT]), true);
    join_store_table(join, JOIN_RIGHT);
    join_add_step(join, PLAN_FOREIGN_KEY_JOIN, SUBSCRIPTION_COLUMN_COUNT);
    relation_repartition(left, home, true);
    relation_add_step(left, PLAN_LATEST_ANSWER)->is_table = true;
    return STATUS_OK;
}
