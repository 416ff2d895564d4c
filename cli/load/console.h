/* console.h: what a load says on standard error: messages, and on a terminal a progress bar that
 * stays below them. A zeroed Console is ready. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct Console {
    int64_t drawn_ms;
    bool has_bar;
} Console;

/* A line, with the file's control characters escaped. */
void console_say(Console *console, const char *format, ...) PRINTF_LIKE(2, 3);

/* `fraction` is negative if the input's size is not known. It draws a few times a second at most.
 */
void console_progress(Console *console, const char *verb, double fraction, int64_t row_count);
void console_clear(Console *console);

static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
