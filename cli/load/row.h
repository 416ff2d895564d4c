/* row.h: builds one of the file's rows, a cell at a time, as a line for /inserts-stream. A row that
 * is at fault is marked, not failed: a failure ends the load. */
#pragma once

#include "cli/load/cells.h"

typedef struct LoadRow {
    const Target *target;
    Conventions *conventions;
    const char **currencies; /* For each column. */

    /* These last until the next row is read. */
    int64_t line;
    Bytes written; /* As the file has it. */
    Buffer json;
    Buffer cells;
    struct CellPlace *places; /* For each column, where it is in `cells`. */
    bool is_rejected;
    char fault[sizeof(ErrorText)];
    Arena scratch;
} LoadRow;

/* Borrows both. */
LoadRow load_row_new(const Target *target, Conventions *conventions);
void load_row_free(LoadRow *row);

void load_row_begin(LoadRow *row, int64_t line, Bytes written);
Status load_row_add_text(LoadRow *row, size_t column, Bytes text, bool is_quoted, Error *err);
Status load_row_add_json(LoadRow *row, size_t column, JsonToken token, Error *err);
void load_row_end(LoadRow *row);

/* The first reason stands. */
void load_row_reject(LoadRow *row, const char *format, ...) PRINTF_LIKE(2, 3);
