/* snapshot.h: the catalog at one point in the command log.
 *
 * Ownership: reference-counted; what it hands out lasts until it is released.
 * Threading: immutable, so any thread may read it. */
#pragma once

#include "base/settings.h"
#include "parser/parser.h"
#include "planner/planner.h"

typedef struct Snapshot Snapshot;

void snapshot_release(Snapshot *snapshot);

/* These return NULL if there is none. Of several sources on one topic, the oldest is returned. */
const Source *snapshot_find_source(const Snapshot *snapshot, const char *name);

/* One that is declared on the topic alone comes before one whose list or pattern has it. */
const Source *snapshot_find_source_on_topic(const Snapshot *snapshot, const char *topic);

/* As parse_piece, with the custom types of the snapshot and the variables of `settings`. */
Status snapshot_parse(const Snapshot *snapshot, const Settings *settings, SqlPiece piece,
                      Arena *arena, const AstStatement **statement, Error *err);

/* A planner over these sources, with no `describe_topic`. It borrows all its arguments. */
Planner snapshot_planner(const Snapshot *snapshot, const Settings *settings, Arena *arena);
