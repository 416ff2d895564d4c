/* size_limits.h: how large a record each topic that a query writes will take. A task judges a
 * record by this before it is sent, while it still knows where the record came from.
 *
 * Ownership: it lives in an arena and borrows the topology's names.
 * Threading: the coordinator learns the limits; any thread reads them and asks for fresh ones. */
#pragma once

#include "runtime/topology.h"

typedef struct TopicLimit {
    const char *topic;
    _Atomic LogSizeLimit limit;
    uint32_t new_topic_bytes; /* What it is taken to allow while it does not exist. */
    bool is_known;
} TopicLimit;

typedef struct SizeLimits {
    VECTOR(TopicLimit *) topics;
    _Atomic int64_t asked_ms; /* When the log was last asked, on the monotonic clock. */
    atomic_bool doubted;      /* A task waits for it to be asked again. */
} SizeLimits;

void size_limits_init(SizeLimits *limits, const Topology *topology, Arena *arena);

/* A topic that does not exist yet is no error. The second call asks again about only those. */
Status size_limits_learn(SizeLimits *limits, Log *log, Error *err);
Status size_limits_learn_new(SizeLimits *limits, Log *log, Error *err);

/* Learns them again, and keeps the old ones if that fails. */
void size_limits_refresh(SizeLimits *limits, Log *log);

/* NULL if `topic` is. */
const TopicLimit *size_limits_find(const SizeLimits *limits, const char *topic);
size_t size_limits_smallest(const SizeLimits *limits);

/* Whether they are recent enough to set a record aside by. If not, asks for fresh ones. */
bool size_limits_confirm(SizeLimits *limits);

/* Fills in why a record of `size` bytes cannot go to the topic, and the remedy. */
Status size_limit_refuse(const char *topic, LogSizeLimit limit, size_t size, Error *err);
