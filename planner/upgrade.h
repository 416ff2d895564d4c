/* upgrade.h: whether a source or a query may take another's place, and so take over its topic, its
 * offsets and its state. docs/upgrades.md gives the rules. Refusals are ERROR_STATEMENT. */
#pragma once

#include "base/vector.h"
#include "planner/layout.h"

/* The records in the topic must mean the same to `next`, which may only add columns. */
Status upgrade_check_source(const Source *current, const Source *next, Arena *arena, Error *err);

/* What follows from an upgrade that is allowed. */
typedef struct Upgrade {
    /* For the new query. It holds only once no repartition topic has rows that lack a column. */
    Layout layout;
    /* The layout of the old query, with its repartition topics as wide as the new one needs. */
    Layout bridge;
    bool needs_bridge; /* That is not how the old query runs yet. */
    /* A column that unread rows of those topics may lack, or NULL. */
    const char *awaited_column;
    VECTOR(const char *) warnings;
} Upgrade;

/* `next` must have been planned to the layout of `current`. The result borrows from both. */
Status upgrade_check_query(const Plan *current, const Plan *next, Arena *arena, Upgrade *upgrade,
                           Error *err);
