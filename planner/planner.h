/* planner.h: turns syntax trees into sources, plans and rows, checking names, types and keys.
 *
 * The planner does no I/O and keeps no state. Its results live in the arena that it is given, and
 * borrow nothing from the tree or the catalog. Refusals are ERROR_STATEMENT, with a position. */
#pragma once

#include "parser/ast.h"
#include "planner/layout.h"

typedef struct TopicShape {
    int32_t partitions; /* 0 if there is no such topic. */
    int32_t replicas;
} TopicShape;

typedef struct Planner {
    const Source *const *sources;
    size_t source_count;
    const FunctionTable *functions;
    const FormatDef *const *formats; /* Ends with NULL. */
    const char *default_key_format;
    const char *default_value_format; /* May be NULL. */
    const char *sink_topic_prefix;
    bool unwrap_single_values;  /* Where WRAP_SINGLE_VALUE is left out, and the format can. */
    bool fail_on_bad_timestamp; /* Rather than set the record aside. */
    int plan_version;           /* Of a stored query, or 0 for PLAN_VERSION. */
    const Layout *layout;       /* That the query inherits from one that it replaces, or NULL. */
    /* Tells what the log holds. NULL when planning a resolved statement, which spells that out. */
    Status (*describe_topic)(void *context, const char *topic, TopicShape *shape, Error *err);
    bool takes_any_replicas; /* For SQL tests, whose topics are on no broker. */
    /* Tell what the registry holds, and are NULL when `describe_topic` is. The first gives the type
     * of a source's whole key or value. The second checks that a sink's can be written. */
    Status (*infer_type)(void *context, const Source *source, ColumnRole role, const Type **type,
                         Error *err);
    Status (*check_sink_schema)(void *context, const Source *sink, ColumnRole role, Error *err);
    /* These too are NULL when `describe_topic` is. The first gives 0 if no topic matches. The
     * second gives a type that fits a sample of the source's JSON values. */
    Status (*widest_match)(void *context, const char *pattern, int32_t *partitions, Error *err);
    Status (*sample_type)(void *context, const Source *source, bool unwrapped, const Type **type,
                          Error *err);
    void *context;
    /* For a plan that is to run: the registered schemas that its sink writes with. It borrows them.
     */
    const LoadedSchema *key_writer;
    const LoadedSchema *value_writer;
} Planner;

/* Finds a source, or fails with a suggestion. */
Status planner_find_source(const Planner *planner, const char *name, Span span,
                           const Source **source, Error *err);

/* For both kinds of CREATE, the caller settles whether the name is free, and creates the topic if
 * it is missing. An existing topic's shape is adopted, and must not contradict the statement. */

/* CREATE STREAM or TABLE on a topic. source_print gives the resolved statement. */
Status plan_create_source(const Planner *planner, const AstStatement *statement, Arena *arena,
                          const Source **source, Error *err);

/* CREATE ... AS SELECT. Planning `resolved_sql` against the same sources gives the same plan,
 * whatever the defaults and the topics are by then. */
Status plan_create_as_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                             const Plan **plan, const char **resolved_sql, Error *err);

/* INSERT INTO ... SELECT, with `resolved_sql` as above. *query_id is the statement's QUERY_ID in
 * upper case, or NULL. The caller settles whether it is free. */
Status plan_insert_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                          const Plan **plan, const char **resolved_sql, const char **query_id,
                          Error *err);

/* A SELECT on its own: a push or pull query. */
Status plan_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                   const Plan **plan, Error *err);

/* The push query that gives each row of `source` whole, with its pseudocolumns. */
const Plan *plan_whole_source(const Source *source, Arena *arena);

/* A pull query that hands over every row of the plan's `scanned` step. It borrows from the plan. */
const Plan *plan_scan_of(const Plan *plan, Arena *arena);

/* The plan that keeps `table` in a local store. */
const Plan *plan_local_table(const Source *table, Arena *arena);

/* The same as a persistent query, for a SOURCE table. It has no sink. */
const Plan *plan_source_table(const Planner *planner, const Source *table, Arena *arena);

typedef struct InsertRow {
    const Expr *const *columns; /* A constant for each declared column, of its type. */
    const Expr *timestamp;      /* The BIGINT given for ROWTIME, or NULL. */
    bool is_tombstone;
} InsertRow;

typedef struct InsertPlan {
    const Source *target;
    const InsertRow *rows;
    size_t row_count;
} InsertPlan;

/* INSERT ... VALUES. */
Status plan_insert_values(const Planner *planner, const AstStatement *statement, Arena *arena,
                          InsertPlan *insert, Error *err);

/* DELETE: a tombstone for each key that its WHERE lists. */
Status plan_delete(const Planner *planner, const AstStatement *statement, Arena *arena,
                   InsertPlan *tombstones, Error *err);

/* For EXPLAIN: the steps as an indented tree, and the stages with their topics and stores. */
void plan_print_steps(Buffer *out, const Plan *plan);
void plan_print_stages(Buffer *out, const Plan *plan);
