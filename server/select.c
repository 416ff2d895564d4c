/* select.c: opens a SELECT as a Result. */
#include "base/clock.h"
#include "parser/parser.h"
#include "planner/exact_key.h"
#include "runtime/pull.h"
#include "server/engine_parts.h"
#include "server/names.h"
#include "server/query_inputs.h"
#include "server/query_options.h"
#include "server/summary_result.h"
#include "server/table_key.h"

enum {
    /* For a table's query to get its partitions and restore or load their rows. */
    TABLE_WAIT_MS = 30000
};

typedef struct TablePull {
    RunningQuery *running;
    Pull *pull;
    RowReceiver receiver;
} TablePull;

static bool fill_from_table(Result *result)
{
    const TablePull *table = result->source;
    bool done;
    Error err;
    if (pull_next(table->pull, &table->receiver, &done, &err) != STATUS_OK)
        result_end(result, &err);
    else if (done)
        result_end(result, NULL);
    return true;
}

static void close_table_pull(Result *result)
{
    const TablePull *table = result->source;
    pull_close(table->pull);
    running_query_release(table->running);
    result_free(result);
}

static const ResultOps table_pull_ops = {.fill = fill_from_table, .close = close_table_pull};

static Status open_table_pull(Engine *engine, const Snapshot *snapshot, Result *result, Error *err)
{
    Entry *entry = snapshot_source_entry(snapshot, result->plan->sources[0]->name);
    int64_t deadline_ms = clock_monotonic_ms() + TABLE_WAIT_MS;
    TablePull *table = ARENA_NEW(&result->arena, TablePull);
    TRY(queries_find_table(engine->queries, entry, deadline_ms, &table->running, err));
    while (pull_open(result->plan, running_query_handle(table->running), deadline_ms, &table->pull,
                     err) != STATUS_OK) {
        RunningQuery *heir = queries_find_heir(engine->queries, table->running, deadline_ms);
        running_query_release(table->running);
        if (heir == NULL)
            return STATUS_ERROR;
        table->running = heir;
    }
    table->receiver = result_receiver(result);
    result->ops = &table_pull_ops;
    result->source = table;
    return STATUS_OK;
}

/* Whether a batch made the source and has finished, and no other query adds to it. */
static bool is_complete(Engine *engine, const Snapshot *snapshot, const Source *source,
                        Arena *arena)
{
    const Entry *maker = snapshot_source_entry(snapshot, source->name);
    if (maker->command.bounds.ending_source_count == 0)
        return false;
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *query = snapshot->queries.items[i];
        if (query != maker && entry_writes(query, source->name))
            return false;
    }
    RunningQuery *running = queries_find(engine->queries, maker);
    if (running == NULL)
        return false;
    QueryStatus status;
    query_status(running_query_handle(running), arena, &status);
    running_query_release(running);
    return status.finished;
}

static bool stops_at_present_end(Engine *engine, const Snapshot *snapshot, Result *result)
{
    const Plan *plan = result->plan;
    bool stops = true;
    for (size_t i = 0; stops && plan->purpose == PLAN_PUSH && i < plan->source_count; i++)
        stops = plan->sources[i]->end_offset == NULL &&
                is_complete(engine, snapshot, plan->sources[i], &result->arena);
    return stops;
}

static int64_t latest_declaration(const Snapshot *snapshot, const Plan *plan)
{
    int64_t latest = 0;
    for (size_t i = 0; i < plan->source_count; i++) {
        int64_t offset = snapshot_source_entry(snapshot, plan->sources[i]->name)->command_offset;
        latest = offset > latest ? offset : latest;
    }
    return latest;
}

static Status open_own_query(Engine *engine, const Snapshot *snapshot, const AstStatement *select,
                             const Settings *settings, Result *result, Error *err)
{
    const Plan *plan = result->plan;
    QueryOptions options = query_options_from(settings, result->id, plan);
    BoundPair own = {0};
    if (stops_at_present_end(engine, snapshot, result))
        own.end.kind = BOUND_LATEST;
    QueryInputs inputs;
    TRY(query_inputs_resolve(engine->log, plan, &own, settings, &result->arena, &inputs, err));
    TRY(query_inputs_tune(plan, &options.tuning, err));
    options.start_positions = inputs.starts.items;
    options.start_position_count = inputs.starts.count;
    options.bounds = inputs.bounds;
    options.sources_version = latest_declaration(snapshot, plan);
    return push_queries_start(engine->push_queries, result, &options, select->text, err);
}

static Status plan_for_key(Engine *engine, const Snapshot *snapshot, const AstSelect *select,
                           const Settings *settings, const Value *key, Result *result, Error *err)
{
    TRY(key_plans_get(engine->key_plans, snapshot, settings, select, &result->key_plan, err));
    result->plan = key_plan_bind(result->key_plan, key, &result->arena);
    return STATUS_OK;
}

/* NULL unless it is a pull query for one key of a table. */
static const Value *find_exact_key(const Snapshot *snapshot, const AstSelect *select, Arena *arena)
{
    if (select->emit != AST_EMIT_NONE || select->from.kind != AST_RELATION_NAME ||
        select->joins.count > 0 || select->with.count > 0 || select->union_all.count > 0)
        return NULL;
    const Source *table = snapshot_find_source(snapshot, select->from.name.text);
    if (table == NULL || table->kind != SOURCE_TABLE)
        return NULL;
    Value *key = ARENA_ARRAY(arena, Value, table->schema.count);
    return exact_key_find(select, table, key) ? key : NULL;
}

static Status plan_query(Engine *engine, const Snapshot *snapshot, const AstStatement *select,
                         const Settings *settings, Result *result, Error *err)
{
    const Value *key = find_exact_key(snapshot, select->select, &result->arena);
    if (key != NULL)
        return plan_for_key(engine, snapshot, select->select, settings, key, result, err);
    Planner planner = snapshot_planner(snapshot, settings, &result->arena);
    return plan_select(&planner, select, &result->arena, &result->plan, err);
}

static Status check_scan(const Plan *plan, const AstStatement *select, const Settings *settings,
                         Error *err)
{
    if (plan->purpose != PLAN_TABLE_PULL || plan->lookup.keys != NULL ||
        settings_flag(settings, SETTING_TABLE_SCANS))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, select->span,
               "this query would read all of %s, and %s is false", plan->sources[0]->name,
               setting_name(SETTING_TABLE_SCANS));
    return error_hint(err, "Name the keys in WHERE, with = or IN.");
}

static Status plan_and_open(Engine *engine, const Snapshot *snapshot, const AstStatement *select,
                            const Settings *settings, Result *result, Error *err)
{
    TRY(plan_query(engine, snapshot, select, settings, result, err));
    TRY(check_scan(result->plan, select, settings, err));
    if (result->plan->scanned != NULL) {
        result->summary_plan = result->plan;
        result->plan = plan_scan_of(result->plan, &result->arena);
    }
    result->id = names_client_query(&result->arena, result->plan);
    if (result->plan->purpose == PLAN_TABLE_PULL)
        return open_table_pull(engine, snapshot, result, err);
    return open_own_query(engine, snapshot, select, settings, result, err);
}

Status engine_open_select(Engine *engine, const AstStatement *select, const Settings *settings,
                          Result **result, Error *err)
{
    if (select->kind != AST_SELECT) {
        error_fill(err, ERROR_STATEMENT, select->span, "only a SELECT can be run as a query");
        return error_hint(err, "Send other statements to /ksql.");
    }
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Result *opened = result_new();
    opened->reader = arena_copy_text(&opened->arena, settings_reader(settings));
    Status status = plan_and_open(engine, snapshot, select, settings, opened, err);
    snapshot_release(snapshot);
    if (status != STATUS_OK) {
        result_free(opened);
        return STATUS_ERROR;
    }
    if (opened->summary_plan != NULL) {
        size_t limit_bytes = (size_t)settings_number(settings, SETTING_PULL_MEMORY_LIMIT);
        return summary_result_open(engine->runtime, opened, limit_bytes, result, err);
    }
    *result = opened;
    return STATUS_OK;
}

Status engine_open_query(Engine *engine, Bytes sql, const Settings *settings, Result **result,
                         Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Arena tree = {0};
    const AstStatement *select;
    Status status = snapshot_parse(snapshot, settings, sql_piece_of(sql), &tree, &select, err);
    snapshot_release(snapshot);
    if (status == STATUS_OK)
        status = engine_open_select(engine, select, settings, result, err);
    arena_free(&tree);
    return status;
}

static const char *upper_case(const char *name, Arena *arena)
{
    char *folded = ARENA_ARRAY(arena, char, strlen(name) + 1);
    for (size_t i = 0; name[i] != '\0'; i++)
        folded[i] = (char)(name[i] >= 'a' && name[i] <= 'z' ? name[i] - 'a' + 'A' : name[i]);
    return folded;
}

static Status find_table(const Snapshot *snapshot, const char *name, Arena *arena,
                         const Source **table, Error *err)
{
    *table = snapshot_find_source(snapshot, name);
    if (*table == NULL)
        *table = snapshot_find_source(snapshot, upper_case(name, arena));
    if (*table == NULL)
        return error_set(err, ERROR_NOT_FOUND, "the table %s does not exist", name);
    if ((*table)->kind == SOURCE_TABLE)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s is a stream, which has no row for a key",
               (*table)->name);
    return error_hint(err, "Send a SELECT to /query instead.");
}

static Status open_lookup(Engine *engine, const Snapshot *snapshot, const char *name, Bytes text,
                          KeyLookup *lookup, Error *err)
{
    Result *result = lookup->result;
    const Source *table;
    const Value *key;
    TRY(find_table(snapshot, name, &result->arena, &table, err));
    TRY(table_key_read(table, text, &result->arena, &key, err));
    lookup->is_windowed = table->window_kind != WINDOW_NONE;
    if (!table_key_partition(table, key, &result->arena, &lookup->partition))
        lookup->partition = -1;

    AstSelectItem star = {.kind = AST_ITEM_ALL_COLUMNS};
    AstSelect select = {.items = {&star, 1, 1}, .from.name.text = table->name};
    TRY(plan_for_key(engine, snapshot, &select, engine->settings, key, result, err));
    return open_table_pull(engine, snapshot, result, err);
}

Status engine_open_lookup(Engine *engine, const char *table, Bytes key, KeyLookup *lookup,
                          Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    lookup->result = result_new();
    Status status = open_lookup(engine, snapshot, table, key, lookup, err);
    snapshot_release(snapshot);
    if (status != STATUS_OK)
        result_free(lookup->result);
    return status;
}
