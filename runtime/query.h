/* query.h: a running plan. Each query has a coordinator thread, which joins the consumer group,
 * opens tasks, commits and checkpoints; the runtime's workers run the tasks. A persistent query
 * that fails starts again from its last commit, after a pause, and one that holds a global
 * table loads it again; any other ends. One that only lost
 * its transaction or its partitions goes back to that commit at once, and does not count as failed.
 *
 * Threading: every call is safe on any thread until query_free. */
#pragma once

#include "planner/plan.h"
#include "runtime/bounds.h"
#include "runtime/error_policy.h"
#include "runtime/row.h"
#include "runtime/runtime.h"

typedef struct Query Query;

/* Takes the rows of a plan that ends in PLAN_OUTPUT. Its functions must not block, and are not
 * called on two threads at once, nor after query_stop returns. */
typedef struct RowReceiver {
    /* `columns` is laid out as the plan's `output`, and borrowed for the call. */
    void (*row)(void *context, const Value *columns, bool deleted);
    /* While this is true the query reads no further. Call query_resume_output when it clears. */
    bool (*congested)(void *context);
    /* The query reached its end offsets (`failure` is NULL) or failed. Called at most once. */
    void (*ended)(void *context, const Error *failure);
    void *context;
} RowReceiver;

typedef struct QueryOptions {
    const char *id;
    const Plan *plan; /* Borrowed until query_free. */
    /* Persistent queries: the consumer group, which also prefixes the internal topics, and the
     * random number that tells this query from others that have had its id. */
    const char *application_id;
    uint64_t incarnation;
    /* Where to start when nothing is committed. Partitions left out start at their first record. */
    const LogPosition *start_positions;
    size_t start_position_count;
    Bounds bounds; /* If every source ends, the query is a batch. */
    /* Push queries: tells their sources from earlier ones with the same names or topics. */
    int64_t sources_version;
    ClientTuning tuning;
    bool exactly_once;
    int64_t commit_interval_ms;
    size_t standby_replicas;
    bool thin_table_updates; /* Emit one update for each key and commit, rather than every one. */
    ErrorPolicies errors;
    bool paused;
    /* If set, why it cannot run on this server. It then fails without joining its group, which
     * leaves the partitions to the servers that can. Borrowed until query_free. */
    const Error *obstacle;
    RowReceiver receiver;
} QueryOptions;

/* Whether it is a push query that follows its topics from their present ends, with nothing of its
 * own to ask of a consumer. */
bool query_may_share_consumer(const QueryOptions *options);

/* Returns at once; the query creates its own internal topics. Options are copied. */
Status query_start(Runtime *runtime, const QueryOptions *options, Query **started, Error *err);

/* Asks the query to commit, checkpoint and leave its group, and returns at once. */
void query_request_stop(Query *query);

/* Asks, and waits until it has. Flushes and pulls that are under way then fail. */
void query_stop(Query *query);

/* After query_stop, for a persistent query that has ended for good. Every server deletes its local
 * state. The one that accepted the statement also deletes the internal topics and the group; dead
 * letters stay. */
Status query_delete_local_state(Query *query, Error *err);
Status query_delete_topics(Query *query, Error *err);

/* Stops the query if need be. */
void query_free(Query *query);

void query_resume_output(Query *query);

/* A paused query keeps its partitions and answers pull queries, but takes no further record. It
 * returns at once: what a task is in the middle of still goes through. */
void query_set_paused(Query *query, bool paused);

typedef enum QueryState {
    QUERY_STARTING, /* Waiting for partitions, or restoring their state. */
    QUERY_RUNNING,
    QUERY_PAUSED,
    QUERY_FAILED,
    QUERY_STOPPED,
} QueryState;

typedef struct QueryCounters {
    uint64_t records_in;
    uint64_t records_out;
    uint64_t bad_records;       /* Were skipped, or became dead letters. */
    uint64_t expression_errors; /* Became NULL. */
    uint64_t late_rows;         /* Arrived after their window closed. */
    uint64_t combined_rows;     /* Were folded into others before a repartition. */
    uint64_t failures;
    uint64_t commits;
    uint64_t commit_ms; /* That they took in all, from the seal on. */
} QueryCounters;

void query_counters_add(QueryCounters *total, const QueryCounters *added);

/* In changelog offsets. Both are 0 unless state is being restored. */
typedef struct RestoreProgress {
    int64_t replayed;
    int64_t total;
} RestoreProgress;

typedef struct QueryStatus {
    QueryState state;
    bool finished;  /* It is a batch, and this server has committed its last rows. */
    bool is_shared; /* Other servers run some of its tasks. */
    RestoreProgress restore;
    QueryCounters counters; /* Since this server started the query, as of its last commit. */
    int64_t failed_at_ms;   /* The wall-clock time of the latest failure; 0 if there was none. */
    Error failure;
    const LogPosition *committed; /* For each partition that this server reads. */
    size_t committed_count;
} QueryStatus;

void query_status(Query *query, Arena *arena, QueryStatus *status);

/* The disk space of its stores on this server, as of their last checkpoint. */
uint64_t query_state_bytes(const Query *query);
