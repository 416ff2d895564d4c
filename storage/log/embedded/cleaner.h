/* cleaner.h: bounds the embedded log's growth, by retention and by compaction.
 *
 * It sweeps every partition after each megabyte that is appended, and now and then besides. A sweep
 * that fails is logged, and the next one tries again.
 *
 * Threading: cleaner_note_append is safe on any thread. */
#pragma once

#include "storage/log/embedded/tables.h"

typedef struct Cleaner Cleaner;

/* Without a thread of its own, the cleaner sweeps inside cleaner_note_append. */
Status cleaner_start(const Tables *tables, bool own_thread, Cleaner **cleaner, Error *err);
void cleaner_stop(Cleaner *cleaner);

/* Call it outside any transaction. */
void cleaner_note_append(Cleaner *cleaner, size_t bytes);

/* The same, for a sweep that should not wait. */
void cleaner_hurry(Cleaner *cleaner);
