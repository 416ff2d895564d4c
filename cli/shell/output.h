/* output.h: where the shell's results and remarks go, and in which format. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

typedef enum OutputFormat {
    OUTPUT_TABLE,
    OUTPUT_JSON,
    OUTPUT_CSV,
} OutputFormat;

typedef struct Output {
    OutputFormat format;
    FILE *results;
    FILE *diagnostics;
    int write_errno; /* Of the first write of results that failed, or 0. */
} Output;

/* Takes "table", "json" or "csv", in any case. */
Status output_format_parse(Bytes name, OutputFormat *format, Error *err);

/* Writes results as they are, at once, and empties the buffer. */
void output_write(Output *output, Buffer *text);

/* A line or more of prose, escaped. It goes with the results if they are tables, and otherwise
 * with the diagnostics, where it cannot trouble a program that reads them. */
void output_remark(Output *output, const char *format, ...) PRINTF_LIKE(2, 3);

void output_warning(Output *output, const char *message);

/* Shows the error, and the line of `sql` that it points at, with a caret. `path` may be NULL. A
 * span with a line and no column is named, but not shown. */
void output_error(Output *output, const Error *error, const char *path, Bytes sql);
