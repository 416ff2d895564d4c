/* manifest.h: a text of statements read as a list of what should exist, as a queries file is. It
 * may be run any number of times, by any number of servers at once: a statement that the catalog
 * already holds is passed over.
 *
 * Threading: a Manifest belongs to the thread that runs the text. */
#pragma once

#include "server/statements/execution.h"

/* A source, a type, a function or an INSERT INTO query. */
typedef struct ManifestItem {
    const char *subject;
    uint32_t line;
} ManifestItem;

/* Start zeroed, and free the arena. */
struct Manifest {
    Arena arena;
    VECTOR(ManifestItem) items; /* As the rehearsal met them. */
};

/* Comes before the statement's handler, and refuses one that could not be run twice. It may put
 * another statement in the execution. */
Status manifest_screen(Execution *execution, bool *is_done, Error *err);

/* After the rehearsal: fails if the snapshot has a query that the text does not. */
Status manifest_check_queries(Manifest *manifest, const Snapshot *snapshot, Error *err);
