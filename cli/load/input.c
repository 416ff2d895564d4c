#include "cli/load/input.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/utf8.h"

enum {
    LONGEST_ROW_MB = 8,
    WATCH_INTERVAL_MS = 100,
};

Status input_more(Input *input, Error *err)
{
    Bytes rest = input_rest(input);
    if (rest.length > (size_t)LONGEST_ROW_MB << 20) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "line %" PRId64 ": the row is longer than %d MB",
                   input_line_number(input), LONGEST_ROW_MB);
        return error_hint(err, "Look there for a quote or a bracket that is never closed.");
    }
    if (!input->keeps_start && input->taken_bytes > 0) {
        memmove(input->text.data, rest.data, rest.length);
        input->text.length = rest.length;
        input->taken_bytes = 0;
    }
    int64_t start_ms = clock_monotonic_ms();
    TRY(input->watch(input->context, 0, err));
    while (!text_reader_is_ready(input->reader, WATCH_INTERVAL_MS))
        TRY(input->watch(input->context, clock_monotonic_ms() - start_ms, err));
    return text_reader_read(input->reader, &input->text, err);
}

static int64_t count_line_ends(Bytes text)
{
    int64_t count = 0;
    for (const char *end; (end = memchr(text.data, '\n', text.length)) != NULL; count++)
        text = bytes_after(text, (size_t)(end + 1 - text.data));
    return count;
}

void input_take(Input *input, size_t length)
{
    input->lines_taken += count_line_ends((Bytes){input_rest(input).data, length});
    input->taken_bytes += length;
}

Status input_peek_line(Input *input, size_t offset, Bytes *line, Error *err)
{
    for (;;) {
        *line = bytes_after(input_rest(input), offset);
        const char *end = memchr(line->data, '\n', line->length);
        if (end != NULL)
            line->length = (size_t)(end + 1 - line->data);
        if (end != NULL || input_has_ended(input))
            return STATUS_OK;
        TRY(input_more(input, err));
    }
}

Status input_peek_mark(Input *input, size_t *offset, int *byte, Error *err)
{
    for (;;) {
        Bytes rest = input_rest(input);
        while (*offset < rest.length && isspace((unsigned char)rest.data[*offset]))
            ++*offset;
        *byte = *offset < rest.length ? (unsigned char)rest.data[*offset] : -1;
        if (*byte >= 0 || input_has_ended(input))
            return STATUS_OK;
        TRY(input_more(input, err));
    }
}

Status input_check_encoding(const Input *input, Bytes text, Error *err)
{
    size_t good_length = strnlen(text.data, utf8_valid_length(text));
    if (good_length == text.length)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "line %" PRId64 " is not UTF-8 text, from '%s'",
               input_line_number(input) + count_line_ends((Bytes){text.data, good_length}),
               utf8_excerpt(bytes_after(text, good_length)).text);
    if (memchr(text.data, '\0', text.length) != NULL)
        return error_hint(err, "If it is UTF-16, give --encoding utf-16le or utf-16be. Save a "
                               "workbook as CSV, and unpack a compressed file.");
    return error_hint(err, "Name its encoding, as in --encoding windows-1252.");
}

Status input_rewind(Input *input, Error *err)
{
    input->taken_bytes = 0;
    input->lines_taken = 0;
    if (input->keeps_start) {
        input->keeps_start = false;
        return STATUS_OK;
    }
    input->text.length = 0;
    return text_reader_rewind(input->reader, err);
}
