/* options.h: the command line of `weir load`. Texts are borrowed from argv. */
#pragma once

#include "cli/client/connection.h"
#include "cli/load/conventions.h"

typedef enum FileFormat {
    FILE_FORMAT_UNKNOWN,
    FILE_FORMAT_CSV,
    FILE_FORMAT_JSON,
} FileFormat;

/* A name in the file, and the column that it stands for. */
typedef struct Renaming {
    Bytes from;
    Bytes to; /* Absent if its values are left out. */
} Renaming;

typedef struct LoadOptions {
    const char *source;
    const char *path;
    Connection connection;
    FileFormat format;
    char delimiter; /* NUL to find it out. */
    bool has_no_quotes;
    const char *encoding;     /* This and the next three may be NULL. */
    const char *column_names; /* With commas between, for a file with no header. */
    const char *null_text;
    const char *rejects_path;
    VECTOR(Renaming) renamings;
    bool ignores_unknown;
    Conventions conventions;
    int64_t skipped_rows;
    bool is_dry_run;
    bool wants_help;
} LoadOptions;

extern const char load_help[];

/* Free the options after a failure too. */
Status load_options_parse(int argc, char **argv, LoadOptions *options, Error *err);
void load_options_free(LoadOptions *options);
