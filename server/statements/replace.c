#include "server/statements/replace.h"

#include "server/cluster/peer_flush.h"
#include "server/error_settings.h"
#include "server/query_options.h"
#include "server/statements/recount.h"

/* `err` holds the reason. */
static Status refuse_change(const Execution *execution, const Entry *holder, Error *err)
{
    err->span = execution->statement->name.span;
    return error_wrap(err, "cannot change %s", holder->source->name);
}

/* A delimited record is read by place, and must have exactly the declared number of fields. */
static bool changes_field_count(const Source *current, const Source *next)
{
    return current->value_format.format->has_delimiter &&
           source_part(current, COLUMN_VALUE).count != source_part(next, COLUMN_VALUE).count;
}

static Status check_source(Execution *execution, const Entry *holder, const Source *next,
                           Error *err)
{
    if (upgrade_check_source(holder->source, next, &execution->arena, err) != STATUS_OK)
        return refuse_change(execution, holder, err);
    if (changes_field_count(holder->source, next))
        execution_warn(execution,
                       arena_format(&execution->arena,
                                    "A DELIMITED record must have every field. New queries cannot "
                                    "read the old records of %s, nor old queries the new ones.",
                                    next->name));
    return STATUS_OK;
}

Status replace_check_declaration(Execution *execution, const Entry *holder, const Source *next,
                                 Error *err)
{
    if (!entry_list_contains(&execution->snapshot->queries, holder) || holder->source->read_only)
        return check_source(execution, holder, next, err);
    error_fill(err, ERROR_STATEMENT, (Span){0}, "its columns come from the query %s",
               entry_query_id(holder));
    error_fill_hint(err, "Change the query, with CREATE OR REPLACE ... AS SELECT.");
    return refuse_change(execution, holder, err);
}

Status replace_check_sink(Execution *execution, const Entry *holder, const Source *next, Error *err)
{
    TRY(check_source(execution, holder, next, err));
    if (!changes_field_count(holder->source, next))
        return STATUS_OK;
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        if (!entry_needs(queries->items[i], holder->source))
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "its DELIMITED records would get more fields than the query %s knows",
                   entry_query_id(queries->items[i]));
        error_fill_hint(err, "TERMINATE that query first, or use a new name.");
        return refuse_change(execution, holder, err);
    }
    return STATUS_OK;
}

static bool has_setting(const Command *command, const char *name)
{
    for (size_t i = 0; i < command->setting_count; i++) {
        if (strcmp(command->settings[i].name, name) == 0)
            return true;
    }
    return false;
}

static void warn_of_dropped_settings(Execution *execution, const Command *old, const Command *next)
{
    for (size_t i = 0; i < old->setting_count; i++) {
        LogSetting setting = old->settings[i];
        if (has_setting(next, setting.name) ||
            strcmp(setting.name, setting_name(SETTING_AUTO_OFFSET_RESET)) == 0)
            continue;
        execution_warn(execution, arena_format(&execution->arena,
                                               "The query had %s=%s, and now follows the server.",
                                               setting.name, setting.value));
    }
}

/* It has the holder's id, incarnation and first offsets. */
static Command heir_of(Execution *execution, const Entry *holder, const Layout *layout)
{
    Command heir = holder->command;
    heir.replaces = true;
    heir.layout = layout;
    heir.schemas = (CommandSchemas){0};
    heir.starts_paused = false;
    recount_note(recount_as_before(execution, holder->plan), &execution->arena, &heir);
    return heir;
}

static Planner planner_for_heir(Execution *execution, const Entry *holder, const Layout *layout)
{
    Planner planner = execution_planner(execution);
    planner.plan_version = holder->command.plan_version;
    planner.layout = layout;
    recount_lend(recount_as_before(execution, holder->plan), &execution->arena, &planner);
    return planner;
}

Status replace_plan_query(Execution *execution, const Entry *holder, Command *command,
                          const Plan **plan, Upgrade *upgrade, Error *err)
{
    Arena *arena = &execution->arena;
    Layout inherited = layout_of_plan(holder->plan, arena);
    *command = heir_of(execution, holder, &upgrade->layout);
    Planner planner = planner_for_heir(execution, holder, &inherited);
    TRY(plan_create_as_select(&planner, execution->statement, arena, plan, &command->sql, err));
    command->functions = command_functions_used(planner.functions);
    TRY(replace_check_sink(execution, holder, (*plan)->sink, err));
    if (upgrade_check_query(holder->plan, *plan, arena, upgrade, err) != STATUS_OK)
        return refuse_change(execution, holder, err);
    for (size_t i = 0; i < upgrade->warnings.count; i++)
        execution_warn(execution, upgrade->warnings.items[i]);
    command->settings = query_overrides(execution->settings, execution->engine->settings, arena,
                                        &command->setting_count);
    TRY(error_settings_add_properties(execution->statement, *plan, arena, command, err));
    warn_of_dropped_settings(execution, &holder->command, command);
    return STATUS_OK;
}

/* The old SQL is planned against the sources as they are now, where it could mean something else.
 */
static Status check_bridge(Execution *execution, const Entry *holder, const Layout *bridge,
                           Error *err)
{
    Arena *arena = &execution->arena;
    const AstStatement *statement;
    const Plan *plan;
    const char *sql;
    Upgrade upgrade;
    Planner planner = planner_for_heir(execution, holder, bridge);
    planner.functions = holder->functions;
    if (parse_statement(bytes_of(holder->command.sql), arena, &statement, err) != STATUS_OK ||
        plan_create_as_select(&planner, statement, arena, &plan, &sql, err) != STATUS_OK ||
        upgrade_check_query(holder->plan, plan, arena, &upgrade, err) != STATUS_OK) {
        error_fill_context(err, "its present SQL no longer fits its sources");
        error_fill_hint(err,
                        "Mend that first, with a CREATE OR REPLACE that reads no further column.");
        return refuse_change(execution, holder, err);
    }
    if (layout_is_met(bridge, &upgrade.layout))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "a further column would cross a repartition, and its subquery or UNION ALL does not "
               "select that column yet");
    error_fill_hint(err, "First replace the query with one that selects the column there and reads "
                         "it no further. Then send this statement again.");
    return refuse_change(execution, holder, err);
}

static Status submit_bridge(Execution *execution, const Entry *holder, const Layout *bridge,
                            Error *err)
{
    Command command = heir_of(execution, holder, bridge);
    int64_t offset;
    TRY(execution_submit(execution, &command, &offset, err));
    execution->outdated = true;
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "the upgrade of %s ran out of time",
               holder->source->name);
    return error_hint(err, "The old query runs on. Send the statement again.");
}

static Status drain(Execution *execution, const Entry *holder, const char *column, Error *err)
{
    Queries *queries = execution->engine->queries;
    RunningQuery *running = queries_find(queries, holder);
    PeerFlush flush;
    peer_flush_init(&flush, execution->engine, execution->snapshot, execution->settings);
    Status status = running != NULL ? queries_flush_query(queries, running, &flush.peers,
                                                          execution->deadline_ms, err)
                                    : error_set(err, ERROR_UNAVAILABLE, "it has not started");
    if (running != NULL)
        running_query_release(running);
    if (status == STATUS_OK)
        return STATUS_OK;
    error_fill_context(err, "the query must first finish the rows that it has sent on without %s",
                       column);
    error_fill_hint(err, "The old query stays. Send the statement again once it has caught up.");
    return refuse_change(execution, holder, err);
}

Status replace_await_columns(Execution *execution, const Entry *holder, const Upgrade *upgrade,
                             Error *err)
{
    if (upgrade->awaited_column == NULL)
        return STATUS_OK;
    if (entry_list_contains(&execution->snapshot->paused, holder)) {
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the query is paused, and unread rows in its repartition topic may lack %s",
                   upgrade->awaited_column);
        error_fill_hint(err, "RESUME %s, so that it can finish them, and send the statement again.",
                        entry_query_id(holder));
        return refuse_change(execution, holder, err);
    }
    if (upgrade->needs_bridge)
        TRY(check_bridge(execution, holder, &upgrade->bridge, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    if (upgrade->needs_bridge)
        return submit_bridge(execution, holder, &upgrade->bridge, err);
    return drain(execution, holder, upgrade->awaited_column, err);
}
