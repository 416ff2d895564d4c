#include "server/table_pull.h"

#include "base/clock.h"
#include "server/cluster/gather.h"
#include "server/cluster/homes.h"
#include "server/cluster/share_request.h"

typedef struct TablePull {
    RunningQuery *running;
    RowReceiver receiver;
    PartList parts;
    size_t next_part;
} TablePull;

/* NULL if none is. They take turns, so that no server is left waiting until it gives up. */
static Part *next_open_part(TablePull *table)
{
    for (size_t tries = 0; tries < table->parts.count; tries++) {
        Part *part = &table->parts.items[table->next_part++ % table->parts.count];
        if (part_is_open(part))
            return part;
    }
    return NULL;
}

static bool has_open_part(const TablePull *table)
{
    for (size_t i = 0; i < table->parts.count; i++) {
        if (part_is_open(&table->parts.items[i]))
            return true;
    }
    return false;
}

static bool fill(Result *result)
{
    TablePull *table = result->source;
    Part *part = next_open_part(table);
    Error err;
    if (part != NULL && part_next(part, result, &table->receiver, &err) != STATUS_OK)
        result_end(result, &err);
    else if (!has_open_part(table))
        result_end(result, NULL);
    return true;
}

static void let_go(TablePull *table)
{
    for (size_t i = 0; i < table->parts.count; i++)
        part_close(&table->parts.items[i]);
    if (table->running != NULL)
        running_query_release(table->running);
}

static void close_pull(Result *result)
{
    let_go(result->source);
    result_free(result);
}

static void add_own_part(TablePull *table, Result *result, Pull *pull)
{
    if (pull != NULL)
        VECTOR_PUSH_IN(&result->arena, &table->parts, (Part){.pull = pull});
}

static Status open_share(Engine *engine, const Entry *entry, PullShare *share, Result *result,
                         Error *err)
{
    TablePull *table = result->source;
    if (entry->command_offset != share->table_version || entry->plan == NULL ||
        entry->plan->view.store == NULL ||
        strcmp(share->columns, share_describe_columns(result_schema(result), &result->arena)) != 0)
        return error_set(err, ERROR_UNAVAILABLE, "it has another version of %s",
                         entry->source->name);
    table->running = queries_find(engine->queries, entry);
    if (table->running == NULL)
        return STATUS_OK;
    Query *query = running_query_handle(table->running);
    share->expects_more = pull_is_expected(query);
    Pull *pull;
    TRY(pull_open_share(result->plan, query, &share->claim, &pull, err));
    add_own_part(table, result, pull);
    return STATUS_OK;
}

static Status await_query(Engine *engine, TablePull *table, int64_t deadline_ms, Error *err)
{
    while (pull_await_query(running_query_handle(table->running), deadline_ms, err) != STATUS_OK) {
        RunningQuery *heir = queries_find_heir(engine->queries, table->running, deadline_ms);
        if (heir == NULL)
            return STATUS_ERROR;
        running_query_release(table->running);
        table->running = heir;
    }
    return STATUS_OK;
}

static Status read_until_a_row(TablePull *table, Result *result, Error *err)
{
    for (Part *part; result->row_count == 0 && (part = next_open_part(table)) != NULL;)
        TRY(part_next(part, result, &table->receiver, err));
    return STATUS_OK;
}

static Status open_spread(Gathering *gathering, Error *err)
{
    Result *result = gathering->result;
    TablePull *table = result->source;
    /* A query that is new to every server has no changelog yet. */
    if (pull_count_partitions(running_query_handle(table->running), &gathering->partition_count,
                              err) != STATUS_OK) {
        TRY(await_query(gathering->engine, table, gathering->started_ms + TABLE_WAIT_MS, err));
        TRY(pull_count_partitions(running_query_handle(table->running), &gathering->partition_count,
                                  err));
    }
    gathering->query = running_query_handle(table->running);
    size_t count = gathering->partition_count;
    bool *wanted = ARENA_ARRAY(&result->arena, bool, count);
    Homes homes =
        homes_find(result->plan, &gathering->table->plan->view, wanted, count, &result->arena);
    TRY(gather(gathering, wanted, &table->parts, err));
    if (table->parts.count > 0)
        result->owner_url = table->parts.items[0].url;
    if (homes == HOMES_CERTAIN)
        return STATUS_OK;
    TRY(read_until_a_row(table, result, err));
    if (result->row_count > 0)
        return STATUS_OK;
    for (size_t i = 0; i < count; i++)
        wanted[i] = !wanted[i];
    return gather(gathering, wanted, &table->parts, err);
}

static Status open_whole(Engine *engine, const Snapshot *snapshot, Entry *entry,
                         const PullOrigin *origin, Result *result, Error *err)
{
    TablePull *table = result->source;
    int64_t now_ms = clock_monotonic_ms();
    TRY(queries_find_table(engine->queries, entry, now_ms + TABLE_WAIT_MS, &table->running, err));
    bool is_partitioned = running_query_is_persistent(table->running);
    if (!is_partitioned || !cluster_has_peers(engine->cluster))
        TRY(await_query(engine, table, now_ms + TABLE_WAIT_MS, err));
    Pull *pull = NULL;
    if (!is_partitioned || !cluster_may_have_moved_on(engine->cluster))
        TRY(pull_open_whole(result->plan, running_query_handle(table->running), &pull, err));
    add_own_part(table, result, pull);
    if (pull != NULL)
        return STATUS_OK;
    if (!is_partitioned)
        return error_set(err, ERROR_UNAVAILABLE, "%s was dropped, or is being loaded again",
                         entry->source->name);
    return open_spread(&(Gathering){engine, snapshot, entry, origin, result, .started_ms = now_ms},
                       err);
}

Status table_pull_open(Engine *engine, const Snapshot *snapshot, const PullOrigin *origin,
                       Result *result, Error *err)
{
    static const ResultOps ops = {.fill = fill, .close = close_pull};
    Entry *entry = snapshot_source_entry(snapshot, result->plan->sources[0]->name);
    TablePull *table = ARENA_NEW(&result->arena, TablePull);
    table->receiver = result_receiver(result);
    result->ops = &ops;
    result->source = table;
    Status status = origin->share != NULL
                        ? open_share(engine, entry, origin->share, result, err)
                        : open_whole(engine, snapshot, entry, origin, result, err);
    if (status != STATUS_OK)
        let_go(table);
    return status;
}
