/* subquery.h: a query on its way to being read by another. subquery.c settles its columns and its
 * key, and union.c merges its branches.
 *
 * Ownership: it borrows the syntax tree, and lives in the builder's arena. */
#pragma once

#include "planner/draft.h"

typedef struct Branch {
    const AstSelect *written;
    Draft draft;
    VECTOR(const Expr *) expressions; /* For each of the subquery's columns. */
} Branch;

typedef struct Subquery {
    PlanBuilder *builder;
    Arena *arena;
    Branch *branches;
    size_t branch_count;
    VECTOR(Column) columns; /* As selected, and then the pseudocolumns that pass through. */
} Subquery;

/* Checks that the branches are streams with columns that agree, and widens those to one type. */
Status union_match_branches(Subquery *subquery, Error *err);

/* For branches that have been projected to one row. The first one's relation becomes the result. */
void union_merge_branches(Subquery *subquery);
