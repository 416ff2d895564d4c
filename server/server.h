/* server.h: an engine with its HTTP API, running on threads of its own. */
#pragma once

#include "base/settings.h"

typedef struct Server Server;

/* Returns once it accepts requests. The settings are copied. The process must ignore SIGPIPE. */
Status server_start(const Settings *settings, Server **started, Error *err);

/* As engine_run_queries_file. */
Status server_run_queries_file(Server *server, Bytes sql, Error *err);

/* "http://127.0.0.1:8088", with the port that was really bound. */
const char *server_url(const Server *server);

/* Ends the requests under way, commits and checkpoints every query, and frees the server. */
void server_stop(Server *server);
