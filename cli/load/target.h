/* target.h: the stream or table that is being loaded, and which of its columns a file's names mean.
 *
 * Ownership: a Target lives in the arena that it is described in, and borrows the options. */
#pragma once

#include "base/type.h"
#include "cli/load/options.h"

enum {
    NAME_UNKNOWN = -1,
    NAME_IGNORED = -2,
};

typedef struct Target {
    const LoadOptions *options;
    const char *name;
    bool is_table;
    const TypeField *columns; /* The key columns first, and ROWTIME last. */
    size_t column_count;
    size_t key_count;
} Target;

/* Asks the server. */
Status target_describe(Client *client, const LoadOptions *options, Arena *arena, Target *target,
                       Error *err);

/* Fails if --rename names a column that there is not. */
Status target_check_renamings(const Target *target, Error *err);

/* The field of exactly this name; or else the only one that differs just in letter case; or else
 * the only one that differs also in spaces, '_', '-' and '.'. Otherwise NAME_UNKNOWN. */
int fields_find(const TypeField *fields, size_t count, Bytes name);

/* The same for a column, after --rename and --ignore, which gives NAME_IGNORED. */
int target_find(const Target *target, Bytes name);

/* Fails with what to do about a name that target_find does not know. */
Status target_refuse_name(const Target *target, Bytes name, int64_t line, Error *err);
