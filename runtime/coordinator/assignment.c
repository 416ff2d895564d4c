#include "runtime/coordinator/assignment.h"

#include "runtime/coordinator/starts.h"
#include "runtime/stage_topics.h"

/* All of the partition that is within the query's bounds, with no time yet. */
static InputSpan blank_span(const Bounds *bounds, const StageInput *layout, int32_t partition)
{
    const PlanNode *node = layout->node;
    return (InputSpan){
        .layout = layout,
        .partition = partition,
        .offset = LOG_NO_OFFSET,
        .first_offset = bounds_first_offset(bounds, layout->topic, partition),
        .end_offset = node->kind == PLAN_SOURCE
                          ? bounds_end_offset(bounds, node->source.source, layout->topic, partition)
                          : BOUNDS_NO_END,
    };
}

/* Sets *resumes unless nothing is committed, or only by an earlier query with the same id. An
 * offset with no bookmark was set with Kafka's own tools, and is honoured. */
static Status read_committed(const QueryOptions *options, const LogPosition *committed,
                             Arena *arena, Bookmark *bookmark, bool *resumes, Error *err)
{
    Bookmark stored;
    bool found;
    TRY(bookmark_parse(committed->metadata, committed->offset, arena, &stored, &found, err));
    *resumes = committed->offset != LOG_NO_OFFSET &&
               (!found || stored.incarnation == options->incarnation);
    if (*resumes && found)
        *bookmark = stored;
    return STATUS_OK;
}

static Status any_committed(const QueryOptions *options, const LogPosition *assigned, size_t count,
                            Arena *arena, bool *resumes, Error *err)
{
    *resumes = false;
    for (size_t i = 0; i < count && !*resumes; i++) {
        Bookmark bookmark;
        TRY(read_committed(options, &assigned[i], arena, &bookmark, resumes, err));
    }
    return STATUS_OK;
}

static Status add_task(Assignment *assignment, const TaskEnvironment *environment,
                       const Stage *stage, int32_t partition, const InputSpan *spans,
                       size_t span_count, const ChangelogEdges *edges, Error *err)
{
    Task *task;
    if (task_open(environment, stage, partition, spans, span_count, edges, &task, err) !=
        STATUS_OK) {
        task_free(task);
        return STATUS_ERROR;
    }
    VECTOR_PUSH(&assignment->tasks, task);
    return STATUS_OK;
}

static Status resume_span(const TaskEnvironment *environment, const StageInput *layout,
                          const LogPosition *committed, Arena *arena, InputSpan *span, Error *err)
{
    const QueryOptions *options = environment->options;
    *span = blank_span(&options->bounds, layout, committed->partition);
    bool resumes;
    TRY(read_committed(options, committed, arena, &span->bookmark, &resumes, err));
    span->offset =
        resumes ? committed->offset
                : starts_find(options, environment->directory, layout->topic, span->partition);
    return STATUS_OK;
}

/* Sets *span_count to the number of the stage's inputs, or to 0 if the task is another server's. */
static Status assigned_spans(const TaskEnvironment *environment, const Stage *stage,
                             int32_t partition, const LogPosition *assigned, size_t count,
                             InputSpan *spans, size_t *span_count, Arena *arena, Error *err)
{
    *span_count = 0;
    for (size_t i = 0; i < stage->inputs.count; i++) {
        const StageInput *layout = &stage->inputs.items[i];
        const LogPosition *committed = positions_find(assigned, count, layout->topic, partition);
        if (committed != NULL)
            TRY(resume_span(environment, layout, committed, arena, &spans[(*span_count)++], err));
    }
    if (*span_count != 0 && *span_count != stage->inputs.count)
        return error_set(err, ERROR_UNAVAILABLE,
                         "partition %d of topic %s was assigned without the others of its join",
                         partition, spans[0].layout->topic);
    return STATUS_OK;
}

static Status add_topic_set_tasks(Assignment *assignment, const TaskEnvironment *environment,
                                  const Stage *stage, const LogPosition *assigned, size_t count,
                                  Arena *arena, Error *err)
{
    InputList inputs = stage_topic_inputs(stage);
    if (inputs.count == 0)
        return add_task(assignment, environment, stage, 0, NULL, 0, NULL, err);
    for (size_t i = 0; i < inputs.count; i++) {
        const StageInput *layout = &inputs.items[i];
        for (int32_t partition = 0; partition < layout->partitions; partition++) {
            const LogPosition *committed =
                positions_find(assigned, count, layout->topic, partition);
            if (committed == NULL)
                continue;
            InputSpan span;
            TRY(resume_span(environment, layout, committed, arena, &span, err));
            TRY(add_task(assignment, environment, stage, layout->first_task + partition, &span, 1,
                         NULL, err));
        }
    }
    return STATUS_OK;
}

static Status add_stage_tasks(Assignment *assignment, const TaskEnvironment *environment,
                              const Stage *stage, const LogPosition *assigned, size_t count,
                              Arena *arena, Error *err)
{
    if (stage->reads_topic_set)
        return add_topic_set_tasks(assignment, environment, stage, assigned, count, arena, err);
    ChangelogEdges edges;
    TRY(changelog_edges_fetch(&edges, stage, environment->runtime->log, arena, err));
    InputSpan *spans = ARENA_ARRAY(arena, InputSpan, stage->inputs.count);
    for (int32_t partition = 0; partition < stage->task_count; partition++) {
        size_t span_count;
        TRY(assigned_spans(environment, stage, partition, assigned, count, spans, &span_count,
                           arena, err));
        if (span_count > 0)
            TRY(add_task(assignment, environment, stage, partition, spans, span_count, &edges,
                         err));
    }
    if (stage_find_store(stage, environment->options->plan->view.store) >= 0)
        assignment->view_partition_count = (size_t)stage->task_count;
    return STATUS_OK;
}

/* Readers to open, each with the place where it belongs. */
typedef struct ReaderList {
    VECTOR(LogReaderOptions) options;
    VECTOR(LogReader **) homes;
} ReaderList;

static void want_reader(ReaderList *list, LogReaderOptions options, LogReader **home, Arena *arena)
{
    VECTOR_PUSH_IN(arena, &list->options, options);
    VECTOR_PUSH_IN(arena, &list->homes, home);
}

static Status open_readers(const ReaderList *list, LogSession *session, Arena *arena, Error *err)
{
    LogReader **readers = ARENA_ARRAY(arena, LogReader *, list->options.count);
    TRY(log_session_start_reading(session, list->options.items, list->options.count, readers, err));
    for (size_t i = 0; i < list->homes.count; i++)
        *list->homes.items[i] = readers[i];
    return STATUS_OK;
}

static void want_input_readers(ReaderList *list, Task *task, Arena *arena)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        Input *input = &task->merge.inputs[i];
        LogPosition start = {input->layout->topic, input->partition, input->offset, NULL};
        bool internal = input->layout->node->kind == PLAN_REPARTITION;
        if (input->reader == NULL)
            want_reader(list, (LogReaderOptions){start, internal, job_waker(&task->job)},
                        &input->reader, arena);
    }
}

static Status start_tasks(Assignment *assignment, const TaskEnvironment *environment, Arena *arena,
                          Error *err)
{
    ReaderList inputs = {0};
    ReaderList changelogs = {0};
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        Task *task = assignment->tasks.items[i];
        Waker waker = job_waker(&task->job);
        want_input_readers(&inputs, task, arena);
        for (size_t j = 0; j < task->restore.stores.count; j++) {
            StoreRestore *store = &task->restore.stores.items[j];
            want_reader(&changelogs, (LogReaderOptions){store->start, true, waker}, &store->reader,
                        arena);
        }
    }
    TRY(open_readers(&inputs, environment->session, arena, err));
    if (changelogs.options.count > 0) {
        LogSessionOptions options = {
            .buffer_bytes = environment->buffer_bytes,
            .waker = doorbell_waker(environment->coordinator),
        };
        TRY(log_session_open(environment->runtime->log, &options, &assignment->restore_session,
                             err));
        TRY(open_readers(&changelogs, assignment->restore_session, arena, err));
    }
    for (size_t i = 0; i < assignment->tasks.count; i++)
        task_enter(assignment->tasks.items[i], TASK_RUNNING);
    return STATUS_OK;
}

static Status open_assigned(Assignment *assignment, const TaskEnvironment *environment,
                            Topology *topology, const LogPosition *assigned, size_t count,
                            Arena *arena, Error *err)
{
    bool has_committed;
    TRY(any_committed(environment->options, assigned, count, arena, &has_committed, err));
    TRY(topology_count_partitions(topology, environment->runtime, err));
    TRY(topology_prepare_changelogs(topology, environment->runtime, has_committed, err));
    TRY(size_limits_learn_new(environment->limits, environment->runtime->log, err));
    for (size_t i = 0; i < topology->stage_count; i++)
        TRY(add_stage_tasks(assignment, environment, &topology->stages[i], assigned, count, arena,
                            err));
    return start_tasks(assignment, environment, arena, err);
}

Status assignment_open_assigned(Assignment *assignment, const TaskEnvironment *environment,
                                Topology *topology, const LogPosition *assigned, size_t count,
                                Error *err)
{
    Arena arena = {0};
    Status status = open_assigned(assignment, environment, topology, assigned, count, &arena, err);
    arena_free(&arena);
    return status;
}

typedef VECTOR(InputSpan) SpanList;

static bool task_reads(const Task *task, const StageInput *layout, int32_t partition)
{
    for (size_t i = 0; i < task->merge.input_count; i++) {
        const Input *input = &task->merge.inputs[i];
        if (input->partition == partition && strcmp(input->layout->topic, layout->topic) == 0)
            return true;
    }
    return false;
}

/* Every partition of the only stage, but for those that `task`, which may be NULL, reads. */
static SpanList unread_spans(const TaskEnvironment *environment, const Task *task, Arena *arena)
{
    const QueryOptions *options = environment->options;
    InputList inputs = stage_topic_inputs(&environment->topology->stages[0]);
    SpanList spans = {0};
    for (size_t i = 0; i < inputs.count; i++) {
        const StageInput *layout = &inputs.items[i];
        for (int32_t partition = 0; partition < layout->partitions; partition++) {
            if (task != NULL && task_reads(task, layout, partition))
                continue;
            InputSpan span = blank_span(&options->bounds, layout, partition);
            span.offset = starts_find(options, environment->directory, layout->topic, partition);
            VECTOR_PUSH_IN(arena, &spans, span);
        }
    }
    return spans;
}

Status assignment_open_whole(Assignment *assignment, const TaskEnvironment *environment,
                             Topology *topology, Error *err)
{
    TRY(topology_count_partitions(topology, environment->runtime, err));
    Arena arena = {0};
    SpanList spans = unread_spans(environment, NULL, &arena);
    Status status = add_task(assignment, environment, &topology->stages[0], 0, spans.items,
                             spans.count, NULL, err);
    assignment->view_partition_count = 1;
    if (status == STATUS_OK)
        status = start_tasks(assignment, environment, &arena, err);
    arena_free(&arena);
    return status;
}

Status assignment_widen_whole(Assignment *assignment, const TaskEnvironment *environment,
                              Error *err)
{
    Task *task = assignment->tasks.items[0];
    Arena arena = {0};
    SpanList spans = unread_spans(environment, task, &arena);
    task_add_inputs(task, spans.items, spans.count);
    ReaderList readers = {0};
    want_input_readers(&readers, task, &arena);
    Status status = open_readers(&readers, environment->session, &arena, err);
    arena_free(&arena);
    if (status == STATUS_OK)
        task_enter(task, TASK_RUNNING);
    return status;
}

static void close_restore_session(Assignment *assignment)
{
    if (assignment->restore_session != NULL)
        log_session_close(assignment->restore_session);
    assignment->restore_session = NULL;
}

Status assignment_poll_restores(Assignment *assignment, bool *restored, Error *err)
{
    *restored = true;
    for (size_t i = 0; i < assignment->tasks.count; i++)
        *restored = *restored && !atomic_load(&assignment->tasks.items[i]->restoring);
    if (*restored) {
        close_restore_session(assignment);
        return STATUS_OK;
    }
    LogEvent event; /* A session with no group has no events, only housekeeping. */
    return log_session_poll(assignment->restore_session, &event, err);
}

void assignment_offer_restored(Assignment *assignment, Holdings *holdings)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        Task *task = assignment->tasks.items[i];
        if (task->state == NULL || task->is_offered || atomic_load(&task->restoring))
            continue;
        holdings_offer(holdings, HOLDING_ACTIVE, task->stage, task->partition, task->state);
        task->is_offered = true;
    }
}

bool assignment_has_task(const Assignment *assignment, const Stage *stage, int32_t partition)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        const Task *task = assignment->tasks.items[i];
        if (task->stage == stage && task->partition == partition)
            return true;
    }
    return false;
}

RestoreProgress assignment_restore_progress(const Assignment *assignment)
{
    RestoreProgress progress = {0};
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        const Restore *restore = &assignment->tasks.items[i]->restore;
        progress.replayed += atomic_load(&restore->replayed_offsets);
        progress.total += restore->total_offsets;
    }
    return progress;
}

Status assignment_check(const Assignment *assignment, Error *err)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        const Task *task = assignment->tasks.items[i];
        if (atomic_load(&task->failed)) {
            *err = task->failure;
            return STATUS_ERROR;
        }
    }
    return STATUS_OK;
}

const Error *assignment_find_obstacle(const Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        if (atomic_load(&assignment->tasks.items[i]->stuck))
            return &assignment->tasks.items[i]->judge.obstacle;
    }
    return NULL;
}

/* A restore is quickest with no checkpoint, if the budget allows. */
static bool is_in_scope(const Task *task, CheckpointScope scope)
{
    if (task->state == NULL)
        return false;
    if (scope == CHECKPOINT_WANTED)
        return !atomic_load(&task->restoring) && state_wants_checkpoint(task->state);
    return scope == CHECKPOINT_ALL || state_needs_checkpoint(task->state);
}

bool assignment_wants_checkpoint(const Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        if (is_in_scope(assignment->tasks.items[i], CHECKPOINT_WANTED))
            return true;
    }
    return false;
}

Status assignment_checkpoint(Assignment *assignment, CheckpointScope scope, Error *err)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        Task *task = assignment->tasks.items[i];
        if (is_in_scope(task, scope))
            TRY(state_checkpoint(task->state, task_caught_up_ms(task), err));
    }
    return STATUS_OK;
}

void assignment_wake_tasks(Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++)
        job_wake(&assignment->tasks.items[i]->job);
}

void assignment_heed_alarms(Assignment *assignment, int64_t now_ms, int64_t *next_ms)
{
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        Task *task = assignment->tasks.items[i];
        if (alarm_take(&task->alarm, now_ms, next_ms))
            job_wake(&task->job);
    }
}

void assignment_halt(Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++)
        job_cancel(&assignment->tasks.items[i]->job);
    close_restore_session(assignment);
}

void assignment_shelve_states(Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++)
        task_shelve_state(assignment->tasks.items[i]);
}

void assignment_close(Assignment *assignment)
{
    for (size_t i = 0; i < assignment->tasks.count; i++)
        task_free(assignment->tasks.items[i]);
    VECTOR_FREE(&assignment->tasks);
    *assignment = (Assignment){0};
}
