#include "runtime/task/task.h"

#include "base/clock.h"
#include "runtime/task/wiring.h"

/* A turn lasts a millisecond or two: long enough that handing over costs nothing, short enough that
 * commits and other queries are not kept waiting. It checks its output between runs. */
enum {
    STEPS_PER_RUN = 512,
    RUNS_PER_TURN = 8,
    TURN_OUTPUT_BYTES = 1024 * 1024,
};

/* Rings the coordinator only when the flag rises. */
static void raise_flag(Task *task, atomic_bool *flag)
{
    if (!atomic_load(flag) && !atomic_exchange(flag, true))
        doorbell_ring(task->environment->coordinator);
}

static Status send_output(Task *task, Error *err)
{
    operators_end_turn(&task->context);
    return outbox_send(&task->outbox, task->environment->session, err);
}

static bool output_is_congested(Task *task)
{
    const RowReceiver *receiver = &task->environment->options->receiver;
    if (task->stage->root->kind == PLAN_OUTPUT)
        return receiver->congested(receiver->context);
    if (dead_letters_full(&task->dead_letters))
        return true;
    if (task->stage->output_topic == NULL || !log_session_congested(task->environment->session))
        return false;
    raise_flag(task, &task->congested);
    return true;
}

static bool inputs_moved_since_seal(const Task *task)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const Input *input = &task->merge.inputs[i];
        const SealedInput *sealed = &task->sealed_inputs[i];
        if (input_resume_offset(input) != sealed->offset || input_drained(input) != sealed->drained)
            return true;
    }
    return false;
}

/* Whether it may take input now. */
static bool may_proceed(Task *task)
{
    if (hold_is_on(&task->hold))
        return false;
    if (!task->prepared) {
        Error cause;
        task->prepared = operators_prepare(&task->context, &cause) == STATUS_OK;
        arena_reset(&task->context.scratch);
        if (task->prepared)
            raise_flag(task, &task->dirty); /* A seal before now passed the operators over. */
        else
            hold_while_unavailable(&task->hold, &cause);
    }
    return task->prepared && !atomic_load(task->environment->paused) && !output_is_congested(task);
}

static Status process(Task *task, bool *more, Error *err)
{
    size_t total_steps = 0;
    *more = true;
    for (int run = 0; run < RUNS_PER_TURN && *more; run++) {
        if (task->outbox.waiting_bytes >= TURN_OUTPUT_BYTES)
            break;
        size_t steps = 0;
        if (may_proceed(task))
            TRY(merge_run(&task->merge, STEPS_PER_RUN, &steps, err));
        *more = steps >= STEPS_PER_RUN;
        total_steps += steps;
    }
    TRY(send_output(task, err));

    if (total_steps > 0)
        hold_note_progress(&task->hold);
    if (total_steps > 0 || inputs_moved_since_seal(task))
        raise_flag(task, &task->dirty);
    if (dead_letters_full(&task->dead_letters))
        raise_flag(task, &task->needs_commit);
    if (merge_finished(&task->merge))
        raise_flag(task, &task->finished);
    bool drained = merge_drained(&task->merge);
    atomic_store(&task->drained, drained);
    if (drained && atomic_load(task->environment->waiting_flushes) > 0)
        doorbell_ring(task->environment->coordinator);
    return STATUS_OK;
}

static Status restore(Task *task, bool *more, Error *err)
{
    TRY(restore_step(&task->restore, task->state, more, err));
    if (restore_done(&task->restore)) {
        atomic_store(&task->restoring, false);
        doorbell_ring(task->environment->coordinator);
        *more = true;
    }
    return STATUS_OK;
}

static void seal_inputs(Task *task)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const Input *input = &task->merge.inputs[i];
        Bookmark bookmark = {
            .incarnation = task->environment->options->incarnation,
            .stream_time_ms = task->context.time.now_ms,
            .highest_timestamp_ms = task->context.time.highest_ms,
        };
        SealedInput *sealed = &task->sealed_inputs[i];
        sealed->offset = input_resume_offset(input);
        sealed->drained = input_drained(input);
        sealed->bookmark.length = 0;
        input_print_bookmark(input, bookmark, &sealed->bookmark);
    }
}

static Status seal(Task *task, Error *err)
{
    Seal seal = {
        .now_ms = clock_monotonic_ms(),
        .behind = merge_behind(&task->merge),
        .flushing = atomic_load(task->environment->waiting_flushes) > 0,
        .committed_time_ms = task->sealed_time_ms,
        .next_ms = CLOCK_NEVER,
    };
    /* Half-restored stores are not for operators to act on. They are prepared after that. */
    if (task->prepared) {
        TRY(operators_seal(&task->context, &seal, err));
        TRY(send_output(task, err));
    }
    if (task->state != NULL)
        state_seal(task->state);
    seal_inputs(task);
    task->sealed_time_ms = task->context.time.now_ms;
    task->sealed_counters = task->context.counters;
    task->context.counters = (QueryCounters){0};
    task->next_seal_ms = seal.next_ms;
    atomic_store(&task->dirty, false);
    atomic_store(&task->needs_commit, false);
    return STATUS_OK;
}

static bool take_turn(void *context)
{
    Task *task = context;
    TaskPhase phase = atomic_load(&task->phase);
    bool may_run = phase == TASK_RUNNING && !atomic_load(&task->short_of_memory);
    if (atomic_load(&task->failed) || (phase != TASK_SEALING && !may_run))
        return false;

    bool more = false;
    Status status;
    if (phase == TASK_SEALING)
        status = seal(task, &task->failure);
    else if (atomic_load(&task->restoring))
        status = restore(task, &more, &task->failure);
    else
        status = process(task, &more, &task->failure);

    if (task->state != NULL && state_end_turn(task->state))
        raise_flag(task, &task->short_of_memory);
    if (status != STATUS_OK) {
        raise_flag(task, &task->failed);
        return false;
    }
    if (phase == TASK_SEALING) {
        atomic_store(&task->phase, TASK_SEALED);
        doorbell_ring(task->environment->coordinator);
    }
    return more;
}

static Status open_state(Task *task, const ChangelogEdges *edges, Error *err)
{
    const TaskEnvironment *environment = task->environment;
    StateOptions options = {
        .directory = arena_format(&task->context.arena, "%s/%s-%d", environment->directory,
                                  task->stage->stores.items[0].name, task->partition),
        .incarnation = environment->options->incarnation,
        .partition = task->partition,
        .stores = task->stage->stores.items,
        .store_count = task->stage->stores.count,
        .throwaway = edges == NULL || environment->runtime->single_threaded,
        .verify = environment->verifies_stores,
        .budget = &environment->runtime->state_budget,
    };
    TRY(state_open(&options, &task->state, err));
    if (edges != NULL)
        TRY(restore_plan(&task->restore, task->state, task->stage, task->partition, edges, err));
    atomic_store(&task->restoring, !restore_done(&task->restore));
    return STATUS_OK;
}

static void open_inputs(Task *task, const InputSpan *spans, size_t count)
{
    Arena *arena = &task->context.arena;
    StreamTime *time = &task->context.time;
    task->merge =
        (Merge){ARENA_ARRAY(arena, Input, count), count, &task->context, &task->dead_letters};
    task->sealed_inputs = ARENA_ARRAY(arena, SealedInput, count);
    for (size_t i = 0; i < count; i++) {
        input_init(&task->merge.inputs[i], &spans[i], count > 1, task->environment->directory,
                   task->environment->runtime->schemas);
        task->sealed_inputs[i].offset = LOG_NO_OFFSET;
        if (spans[i].bookmark.stream_time_ms > time->now_ms)
            time->now_ms = spans[i].bookmark.stream_time_ms;
        if (spans[i].bookmark.highest_timestamp_ms > time->highest_ms)
            time->highest_ms = spans[i].bookmark.highest_timestamp_ms;
    }
}

Status task_open(const TaskEnvironment *environment, const Stage *stage, int32_t partition,
                 const InputSpan *spans, size_t span_count, const ChangelogEdges *edges,
                 Task **opened, Error *err)
{
    const QueryOptions *options = environment->options;
    Task *task = MEMORY_NEW(Task);
    *opened = task;
    task->environment = environment;
    task->stage = stage;
    task->partition = partition;
    task->job = (Job){.pool = environment->runtime->pool, .take_turn = take_turn, .context = task};
    task->next_seal_ms = CLOCK_NEVER;
    operator_context_init(&task->context, options->id, options->plan);
    task->context.thin_table_updates = options->thin_table_updates;
    task->hold = (Hold){.query_id = options->id, .coordinator = environment->coordinator};
    task->dead_letters = (DeadLetters){
        .context = &task->context,
        .hold = &task->hold,
        .batch = {.topic = environment->topology->dead_letter_topic},
    };
    if (stage->output_topic != NULL)
        outbox_init(&task->outbox, stage->output_topic, stage->output_partitions, partition);
    open_inputs(task, spans, span_count);
    task->sealed_time_ms = task->context.time.now_ms;
    if (stage->stores.count > 0)
        TRY(open_state(task, edges, err));
    task_wire_operators(task);
    return STATUS_OK;
}

void task_free(Task *task)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        input_free(&task->merge.inputs[i]);
        buffer_free(&task->sealed_inputs[i].bookmark);
    }
    operator_context_free(&task->context);
    outbox_free(&task->outbox);
    log_batch_free(&task->dead_letters.batch);
    restore_free(&task->restore);
    state_close(task->state);
    free(task);
}

void task_enter(Task *task, TaskPhase phase)
{
    atomic_store(&task->phase, phase);
    job_wake(&task->job);
}
