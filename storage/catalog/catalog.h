/* catalog.h: the SQLite file that remembers what the command log has declared, so that a server
 * need not replay all of it. It is only a cache: the log can always rebuild it.
 *
 * The file is open only during a call. Threading: one thread at a time for each file. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

/* A stream or a table that exists. */
typedef struct CatalogRow {
    int64_t command_offset; /* Of the command that created it. */
    const char *name;
    const char *topic;
    const char *command; /* What recreates it, with the query that writes it if there is one. */
} CatalogRow;

/* How far the command log has been applied. */
typedef struct CatalogPosition {
    int64_t last_offset;     /* Of the last record, accepted or skipped; -1 if there was none. */
    uint64_t last_checksum;  /* Of that record, to tell this log from another. */
    int64_t accepted_offset; /* Of the last command that was accepted; -1 if there was none. */
} CatalogPosition;

#define CATALOG_START ((CatalogPosition){.last_offset = -1, .accepted_offset = -1})

typedef struct Catalog {
    CatalogPosition position;
    const CatalogRow *rows; /* In the order of their commands. */
    size_t row_count;
} Catalog;

/* A missing file is an empty catalog at CATALOG_START. So is a damaged one, which is set aside with
 * a warning. A file of a newer format is refused untouched. */
Status catalog_load(const char *path, Arena *arena, Catalog *catalog, Error *err);

/* Replaces the file's contents, atomically. `throwaway` skips syncing to disk. */
Status catalog_save(const char *path, const Catalog *catalog, bool throwaway, Error *err);

/* Renames the file to "<path>.discarded", in case it was the last record of what was declared. */
Status catalog_set_aside(const char *path, Error *err);
