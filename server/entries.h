/* entries.h: what a Snapshot is made of, and how a command turns one Snapshot into the next.
 *
 * Ownership: entries are reference-counted, and shared between snapshots and running queries.
 * Threading: they are immutable, so any thread may read them. */
#pragma once

#include <stdatomic.h>

#include "server/command.h"
#include "server/snapshot.h"
#include "storage/catalog/catalog.h"

/* What one CREATE made: a source, and for CREATE ... AS SELECT the query that writes it. */
typedef struct Entry {
    atomic_size_t references;
    Arena arena;
    int64_t command_offset;
    Command command;
    const Source *source;
    const Plan *plan; /* NULL if there never was a query. */
} Entry;

Entry *entry_retain(Entry *entry);
void entry_release(Entry *entry);

static inline const char *entry_query_id(const Entry *entry)
{
    return entry->command.name;
}

/* Whether the entry's query reads the source of this name. */
bool entry_reads(const Entry *entry, const char *name);

typedef VECTOR(Entry *) EntryList;

bool entry_list_contains(const EntryList *list, const Entry *entry);

struct Snapshot {
    atomic_size_t references;
    int64_t accepted_offset; /* Of the last command in it, or -1. */
    EntryList sources;       /* Oldest first. */
    EntryList queries;       /* Those of `sources` whose query has not been terminated. */
    VECTOR(const Source *) planner_sources;
};

Snapshot *snapshot_new(void);
Snapshot *snapshot_retain(Snapshot *snapshot);

/* These return NULL if there is none. */
Entry *snapshot_source_entry(const Snapshot *snapshot, const char *name);
Entry *snapshot_query_entry(const Snapshot *snapshot, const char *query_id);

/* As snapshot_query_entry, but fails with a suggestion. */
Status snapshot_require_query(const Snapshot *snapshot, const AstName *query_id, Entry **entry,
                              Error *err);

/* The conflict rule: a command counts only if no other was accepted since it was validated. */
static inline bool snapshot_accepts(const Snapshot *snapshot, const Command *command)
{
    return command->validated_against == snapshot->accepted_offset;
}

/* Replaces the caller's reference with one to the next snapshot, or fails and leaves it be. */
Status snapshot_apply(Snapshot **snapshot, const Command *command, int64_t offset, Error *err);

/* The snapshot as the catalog file keeps it, and back. Rows borrow from the snapshot. */
const CatalogRow *snapshot_to_rows(const Snapshot *snapshot, Arena *arena, size_t *count);
Status snapshot_from_catalog(const Catalog *catalog, Snapshot **snapshot, Error *err);
