/* command.h: one change to the catalog, and its form in the command log: a JSON object.
 *
 * A command holds everything that was settled when its statement was validated, so it has the same
 * effect on every server and on every replay. Ownership: it borrows all that it points to. */
#pragma once

#include "planner/layout.h"
#include "runtime/bounds.h"
#include "server/command_functions.h"
#include "server/command_schemas.h"
#include "storage/log/log.h"

enum {
    COMMAND_VERSION = 5
};

typedef enum CommandKind {
    COMMAND_CREATE_SOURCE, /* `sql` is a CREATE STREAM or TABLE on a topic. */
    /* `name` is the query's id, and `sql` is a CREATE ... AS SELECT, an INSERT INTO ... SELECT or a
     * CREATE SOURCE TABLE. */
    COMMAND_CREATE_QUERY,
    COMMAND_CREATE_TYPE,   /* `sql` is a CREATE TYPE. */
    COMMAND_DROP_SOURCE,   /* `name` is the source. The query that was created with it ends too. */
    COMMAND_DROP_TYPE,     /* `name` is the type. */
    COMMAND_TERMINATE,     /* `name` is the query's id, here and for PAUSE and RESUME. */
    COMMAND_TERMINATE_ALL, /* All but those of SOURCE tables. */
    COMMAND_PAUSE,
    COMMAND_PAUSE_ALL,
    COMMAND_RESUME,
    COMMAND_RESUME_ALL,
    COMMAND_CHANGE_SCHEMAS,  /* It has nothing but its `schemas`. */
    COMMAND_CREATE_FUNCTION, /* `sql` is a CREATE FUNCTION. It replaces one called `name`. */
    COMMAND_DROP_FUNCTION,   /* `name` is the function. */
    COMMAND_DROP_CASCADE,    /* `name` is a topic. All that depends on it goes. */
} CommandKind;

typedef struct Command {
    CommandKind kind;
    uint64_t id; /* Random, so that the sender knows it when it comes back. */
    /* The offset of the last accepted command that the sender knew of, or -1. */
    int64_t validated_against;
    const char *statement; /* For showing to people. */
    const char *sql;       /* Resolved. */
    const char *name;
    CommandSchemas schemas;
    /* The source that it creates takes the place of the one with that name, and its query that of
     * the one with its incarnation. Not in the catalog file, which has only the latest. */
    bool replaces;

    /* COMMAND_CREATE_QUERY */
    int plan_version;
    uint64_t incarnation;
    bool starts_paused;         /* Only in the catalog file, which has one command for a query. */
    const LogSetting *settings; /* As query_overrides gives them. */
    size_t setting_count;
    const LogPosition *starts; /* Where it does not start at the first record. */
    size_t start_count;
    Bounds bounds;
    ClientTuning tuning;
    CommandFunctions functions;
    const Layout *layout; /* If it has replaced another query, or NULL. */
    /* The CREATE statements of the sources that the query knows otherwise than the catalog does:
     * their topics had gained partitions or, in the catalog file, they have been replaced since. */
    const char *const *former_sources;
    size_t former_source_count;
} Command;

/* Notes COMMAND_VERSION. */
const char *command_encode(const Command *command, Arena *arena);

/* ERROR_RECORD means that the text is no command, which every version of weir agrees on. Any other
 * failure is a command that needs a newer weir. */
Status command_decode(Bytes text, Arena *arena, Command *command, Error *err);
