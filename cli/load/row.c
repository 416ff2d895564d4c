#include "cli/load/row.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct CellPlace {
    size_t start;
    size_t length;
    bool is_named;
} CellPlace;

LoadRow load_row_new(const Target *target, Conventions *conventions)
{
    return (LoadRow){target, conventions, MEMORY_ARRAY(const char *, target->column_count)};
}

void load_row_free(LoadRow *row)
{
    free((void *)row->currencies);
    buffer_free(&row->json);
    buffer_free(&row->cells);
    arena_free(&row->scratch);
}

void load_row_begin(LoadRow *row, int64_t line, Bytes written)
{
    arena_reset(&row->scratch);
    row->line = line;
    row->conventions->line = line;
    row->written = written;
    row->json.length = 0;
    row->cells.length = 0;
    row->places = ARENA_ARRAY(&row->scratch, CellPlace, row->target->column_count);
    row->is_rejected = false;
}

void load_row_reject(LoadRow *row, const char *format, ...)
{
    if (row->is_rejected)
        return;
    row->is_rejected = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->fault, sizeof row->fault, format, arguments);
    va_end(arguments);
}

static CellWriter begin_cell(LoadRow *row, size_t column)
{
    const Target *target = row->target;
    if (row->places[column].is_named)
        load_row_reject(row, "the column %s comes twice", target->columns[column].name);
    row->places[column] = (CellPlace){.start = row->cells.length, .is_named = true};
    return (CellWriter){
        .options = target->options,
        .conventions = row->conventions,
        .scratch = &row->scratch,
        .out = &row->cells,
        .currency = &row->currencies[column],
        .is_rowtime = column + 1 == target->column_count,
    };
}

/* After a wrong value the row's other cells are still read, since they may show how the file writes
 * its values. */
static Status end_cell(LoadRow *row, size_t column, Status status, Error *err)
{
    const char *name = row->target->columns[column].name;
    row->places[column].length = row->cells.length - row->places[column].start;
    if (status != STATUS_OK && err->kind != ERROR_RECORD)
        return error_wrap(err, "line %" PRId64 ": column %s", row->line, name);
    if (status != STATUS_OK)
        load_row_reject(row, "column %s: %s", name, err->message);
    return STATUS_OK;
}

Status load_row_add_text(LoadRow *row, size_t column, Bytes text, bool is_quoted, Error *err)
{
    CellWriter writer = begin_cell(row, column);
    const Type *type = row->target->columns[column].type;
    return end_cell(row, column, cell_write_text(&writer, type, text, is_quoted, err), err);
}

Status load_row_add_json(LoadRow *row, size_t column, JsonToken token, Error *err)
{
    CellWriter writer = begin_cell(row, column);
    const Type *type = row->target->columns[column].type;
    return end_cell(row, column, cell_write_json(&writer, type, token, err), err);
}

void load_row_end(LoadRow *row)
{
    const Target *target = row->target;
    const Bytes null = bytes_of("null");
    buffer_append_byte(&row->json, '{');
    for (size_t i = 0; i < target->column_count; i++) {
        CellPlace place = row->places[i];
        bool is_key = i < target->key_count;
        if (!place.is_named && !is_key) /* The server wants every key named. */
            continue;
        Bytes value = place.is_named
                          ? (Bytes){buffer_bytes(&row->cells).data + place.start, place.length}
                          : null;
        if (is_key && target->is_table && bytes_equal(value, null))
            load_row_reject(row, "the primary key %s has no value", target->columns[i].name);
        if (row->json.length > 1)
            buffer_append_byte(&row->json, ',');
        cell_write_name(&row->json, target->columns[i].name, &row->scratch);
        buffer_append_bytes(&row->json, value);
    }
    buffer_append_text(&row->json, "}\n");
}
