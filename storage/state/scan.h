/* scan.h: walks tables laid over LMDB as one ordered store. Private to storage/state. */
#pragma once

#include "storage/state/table.h"
#include "storage/state/tree.h"

enum {
    SCAN_MAX_TABLES = 2
};

/* A store used as a queue deletes from its front and then seeks there again, while the deleted keys
 * stay in LMDB until a checkpoint. So a scan that passes a run of them leaves in each one's entry a
 * pointer to the last, and the next scan jumps. A key in the run that gets a value again is not
 * missed, since the table's index has it. */
typedef struct DeletedRuns {
    /* Pointers from other epochs are void: the owner starts a new one whenever LMDB changes or the
     * table frees an entry. A checkpoint ends a run long before this wraps round. */
    uint32_t epoch;
    VECTOR(StoreEntry *) passed;
} DeletedRuns;

typedef struct Scan {
    const Table *tables[SCAN_MAX_TABLES]; /* Newest first; each is ordered or empty. */
    size_t table_count;
    TreeCursor *cursor; /* NULL if there is nothing on disk. */
    DeletedRuns *runs;  /* NULL if other threads may be reading the tables. */
    StoreRange range;
} Scan;

/* Returns LMDB's code. */
int scan_run(const Scan *scan, StoreVisitor visit, void *context);
