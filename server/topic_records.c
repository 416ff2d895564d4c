/* topic_records.c: a topic's records in and out, as JSON Lines. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "server/appender.h"
#include "server/engine_parts.h"
#include "server/names.h"
#include "server/subjects.h"
#include "storage/log/cursor.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    MOST_VALUES_PER_RECORD = 1000000,
    READ_WAIT_MS = 200,
    READ_STALL_MS = 30000,
};

static bool is_blank(Bytes line)
{
    for (size_t i = 0; i < line.length; i++) {
        if (line.data[i] != ' ' && line.data[i] != '\t' && line.data[i] != '\r')
            return false;
    }
    return true;
}

static Bytes take_line(Bytes *rest)
{
    const char *end = memchr(rest->data, '\n', rest->length);
    Bytes line = {rest->data, end != NULL ? (size_t)(end - rest->data) : rest->length};
    *rest = bytes_after(*rest, line.length + (end != NULL));
    return line;
}

/* Without this, a bare row in place of {"value": row} would be written as an empty record. The
 * place where a record was read from is allowed, so that what is read can be appended again. */
static Status check_member(const char *name, Error *err)
{
    static const char *const members[] = {"key",    "value", "timestamp", "headers",
                                          "window", "topic", "partition", "offset"};
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (strcmp(name, members[i]) == 0)
            return STATUS_OK;
        suggestion_offer(&suggestion, members[i]);
    }
    error_fill(err, ERROR_RECORD, (Span){0}, "a record has no member \"%s\"", name);
    error_fill_hint(err, "Write a record as {\"key\": ..., \"value\": ...}.");
    return suggestion_hint(&suggestion, err);
}

static Status add_document(Appender *appender, const Source *source, json_object *document,
                           Arena *scratch, Error *err)
{
    if (!json_object_is_type(document, json_type_object))
        return error_set(err, ERROR_RECORD, "a record must be a JSON object");
    struct json_object_iterator member = json_object_iter_begin(document);
    struct json_object_iterator end = json_object_iter_end(document);
    for (; !json_object_iter_equal(&member, &end); json_object_iter_next(&member))
        TRY(check_member(json_object_iter_peek_name(&member), err));
    JsonRecord record;
    TRY(record_json_read(source, document, clock_wall_ms(), scratch, &record, err));
    appender_add(appender, &record);
    return STATUS_OK;
}

static Status add_line(Appender *appender, const Source *source, Bytes line, Arena *scratch,
                       Error *err)
{
    json_object *document;
    TRY(json_document_parse_bounded(line, MOST_VALUES_PER_RECORD, &document, err));
    Status status = add_document(appender, source, document, scratch, err);
    json_object_put(document);
    arena_reset(scratch);
    return status;
}

static Status add_lines(Appender *appender, const Source *source, Bytes lines, Arena *scratch,
                        size_t *record_count, Error *err)
{
    *record_count = 0;
    for (size_t line_number = 1; lines.length > 0; line_number++) {
        Bytes line = take_line(&lines);
        if (is_blank(line))
            continue;
        if (add_line(appender, source, line, scratch, err) != STATUS_OK) {
            err->kind = ERROR_RECORD;
            err->span = (Span){0};
            return error_wrap(err, "nothing was written, because of line %zu", line_number);
        }
        (*record_count)++;
    }
    return STATUS_OK;
}

static Status find_writer(Engine *engine, const Source *source, ColumnRole role, Arena *arena,
                          const LoadedSchema **writer, Error *err)
{
    Subject subject = subject_of(schemas_reader(engine->schemas), source, role, arena);
    if (!subject_is_used(&subject) || subject_current(&subject, writer, err) == STATUS_OK)
        return STATUS_OK;
    if (err->kind != ERROR_UNAVAILABLE)
        err->kind = ERROR_REQUEST;
    return error_wrap(err, "cannot encode records for %s", source->name);
}

Status engine_source_for_documents(Engine *engine, const Source *source, Arena *arena,
                                   const Source **writable, Error *err)
{
    *writable = NULL;
    if (source == NULL)
        return STATUS_OK;
    Source *copy = ARENA_NEW(arena, Source);
    *copy = *source;
    *writable = copy;
    TRY(find_writer(engine, source, COLUMN_KEY, arena, &copy->key_format.writer, err));
    return find_writer(engine, source, COLUMN_VALUE, arena, &copy->value_format.writer, err);
}

static Status append_lines(Engine *engine, const Source *source, const char *name, Bytes lines,
                           size_t *record_count, Error *err)
{
    LogTopic topic;
    TRY(log_describe_topic(engine->log, name, &topic, err));
    Appender appender = appender_new(engine, name, topic.partitions);
    Arena scratch = {0};
    Status status = add_lines(&appender, source, lines, &scratch, record_count, err);
    if (status == STATUS_OK)
        status = appender_write(&appender, err);
    arena_free(&scratch);
    appender_free(&appender);
    return status;
}

Status engine_append_records(Engine *engine, const char *topic, Bytes lines, size_t *record_count,
                             Error *err)
{
    TRY(names_refuse_internal_topic(topic, "write to", err));
    engine_catch_up(engine);
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Arena arena = {0};
    const Source *source;
    Status status = engine_source_for_documents(
        engine, source_on_topic(snapshot_find_source_on_topic(snapshot, topic), topic, &arena),
        &arena, &source, err);
    if (status == STATUS_OK)
        status = append_lines(engine, source, topic, lines, record_count, err);
    arena_free(&arena);
    snapshot_release(snapshot);
    return status;
}

struct TopicReader {
    Engine *engine;
    Snapshot *snapshot;
    const Source *source;
    LogCursor *cursor;
    Arena scratch;
};

Status engine_read_topic(Engine *engine, const char *topic, TopicReader **reader, Error *err)
{
    engine_catch_up(engine);
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    LogCursor *cursor;
    if (log_cursor_open(engine->log, &(LogCursorOptions){.topic = topic}, &cursor, err) !=
        STATUS_OK) {
        snapshot_release(snapshot);
        return STATUS_ERROR;
    }
    *reader = MEMORY_NEW(TopicReader);
    **reader = (TopicReader){
        .engine = engine,
        .snapshot = snapshot,
        .source = snapshot_find_source_on_topic(snapshot, topic),
        .cursor = cursor,
    };
    return STATUS_OK;
}

static Status print_record(TopicReader *reader, const LogCursorItem *item, Buffer *out, Error *err)
{
    arena_reset(&reader->scratch);
    const LogHeader *headers;
    size_t header_count;
    TRY(log_cursor_headers(reader->cursor, &reader->scratch, &headers, &header_count, err));
    buffer_append_byte(out, '{');
    TRY(record_json_print(out, reader->source, engine_schema_cache(reader->engine), &item->record,
                          headers, header_count, err));
    buffer_append_format(out, ",\"partition\":%" PRId32 ",\"offset\":%" PRId64 "}\n",
                         item->partition, item->record.offset);
    return STATUS_OK;
}

/* Waits in short spells, so as to notice a shutdown. */
static Status await_item(TopicReader *reader, LogCursorItem *item, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + READ_STALL_MS;
    while (clock_monotonic_ms() < deadline_ms) {
        TRY(engine_check_ready(reader->engine, err));
        TRY(log_cursor_next(reader->cursor, clock_monotonic_ms() + READ_WAIT_MS, item, err));
        if (item->step != LOG_CURSOR_IDLE)
            return STATUS_OK;
    }
    return error_set(err, ERROR_UNAVAILABLE, "the log has delivered no record for %d ms",
                     READ_STALL_MS);
}

Status topic_reader_next(TopicReader *reader, Buffer *out, bool *done, Error *err)
{
    size_t full_length = out->length + CHUNK_BYTES;
    LogCursorItem item;
    TRY(await_item(reader, &item, err));
    while (item.step == LOG_CURSOR_RECORD) {
        TRY(print_record(reader, &item, out, err));
        if (out->length >= full_length)
            break;
        TRY(log_cursor_next(reader->cursor, LOG_CURSOR_NO_WAIT, &item, err));
    }
    *done = item.step == LOG_CURSOR_END;
    return STATUS_OK;
}

void topic_reader_close(TopicReader *reader)
{
    log_cursor_close(reader->cursor);
    snapshot_release(reader->snapshot);
    arena_free(&reader->scratch);
    free(reader);
}
