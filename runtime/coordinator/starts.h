/* starts.h: where a query begins in a partition for which its group has no offset.
 *
 * A new query begins at the offsets that `latest` stood for when it was created. But Kafka also
 * forgets a group's offsets when their topic is deleted, and in a new topic of that name those old
 * numbers would skip records. So an empty file notes each start that the query has left behind. */
#pragma once

#include "runtime/query.h"

/* LOG_NO_OFFSET is the partition's first record. `directory` is the query's. */
int64_t starts_find(const QueryOptions *options, const char *directory, const char *topic,
                    int32_t partition);

/* Notes that the group has offsets for these partitions. */
Status starts_leave_behind(const QueryOptions *options, const char *directory,
                           const LogPosition *committed, size_t count, Error *err);
