#include "runtime/coordinator/coordinator.h"

#include <inttypes.h>

#include "base/clock.h"
#include "runtime/coordinator/census.h"
#include "runtime/coordinator/courier.h"
#include "runtime/coordinator/loading.h"
#include "runtime/coordinator/standbys.h"
#include "runtime/coordinator/starts.h"
#include "runtime/stage_topics.h"

enum {
    POLL_INTERVAL_MS = 1000,
    /* However long the commit interval, nothing that waits on a commit waits longer than this. */
    HURRIED_COMMIT_INTERVAL_MS = 100,
    CHECKPOINT_INTERVAL_MS = 5000,
    /* An idle store still notes that it is up to date, or it would be taken for stale. */
    IDLE_CHECKPOINT_INTERVAL_MS = 3600000,
    RESTORE_REPORT_INTERVAL_MS = 5000,
    /* As a lone server starts, pull queries wait for every restore, so short ones get all the
     * workers and memory. */
    RESTORE_PRIORITY_MS = 5000,
    LAST_COMMIT_TIMEOUT_MS = 2500,
    TOPIC_SEARCH_INTERVAL_MS = 3000,
};

typedef enum Membership {
    MEMBERSHIP_JOINING,   /* It has no assignment. */
    MEMBERSHIP_RESTORING, /* It has one, and some tasks are not ready. */
    MEMBERSHIP_RUNNING,
} Membership;

struct Coordinator {
    QueryShared *query;
    TaskEnvironment environment;
    Membership membership;
    bool revoked; /* The group wants the assignment back. */
    bool aborted; /* And what the tasks have done since the last commit is void. */
    Assignment assignment;
    Shelf shelf;
    Standbys *standbys;
    Loading loading;
    Commit commit;
    int64_t last_commit_ms; /* When the one under way began, or else when the last one ended. */
    bool has_committed;
    size_t noted_positions; /* How many the latest commit had that starts_leave_behind saw. */
    bool interrupted;
    int64_t next_restore_report_ms;
    int64_t restore_priority_ends_ms;
    int64_t last_topic_search_ms;
    uint64_t flushes_at_topic_search;

    Chore checkpoint;
    CheckpointScope checkpoint_scope;
    /* These three leave out checkpoints of only the States that want one. */
    bool committed_since_checkpoint; /* Since the latest began. */
    int64_t last_checkpoint_ms;
    int64_t last_idle_checkpoint_ms;
};

/* How the tasks stand, taken together. */
typedef struct Survey {
    bool has_state;
    bool dirty;
    bool drained;
    bool finished;
    bool congested;
    bool short_of_memory;
    bool needs_commit;
    int64_t next_seal_ms;
} Survey;

static int64_t earlier(int64_t a_ms, int64_t b_ms)
{
    return a_ms < b_ms ? a_ms : b_ms;
}

static bool is_persistent(const Coordinator *coordinator)
{
    return coordinator->query->options.plan->purpose == PLAN_PERSISTENT;
}

/* Lets the tasks and the session get on. False if the deadline came first. */
static bool await_news(Coordinator *coordinator, int64_t deadline_ms)
{
    Runtime *runtime = coordinator->query->runtime;
    if (runtime->single_threaded)
        pool_run_until_idle(runtime->pool);
    else
        doorbell_wait(&coordinator->query->doorbell,
                      earlier(deadline_ms, clock_monotonic_ms() + POLL_INTERVAL_MS));
    return clock_monotonic_ms() < deadline_ms;
}

static Status finish_commit(Coordinator *coordinator, Error *err)
{
    QueryShared *query = coordinator->query;
    Commit *commit = &coordinator->commit;
    commit->counters.commits = 1;
    int64_t now_ms = clock_monotonic_ms();
    commit->counters.commit_ms = (uint64_t)(now_ms - coordinator->last_commit_ms);
    /* As in Kafka Streams, the interval runs from here, so slow commits cannot crowd out work. */
    coordinator->last_commit_ms = now_ms;
    commit_finish(commit, &coordinator->assignment, &query->bulletin);
    coordinator->has_committed = true;
    coordinator->committed_since_checkpoint = true;
    if (!is_persistent(coordinator))
        return STATUS_OK;
    purger_follow_commit(&query->purger, &coordinator->assignment);
    if (commit->positions.count == coordinator->noted_positions)
        return STATUS_OK;
    coordinator->noted_positions = commit->positions.count;
    return starts_leave_behind(&query->options, query->directory, commit->positions.items,
                               commit->positions.count, err);
}

static void post_share(Coordinator *coordinator)
{
    VECTOR(LogPosition) inputs = {0};
    for (size_t i = 0; i < coordinator->assignment.tasks.count; i++) {
        const Merge *merge = &coordinator->assignment.tasks.items[i]->merge;
        for (const Input *input = merge->inputs; input < merge->inputs + merge->input_count;
             input++)
            VECTOR_PUSH(&inputs, (LogPosition){input->layout->topic, input->partition});
    }
    bulletin_post_share(&coordinator->query->bulletin, coordinator->environment.is_shared,
                        inputs.items, inputs.count);
    VECTOR_FREE(&inputs);
}

static Status open_tasks(Coordinator *coordinator, const LogEvent *assigned, Error *err)
{
    QueryShared *query = coordinator->query;
    coordinator->membership = MEMBERSHIP_RESTORING;
    coordinator->noted_positions = 0;
    coordinator->next_restore_report_ms = 0;
    coordinator->environment.verifies_stores =
        query->runtime->verifies_stores && !query->stores_verified;
    atomic_store(&coordinator->environment.restores_go_first, true);
    standbys_give_up(coordinator->standbys, &coordinator->shelf);
    TRY(assignment_open_assigned(&coordinator->assignment, &coordinator->environment,
                                 &query->topology, assigned->positions, assigned->position_count,
                                 err));
    coordinator->last_checkpoint_ms = clock_monotonic_ms();
    query->stores_verified = true;
    coordinator->environment.is_shared =
        coordinator->assignment.tasks.count < topology_task_count(&query->topology);
    bool starts_alone = !coordinator->environment.is_shared && !coordinator->has_committed;
    coordinator->restore_priority_ends_ms =
        coordinator->last_checkpoint_ms + (starts_alone ? RESTORE_PRIORITY_MS : 0);
    post_share(coordinator);
    courier_announce(&query->desk, &coordinator->assignment, &query->topology);
    return STATUS_OK;
}

static Status poll_session(Coordinator *coordinator, Error *err)
{
    for (;;) {
        LogEvent event;
        if (log_session_poll(coordinator->environment.session, &event, err) != STATUS_OK) {
            coordinator->interrupted = coordinator->has_committed && err->kind == ERROR_UNAVAILABLE;
            return STATUS_ERROR;
        }
        switch (event.kind) {
        case LOG_EVENT_NONE:
            return STATUS_OK;
        case LOG_EVENT_ASSIGNED:
            TRY(open_tasks(coordinator, &event, err));
            break;
        case LOG_EVENT_REVOKED:
            coordinator->revoked = true;
            break;
        case LOG_EVENT_ABORTED:
            coordinator->revoked = true;
            coordinator->aborted = true;
            coordinator->commit.in_progress = false;
            break;
        case LOG_EVENT_COMMITTED:
            TRY(finish_commit(coordinator, err));
            break;
        }
    }
}

static Status seal_tasks(Coordinator *coordinator, Error *err)
{
    Assignment *assignment = &coordinator->assignment;
    for (size_t i = 0; i < assignment->tasks.count; i++)
        task_enter(assignment->tasks.items[i], TASK_SEALING);
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        while (atomic_load(&assignment->tasks.items[i]->phase) != TASK_SEALED) {
            TRY(assignment_check(assignment, err));
            await_news(coordinator, CLOCK_NEVER);
        }
    }
    return STATUS_OK;
}

static uint64_t flushes_requested(Coordinator *coordinator)
{
    Bulletin *bulletin = &coordinator->query->bulletin;
    monitor_lock(&bulletin->monitor);
    uint64_t count = bulletin->flushes_requested;
    monitor_unlock(&bulletin->monitor);
    return count;
}

/* Leaves the tasks sealed. */
static Status begin_commit(Coordinator *coordinator, Error *err)
{
    Commit *commit = &coordinator->commit;
    coordinator->last_commit_ms = clock_monotonic_ms();
    commit->flushes_served = flushes_requested(coordinator);
    if (is_persistent(coordinator))
        TRY(census_check_state(&coordinator->query->topology, coordinator->query->runtime, err));
    TRY(seal_tasks(coordinator, err));
    TRY(commit_begin(commit, &coordinator->assignment, &coordinator->environment, err));
    return commit->in_progress ? STATUS_OK : finish_commit(coordinator, err);
}

static Status await_commit(Coordinator *coordinator, int64_t deadline_ms, Error *err)
{
    while (coordinator->commit.in_progress) {
        TRY(poll_session(coordinator, err));
        if (coordinator->commit.in_progress && !await_news(coordinator, deadline_ms))
            return error_set(err, ERROR_UNAVAILABLE,
                             "the last commit did not complete within %d ms, so some records will "
                             "be processed again",
                             LAST_COMMIT_TIMEOUT_MS);
    }
    if (!coordinator->aborted)
        return STATUS_OK;
    coordinator->interrupted = true;
    return error_set(err, ERROR_UNAVAILABLE, "a rebalance overtook its transaction");
}

Status coordinator_wind_up(Coordinator *coordinator, Error *err)
{
    if (coordinator->membership == MEMBERSHIP_JOINING || !is_persistent(coordinator))
        return STATUS_OK;
    int64_t deadline_ms = clock_monotonic_ms() + LAST_COMMIT_TIMEOUT_MS;
    TRY(await_commit(coordinator, deadline_ms, err));
    TRY(begin_commit(coordinator, err));
    return await_commit(coordinator, deadline_ms, err);
}

bool coordinator_was_interrupted(const Coordinator *coordinator)
{
    return coordinator->interrupted && is_persistent(coordinator);
}

/* Their readers are still open afterwards. */
static void halt_tasks(Coordinator *coordinator)
{
    holdings_withdraw(&coordinator->query->holdings, HOLDING_ACTIVE);
    assignment_halt(&coordinator->assignment);
    courier_interrupt(&coordinator->query->desk);
}

/* Keeps what the halted tasks committed. Their readers must be closed. */
static void close_tasks(Coordinator *coordinator)
{
    Error err;
    Status status = chore_finish(&coordinator->checkpoint, &err);
    if (status == STATUS_OK && is_persistent(coordinator))
        status = assignment_checkpoint(&coordinator->assignment, CHECKPOINT_CHANGED, &err);
    if (status != STATUS_OK)
        LOG_WARNING("query %s will replay more of its changelog next time: %s",
                    coordinator->query->options.id, err.message);
    assignment_close(&coordinator->assignment);
}

static Status hand_back_assignment(Coordinator *coordinator, Error *err)
{
    if (coordinator_wind_up(coordinator, err) != STATUS_OK && !coordinator->aborted)
        return STATUS_ERROR;
    bulletin_post_state(&coordinator->query->bulletin, QUERY_STARTING);
    halt_tasks(coordinator);
    TRY(log_session_stop_reading(coordinator->environment.session, err));
    if (coordinator->aborted) {
        LOG_INFO("query %s goes back to its last commit: %s", coordinator->query->options.id,
                 err->message);
        close_tasks(coordinator);
    } else {
        TRY(chore_finish(&coordinator->checkpoint, err));
        assignment_shelve_states(&coordinator->assignment);
        assignment_close(&coordinator->assignment);
        coordinator->query->stores_verified = false; /* The next assignment may have others. */
    }
    coordinator->aborted = false;
    coordinator->interrupted = false;
    coordinator->membership = MEMBERSHIP_JOINING;
    coordinator->revoked = false;
    coordinator->commit.flushes_served = 0;
    return STATUS_OK;
}

static void report_restore(Coordinator *coordinator)
{
    RestoreProgress progress = assignment_restore_progress(&coordinator->assignment);
    bulletin_post_restore(&coordinator->query->bulletin, progress);
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms < coordinator->next_restore_report_ms)
        return;
    coordinator->next_restore_report_ms = now_ms + RESTORE_REPORT_INTERVAL_MS;
    LOG_INFO("query %s is restoring its state: %" PRId64 " of %" PRId64 " changelog offsets",
             coordinator->query->options.id, progress.replayed, progress.total);
}

static Status follow_restores(Coordinator *coordinator, int64_t *next_ms, Error *err)
{
    Assignment *assignment = &coordinator->assignment;
    bool restored;
    TRY(assignment_poll_restores(assignment, &restored, err));
    TRY(loading_poll(&coordinator->loading, coordinator->query, next_ms, err));
    bool loaded = loading_is_done(&coordinator->loading);
    if (loaded && (restored || clock_monotonic_ms() >= coordinator->restore_priority_ends_ms) &&
        atomic_exchange(&coordinator->environment.restores_go_first, false))
        assignment_wake_tasks(assignment);
    Holdings *holdings = &coordinator->query->holdings;
    atomic_store(&holdings->view_partition_count, assignment->view_partition_count);
    if (loaded)
        assignment_offer_restored(assignment, holdings);
    if (!restored) {
        report_restore(coordinator);
        return STATUS_OK;
    }
    if (!loaded)
        return STATUS_OK;
    coordinator->membership = MEMBERSHIP_RUNNING;
    /* With no task it would never commit, which is how a batch otherwise finishes. */
    if (coordinator->query->topology.is_batch && assignment->tasks.count == 0)
        bulletin_post_finished(&coordinator->query->bulletin);
    bulletin_post_state(&coordinator->query->bulletin, QUERY_RUNNING);
    if (is_persistent(coordinator))
        LOG_INFO("query %s is running %zu tasks, after restoring %" PRId64 " changelog offsets",
                 coordinator->query->options.id, assignment->tasks.count,
                 assignment_restore_progress(assignment).total);
    return STATUS_OK;
}

static Survey survey_tasks(const Assignment *assignment)
{
    Survey survey = {.drained = true, .finished = assignment->tasks.count > 0};
    survey.next_seal_ms = CLOCK_NEVER;
    for (size_t i = 0; i < assignment->tasks.count; i++) {
        const Task *task = assignment->tasks.items[i];
        survey.has_state |= task->state != NULL;
        survey.dirty |= atomic_load(&task->dirty);
        survey.drained &= atomic_load(&task->drained);
        survey.finished &= atomic_load(&task->finished);
        survey.congested |= atomic_load(&task->congested);
        survey.short_of_memory |= atomic_load(&task->short_of_memory);
        survey.needs_commit |= atomic_load(&task->needs_commit);
        survey.next_seal_ms = earlier(survey.next_seal_ms, task->next_seal_ms);
    }
    return survey;
}

/* An idle query does not commit at all, so the first record after a lull is committed at once. */
static int64_t commit_due_ms(Coordinator *coordinator, const Survey *survey)
{
    QueryShared *query = coordinator->query;
    bool flushing = atomic_load(&query->waiting_flushes) > 0;
    bool owes_flush =
        flushing && coordinator->commit.flushes_served != flushes_requested(coordinator);
    int64_t interval_ms = query->options.commit_interval_ms;
    if (query->runtime->single_threaded || (flushing && survey->drained) ||
        (survey->short_of_memory && survey->dirty && !coordinator->checkpoint.started) ||
        survey->needs_commit)
        interval_ms = 0;
    else if (flushing || survey->congested)
        interval_ms = earlier(interval_ms, HURRIED_COMMIT_INTERVAL_MS);

    int64_t allowed_ms = coordinator->last_commit_ms + interval_ms;
    if (survey->dirty || owes_flush || survey->next_seal_ms < allowed_ms)
        return allowed_ms;
    return survey->next_seal_ms;
}

static void release_congested_tasks(Coordinator *coordinator)
{
    if (log_session_congested(coordinator->environment.session))
        return;
    for (size_t i = 0; i < coordinator->assignment.tasks.count; i++) {
        Task *task = coordinator->assignment.tasks.items[i];
        if (atomic_exchange(&task->congested, false))
            job_wake(&task->job);
    }
}

static Status write_checkpoint(void *context, Error *err)
{
    Coordinator *coordinator = context;
    return assignment_checkpoint(&coordinator->assignment, coordinator->checkpoint_scope, err);
}

static bool checkpoint_is_due(const Coordinator *coordinator, const Survey *survey, int64_t now_ms)
{
    if (survey->short_of_memory && (coordinator->committed_since_checkpoint || !survey->dirty))
        return true;
    return now_ms >= coordinator->last_checkpoint_ms + CHECKPOINT_INTERVAL_MS;
}

static void tend_checkpoints(Coordinator *coordinator, const Survey *survey, int64_t now_ms)
{
    if (coordinator->checkpoint.started || !survey->has_state)
        return;
    if (checkpoint_is_due(coordinator, survey, now_ms)) {
        bool takes_idle =
            now_ms >= coordinator->last_idle_checkpoint_ms + IDLE_CHECKPOINT_INTERVAL_MS;
        if (takes_idle)
            coordinator->last_idle_checkpoint_ms = now_ms;
        coordinator->committed_since_checkpoint = false;
        coordinator->checkpoint_scope = takes_idle ? CHECKPOINT_ALL : CHECKPOINT_CHANGED;
    } else if (assignment_wants_checkpoint(&coordinator->assignment)) {
        coordinator->checkpoint_scope = CHECKPOINT_WANTED;
    } else {
        return;
    }
    chore_start(&coordinator->checkpoint);
}

/* Every task gets a turn afterwards, in which to give back the memory that this freed. */
static Status finish_checkpoint(Coordinator *coordinator, Error *err)
{
    Assignment *assignment = &coordinator->assignment;
    TRY(chore_finish(&coordinator->checkpoint, err));
    if (coordinator->checkpoint_scope != CHECKPOINT_WANTED)
        coordinator->last_checkpoint_ms = clock_monotonic_ms();
    for (size_t i = 0; i < assignment->tasks.count; i++)
        atomic_store(&assignment->tasks.items[i]->short_of_memory, false);
    assignment_wake_tasks(assignment);
    return STATUS_OK;
}

/* What there is to do between commits. Lowers *next_ms to when more is due. */
static Status tend(Coordinator *coordinator, const Survey *survey, int64_t *next_ms, Error *err)
{
    Assignment *assignment = &coordinator->assignment;
    int64_t now_ms = clock_monotonic_ms();
    tend_checkpoints(coordinator, survey, now_ms);

    int64_t due_ms = commit_due_ms(coordinator, survey);
    *next_ms = earlier(*next_ms, due_ms);
    if (now_ms < due_ms)
        return STATUS_OK;
    TRY(begin_commit(coordinator, err));
    for (size_t i = 0; i < assignment->tasks.count; i++)
        task_enter(assignment->tasks.items[i], TASK_RUNNING);
    return STATUS_OK;
}

/* Commits what came before the record, so that no later attempt writes that again. */
static Status fail_at_obstacle(Coordinator *coordinator, const Error *obstacle, Error *err)
{
    TRY(coordinator_wind_up(coordinator, err));
    *err = *obstacle;
    return STATUS_ERROR;
}

static Status search_topics(Coordinator *coordinator, bool *changed, Error *err)
{
    QueryShared *query = coordinator->query;
    coordinator->flushes_at_topic_search = flushes_requested(coordinator);
    Status status = stage_topics_refresh(&query->topology, query->runtime, &query->options,
                                         &query->found_topics, changed, err);
    coordinator->last_topic_search_ms = clock_monotonic_ms();
    return status;
}

static Status reopen(Coordinator *coordinator, CoordinatorStep *step, Error *err)
{
    step->reopens = true;
    return coordinator_wind_up(coordinator, err);
}

/* A group must be joined anew. A query with no group has no offsets to come back to, so its task
 * takes the new partitions on as it runs. */
static Status follow_topics(Coordinator *coordinator, CoordinatorStep *step, Error *err)
{
    QueryShared *query = coordinator->query;
    int64_t now_ms = clock_monotonic_ms();
    uint64_t flushes = flushes_requested(coordinator);
    bool for_flush = coordinator->flushes_at_topic_search != flushes;
    if (now_ms < coordinator->last_topic_search_ms + TOPIC_SEARCH_INTERVAL_MS && !for_flush)
        return STATUS_OK;
    coordinator->flushes_at_topic_search = flushes;
    coordinator->last_topic_search_ms = now_ms;
    bool changed = false;
    if (query->topology.follows_topics && search_topics(coordinator, &changed, err) != STATUS_OK &&
        err->kind != ERROR_UNAVAILABLE)
        return STATUS_ERROR;
    if (!changed && !census_finds_change(&query->topology, &query->routes, query->runtime,
                                         for_flush ? 0 : TOPIC_SEARCH_INTERVAL_MS / 2))
        return STATUS_OK;
    LOG_INFO("query %s has found that its topics have changed", coordinator->query->options.id);
    if (is_persistent(coordinator))
        return reopen(coordinator, step, err);
    TRY(stage_topics_check_apart(&coordinator->query->topology, err));
    TRY(begin_commit(coordinator, err));
    TRY(topology_count_partitions(&query->topology, query->runtime, err));
    return assignment_widen_whole(&coordinator->assignment, &coordinator->environment, err);
}

static Status take_step(Coordinator *coordinator, CoordinatorStep *step, Error *err)
{
    Assignment *assignment = &coordinator->assignment;
    int64_t now_ms = clock_monotonic_ms();
    *step = (CoordinatorStep){.next_ms = now_ms + POLL_INTERVAL_MS};
    TRY(poll_session(coordinator, err));
    TRY(assignment_check(assignment, err));
    const Error *obstacle = assignment_find_obstacle(assignment);
    if (obstacle != NULL)
        return fail_at_obstacle(coordinator, obstacle, err);
    if (coordinator->revoked) {
        step->next_ms = now_ms;
        return hand_back_assignment(coordinator, err);
    }
    if (!coordinator->query->topology.is_batch)
        TRY(follow_topics(coordinator, step, err));
    if (coordinator->membership == MEMBERSHIP_JOINING || step->reopens)
        return STATUS_OK;
    if (coordinator->membership == MEMBERSHIP_RESTORING)
        TRY(follow_restores(coordinator, &step->next_ms, err));
    standbys_tend(coordinator->standbys, assignment, &coordinator->shelf);
    if (chore_is_done(&coordinator->checkpoint))
        TRY(finish_checkpoint(coordinator, err));
    if (atomic_exchange(&coordinator->query->resumed, false))
        assignment_wake_tasks(assignment);
    if (atomic_load(&coordinator->query->limits.doubted)) {
        routes_refresh_limits(&coordinator->query->routes);
        size_limits_refresh(&coordinator->query->limits, coordinator->query->runtime->log);
    }
    if (atomic_load(&coordinator->query->routes.wanted) &&
        !routes_look_up(&coordinator->query->routes))
        return reopen(coordinator, step, err);
    assignment_heed_alarms(assignment, now_ms, &step->next_ms);

    Survey survey = survey_tasks(assignment);
    step->finished =
        survey.finished && plan_root(coordinator->query->options.plan)->kind == PLAN_OUTPUT;
    if (survey.congested)
        release_congested_tasks(coordinator);
    if (coordinator->commit.in_progress)
        return STATUS_OK;
    if (coordinator->membership == MEMBERSHIP_RUNNING)
        courier_step(&coordinator->query->desk, assignment, &coordinator->environment);
    return tend(coordinator, &survey, &step->next_ms, err);
}

/* A topic that only a pattern matches may be deleted, and its readers may be the first to know. */
static bool has_lost_a_match(Coordinator *coordinator, const CoordinatorStep *step)
{
    bool changed = step->reopens;
    Error ignored;
    return coordinator->query->topology.follows_topics &&
           (changed || (search_topics(coordinator, &changed, &ignored) == STATUS_OK && changed));
}

Status coordinator_step(Coordinator *coordinator, CoordinatorStep *step, Error *err)
{
    if (take_step(coordinator, step, err) == STATUS_OK)
        return STATUS_OK;
    if (err->kind == ERROR_NOT_FOUND && has_lost_a_match(coordinator, step))
        coordinator->interrupted = true;
    return STATUS_ERROR;
}

static Status join(Coordinator *coordinator, Error *err)
{
    QueryShared *query = coordinator->query;
    Runtime *runtime = query->runtime;
    LogSessionOptions options = {
        .buffer_bytes = query->buffer_bytes,
        .waker = doorbell_waker(&query->doorbell),
        .exactly_once = query->options.exactly_once,
        .client_settings = query->client_settings,
        .client_setting_count = query->client_setting_count,
        .commit_interval_ms = query->options.commit_interval_ms,
    };
    if (is_persistent(coordinator))
        TRY(topology_create_repartition_topics(&query->topology, runtime, err));
    bool changed;
    TRY(search_topics(coordinator, &changed, err));
    TRY(stage_topics_check_apart(&query->topology, err));
    TRY(loading_begin(&coordinator->loading, query, err));
    if (!is_persistent(coordinator)) {
        atomic_store(&coordinator->environment.restores_go_first, query->global_tables.count > 0);
        if (query_may_share_consumer(&query->options))
            coordinator->environment.session = log_sharing_open_session(
                runtime->sharing, &options, query->options.sources_version);
        else
            TRY(log_session_open(runtime->log, &options, &coordinator->environment.session, err));
        coordinator->membership = MEMBERSHIP_RESTORING;
        return assignment_open_whole(&coordinator->assignment, &coordinator->environment,
                                     &query->topology, err);
    }

    /* A group would wait in silence for a topic that is missing. */
    TRY(topology_count_partitions(&query->topology, runtime, err));
    TRY(size_limits_learn(&query->limits, runtime->log, err));
    options.most_batch_bytes = size_limits_smallest(&query->limits);
    routes_start_again(&query->routes, &options.most_batch_bytes);
    options.group = query->options.application_id;
    Arena arena = {0};
    options.topics = stage_topics_subscription(&query->topology, &arena, &options.topic_count);
    Status status =
        log_session_open(runtime->log, &options, &coordinator->environment.session, err);
    arena_free(&arena);
    return status;
}

Status coordinator_open(QueryShared *query, Coordinator **opened, Error *err)
{
    Coordinator *coordinator = MEMORY_NEW(Coordinator);
    coordinator->query = query;
    coordinator->environment = (TaskEnvironment){
        .runtime = query->runtime,
        .options = &query->options,
        .topology = &query->topology,
        .global_tables = &query->global_tables,
        .directory = query->directory,
        .buffer_bytes = query->buffer_bytes,
        .shelf = &coordinator->shelf,
        .coordinator = &query->doorbell,
        .waiting_flushes = &query->waiting_flushes,
        .paused = &query->paused,
        .limits = &query->limits,
        .routes = &query->routes,
        .processing_log = query->processing_log,
        .retrace = &query->retrace,
    };
    coordinator->standbys = standbys_new(&coordinator->environment, &query->holdings);
    int64_t now_ms = clock_monotonic_ms();
    coordinator->last_commit_ms = now_ms - query->options.commit_interval_ms;
    coordinator->last_checkpoint_ms = now_ms;
    coordinator->last_idle_checkpoint_ms = now_ms;
    coordinator->checkpoint = (Chore){
        .name = "weir-checkpoint",
        .work = write_checkpoint,
        .context = coordinator,
        .waker = doorbell_waker(&query->doorbell),
        .runs_inline = query->runtime->single_threaded,
    };
    if (join(coordinator, err) != STATUS_OK) {
        coordinator_close(coordinator);
        return STATUS_ERROR;
    }
    *opened = coordinator;
    return STATUS_OK;
}

void coordinator_close(Coordinator *coordinator)
{
    halt_tasks(coordinator);
    if (coordinator->environment.session != NULL)
        log_session_close(coordinator->environment.session);
    close_tasks(coordinator);
    standbys_free(coordinator->standbys);
    shelf_clear(&coordinator->shelf, coordinator->query->options.id);
    commit_free(&coordinator->commit);
    loading_free(&coordinator->loading);
    free(coordinator);
}
