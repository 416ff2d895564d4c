/* cells.h: turns one cell, or one JSON value, into JSON that the server can read in only one way.
 *
 * A value that is wrong is ERROR_RECORD. Any other failure is one that ends the load. */
#pragma once

#include "cli/load/target.h"
#include "runtime/formats/json/scanner.h"

typedef struct CellWriter {
    const LoadOptions *options;
    Conventions *conventions;
    Arena *scratch;
    Buffer *out;
    const char **currency; /* The column's; see numbers.h. */
    bool is_rowtime;
} CellWriter;

Status cell_write_text(const CellWriter *writer, const Type *type, Bytes text, bool is_quoted,
                       Error *err);
Status cell_write_json(const CellWriter *writer, const Type *type, JsonToken token, Error *err);

/* Writes `"NAME":`, in the form that keeps the name's letter case. */
void cell_write_name(Buffer *out, const char *name, Arena *scratch);

/* The text of a string token. */
Status cell_read_string(JsonToken token, Arena *scratch, Bytes *text, Error *err);
