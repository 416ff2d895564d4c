/* json_reader.c: reads JSON Lines, one array of objects, or objects that each take several lines.
 * It only finds where each row ends; the scanner that reads records does the rest. */
#include <inttypes.h>

#include "cli/load/reader.h"
#include "cli/load/spelling.h"

typedef enum Layout {
    LAYOUT_LINES,
    LAYOUT_ARRAY,
    LAYOUT_INDENTED,
} Layout;

/* Rows mostly have the same names in the same order, so each place remembers its last. */
typedef struct Member {
    Buffer name;
    int column;
} Member;

typedef struct JsonReader {
    RowReader base;
    Input *input;
    const Target *target;
    Layout layout;
    bool has_element; /* The array's first has been taken. */
    VECTOR(Member) members;
} JsonReader;

static Status take_space(Input *input, int *byte, Error *err)
{
    size_t offset = 0;
    TRY(input_peek_mark(input, &offset, byte, err));
    input_take(input, offset);
    return STATUS_OK;
}

static Status cut_short(const Input *input, const char *inside, Error *err)
{
    return error_set(err, ERROR_REQUEST,
                     "line %" PRId64 ": the file ends inside %s, so it may be cut short",
                     input_line_number(input), inside);
}

static Status unexpected(const Input *input, const char *expected, Error *err)
{
    return error_set(err, ERROR_REQUEST, "line %" PRId64 ": expected %s, not '%s'",
                     input_line_number(input), expected, utf8_excerpt(input_rest(input)).text);
}

/* Finds the end of the value that starts the rest, by its brackets alone. */
static Status peek_value(Input *input, Bytes *value, Error *err)
{
    size_t depth = 0;
    bool is_in_string = false;
    for (size_t at = 0;; at++) {
        while (at >= input_rest(input).length) {
            if (input_has_ended(input))
                return cut_short(input, "the row that starts here", err);
            TRY(input_more(input, err));
        }
        *value = (Bytes){input_rest(input).data, at};
        char byte = value->data[at];
        if (is_in_string) {
            is_in_string = byte != '"';
            at += byte == '\\';
        } else if (byte == '"') {
            is_in_string = true;
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if (depth == 0 && (byte == ',' || byte == ']' || byte == '}')) {
            return at > 0 ? STATUS_OK : unexpected(input, "a row", err);
        } else if ((byte == '}' || byte == ']') && --depth == 0) {
            value->length++;
            return STATUS_OK;
        }
    }
}

/* Moves to the array's next element. *byte is -1 after the last. */
static Status seek_element(JsonReader *reader, int *byte, Error *err)
{
    Input *input = reader->input;
    if (reader->has_element && *byte == ',') {
        input_take(input, 1);
        TRY(take_space(input, byte, err));
    } else if (reader->has_element && *byte != ']' && *byte >= 0) {
        return unexpected(input, "a comma or ]", err);
    }
    reader->has_element = true;
    if (*byte < 0)
        return cut_short(input, "the array", err);
    if (*byte != ']')
        return STATUS_OK;
    input_take(input, 1);
    TRY(take_space(input, byte, err));
    return *byte < 0 ? STATUS_OK : unexpected(input, "nothing after the array", err);
}

static int find_column(JsonReader *reader, size_t place, Bytes name)
{
    if (place == reader->members.count)
        VECTOR_PUSH(&reader->members, (Member){0});
    Member *member = &reader->members.items[place];
    if (name.length == 0 || !bytes_equal(buffer_bytes(&member->name), name)) {
        member->name.length = 0;
        buffer_append_bytes(&member->name, name);
        member->column = target_find(reader->target, name);
    }
    return member->column;
}

static Status add_members(JsonReader *reader, JsonScanner *scanner, LoadRow *row, Error *err)
{
    JsonToken token;
    for (size_t place = 0; json_scan_member(scanner, place == 0, &token); place++) {
        Bytes name;
        if (cell_read_string(token, &row->scratch, &name, err) != STATUS_OK)
            return error_wrap(err, "line %" PRId64, row->line);
        if (!json_scan_value(scanner, &token))
            break;
        int column = find_column(reader, place, name);
        if (column >= 0)
            TRY(load_row_add_json(row, (size_t)column, token, err));
        else if (column == NAME_UNKNOWN && !reader->target->options->ignores_unknown)
            return target_refuse_name(reader->target, name, row->line, err);
    }
    return STATUS_OK;
}

static Status fill_row(JsonReader *reader, LoadRow *row, Error *err)
{
    JsonScanner scanner = json_scanner(row->written);
    if (!json_scan_open(&scanner, '{')) {
        load_row_reject(row, "a row must be a JSON object");
        return STATUS_OK;
    }
    TRY(add_members(reader, &scanner, row, err));
    if (scanner.problem != NULL || !json_scan_finish(&scanner))
        load_row_reject(row, "invalid JSON: %s", scanner.problem);
    load_row_end(row);
    return STATUS_OK;
}

static Status next_row(RowReader *base, LoadRow *row, bool *is_found, Error *err)
{
    JsonReader *reader = (JsonReader *)base;
    Input *input = reader->input;
    int byte;
    TRY(take_space(input, &byte, err));
    if (reader->layout == LAYOUT_ARRAY)
        TRY(seek_element(reader, &byte, err));
    *is_found = byte >= 0;
    if (!*is_found)
        return STATUS_OK;
    Bytes written;
    if (reader->layout == LAYOUT_LINES)
        TRY(input_peek_line(input, 0, &written, err));
    else
        TRY(peek_value(input, &written, err));
    TRY(input_check_encoding(input, written, err));
    load_row_begin(row, input_line_number(input), spelling_trim(written));
    input_take(input, written.length);
    return fill_row(reader, row, err);
}

/* As a line of JSON Lines, whatever the file's layout. */
static void save_row(Buffer *out, Bytes written)
{
    for (size_t i = 0; i < written.length; i++)
        buffer_append_byte(out, written.data[i] == '\n' ? ' ' : (uint8_t)written.data[i]);
    buffer_append_byte(out, '\n');
}

static void close_reader(RowReader *base)
{
    JsonReader *reader = (JsonReader *)base;
    for (size_t i = 0; i < reader->members.count; i++)
        buffer_free(&reader->members.items[i].name);
    VECTOR_FREE(&reader->members);
    free(reader);
}

Status json_reader_open(Input *input, const Target *target, RowReader **opened, Error *err)
{
    JsonReader *reader = MEMORY_NEW(JsonReader);
    *reader = (JsonReader){
        .base = {.next = next_row, .close = close_reader, .extension = "jsonl", .save = save_row},
        .input = input,
        .target = target,
    };
    *opened = &reader->base;
    int byte;
    TRY(take_space(input, &byte, err));
    if (byte == '[') {
        reader->layout = LAYOUT_ARRAY;
        input_take(input, 1);
        return STATUS_OK;
    }
    if (byte < 0)
        return error_set(err, ERROR_REQUEST, "the file is empty");
    Bytes line;
    TRY(input_peek_line(input, 0, &line, err));
    TRY(input_check_encoding(input, line, err));
    if (byte != '{')
        return unexpected(input, "a JSON object or array", err);
    if (bytes_equal(spelling_trim(line), bytes_of("{")))
        reader->layout = LAYOUT_INDENTED;
    return STATUS_OK;
}
