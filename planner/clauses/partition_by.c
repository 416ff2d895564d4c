#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

/* Whether these are the key columns themselves. A table's side of a LEFT JOIN's key is not. */
static bool are_key_columns(const Relation *relation, AstExprList keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        const AstExpr *key = keys.items[i];
        const ScopeColumn *column =
            key->kind == AST_COLUMN ? scope_find(&relation->scope, key) : NULL;
        if (column == NULL || column->index != i)
            return false;
    }
    return keys.count == relation->key_count;
}

/* It adds no repartition: the sink places rows by their key, and so does a later GROUP BY. */
Status clause_partition_by(Relation *relation, const AstSelect *select, Error *err)
{
    AstExprList keys = select->partition_by;
    if (keys.count == 0)
        return STATUS_OK;
    Span span = keys.items[0]->span;
    if (relation->node->is_table)
        return refuse(err, span, "A table's rows are identified by its primary key.",
                      "PARTITION BY applies only to streams");
    if (keys.count == 1 && keys.items[0]->kind == AST_NULL) {
        if (relation->node->windowed)
            return error_at(err, span, "a windowed stream needs a key column");
        keys.count = 0;
    }
    if (!are_key_columns(relation, keys))
        return relation_rekey(relation, keys, "PARTITION BY", err);
    relation_name_keys(relation, keys);
    return STATUS_OK;
}
