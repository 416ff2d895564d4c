/* output.h: where a subcommand's results and remarks go, and in which format. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "cli/terminal/terminal.h"

typedef enum OutputFormat {
    OUTPUT_TABLE,
    OUTPUT_JSON,
    OUTPUT_CSV,
} OutputFormat;

typedef struct Output {
    OutputFormat format;
    FILE *results;
    FILE *diagnostics;
    FILE *spool;         /* Gets a copy of both, with no colour. May be NULL. */
    Terminal terminal;   /* Of the results. */
    size_t column_width; /* Of every column of a table, or 0 to fit them. */
    bool cuts_cells;     /* A cell that is too wide is cut short, and not wrapped. */
    int64_t started_ms;  /* When the statement in hand was sent, on the monotonic clock. */
    int write_errno;     /* Of the first write of results that failed, or 0. */
    int spool_errno;     /* Likewise. */
} Output;

/* To standard output and standard error. */
Output output_standard(void);

/* Follows a change in the terminal's size. */
void output_measure(Output *output);

/* Takes "table" (or "tabular"), "json" or "csv", in any case. */
Status output_format_parse(Bytes name, OutputFormat *format, Error *err);
const char *output_format_name(OutputFormat format);

/* Writes results as they are, at once, and empties the buffer. */
void output_write(Output *output, Buffer *text);

/* The same for lines of JSON, in which a terminal gets escapes for what JSON leaves bare. */
void output_write_json(Output *output, Buffer *lines);

/* Writes to the spool alone. */
void output_spool(Output *output, Bytes text);

/* Remarks go with the results if those are tables, and otherwise with the diagnostics, where they
 * cannot trouble a program that reads the results. This is their terminal. */
Terminal output_remark_terminal(const Output *output);

/* Writes a remark that is already drawn, and frees the buffer. */
void output_drawn_remark(Output *output, Buffer *text);

/* A line or more of prose, escaped. */
void output_remark(Output *output, const char *format, ...) PRINTF_LIKE(2, 3);

/* A remark that ends a statement. On a terminal it tells how long that took. */
void output_outcome(Output *output, const char *message);

/* The same, after a table. */
void output_row_count(Output *output, size_t count);

void output_warning(Output *output, const char *message);

/* Shows the error, and the line of `sql` that it points at, with a caret. `path` may be NULL. A
 * span with a line and no column is named, but not shown. */
void output_error(Output *output, const Error *error, const char *path, Bytes sql);

/* Shows the error, and returns the status. */
int output_give_up(Output *output, const Error *error, int exit_status);
