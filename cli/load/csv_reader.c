/* csv_reader.c: finds a delimited file's header and delimiter, and reads the rows below. */
#include <inttypes.h>

#include "cli/load/csv_record.h"
#include "cli/load/reader.h"
#include "cli/load/spelling.h"

enum {
    HEADER_SEARCH_LINES = 50
};

static const char usual_delimiters[] = ",;\t|";

typedef struct CsvColumn {
    Bytes name;
    int column; /* The target's; NAME_UNKNOWN only where the header is empty. */
} CsvColumn;

typedef struct CsvReader {
    RowReader base;
    Input *input;
    const Target *target;
    CsvDialect dialect;
    CsvRecord record;
    VECTOR(CsvColumn) columns;
    bool has_quoted_header;
    size_t named_count; /* Up to the last that has a name. */
    Arena arena;
} CsvReader;

/* Takes the next record into reader->record. *written is empty at the end. */
static Status take_record(CsvReader *reader, Bytes *written, Error *err)
{
    Input *input = reader->input;
    while (!csv_record_split(&reader->record, input_rest(input), reader->dialect) &&
           !input_has_ended(input))
        TRY(input_more(input, err));
    *written = (Bytes){input_rest(input).data, reader->record.length};
    if (reader->record.is_unclosed) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "line %" PRId64 ": a quote is never closed, so the file may be cut short",
                   input_line_number(input));
        return error_hint(err, "If quotation marks are part of the text, give --no-quotes.");
    }
    TRY(input_check_encoding(input, *written, err));
    input_take(input, written->length);
    return STATUS_OK;
}

/* Excel's way to name the delimiter: a first line such as sep=; */
static Status take_sep_line(CsvReader *reader, Error *err)
{
    Bytes line;
    TRY(input_peek_line(reader->input, 0, &line, err));
    Bytes rest = line;
    if (spelling_take_first(&rest, SPELLINGS("sep=", "\"sep=")) == NULL || rest.length < 2 ||
        rest.data[0] == '\n')
        return STATUS_OK;
    if (reader->dialect.delimiter == '\0')
        reader->dialect.delimiter = rest.data[0];
    input_take(reader->input, line.length);
    return STATUS_OK;
}

typedef struct HeaderGuess {
    size_t offset;
    char delimiter;
    size_t known_count;
    bool is_certain;
} HeaderGuess;

static void weigh_line(CsvReader *reader, Bytes line, size_t offset, char delimiter,
                       HeaderGuess *best)
{
    const CsvRecord *record = &reader->record;
    csv_record_split(&reader->record, line, (CsvDialect){delimiter, reader->dialect.has_quotes});
    size_t known_count = 0;
    size_t filled_count = 0;
    for (size_t i = 0; i < record->cells.count; i++) {
        Bytes name = record->cells.items[i].text;
        filled_count += name.length > 0;
        known_count += name.length > 0 && target_find(reader->target, name) != NAME_UNKNOWN;
    }
    bool is_enough = known_count > 1 || reader->target->column_count == 2; /* With ROWTIME. */
    if (known_count > best->known_count)
        *best = (HeaderGuess){offset, delimiter, known_count,
                              is_enough && 2 * known_count > filled_count};
}

/* The header is the line that names the most columns, with whichever delimiter shows them. */
static Status guess_header(CsvReader *reader, HeaderGuess *best, Error *err)
{
    const char given[] = {reader->dialect.delimiter, '\0'};
    const char *delimiters = given[0] != '\0' ? given : usual_delimiters;
    size_t offset = 0;
    for (int i = 0; i < HEADER_SEARCH_LINES && !best->is_certain; i++) {
        Bytes line;
        TRY(input_peek_line(reader->input, offset, &line, err));
        for (const char *delimiter = delimiters; *delimiter != '\0'; delimiter++)
            weigh_line(reader, line, offset, *delimiter, best);
        offset += line.length;
    }
    if (best->known_count > 0)
        return STATUS_OK;
    Bytes start = {input_rest(reader->input).data, offset};
    TRY(input_check_encoding(reader->input, start, err));
    if (spelling_trim(start).length == 0)
        return error_set(err, ERROR_REQUEST, "the file is empty: it has not even a header");
    error_fill(err, ERROR_REQUEST, (Span){0},
               "there is no header: none of the first %d lines names a column of %s, such as %s",
               HEADER_SEARCH_LINES, reader->target->name, reader->target->columns[0].name);
    return error_hint(err, "Give --columns if the file has none, --rename if it has other names, "
                           "or --delimiter if that is not a comma, semicolon, tab or bar.");
}

static Status add_column(CsvReader *reader, Bytes name, int64_t line, Error *err)
{
    const Target *target = reader->target;
    int column = target_find(target, name);
    if (column == NAME_UNKNOWN && target->options->ignores_unknown)
        column = NAME_IGNORED;
    if (column == NAME_UNKNOWN && name.length > 0)
        return target_refuse_name(target, name, line, err);
    for (size_t i = 0; column >= 0 && i < reader->columns.count; i++) {
        if (reader->columns.items[i].column == column)
            return error_set(err, ERROR_REQUEST,
                             "line %" PRId64 ": cells %zu and %zu of the header both name %s", line,
                             i + 1, reader->columns.count + 1, target->columns[column].name);
    }
    VECTOR_PUSH_IN(&reader->arena, &reader->columns,
                   (CsvColumn){arena_copy_bytes(&reader->arena, name), column});
    if (name.length > 0)
        reader->named_count = reader->columns.count;
    return STATUS_OK;
}

static Status note_missing_columns(CsvReader *reader, Error *err)
{
    const Target *target = reader->target;
    bool *is_named = ARENA_ARRAY(&reader->arena, bool, target->column_count);
    for (size_t i = 0; i < reader->columns.count; i++) {
        if (reader->columns.items[i].column >= 0)
            is_named[reader->columns.items[i].column] = true;
    }
    size_t missing_count = 0;
    for (size_t i = 0; i + 1 < target->column_count; i++) {
        if (is_named[i])
            continue;
        if (target->is_table && i < target->key_count)
            return error_set(err, ERROR_REQUEST,
                             "the file has no column for %s, the primary key of %s",
                             target->columns[i].name, target->name);
        buffer_append_format(&reader->base.notes, "%s%s",
                             missing_count++ == 0 ? "not in the file, and so NULL: " : ", ",
                             target->columns[i].name);
    }
    buffer_append_text(&reader->base.notes, missing_count > 0 ? "\n" : "");
    return STATUS_OK;
}

static Status add_columns(CsvReader *reader, int64_t line, Error *err)
{
    for (size_t i = 0; i < reader->record.cells.count; i++)
        TRY(add_column(reader, reader->record.cells.items[i].text, line, err));
    return note_missing_columns(reader, err);
}

static bool is_all_quoted(const CsvRecord *record)
{
    for (size_t i = 0; i < record->cells.count; i++) {
        if (!record->cells.items[i].is_quoted)
            return false;
    }
    return true;
}

static Status read_header(CsvReader *reader, Error *err)
{
    HeaderGuess guess = {0};
    TRY(guess_header(reader, &guess, err));
    reader->dialect.delimiter = guess.delimiter;
    Bytes above = spelling_trim((Bytes){input_rest(reader->input).data, guess.offset});
    input_take(reader->input, guess.offset);
    int64_t line = input_line_number(reader->input);
    if (above.length > 0)
        buffer_append_format(&reader->base.notes,
                             "passed over what is above the header on line %" PRId64 ": '%s'\n",
                             line, utf8_excerpt(above).text);
    Bytes written;
    TRY(take_record(reader, &written, err));
    if (strchr(usual_delimiters, guess.delimiter) == NULL)
        buffer_append_format(&reader->base.heading, "sep=%c\n", guess.delimiter);
    reader->base.save(&reader->base.heading, written);
    reader->has_quoted_header = is_all_quoted(&reader->record);
    return add_columns(reader, line, err);
}

/* With --columns, the delimiter is the one that gives the first row that many cells. */
static Status use_given_names(CsvReader *reader, Error *err)
{
    csv_record_split(&reader->record, bytes_of(reader->target->options->column_names),
                     (CsvDialect){',', true});
    TRY(add_columns(reader, 1, err));
    size_t offset = 0;
    int byte;
    Bytes line;
    TRY(input_peek_mark(reader->input, &offset, &byte, err));
    TRY(input_peek_line(reader->input, offset, &line, err));
    for (const char *at = usual_delimiters; *at != '\0' && reader->dialect.delimiter == '\0';
         at++) {
        csv_record_split(&reader->record, line, (CsvDialect){*at, reader->dialect.has_quotes});
        if (reader->record.cells.count == reader->columns.count)
            reader->dialect.delimiter = *at;
    }
    if (reader->dialect.delimiter == '\0')
        reader->dialect.delimiter = ',';
    buffer_append_format(&reader->base.heading, "sep=%c\n", reader->dialect.delimiter);
    return STATUS_OK;
}

static bool is_blank(const CsvRecord *record)
{
    for (size_t i = 0; i < record->cells.count; i++) {
        if (record->cells.items[i].text.length > 0)
            return false;
    }
    return !record->has_stray_text &&
           (record->cells.count > 1 || !record->cells.items[0].is_quoted);
}

/* As where files have been joined. In a file of one column it could be a value. */
static bool repeats_header(const CsvReader *reader)
{
    if (reader->columns.count == 1 || reader->record.cells.count != reader->columns.count)
        return false;
    for (size_t i = 0; i < reader->columns.count; i++) {
        if (!bytes_equal(reader->record.cells.items[i].text, reader->columns.items[i].name))
            return false;
    }
    return true;
}

static bool is_header_name(const CsvReader *reader, Bytes text)
{
    for (size_t i = 0; i < reader->columns.count; i++) {
        if (bytes_equal(text, reader->columns.items[i].name))
            return true;
    }
    return target_find(reader->target, text) != NAME_UNKNOWN;
}

/* The rows below such a line would go to the wrong columns. */
static bool is_another_header(const CsvReader *reader)
{
    const CsvCell *cells = reader->record.cells.items;
    size_t name_count = 0;
    for (size_t i = 0; i < reader->record.cells.count; i++) {
        if (cells[i].text.length == 0)
            continue;
        if (!is_header_name(reader, cells[i].text))
            return false;
        for (size_t j = 0; j < i; j++) {
            if (bytes_equal(cells[i].text, cells[j].text))
                return false;
        }
        name_count++;
    }
    return name_count > 1;
}

static Status fill_row(const CsvReader *reader, LoadRow *row, Error *err)
{
    const CsvRecord *record = &reader->record;
    if (record->has_stray_text)
        load_row_reject(row, "text follows a closing quote; inside quotes, write \" as \"\"");
    if (record->cells.count < reader->named_count || record->cells.count > reader->columns.count)
        load_row_reject(row, "the row has %zu cell%s, and the header has %zu", record->cells.count,
                        record->cells.count == 1 ? "" : "s", reader->columns.count);
    if (row->is_rejected)
        return STATUS_OK; /* Cells that may be in the wrong columns prove nothing. */
    /* A program that quotes everything has only "" for a missing value. */
    bool are_quotes_routine = reader->has_quoted_header && is_all_quoted(record) &&
                              reader->target->options->null_text == NULL;
    for (size_t i = 0; i < record->cells.count; i++) {
        CsvCell cell = record->cells.items[i];
        if (are_quotes_routine && cell.text.length == 0)
            cell.is_quoted = false;
        int column = reader->columns.items[i].column;
        if (column >= 0)
            TRY(load_row_add_text(row, (size_t)column, cell.text, cell.is_quoted, err));
        else if (column == NAME_UNKNOWN && cell.text.length > 0)
            load_row_reject(
                row, "cell %zu has no name in the header; --ignore '' would leave it out", i + 1);
    }
    load_row_end(row);
    return STATUS_OK;
}

static Status next_row(RowReader *base, LoadRow *row, bool *is_found, Error *err)
{
    CsvReader *reader = (CsvReader *)base;
    int64_t line;
    Bytes written;
    do {
        line = input_line_number(reader->input);
        TRY(take_record(reader, &written, err));
        *is_found = written.length > 0;
        if (!*is_found)
            return STATUS_OK;
    } while (is_blank(&reader->record) || repeats_header(reader));
    if (reader->target->options->column_names == NULL && is_another_header(reader)) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "line %" PRId64 " looks like another header, which differs from the first",
                   line);
        return error_hint(err, "Load each part of the file by itself. If the line is a row, "
                               "name the columns with --columns.");
    }
    load_row_begin(row, line, written);
    return fill_row(reader, row, err);
}

static void save_row(Buffer *out, Bytes written)
{
    buffer_append_bytes(out, written);
    if (written.data[written.length - 1] != '\n')
        buffer_append_byte(out, '\n');
}

static void close_reader(RowReader *base)
{
    CsvReader *reader = (CsvReader *)base;
    csv_record_free(&reader->record);
    arena_free(&reader->arena);
    free(reader);
}

Status csv_reader_open(Input *input, const Target *target, Conventions *conventions,
                       RowReader **opened, Error *err)
{
    const LoadOptions *options = target->options;
    CsvReader *reader = MEMORY_NEW(CsvReader);
    *reader = (CsvReader){
        .base = {.next = next_row, .close = close_reader, .save = save_row},
        .input = input,
        .target = target,
        .dialect = {options->delimiter, !options->has_no_quotes},
    };
    *opened = &reader->base;
    TRY(take_sep_line(reader, err));
    TRY(options->column_names != NULL ? use_given_names(reader, err) : read_header(reader, err));
    reader->base.extension = reader->dialect.delimiter == '\t' ? "tsv" : "csv";
    conventions->has_semicolons = reader->dialect.delimiter == ';';
    return STATUS_OK;
}
