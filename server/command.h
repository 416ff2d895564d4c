/* command.h: one change to the catalog, and its form in the command log: a JSON object.
 *
 * A command holds everything that was settled when its statement was validated, so it has the same
 * effect on every server and on every replay. Ownership: it borrows all that it points to. */
#pragma once

#include "storage/log/log.h"

enum {
    COMMAND_VERSION = 1
};

typedef enum CommandKind {
    COMMAND_CREATE_SOURCE, /* `sql` is a CREATE STREAM or TABLE on a topic. */
    COMMAND_CREATE_QUERY,  /* `sql` is a CREATE ... AS SELECT, and `name` the query's id. */
    COMMAND_DROP_SOURCE,   /* `name` is the source. The query that writes it ends too. */
    COMMAND_TERMINATE,     /* `name` is the query's id. */
    COMMAND_TERMINATE_ALL,
} CommandKind;

typedef struct Command {
    CommandKind kind;
    uint64_t id; /* Random, so that the sender knows it when it comes back. */
    /* The offset of the last accepted command that the sender knew of, or -1. */
    int64_t validated_against;
    const char *statement; /* For showing to people. */
    const char *sql;       /* Resolved. */
    const char *name;

    /* COMMAND_CREATE_QUERY */
    uint64_t incarnation;
    const LogSetting *settings; /* What the request overrode. */
    size_t setting_count;
    const LogPosition *starts; /* For the sources that are read from `latest`. */
    size_t start_count;
} Command;

/* Notes COMMAND_VERSION, and for a query PLAN_VERSION. */
const char *command_encode(const Command *command, Arena *arena);

/* ERROR_RECORD means that the text is no command, which every version of weir agrees on. Any other
 * failure is a command that needs a newer weir. */
Status command_decode(Bytes text, Arena *arena, Command *command, Error *err);
