/* entries.h: what a Snapshot is made of, and how a command turns one Snapshot into the next.
 *
 * Ownership: entries are reference-counted, and shared between snapshots and running queries.
 * Threading: they are immutable, so any thread may read them. */
#pragma once

#include <stdatomic.h>

#include "server/command.h"
#include "server/snapshot.h"
#include "storage/catalog/catalog.h"
#include "storage/registry/book.h"

/* What one command made: a custom type or a SQL function, or else a source, a query or both. */
typedef struct Entry {
    atomic_size_t references;
    Arena arena;
    int64_t command_offset; /* Of the first command, if others have replaced it. */
    Command command;
    CustomType type;                /* Zeroed unless it is one. */
    const FunctionDef *function;    /* NULL unless it is one. */
    const Source *source;           /* NULL for those, and for INSERT INTO ... SELECT. */
    const Plan *plan;               /* NULL if there never was a query. */
    const FunctionTable *functions; /* That the query was planned with. */
    const Error *obstacle;          /* Why the query cannot run on this server, or NULL. */
} Entry;

Entry *entry_retain(Entry *entry);
void entry_release(Entry *entry);

static inline const char *entry_query_id(const Entry *entry)
{
    return entry->command.name;
}

/* Whether the entry's query reads, or writes, the source of this name. */
bool entry_reads(const Entry *entry, const char *name);
bool entry_writes(const Entry *entry, const char *name);

/* Whether the entry's query keeps `source`, which is not its own, from being dropped. */
bool entry_needs(const Entry *entry, const Source *source);

/* Whether the entry's query is that of a SOURCE table, which ends only when the table does. */
static inline bool entry_keeps_source_table(const Entry *entry)
{
    return entry->plan->sink == NULL;
}

typedef VECTOR(Entry *) EntryList;

bool entry_list_contains(const EntryList *list, const Entry *entry);

struct Snapshot {
    atomic_size_t references;
    int64_t accepted_offset; /* Of the last command in it, or -1. */
    EntryList entries;       /* Oldest first. The other lists borrow from this one. */
    EntryList sources;
    EntryList queries; /* Those that have not been terminated. */
    EntryList paused;  /* Some of `queries`. */
    VECTOR(const Source *) planner_sources;
    VECTOR(CustomType) types;
    FunctionList functions; /* The plug-ins', and then the SQL functions. */
    SchemaBook *schemas;    /* The built-in registry. */
};

Snapshot *snapshot_new(void);
Snapshot *snapshot_retain(Snapshot *snapshot);

/* These return NULL if there is none. */
Entry *snapshot_source_entry(const Snapshot *snapshot, const char *name);
Entry *snapshot_query_entry(const Snapshot *snapshot, const char *query_id);
const CustomType *snapshot_find_type(const Snapshot *snapshot, const char *name);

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
