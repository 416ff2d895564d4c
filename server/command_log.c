#include "server/command_log.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/logging.h"
#include "server/replay.h"

enum {
    POLL_INTERVAL_MS = 1000,
    REPLAY_WAIT_MS = 100,
    REPLAY_STALL_MS = 30000,
    FIRST_RETRY_MS = 100,
    CATCH_UP_PATIENCE_MS = 2000,
    LONGEST_RETRY_MS = 2000,
    REPEAT_FAULT_MS = 30000,
};

/* The one command that this server has in flight. A second would be validated against the same
 * snapshot and be skipped, so senders take turns. */
typedef struct Submission {
    bool active;
    uint64_t command_id;
    bool decided;
    int64_t offset;
} Submission;

struct CommandLog {
    CommandLogOptions options;
    Doorbell doorbell;
    pthread_t thread;
    bool has_thread;

    /* The follower's own. */
    Replay replay;
    bool adoption_due;
    int64_t fault_logged_ms; /* 0 while all is well. */

    Monitor monitor;    /* Guards the rest. */
    char *cluster_id;   /* Set once. */
    Snapshot *snapshot; /* NULL until the first replay has ended. */
    int64_t applied_offset;
    Submission submission;
    bool stopping;
    bool has_fault;
    bool halted;
    Error fault;
};

/* Following */

static bool is_stopping(CommandLog *commands)
{
    monitor_lock(&commands->monitor);
    bool stopping = commands->stopping;
    monitor_unlock(&commands->monitor);
    return stopping;
}

static void offer_snapshot(CommandLog *commands)
{
    Error err;
    Status status =
        commands->options.adopt(commands->options.context, commands->replay.snapshot, &err);
    if (status != STATUS_OK && !commands->adoption_due)
        LOG_ERROR("%s", error_line(&err).text);
    commands->adoption_due = status != STATUS_OK;
}

static void publish(CommandLog *commands, const ReplayStep *step)
{
    const Replay *replay = &commands->replay;
    if (step->kind != REPLAY_SKIPPED)
        offer_snapshot(commands);

    monitor_lock(&commands->monitor);
    Snapshot *previous = commands->snapshot;
    commands->snapshot = snapshot_retain(replay->snapshot);
    commands->applied_offset = replay->last_offset;
    if (step->kind == REPLAY_END)
        commands->has_fault = false;
    Submission *submission = &commands->submission;
    if (submission->active && !submission->decided && submission->command_id == step->command_id) {
        submission->decided = true;
        submission->offset = step->kind == REPLAY_ACCEPTED ? replay->last_offset : COMMAND_OUTDATED;
    }
    monitor_wake_all(&commands->monitor);
    monitor_unlock(&commands->monitor);
    snapshot_release(previous);
}

static Status learn_cluster_id(CommandLog *commands, Error *err)
{
    if (commands->cluster_id != NULL)
        return STATUS_OK;
    Arena arena = {0};
    const char *id;
    Status status = log_cluster_id(commands->options.log, &arena, &id, err);
    if (status == STATUS_OK) {
        monitor_lock(&commands->monitor);
        commands->cluster_id = memory_copy_text(id);
        monitor_unlock(&commands->monitor);
    }
    arena_free(&arena);
    return status;
}

/* Reads to the end of the topic, as it is on connecting. */
static Status catch_up(CommandLog *commands, Error *err)
{
    TRY(learn_cluster_id(commands, err));
    Replay *replay = &commands->replay;
    int64_t progress_ms = clock_monotonic_ms();
    ReplayStep step = {.kind = REPLAY_IDLE};
    while (step.kind != REPLAY_END && !is_stopping(commands)) {
        TRY(replay_step(replay, clock_monotonic_ms() + REPLAY_WAIT_MS, &step, err));
        if (step.kind != REPLAY_IDLE) {
            progress_ms = clock_monotonic_ms();
            if (replay->reached_end)
                publish(commands, &step);
        } else if (clock_monotonic_ms() - progress_ms > REPLAY_STALL_MS) {
            return error_set(err, ERROR_UNAVAILABLE, "the command topic %s is not delivering",
                             commands->options.topic);
        }
    }
    replay_save(replay);
    return STATUS_OK;
}

/* Applies what has arrived, without waiting for more. */
static Status apply_arrivals(CommandLog *commands, Error *err)
{
    for (;;) {
        ReplayStep step;
        TRY(replay_step(&commands->replay, LOG_CURSOR_NO_WAIT, &step, err));
        if (step.kind == REPLAY_IDLE)
            break;
        publish(commands, &step);
    }
    replay_save(&commands->replay);
    if (commands->adoption_due)
        offer_snapshot(commands);
    return STATUS_OK;
}

static void report_fault(CommandLog *commands, const Error *fault)
{
    monitor_lock(&commands->monitor);
    commands->has_fault = true;
    commands->halted = commands->replay.halted;
    commands->fault = *fault;
    bool stopping = commands->stopping;
    monitor_wake_all(&commands->monitor);
    monitor_unlock(&commands->monitor);

    int64_t now_ms = clock_monotonic_ms();
    if (commands->replay.halted) {
        LOG_ERROR("no further commands are applied: %s", error_line(fault).text);
    } else if (!stopping && (commands->fault_logged_ms == 0 ||
                             now_ms - commands->fault_logged_ms >= REPEAT_FAULT_MS)) {
        LOG_WARNING("%s (trying again)", error_line(fault).text);
        commands->fault_logged_ms = now_ms;
    }
}

/* Returns only on a failure or at shutdown. */
static Status follow(CommandLog *commands, bool is_caught_up, Error *err)
{
    if (!is_caught_up)
        TRY(catch_up(commands, err));
    while (!is_stopping(commands)) {
        if (commands->fault_logged_ms != 0)
            LOG_INFO("the command topic %s can be read now", commands->options.topic);
        commands->fault_logged_ms = 0;
        TRY(apply_arrivals(commands, err));
        (void)doorbell_wait(&commands->doorbell, clock_monotonic_ms() + POLL_INTERVAL_MS);
    }
    return STATUS_OK;
}

static void pause_before_retry(CommandLog *commands, int64_t pause_ms)
{
    int64_t deadline_ms = clock_monotonic_ms() + pause_ms;
    monitor_lock(&commands->monitor);
    while (!commands->stopping && monitor_wait(&commands->monitor, deadline_ms))
        continue;
    monitor_unlock(&commands->monitor);
}

static void *run_follower(void *context)
{
    CommandLog *commands = context;
    bool is_caught_up = commands->options.replay_at_open;
    int64_t pause_ms = FIRST_RETRY_MS;
    Error err;
    while (!is_stopping(commands) && follow(commands, is_caught_up, &err) != STATUS_OK) {
        report_fault(commands, &err);
        if (commands->replay.halted)
            break;
        pause_before_retry(commands, pause_ms);
        pause_ms = pause_ms * 2 < LONGEST_RETRY_MS ? pause_ms * 2 : LONGEST_RETRY_MS;
        is_caught_up = false;
    }
    return NULL;
}

static Status start(CommandLog *commands, Error *err)
{
    const CommandLogOptions *options = &commands->options;
    ReplayOptions replay_options = {
        .log = options->log,
        .topic = options->topic,
        .replicas = options->replicas,
        .catalog_path = options->catalog_path,
        .throwaway = options->single_threaded,
        .waker = doorbell_waker(&commands->doorbell),
    };
    TRY(replay_open(&commands->replay, &replay_options, err));
    if (options->replay_at_open)
        TRY(catch_up(commands, err));
    if (options->single_threaded)
        return STATUS_OK;
    TRY(thread_start(&commands->thread, "weir-commands", run_follower, commands, err));
    commands->has_thread = true;
    return STATUS_OK;
}

Status command_log_open(const CommandLogOptions *options, CommandLog **commands, Error *err)
{
    CommandLog *opened = MEMORY_NEW(CommandLog);
    opened->options = *options;
    opened->applied_offset = -1;
    doorbell_init(&opened->doorbell);
    monitor_init(&opened->monitor);
    if (start(opened, err) != STATUS_OK) {
        command_log_close(opened);
        return STATUS_ERROR;
    }
    *commands = opened;
    return STATUS_OK;
}

void command_log_begin_shutdown(CommandLog *commands)
{
    monitor_lock(&commands->monitor);
    commands->stopping = true;
    monitor_wake_all(&commands->monitor);
    monitor_unlock(&commands->monitor);
    doorbell_ring(&commands->doorbell);
}

void command_log_close(CommandLog *commands)
{
    command_log_begin_shutdown(commands);
    if (commands->has_thread)
        thread_join(commands->thread);
    replay_close(&commands->replay);
    snapshot_release(commands->snapshot);
    free(commands->cluster_id);
    monitor_destroy(&commands->monitor);
    doorbell_destroy(&commands->doorbell);
    free(commands);
}

/* Asking. The static functions from here on are called with the lock held. */

const char *command_log_cluster_id(CommandLog *commands)
{
    monitor_lock(&commands->monitor);
    const char *id = commands->cluster_id;
    monitor_unlock(&commands->monitor);
    return id != NULL ? id : "";
}

static Status fail_with_fault(const CommandLog *commands, const char *context, Error *err)
{
    *err = commands->fault;
    err->kind = ERROR_UNAVAILABLE;
    return error_wrap(err, "%s", context);
}

static Status check_ready(const CommandLog *commands, Error *err)
{
    if (commands->stopping)
        return error_set(err, ERROR_UNAVAILABLE, "the server is shutting down");
    if (commands->snapshot != NULL)
        return STATUS_OK;
    if (commands->has_fault)
        return fail_with_fault(commands, "the server is not ready", err);
    return error_set(err, ERROR_UNAVAILABLE,
                     "the server is not ready: it has yet to read the command topic %s",
                     commands->options.topic);
}

static Status check_following(const CommandLog *commands, Error *err)
{
    TRY(check_ready(commands, err));
    if (commands->has_fault)
        return fail_with_fault(commands, "the catalog cannot be changed", err);
    return STATUS_OK;
}

/* False if what the caller waits for will not come, or not in time. */
static bool wait_for_change(CommandLog *commands, int64_t deadline_ms)
{
    return !commands->stopping && !commands->halted && !commands->options.single_threaded &&
           monitor_wait(&commands->monitor, deadline_ms);
}

Status command_log_snapshot(CommandLog *commands, int64_t deadline_ms, Snapshot **snapshot,
                            Error *err)
{
    monitor_lock(&commands->monitor);
    while (commands->snapshot == NULL && !commands->has_fault &&
           wait_for_change(commands, deadline_ms))
        continue;
    Status status = check_ready(commands, err);
    if (status == STATUS_OK)
        *snapshot = snapshot_retain(commands->snapshot);
    monitor_unlock(&commands->monitor);
    return status;
}

Status command_log_check(CommandLog *commands, Error *err)
{
    monitor_lock(&commands->monitor);
    Status status = check_following(commands, err);
    monitor_unlock(&commands->monitor);
    return status;
}

Status command_log_await(CommandLog *commands, int64_t offset, int64_t deadline_ms, Error *err)
{
    monitor_lock(&commands->monitor);
    while (commands->applied_offset < offset && wait_for_change(commands, deadline_ms))
        continue;
    Status status = STATUS_OK;
    if (commands->applied_offset < offset) {
        if (check_following(commands, err) == STATUS_OK)
            error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "this server has reached only %" PRId64,
                       commands->applied_offset);
        status = error_wrap(err, "gave up waiting for command %" PRId64, offset);
    }
    monitor_unlock(&commands->monitor);
    return status;
}

void command_log_catch_up(CommandLog *commands)
{
    Arena arena = {0};
    LogPosition *ends;
    size_t count;
    Error ignored; /* The caller goes on with what it has. */
    if (log_topic_edges(commands->options.log, commands->options.topic, LOG_COMMITTED_END, &arena,
                        &ends, &count, &ignored) == STATUS_OK)
        command_log_await(commands, ends[0].offset - 1, clock_monotonic_ms() + CATCH_UP_PATIENCE_MS,
                          &ignored);
    arena_free(&arena);
}

static Status await_turn(CommandLog *commands, int64_t deadline_ms, Error *err)
{
    while (commands->submission.active && wait_for_change(commands, deadline_ms))
        continue;
    TRY(check_following(commands, err));
    if (commands->submission.active)
        return error_set(err, ERROR_UNAVAILABLE,
                         "an earlier statement is still waiting for the command topic %s",
                         commands->options.topic);
    return STATUS_OK;
}

/* Lets go of the lock meanwhile. */
static Status append(CommandLog *commands, const Command *command, Error *err)
{
    monitor_unlock(&commands->monitor);
    Arena arena = {0};
    LogRecord record = {
        .value = bytes_of(command_encode(command, &arena)),
        .timestamp_ms = clock_wall_ms(),
    };
    LogBatch batch = {.topic = commands->options.topic};
    log_batch_append(&batch, &record, NULL, 0);
    Status status = log_append(commands->options.log, &batch, 1, err);
    log_batch_free(&batch);
    arena_free(&arena);
    if (status == STATUS_OK && commands->options.single_threaded)
        status = apply_arrivals(commands, err);
    monitor_lock(&commands->monitor);
    return status;
}

static Status await_outcome(CommandLog *commands, int64_t deadline_ms, Error *err)
{
    while (!commands->submission.decided && wait_for_change(commands, deadline_ms))
        continue;
    if (commands->submission.decided)
        return STATUS_OK;
    TRY(check_following(commands, err));
    return error_set(err, ERROR_UNAVAILABLE, "the command topic %s did not give it back in time",
                     commands->options.topic);
}

static Status submit_in_turn(CommandLog *commands, const Command *command, int64_t deadline_ms,
                             int64_t *offset, Error *err)
{
    commands->submission = (Submission){.active = true, .command_id = command->id};
    Status status = append(commands, command, err);
    if (status == STATUS_OK)
        status = await_outcome(commands, deadline_ms, err);
    /* An append can time out and yet arrive. */
    if (commands->submission.decided) {
        status = STATUS_OK;
        *offset = commands->submission.offset;
    } else if (err->kind == ERROR_UNAVAILABLE) {
        error_fill_context(err, "the statement's outcome is unknown");
        error_fill_hint(err, "It may yet take effect. Check before sending it again.");
    } else {
        /* Only its size can be the statement's fault, whatever the log calls the rest. */
        err->kind = err->kind == ERROR_RECORD ? ERROR_STATEMENT : ERROR_INTERNAL;
        error_fill_context(err, "cannot record the statement");
    }
    commands->submission.active = false;
    monitor_wake_all(&commands->monitor);
    return status;
}

Status command_log_submit(CommandLog *commands, const Command *command, int64_t deadline_ms,
                          int64_t *offset, Error *err)
{
    *offset = COMMAND_OUTDATED;
    monitor_lock(&commands->monitor);
    Status status = await_turn(commands, deadline_ms, err);
    if (status == STATUS_OK && snapshot_accepts(commands->snapshot, command))
        status = submit_in_turn(commands, command, deadline_ms, offset, err);
    monitor_unlock(&commands->monitor);
    return status;
}
