/* reader.h: takes a file's rows from an Input, whatever its format.
 *
 * Ownership: a reader borrows the input and the target. */
#pragma once

#include "cli/load/input.h"
#include "cli/load/row.h"

typedef struct RowReader RowReader;

struct RowReader {
    Status (*next)(RowReader *reader, LoadRow *row, bool *is_found, Error *err);
    void (*close)(RowReader *reader);

    /* For a file of rejected rows: its extension, what starts it, and how a row is added. */
    const char *extension;
    Buffer heading;
    void (*save)(Buffer *out, Bytes written);

    Buffer notes; /* Lines that tell the user what was passed over. The caller may empty it. */
};

/* Each sets *opened before it can fail, and the caller closes it. */
Status csv_reader_open(Input *input, const Target *target, Conventions *conventions,
                       RowReader **opened, Error *err);
Status json_reader_open(Input *input, const Target *target, RowReader **opened, Error *err);

/* Opens the one that the options, the file's name or its start call for. *reader may stay NULL. */
Status row_reader_open(Input *input, const Target *target, Conventions *conventions,
                       RowReader **reader, Error *err);
void row_reader_close(RowReader *reader);
