/* processor.c: runs a plug-in's processor on each row of a stream, and fires its timers.
 *
 * Like a join of streams it has a stream time of its own, so that what its timers emit is not late
 * for the steps after it. A timer that is due becomes a row, and is pushed to a port that calls the
 * plug-in. So the guard can undo that call, and a dead letter can bring the timer back. */
#include "base/clock.h"
#include "base/saturating.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/operators.h"
#include "runtime/plugins/call.h"
#include "runtime/plugins/keyed_state.h"

enum {
    MOST_WALL_CLOCK_TIMERS_PER_SEAL = 100000, /* Bounds the size of one commit. */
    PAUSED_CHECK_MS = 500,
};

static const char *const clock_names[] = {
    [TIMER_STREAM_TIME] = "stream time",
    [TIMER_WALL_CLOCK] = "wall clock",
};

typedef struct Processor {
    Operator base; /* Its `next` is the port for timers. */
    Operator *downstream;
    const BoundCall *bound;
    EvalList arguments;
    Schema key;
    size_t first_pseudo;
    JoinClock clock;
    KeyedState state;
    Buffer owner;
    Value *columns;
    Value *timer_columns;
    Arena timer_arena;
} Processor;

typedef struct TimerPort {
    Operator base;
    Processor *processor;
} TimerPort;

/* Calls */

static PluginCall begin_call(Processor *processor, const Row *row)
{
    processor->owner.length = 0;
    binary_key_encode(&processor->owner, processor->key, row->columns);
    keyed_state_begin(&processor->state, buffer_bytes(&processor->owner));
    PluginCall call = plugin_call_begin(processor->bound->function, processor->bound->result,
                                        &processor->base.context->eval, &processor->state.arena);
    call.state = &processor->state;
    call.timestamp_ms = row->timestamp_ms;
    bool is_final = processor->state.sweep.due_ms == WEIR_END_OF_TIME;
    call.stream_time_ms = is_final ? WEIR_END_OF_TIME : processor->clock.time.now_ms;
    return call;
}

static Status push_emitted(Processor *processor, const PluginCall *call, const Row *cause,
                           Error *err)
{
    Value *columns = processor->columns;
    size_t key_count = processor->key.count;
    memcpy(columns, cause->columns, key_count * sizeof *columns);
    for (size_t i = 0; i < call->emitted.count; i++) {
        Value fields = call->emitted.items[i];
        for (size_t column = key_count; column < processor->first_pseudo; column++)
            columns[column] = fields.present ? fields.items[column - key_count] : VALUE_NULL;
        Row row = {.columns = columns,
                   .timestamp_ms = call->emitted_at_ms.items[i],
                   .no_key = cause->no_key};
        columns[processor->first_pseudo + PROCESSOR_ROWTIME] = value_integer(row.timestamp_ms);
        TRY(operator_push(processor->downstream, &row, err));
    }
    return STATUS_OK;
}

static Status blame_store(const Processor *processor, Error *err)
{
    *err = processor->state.failure;
    return STATUS_ERROR;
}

/* `input` is the row of the processor's input that the call was for, or NULL. */
static Status end_call(Processor *processor, const PluginCall *call, const Row *cause,
                       const Value *input, Error *err)
{
    if (processor->state.has_failed)
        return blame_store(processor, err);
    if (!call->failed)
        return push_emitted(processor, call, cause, err);
    keyed_state_roll_back(&processor->state);
    operator_report_failure(&processor->base, NULL, input);
    return fault_check(processor->base.context, err);
}

/* Timers */

static Status port_push(Operator *op, const Row *row, Error *err)
{
    Processor *processor = ((TimerPort *)op)->processor;
    Value name = row->columns[processor->first_pseudo + PROCESSOR_TIMER];
    bool is_wall_clock =
        name.present && bytes_equal(value_bytes(name), bytes_of(clock_names[TIMER_WALL_CLOCK]));
    PluginCall call = begin_call(processor, row);
    const WeirFunction *target = plugin_call_target(&call);
    if (target->on_timer != NULL)
        target->on_timer(&call.handle, is_wall_clock ? WEIR_WALL_CLOCK : WEIR_STREAM_TIME,
                         row->timestamp_ms);
    else
        weir_fail(&call.handle, "a timer that it set has come due, and it has no on_timer now");
    return end_call(processor, &call, row, NULL, err);
}

static Status fire(Processor *processor, TimerClock clock, Timer timer, Error *err)
{
    Value *columns = processor->timer_columns;
    arena_reset(&processor->timer_arena);
    if (!binary_key_decode(&timer.owner, processor->key, &processor->timer_arena, columns))
        return error_set(err, ERROR_INTERNAL, "the store of step %s holds a damaged timer",
                         processor->base.node->id);
    columns[processor->first_pseudo + PROCESSOR_ROWTIME] = value_integer(timer.time_ms);
    columns[processor->first_pseudo + PROCESSOR_TIMER] =
        value_from_bytes(bytes_of(clock_names[clock]));
    Row row = {.columns = columns, .timestamp_ms = timer.time_ms, .no_key = true};
    for (size_t i = 0; i < processor->key.count; i++)
        row.no_key &= !columns[i].present;
    return operator_emit_stored(&processor->base, &row, err);
}

static Status fire_in_order(Processor *processor, size_t most, Error *err)
{
    const TimerSweep *sweep = &processor->state.sweep;
    for (size_t fired = 0; fired < most; fired++) {
        Timer timer;
        if (keyed_state_take_timer(&processor->state, sweep->clock, sweep->due_ms, &timer) !=
            STATUS_OK)
            return blame_store(processor, err);
        if (timer.owner.data == NULL)
            break;
        TRY(fire(processor, sweep->clock, timer, err));
    }
    return STATUS_OK;
}

/* What a timer emits has nothing to do with the record in hand. */
static Status fire_due(Processor *processor, TimerClock clock, int64_t due_ms, size_t most,
                       Error *err)
{
    OperatorContext *context = processor->base.context;
    if (processor->state.earliest_ms[clock] > due_ms)
        return STATUS_OK;
    TRY(fault_check(context, err));
    const Origin *origin = context->origin;
    RecordHeaders *headers = context->headers;
    context->origin = NULL;
    context->headers = NULL;
    processor->state.sweep = (TimerSweep){.clock = clock, .due_ms = due_ms};
    Status status = fire_in_order(processor, most, err);
    processor->state.sweep.due_ms = -1;
    context->origin = origin;
    context->headers = headers;
    return status;
}

static Status follow_stream_time(Processor *processor, Error *err)
{
    return fire_due(processor, TIMER_STREAM_TIME, processor->clock.time.now_ms, SIZE_MAX, err);
}

static Status follow_wall_clock(Processor *processor, Seal *seal, Error *err)
{
    if (!seal->paused)
        TRY(fire_due(processor, TIMER_WALL_CLOCK, clock_wall_ms(), MOST_WALL_CLOCK_TIMERS_PER_SEAL,
                     err));
    /* One clock's timers may have set the other's. */
    TRY(follow_stream_time(processor, err));
    int64_t earliest_ms = processor->state.earliest_ms[TIMER_WALL_CLOCK];
    if (earliest_ms == CLOCK_NEVER)
        return STATUS_OK;
    int64_t least_delay_ms = seal->paused ? PAUSED_CHECK_MS : 0;
    int64_t delay_ms = earliest_ms - clock_wall_ms();
    int64_t due_ms =
        saturating_add(seal->now_ms, delay_ms > least_delay_ms ? delay_ms : least_delay_ms);
    if (due_ms < seal->next_ms)
        seal->next_ms = due_ms;
    return STATUS_OK;
}

/* The operator */

static Status processor_prepare(Operator *op, Error *err)
{
    return join_clock_advance(&((Processor *)op)->clock, err);
}

static Status processor_advance(Operator *op, Error *err)
{
    Processor *processor = (Processor *)op;
    TRY(join_clock_advance(&processor->clock, err));
    return follow_stream_time(processor, err);
}

/* Timers that the row's timestamp makes due come before it. */
static Status processor_push(Operator *op, const Row *row, Error *err)
{
    Processor *processor = (Processor *)op;
    TRY(join_clock_advance(&processor->clock, err));
    join_clock_observe(&processor->clock, row->timestamp_ms);
    TRY(follow_stream_time(processor, err));

    operator_evaluate_list(op, &processor->arguments, row->columns);
    TRY(fault_check(op->context, err));
    PluginCall call = begin_call(processor, row);
    plugin_call_target(&call)->run(&call.handle,
                                   plugin_call_arguments(&call, processor->arguments.values));
    TRY(end_call(processor, &call, row, row->columns, err));
    return follow_stream_time(processor, err);
}

static Status processor_seal(Operator *op, Seal *seal, Error *err)
{
    Processor *processor = (Processor *)op;
    TRY(processor_advance(op, err));
    if (seal->inputs_ended)
        TRY(fire_due(processor, TIMER_STREAM_TIME, WEIR_END_OF_TIME, SIZE_MAX, err));
    else
        TRY(follow_wall_clock(processor, seal, err));
    arena_reset(&op->context->scratch);
    return join_clock_seal(&processor->clock, seal, err);
}

static void processor_close(Operator *op)
{
    Processor *processor = (Processor *)op;
    keyed_state_free(&processor->state);
    buffer_free(&processor->owner);
    arena_free(&processor->timer_arena);
}

Operator *processor_new(const PlanNode *node, Store *store, InputProgress progress, Operator *next,
                        OperatorContext *context)
{
    static const OperatorOps ops = {
        .prepare = processor_prepare,
        .push = processor_push,
        .advance = processor_advance,
        .seal = processor_seal,
        .close = processor_close,
    };
    static const OperatorOps port_ops = {.push = port_push};
    Arena *arena = &context->arena;
    const BoundCall *bound = node->processor.call;
    Processor *processor = OPERATOR_NEW(Processor, &ops, node, next, context);
    TimerPort *port = OPERATOR_NEW(TimerPort, &port_ops, node, next, context);
    port->processor = processor;
    processor->base.next = &port->base;
    processor->downstream = next;
    processor->bound = bound;
    processor->arguments = eval_list_compile(bound->arguments, bound->argument_count, arena);
    processor->key = schema_part(node->schema, COLUMN_KEY);
    processor->first_pseudo = node->schema.count - PROCESSOR_PSEUDO_COUNT;
    processor->clock = join_clock_new(&processor->base, store, progress);
    processor->state = keyed_state_new(store);
    processor->columns = ARENA_ARRAY(arena, Value, node->schema.count);
    processor->timer_columns = ARENA_ARRAY(arena, Value, node->schema.count);
    OPERATOR_UNDOABLE(context, processor->clock);
    OPERATOR_UNDOABLE(context, processor->state.earliest_ms);
    return &processor->base;
}
