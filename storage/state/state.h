/* state.h: one task's state: an LMDB environment that holds the task's stores, each backed by a
 * partition of a changelog topic. Operators use the stores through store.h.
 *
 * A change passes through three tiers:
 *   1. uncommitted  The worker's own. state_seal copies it into changelog batches.
 *   2. committed    After state_publish, once the log has those batches. Pull queries see it.
 *   3. LMDB         After state_checkpoint. Recovery replays the changelog from there.
 *
 * Threading: the task (one worker at a time) and its query's coordinator call what is marked as
 * theirs, and may do so at the same moment. Open and close when neither is active. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "storage/log/record.h"
#include "storage/state/store.h"

typedef struct State State;

/* The memory of tiers 1 and 2, shared by every State in the process. */
typedef struct StateBudget {
    size_t limit_bytes;
    _Atomic size_t used_bytes;
    _Atomic size_t unsealed_bytes;    /* The part of that which the next seals will copy. */
    _Atomic size_t unevictable_bytes; /* The part that States with no files hold. */
    _Atomic size_t state_count;       /* Of the open States that share it. */
} StateBudget;

typedef struct StoreOptions {
    const char *name;
    const char *changelog_topic; /* NULL for a store that is not recovered: it opens empty. */
} StoreOptions;

typedef struct StateOptions {
    const char *directory; /* Created if it is missing. */
    uint64_t incarnation;  /* Files that another incarnation left are discarded. */
    int32_t partition;     /* Of the changelogs. */
    const StoreOptions *stores;
    size_t store_count;
    bool throwaway; /* Skips syncing to disk. */
    bool in_memory; /* Has no tier 3, and deletes the directory. It opens empty. */
    bool verify;    /* Reads all of the files first, to find any damage. */
    StateBudget *budget;
} StateOptions;

/* Options are copied. Files of a newer format are refused untouched. Files that are damaged
 * are discarded with a warning, since the changelog rebuilds them. */
Status state_open(const StateOptions *options, State **state, Error *err);

/* Drops tiers 1 and 2. NULL is allowed. */
void state_close(State *state);

Store *state_store(State *state, size_t index);

/* Forgets what a task has lent it, so that another can take it over, as if just opened. All that
 * the task changed must have been sealed and published. */
void state_detach(State *state);

/* Recovery, before the task first uses a store. */

/* The offset of the next changelog record that the store needs; 0 for a new store. */
int64_t state_changelog_offset(State *state, size_t index);

/* The wall-clock time at which the last checkpoint was up to date; 0 for a new State. */
int64_t state_caught_up_ms(State *state);

/* Empties every store, on disk too. */
Status state_wipe(State *state, Error *err);

/* Task. Applies changelog records to tier 2, after which the store needs `next_offset`. */
Status state_replay(State *state, size_t index, const LogRecord *records, size_t count,
                    int64_t next_offset, Error *err);

/* Task. Whether it has read or changed so much in this turn that it should end it. */
bool state_turn_is_full(const State *state);

/* Task. Ends a turn on a worker: lets go of the LMDB snapshot, and evicts what LMDB
 * also holds, if that is over the budget or has been of no use. Returns true if this State still
 * holds a fair amount over budget, which only a commit and a checkpoint can free; call it again
 * after those. An idle task gives memory back only through this, so it should get a turn now and
 * then. */
bool state_end_turn(State *state);

/* Task, after state_end_turn. A State with no files can give nothing back, so it fails if it has
 * grown while such States together hold more than the budget. */
Status state_check_memory(State *state, Error *err);

/* Task. Whether it must take no more changes before a seal, since a commit makes several copies of
 * them. It goes by how things stood when the last turn ended. */
bool state_needs_seal(const State *state);

/* Task. Copies what changed since the last seal into each store's batch. The previous seal must
 * have been published. */
void state_seal(State *state);

/* Coordinator. The sealed changes of one store, for the log's commit; possibly empty, and always
 * so for a store with no changelog. Leave its records in it for state_publish. */
LogBatch *state_sealed_batch(State *state, size_t index);

/* Coordinator. The sealed batches are committed, with their end offsets set: adds them to tier 2.
 */
void state_publish(State *state);

/* Any thread. Whether tier 2 holds anything, or a changelog offset has moved. */
bool state_needs_checkpoint(State *state);

/* Any thread. Whether tier 2 has grown so large that a checkpoint should not wait for its time. */
bool state_wants_checkpoint(const State *state);

/* Any thread. Writes tier 2 to LMDB, in key order and synced, with the changelog offsets, the
 * incarnation and `caught_up_ms`. The task, commits and pull queries go on meanwhile, but growing
 * the file waits for the task's turn to end. After a failure it can be tried again. */
Status state_checkpoint(State *state, int64_t caught_up_ms, Error *err);
