/* plan.h: a query as a tree of steps, cut into stages at its repartition topics.
 *
 * Rows flow from the leaves to the root. A row is an array of values laid out as its node's
 * schema, so its key is a prefix of it. A plan is immutable and self-contained: it lives in one
 * arena, and every thread may read it. */
#pragma once

#include "base/vector.h"
#include "planner/expr.h"
#include "planner/source.h"

/* Rises when the same SQL would get a plan whose stores or internal topics mean something else.
 * A query stays at the version that it was created with. */
enum {
    PLAN_VERSION_WHOLE_TABLES = 2, /* Before it, a join stored only the columns that it read. */
    PLAN_VERSION_PARTIAL_ROWS = 3, /* Before it, every row crossed a repartition by itself. */
    PLAN_VERSION = 3,
};

typedef enum PlanKind {
    /* Reads a topic. Row: the source's columns, then its pseudocolumns. */
    PLAN_SOURCE,
    /* Keeps the latest row for each key of a table, in a store. Row: as its input. */
    PLAN_TABLE,
    /* Row: as its input. On a table, a row that stops matching is deleted. */
    PLAN_FILTER,
    /* Row: one expression for each column. */
    PLAN_PROJECT,
    /* A row for each result of the table functions, zipped and padded with NULLs.
     * Row: the input's columns, then one COLUMN_PSEUDO column for each call. */
    PLAN_EXPLODE,
    /* Moves each row to the partition of its key, through an internal topic, and so ends a stage.
     * Rows with a NULL key column, and a stream's rows with no value, are dropped unless
     * `keep_null_keys`.
     * Row: as its input, so project away what is not needed first. */
    PLAN_REPARTITION,
    /* Groups by the input's key columns, in a store; rows with a NULL one, or no value, are
     * dropped. Row: the key, a column for each call, then WINDOWSTART and WINDOWEND if there is a
     * window. */
    PLAN_AGGREGATE,
    /* The row of every join is its key, then all of inputs[0], then all of inputs[1]. Only the
     * first part has COLUMN_KEY, and a side that has no match is all NULL. A PLAN_TABLE that is an
     * input belongs to the join, which sees each of its updates. */

    /* Looks up each row of inputs[0], by its key, in the PLAN_TABLE inputs[1]. Rows with no value
     * are dropped. */
    PLAN_STREAM_TABLE_JOIN,
    /* Pairs rows of two streams that have the same key and are close in time, in a store. Rows with
     * no value are dropped. */
    PLAN_STREAM_JOIN,
    /* Pairs the rows of two PLAN_TABLEs that have the same key. */
    PLAN_TABLE_JOIN,
    /* Turns a table's updates into a stream of messages to the rows that their foreign keys name.
     * A store has each row's foreign key. Row: that key, the SubscriptionColumns, then its
     * input's. */
    PLAN_SUBSCRIBE,
    /* Keeps the subscriptions of inputs[0] in a store, and answers one when it arrives and whenever
     * its row of the PLAN_TABLE inputs[1] changes. The key is the subscriber's primary key. */
    PLAN_FOREIGN_KEY_JOIN,
    /* Turns those answers back into a table, and ignores one that a later version has overtaken. A
     * store has each key's version. Row: as its input. */
    PLAN_LATEST_ANSWER,
    /* Looks up each row of a stream in a global table, which is no input: the server holds it. Rows
     * with no value are dropped. Row: the input's, then the table's as COLUMN_PSEUDO columns. */
    PLAN_GLOBAL_JOIN,
    /* A table's updates as a stream. Row: as its input. */
    PLAN_CHANGES,
    /* The rows of two streams. Row: as both its inputs. */
    PLAN_UNION,
    /* Drops a stream's row if one with the same key has passed close to it in time, which a store
     * remembers; and rows with no value. Row: as its input. */
    PLAN_DISTINCT,
    /* Calls a plug-in for each row of a stream, and for each timer that it has set, with a store.
     * Row: the input's key, the fields of the call's result, then the ProcessorPseudoColumns. */
    PLAN_PROCESSOR,
    /* Writes a topic. Its input has exactly the columns of the sink. */
    PLAN_SINK,
    /* Hands rows to the client. A deleted row keeps the columns that PLAN_PROJECT's
     * `survives_deletion` marks. */
    PLAN_OUTPUT,
} PlanKind;

typedef struct PlanWindow {
    WindowKind kind;
    int64_t size_ms;
    int64_t advance_ms;      /* Equal to the size for a tumbling window. */
    int64_t grace_ms;        /* A window closes when stream time reaches its end plus this. */
    int64_t retention_ms;    /* It is deleted when stream time reaches its start plus this. */
    int64_t idle_timeout_ms; /* After such a silence it closes by the wall clock; 0 for never. */
    bool emit_final;         /* Emit a window once, as it closes. */
} PlanWindow;

/* Indexes a join's inputs. */
typedef enum JoinSide {
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_SIDE_COUNT,
} JoinSide;

/* A left row at time t meets the right rows from t - before_ms to t + after_ms. */
typedef struct PlanWithin {
    int64_t before_ms;
    int64_t after_ms;
    int64_t grace_ms;
    bool eager; /* An unmatched row is emitted as it arrives, rather than as its window closes. */
} PlanWithin;

/* What follows the foreign key in the row of a PLAN_SUBSCRIBE. */
typedef enum SubscriptionColumn {
    SUBSCRIPTION_VERSION, /* Rises with each update of the subscribing row. */
    SUBSCRIPTION_ACTION,
    SUBSCRIPTION_COLUMN_COUNT,
} SubscriptionColumn;

typedef enum ProcessorPseudoColumn {
    PROCESSOR_ROWTIME,
    PROCESSOR_TIMER, /* In the row that stands for a timer, as in a dead letter: its clock. */
    PROCESSOR_PSEUDO_COUNT,
} ProcessorPseudoColumn;

/* How upgrades have widened the rows that a step stores or sends. */
typedef struct PlanGrowth {
    size_t added_count;  /* So many of its last columns were not there at first... */
    bool may_be_missing; /* ...and rows from before may still turn up. They read as NULL there. */
} PlanGrowth;

typedef struct PlanNode PlanNode;

struct PlanNode {
    PlanKind kind;
    /* Unique in the plan, and the same in every release of one PLAN_VERSION, because stores and
     * internal topics are named after it. Letters, digits and '-'. */
    const char *id;
    const char *detail; /* For EXPLAIN: the SQL that the step carries out, or NULL. */
    Schema schema;
    bool is_table; /* Its rows are updates by key, rather than events. */
    bool windowed; /* Its keys carry a window. */
    /* Of a PLAN_TABLE or PLAN_AGGREGATE: its rows expire, by an index in a second store. Or 0. */
    int64_t state_ttl_ms;
    PlanGrowth growth;
    const PlanNode *inputs[2];
    size_t input_count;
    union {
        struct {
            const Source *source;
            size_t earlier_reads; /* Of the same source, in this plan. */
            const bool *needed;   /* For each declared column: whether anything reads it. */
        } source;
        struct {
            const Expr *predicate;
            /* Even that of a row that does not match, since an earlier filter may have passed it.
             */
            bool passes_deletions;
        } filter;
        struct {
            const Expr *const *expressions;
            /* For each column: whether it is computed for a row that has no value. True for key
             * columns, unless they are computed from more than the old key, and for the client's
             * columns that merely repeat a key or window bound. */
            const bool *survives_deletion;
            bool changes_key; /* The key is computed anew, as for PARTITION BY or GROUP BY. */
            /* Around a DISTINCT ON. A null key must not come back as one whose columns are NULL. */
            bool sets_key_aside;
            bool restores_key;
        } project;
        struct {
            const BoundCall *calls;
            size_t call_count;
        } explode;
        struct {
            int32_t partitions;
            /* Places keys as a topic with this key format does, to meet a table in a join. If its
             * `format` is NULL, any fixed placement will do. */
            FormatSpec placement;
            bool keep_null_keys;
            bool keeps_partitions; /* It only ends a stage: each row stays in its partition. */
            /* If it has columns, rows of one group may cross as a partial row of this form: the
             * key, and the state of each call of the PLAN_AGGREGATE that follows. */
            Schema partial;
        } repartition;
        struct {
            const BoundCall *calls;
            size_t call_count;
            PlanWindow window;
            /* In a pull query NULL is a group too. Its key starts with the constant TRUE. */
            bool keeps_null_keys;
        } aggregate;
        struct {
            bool keeps_unmatched[JOIN_SIDE_COUNT];
            const Expr *filter; /* What else a match must meet, in the joined row; or NULL. */
            PlanWithin within;  /* Of two streams. */
            int64_t key_window_size_ms; /* If the result's keys carry windows of one size. */
        } join;
        struct {
            const PlanNode *table;   /* A PLAN_SOURCE, which gives the table's row. */
            const Expr *const *keys; /* For each of its key columns, from the input's row. */
            const Expr *condition;   /* What else a match must meet, in the joined row; or NULL. */
            bool keeps_unmatched;
        } global_join;
        struct {
            const Expr *const *foreign_key;
            size_t column_count;
        } subscribe;
        struct {
            const BoundCall *call;
        } processor;
        struct {
            int64_t within_ms;
        } distinct;
        struct {
            size_t subscription_start; /* Where the SubscriptionColumns are. */
        } latest_answer;
        struct {
            const Source *source;
        } sink;
    };
};

/* A sub-topology: what one task runs, for one partition number. It reaches from its roots back to
 * PLAN_SOURCE nodes and to the PLAN_REPARTITION roots of earlier stages. If it has several roots,
 * they are repartitions, and it reads one topic. */
typedef struct PlanStage {
    VECTOR(const PlanNode *) roots;
} PlanStage;

/* How pull queries read the table that a query maintains: take a row from the store of `store`
 * (a PLAN_TABLE or PLAN_AGGREGATE) and pass it through the PLAN_FILTER and PLAN_PROJECT steps up
 * to `top`, whose row starts with the table's declared columns. Both have the same key. */
typedef struct PlanView {
    const PlanNode *store;
    const PlanNode *top; /* May be `store` itself. */
} PlanView;

/* Constants that a value cannot lie beyond. NULL where there is no such bound. */
typedef struct PlanBounds {
    const Expr *low;
    const Expr *high;
} PlanBounds;

/* The keys that start with these constants, and whose next column is within the bounds. */
typedef struct PlanKeyRange {
    const Expr *const *prefix;
    size_t prefix_count;
    PlanBounds next;
} PlanKeyRange;

/* What a pull query's WHERE says about where its rows are. The filter still checks every row. */
typedef struct PlanLookup {
    /* The only keys that can match: `key_count` runs of one constant expression for each key
     * column, each of that column's type. Keys may repeat. NULL if they are not known. */
    const Expr *const *keys;
    size_t key_count;
    /* Otherwise the ranges that they lie in, which may overlap. With none, all is scanned. */
    const PlanKeyRange *ranges;
    size_t range_count;
    PlanBounds window_start;
    PlanBounds window_end;
} PlanLookup;

/* One entry of a pull query's ORDER BY. */
typedef struct PlanOrder {
    size_t column; /* Of the root's row, where those that the client does not see come last. */
    bool descending;
    bool nulls_first;
} PlanOrder;

typedef enum PlanPurpose {
    PLAN_PERSISTENT,  /* Ends in PLAN_SINK. */
    PLAN_PUSH,        /* Ends in PLAN_OUTPUT, as the pulls do. */
    PLAN_STREAM_PULL, /* A push query that stops at the end of the stream. */
    PLAN_TABLE_PULL,  /* PLAN_SOURCE stands for the table's view. */
    PLAN_LOCAL_TABLE, /* Ends in PLAN_TABLE: it keeps a table that no query maintains queryable. */
} PlanPurpose;

static inline bool plan_purpose_is_pull(PlanPurpose purpose)
{
    return purpose == PLAN_STREAM_PULL || purpose == PLAN_TABLE_PULL;
}

/* Only a persistent query has several stages. The others run as a single task that reads every
 * partition, so they need no repartition. All the reads of a topic are in one stage. */
typedef struct Plan {
    PlanPurpose purpose;
    const PlanStage *stages; /* Upstream first. */
    size_t stage_count;
    const Source *const *sources; /* What it reads, each once, leftmost first. */
    size_t source_count;
    const Source *sink; /* Persistent queries only. */
    Schema output;      /* The client's columns, in SELECT order. A table pull marks its keys. */
    int64_t limit;      /* The client's LIMIT, or -1. */
    PlanView view;      /* `store` is NULL unless the query maintains a table. */
    PlanLookup lookup;  /* Table pulls only. */
    /* In a pull query that groups or sorts: the last step that runs as the source is read. The rest
     * need all of its rows. */
    const PlanNode *scanned;
    const PlanOrder *order;
    size_t order_count;
} Plan;

static inline const PlanNode *plan_root(const Plan *plan)
{
    return plan->stages[plan->stage_count - 1].roots.items[0];
}

/* No pattern matches the query's own sink. */
static inline bool plan_reads_topic(const Plan *plan, const char *topic)
{
    if (plan->sink != NULL && strcmp(plan->sink->topic, topic) == 0)
        return false;
    for (size_t i = 0; i < plan->source_count; i++) {
        if (source_reads_topic(plan->sources[i], topic))
            return true;
    }
    return false;
}

static inline bool plan_uses_topic(const Plan *plan, const char *topic)
{
    return plan_reads_topic(plan, topic) ||
           (plan->sink != NULL && strcmp(plan->sink->topic, topic) == 0);
}

static inline bool plan_holds_global_table(const Plan *plan)
{
    return plan->purpose == PLAN_LOCAL_TABLE && plan->sources[0]->is_global;
}

static inline bool plan_keeps_state_in_memory(const Plan *plan)
{
    if (plan->sink != NULL)
        return plan->sink->state_in_memory;
    return plan->view.store != NULL && plan->sources[0]->state_in_memory;
}

/* It shares its inputs, and all else that it points to, with the original. */
static inline PlanNode *plan_node_copy(Arena *arena, const PlanNode *original)
{
    PlanNode *copy = ARENA_NEW(arena, PlanNode);
    *copy = *original;
    return copy;
}

/* Whether both nodes are reads of one topic, or of one source's set of them. */
static inline bool plan_nodes_read_alike(const PlanNode *a, const PlanNode *b)
{
    return a->kind == PLAN_SOURCE && b->kind == PLAN_SOURCE &&
           strcmp(a->source.source->topic, b->source.source->topic) == 0;
}

/* Of a PLAN_SOURCE. */
static inline bool plan_source_has_topic_column(const PlanNode *node)
{
    return column_is_topic(node->schema.columns[node->schema.count - 1]);
}

static inline bool plan_node_is_join(const PlanNode *node)
{
    return node->input_count == JOIN_SIDE_COUNT && node->kind != PLAN_UNION;
}

/* Whether the node keeps a store, which has a changelog in a persistent query. */
static inline bool plan_node_has_store(const PlanNode *node)
{
    return node->kind == PLAN_TABLE || node->kind == PLAN_AGGREGATE ||
           node->kind == PLAN_PROCESSOR || node->kind == PLAN_STREAM_JOIN ||
           node->kind == PLAN_SUBSCRIBE || node->kind == PLAN_FOREIGN_KEY_JOIN ||
           node->kind == PLAN_LATEST_ANSWER || node->kind == PLAN_DISTINCT;
}
