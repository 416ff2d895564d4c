/* session.h: runs statements on the server, and keeps what SET and DEFINE have set, which a server
 * does not.
 *
 * Threading: the main thread. */
#pragma once

#include "base/settings.h"
#include "cli/client/connection.h"
#include "cli/shell/history.h"
#include "cli/terminal/output.h"

/* Each is 0 for none. */
typedef struct QueryLimits {
    int64_t rows;
    int64_t timeout_ms;
} QueryLimits;

/* Start with the members up to `limits`. It owns the client, and borrows the others. */
typedef struct Session {
    const Connection *connection;
    Client *client;
    Output *output;
    Settings *variables;
    QueryLimits limits;

    ShellHistory *history;   /* NULL unless there is a prompt. */
    json_object *properties; /* NULL until the first request. */
    int64_t last_command;    /* Later requests wait for this commandSequenceNumber, if it is set. */
    bool has_last_command;
    bool is_pipelining; /* They do not wait. */
    unsigned script_depth;
} Session;

/* Runs one statement and shows its result. An error's position counts from the start of `sql`. A
 * signal ends a push query without an error. An empty text only tests the connection. */
Status session_run(Session *session, Bytes sql, Error *err);

/* Goes on with the server at `url`, if it answers, and otherwise keeps the one it has. */
Status session_move(Session *session, const char *url, Error *err);

void session_free(Session *session);
