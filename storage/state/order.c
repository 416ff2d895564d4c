#include "storage/state/order.h"

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The start of the key rides along, so that most comparisons do not touch the entries. */
typedef struct SortItem {
    uint64_t start[2];
    StoreEntry *entry;
} SortItem;

static SortItem sort_item(StoreEntry *entry)
{
    uint64_t start[2] = {0};
    memcpy(start, entry->key, entry->key_length < sizeof start ? entry->key_length : sizeof start);
    return (SortItem){{be64toh(start[0]), be64toh(start[1])}, entry};
}

static int compare_items(const void *first, const void *second)
{
    const SortItem *a = first;
    const SortItem *b = second;
    for (size_t i = 0; i < COUNT_OF(a->start); i++) {
        if (a->start[i] != b->start[i])
            return a->start[i] < b->start[i] ? -1 : 1;
    }
    return bytes_compare(entry_key(a->entry), entry_key(b->entry));
}

void order_sort(StoreEntry **entries, size_t count)
{
    SortItem *items = MEMORY_ARRAY(SortItem, count);
    for (size_t i = 0; i < count; i++) {
        entries_prefetch(entries, i, count);
        items[i] = sort_item(entries[i]);
    }
    qsort(items, count, sizeof *items, compare_items);
    for (size_t i = 0; i < count; i++)
        entries[i] = items[i].entry;
    free(items);
}

/* Taken from the address, so that no choice of keys can unbalance the tree. */
static uint64_t priority(const StoreEntry *entry)
{
    uintptr_t address = (uintptr_t)entry;
    return XXH3_64bits(&address, sizeof address);
}

static bool precedes(const StoreEntry *a, const StoreEntry *b)
{
    return bytes_compare(entry_key(a), entry_key(b)) < 0;
}

StoreEntry *order_build(StoreEntry **sorted, size_t count)
{
    /* The tree's right edge is kept as a stack in the part of the array already read. */
    size_t edge_length = 0;
    for (size_t i = 0; i < count; i++) {
        StoreEntry *entry = sorted[i];
        entry->left = NULL;
        entry->right = NULL;
        entry->ordered = true;
        while (edge_length > 0 && priority(sorted[edge_length - 1]) < priority(entry))
            entry->left = sorted[--edge_length];
        if (edge_length > 0)
            sorted[edge_length - 1]->right = entry;
        sorted[edge_length++] = entry;
    }
    return count > 0 ? sorted[0] : NULL;
}

void order_insert(StoreEntry **root, StoreEntry *entry)
{
    uint64_t rank = priority(entry);
    StoreEntry **link = root;
    while (*link != NULL && priority(*link) > rank)
        link = precedes(entry, *link) ? &(*link)->left : &(*link)->right;

    /* The subtree that it displaces is split into its two children. */
    StoreEntry *rest = *link;
    StoreEntry **lower = &entry->left;
    StoreEntry **higher = &entry->right;
    while (rest != NULL) {
        if (precedes(rest, entry)) {
            *lower = rest;
            lower = &rest->right;
            rest = rest->right;
        } else {
            *higher = rest;
            higher = &rest->left;
            rest = rest->left;
        }
    }
    *lower = NULL;
    *higher = NULL;
    *link = entry;
    entry->ordered = true;
}

void order_remove(StoreEntry **root, StoreEntry *entry)
{
    StoreEntry **link = root;
    while (*link != entry)
        link = precedes(entry, *link) ? &(*link)->left : &(*link)->right;

    StoreEntry *lower = entry->left;
    StoreEntry *higher = entry->right;
    while (lower != NULL && higher != NULL) {
        if (priority(lower) > priority(higher)) {
            *link = lower;
            link = &lower->right;
            lower = lower->right;
        } else {
            *link = higher;
            link = &higher->left;
            higher = higher->left;
        }
    }
    *link = lower != NULL ? lower : higher;
    entry->ordered = false;
    entry->run_end = NULL;
    entry->run_epoch = 0;
}

/* The first entry whose comparison with `key` gives at least `least_order`. */
static const StoreEntry *first_from(const StoreEntry *node, Bytes key, int least_order)
{
    const StoreEntry *found = NULL;
    while (node != NULL) {
        if (bytes_compare(entry_key(node), key) >= least_order) {
            found = node;
            node = node->left;
        } else {
            node = node->right;
        }
    }
    return found;
}

const StoreEntry *order_seek(const StoreEntry *root, Bytes key)
{
    return first_from(root, key, 0);
}

const StoreEntry *order_next(const StoreEntry *root, const StoreEntry *entry)
{
    return first_from(entry->right != NULL ? entry->right : root, entry_key(entry), 1);
}
