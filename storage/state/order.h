/* order.h: entries in key order: sorting, and an index that is a treap linked through the entries
 * themselves, so that keeping it allocates nothing. Private to storage/state. */
#pragma once

#include "storage/state/entry.h"

void order_sort(StoreEntry **entries, size_t count);

/* Links sorted entries into an index and returns its root. Overwrites the array. */
StoreEntry *order_build(StoreEntry **sorted, size_t count);

void order_insert(StoreEntry **root, StoreEntry *entry);
void order_remove(StoreEntry **root, StoreEntry *entry);

/* The first entry at or after `key`, and the first after `entry`. NULL if there is none. */
const StoreEntry *order_seek(const StoreEntry *root, Bytes key);
const StoreEntry *order_next(const StoreEntry *root, const StoreEntry *entry);
