#include "runtime/broadcast/listener.h"

#include "runtime/broadcast/offsets.h"
#include "runtime/operators/operators.h"
#include "runtime/resources.h"

struct Listener {
    Runtime *runtime;
    QueryOptions options;
    Job job;
    Subscription subscription;
    OperatorContext context;
    Operator *first_operator;
    Origin origin;
    Offsets next_offsets; /* It passes over the rows before these. */
    Query *own_query;     /* Once it has fallen behind. */
    bool has_ended;
};

static bool is_stateless(const PlanNode *node)
{
    return node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT || node->kind == PLAN_EXPLODE;
}

bool listener_can_run(const QueryOptions *options)
{
    const Plan *plan = options->plan;
    const PlanNode *node = plan_root(plan)->inputs[0];
    while (is_stateless(node))
        node = node->inputs[0];
    const ErrorPolicies *errors = &options->errors;
    return query_may_share_consumer(options) && node->kind == PLAN_SOURCE &&
           !plan_source_has_topic_column(node) && !node->source.source->fails_on_bad_timestamp &&
           errors->on[FAULT_DESERIALIZATION] != POLICY_FAIL &&
           errors->on[FAULT_PROCESSING] == POLICY_NULL && errors->retry_attempts == 0;
}

static void end(Listener *listener, const Error *failure)
{
    const RowReceiver *receiver = &listener->options.receiver;
    listener->has_ended = true;
    subscription_cancel(&listener->subscription);
    receiver->ended(receiver->context, failure);
}

static Status hear(Listener *listener, const RingRow *heard, Error *err)
{
    const Source *source = listener->options.plan->sources[0];
    const Value *pseudo = heard->columns + source->schema.count;
    Origin *origin = &listener->origin;
    origin->partition = (int32_t)pseudo[PSEUDO_ROWPARTITION].integer;
    origin->offset = pseudo[PSEUDO_ROWOFFSET].integer;
    int64_t *next = offsets_of(&listener->next_offsets, origin->partition);
    if (origin->offset < *next && !heard->rewound)
        return STATUS_OK;
    *next = origin->offset + 1;

    Row row = {.columns = heard->columns,
               .timestamp_ms = pseudo[PSEUDO_ROWTIME].integer,
               .no_value = heard->deleted};
    if (source->window_kind != WINDOW_NONE)
        row.window = (Window){pseudo[PSEUDO_WINDOWSTART].integer, pseudo[PSEUDO_WINDOWEND].integer};
    arena_reset(&listener->context.scratch);
    return operator_push(listener->first_operator, &row, err);
}

static Status start_own_query(Listener *listener, Error *err)
{
    subscription_cancel(&listener->subscription);
    const Offsets *offsets = &listener->next_offsets;
    const char *topic = listener->options.plan->sources[0]->topic;
    LogPosition *starts = ARENA_ARRAY(&listener->context.arena, LogPosition, offsets->count);
    for (size_t i = 0; i < offsets->count; i++)
        starts[i] = (LogPosition){topic, (int32_t)i, offsets->items[i], NULL};
    QueryOptions options = listener->options;
    options.start_positions = starts;
    options.start_position_count = offsets->count;
    LOG_INFO("query %s fell behind the others on its source, and goes on alone", options.id);
    return query_start(listener->runtime, &options, &listener->own_query, err);
}

static Status hear_run(Listener *listener, uint64_t position, Error *err)
{
    RingRun run;
    if (!ring_take(listener->subscription.ring, position, &run))
        return start_own_query(listener, err);
    OperatorContext *context = &listener->context;
    context->receiver_is_full = false;
    Status status = STATUS_OK;
    size_t count = 0;
    while (count < run.count && status == STATUS_OK && !context->receiver_is_full)
        status = hear(listener, &run.rows[count++], err);
    if (operators_end_turn(context, err) != STATUS_OK)
        status = STATUS_ERROR;
    ring_release(&run);
    subscription_advance(&listener->subscription, position + count);
    return status;
}

static bool take_turn(void *context)
{
    Listener *listener = context;
    const RowReceiver *receiver = &listener->options.receiver;
    if (listener->has_ended || receiver->congested(receiver->context))
        return false;
    if (listener->own_query != NULL) {
        query_resume_output(listener->own_query);
        return false;
    }

    Subscription *subscription = &listener->subscription;
    const Error *failure;
    bool is_last_call = subscription_has_ended(subscription, &failure);
    uint64_t position = atomic_load(&subscription->position);
    if (position == ring_end(subscription->ring)) {
        if (is_last_call)
            end(listener, failure);
        return false;
    }
    Error err;
    if (hear_run(listener, position, &err) != STATUS_OK)
        end(listener, &err);
    return is_last_call || atomic_load(&subscription->position) < ring_end(subscription->ring);
}

static void wire(Listener *listener)
{
    const Plan *plan = listener->options.plan;
    OperatorContext *context = &listener->context;
    operator_context_init(context, listener->options.id, plan);
    context->origin = &listener->origin;
    context->processing_log = runtime_processing_log(listener->runtime, plan);
    const PlanNode *node = plan_root(plan);
    Operator *next = output_new(node, &listener->options.receiver, context);
    for (node = node->inputs[0]; is_stateless(node); node = node->inputs[0])
        next = stateless_operator_new(node, next, context);
    listener->first_operator = next;
}

static void free_parts(Listener *listener)
{
    operator_context_free(&listener->context);
    VECTOR_FREE(&listener->next_offsets);
    free(listener);
}

Status listener_start(Runtime *runtime, Broadcasts *broadcasts, const QueryOptions *options,
                      Listener **started, Error *err)
{
    Listener *listener = MEMORY_NEW(Listener);
    listener->runtime = runtime;
    listener->options = *options;
    listener->options.errors.dead_letter_topic = NULL; /* A push query has no use for it. */
    listener->job = (Job){.pool = runtime->pool, .take_turn = take_turn, .context = listener};
    listener->subscription.waker = job_waker(&listener->job);
    offsets_set(&listener->next_offsets, options->start_positions, options->start_position_count);
    wire(listener);
    if (subscription_begin(&listener->subscription, broadcasts, options, err) != STATUS_OK) {
        free_parts(listener);
        return STATUS_ERROR;
    }
    *started = listener;
    return STATUS_OK;
}

void listener_resume_output(Listener *listener)
{
    job_wake(&listener->job);
}

void listener_free(Listener *listener)
{
    job_cancel(&listener->job);
    subscription_release(&listener->subscription);
    if (listener->own_query != NULL)
        query_free(listener->own_query);
    free_parts(listener);
}
