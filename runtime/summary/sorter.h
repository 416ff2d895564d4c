/* sorter.h: puts a pull query's rows in the order of its ORDER BY, in memory. With a LIMIT it keeps
 * only the rows that can still be among the first. Rows that tie stay in their order of arrival.
 *
 * Ownership: it borrows the plan, and copies the rows. */
#pragma once

#include "base/vector.h"
#include "planner/plan.h"

typedef struct SortedRow {
    Bytes key;     /* Compares as the row should sort. */
    Bytes columns; /* The client's, as a binary row. */
} SortedRow;

typedef struct Sorter {
    const Plan *plan;
    VECTOR(SortedRow) rows;
    Arena arena;
    size_t row_bytes;
    uint64_t arrivals;
    Bytes cutoff; /* Once LIMIT rows are known to sort by this key, none after it is kept. */
    Buffer encoded;
} Sorter;

/* `columns` is laid out as the plan's root. */
void sorter_add(Sorter *sorter, const Value *columns);

/* Leaves `rows` in order, and within the LIMIT. More may be added afterwards. */
void sorter_sort(Sorter *sorter);

size_t sorter_bytes(const Sorter *sorter);
void sorter_free(Sorter *sorter);
