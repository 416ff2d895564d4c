#include "cli/load/console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/terminal/display.h"

enum {
    DRAW_INTERVAL_MS = 100,
    BAR_COLUMNS = 30,
    LONGEST_MESSAGE_BYTES = 4096,
};

void console_clear(Console *console)
{
    if (console->has_bar)
        fputs("\r\x1B[K", stderr);
    console->has_bar = false;
}

void console_say(Console *console, const char *format, ...)
{
    char message[LONGEST_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    Buffer line = {0};
    display_escape_lines(&line, bytes_of(message));
    console_clear(console);
    fprintf(stderr, "%s\n", buffer_text(&line));
    buffer_free(&line);
}

void console_progress(Console *console, const char *verb, double fraction, int64_t row_count)
{
    int64_t now_ms = clock_monotonic_ms();
    struct winsize size;
    if (now_ms - console->drawn_ms < DRAW_INTERVAL_MS ||
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    Buffer line = {0};
    buffer_append_format(&line, "%s ", verb);
    if (fraction >= 0) {
        fraction = fraction < 1 ? fraction : 1; /* The file may have grown. */
        size_t filled = (size_t)(fraction * BAR_COLUMNS);
        buffer_append_byte(&line, '[');
        display_repeat(&line, '#', filled);
        display_repeat(&line, '.', BAR_COLUMNS - filled);
        buffer_append_format(&line, "] %3d%%  ", (int)(fraction * 100));
    }
    buffer_append_format(&line, "%" PRId64 " row%s", row_count, plural(row_count));
    if (size.ws_col > 0 && line.length >= size.ws_col)
        line.length = size.ws_col - 1U;
    fprintf(stderr, "\r%s\x1B[K", buffer_text(&line));
    buffer_free(&line);
    *console = (Console){now_ms, true};
}
