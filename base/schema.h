/* schema.h: the named, typed columns of a source or of a step in a plan. Immutable; it borrows its
 * columns, usually from an arena. */
#pragma once

#include "base/type.h"

typedef enum ColumnRole {
    COLUMN_VALUE,
    COLUMN_KEY,
    COLUMN_PSEUDO, /* ROWTIME, WINDOWSTART and the like: readable, but in neither key nor value. */
} ColumnRole;

typedef struct Column {
    const char *name;
    const Type *type;
    ColumnRole role;
} Column;

/* Key columns always come first, in the key's own order, then value columns, then the rest. */
typedef struct Schema {
    const Column *columns;
    size_t count;
} Schema;

/* The run of columns that have `role`. */
Schema schema_part(Schema schema, ColumnRole role);

/* The index of the column with exactly this name, or -1. */
int schema_find(Schema schema, const char *name);

/* For many such searches. */
NameIndex schema_index(Arena *arena, Schema schema);

Schema schema_copy(Arena *arena, Schema schema);

/* "`ID` STRING KEY, `N` BIGINT". `key_marker` is "KEY", "PRIMARY KEY", or NULL for none. */
void schema_print(Buffer *out, Schema schema, const char *key_marker);
