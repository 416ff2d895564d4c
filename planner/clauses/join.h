/* join.h: one JOIN on its way into a plan. join_condition.c reads the condition, join.c chooses the
 * kind, a file for each kind plans it, and join_result.c has what they share.
 *
 * Ownership: it borrows the syntax tree and the relations. The left one becomes the result. */
#pragma once

#include "planner/relation.h"

typedef struct Join {
    const AstJoin *written;
    Arena *arena;
    Relation *sides[JOIN_SIDE_COUNT];
    AstExprList keys[JOIN_SIDE_COUNT]; /* Each side's half of the equalities that form the key. */
    const AstExpr *filter;             /* The rest of the condition, or NULL. */
    bool keeps_unmatched[JOIN_SIDE_COUNT];
    const NameIndex *taken_names; /* The columns of all the query's sources. */
    bool left_rekeyed;
} Join;

/* Sets `keys` and `filter`. */
Status join_read_condition(Join *join, Error *err);

Status join_streams(Join *join, Error *err);
Status join_stream_to_table(Join *join, Error *err);
Status join_tables(Join *join, Error *err);
Status join_by_foreign_key(Join *join, Error *err);

/* This kind reads the condition itself. To any other, a global table is an ordinary one. */
bool join_is_to_global_table(const Join *join);
Status join_stream_to_global_table(Join *join, Error *err);

/* The names of both sides, in a row that has `key_count` columns before theirs. */
Scope join_scope(const Join *join, size_t key_count);

/* Whether the side's half of the condition is its key. */
bool join_is_on_key(const Join *join, JoinSide side);

/* Makes a stream's half of the condition its key, if it is not. */
Status join_key_stream(Join *join, JoinSide side, Error *err);

/* Ends a side in the store that the join reads. */
void join_store_table(Join *join, JoinSide side);

/* Adds the step that takes both sides. Its key repeats the left side's columns from `key_start`. */
PlanNode *join_add_step(Join *join, PlanKind kind, size_t key_start);

/* The same for a join on both sides' keys, after which the condition names the key. */
PlanNode *join_add_keyed_step(Join *join, PlanKind kind);
