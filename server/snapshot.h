/* snapshot.h: the catalog at one point in the command log.
 *
 * Ownership: reference-counted; what it hands out lasts until it is released.
 * Threading: immutable, so any thread may read it. */
#pragma once

#include "base/settings.h"
#include "planner/planner.h"

typedef struct Snapshot Snapshot;

void snapshot_release(Snapshot *snapshot);

/* These return NULL if there is none. Of several sources on one topic, the oldest is returned. */
const Source *snapshot_find_source(const Snapshot *snapshot, const char *name);
const Source *snapshot_find_source_on_topic(const Snapshot *snapshot, const char *topic);

/* A planner over these sources, with no `describe_topic`. It borrows both arguments. */
Planner snapshot_planner(const Snapshot *snapshot, const Settings *settings);
