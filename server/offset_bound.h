/* offset_bound.h: one START_OFFSET or END_OFFSET: its spellings, and the offsets that it stands for
 * in a topic. All that these functions make lives in the arena. */
#pragma once

#include "runtime/bounds.h"
#include "runtime/topic_search.h"

typedef enum BoundKind {
    BOUND_NONE,
    BOUND_EARLIEST,
    BOUND_LATEST,
    BOUND_TIMESTAMP,
    BOUND_OFFSETS,
} BoundKind;

typedef struct OffsetBound {
    BoundKind kind;
    Span span;
    int64_t timestamp_ms;
    PositionList offsets;
} OffsetBound;

typedef struct BoundPair {
    OffsetBound start;
    OffsetBound end;
} BoundPair;

/* Reads the texts, either of which may be NULL, into a pair that has its spans. It refuses an end
 * that is before the start whatever the topics hold. */
Status bound_pair_read(const char *start, const char *end, Arena *arena, BoundPair *pair,
                       Error *err);

/* Refuses offsets for a partition that none of these topics has. */
Status bound_pair_check_partitions(const BoundPair *pair, const FoundTopics *topics, Error *err);

/* Fails with the message for one partition. */
Status bound_pair_refuse_order(const BoundPair *pair, LogPosition start, int64_t end, Error *err);

/* A topic's edges, for the bounds that are resolved against it. */
typedef struct TopicExtent {
    Log *log; /* NULL for a topic that is yet to be created. */
    const char *topic;
    LogPosition *ends;
    size_t count;
} TopicExtent;

Status topic_extent_find(Log *log, const char *topic, Arena *arena, TopicExtent *extent,
                         Error *err);
TopicExtent topic_extent_of_new(const char *topic, int32_t partitions, Arena *arena);

/* Both give a position for each partition. A start is LOG_NO_OFFSET where it is the first record,
 * as it is if the bound leaves the partition out. An end that is left out is the latest. */
Status offset_bound_starts(const OffsetBound *start, const TopicExtent *extent, Arena *arena,
                           LogPosition **positions, Error *err);
Status offset_bound_ends(const OffsetBound *end, const TopicExtent *extent, Arena *arena,
                         LogPosition **positions, Error *err);

/* As {"topic":{"0":42}}. */
const char *offset_bound_print(PositionList positions, Arena *arena);
