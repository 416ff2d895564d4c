/* topology.h: a plan laid out on the log: the topics that each stage reads and writes, its stores
 * with their changelogs, and how many tasks it has.
 *
 * Ownership: it lives in an arena and borrows the plan.
 * Threading: names are constant. Partition counts are the coordinator's, and change only while the
 * query has no tasks. */
#pragma once

#include <stdatomic.h>

#include "base/vector.h"
#include "planner/plan.h"
#include "runtime/bounds.h"
#include "runtime/resources.h"
#include "runtime/task/convoy.h"

typedef struct StageInput {
    const PlanNode *node; /* A PLAN_SOURCE, or the PLAN_REPARTITION of an earlier stage. */
    const char *topic;
    const bool *needed; /* The columns that any read of a source wants. */
    size_t source;      /* A PLAN_SOURCE's index among the plan's sources. */
    bool has_marks;     /* A repartition whose senders report their progress. */
    int32_t partitions;
    int32_t first_task; /* The number of the task that reads partition 0. */
} StageInput;

typedef struct StageOutput {
    const PlanNode *node; /* A PLAN_SINK or a PLAN_REPARTITION. */
    const char *topic;
    int32_t partitions;
    bool sends_marks;
} StageOutput;

typedef struct StageTopics StageTopics;

typedef struct Stage {
    const PlanStage *steps;
    const PlanNode *root; /* The first. Any others are of its kind. */
    VECTOR(StageInput) inputs;
    bool has_expiry; /* A step has a STATE_TTL. Its expiry index is listed just before its store. */
    VECTOR(const PlanNode *) store_nodes;
    VECTOR(StoreOptions) stores; /* For each of `store_nodes`: each before those that feed it. */
    VECTOR(StageOutput) outputs; /* For each root, if it writes a topic. */
    int32_t task_count;
    Convoy *convoy; /* NULL unless it feeds another stage. */
    bool reads_topic_set;
    bool decodes_twice;                  /* Several sources are on one of its topics. */
    _Atomic(const StageTopics *) topics; /* Of such a stage. See stage_topics.h. */
} Stage;

typedef struct Topology {
    const Plan *plan;
    Stage *stages; /* Upstream first. */
    size_t stage_count;
    bool is_batch;       /* Every source ends. */
    bool follows_topics; /* A source that does not end has a list of topics or a pattern. */
    VECTOR(const char *) internal_topics;
    const char *dead_letter_topic; /* Persistent queries only. */
} Topology;

/* `application_id` and `incarnation` name a persistent query's internal topics. It has a
 * dead-letter topic of its own if `dead_letter_topic` is NULL, or is one that it reads or writes.
 */
void topology_init(Topology *topology, const Plan *plan, const char *application_id,
                   uint64_t incarnation, const char *dead_letter_topic, Arena *arena);

/* Call it once, before anything else. */
void topology_note_bounds(Topology *topology, const Bounds *bounds);

Status topology_create_repartition_topics(Topology *topology, Runtime *runtime, Error *err);

/* Asks the log for partition counts, and checks that each stage's inputs still agree. */
Status topology_count_partitions(Topology *topology, Runtime *runtime, Error *err);

/* On all servers together, as last counted. */
size_t topology_task_count(const Topology *topology);

/* After counting. A changelog that is missing is created, unless the query `has_committed`: then
 * its state is gone, and to carry on would be to give wrong answers. */
Status topology_prepare_changelogs(Topology *topology, Runtime *runtime, bool has_committed,
                                   Error *err);

Status topology_create_dead_letter_topic(const Topology *topology, Runtime *runtime, Error *err);

/* Of a new dead-letter topic: room for a large record with its notes, or a row as JSON. */
#define DEAD_LETTER_MAX_MESSAGE_BYTES 8388608

/* How long a changelog keeps its tombstones, and so how stale a store may be and still catch up. */
#define CHANGELOG_DELETE_RETENTION_MS 86400000

/* NULL unless the stage writes the node's rows to a topic. */
StageOutput *stage_find_output(const Stage *stage, const PlanNode *node);

/* Whether the stage reads the node's rows from a topic. */
static inline bool stage_reads(const Stage *stage, const PlanNode *node)
{
    return node->kind == PLAN_SOURCE ||
           (node->kind == PLAN_REPARTITION && stage_find_output(stage, node) == NULL);
}

/* The index of the node's store in the stage, or -1. */
int stage_find_store(const Stage *stage, const PlanNode *node);
