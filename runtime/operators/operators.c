#include "runtime/operators/operators.h"

#include "base/check.h"

Operator *stateless_operator_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    switch (node->kind) {
    case PLAN_FILTER:
        return filter_new(node, next, context);
    case PLAN_PROJECT:
        return project_new(node, next, context);
    case PLAN_CHANGES:
        return changes_new(node, next, context);
    case PLAN_EXPLODE:
        return explode_new(node, next, context);
    case PLAN_GLOBAL_JOIN:
        return global_join_new(node, next, context);
    default:
        UNREACHABLE();
    }
}

StoredTable *stored_operator_new(const PlanNode *node, Store *store, Operator *next,
                                 OperatorContext *context)
{
    switch (node->kind) {
    case PLAN_TABLE:
        return table_new(node, store, next, context);
    case PLAN_AGGREGATE:
        return aggregate_new(node, store, next, context);
    default:
        UNREACHABLE();
    }
}
