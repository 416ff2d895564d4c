/* commit.h: one commit of a query, gathered from its sealed tasks. A zeroed Commit is ready, and is
 * used again and again.
 *
 * Threading: the coordinator. */
#pragma once

#include "runtime/coordinator/assignment.h"
#include "runtime/coordinator/bulletin.h"

typedef struct Commit {
    bool in_progress;
    bool finishes; /* Every task of a batch has finished. */
    uint64_t flushes_served;
    QueryCounters counters;
    VECTOR(CommittedInput) inputs;
    VECTOR(LogPosition) positions;
    VECTOR(LogBatch *) changelogs;
    LogCommit request;
    bool has_dead_letter_topic;
} Commit;

/* Every task must be sealed; they may run on once it returns. A query with no group has nothing to
 * ask of the log, and can be finished at once. */
Status commit_begin(Commit *commit, Assignment *assignment, const TaskEnvironment *environment,
                    Error *err);

/* The log has it: shows its changes to pull queries and its offsets to flushes. */
void commit_finish(Commit *commit, Assignment *assignment, Bulletin *bulletin);

void commit_free(Commit *commit);
