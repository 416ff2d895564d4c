/* dependants.h: what DROP TOPIC ... CASCADE removes. Its command names only the topic, so a replay
 * relies on this giving the same answer in every version. */
#pragma once

#include "server/entries.h"

/* The sources that name the topic and the queries that have an END_OFFSET in it; the queries that
 * read or write those sources; and so on through what the queries create. The first is one that
 * uses the topic itself. The list borrows from the snapshot. */
EntryList dependants_find(const Snapshot *snapshot, const char *topic, Arena *arena);
