/* relation.h: a query as far as it has been planned: its latest step, what names mean there, and
 * what is known about its key. Each clause (clauses/clauses.h) takes a relation one step further.
 *
 * Steps carry every column along; prune.h then removes those that nothing reads.
 *
 * Ownership: everything lives in the builder's arena. */
#pragma once

#include "planner/planner.h"
#include "planner/scope.h"

typedef struct NamedQuery NamedQuery;
typedef struct ResolvedBranch ResolvedBranch;

/* What the relations of one query share. */
typedef struct PlanBuilder {
    const Planner *planner;
    Arena *arena;
    PlanPurpose purpose;
    TimeSemantics time_semantics;          /* If stated, it goes before that of each source. */
    VECTOR(const Source *) sources;        /* Each once. */
    VECTOR(const Source *) reads;          /* One for each PLAN_SOURCE. */
    unsigned node_counts[PLAN_OUTPUT + 1]; /* By kind. */
    size_t relation_count;                 /* Of those in FROM and JOIN so far, at any depth. */
    size_t depth;                          /* Of the subqueries around the clause in hand. */
    NamedQuery *named;                     /* The latest that WITH has named for it, or NULL. */
    VECTOR(const ResolvedBranch *) resolved;
    PlanLookup lookup; /* Of a table pull. */
} PlanBuilder;

/* How the query may speak of one key column. */
typedef struct KeyFacts {
    AstExprList equal;      /* Joining or grouping on one of these needs no new key. */
    AstExprList selectable; /* The first of these that is selected becomes the sink's key. */
    bool is_constant; /* An aggregate with no GROUP BY made it up, so it need not be selected. */
} KeyFacts;

/* Where a row is processed, in a persistent query. */
typedef struct Placement {
    int32_t partitions;
    bool by_key;       /* Rows with equal keys are in the same partition... */
    FormatSpec format; /* ...the one where a topic with this key format has them, if it is set. */
} Placement;

typedef struct Relation {
    PlanBuilder *builder;
    const PlanNode *node;
    Scope scope;
    KeyFacts *keys;
    size_t key_count;
    Placement placement;
    WindowKind window_kind;
    int64_t window_size_ms;
    int64_t state_ttl_ms; /* Its source's, until a PLAN_TABLE has taken that on. */
} Relation;

/* Reads the source. `qualifier` is what the query calls it. */
Relation relation_of_source(PlanBuilder *builder, const Source *source, const char *qualifier);

/* The id that the next step of this kind will get. Each kind is counted apart, so that a filter can
 * come or go and leave the other steps their ids. */
const char *relation_next_id(const Relation *relation, PlanKind kind);

/* Adds a step that is like its input until the caller says otherwise. */
PlanNode *relation_add_step(Relation *relation, PlanKind kind);

/* Stores a table, unless its rows come from a store with their keys unchanged. Only a store knows
 * the row that an update replaces. */
void relation_remember_rows(Relation *relation);

/* Stores a table whose rows are to expire and are not yet stored, so that what follows is told. */
void relation_expire_rows(Relation *relation);

/* Adds a PLAN_FILTER. A table should have a store below it, to know the rows that it replaces. */
Status relation_filter(Relation *relation, const AstExpr *condition, const char *clause,
                       Error *err);

/* Whether the key is exactly these expressions. */
bool relation_is_keyed_by(const Relation *relation, AstExprList keys);

/* A name for each key column, for messages. Empty if a subquery has hidden one. */
AstExprList relation_key_names(const Relation *relation);

/* Makes these expressions the key, without moving the rows. The old key becomes value columns. */
Status relation_rekey(Relation *relation, AstExprList keys, const char *clause, Error *err);

/* The same, but the new key does not carry the old one's window. */
Status relation_rekey_without_window(Relation *relation, AstExprList keys, const char *clause,
                                     Error *err);

/* Forgets all that is known of the key but that it is these expressions. */
void relation_name_keys(Relation *relation, AstExprList keys);

/* Lets pruning drop the unread columns here, before a step that stores or moves whole rows. */
void relation_narrow(Relation *relation);

/* Repartitions the row as it is, unless the query is a single task. */
void relation_repartition(Relation *relation, Placement wanted, bool keep_null_keys);

bool relation_is_placed(const Relation *relation, Placement wanted);

/* A key of several named fields has other bytes, and so another partition, under other names and
 * from other producers. Call this before counting on two relations to place such keys alike. */
void relation_doubt_named_keys(Relation *relation);

/* Narrows and repartitions, unless rows are where `wanted` has them already. */
void relation_place_exactly(Relation *relation, Placement wanted, bool keep_null_keys);

/* The same, but if `wanted` names no format then any will do. */
void relation_place(Relation *relation, Placement wanted, bool keep_null_keys);

/* The row's columns with room for `extra` more, for a step that appends to them. */
Column *relation_copy_columns(const Relation *relation, size_t extra);

/* "A, B + 1", for messages and EXPLAIN. */
const char *expr_list_text(Arena *arena, AstExprList list);

AstExprList expr_list_of(Arena *arena, const AstExpr *only);

/* Brings a table's rows with equal keys together, if they may be apart, and tells where they are.
 */
Placement relation_settle(Relation *relation);
