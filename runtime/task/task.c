#include "runtime/task/task.h"

#include "base/clock.h"
#include "runtime/task/wiring.h"

/* A turn lasts a millisecond or two: long enough that handing over costs nothing, short enough that
 * commits and other queries are not kept waiting. It checks its output between runs. */
enum {
    STEPS_PER_RUN = 512,
    RUNS_PER_TURN = 8,
};

/* Far longer than a commit takes while the log answers. */
enum {
    STALL_MS = 2000
};

/* Rings the coordinator only when the flag rises. */
static void raise_flag(Task *task, atomic_bool *flag)
{
    if (!atomic_load(flag) && !atomic_exchange(flag, true))
        doorbell_ring(task->environment->coordinator);
}

/* Updates that the outbox thins stay there until the seal, while there is room for more. */
static Status send_output(Task *task, bool is_sealing, Error *err)
{
    Outbox *outbox = &task->outbox;
    LogSession *session = task->environment->session;
    TRY(guard_check_stores(&task->guard, err));
    TRY(operators_end_turn(&task->context, err));
    TRY(router_send(&task->router, session, err));
    if (outbox->thins && (is_sealing || outbox->tally.waiting_bytes >= OUTBOX_FULL_BYTES))
        task->context.counters.records_out -= outbox_thin(outbox);
    bool may_wait = !is_sealing && outbox->tally.waiting_bytes < OUTBOX_FULL_BYTES * 3 / 4;
    if (may_wait && outbox->thins)
        return STATUS_OK;
    if (!gathering_goes_on(&task->gathering, task->context.has_backlog, clock_monotonic_ms()) ||
        !may_wait)
        return outbox_send(outbox, session, err);
    TRY(outbox_send_large(outbox, session, err));
    if (outbox->tally.waiting_bytes > 0)
        alarm_set(&task->alarm, task->gathering.due_ms);
    return STATUS_OK;
}

static bool output_is_congested(Task *task)
{
    const RowReceiver *receiver = &task->environment->options->receiver;
    if (task->stage->root->kind == PLAN_OUTPUT)
        return receiver->congested(receiver->context);
    if (dead_letters_full(&task->judge.letters))
        return true;
    if (task->stage->outputs.count == 0 || !log_session_congested(task->environment->session))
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
    if (task->state != NULL && state_needs_seal(task->state)) {
        raise_flag(task, &task->needs_commit);
        return false;
    }
    if (!task->prepared) {
        Error cause;
        task->prepared = operators_prepare(&task->context, &cause) == STATUS_OK;
        arena_reset(&task->context.scratch);
        if (task->prepared)
            raise_flag(task, &task->dirty); /* A seal before now passed the operators over. */
        else
            hold_while_unavailable(&task->hold, &cause);
    }
    return task->prepared && !output_is_congested(task);
}

/* A replay needs the guard, which goes up at a seal, and an offset to commit its marks with. */
static bool can_replay(const Task *task)
{
    if (!replayer_has_letters(&task->replayer))
        return false;
    bool has_offset = false;
    for (size_t i = 0; i < task->merge.input_count; i++)
        has_offset |= input_resume_offset(&task->merge.inputs[i]) != LOG_NO_OFFSET;
    return has_offset && task->guard.is_up;
}

static Status take_steps(Task *task, size_t *steps, Error *err)
{
    if (can_replay(task))
        return replayer_run(&task->replayer, STEPS_PER_RUN, steps, err);
    task->was_paused = atomic_load(task->environment->paused);
    if (task->was_paused)
        return STATUS_OK;
    return merge_run(&task->merge, STEPS_PER_RUN, steps, err);
}

static bool inputs_have_ended(const Task *task)
{
    return task->environment->topology->is_batch && task->prepared &&
           (task->context.finished || merge_finished(&task->merge));
}

static bool needs_commit(const Task *task)
{
    return (inputs_have_ended(task) && !atomic_load(&task->finished)) ||
           dead_letters_full(&task->judge.letters) || task->replayer.is_through ||
           (replayer_has_letters(&task->replayer) && !task->guard.is_up);
}

static int runs_in_turn(const Task *task)
{
    return convoy_is_ahead(task->stage->convoy, &task->place) ? 1 : RUNS_PER_TURN;
}

/* After a turn of that many steps. The first input stands for all. */
static void keep_abreast(Task *task, size_t steps)
{
    Convoy *convoy = task->stage->convoy;
    if (convoy == NULL || !task->context.has_backlog) {
        convoy_leave(convoy, &task->place);
        return;
    }
    const Input *input = &task->merge.inputs[0];
    convoy_move(convoy, &task->place, input->head.timestamp_ms, steps);
    if (steps == 0 || !task->judge.can_wait || hold_is_set(&task->hold))
        return;
    int64_t now_ms = clock_monotonic_ms();
    if (input->starved && !input_drained(input))
        convoy_note_dry(convoy, &task->place, now_ms);
    if (convoy_calls_for_rest(convoy, &task->place, now_ms))
        hold_for(&task->hold, CONVOY_REST_MS);
}

static Status process(Task *task, bool *more, Error *err)
{
    size_t total_steps = 0;
    *more = true;
    task->context.receiver_is_full = false;
    int run_count = runs_in_turn(task);
    for (int run = 0; run < run_count && *more && !merge_turn_is_full(&task->merge); run++) {
        size_t steps = 0;
        if (may_proceed(task))
            TRY(take_steps(task, &steps, err));
        *more = steps >= STEPS_PER_RUN || merge_turn_is_full(&task->merge);
        total_steps += steps;
        task->context.has_backlog =
            (task->context.has_backlog || steps >= STEPS_PER_RUN) && merge_behind(&task->merge);
    }
    keep_abreast(task, total_steps);
    TRY(send_output(task, false, err));
    *more = *more || (can_replay(task) && !hold_is_on(&task->hold) && !output_is_congested(task));

    if (total_steps > 0)
        hold_note_progress(&task->hold);
    if (total_steps > 0 || inputs_moved_since_seal(task) || needs_commit(task))
        raise_flag(task, &task->dirty);
    if (needs_commit(task))
        raise_flag(task, &task->needs_commit);
    if (task->judge.is_stuck)
        raise_flag(task, &task->stuck);
    bool drained = merge_drained(&task->merge);
    atomic_store(&task->drained, drained);
    if (drained && atomic_load(task->environment->waiting_flushes) > 0)
        doorbell_ring(task->environment->coordinator);
    return STATUS_OK;
}

static Status restore(Task *task, bool *more, Error *err)
{
    *more = true;
    while (*more && !state_turn_is_full(task->state))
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
    const StepTime *times = step_clocks_seal(&task->context.time, &task->context.scratch);
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const Input *input = &task->merge.inputs[i];
        Bookmark bookmark = {
            .incarnation = task->environment->options->incarnation,
            .times = times,
            .time_count = task->context.time.all.count,
            .finished = task->context.finished,
            .marks = task->replayer.marks.items,
            .mark_count = task->replayer.marks.count,
        };
        SealedInput *sealed = &task->sealed_inputs[i];
        sealed->offset = input_resume_offset(input);
        sealed->drained = input_drained(input);
        sealed->bookmark.length = 0;
        input_print_bookmark(input, bookmark, &sealed->bookmark);
    }
    arena_reset(&task->context.scratch);
}

/* A router needs the guard, to try a record again once its topic has been looked up. */
static void adjust_guard(Task *task)
{
    guard_set_up(&task->guard, guard_is_needed(&task->environment->options->errors) ||
                                   task->router.routes != NULL || task->is_retracing ||
                                   task->stage->decodes_twice ||
                                   replayer_has_letters(&task->replayer));
}

static bool seal_is_overdue(const Task *task)
{
    int64_t allowed_ms = task->environment->options->commit_interval_ms + STALL_MS;
    return clock_monotonic_ms() - allowed_ms > task->next_seal_ms;
}

static Status seal(Task *task, Error *err)
{
    Seal seal = {
        .now_ms = clock_monotonic_ms(),
        .behind = merge_behind(&task->merge),
        .flushing = atomic_load(task->environment->waiting_flushes) > 0,
        .paused = task->was_paused || atomic_load(task->environment->paused),
        .stalled = seal_is_overdue(task),
        .is_shared = task->environment->is_shared,
        .inputs_ended = inputs_have_ended(task),
        .next_ms = CLOCK_NEVER,
    };
    task->context.has_backlog &= seal.behind;
    /* Half-restored stores are not for operators to act on. They are prepared after that. */
    if (task->prepared) {
        /* Rows that went to other steps may have moved time on. */
        TRY(operators_advance(&task->context, err));
        TRY(operators_seal(&task->context, &seal, err));
        TRY(send_output(task, true, err));
    }
    task->context.finished |= seal.inputs_ended;
    atomic_store(&task->finished, seal.inputs_ended);
    if (task->state != NULL)
        state_seal(task->state);
    seal_inputs(task);
    replayer_seal(&task->replayer);
    task->is_retracing = task->is_retracing && !merge_drained(&task->merge);
    adjust_guard(task);
    task->sealed_counters = task->context.counters;
    task->context.counters = (QueryCounters){0};
    task->next_seal_ms = seal.next_ms;
    atomic_store(&task->dirty, false);
    atomic_store(&task->needs_commit, false);
    return STATUS_OK;
}

static void heed_output_limits(Task *task)
{
    for (size_t i = 0; i < task->output_limits.count; i++) {
        LogSizeLimit limit = atomic_load(&task->output_limits.items[i]->limit);
        if (i == 0 || limit.bytes < task->outbox.limit.bytes)
            task->outbox.limit = limit;
    }
}

static bool take_turn(void *context)
{
    Task *task = context;
    TaskPhase phase = atomic_load(&task->phase);
    bool gives_way =
        !atomic_load(&task->restoring) && atomic_load(&task->environment->restores_go_first);
    bool may_run = phase == TASK_RUNNING && !atomic_load(&task->short_of_memory) && !gives_way;
    if (atomic_load(&task->failed) || (phase != TASK_SEALING && !may_run))
        return false;

    heed_output_limits(task);
    task->router.is_sealing = phase == TASK_SEALING;
    bool more = false;
    Status status;
    if (phase == TASK_SEALING)
        status = seal(task, &task->failure);
    else if (atomic_load(&task->restoring))
        status = restore(task, &more, &task->failure);
    else
        status = process(task, &more, &task->failure);

    hold_set_alarm(&task->hold, &task->alarm);
    global_pins_release(&task->context.global_tables);
    if (task->state != NULL && state_end_turn(task->state))
        raise_flag(task, &task->short_of_memory);
    if (task->state != NULL && status == STATUS_OK)
        status = state_check_memory(task->state, &task->failure);
    memory_ceiling_enforce(&task->environment->runtime->memory_ceiling);
    if (status != STATUS_OK) {
        Retrace none = RETRACE_NONE;
        if (task->context.faulted && !task->guard.is_up)
            atomic_compare_exchange_strong(task->environment->retrace, &none, RETRACE_WANTED);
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
    TaskStateOptions options = {environment->runtime, environment->options, environment->directory,
                                environment->verifies_stores};
    TaskState kept;
    if (!shelf_take(environment->shelf, task->stage, task->partition, &kept))
        TRY(task_state_open(&options, task->stage, task->partition, &kept, err));
    task->state = kept.state;
    if (edges != NULL)
        TRY(restore_plan(&task->restore, &kept, edges, err));
    atomic_store(&task->restoring, !restore_done(&task->restore));
    return STATUS_OK;
}

static void append_inputs(Task *task, const InputSpan *spans, size_t span_count)
{
    Merge *merge = &task->merge;
    size_t count = merge->input_count + span_count;
    merge->inputs = memory_resize(merge->inputs, count, sizeof(Input));
    task->sealed_inputs = memory_resize(task->sealed_inputs, count, sizeof(SealedInput));
    for (size_t i = 0; i < span_count; i++) {
        task->sealed_inputs[merge->input_count] = (SealedInput){.offset = LOG_NO_OFFSET};
        input_init(&merge->inputs[merge->input_count++], &spans[i], count > 1,
                   task->environment->directory, task->environment->runtime->schemas);
    }
}

void task_add_inputs(Task *task, const InputSpan *spans, size_t span_count)
{
    append_inputs(task, spans, span_count);
    task_wire_inputs(task);
}

static void open_inputs(Task *task, const InputSpan *spans, size_t count)
{
    task->merge = (Merge){.context = &task->context, .guard = &task->guard};
    append_inputs(task, spans, count);
    for (size_t i = 0; i < count; i++) {
        task->context.finished |= spans[i].bookmark.finished;
        replay_marks_merge(&task->replayer.marks, spans[i].bookmark.marks,
                           spans[i].bookmark.mark_count);
        for (size_t step = 0; step < spans[i].bookmark.time_count; step++)
            step_clocks_recover(&task->context.time, step, spans[i].bookmark.times[step],
                                &task->context.arena);
    }
}

static void open_outbox(Task *task)
{
    for (size_t i = 0; i < task->stage->outputs.count; i++) {
        const StageOutput *output = &task->stage->outputs.items[i];
        if (i == 0)
            outbox_init(&task->outbox, output->topic, output->partitions, task->partition);
        else
            outbox_add_topic(&task->outbox, output->topic, output->partitions);
        VECTOR_PUSH_IN(&task->context.arena, &task->output_limits,
                       size_limits_find(task->environment->limits, output->topic));
    }
}

static void open_judge(Task *task)
{
    const TaskEnvironment *environment = task->environment;
    const char *topic = environment->topology->dead_letter_topic;
    task->context.processing_log = environment->processing_log;
    task->hold = (Hold){.query_id = environment->options->id};
    task->judge = (Judge){
        .options = environment->options,
        .context = &task->context,
        .hold = &task->hold,
        .limits = environment->limits,
        .can_wait = !environment->runtime->single_threaded,
        .letters = {.options = environment->options,
                    .batch = {.topic = topic},
                    .limit = size_limits_find(environment->limits, topic)},
    };
    task->is_retracing = atomic_load(environment->retrace) != RETRACE_NONE;
    task->replayer.merge = &task->merge;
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
    task->alarm.coordinator = environment->coordinator;
    operator_context_init(&task->context, options->id, options->plan);
    task->context.global_tables = global_pins_new(environment->global_tables, &task->context.arena);
    open_judge(task);
    open_outbox(task);
    if (stage->root->kind == PLAN_SINK && stage->root->sink.source->route_by != NULL)
        task->router = (Router){.routes = environment->routes,
                                .own = &task->outbox,
                                .dead_letter_topic = environment->topology->dead_letter_topic,
                                .task_partition = partition};
    open_inputs(task, spans, span_count);
    if (stage->stores.count > 0)
        TRY(open_state(task, edges, err));
    task->merge.state = task->state;
    guard_init(&task->guard, &task->judge, &task->outbox, stage, partition, task->state);
    adjust_guard(task);
    task_wire_operators(task);
    return STATUS_OK;
}

int64_t task_caught_up_ms(const Task *task)
{
    return atomic_load(&task->restoring) ? task->restore.caught_up_ms : clock_wall_ms();
}

void task_shelve_state(Task *task)
{
    if (task->state == NULL)
        return;
    state_detach(task->state);
    VECTOR_PUSH(task->environment->shelf,
                (TaskState){task->stage, task->partition, task->state, task_caught_up_ms(task),
                            !atomic_load(&task->restoring)});
    task->state = NULL;
}

void task_free(Task *task)
{
    convoy_leave(task->stage->convoy, &task->place);
    for (size_t i = 0; i < task->merge.input_count; i++) {
        input_free(&task->merge.inputs[i]);
        buffer_free(&task->sealed_inputs[i].bookmark);
    }
    free(task->merge.inputs);
    free(task->sealed_inputs);
    operator_context_free(&task->context);
    outbox_free(&task->outbox);
    router_free(&task->router);
    dead_letters_free(&task->judge.letters);
    guard_free(&task->guard);
    replayer_free(&task->replayer);
    restore_free(&task->restore);
    state_close(task->state);
    free(task);
}

void task_enter(Task *task, TaskPhase phase)
{
    atomic_store(&task->phase, phase);
    job_wake(&task->job);
}
