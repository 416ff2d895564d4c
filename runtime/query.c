/* query.c: a query's life: its thread, its attempts, and what it leaves behind. */
#include "runtime/query_internal.h"

#include "base/clock.h"
#include "base/files.h"

enum {
    FIRST_BACKOFF_MS = 500,
    LONGEST_BACKOFF_MS = 30000,
    LONGEST_OUTAGE_BACKOFF_MS = 4000, /* For what mends by itself, such as a broker that is away. */
};

void query_counters_add(QueryCounters *total, const QueryCounters *added)
{
    total->records_in += added->records_in;
    total->records_out += added->records_out;
    total->bad_records += added->bad_records;
    total->expression_errors += added->expression_errors;
    total->late_rows += added->late_rows;
    total->combined_rows += added->combined_rows;
    total->failures += added->failures;
    total->commits += added->commits;
    total->commit_ms += added->commit_ms;
}

static bool is_persistent(const Query *query)
{
    return query->shared.options.plan->purpose == PLAN_PERSISTENT;
}

static void close_attempt(Query *query)
{
    if (query->coordinator != NULL)
        coordinator_close(query->coordinator);
    query->coordinator = NULL;
}

static void end(Query *query, const Error *failure)
{
    const RowReceiver *receiver = &query->shared.options.receiver;
    query->ended = true;
    if (receiver->ended != NULL)
        receiver->ended(receiver->context, failure);
}

static void roll_back(Query *query, const Error *cause)
{
    LOG_WARNING("query %s goes back to its last commit: %s", query->shared.options.id,
                error_line(cause).text);
    bulletin_post_state(&query->shared.bulletin, QUERY_STARTING);
    close_attempt(query);
}

static void retrace(Query *query, const Error *cause)
{
    LOG_INFO("query %s goes back to its last commit, to find the record behind this: %s",
             query->shared.options.id, cause->message);
    bulletin_post_state(&query->shared.bulletin, QUERY_STARTING);
    close_attempt(query);
    atomic_store(&query->shared.retrace, RETRACE_BEGUN);
}

static void fail(Query *query, const Error *cause)
{
    ProcessingMessage message = {.type = PROCESSING_QUERY_ERROR,
                                 .query_id = query->shared.options.id,
                                 .text = cause->message,
                                 .cause = cause};
    if (query->shared.processing_log != NULL)
        processing_log_report(query->shared.processing_log, &message);
    LOG_ERROR("query %s failed: %s", query->shared.options.id, error_line(cause).text);
    bulletin_post_failure(&query->shared.bulletin, cause);
    close_attempt(query);
    if (cause->kind == ERROR_INTERNAL)
        query->shared.stores_verified = false;
    bool tries_again = is_persistent(query) || plan_holds_global_table(query->shared.options.plan);
    if (!tries_again || query->shared.runtime->single_threaded)
        end(query, cause);
}

/* Takes one step, opening an attempt first if there is none. A failure closes the attempt. */
static Status step(Query *query, int64_t *next_ms, Error *err)
{
    CoordinatorStep outcome = {0};
    Status status = STATUS_OK;
    if (query->shared.options.obstacle != NULL) {
        *err = *query->shared.options.obstacle;
        status = STATUS_ERROR;
    } else if (query->coordinator == NULL) {
        bulletin_post_state(&query->shared.bulletin, QUERY_STARTING);
        status = coordinator_open(&query->shared, &query->coordinator, err);
    }
    if (status == STATUS_OK)
        status = coordinator_step(query->coordinator, &outcome, err);
    *next_ms = outcome.next_ms;

    if (status == STATUS_OK && outcome.reopens) {
        bulletin_post_state(&query->shared.bulletin, QUERY_STARTING);
        close_attempt(query);
        *next_ms = 0;
    }
    if (status == STATUS_OK && outcome.finished) {
        close_attempt(query);
        end(query, NULL);
    }
    if (status == STATUS_OK)
        return STATUS_OK;
    if (query->coordinator != NULL && coordinator_was_interrupted(query->coordinator)) {
        roll_back(query, err);
        *next_ms = 0;
        return STATUS_OK;
    }
    if (is_persistent(query) && atomic_load(&query->shared.retrace) == RETRACE_WANTED) {
        retrace(query, err);
        *next_ms = 0;
        return STATUS_OK;
    }
    fail(query, err);
    return STATUS_ERROR;
}

static void wind_up(Query *query)
{
    Error err;
    if (query->coordinator != NULL && coordinator_wind_up(query->coordinator, &err) != STATUS_OK)
        LOG_WARNING("query %s did not stop cleanly: %s", query->shared.options.id, err.message);
    bulletin_post_state(&query->shared.bulletin, QUERY_STOPPED);
    close_attempt(query);
    query->ended = true;
    if (!is_persistent(query) && query_delete_local_state(query, &err) != STATUS_OK)
        LOG_WARNING("query %s left its files behind: %s", query->shared.options.id, err.message);
}

static void sleep_unless_stopped(Query *query, int64_t deadline_ms)
{
    while (!atomic_load(&query->stop_requested) && clock_monotonic_ms() < deadline_ms)
        doorbell_wait(&query->shared.doorbell, deadline_ms);
}

static void *run(void *context)
{
    Query *query = context;
    int64_t backoff_ms = FIRST_BACKOFF_MS;
    int64_t attempt_start_ms = clock_monotonic_ms();
    while (!query->ended && !atomic_load(&query->stop_requested)) {
        int64_t next_ms;
        Error err;
        if (step(query, &next_ms, &err) == STATUS_OK) {
            /* A wait inside the step may have answered the ring that asked for the stop. */
            if (!query->ended && !atomic_load(&query->stop_requested))
                doorbell_wait(&query->shared.doorbell, next_ms);
        } else if (!query->ended) {
            if (clock_monotonic_ms() - attempt_start_ms > LONGEST_BACKOFF_MS)
                backoff_ms = FIRST_BACKOFF_MS;
            if (err.kind == ERROR_UNAVAILABLE && backoff_ms > LONGEST_OUTAGE_BACKOFF_MS)
                backoff_ms = LONGEST_OUTAGE_BACKOFF_MS;
            sleep_unless_stopped(query, clock_monotonic_ms() + backoff_ms);
            backoff_ms = backoff_ms < LONGEST_BACKOFF_MS / 2 ? backoff_ms * 2 : LONGEST_BACKOFF_MS;
            attempt_start_ms = clock_monotonic_ms();
        }
    }
    sleep_unless_stopped(query, CLOCK_NEVER);
    wind_up(query);
    return NULL;
}

void query_run_until_idle(Query *query)
{
    bool busy = true;
    while (busy && !query->ended) {
        int64_t next_ms;
        Error err; /* The bulletin has it too. */
        step(query, &next_ms, &err);
        pool_run_until_idle(query->shared.runtime->pool);
        busy = doorbell_wait(&query->shared.doorbell, 0) || next_ms <= clock_monotonic_ms();
    }
}

static QueryOptions copy_options(Arena *arena, const QueryOptions *options)
{
    QueryOptions copy = *options;
    copy.id = arena_copy_text(arena, options->id);
    copy.application_id = arena_copy_text(arena, options->application_id);
    copy.errors.dead_letter_topic = arena_copy_text(arena, options->errors.dead_letter_topic);
    copy.start_positions =
        positions_copy(arena, options->start_positions, options->start_position_count);
    copy.bounds = bounds_copy(arena, &options->bounds);
    return copy;
}

static void spell_out_tuning(QueryShared *shared, Arena *arena)
{
    const ClientTuning *tuning = &shared->options.tuning;
    VECTOR(LogSetting) settings = {0};
    for (size_t i = 0; i < CLIENT_SETTING_COUNT; i++) {
        if (!tuning->is_set[i])
            continue;
        const char *client = client_setting_role(i) == CLIENT_CONSUMER ? "consumer" : "producer";
        VECTOR_PUSH_IN(arena, &settings,
                       (LogSetting){arena_format(arena, "%s.%s", client, client_setting_name(i)),
                                    client_tuning_value(tuning, i, arena)});
    }
    shared->client_settings = settings.items;
    shared->client_setting_count = settings.count;
}

bool query_may_share_consumer(const QueryOptions *options)
{
    const Plan *plan = options->plan;
    for (size_t i = 0; i < plan->source_count; i++) {
        if (source_has_topic_set(plan->sources[i]) || plan->sources[i]->start_offset != NULL)
            return false;
    }
    return plan->purpose == PLAN_PUSH && options->start_position_count > 0 &&
           options->bounds.ending_source_count == 0 && client_tuning_is_empty(&options->tuning);
}

Status query_start(Runtime *runtime, const QueryOptions *options, Query **started, Error *err)
{
    Query *query = MEMORY_NEW(Query);
    QueryShared *shared = &query->shared;
    shared->runtime = runtime;
    shared->options = copy_options(&query->arena, options);
    topology_init(&shared->topology, options->plan, options->application_id, options->incarnation,
                  shared->options.errors.dead_letter_topic, &query->arena);
    spell_out_tuning(shared, &query->arena);
    topology_note_bounds(&shared->topology, &options->bounds);
    size_limits_init(&shared->limits, &shared->topology, &query->arena);
    shared->processing_log = runtime_processing_log(runtime, options->plan);
    routes_init(&shared->routes, runtime->log, runtime->single_threaded);
    letter_desk_init(&shared->desk);
    shared->directory = is_persistent(query)
                            ? runtime_query_directory(runtime, options->incarnation, &query->arena)
                            : runtime_transient_directory(runtime, &query->arena);
    atomic_init(&shared->paused, options->paused);
    bulletin_init(&shared->bulletin);
    holdings_init(&shared->holdings, options->plan);
    doorbell_init(&shared->doorbell);
    purger_init(&shared->purger, runtime, shared->options.id);
    shared->buffer_bytes = runtime_lease_buffer(runtime);
    monitor_init(&query->stopping);
    atomic_init(&query->references, 1);
    if (global_tables_find(&runtime->global_holders, options->plan, &shared->global_tables, err) !=
        STATUS_OK) {
        query_free(query);
        return STATUS_ERROR;
    }

    if (!runtime->single_threaded) {
        if (thread_start(&query->thread, "weir-query", run, query, err) != STATUS_OK) {
            query_free(query);
            return STATUS_ERROR;
        }
        query->has_thread = true;
    }
    if (plan_holds_global_table(options->plan))
        global_holders_add(&runtime->global_holders, query);
    *started = query;
    return STATUS_OK;
}

void query_request_stop(Query *query)
{
    atomic_store(&query->stop_requested, true);
    doorbell_ring(&query->shared.doorbell);
}

void query_stop(Query *query)
{
    query_request_stop(query);
    monitor_lock(&query->stopping);
    if (query->has_thread)
        thread_join(query->thread);
    else if (query->shared.runtime->single_threaded)
        wind_up(query);
    query->has_thread = false;
    monitor_unlock(&query->stopping);
}

Status query_delete_local_state(Query *query, Error *err)
{
    return files_remove_tree(query->shared.directory, err);
}

Status query_delete_topics(Query *query, Error *err)
{
    Log *log = query->shared.runtime->log;
    const Topology *topology = &query->shared.topology;
    for (size_t i = 0; i < topology->internal_topics.count; i++) {
        if (log_delete_topic(log, topology->internal_topics.items[i], err) != STATUS_OK &&
            err->kind != ERROR_NOT_FOUND)
            return STATUS_ERROR;
    }
    return log_delete_group(log, query->shared.options.application_id, err);
}

void query_free(Query *query)
{
    global_holders_remove(&query->shared.runtime->global_holders, query);
    query_stop(query);
    global_tables_release(&query->shared.global_tables);
    query_release(query);
}

Query *query_retain(Query *query)
{
    atomic_fetch_add(&query->references, 1);
    return query;
}

void query_release(Query *query)
{
    if (atomic_fetch_sub(&query->references, 1) > 1)
        return;
    monitor_destroy(&query->stopping);
    purger_destroy(&query->shared.purger);
    runtime_return_buffer(query->shared.runtime, query->shared.buffer_bytes);
    doorbell_destroy(&query->shared.doorbell);
    routes_destroy(&query->shared.routes);
    letter_desk_destroy(&query->shared.desk);
    holdings_destroy(&query->shared.holdings);
    bulletin_destroy(&query->shared.bulletin);
    arena_free(&query->shared.found_topics);
    arena_free(&query->arena);
    free(query);
}

void query_resume_output(Query *query)
{
    atomic_store(&query->shared.resumed, true);
    doorbell_ring(&query->shared.doorbell);
}

void query_set_paused(Query *query, bool paused)
{
    Monitor *monitor = &query->shared.bulletin.monitor;
    monitor_lock(monitor);
    bool was_paused = atomic_exchange(&query->shared.paused, paused);
    monitor_wake_all(monitor); /* Flushes give up. */
    monitor_unlock(monitor);
    if (was_paused && !paused)
        query_resume_output(query);
}

uint64_t query_state_bytes(const Query *query)
{
    return files_tree_bytes(query->shared.directory);
}

void query_status(Query *query, Arena *arena, QueryStatus *status)
{
    Bulletin *bulletin = &query->shared.bulletin;
    monitor_lock(&bulletin->monitor);
    LogPosition *committed = ARENA_ARRAY(arena, LogPosition, bulletin->committed.count);
    for (size_t i = 0; i < bulletin->committed.count; i++) {
        const CommittedInput *input = &bulletin->committed.items[i];
        committed[i] = (LogPosition){arena_copy_text(arena, input->topic), input->partition,
                                     input->offset, NULL};
    }
    bool is_live = bulletin->state == QUERY_STARTING || bulletin->state == QUERY_RUNNING;
    *status = (QueryStatus){
        .state = is_live && atomic_load(&query->shared.paused) ? QUERY_PAUSED : bulletin->state,
        .finished = bulletin->finished,
        .is_shared = bulletin->is_shared,
        .restore = bulletin->restore,
        .counters = bulletin->counters,
        .failed_at_ms = bulletin->failed_at_ms,
        .failure = bulletin->failure,
        .committed = committed,
        .committed_count = bulletin->committed.count,
    };
    monitor_unlock(&bulletin->monitor);
}
