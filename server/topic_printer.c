#include "server/topic_printer.h"

#include <inttypes.h>
#include <strings.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "parser/lexer.h"
#include "runtime/formats/record_text.h"
#include "server/engine_parts.h"
#include "storage/log/cursor.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    CHUNK_RECORDS = 10000, /* With those that INTERVAL passes over. */
};

struct TopicPrinter {
    Engine *engine;
    Snapshot *snapshot;
    LogCursor *cursor; /* While it has one, it has a place among the push queries. */
    bool names_formats;
    int64_t interval;
    int64_t seen_count;
    int64_t left_count;
    RecordText keys;
    RecordText values;
    Buffer line;
    Buffer heading;
    Buffer shown_heading;
};

bool topic_printer_takes(Bytes sql)
{
    Lexer lexer = lexer_of(sql_piece_of(sql));
    lexer_skip_to_statement(&lexer);
    return lexer_next(&lexer).kind == TOKEN_PRINT;
}

static Status refuse_unknown_topic(Log *log, AstName name, Arena *arena, Error *err)
{
    const LogTopic *topics;
    size_t count;
    TRY(log_list_topics(log, arena, &topics, &count, err));
    error_fill(err, ERROR_STATEMENT, name.span, "the topic '%s' does not exist", name.text);
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(topics[i].name, name.text) == 0)
            return error_hint(err, "Letter case matters. Did you mean '%s'?", topics[i].name);
    }
    return error_hint(err, "SHOW TOPICS lists the topics.");
}

static Status open_cursor(Log *log, const AstStatement *print, Waker waker, Arena *arena,
                          LogCursor **cursor, Error *err)
{
    LogCursorOptions options = {.topic = print->name.text, .follow = true, .waker = waker};
    LogPosition *starts;
    if (log_topic_edges(log, options.topic, print->from_beginning ? LOG_START : LOG_COMMITTED_END,
                        arena, &starts, &options.start_count, err) != STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? refuse_unknown_topic(log, print->name, arena, err)
                                            : STATUS_ERROR;
    options.starts = starts;
    return log_cursor_open(log, &options, cursor, err);
}

static Status start(TopicPrinter *printer, Bytes sql, const Settings *settings, Waker waker,
                    Arena *arena, Error *err)
{
    const AstStatement *print;
    TRY(snapshot_parse(printer->snapshot, settings, sql_piece_of(sql), arena, &print, err));
    const Source *source = snapshot_find_source_on_topic(printer->snapshot, print->name.text);
    SchemaCache *schemas = engine_schema_cache(printer->engine);
    printer->keys = (RecordText){source, COLUMN_KEY, schemas};
    printer->values = (RecordText){source, COLUMN_VALUE, schemas};
    printer->interval = print->interval > 0 ? print->interval : 1;
    printer->left_count = print->limit.present ? print->limit.rows : INT64_MAX;
    PushQueries *push_queries = printer->engine->push_queries;
    TRY(push_queries_take_place(push_queries, err));
    Status status =
        open_cursor(engine_log(printer->engine), print, waker, arena, &printer->cursor, err);
    if (status != STATUS_OK)
        push_queries_give_place_back(push_queries);
    return status;
}

Status topic_printer_open(Engine *engine, Bytes sql, const Settings *settings,
                          TopicPrinterOptions options, TopicPrinter **printer, Error *err)
{
    TopicPrinter opened = {.engine = engine, .names_formats = options.names_formats};
    TRY(engine_snapshot(engine, &opened.snapshot, err));
    Arena arena = {0};
    Status status = start(&opened, sql, settings, options.waker, &arena, err);
    arena_free(&arena);
    if (status != STATUS_OK) {
        snapshot_release(opened.snapshot);
        return STATUS_ERROR;
    }
    *printer = MEMORY_NEW(TopicPrinter);
    **printer = opened;
    return STATUS_OK;
}

static void print_time(Buffer *out, int64_t timestamp_ms)
{
    if (timestamp_ms < 0) {
        buffer_append_text(out, "N/A");
        return;
    }
    CivilDate date = date_of_days(timestamp_ms / DAY_MS);
    int time_ms = (int)(timestamp_ms % DAY_MS);
    buffer_append_format(out, "%" PRId64 "/%02d/%02d %02d:%02d:%02d.%03d Z", date.year,
                         (int)date.month, (int)date.day, (int)(time_ms / HOUR_MS),
                         (int)(time_ms / MINUTE_MS % 60), (int)(time_ms / SECOND_MS % 60),
                         (int)(time_ms % SECOND_MS));
}

static const char *formats_of(RecordText *text)
{
    return text->formats.length > 0 ? buffer_text(&text->formats) : "no data yet";
}

static void print_heading_if_new(TopicPrinter *printer, Buffer *out)
{
    printer->heading.length = 0;
    buffer_append_format(&printer->heading, "Key format: %s\nValue format: %s\n",
                         formats_of(&printer->keys), formats_of(&printer->values));
    Bytes heading = buffer_bytes(&printer->heading);
    if (bytes_equal(heading, buffer_bytes(&printer->shown_heading)))
        return;
    buffer_append_bytes(out, heading);
    printer->shown_heading.length = 0;
    buffer_append_bytes(&printer->shown_heading, heading);
}

static Status print_record(TopicPrinter *printer, const LogCursorItem *item, Buffer *out,
                           Error *err)
{
    Buffer *line = &printer->line;
    line->length = 0;
    buffer_append_text(line, "rowtime: ");
    print_time(line, item->record.timestamp_ms);
    buffer_append_text(line, ", key: ");
    TRY(record_text_print(&printer->keys, item->record.key, line, err));
    buffer_append_text(line, ", value: ");
    TRY(record_text_print(&printer->values, item->record.value, line, err));
    buffer_append_format(line, ", partition: %" PRId32 "\n", item->partition);
    if (printer->names_formats)
        print_heading_if_new(printer, out);
    buffer_append_bytes(out, buffer_bytes(line));
    printer->left_count--;
    return STATUS_OK;
}

static ResultState print_records(TopicPrinter *printer, Buffer *out, Error *err)
{
    if (engine_check_ready(printer->engine, err) != STATUS_OK)
        return RESULT_FAILED;
    size_t full_length = out->length + CHUNK_BYTES;
    for (int count = 0; printer->left_count > 0; count++) {
        if (count == CHUNK_RECORDS || out->length >= full_length)
            return RESULT_MORE;
        LogCursorItem item;
        if (log_cursor_next(printer->cursor, LOG_CURSOR_NO_WAIT, &item, err) != STATUS_OK)
            return RESULT_FAILED;
        if (item.step == LOG_CURSOR_IDLE)
            return RESULT_WAIT;
        if (item.step == LOG_CURSOR_RECORD && printer->seen_count++ % printer->interval == 0 &&
            print_record(printer, &item, out, err) != STATUS_OK)
            return RESULT_FAILED;
    }
    return RESULT_LIMIT_REACHED;
}

static void stop_reading(TopicPrinter *printer)
{
    if (printer->cursor == NULL)
        return;
    log_cursor_close(printer->cursor);
    printer->cursor = NULL;
    push_queries_give_place_back(printer->engine->push_queries);
}

/* The place is free before the client can see the end, so its next query finds room. */
ResultState topic_printer_read(TopicPrinter *printer, Buffer *out, Error *err)
{
    ResultState state = print_records(printer, out, err);
    if (state != RESULT_MORE && state != RESULT_WAIT)
        stop_reading(printer);
    return state;
}

void topic_printer_close(TopicPrinter *printer)
{
    stop_reading(printer);
    snapshot_release(printer->snapshot);
    buffer_free(&printer->keys.formats);
    buffer_free(&printer->values.formats);
    buffer_free(&printer->line);
    buffer_free(&printer->heading);
    buffer_free(&printer->shown_heading);
    free(printer);
}
