#include "runtime/coordinator/loading.h"

#include "base/clock.h"
#include "runtime/query_internal.h"

enum {
    POLL_INTERVAL_MS = 10
};

static Status await_table(Loading *loading, const Runtime *runtime, const Source *table,
                          Query *holder, Error *err)
{
    TableLoad load = {.name = table->name, .holder = holder};
    TRY(log_topic_edges(runtime->log, table->topic, LOG_COMMITTED_END, &loading->arena, &load.ends,
                        &load.end_count, err));
    if (runtime->single_threaded)
        load.end_count = 1;
    VECTOR_PUSH_IN(&loading->arena, &loading->awaited, load);
    return STATUS_OK;
}

Status loading_begin(Loading *loading, QueryShared *query, Error *err)
{
    const Plan *plan = query->options.plan;
    if (plan_holds_global_table(plan))
        return await_table(loading, query->runtime, plan->sources[0], NULL, err);
    for (size_t i = 0; i < query->global_tables.count; i++) {
        const GlobalTable *table = &query->global_tables.items[i];
        TRY(await_table(loading, query->runtime, table->source, table->holder, err));
    }
    return STATUS_OK;
}

/* Called with the monitor held. */
static bool has_reached(const Bulletin *bulletin, const TableLoad *load)
{
    for (size_t i = 0; i < load->end_count; i++) {
        const CommittedInput *input = bulletin_find_committed(bulletin, &load->ends[i]);
        if (load->ends[i].offset > (input != NULL ? input->offset : 0))
            return false;
    }
    return true;
}

static Status poll_table(const TableLoad *load, QueryShared *query, bool *loaded, Error *err)
{
    QueryShared *holder = load->holder != NULL ? &load->holder->shared : query;
    Bulletin *bulletin = &holder->bulletin;
    if (load->holder != NULL && query->runtime->single_threaded)
        query_run_until_idle(load->holder);
    monitor_lock(&bulletin->monitor);
    Status status = bulletin_check_alive(bulletin, holder->options.id, err);
    *loaded = has_reached(bulletin, load) && (holder == query || bulletin->state == QUERY_RUNNING);
    monitor_unlock(&bulletin->monitor);
    if (status != STATUS_OK)
        return error_wrap(err, "cannot load the global table %s", load->name);
    return STATUS_OK;
}

Status loading_poll(Loading *loading, QueryShared *query, int64_t *next_ms, Error *err)
{
    bool loaded = true;
    while (loaded && !loading_is_done(loading)) {
        TRY(poll_table(&loading->awaited.items[loading->awaited.count - 1], query, &loaded, err));
        loading->awaited.count -= loaded;
    }
    int64_t due_ms = clock_monotonic_ms() + POLL_INTERVAL_MS;
    if (!loaded && due_ms < *next_ms)
        *next_ms = due_ms;
    return STATUS_OK;
}

void loading_free(Loading *loading)
{
    arena_free(&loading->arena);
}
