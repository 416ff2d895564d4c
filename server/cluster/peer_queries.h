/* peer_queries.h: what the other servers know of queries, and do to them, for a client of this one.
 * `settings` are the client's request's. These block. */
#pragma once

#include "server/engine_parts.h"

/* `entity` is this server's answer to `sql`, which is a SHOW QUERIES or the EXPLAIN of a query's
 * id. Adds the others' states, errors, tasks and push queries to it. */
void peer_queries_merge(Engine *engine, const Snapshot *snapshot, const Settings *settings,
                        const char *sql, json_object *entity);

/* Whether the batch has finished on every server, this one included. */
bool peer_queries_have_finished(Engine *engine, const Settings *settings, const Entry *batch);

/* Ends a push query on the server that has it. ERROR_NOT_FOUND if none does. */
Status peer_queries_end(Engine *engine, const Settings *settings, const char *query_id, Error *err);
