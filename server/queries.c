#include "server/queries.h"

#include "base/logging.h"
#include "base/thread.h"
#include "planner/delivery.h"
#include "server/names.h"
#include "server/query_inputs.h"
#include "server/query_options.h"

enum {
    /* Joins see what a global table has committed, and its commits cost the log nothing. */
    GLOBAL_COMMIT_INTERVAL_MS = 100
};

struct RunningQuery {
    atomic_size_t references;
    Reaper *reaper;
    Entry *entry;
    Arena arena;
    const char *id;
    const Plan *plan;
    Query *query;
    atomic_bool retired;  /* It has ended for good. */
    atomic_bool replaced; /* It is stopping, or has stopped, for an upgrade to take over. */
    atomic_bool can_pull; /* A local table has read its topic to the end at least once. */
};

typedef VECTOR(RunningQuery *) RunningList;

struct Queries {
    Runtime *runtime;
    Reaper *reaper;
    const Settings *settings;
    Monitor monitor;    /* Guards the rest. */
    Snapshot *snapshot; /* The latest that was adopted. */
    RunningList running;
    bool handing_over; /* Queries that are replaced are stopping, and their heirs start next. */
    bool stopping;
};

bool running_query_is_persistent(const RunningQuery *running)
{
    return running->plan->purpose == PLAN_PERSISTENT;
}

static void free_running(void *context)
{
    RunningQuery *running = context;
    if (running->query != NULL) {
        query_stop(running->query);
        Error err;
        if (running_query_is_persistent(running) && atomic_load(&running->retired) &&
            query_delete_local_state(running->query, &err) != STATUS_OK)
            LOG_WARNING("cannot delete the state of query %s: %s", running->id, err.message);
        query_free(running->query);
    }
    entry_release(running->entry);
    arena_free(&running->arena);
    free(running);
}

static RunningQuery *retain(RunningQuery *running)
{
    atomic_fetch_add(&running->references, 1);
    return running;
}

void running_query_release(RunningQuery *running)
{
    if (atomic_fetch_sub(&running->references, 1) == 1)
        reaper_defer(running->reaper, free_running, running);
}

Query *running_query_handle(const RunningQuery *running)
{
    return running->query;
}

Queries *queries_new(Runtime *runtime, Reaper *reaper, const Settings *settings)
{
    Queries *queries = MEMORY_NEW(Queries);
    queries->runtime = runtime;
    queries->reaper = reaper;
    queries->settings = settings;
    monitor_init(&queries->monitor);
    return queries;
}

void queries_begin_shutdown(Queries *queries)
{
    monitor_lock(&queries->monitor);
    queries->stopping = true;
    for (size_t i = 0; i < queries->running.count; i++) {
        if (!plan_holds_global_table(queries->running.items[i]->plan))
            query_request_stop(queries->running.items[i]->query);
    }
    monitor_unlock(&queries->monitor);
}

void queries_free(Queries *queries)
{
    /* Newest first, so that a global table outlasts the queries that join it. */
    for (size_t i = queries->running.count; i-- > 0;)
        running_query_release(queries->running.items[i]);
    VECTOR_FREE(&queries->running);
    snapshot_release(queries->snapshot);
    monitor_destroy(&queries->monitor);
    free(queries);
}

/* Starting and retiring. These are called with the lock held. */

/* An upgraded query is still the same one, so any of its entries finds it. */
static bool is_same_query(const Entry *a, const Entry *b)
{
    return a->plan != NULL && b->plan != NULL && a->command.incarnation == b->command.incarnation;
}

static RunningQuery *find_running(const Queries *queries, const Entry *entry, PlanPurpose purpose)
{
    for (size_t i = 0; i < queries->running.count; i++) {
        RunningQuery *running = queries->running.items[i];
        if (running->plan->purpose != purpose)
            continue;
        if (running_query_is_persistent(running) ? is_same_query(running->entry, entry)
                                                 : running->entry == entry)
            return running;
    }
    return NULL;
}

static RunningQuery *new_running(const Queries *queries, Entry *entry)
{
    RunningQuery *running = MEMORY_NEW(RunningQuery);
    atomic_init(&running->references, 1);
    running->reaper = queries->reaper;
    running->entry = entry_retain(entry);
    return running;
}

/* Takes over `running`, whether or not it starts. */
static Status launch(Queries *queries, RunningQuery *running, const QueryOptions *options,
                     Error *err)
{
    running->id = options->id;
    running->plan = options->plan;
    Query *query;
    if (query_start(queries->runtime, options, &query, err) != STATUS_OK) {
        free_running(running);
        return STATUS_ERROR;
    }
    running->query = query;
    VECTOR_PUSH(&queries->running, running);
    return STATUS_OK;
}

static Status start_with_settings(Queries *queries, Entry *entry, Settings *settings, Error *err)
{
    const Command *command = &entry->command;
    TRY(query_apply_overrides(settings, command->settings, command->setting_count, err));
    RunningQuery *running = new_running(queries, entry);
    QueryOptions options = query_options_from(settings, entry_query_id(entry), entry->plan);
    options.application_id = names_application_id(
        &running->arena, settings_text(settings, SETTING_SERVICE_ID), options.id);
    options.incarnation = command->incarnation;
    options.obstacle = entry->obstacle;
    options.paused = entry_list_contains(&queries->snapshot->paused, entry);
    options.start_positions = command->starts;
    options.start_position_count = command->start_count;
    options.bounds = command->bounds;
    options.tuning = command->tuning;
    return launch(queries, running, &options, err);
}

static Status start_persistent(Queries *queries, Entry *entry, Error *err)
{
    Settings *settings = settings_copy(queries->settings);
    Status status = start_with_settings(queries, entry, settings, err);
    settings_free(settings);
    if (status != STATUS_OK)
        return error_wrap(err, "cannot start query %s", entry_query_id(entry));
    return STATUS_OK;
}

static Status start_local_table(Queries *queries, Entry *table, Error *err)
{
    RunningQuery *running = new_running(queries, table);
    const char *id = arena_format(&running->arena, "table_%s", table->source->name);
    QueryOptions options =
        query_options_from(queries->settings, id, plan_local_table(table->source, &running->arena));
    options.incarnation = names_random_id();
    options.tuning = client_tuning_for(&table->source->tuning, CLIENT_CONSUMER);
    if (query_inputs_of_table(table->source, &running->arena, &options.bounds, err) != STATUS_OK) {
        free_running(running);
        return STATUS_ERROR;
    }
    if (table->source->is_global && options.commit_interval_ms > GLOBAL_COMMIT_INTERVAL_MS)
        options.commit_interval_ms = GLOBAL_COMMIT_INTERVAL_MS;
    return launch(queries, running, &options, err);
}

/* Ends each query that `is_over` picks out. */
static void retire_where(Queries *queries, bool (*is_over)(const RunningQuery *, const void *),
                         const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < queries->running.count; i++) {
        RunningQuery *running = queries->running.items[i];
        if (!is_over(running, context)) {
            queries->running.items[kept++] = running;
            continue;
        }
        atomic_store(&running->retired, !atomic_load(&running->replaced));
        query_request_stop(running->query);
        running_query_release(running);
    }
    queries->running.count = kept;
}

static bool is_absent_from(const RunningQuery *running, const void *context)
{
    const Snapshot *snapshot = context;
    return !entry_list_contains(running_query_is_persistent(running) ? &snapshot->queries
                                                                     : &snapshot->sources,
                                running->entry);
}

static bool is_same(const RunningQuery *running, const void *other)
{
    return running == other;
}

/* Adopting a snapshot */

static void prune_state(const Queries *queries, const Snapshot *snapshot)
{
    uint64_t *incarnations = MEMORY_ARRAY(uint64_t, snapshot->queries.count);
    for (size_t i = 0; i < snapshot->queries.count; i++)
        incarnations[i] = snapshot->queries.items[i]->command.incarnation;
    Error err;
    if (runtime_prune_state(queries->runtime, incarnations, snapshot->queries.count, &err) !=
        STATUS_OK)
        LOG_WARNING("cannot delete the state of queries that have ended: %s", err.message);
    free(incarnations);
}

/* Each commits, and closes its stores, before the query that takes them over starts. The lock is
 * let go meanwhile. */
static void stop_replaced(Queries *queries, const Snapshot *snapshot)
{
    RunningList replaced = {0};
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *entry = snapshot->queries.items[i];
        RunningQuery *running = find_running(queries, entry, PLAN_PERSISTENT);
        if (running == NULL || running->entry == entry)
            continue;
        atomic_store(&running->replaced, true);
        query_request_stop(running->query);
        VECTOR_PUSH(&replaced, retain(running));
    }
    if (replaced.count == 0)
        return;
    queries->handing_over = true;
    monitor_unlock(&queries->monitor);
    for (size_t i = 0; i < replaced.count; i++) {
        query_stop(replaced.items[i]->query);
        LOG_INFO("query %s has stopped for its upgrade", replaced.items[i]->id);
        running_query_release(replaced.items[i]);
    }
    VECTOR_FREE(&replaced);
    monitor_lock(&queries->monitor);
    queries->handing_over = false;
    monitor_wake_all(&queries->monitor);
}

static Status start_global_tables(Queries *queries, const Snapshot *snapshot, Error *err)
{
    Status status = STATUS_OK;
    for (size_t i = 0; i < snapshot->sources.count && !queries->stopping; i++) {
        Entry *entry = snapshot->sources.items[i];
        if (entry->source->is_global && find_running(queries, entry, PLAN_LOCAL_TABLE) == NULL &&
            start_local_table(queries, entry, err) != STATUS_OK)
            status = error_wrap(err, "cannot load the global table %s", entry->source->name);
    }
    return status;
}

Status queries_adopt(Queries *queries, Snapshot *snapshot, Error *err)
{
    monitor_lock(&queries->monitor);
    stop_replaced(queries, snapshot);
    Snapshot *previous = queries->snapshot;
    if (previous == NULL)
        prune_state(queries, snapshot);
    queries->snapshot = snapshot_retain(snapshot);
    retire_where(queries, is_absent_from, snapshot);
    Status status = start_global_tables(queries, snapshot, err);
    for (size_t i = 0; i < snapshot->queries.count && !queries->stopping; i++) {
        Entry *entry = snapshot->queries.items[i];
        RunningQuery *running = find_running(queries, entry, PLAN_PERSISTENT);
        if (running != NULL)
            query_set_paused(running->query, entry_list_contains(&snapshot->paused, entry));
        else if (start_persistent(queries, entry, err) != STATUS_OK)
            status = STATUS_ERROR;
    }
    monitor_unlock(&queries->monitor);
    snapshot_release(previous);
    return status;
}

/* Finding */

RunningQuery *queries_find(Queries *queries, const Entry *entry)
{
    monitor_lock(&queries->monitor);
    RunningQuery *running = find_running(queries, entry, PLAN_PERSISTENT);
    if (running != NULL)
        retain(running);
    monitor_unlock(&queries->monitor);
    return running;
}

RunningQuery *queries_find_heir(Queries *queries, const RunningQuery *running, int64_t deadline_ms)
{
    if (!atomic_load(&running->replaced))
        return NULL;
    monitor_lock(&queries->monitor);
    while (queries->handing_over && monitor_wait(&queries->monitor, deadline_ms))
        continue;
    RunningQuery *heir = find_running(queries, running->entry, PLAN_PERSISTENT);
    heir = heir != NULL && heir != running ? retain(heir) : NULL;
    monitor_unlock(&queries->monitor);
    return heir;
}

Status queries_flush_query(Queries *queries, RunningQuery *running, const FlushPeers *peers,
                           int64_t deadline_ms, Error *err)
{
    if (query_flush(running->query, peers, deadline_ms, err) == STATUS_OK ||
        atomic_load(&running->retired))
        return STATUS_OK;
    RunningQuery *heir = queries_find_heir(queries, running, deadline_ms);
    if (heir == NULL)
        return STATUS_ERROR;
    Status status = queries_flush_query(queries, heir, peers, deadline_ms, err);
    running_query_release(heir);
    return status;
}

/* A local table does not start again by itself, unless it is global. */
static bool has_failed_for_good(const RunningQuery *running)
{
    if (plan_holds_global_table(running->plan))
        return false;
    Arena arena = {0};
    QueryStatus status;
    query_status(running->query, &arena, &status);
    arena_free(&arena);
    return status.state == QUERY_FAILED;
}

/* Called with the lock held. A local table that has failed for good is replaced. */
static Status find_or_start_table(Queries *queries, Entry *table, RunningQuery **running,
                                  Error *err)
{
    *running = find_running(queries, table, PLAN_PERSISTENT);
    if (*running != NULL && (*running)->plan->view.store != NULL)
        return STATUS_OK;
    *running = find_running(queries, table, PLAN_LOCAL_TABLE);
    if (*running != NULL && !has_failed_for_good(*running))
        return STATUS_OK;
    retire_where(queries, is_same, *running);

    if (queries->stopping)
        return error_set(err, ERROR_UNAVAILABLE, "the server is shutting down");
    if (!entry_list_contains(&queries->snapshot->sources, table))
        return error_set(err, ERROR_STATEMENT, "%s has just been dropped or replaced",
                         table->source->name);
    TRY(start_local_table(queries, table, err));
    *running = queries->running.items[queries->running.count - 1];
    return STATUS_OK;
}

Status queries_find_table(Queries *queries, Entry *table, int64_t deadline_ms,
                          RunningQuery **running, Error *err)
{
    RunningQuery *found;
    monitor_lock(&queries->monitor);
    Status status = find_or_start_table(queries, table, &found, err);
    if (status == STATUS_OK)
        retain(found);
    monitor_unlock(&queries->monitor);
    TRY(status);

    if (!running_query_is_persistent(found) && !atomic_load(&found->can_pull)) {
        if (query_flush(found->query, NULL, deadline_ms, err) != STATUS_OK) {
            running_query_release(found);
            return error_wrap(err, "table %s is not loaded", table->source->name);
        }
        atomic_store(&found->can_pull, true);
    }
    *running = found;
    return STATUS_OK;
}

/* Flushing */

typedef struct Flush {
    Queries *queries;
    RunningList running;
    bool *visited;
    const FlushPeers *peers;
    int64_t deadline_ms;
} Flush;

static bool feeds(const Plan *writer, const Plan *reader)
{
    if (plan_holds_global_table(writer))
        return reader->source_count > 1 && plan_reads_topic(reader, writer->sources[0]->topic);
    return writer->sink != NULL && plan_reads_topic(reader, writer->sink->topic);
}

static Status flush_one(const Flush *flush, RunningQuery *running, Error *err)
{
    if (queries_flush_query(flush->queries, running, flush->peers, flush->deadline_ms, err) ==
        STATUS_OK)
        return STATUS_OK;
    if (running_query_is_persistent(running))
        return error_wrap(err, "cannot flush query %s", running->id);
    /* Nobody can terminate a local table, so it must not fail every later flush too. */
    if (has_failed_for_good(running)) {
        monitor_lock(&flush->queries->monitor);
        retire_where(flush->queries, is_same, running);
        monitor_unlock(&flush->queries->monitor);
    }
    return error_wrap(err, "cannot flush table %s", running->entry->source->name);
}

static Status flush_after_upstreams(const Flush *flush, size_t index, Error *err)
{
    if (flush->visited[index])
        return STATUS_OK;
    flush->visited[index] = true;
    RunningQuery *running = flush->running.items[index];
    for (size_t i = 0; i < flush->running.count; i++) {
        if (feeds(flush->running.items[i]->plan, running->plan))
            TRY(flush_after_upstreams(flush, i, err));
    }
    return flush_one(flush, running, err);
}

/* Only its rows say whom a query with ROUTE_BY feeds. A pass carries records across at least one
 * such query, so each of them takes one pass more. */
static Status flush_all(const Flush *flush, Error *err)
{
    size_t count = flush->running.count;
    size_t passes = 1;
    for (size_t i = 0; i < count; i++)
        passes += plan_routes(flush->running.items[i]->plan);
    while (passes-- > 0) {
        for (size_t i = 0; i < count; i++)
            flush->visited[i] = false;
        for (size_t i = 0; i < count; i++)
            TRY(flush_after_upstreams(flush, i, err));
    }
    return STATUS_OK;
}

/* Called with the lock held. */
static Status check_all_started(const Queries *queries, Error *err)
{
    for (size_t i = 0; i < queries->snapshot->queries.count; i++) {
        const Entry *entry = queries->snapshot->queries.items[i];
        if (find_running(queries, entry, PLAN_PERSISTENT) == NULL)
            return error_set(err, ERROR_UNAVAILABLE, "cannot flush query %s: it has not started",
                             entry_query_id(entry));
    }
    return STATUS_OK;
}

/* Called with the lock held. */
static bool is_in_scope(const Queries *queries, const RunningQuery *running, FlushScope scope)
{
    if (scope == FLUSH_OWN_TABLES)
        return !running_query_is_persistent(running);
    return scope == FLUSH_ALL || !entry_list_contains(&queries->snapshot->paused, running->entry);
}

Status queries_flush(Queries *queries, FlushScope scope, const FlushPeers *peers,
                     int64_t deadline_ms, Error *err)
{
    Flush flush = {.queries = queries, .peers = peers, .deadline_ms = deadline_ms};
    monitor_lock(&queries->monitor);
    Status status = check_all_started(queries, err);
    for (size_t i = 0; i < queries->running.count; i++) {
        RunningQuery *running = queries->running.items[i];
        if (is_in_scope(queries, running, scope))
            VECTOR_PUSH(&flush.running, retain(running));
    }
    monitor_unlock(&queries->monitor);

    flush.visited = MEMORY_ARRAY(bool, flush.running.count);
    if (status == STATUS_OK)
        status = flush_all(&flush, err);
    for (size_t i = 0; i < flush.running.count; i++)
        running_query_release(flush.running.items[i]);
    free(flush.visited);
    VECTOR_FREE(&flush.running);
    return status;
}
