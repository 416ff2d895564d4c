#include "runtime/task/wiring.h"

#include "runtime/operators/expiry.h"
#include "runtime/operators/operators.h"
#include "runtime/operators/window_follower.h"
#include "runtime/task/redecode.h"

static void wire(Task *task, const PlanNode *node, Operator *next);

static Store *store_of(const Task *task, const PlanNode *node)
{
    return state_store(task->state, (size_t)stage_find_store(task->stage, node));
}

/* Whether the node is under `top`, and its updates reach a stream on the way there. */
static bool reaches_stream(const PlanNode *top, const PlanNode *node, bool reached)
{
    reached = reached || top->kind == PLAN_CHANGES || top->kind == PLAN_STREAM_TABLE_JOIN;
    for (size_t i = 0; i < top->input_count; i++) {
        if (reaches_stream(top->inputs[i], node, reached))
            return true;
    }
    return reached && top == node;
}

/* `owner` is the join that the table belongs to, or else its own step. */
static StoredTable *table_of(Task *task, const PlanNode *node, const PlanNode *owner,
                             Operator *next)
{
    StoredTable *table = stored_operator_new(node, store_of(task, node), next, &task->context);
    table->never_holds = reaches_stream(plan_root(task->context.plan), node, false);
    window_follower_attach(table, owner);
    return table;
}

/* Where the table's rows are pushed. `writer` is the table itself, or a join's port. */
static Operator *way_into(Task *task, StoredTable *table, Operator *writer)
{
    const PlanNode *node = table->base.node;
    if (node->state_ttl_ms == 0)
        return writer;
    Store *index = state_store(task->state, (size_t)stage_find_store(task->stage, node) - 1);
    return expiry_new(table, index, writer, &task->context);
}

static Operator *lone_table_new(Task *task, const PlanNode *node, Operator *next)
{
    StoredTable *table = table_of(task, node, node, next);
    return way_into(task, table, &table->base);
}

static int64_t sum_offsets(const void *context)
{
    const Merge *merge = context;
    int64_t sum = 0;
    for (size_t i = 0; i < merge->input_count; i++) {
        int64_t offset = input_resume_offset(&merge->inputs[i]);
        sum += offset == LOG_NO_OFFSET ? 0 : offset;
    }
    return sum;
}

static JoinPorts join_new(Task *task, const PlanNode *node, Operator *next)
{
    OperatorContext *context = &task->context;
    if (node->kind == PLAN_STREAM_JOIN)
        return stream_join_new(node, store_of(task, node),
                               (InputProgress){sum_offsets, &task->merge}, next, context);
    StoredTable *right = table_of(task, node->inputs[JOIN_RIGHT], node, NULL);
    JoinPorts ports;
    if (node->kind == PLAN_STREAM_TABLE_JOIN) {
        ports = (JoinPorts){{stream_table_join_new(node, right, next, context), &right->base}};
    } else if (node->kind == PLAN_FOREIGN_KEY_JOIN) {
        ports = foreign_key_join_new(node, store_of(task, node), right, next, context);
    } else {
        StoredTable *left = table_of(task, node->inputs[JOIN_LEFT], node, NULL);
        ports = table_join_new(node, left, right, next, context);
        ports.sides[JOIN_LEFT] = way_into(task, left, ports.sides[JOIN_LEFT]);
    }
    ports.sides[JOIN_RIGHT] = way_into(task, right, ports.sides[JOIN_RIGHT]);
    return ports;
}

/* The right side goes first, so that a row that is on both finds itself there. */
static void wire_join(Task *task, const PlanNode *node, Operator *next)
{
    JoinPorts ports = join_new(task, node, next);
    for (size_t side = JOIN_SIDE_COUNT; side-- > 0;) {
        const PlanNode *input = node->inputs[side];
        wire(task, input->kind == PLAN_TABLE ? input->inputs[0] : input, ports.sides[side]);
    }
}

/* The step that takes the rows of `node`, if that is under `top`; else NULL. */
static const PlanNode *find_reader(const PlanNode *top, const PlanNode *node)
{
    const PlanNode *reader = NULL;
    for (size_t i = 0; i < top->input_count && reader == NULL; i++)
        reader = top->inputs[i] == node ? top : find_reader(top->inputs[i], node);
    return reader;
}

static Operator *sender_new(Task *task, const PlanNode *node)
{
    OperatorContext *context = &task->context;
    const Stage *stage = task->stage;
    const StageOutput *output = stage_find_output(stage, node);
    Operator *op =
        repartition_new(node, (PackSender){task->partition, stage->task_count}, output->sends_marks,
                        &task->outbox, outbox_find_topic(&task->outbox, output->topic), context);
    const PlanNode *reader = find_reader(plan_root(context->plan), node);
    if (node->repartition.partial.count > 0)
        return combiner_new(reader, &task->environment->runtime->spare_combining_bytes, op,
                            context);
    bool regroups_table = node->is_table && reader != NULL && reader->kind == PLAN_AGGREGATE;
    return regroups_table ? argument_check_new(reader, op, context) : op;
}

static Entrance *find_entrance(const Task *task, const PlanNode *node)
{
    for (size_t i = 0; i < task->entrances.count; i++) {
        Entrance *entrance = &task->entrances.items[i];
        if (entrance->node == node || plan_nodes_read_alike(entrance->node, node))
            return entrance;
    }
    return NULL;
}

/* Whether the node's topic is decoded for another source than its own. */
static bool is_second_source(const Stage *stage, const PlanNode *node)
{
    for (size_t i = 0; i < stage->inputs.count; i++) {
        const PlanNode *decoded = stage->inputs.items[i].node;
        if (plan_nodes_read_alike(decoded, node))
            return decoded->source.source != node->source.source;
    }
    return false;
}

static void add_entrance(Task *task, const PlanNode *node, Operator *next)
{
    if (is_second_source(task->stage, node))
        next = redecode_new(node, task->environment->runtime->schemas, next, &task->context);
    Entrance *shared = find_entrance(task, node);
    if (shared != NULL)
        shared->first_operator = tee_new(node, shared->first_operator, next, &task->context);
    else
        VECTOR_PUSH_IN(&task->context.arena, &task->entrances, (Entrance){node, next});
}

/* Makes the operators from `node` back to the inputs, feeding `next`. */
static void wire(Task *task, const PlanNode *node, Operator *next)
{
    OperatorContext *context = &task->context;
    Operator *op;
    if (stage_reads(task->stage, node)) {
        add_entrance(task, node, next);
        return;
    }
    if (plan_node_is_join(node)) {
        wire_join(task, node, next);
        return;
    }
    switch (node->kind) {
    case PLAN_UNION:
        wire(task, node->inputs[0], next);
        wire(task, node->inputs[1], next);
        return;
    case PLAN_TABLE:
    case PLAN_AGGREGATE:
        op = lone_table_new(task, node, next);
        break;
    case PLAN_DISTINCT:
        op = distinct_new(node, store_of(task, node), next, context);
        break;
    case PLAN_PROCESSOR:
        op = processor_new(node, store_of(task, node), (InputProgress){sum_offsets, &task->merge},
                           next, context);
        break;
    case PLAN_SUBSCRIBE:
        op = subscribe_new(node, store_of(task, node), next, context);
        break;
    case PLAN_LATEST_ANSWER:
        op = latest_answer_new(node, store_of(task, node), next, context);
        break;
    case PLAN_REPARTITION:
        op = sender_new(task, node);
        break;
    case PLAN_SINK:
        op = sink_new(node, &task->outbox, &task->router, context);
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

void task_wire_inputs(Task *task)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        Input *input = &task->merge.inputs[i];
        input->first_operator = find_entrance(task, input->layout->node)->first_operator;
    }
}

void task_wire_operators(Task *task)
{
    for (size_t i = 0; i < task->stage->steps->roots.count; i++)
        wire(task, task->stage->steps->roots.items[i], NULL);
    for (size_t i = 0; task->stage->has_expiry && i < task->entrances.count; i++) {
        Entrance *entrance = &task->entrances.items[i];
        entrance->first_operator =
            expiry_ticker_new(entrance->node, entrance->first_operator, &task->context);
    }
    task_wire_inputs(task);
}
