/* lanes.h: puts the rows of a repartition topic's partition back in time order, for a join.
 *
 * Upstream tasks write to the partition as they happen to run, so their packs interleave by chance.
 * Each sender's packs therefore queue in a lane of its own, and the lanes are merged by the
 * senders' stream times, waiting for any sender that has a backlog. A backlog then meets the other
 * side of the join in the same order on every run.
 *
 * Queued packs are not state. The committed offset stays at the oldest of them, and each lane's
 * place is committed beside it, so after a restart they are simply read again. */
#pragma once

#include "runtime/task/bookmark.h"
#include "runtime/task/senders.h"
#include "storage/log/record.h"

typedef struct Lanes Lanes;

/* `senders` hears every row and mark. It and `directory`, for lanes that outgrow memory, are
 * borrowed. `places` says where each lane stood at the last commit. */
Lanes *lanes_new(PackLayout layout, Senders *senders, const char *directory,
                 const PackPlace *places, size_t place_count);
void lanes_free(Lanes *lanes);

/* Copies the pack. */
Status lanes_add(Lanes *lanes, const LogRecord *record, Error *err);

typedef struct LaneHead {
    Row row;
    PackEntry entry;
    int64_t order_ms; /* Its place in the merge. Unlike its timestamp, it never goes back. */
} LaneHead;

/* Sets *head to the next row, or to NULL if that cannot be known before more packs are added. It is
 * borrowed until lanes_finish_head. */
Status lanes_find_head(Lanes *lanes, const LaneHead **head, Error *err);
void lanes_finish_head(Lanes *lanes);

/* The offset of the head's pack. */
int64_t lanes_head_offset(const Lanes *lanes);

/* The offset of the oldest pack that is not finished; INT64_MAX if there is none. */
int64_t lanes_oldest_offset(const Lanes *lanes);

/* Borrowed until the lanes are next used. */
const PackPlace *lanes_places(const Lanes *lanes, size_t *count);
