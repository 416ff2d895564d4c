#include "cli/load/reader.h"

#include "cli/load/spelling.h"

static Status starts_as_json(Input *input, bool *is_json, Error *err)
{
    size_t offset = 0;
    int byte;
    TRY(input_peek_mark(input, &offset, &byte, err));
    *is_json = byte == '{';
    if (byte != '[')
        return STATUS_OK;
    offset++; /* A title or a column's name may be in brackets. */
    TRY(input_peek_mark(input, &offset, &byte, err));
    *is_json = byte == '{' || byte == ']';
    return STATUS_OK;
}

Status row_reader_open(Input *input, const Target *target, Conventions *conventions,
                       RowReader **reader, Error *err)
{
    const LoadOptions *options = target->options;
    Bytes path = bytes_of(options->path);
    bool is_json = options->format == FILE_FORMAT_JSON;
    if (options->format == FILE_FORMAT_UNKNOWN) {
        is_json = spelling_take_last(&path, SPELLINGS(".json", ".jsonl", ".ndjson")) != NULL;
        if (!is_json)
            TRY(starts_as_json(input, &is_json, err));
    }
    if (!is_json)
        return csv_reader_open(input, target, conventions, reader, err);
    if (options->delimiter != '\0' || options->has_no_quotes || options->column_names != NULL ||
        options->null_text != NULL) {
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "--delimiter, --no-quotes, --columns and --null are not for JSON");
        return error_hint(err, "If the file is not JSON, give --format csv.");
    }
    return json_reader_open(input, target, reader, err);
}

void row_reader_close(RowReader *reader)
{
    buffer_free(&reader->heading);
    buffer_free(&reader->notes);
    reader->close(reader);
}
