#include "cli/shell/rows.h"

#include "base/utf8.h"
#include "cli/client/answer.h"
#include "cli/terminal/csv.h"
#include "cli/terminal/display.h"
#include "parser/parser.h"

static Status refuse_reply(Bytes line, Error *err)
{
    return error_set(err, ERROR_INTERNAL, "cannot understand the server's reply: %s",
                     utf8_excerpt(line).text);
}

/* A live table is laid out before any row is known, so it leaves room for likely values. */
static GridColumn layout_of(TypeKind kind, bool is_live)
{
    bool is_number =
        kind == TYPE_INT || kind == TYPE_BIGINT || kind == TYPE_DOUBLE || kind == TYPE_DECIMAL;
    size_t likely_width = kind == TYPE_TIMESTAMP ? strlen("2026-01-31T09:30:15.250")
                          : is_number            ? strlen("1769851815250")
                                                 : 16;
    return (GridColumn){.likely_width = is_live ? likely_width : 0, .is_number = is_number};
}

/* The header's schema is written as the columns of a CREATE are. */
static bool take_header(Rows *rows, json_object *header)
{
    const char *sql =
        arena_format(&rows->arena, "CREATE STREAM s (%s);", answer_text(header, "schema"));
    const AstStatement *statement = NULL;
    Error ignored;
    if (parse_statement(bytes_of(sql), &rows->arena, &statement, &ignored) != STATUS_OK)
        return false;
    rows->columns = statement->columns;
    for (size_t i = 0; i < rows->columns.count && rows->grid.output->format != OUTPUT_JSON; i++) {
        const AstColumn *column = &rows->columns.items[i];
        grid_add_column(&rows->grid, column->name.text,
                        layout_of(column->type->kind, rows->is_live));
    }
    return true;
}

static void add_json_row(Rows *rows, json_object *values, bool is_tombstone)
{
    for (size_t i = 0; i < rows->columns.count; i++) {
        json_object *name = json_object_new_string(rows->columns.items[i].name.text);
        buffer_append_byte(&rows->lines, i == 0 ? '{' : ',');
        json_document_print(&rows->lines, name);
        buffer_append_byte(&rows->lines, ':');
        json_document_print(&rows->lines, json_object_array_get_idx(values, i));
        json_object_put(name);
    }
    buffer_append_text(&rows->lines, is_tombstone ? ",\"@tombstone\":true}\n" : "}\n");
}

static void add_cell(Grid *grid, json_object *value)
{
    Buffer text = {0};
    json_document_print_unquoted(&text, value);
    grid_add_cell(grid, value != NULL ? buffer_bytes(&text) : BYTES_ABSENT);
    buffer_free(&text);
}

static void add_grid_row(Rows *rows, json_object *values, bool is_tombstone)
{
    for (size_t i = 0; i < rows->columns.count; i++) {
        json_object *value = json_object_array_get_idx(values, i);
        if (value == NULL && is_tombstone)
            grid_add_cell(&rows->grid, bytes_of("<TOMBSTONE>"));
        else
            add_cell(&rows->grid, value);
    }
}

static bool take_row(Rows *rows, json_object *row)
{
    json_object *values = answer_member(row, "columns");
    if (rows->columns.count == 0 || answer_count(values) != rows->columns.count)
        return false;
    bool is_tombstone = json_object_get_boolean(answer_member(row, "tombstone"));
    if (rows->grid.output->format == OUTPUT_JSON)
        add_json_row(rows, values, is_tombstone);
    else
        add_grid_row(rows, values, is_tombstone);
    rows->count++;
    return true;
}

static Status take_element(Rows *rows, json_object *element, Bytes line, Error *err)
{
    json_object *header = answer_member(element, "header");
    json_object *row = answer_member(element, "row");
    json_object *failure = answer_member(element, "errorMessage");
    if (failure != NULL)
        return answer_error(answer_text(failure, "message"), err);
    if (header != NULL && (rows->columns.count > 0 || !take_header(rows, header)))
        return refuse_reply(line, err);
    if (row != NULL && !take_row(rows, row))
        return refuse_reply(line, err);
    return STATUS_OK;
}

static Status take_line(Rows *rows, Bytes line, Error *err)
{
    if (line.length > 0 && line.data[0] == '[')
        line = bytes_after(line, 1);
    if (line.length > 0 && line.data[line.length - 1] != '}') {
        line.length--;
        rows->is_closed = line.data[line.length] == ']';
    }
    if (line.length == 0)
        return STATUS_OK;
    json_object *element = NULL;
    if (json_document_parse(line, &element, err) != STATUS_OK)
        return refuse_reply(line, err);
    Status status = take_element(rows, element, line, err);
    json_object_put(element);
    return status;
}

/* Blank lines only keep the connection in use. */
static void take_text_line(Rows *rows, Bytes line)
{
    if (line.length == 0)
        return;
    static const char record_start[] = "rowtime: ";
    if (rows->grid.output->format == OUTPUT_CSV)
        csv_append_cell(&rows->lines, line, true);
    else
        display_escape(&rows->lines, line);
    buffer_append_byte(&rows->lines, '\n');
    rows->count += line.length > strlen(record_start) &&
                   memcmp(line.data, record_start, strlen(record_start)) == 0;
}

Status rows_take(Rows *rows, Buffer *body, bool is_complete, Error *err)
{
    if (is_complete)
        buffer_append_byte(body, '\n');
    Bytes rest = buffer_bytes(body);
    for (const char *end;
         (end = memchr(rest.data + rows->searched, '\n', rest.length - rows->searched)) != NULL;) {
        Bytes line = {rest.data, (size_t)(end - rest.data)};
        rest = bytes_after(rest, line.length + 1);
        rows->searched = 0;
        if (rows_are_at_limit(rows))
            continue;
        if (rows->is_text)
            take_text_line(rows, line);
        else
            TRY(take_line(rows, line, err));
    }
    if (rest.length < body->length)
        memmove(body->data, rest.data, rest.length);
    body->length = rest.length;
    rows->searched = rest.length;

    output_write_json(rows->grid.output, &rows->lines);
    if (rows->is_live)
        grid_flush(&rows->grid);
    if (is_complete && !rows->is_closed && !rows->is_text && !rows_are_at_limit(rows))
        return error_set(err, ERROR_UNAVAILABLE, "the server's reply ended before the query did");
    return STATUS_OK;
}

void rows_finish(Rows *rows)
{
    Output *output = rows->grid.output;
    output_write_json(output, &rows->lines);
    grid_finish(&rows->grid);
    if ((output->format == OUTPUT_TABLE || output->terminal.is_present) && rows->columns.count > 0)
        output_row_count(output, rows->count);
    buffer_free(&rows->lines);
    arena_free(&rows->arena);
}
