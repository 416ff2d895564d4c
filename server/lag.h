/* lag.h: how far a persistent query is behind its inputs, on all servers together.
 *
 * Ownership: the result lives in the arena. Threading: any thread. It asks the log, and so blocks
 * for a few round trips, or for some seconds if Kafka is away. */
#pragma once

#include "server/engine_parts.h"
#include "storage/log/admin.h"
#include "storage/log/session.h"

typedef struct PartitionLag {
    const char *topic;
    int32_t partition;
    int64_t committed_offset; /* LOG_NO_OFFSET if there is none. */
    int64_t end_offset;
    int64_t lag;            /* The offsets that it has yet to read and commit. */
    const LogMember *owner; /* NULL while no server has the partition. */
} PartitionLag;

typedef struct QueryLag {
    VECTOR(PartitionLag) partitions; /* Its sources' first, and then its repartition topics'. */
    int64_t total;
} QueryLag;

/* A topic that has been deleted is left out. */
Status lag_measure(Engine *engine, const Entry *query, Arena *arena, QueryLag *lag, Error *err);
