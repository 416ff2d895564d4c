/* order.h: an index of entries in key order. Private to storage/state.
 *
 * It is a B+ tree. Entries are scattered in memory, so each node keeps the bytes that its keys
 * start with and the eight that follow in each, and a search seldom has to look at an entry.
 *
 * A zeroed Order is empty. It borrows its entries, which have different keys. */
#pragma once

#include "storage/state/entry.h"

enum {
    ORDER_MOST_LEVELS = 32 /* Each takes four times the insertions of the one below, or more. */
};

typedef struct OrderNode OrderNode;

typedef struct Order {
    OrderNode *root;
    size_t level_count;
    size_t bytes;
} Order;

void order_insert(Order *order, StoreEntry *entry);
void order_remove(Order *order, const StoreEntry *entry);
void order_free(Order *order);

typedef struct OrderStep {
    OrderNode *node;
    size_t index;
} OrderStep;

/* Valid until the index changes. */
typedef struct OrderCursor {
    const StoreEntry *entry; /* NULL at the end. */
    size_t level_count;
    OrderStep path[ORDER_MOST_LEVELS]; /* From the leaf up. */
} OrderCursor;

/* Moves to the first entry at or after `key`. */
void order_seek(const Order *order, Bytes key, OrderCursor *cursor);
void order_next(OrderCursor *cursor);
