#include "cli/test/sandbox.h"

#include "base/check.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"
#include "base/suggest.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/record_json.h"
#include "runtime/topic_search.h"
#include "storage/log/cursor.h"

static void release_catalog(Sandbox *sandbox)
{
    if (sandbox->catalog != NULL)
        snapshot_release(sandbox->catalog);
    sandbox->catalog = NULL;
}

static Status start_engine(Sandbox *sandbox, Error *err)
{
    EngineOptions options = {.settings = sandbox->engine_settings, .single_threaded = true};
    Engine *engine;
    TRY(engine_open(&options, &engine, err));
    sandbox->engine = engine;
    return engine_snapshot(engine, &sandbox->catalog, err);
}

static void stop_engine(Sandbox *sandbox)
{
    release_catalog(sandbox);
    if (sandbox->engine != NULL)
        engine_close(sandbox->engine);
    sandbox->engine = NULL;
}

static Status set(Settings *settings, SettingId id, const char *value, Error *err)
{
    return settings_set(settings, SETTING_LEVEL_SERVER, setting_name(id), value, err);
}

Status sandbox_open(Sandbox *sandbox, SandboxStart start, Error *err)
{
    *sandbox = (Sandbox){.engine_settings = settings_new()};
    TRY(files_make_temporary_directory(&sandbox->directory, err));
    TRY(set(sandbox->engine_settings, SETTING_DATA_DIRECTORY, sandbox->directory, err));
    TRY(set(sandbox->engine_settings, SETTING_CACHE_BYTES, "0", err));
    if (start == SANDBOX_FROM_EARLIEST)
        TRY(set(sandbox->engine_settings, SETTING_AUTO_OFFSET_RESET, "earliest", err));
    sandbox->settings = settings_copy(sandbox->engine_settings);
    return start_engine(sandbox, err);
}

void sandbox_close(Sandbox *sandbox)
{
    stop_engine(sandbox);
    clock_set_wall_lead_ms(0);
    Error err;
    if (sandbox->directory != NULL && files_remove_tree(sandbox->directory, &err) != STATUS_OK)
        LOG_WARNING("%s", err.message);
    free(sandbox->directory);
    if (sandbox->settings != NULL)
        settings_free(sandbox->settings);
    settings_free(sandbox->engine_settings);
    arena_free(&sandbox->arena);
}

Status sandbox_restart(Sandbox *sandbox, Error *err)
{
    stop_engine(sandbox);
    TRY(start_engine(sandbox, err));
    return sandbox_settle(sandbox, err);
}

Status sandbox_advance(Sandbox *sandbox, int64_t duration_ms, Error *err)
{
    sandbox->wall_lead_ms += duration_ms;
    clock_set_wall_lead_ms(sandbox->wall_lead_ms);
    return sandbox_settle(sandbox, err);
}

static CapturedTopic *watched_topic(const Sandbox *sandbox, const char *name)
{
    for (size_t i = 0; i < sandbox->topics.count; i++) {
        if (strcmp(sandbox->topics.items[i]->name, name) == 0)
            return sandbox->topics.items[i];
    }
    return NULL;
}

Planner sandbox_planner(Sandbox *sandbox)
{
    return snapshot_planner(sandbox->catalog, sandbox->settings, &sandbox->arena);
}

Status sandbox_parse(Sandbox *sandbox, SqlPiece piece, const AstStatement **statement, Error *err)
{
    return snapshot_parse(sandbox->catalog, sandbox->settings, piece, &sandbox->arena, statement,
                          err);
}

static Status capture_record(Sandbox *sandbox, CapturedTopic *topic, LogCursor *cursor,
                             const LogCursorItem *item, Error *err)
{
    Arena *arena = &sandbox->arena;
    CapturedRecord captured = {.record = item->record};
    captured.record.key = arena_copy_bytes(arena, item->record.key);
    captured.record.value = arena_copy_bytes(arena, item->record.value);
    const LogHeader *borrowed;
    TRY(log_cursor_headers(cursor, arena, &borrowed, &captured.header_count, err));
    LogHeader *headers = ARENA_ARRAY(arena, LogHeader, captured.header_count);
    for (size_t i = 0; i < captured.header_count; i++) {
        headers[i].key = arena_copy_bytes(arena, borrowed[i].key);
        headers[i].value = arena_copy_bytes(arena, borrowed[i].value);
    }
    captured.headers = headers;
    VECTOR_PUSH_IN(arena, &topic->records, captured);
    topic->unread[item->partition].offset = item->record.offset + 1;
    return STATUS_OK;
}

static Status capture_topic(Sandbox *sandbox, CapturedTopic *topic, Error *err)
{
    LogCursorOptions options = {
        .topic = topic->name, .starts = topic->unread, .start_count = topic->partition_count};
    LogCursor *cursor;
    TRY(log_cursor_open(engine_log(sandbox->engine), &options, &cursor, err));
    LogCursorItem item = {.step = LOG_CURSOR_IDLE};
    Status status = STATUS_OK;
    while (status == STATUS_OK && item.step != LOG_CURSOR_END) {
        status = log_cursor_next(cursor, CLOCK_NEVER, &item, err);
        if (status == STATUS_OK && item.step == LOG_CURSOR_RECORD)
            status = capture_record(sandbox, topic, cursor, &item, err);
    }
    log_cursor_close(cursor);
    return status;
}

Status sandbox_settle(Sandbox *sandbox, Error *err)
{
    TRY(engine_flush(sandbox->engine, CLOCK_NEVER, err));
    for (size_t i = 0; i < sandbox->topics.count; i++)
        TRY(capture_topic(sandbox, sandbox->topics.items[i], err));
    return STATUS_OK;
}

static Status watch_topic(Sandbox *sandbox, const char *name, Error *err)
{
    CapturedTopic *topic = ARENA_NEW(&sandbox->arena, CapturedTopic);
    topic->name = arena_copy_text(&sandbox->arena, name);
    TRY(log_topic_edges(engine_log(sandbox->engine), topic->name, LOG_START, &sandbox->arena,
                        &topic->unread, &topic->partition_count, err));
    VECTOR_PUSH_IN(&sandbox->arena, &sandbox->topics, topic);
    return STATUS_OK;
}

/* Watches the topics that sources are declared on, and no others. */
static Status follow_catalog(Sandbox *sandbox, Error *err)
{
    release_catalog(sandbox);
    TRY(engine_snapshot(sandbox->engine, &sandbox->catalog, err));
    size_t kept = 0;
    for (size_t i = 0; i < sandbox->topics.count; i++) {
        CapturedTopic *topic = sandbox->topics.items[i];
        LogTopic unused; /* A pattern still matches a topic that has been deleted. */
        if (snapshot_find_source_on_topic(sandbox->catalog, topic->name) != NULL &&
            log_describe_topic(engine_log(sandbox->engine), topic->name, &unused, err) == STATUS_OK)
            sandbox->topics.items[kept++] = topic;
    }
    sandbox->topics.count = kept;

    Planner planner = sandbox_planner(sandbox);
    for (size_t i = 0; i < planner.source_count; i++) {
        FoundTopics found = {0};
        TRY(topic_search(engine_log(sandbox->engine), planner.sources[i], NULL, &sandbox->arena,
                         &found, err));
        for (size_t j = 0; j < found.count; j++) {
            if (watched_topic(sandbox, found.items[j].name) == NULL)
                TRY(watch_topic(sandbox, found.items[j].name, err));
        }
    }
    return STATUS_OK;
}

static Status insert_rows(Sandbox *sandbox, const AstStatement *insert, Error *err)
{
    AstStatement one_row = *insert;
    one_row.rows.count = 1;
    for (size_t i = 0; i < insert->rows.count; i++) {
        one_row.rows.items = &insert->rows.items[i];
        TRY(engine_execute_statement(sandbox->engine, &one_row, sandbox->settings, NULL, err));
        TRY(sandbox_settle(sandbox, err));
    }
    return STATUS_OK;
}

Status sandbox_execute(Sandbox *sandbox, const AstStatement *statement, Error *err)
{
    if (statement->kind == AST_INSERT_VALUES)
        return insert_rows(sandbox, statement, err);
    TRY(engine_execute_statement(sandbox->engine, statement, sandbox->settings, NULL, err));
    TRY(follow_catalog(sandbox, err));
    return sandbox_settle(sandbox, err);
}

Status sandbox_find_topic(const Sandbox *sandbox, const char *name, CapturedTopic **topic,
                          Error *err)
{
    *topic = watched_topic(sandbox, name);
    if (*topic != NULL)
        return STATUS_OK;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < sandbox->topics.count; i++)
        suggestion_offer(&suggestion, sandbox->topics.items[i]->name);
    error_fill(err, ERROR_NOT_FOUND, (Span){0}, "no stream or table is declared on the topic '%s'",
               name);
    return suggestion_hint(&suggestion, err);
}

Status sandbox_feed(Sandbox *sandbox, const char *topic, json_object *document, Error *err)
{
    CapturedTopic *captured;
    TRY(sandbox_find_topic(sandbox, topic, &captured, err));
    const Source *source;
    const Source *declared = snapshot_find_source_on_topic(sandbox->catalog, topic);
    TRY(engine_source_for_documents(sandbox->engine,
                                    source_on_topic(declared, topic, &sandbox->arena),
                                    &sandbox->arena, &source, err));
    JsonRecord input;
    TRY(record_json_read(source, document, 0, &sandbox->arena, &input, err));
    LogBatch batch = {.topic = topic, .partition = 0};
    log_batch_append(&batch, &input.record, input.headers, input.header_count);
    Status status = log_append(engine_log(sandbox->engine), &batch, 1, err);
    if (status == STATUS_OK)
        captured->unread[0].offset = batch.end_offset; /* An input is not an output. */
    log_batch_free(&batch);
    return status;
}

void sandbox_print_record(Buffer *out, const Sandbox *sandbox, const CapturedTopic *topic,
                          const CapturedRecord *captured)
{
    buffer_append_text(out, "{\"topic\":");
    client_json_string(out, bytes_of(topic->name));
    buffer_append_byte(out, ',');
    Error err;
    /* A test's registry is the built-in one, which is never away. */
    CHECK(record_json_print(out, snapshot_find_source_on_topic(sandbox->catalog, topic->name),
                            engine_schema_cache(sandbox->engine), &captured->record,
                            captured->headers, captured->header_count, &err) == STATUS_OK);
    buffer_append_byte(out, '}');
}
