/* select.c: opens a SELECT as a Result. */
#include "parser/parser.h"
#include "planner/exact_key.h"
#include "server/cluster/peer_queries.h"
#include "server/names.h"
#include "server/query_inputs.h"
#include "server/query_options.h"
#include "server/summary_result.h"
#include "server/table_key.h"
#include "server/table_pull.h"

/* Whether a batch made the source and has finished, and no other query adds to it. */
static bool is_complete(Engine *engine, const Snapshot *snapshot, const Settings *settings,
                        const Source *source)
{
    const Entry *maker = snapshot_source_entry(snapshot, source->name);
    if (maker->command.bounds.ending_source_count == 0)
        return false;
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *query = snapshot->queries.items[i];
        if (query != maker && entry_writes(query, source->name))
            return false;
    }
    return peer_queries_have_finished(engine, settings, maker);
}

static bool stops_at_present_end(Engine *engine, const Snapshot *snapshot, const Settings *settings,
                                 const Plan *plan)
{
    bool stops = true;
    for (size_t i = 0; stops && plan->purpose == PLAN_PUSH && i < plan->source_count; i++)
        stops = plan->sources[i]->end_offset == NULL &&
                is_complete(engine, snapshot, settings, plan->sources[i]);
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
    if (stops_at_present_end(engine, snapshot, settings, plan))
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
                            const PullOrigin *origin, Result *result, Error *err)
{
    if (select->kind != AST_SELECT) {
        error_fill(err, ERROR_STATEMENT, select->span, "only a SELECT can be run as a query");
        return error_hint(err, "Send other statements to /ksql.");
    }
    const Settings *settings = origin->settings;
    TRY(plan_query(engine, snapshot, select, settings, result, err));
    TRY(check_scan(result->plan, select, settings, err));
    if (result->plan->scanned != NULL) {
        result->summary_plan = result->plan;
        result->plan = plan_scan_of(result->plan, &result->arena);
    }
    result->id = names_client_query(&result->arena, result->plan);
    result->reader = arena_copy_text(&result->arena, settings_reader(settings));
    if (result->plan->purpose == PLAN_TABLE_PULL)
        return table_pull_open(engine, snapshot, origin, result, err);
    if (origin->share != NULL)
        return error_set(err, ERROR_REQUEST, "only a pull query on a table has shares");
    return open_own_query(engine, snapshot, select, settings, result, err);
}

/* A share is of the scan alone. The server that gathers the shares sums them up. */
static Status open_select(Engine *engine, const AstStatement *select, const PullOrigin *origin,
                          Result **result, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Result *opened = result_new();
    Status status = plan_and_open(engine, snapshot, select, origin, opened, err);
    snapshot_release(snapshot);
    if (status != STATUS_OK) {
        result_free(opened);
        return STATUS_ERROR;
    }
    if (opened->summary_plan != NULL && origin->share == NULL) {
        size_t limit_bytes = (size_t)settings_number(origin->settings, SETTING_PULL_MEMORY_LIMIT);
        return summary_result_open(engine->runtime, opened, limit_bytes, result, err);
    }
    *result = opened;
    return STATUS_OK;
}

static PullOrigin origin_of(const AstStatement *select, const Settings *settings)
{
    return (PullOrigin){settings, settings_credentials(settings), select->text};
}

Status engine_open_select(Engine *engine, const AstStatement *select, const Settings *settings,
                          Result **result, Error *err)
{
    PullOrigin origin = origin_of(select, settings);
    return open_select(engine, select, &origin, result, err);
}

static Status parse_and_open(Engine *engine, Bytes sql, const Settings *settings, PullShare *share,
                             Result **result, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Arena tree = {0};
    const AstStatement *select;
    Status status = snapshot_parse(snapshot, settings, sql_piece_of(sql), &tree, &select, err);
    snapshot_release(snapshot);
    if (status == STATUS_OK) {
        PullOrigin origin = origin_of(select, settings);
        origin.share = share;
        status = open_select(engine, select, &origin, result, err);
    }
    arena_free(&tree);
    return status;
}

/* What it names may have been created or replaced a moment ago, through another server. */
static bool is_worth_another_try(Engine *engine, const Error *err)
{
    if (err->kind != ERROR_STATEMENT && err->kind != ERROR_NOT_FOUND)
        return false;
    engine_catch_up(engine);
    return true;
}

Status engine_open_query(Engine *engine, Bytes sql, const Settings *settings, Result **result,
                         Error *err)
{
    if (parse_and_open(engine, sql, settings, NULL, result, err) == STATUS_OK)
        return STATUS_OK;
    return is_worth_another_try(engine, err)
               ? parse_and_open(engine, sql, settings, NULL, result, err)
               : STATUS_ERROR;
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

static Status plan_lookup(Engine *engine, const Snapshot *snapshot, const PullOrigin *origin,
                          KeyLookup *lookup, Error *err)
{
    Result *result = lookup->result;
    const Source *table;
    const Value *key;
    TRY(find_table(snapshot, origin->table, &result->arena, &table, err));
    TRY(table_key_read(table, origin->key, &result->arena, &key, err));
    lookup->is_windowed = table->window_kind != WINDOW_NONE;
    if (!table_key_partition(table, key, table->partitions, &result->arena, &lookup->partition))
        lookup->partition = -1;

    AstSelectItem star = {.kind = AST_ITEM_ALL_COLUMNS};
    AstSelect select = {.items = {&star, 1, 1}, .from.name.text = table->name};
    return plan_for_key(engine, snapshot, &select, engine->settings, key, result, err);
}

static Status open_lookup(Engine *engine, const PullOrigin *origin, KeyLookup *lookup, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    lookup->result = result_new();
    Status status = plan_lookup(engine, snapshot, origin, lookup, err);
    if (status == STATUS_OK)
        status = table_pull_open(engine, snapshot, origin, lookup->result, err);
    snapshot_release(snapshot);
    if (status != STATUS_OK)
        result_free(lookup->result);
    return status;
}

Status engine_open_lookup(Engine *engine, const char *table, Bytes key, const char *credentials,
                          KeyLookup *lookup, Error *err)
{
    PullOrigin origin = {engine->settings, credentials, .table = table, .key = key};
    if (open_lookup(engine, &origin, lookup, err) == STATUS_OK)
        return STATUS_OK;
    return is_worth_another_try(engine, err) ? open_lookup(engine, &origin, lookup, err)
                                             : STATUS_ERROR;
}

Status engine_open_share(Engine *engine, const PullOrigin *origin, Result **result, Error *err)
{
    if (origin->sql != NULL)
        return parse_and_open(engine, bytes_of(origin->sql), origin->settings, origin->share,
                              result, err);
    KeyLookup lookup;
    TRY(open_lookup(engine, origin, &lookup, err));
    *result = lookup.result;
    return STATUS_OK;
}
