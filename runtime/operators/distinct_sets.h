/* distinct_sets.h: the values behind an aggregate's COUNT(DISTINCT x). Each is an entry of its own
 * in the aggregate's store, so a row costs one lookup however many values its group has.
 *
 * A call's state is its count and the number of its set. That is the end that the window had at the
 * set's first value, which no other window of the group can have while the set lasts. A session
 * keeps the number as it grows. A group that can expire takes the time of its first row.
 *
 * Ownership: it borrows the table. With no such call, a DistinctSets does nothing. */
#pragma once

#include "runtime/operators/store_chunk.h"
#include "runtime/operators/stored_table.h"

typedef struct DistinctCall {
    size_t index;       /* Among the aggregate's calls. */
    size_t state_start; /* In a group's state. */
    Column argument;
} DistinctCall;

typedef struct DistinctSets {
    StoredTable *table;
    VECTOR(DistinctCall) calls;
    Buffer key;
    Buffer from;
    Buffer to;
    StoreChunk chunk;
} DistinctSets;

/* Returns the calls for the aggregate to run, in which the distinct ones only start and give their
 * result. */
const BoundCall *distinct_sets_init(DistinctSets *sets, StoredTable *table);
void distinct_sets_free(DistinctSets *sets);

/* In these, `row_key` is the stored key of the group whose `state` it is. */

/* Adds (`change` is 1) or takes back (-1) the arguments, of which each call has a list. */
Status distinct_sets_change(DistinctSets *sets, Bytes row_key, Value *state,
                            const EvalList *arguments, int change, Error *err);

/* Takes in another session of the same group. The smaller set moves into the larger. */
Status distinct_sets_merge(DistinctSets *sets, Bytes row_key, Value *state, const Value *other,
                           Error *err);

/* For a sliding window that starts as a copy of that one: first copy the sets, and then point the
 * copied state at them. */
Status distinct_sets_copy(DistinctSets *sets, Bytes row_key, int64_t copy_end_ms, Error *err);
void distinct_sets_adopt(const DistinctSets *sets, Value *state, int64_t end_ms);

/* For a group that is about to be deleted. `allowance` is as for StoredTable.expire_extras. */
Status distinct_sets_delete(DistinctSets *sets, Bytes row_key, const Value *state,
                            size_t *allowance, Error *err);
