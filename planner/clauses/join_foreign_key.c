/* A table joins a table by something other than its own key. Each left row travels to the right row
 * that it names and subscribes to it, and the answers travel back to the left row's partition. */
#include "parser/print.h"
#include "planner/clauses/join.h"
#include "planner/refusal.h"

/* The relation's key facts stay those of the primary key, which the join restores. */
static Status subscribe(Relation *left, AstExprList written, Error *err)
{
    Arena *arena = left->builder->arena;
    relation_narrow(left);
    Schema table = left->node->schema;
    size_t start = written.count + SUBSCRIPTION_COLUMN_COUNT;
    Column *columns = ARENA_ARRAY(arena, Column, start + table.count);
    const Expr **foreign_key = ARENA_ARRAY(arena, const Expr *, written.count);
    Typer typer = scope_typer(&left->scope, "JOIN ON");
    for (size_t i = 0; i < written.count; i++) {
        TRY(typer_check(&typer, written.items[i], &foreign_key[i], err));
        columns[i] =
            (Column){ast_expr_text(arena, written.items[i]), foreign_key[i]->type, COLUMN_KEY};
    }
    Column *subscription = columns + written.count;
    subscription[SUBSCRIPTION_VERSION] =
        (Column){"version", type_simple(TYPE_BIGINT), COLUMN_VALUE};
    subscription[SUBSCRIPTION_ACTION] = (Column){"action", type_simple(TYPE_INT), COLUMN_VALUE};
    for (size_t i = 0; i < table.count; i++)
        columns[start + i] = (Column){table.columns[i].name, table.columns[i].type, COLUMN_VALUE};

    PlanNode *node = relation_add_step(left, PLAN_SUBSCRIBE);
    node->schema = (Schema){columns, start + table.count};
    node->is_table = false;
    node->subscribe.foreign_key = foreign_key;
    node->subscribe.column_count = written.count;
    node->detail = arena_format(arena, "to %s", expr_list_text(arena, written));
    for (size_t i = 0; i < left->scope.columns.count; i++)
        left->scope.columns.items[i].index += start;
    return STATUS_OK;
}

static Status refuse_outer_join(const Join *join, Error *err)
{
    AstExprList key = relation_key_names(join->sides[JOIN_LEFT]);
    error_fill(err, ERROR_STATEMENT, join->written->span,
               "%s is a foreign key, which joins only by INNER or LEFT JOIN",
               expr_list_text(join->arena, join->keys[JOIN_LEFT]));
    if (key.count != join->keys[JOIN_LEFT].count)
        return error_hint(err,
                          "A RIGHT or FULL JOIN must be on the whole primary key of both tables.");
    return error_hint(err, "A RIGHT or FULL JOIN must be on the key, %s.",
                      expr_list_text(join->arena, key));
}

Status join_by_foreign_key(Join *join, Error *err)
{
    if (join->keeps_unmatched[JOIN_RIGHT])
        return refuse_outer_join(join, err);
    Relation *left = join->sides[JOIN_LEFT];
    Placement home = relation_settle(left);
    relation_expire_rows(left);
    TRY(subscribe(left, join->keys[JOIN_LEFT], err));
    /* A row whose foreign key is NULL needs its answer too. */
    relation_repartition(left, relation_settle(join->sides[JOIN_RIGHT]), true);
    join_store_table(join, JOIN_RIGHT);
    size_t foreign_key_count = join->keys[JOIN_LEFT].count;
    join_add_step(join, PLAN_FOREIGN_KEY_JOIN, foreign_key_count + SUBSCRIPTION_COLUMN_COUNT);
    relation_repartition(left, home, true);
    PlanNode *latest = relation_add_step(left, PLAN_LATEST_ANSWER);
    latest->is_table = true;
    latest->latest_answer.subscription_start = left->key_count + foreign_key_count;
    return STATUS_OK;
}
