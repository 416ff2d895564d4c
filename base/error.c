#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Text that does not fit ends in "...", on a character boundary. */
PRINTF_LIKE(3, 0)
static void format_to_fit(char *text, size_t size, const char *format, va_list arguments)
{
    int length = vsnprintf(text, size, format, arguments);
    if (length < 0) {
        text[0] = '\0';
    } else if ((size_t)length >= size) {
        size_t end = size - sizeof "...";
        while (end > 0 && (text[end] & 0xC0) == 0x80)
            end--;
        memcpy(text + end, "...", sizeof "...");
    }
}

PRINTF_LIKE(2, 3)
static void replace_message(Error *err, const char *format, ...)
{
    char message[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    format_to_fit(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(err->message, message, strlen(message) + 1);
}

void error_fill(Error *err, ErrorKind kind, Span span, const char *format, ...)
{
    char message[sizeof err->message]; /* The arguments may point into err. */
    va_list arguments;
    va_start(arguments, format);
    format_to_fit(message, sizeof message, format, arguments);
    va_end(arguments);
    replace_message(err, "%s", message);
    err->kind = kind;
    err->span = span;
    err->hint[0] = '\0';
}

void error_fill_hint(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_to_fit(err->hint, sizeof err->hint, format, arguments);
    va_end(arguments);
}

void error_fill_context(Error *err, const char *format, ...)
{
    char context[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    format_to_fit(context, sizeof context, format, arguments);
    va_end(arguments);
    replace_message(err, "%s: %s", context, err->message);
}

static ErrorText render(const Error *err, const char *before_hint)
{
    char position[32] = "";
    if (err->span.line > 0)
        snprintf(position, sizeof position, "line %u:%u: ", err->span.line, err->span.column);
    ErrorText rendered;
    snprintf(rendered.text, sizeof rendered.text, "%s%s%s%s", position, err->message,
             err->hint[0] != '\0' ? before_hint : "", err->hint);
    return rendered;
}

ErrorText error_text(const Error *err)
{
    return render(err, "\n");
}

ErrorText error_line(const Error *err)
{
    size_t length = strlen(err->message);
    bool has_stop = length > 0 && strchr(".?!", err->message[length - 1]) != NULL;
    return render(err, has_stop ? " " : ". ");
}
