/* csv_record.h: splits one record of delimited text into cells, as RFC 4180 has it. Padding may
 * stand around a cell and around its quotes. */
#pragma once

#include "base/vector.h"

typedef struct CsvDialect {
    char delimiter;
    bool has_quotes;
} CsvDialect;

typedef struct CsvCell {
    Bytes text; /* Borrowed from the text or the record. Trimmed, unless it is quoted. */
    bool is_quoted;
} CsvCell;

/* A zeroed one is ready, and may be used again. */
typedef struct CsvRecord {
    VECTOR(CsvCell) cells;
    size_t length;       /* Of its text, with the LF. */
    bool is_unclosed;    /* The text ended inside quotes. */
    bool has_stray_text; /* After a closing quote. */
    Arena unescaped;
} CsvRecord;

/* Returns whether an LF ended the record. If not, the end of the text did. */
bool csv_record_split(CsvRecord *record, Bytes text, CsvDialect dialect);
void csv_record_free(CsvRecord *record);
