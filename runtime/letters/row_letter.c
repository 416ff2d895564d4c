#include "runtime/letters/row_letter.h"

#include <strings.h>

#include "base/vector.h"
#include "runtime/formats/json/decoder.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/json/writer.h"
#include "runtime/pack.h"

static bool is_taken(const Column *columns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(columns[i].name, name) == 0)
            return true;
    }
    return false;
}

/* The columns from `first` up to `end`. Both sides of a join may have a column of one name, so a
 * name that is taken gets a number. */
static Schema name_members(Schema row, size_t first, size_t end, Arena *arena)
{
    Column *columns = ARENA_ARRAY(arena, Column, end - first);
    for (size_t i = 0; i < end - first; i++) {
        columns[i] = row.columns[first + i];
        for (size_t number = 2; is_taken(columns, i, columns[i].name); number++)
            columns[i].name = arena_format(arena, "%s_%zu", row.columns[first + i].name, number);
    }
    return (Schema){columns, end - first};
}

static Bytes write_object(Schema row, size_t first, size_t end, const Value *columns, Arena *arena)
{
    Schema members = name_members(row, first, end, arena);
    Buffer out = {0};
    buffer_append_byte(&out, '{');
    for (size_t i = 0; i < members.count; i++) {
        buffer_append_text(&out, i > 0 ? "," : "");
        json_write_string(&out, bytes_of(members.columns[i].name), JSON_STYLE_RECORD);
        buffer_append_byte(&out, ':');
        json_write_value(&out, members.columns[i].type, columns[first + i], JSON_STYLE_RECORD);
    }
    buffer_append_byte(&out, '}');
    Bytes text = arena_copy_bytes(arena, buffer_bytes(&out));
    buffer_free(&out);
    return text;
}

void row_letter_write(Letter *letter, const PlanNode *node, const Row *row, Arena *arena)
{
    Schema schema = row_schema(node, row);
    size_t key_count = schema_part(schema, COLUMN_KEY).count;
    letter->record = (LogRecord){.timestamp_ms = row->timestamp_ms};
    if (!row->no_key)
        letter->record.key = write_object(schema, 0, key_count, row->columns, arena);
    if (!row->no_value)
        letter->record.value = write_object(schema, key_count, schema.count, row->columns, arena);
    if (row->previous != NULL)
        letter->notes[NOTE_PREVIOUS] =
            write_object(schema, 0, schema.count, row->previous, arena).data;
    if (row->combined_rows > 0)
        letter_set_number(letter, NOTE_COMBINED_ROWS, row->combined_rows, arena);
    if (node->windowed || row->combined_rows > 0) {
        letter_set_number(letter, NOTE_WINDOW_START, row->window.start_ms, arena);
        letter_set_number(letter, NOTE_WINDOW_END, row->window.end_ms, arena);
    }
}

/* Each member's name, as that of a column. False unless the text is a sound object. */
static bool list_members(Bytes text, Arena *arena, Schema *members)
{
    JsonScanner scanner = json_scanner(text);
    if (!json_scan_open(&scanner, '{'))
        return false;
    VECTOR(Column) found = {0};
    JsonToken token;
    while (json_scan_member(&scanner, found.count == 0, &token)) {
        Bytes name;
        if (!json_token_string(token, arena, &name) || !json_scan_value(&scanner, &token))
            return false;
        VECTOR_PUSH_IN(arena, &found, (Column){.name = arena_copy_bytes(arena, name).data});
    }
    *members = (Schema){found.items, found.count};
    return scanner.problem == NULL;
}

/* The letter may be from before an upgrade. That keeps each part of a key in its place, however it
 * is now spelt, but may read a column that the letter lacks, for which NULL would be wrong. */
static Status fit_members(Bytes text, Schema *wanted, Arena *arena, Error *err)
{
    Schema found;
    if (!list_members(text, arena, &found))
        return STATUS_OK; /* The decoder says what is wrong. */
    Column *columns = ARENA_ARRAY(arena, Column, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        columns[i] = wanted->columns[i];
        if (is_taken(found.columns, found.count, columns[i].name))
            continue;
        if (columns[i].role != COLUMN_KEY || i >= found.count ||
            is_taken(wanted->columns, wanted->count, found.columns[i].name))
            return error_set(err, ERROR_RECORD,
                             "it lacks %s, as a row from before an upgrade may; add that member to "
                             "a copy of the letter, and replay the copy",
                             columns[i].name);
        columns[i].name = found.columns[i].name;
    }
    wanted->columns = columns;
    return STATUS_OK;
}

static Status read_object(Bytes text, Schema row, size_t first, size_t end, Arena *arena,
                          Value *columns, bool *is_null, Error *err)
{
    *is_null = true;
    if (text.data == NULL)
        return STATUS_OK;
    Schema members = name_members(row, first, end, arena);
    TRY(fit_members(text, &members, arena, err));
    JsonDecoder *decoder = json_decoder_new(members, false, NULL, arena);
    return json_decode(decoder, text, arena, columns + first, is_null, err);
}

static Status read_previous(const char *text, Schema schema, Arena *arena, Row *row, Error *err)
{
    Value *columns = ARENA_ARRAY(arena, Value, schema.count);
    bool is_null;
    if (read_object(bytes_of(text), schema, 0, schema.count, arena, columns, &is_null, err) !=
        STATUS_OK)
        return error_wrap(err, "the previous row");
    row->previous = is_null ? NULL : columns;
    return STATUS_OK;
}

static Status read_combined_rows(const Letter *letter, const PlanNode *node, Row *row, Error *err)
{
    int64_t count = letter_number(letter, NOTE_COMBINED_ROWS, 0);
    if (node->kind != PLAN_REPARTITION || node->repartition.partial.count == 0 || count <= 0 ||
        count > UINT32_MAX || row->window.start_ms < 0 || row->window.start_ms > row->timestamp_ms)
        return error_set(err, ERROR_RECORD, "the letter's headers do not describe combined rows");
    row->combined_rows = (uint32_t)count;
    return STATUS_OK;
}

Status row_letter_read(const Letter *letter, const PlanNode *node, Arena *arena, Row *row,
                       Error *err)
{
    const LogRecord *record = &letter->record;
    *row = (Row){
        .timestamp_ms = record->timestamp_ms,
        .window = {letter_number(letter, NOTE_WINDOW_START, 0),
                   letter_number(letter, NOTE_WINDOW_END, 0)},
    };
    if (row->timestamp_ms < 0)
        return error_set(err, ERROR_RECORD, "the letter has no timestamp");
    if (letter->notes[NOTE_COMBINED_ROWS] != NULL)
        TRY(read_combined_rows(letter, node, row, err));
    if ((node->windowed || row->combined_rows > 0) && letter->notes[NOTE_WINDOW_START] == NULL)
        return error_set(err, ERROR_RECORD, "the letter has lost the headers that hold its window");

    Schema schema = row_schema(node, row);
    size_t key_count = schema_part(schema, COLUMN_KEY).count;
    Value *columns = ARENA_ARRAY(arena, Value, schema.count);
    row->columns = columns;
    if (read_object(record->key, schema, 0, key_count, arena, columns, &row->no_key, err) !=
        STATUS_OK)
        return error_wrap(err, "key");
    if (read_object(record->value, schema, key_count, schema.count, arena, columns, &row->no_value,
                    err) != STATUS_OK)
        return error_wrap(err, "value");
    if (letter->notes[NOTE_PREVIOUS] == NULL)
        return STATUS_OK;
    return read_previous(letter->notes[NOTE_PREVIOUS], schema, arena, row, err);
}
