/* tiers.h: the insides of State and Store. Private to storage/state; README.md gives the reasons.
 */
#pragma once

#include <pthread.h>

#include "base/thread.h"
#include "storage/state/disk.h"
#include "storage/state/scan.h"

enum {
    /* The first byte of every changelog record's key. */
    CHANGELOG_VERSION = 1
};

/* Keys that store_prefetch has started on, STORE_PREFETCH_LAG calls apart. */
typedef struct PrefetchedKeys {
    uint64_t earlier_hash;
    uint64_t later_hash;
} PrefetchedKeys;

/* Tier 1 of a store, which is also its read cache. The task's alone. */
typedef struct Working {
    Table table;
    VECTOR(StoreEntry *) changed;
    uint64_t generation;      /* Counts the seals and replays that carried changes. */
    size_t last_value_length; /* A guess at the room that a new key needs. */
    TreeCursor cursor;        /* In the turn's snapshot, once a scan has opened it. */
    DeletedRuns runs;
    size_t longest_write;
    StoreJournal *journal;
    Bytes later_prefix;
    PrefetchedKeys prefetched[STORE_PREFETCH_LAG];
    size_t prefetch_count;

    size_t absent_after_purge;
    /* What an eviction that ran out of candidates left, and how far LMDB had got by then. */
    size_t pinned_bytes;
    uint64_t pinned_at_generation;
} Working;

/* Committed changes, and how far the store has got once they are applied. */
typedef struct Layer {
    Table table;
    uint64_t generation;
    int64_t next_offset;
} Layer;

struct Store {
    State *state;
    size_t index;
    Working working;

    /* The task's until a seal, then the coordinator's until it publishes. */
    LogBatch sealed;
    uint64_t sealed_generation;

    /* Tier 2, under the State's lock. */
    Layer recent;
    Layer frozen; /* What a checkpoint is writing, or failed to write. */
    int64_t checkpointed_offset;

    _Atomic uint64_t checkpointed_generation;
};

struct State {
    Arena arena;
    Store *stores;
    size_t store_count;
    StateBudget *budget;
    Disk *disk;
    bool in_memory;
    LogBatch no_changes; /* Stands in for the batch of a store that has no changelog. */

    /* The task's. */
    MDB_txn *snapshot;
    size_t snapshot_id;
    size_t working_bytes; /* Tier 1, as last reported to the budget. */
    size_t turn_bytes;    /* What this turn has loaded or changed. */
    size_t loaded_bytes;  /* The entries that this turn has read from LMDB. */
    bool turn_has_replayed;
    size_t changed_bytes;     /* Since the last seal. */
    size_t unsealed_bytes;    /* That, as last reported to the budget. */
    size_t unevictable_bytes; /* In memory: both tiers, as last reported to the budget. */
    size_t trimmed_bytes;     /* Tier 1, after it was last cut back to its need. */
    uint64_t trimmed_at_drop; /* And `drop_count` then. */
    Buffer changelog_key;

    Monitor disk_writer;            /* Held for a whole checkpoint or wipe. */
    pthread_rwlock_t lock;          /* Guards tier 2. Its holder never waits for LMDB's writer. */
    _Atomic size_t committed_bytes; /* Tier 2, as last reported to the budget. */
    _Atomic uint64_t drop_count;    /* How often entries have been dropped from tier 2. */
    _Atomic int64_t caught_up_ms;
    _Atomic size_t proven_bytes; /* The part of its need that it has shown a use for. */
};

/* working.c: tier 1. */

void working_release_snapshot(State *state);
/* The store's next generation, holding a replayed record. */
void working_replay(Store *store, Bytes key, Bytes value);
/* Empties tier 1 and the sealed batches. */
void working_drop(State *state);

/* eviction.c: tier 1's share of the budget. */

void eviction_report_bytes(State *state);

/* Frees the entries that have no value and hide none, without waiting until that pays. */
void eviction_purge_absent(State *state);

/* need.c: how much tier 1 keeps although the budget has room. Any thread. */

size_t need_bytes(const State *state);
void need_follow_turn(State *state, size_t loaded_bytes, size_t evicted_bytes);
/* While tier 2 still holds what was written. */
void need_follow_checkpoint(State *state, size_t rewritten_bytes);

/* in_memory.c: a State with no tier 3. */

void in_memory_report_bytes(State *state, size_t bytes);

/* committed.c: tier 2. */

void committed_init(State *state);

/* The same as eviction_purge_absent, for a State with no tier 3. */
void committed_purge_absent(State *state);

void committed_destroy(State *state);
