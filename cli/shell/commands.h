/* commands.h: the shell's own commands, such as `output` and `spool`, which no server sees. */
#pragma once

#include "cli/shell/session.h"
#include "parser/parser.h"

typedef enum CommandEffect {
    COMMAND_RUNS,
    COMMAND_EXITS, /* These two are for the caller to carry out. */
    COMMAND_RUNS_SCRIPT,
} CommandEffect;

typedef struct LocalCommand {
    const char *name;     /* One or more words. */
    const char *argument; /* As help shows it: in brackets if it may be left out, or empty. */
    const char *summary;
    Status (*run)(Session *session, const char *argument, Error *err);
    CommandEffect effect;
} LocalCommand;

/* Ends with a NULL name. */
extern const LocalCommand local_commands[];

typedef struct CommandCall {
    const LocalCommand *command;
    Bytes argument; /* As written, with any quotes. */
    bool has_more;  /* Something follows the argument. */
} CommandCall;

/* Takes a command off the front of *rest, if one is there. It ends with its line, or at a
 * semicolon. *piece is set to where it starts. */
bool command_take(SqlPiece *rest, SqlPiece *piece, CommandCall *call);

/* Checks the call, and appends its argument without quotes. */
Status command_read_argument(const CommandCall *call, Buffer *argument, Error *err);

/* Closes the spool, if there is one. */
Status command_end_spool(Output *output, Error *err);
