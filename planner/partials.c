#include "planner/partials.h"

Schema partials_append_states(Arena *arena, Schema front, const PlanNode *aggregate)
{
    VECTOR(Column) columns = {0};
    for (size_t i = 0; i < front.count; i++)
        VECTOR_PUSH_IN(arena, &columns, front.columns[i]);
    for (size_t i = 0; i < aggregate->aggregate.call_count; i++) {
        const BoundCall *call = &aggregate->aggregate.calls[i];
        for (size_t part = 0; part < call->state_count; part++)
            VECTOR_PUSH_IN(arena, &columns,
                           (Column){.name = call->function->name, .type = call->state_types[part]});
    }
    return (Schema){columns.items, columns.count};
}

static bool has_small_state(const BoundCall *call)
{
    for (size_t part = 0; part < call->state_count; part++) {
        const Type *type = call->state_types[part];
        if (type->kind == TYPE_STRING || type->kind == TYPE_BYTES || type->levels_inside > 0)
            return false;
    }
    return true;
}

/* A partial row is taken whole. If its sender had been idle, it could span a session that has been
 * emitted as final. */
static bool window_takes_partial_rows(const PlanWindow *window)
{
    return window->kind != WINDOW_SLIDING &&
           !(window->kind == WINDOW_SESSION && window->emit_final);
}

static bool takes_partial_rows(const PlanNode *node)
{
    const PlanNode *input = node->inputs[0];
    if (node->kind != PLAN_AGGREGATE || !window_takes_partial_rows(&node->aggregate.window) ||
        node->state_ttl_ms > 0 || input->kind != PLAN_REPARTITION || input->is_table ||
        input->windowed || input->repartition.keep_null_keys)
        return false;
    for (size_t i = 0; i < node->aggregate.call_count; i++) {
        const BoundCall *call = &node->aggregate.calls[i];
        if (call->is_distinct || !call->aggregate->ignores_order || !has_small_state(call))
            return false;
    }
    return true;
}

/* Under a join, a union or a table's changes, each update counts, and so does when it comes. */
const PlanNode *partials_allow(Arena *arena, const PlanNode *root)
{
    if (root->input_count != 1 || root->kind == PLAN_CHANGES)
        return root;
    PlanNode *copy = plan_node_copy(arena, root);
    copy->inputs[0] = partials_allow(arena, root->inputs[0]);
    if (takes_partial_rows(copy)) {
        PlanNode *repartition = plan_node_copy(arena, copy->inputs[0]);
        repartition->repartition.partial =
            partials_append_states(arena, schema_part(repartition->schema, COLUMN_KEY), copy);
        copy->inputs[0] = repartition;
    }
    return copy;
}
