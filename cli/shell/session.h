/* session.h: runs statements on the server, and keeps what SET and DEFINE have set, which a server
 * does not.
 *
 * Threading: the main thread. */
#pragma once

#include <json-c/json.h>

#include "base/settings.h"
#include "cli/client/client.h"
#include "cli/shell/output.h"

/* Start with the client, the output and the variables, which it borrows. */
typedef struct Session {
    Client *client;
    Output *output;
    Settings *variables;
    json_object *properties; /* NULL until the first request. */
} Session;

/* Runs one statement and shows its result. An error's position counts from the start of `sql`. A
 * signal ends a push query without an error. An empty text only tests the connection. */
Status session_run(Session *session, Bytes sql, Error *err);

void session_free(Session *session);
