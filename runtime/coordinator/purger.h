/* purger.h: now and then deletes from a query's repartition topics what it has committed. It
 * outlasts the query's attempts, so that none waits for a broker that is slow to answer.
 *
 * Threading: the coordinator. */
#pragma once

#include "runtime/coordinator/assignment.h"
#include "runtime/coordinator/chore.h"

typedef struct Purger {
    Log *log;
    const char *query_id;
    Chore chore;
    VECTOR(LogPosition) positions;
    int64_t last_purge_ms;
} Purger;

/* The id is borrowed, and the Purger must not move. */
void purger_init(Purger *purger, const Runtime *runtime, const char *query_id);

/* Waits for a purge that is under way. */
void purger_destroy(Purger *purger);

/* Call when a commit has just finished. */
void purger_follow_commit(Purger *purger, const Assignment *assignment);
