#include "cli/terminal/output.h"

#include <errno.h>
#include <stdarg.h>
#include <strings.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/utf8.h"
#include "cli/terminal/display.h"

enum {
    PIPED_EXCERPT_COLUMNS = 150,
    NARROWEST_EXCERPT_COLUMNS = 24,
};

static const char *const format_names[] = {
    [OUTPUT_TABLE] = "table", [OUTPUT_JSON] = "json", [OUTPUT_CSV] = "csv"};

Output output_standard(void)
{
    return (Output){
        .results = stdout, .diagnostics = stderr, .terminal = terminal_of(STDOUT_FILENO)};
}

void output_measure(Output *output)
{
    Terminal now = terminal_of(fileno(output->results));
    if (now.is_present)
        output->terminal = now;
}

static bool is_named(Bytes name, const char *text)
{
    return name.length == strlen(text) && strncasecmp(name.data, text, name.length) == 0;
}

const char *output_format_name(OutputFormat format)
{
    return format_names[format];
}

Status output_format_parse(Bytes name, OutputFormat *format, Error *err)
{
    if (is_named(name, "tabular"))
        name = bytes_of(format_names[OUTPUT_TABLE]);
    for (size_t i = 0; i < COUNT_OF(format_names); i++) {
        if (is_named(name, format_names[i])) {
            *format = (OutputFormat)i;
            return STATUS_OK;
        }
    }
    error_fill(err, ERROR_REQUEST, (Span){0}, "unknown output format '%s'",
               utf8_excerpt(name).text);
    return error_hint(err, "The formats are table, json and csv.");
}

void output_spool(Output *output, Bytes text)
{
    if (output->spool != NULL && output->spool_errno == 0 &&
        (fwrite(text.data, 1, text.length, output->spool) < text.length ||
         fflush(output->spool) != 0))
        output->spool_errno = errno;
}

static void spool_unpainted(Output *output, Buffer *text, bool is_painted)
{
    if (output->spool != NULL && is_painted)
        terminal_remove_paint(text);
    output_spool(output, buffer_bytes(text));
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
    spool_unpainted(output, text, output->terminal.has_colour);
    text->length = 0;
}

void output_write_json(Output *output, Buffer *lines)
{
    if (!output->terminal.is_present) {
        output_write(output, lines);
        return;
    }
    Buffer escaped = {0};
    display_escape_lines(&escaped, buffer_bytes(lines));
    output_write(output, &escaped);
    buffer_free(&escaped);
    lines->length = 0;
}

/* There is nowhere to report a failure of this. */
static void write_diagnostic(Output *output, Buffer *text)
{
    fputs(buffer_text(text), output->diagnostics);
    fflush(output->diagnostics);
    spool_unpainted(output, text, true);
    buffer_free(text);
}

Terminal output_remark_terminal(const Output *output)
{
    return output->format == OUTPUT_TABLE ? output->terminal
                                          : terminal_of(fileno(output->diagnostics));
}

void output_drawn_remark(Output *output, Buffer *text)
{
    if (output->format != OUTPUT_TABLE) {
        write_diagnostic(output, text);
        return;
    }
    output_write(output, text);
    buffer_free(text);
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
    Terminal terminal = output_remark_terminal(output);
    terminal_paint_prose(&terminal, &text, (Paragraph){0}, bytes_of(remark));
    output_drawn_remark(output, &text);
    free(remark);
}

static void append_duration(Buffer *out, int64_t elapsed_ms)
{
    if (elapsed_ms < SECOND_MS)
        buffer_append_format(out, "%d ms", (int)elapsed_ms);
    else if (elapsed_ms < MINUTE_MS)
        buffer_append_format(out, "%.1f s", (double)elapsed_ms / SECOND_MS);
    else
        buffer_append_format(out, "%d min %d s", (int)(elapsed_ms / MINUTE_MS),
                             (int)(elapsed_ms % MINUTE_MS / SECOND_MS));
}

/* Ends the note, which has an open bracket, with the time taken. */
static void write_timed(Output *output, Buffer *text, Buffer *note)
{
    Terminal terminal = output_remark_terminal(output);
    if (terminal.is_present)
        append_duration(note, clock_monotonic_ms() - output->started_ms);
    buffer_append_byte(note, ')');
    terminal_paint(&terminal, text, STYLE_FAINT, buffer_bytes(note));
    buffer_append_byte(text, '\n');
    output_drawn_remark(output, text);
    buffer_free(note);
}

void output_outcome(Output *output, const char *message)
{
    Terminal terminal = output_remark_terminal(output);
    Buffer text = {0};
    terminal_paint_prose(&terminal, &text, (Paragraph){0}, bytes_of(message));
    if (!terminal.is_present) {
        output_drawn_remark(output, &text);
        return;
    }
    bool has_room = strlen(message) + strlen(" (59 min 59 s)") <= terminal.columns;
    text.data[text.length - 1] = has_room ? ' ' : '\n';
    Buffer note = {0};
    buffer_append_byte(&note, '(');
    write_timed(output, &text, &note);
}

void output_row_count(Output *output, size_t count)
{
    Buffer note = {0};
    buffer_append_format(&note, "(%zu %s%s", count, count == 1 ? "row" : "rows",
                         output_remark_terminal(output).is_present ? ", " : "");
    write_timed(output, &(Buffer){0}, &note);
}

static void append_labelled(const Terminal *terminal, Buffer *out, Style style, const char *label,
                            const char *message)
{
    terminal_paint(terminal, out, style, bytes_of(label));
    buffer_append_byte(out, ' ');
    terminal_paint_prose(terminal, out, (Paragraph){.start_column = strlen(label) + 1},
                         bytes_of(message));
}

void output_warning(Output *output, const char *message)
{
    Terminal terminal = terminal_of(fileno(output->diagnostics));
    Buffer text = {0};
    append_labelled(&terminal, &text, STYLE_WARNING, "Warning:", message);
    write_diagnostic(output, &text);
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

/* Takes up to `count` characters off the front, and appends them escaped. */
static void take_characters(Bytes *text, size_t count, Buffer *out)
{
    for (; count > 0 && text->length > 0; count--) {
        uint32_t character = 0;
        size_t length = utf8_decode(*text, &character);
        Bytes taken = {text->data, length > 0 ? length : 1};
        display_escape(out, taken.data[0] == '\t' ? bytes_of(" ") : taken);
        *text = bytes_after(*text, taken.length);
    }
}

/* Of a line that is too long, it shows the part around the caret. */
static void append_excerpt(const Terminal *terminal, Buffer *out, Bytes line, size_t column)
{
    static const char margin[] = "    ";
    static const char gap[] = "...";
    size_t columns = terminal->is_present ? terminal->columns : PIPED_EXCERPT_COLUMNS;
    size_t room = (columns > NARROWEST_EXCERPT_COLUMNS ? columns : NARROWEST_EXCERPT_COLUMNS) -
                  strlen(margin) - 2 * strlen(gap);
    Buffer head = {0};
    Buffer tail = {0};
    take_characters(&line, column - 1, &head);
    take_characters(&line, room + 1, &tail);
    Bytes before = buffer_bytes(&head);
    Bytes after = buffer_bytes(&tail);
    size_t kept = room - display_width(display_prefix(after, room / 3));
    size_t width = display_width(before);
    if (width > kept)
        before = bytes_after(before, display_prefix(before, width - kept + 1).length);
    const char *opening = before.length < head.length ? gap : "";
    width = display_width(before);
    after = display_prefix(after, room - width);
    buffer_append_format(out, "%s%s", margin, opening);
    buffer_append_bytes(out, before);
    buffer_append_bytes(out, after);
    buffer_append_format(out, "%s\n", after.length < tail.length || line.length > 0 ? gap : "");
    display_repeat(out, ' ', strlen(margin) + strlen(opening) + width);
    terminal_paint(terminal, out, STYLE_BAD, bytes_of("^"));
    buffer_append_byte(out, '\n');
    buffer_free(&head);
    buffer_free(&tail);
}

void output_error(Output *output, const Error *error, const char *path, Bytes sql)
{
    Span span = error->span;
    Buffer message = {0};
    if (span.line > 0 && path != NULL) {
        display_escape(&message, bytes_of(path));
        buffer_append_text(&message, ", ");
    }
    if (span.line > 0 && span.column > 0)
        buffer_append_format(&message, "line %u:%u: ", span.line, span.column);
    else if (span.line > 0)
        buffer_append_format(&message, "line %u: ", span.line);
    buffer_append_text(&message, error->message);

    Terminal terminal = terminal_of(fileno(output->diagnostics));
    Buffer text = {0};
    append_labelled(&terminal, &text, STYLE_BAD, "Error:", buffer_text(&message));
    Bytes line = span.line > 0 && span.column > 0 ? find_line(sql, span.line) : BYTES_ABSENT;
    if (line.data != NULL)
        append_excerpt(&terminal, &text, line, span.column);
    if (error->hint[0] != '\0')
        terminal_paint_prose(&terminal, &text, (Paragraph){.style = STYLE_ACCENT},
                             bytes_of(error->hint));
    write_diagnostic(output, &text);
    buffer_free(&message);
}

int output_give_up(Output *output, const Error *error, int exit_status)
{
    output_error(output, error, NULL, BYTES_ABSENT);
    return exit_status;
}
