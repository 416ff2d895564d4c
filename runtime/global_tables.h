/* global_tables.h: the global tables that a query joins. Each is held by a query of its own, its
 * holder, which reads the whole topic into one store. The server starts that before the queries
 * that join it, and they find it here by the table's declaration.
 *
 * Ownership: a query keeps its holders' bulletins alive. One that has stopped posts no store.
 * Threading: GlobalTables are constant once found. GlobalPins are one task's. */
#pragma once

#include "base/thread.h"
#include "runtime/query.h"
#include "storage/state/store.h"

/* The holders that a runtime has, oldest first. */
typedef struct GlobalHolders {
    Monitor monitor;
    VECTOR(Query *) queries;
} GlobalHolders;

void global_holders_init(GlobalHolders *holders);
void global_holders_destroy(GlobalHolders *holders);
void global_holders_add(GlobalHolders *holders, Query *holder);
void global_holders_remove(GlobalHolders *holders, const Query *holder);

typedef struct GlobalTable {
    const Source *source;
    Query *holder;
} GlobalTable;

/* Each is listed once, and every query lists them in the same order. */
typedef VECTOR(GlobalTable) GlobalTables;

/* Release them even on failure. */
Status global_tables_find(GlobalHolders *holders, const Plan *plan, GlobalTables *tables,
                          Error *err);
void global_tables_release(GlobalTables *tables);

/* A task's view of those tables. Its first lookup in a turn pins them all, so the others take no
 * lock, and the holders' commits wait for the turn to end. */
typedef struct GlobalPins {
    const GlobalTables *tables;
    StoreView *views;
    size_t pinned_count;
} GlobalPins;

GlobalPins global_pins_new(const GlobalTables *tables, Arena *arena);
size_t global_pins_index(const GlobalPins *pins, const Source *table);

/* *value is absent, or borrowed until the release. Fails with ERROR_UNAVAILABLE if a table is no
 * longer loaded. */
Status global_pins_look_up(GlobalPins *pins, size_t index, Bytes key, Bytes *value, Error *err);

/* At the end of every turn, on the thread that took it. */
void global_pins_release(GlobalPins *pins);
