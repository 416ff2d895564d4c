/* compaction.h: removes the records that a later one with the same key has replaced.
 *
 * A pass notes the latest offset of each key in the part of a partition that no pass has seen, and
 * then rewrites the partition from its start. It works in short transactions, so writers carry on
 * beside it and a crash may interrupt it anywhere. Records without a key are kept.
 *
 * Threading: one pass at a time on a log. */
#pragma once

#include <stdatomic.h>

#include "storage/log/embedded/tables.h"

/* True once the unseen part is as large as the rest, so that the work of compaction stays in
 * proportion to what is appended. */
bool compaction_is_due(const Topic *topic, const Partition *partition);

/* Runs one pass, or part of one if `*stopping` becomes true or the topic is deleted. */
Status compaction_run(const Tables *tables, const Topic *topic, const Partition *partition,
                      const atomic_bool *stopping, Error *err);
