#include "cli/shell/output.h"

#include <errno.h>
#include <stdarg.h>
#include <strings.h>

#include "base/check.h"
#include "base/utf8.h"
#include "cli/terminal/display.h"

enum {
    CONTEXT_CHARACTERS = 70 /* Shown on each side of a caret. */
};

Status output_format_parse(Bytes name, OutputFormat *format, Error *err)
{
    static const char *const names[] = {
        [OUTPUT_TABLE] = "table", [OUTPUT_JSON] = "json", [OUTPUT_CSV] = "csv"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name.length == strlen(names[i]) && strncasecmp(name.data, names[i], name.length) == 0) {
            *format = (OutputFormat)i;
            return STATUS_OK;
        }
    }
    error_fill(err, ERROR_REQUEST, (Span){0}, "unknown output format '%s'",
               utf8_excerpt(name).text);
    return error_hint(err, "The formats are table, json and csv.");
}

void output_write(Output *output, Buffer *text)
{
    FILE *file = output->results;
    if (output->write_errno == 0 && text->length > 0 &&
        (fwrite(text->data, 1, text->length, file) < text->length || fflush(file) != 0)) {
        /* An interrupted write is the user's wish to see no more. */
        output->write_errno = errno != EINTR ? errno : 0;
        clearerr(file);
    }
    text->length = 0;
}

/* There is nowhere to report a failure of this. */
static void write_diagnostic(Output *output, Buffer *text)
{
    fputs(buffer_text(text), output->diagnostics);
    fflush(output->diagnostics);
}

static void append_line(Buffer *out, const char *text)
{
    display_escape_lines(out, bytes_of(text));
    if (out->length == 0 || out->data[out->length - 1] != '\n')
        buffer_append_byte(out, '\n');
}

void output_remark(Output *output, const char *format, ...)
{
    char *remark = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&remark, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    Buffer text = {0};
    append_line(&text, remark);
    if (output->format == OUTPUT_TABLE)
        output_write(output, &text);
    else
        write_diagnostic(output, &text);
    buffer_free(&text);
    free(remark);
}

void output_warning(Output *output, const char *message)
{
    Buffer text = {0};
    buffer_append_text(&text, "Warning: ");
    append_line(&text, message);
    write_diagnostic(output, &text);
    buffer_free(&text);
}

/* Absent if the text has fewer lines. */
static Bytes find_line(Bytes text, uint32_t line)
{
    for (; text.length > 0; line--) {
        const char *end = memchr(text.data, '\n', text.length);
        size_t length = end != NULL ? (size_t)(end - text.data) : text.length;
        if (line == 1)
            return (Bytes){text.data, length - (length > 0 && text.data[length - 1] == '\r')};
        text = bytes_after(text, length + (end != NULL));
    }
    return BYTES_ABSENT;
}

/* Takes up to `count` characters off the front, and shows them if there is an `out`. */
static void take_characters(Bytes *text, size_t count, Buffer *out)
{
    for (; count > 0 && text->length > 0; count--) {
        uint32_t character = 0;
        size_t length = utf8_decode(*text, &character);
        Bytes taken = {text->data, length > 0 ? length : 1};
        if (out != NULL)
            display_escape(out, taken.data[0] == '\t' ? bytes_of(" ") : taken);
        *text = bytes_after(*text, taken.length);
    }
}

static void append_excerpt(Buffer *out, Bytes line, Span span)
{
    size_t before = span.column - 1;
    size_t start = out->length;
    buffer_append_text(out, "    ");
    if (before > CONTEXT_CHARACTERS) {
        take_characters(&line, before - CONTEXT_CHARACTERS, NULL);
        before = CONTEXT_CHARACTERS;
        buffer_append_text(out, "...");
    }
    take_characters(&line, before, out);
    size_t indent = display_width(bytes_after(buffer_bytes(out), start));
    take_characters(&line, CONTEXT_CHARACTERS, out);
    buffer_append_text(out, line.length > 0 ? "...\n" : "\n");
    display_repeat(out, ' ', indent);
    buffer_append_text(out, "^\n");
}

void output_error(Output *output, const Error *error, const char *path, Bytes sql)
{
    Span span = error->span;
    Buffer text = {0};
    buffer_append_text(&text, "Error: ");
    if (span.line > 0 && path != NULL) {
        display_escape(&text, bytes_of(path));
        buffer_append_text(&text, ", ");
    }
    if (span.line > 0 && span.column > 0)
        buffer_append_format(&text, "line %u:%u: ", span.line, span.column);
    else if (span.line > 0)
        buffer_append_format(&text, "line %u: ", span.line);
    append_line(&text, error->message);
    Bytes line = span.line > 0 && span.column > 0 ? find_line(sql, span.line) : BYTES_ABSENT;
    if (line.data != NULL)
        append_excerpt(&text, line, span);
    append_line(&text, error->hint);
    write_diagnostic(output, &text);
    buffer_free(&text);
}
