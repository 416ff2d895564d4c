/* row.h: one row on its way through a task. It borrows everything, from a fetched record, a store
 * or the scratch arena, so an operator that keeps a row must copy it. */
#pragma once

#include "base/value.h"

typedef struct Window {
    int64_t start_ms;
    int64_t end_ms;
} Window;

typedef struct Row {
    const Value *columns; /* Laid out as the plan node's schema. */
    /* In a table, the row that this one replaces. NULL if there was none, or if no operator
     * downstream asked for it. */
    const Value *previous;
    int64_t timestamp_ms;
    Window window;   /* If keys carry one. */
    bool no_key;     /* The record's key was null. Key columns are NULL. */
    bool no_value;   /* The record's value was null: in a table, a deletion. Values are NULL. */
    bool had_no_key; /* What `no_key` was, while DISTINCT ON has set the key aside. */
    /* If not 0, it is a partial row that stands for so many. Its columns are then its repartition's
     * `partial`, and its window runs from their least timestamp to their greatest, its own. */
    uint32_t combined_rows;
} Row;
