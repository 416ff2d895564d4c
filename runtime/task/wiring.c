#include "runtime/task/wiring.h"

#include "runtime/operators/operators.h"

static void wire(Task *task, const PlanNode *node, Operator *next);

static StoredTable *wire_stored(Task *task, const PlanNode *node, Operator *next)
{
    Store *store = state_store(task->state, (size_t)stage_find_store(task->stage, node));
    StoredTable *table = stored_operator_new(node, store, next, &task->context);
    wire(task, node->inputs[0], &table->base);
    return table;
}

static void wire_inputs(Task *task, const PlanNode *node, Operator *next)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        Input *input = &task->merge.inputs[i];
        if (input->layout->node == node)
            input->first_operator = next;
    }
}

/* Makes the operators from `node` back to the inputs, feeding `next`. */
static void wire(Task *task, const PlanNode *node, Operator *next)
{
    OperatorContext *context = &task->context;
    const Stage *stage = task->stage;
    Operator *op;
    if (node->kind == PLAN_SOURCE || (node->kind == PLAN_REPARTITION && node != stage->root)) {
        wire_inputs(task, node, next);
        return;
    }
    if (plan_node_has_store(node)) {
        wire_stored(task, node, next);
        return;
    }
    switch (node->kind) {
    case PLAN_STREAM_TABLE_JOIN:
        op = stream_table_join_new(node, wire_stored(task, node->inputs[1], NULL), next, context);
        break;
    case PLAN_REPARTITION:
        op = repartition_new(node, (PackSender){task->partition, stage->task_count},
                             stage->sends_marks, &task->outbox, context);
        break;
    case PLAN_SINK:
        op = sink_new(node, &task->outbox, context);
        break;
    case PLAN_OUTPUT:
        op = output_new(node, &task->environment->options->receiver, context);
        break;
    default:
        op = stateless_operator_new(node, next, context);
        break;
    }
    wire(task, node->inputs[0], op);
}

void task_wire_operators(Task *task)
{
    wire(task, task->stage->root, NULL);
}
