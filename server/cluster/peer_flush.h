/* peer_flush.h: both ends of a wait for the other servers, in a FLUSH or after a statement.
 *
 * A server is asked to wait only for a moment, and then is asked again. So one that has frozen
 * holds a flush up no longer than it holds its partitions. */
#pragma once

#include "runtime/flush.h"
#include "server/engine_parts.h"

#define FLUSH_PATH "/cluster/v1/flush"

/* It borrows all but its `peers`, whose context it is. */
typedef struct PeerFlush {
    FlushPeers peers;
    Engine *engine;
    const char *credentials;
    int64_t sequence_number; /* Of the command that the others must have applied. */
} PeerFlush;

void peer_flush_init(PeerFlush *flush, Engine *engine, const Snapshot *snapshot,
                     const Settings *settings);

/* These wait for every other server that is not down. */

/* Only until it has applied the command. */
Status peer_flush_command(const PeerFlush *flush, int64_t deadline_ms, Error *err);

/* For the tables that it loads for itself. */
Status peer_flush_own_tables(const PeerFlush *flush, int64_t deadline_ms, Error *err);

/* As lost_topic.h says. */
Status peer_flush_lost_topic(const PeerFlush *flush, const char *query_id, const char *topic,
                             int64_t deadline_ms, Error *err);

/* The other end. Release *answer with json_object_put. */
Status peer_flush_answer(Engine *engine, json_object *request, json_object **answer, Error *err);
