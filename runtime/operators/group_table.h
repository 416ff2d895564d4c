/* group_table.h: a hash table of groups that is only ever added to, and then emptied as a whole.
 * The groups lie side by side in the order of their arrival.
 *
 * Start with {.state_count, .spare_bytes}. Threading: one thread, but `spare_bytes` is shared. */
#pragma once

#include <stdatomic.h>

#include "runtime/pack.h"

enum {
    GROUP_KEY_MAX_BYTES = 256
};

/* Its key's bytes follow its state. */
typedef struct Group {
    uint32_t row_count;
    uint32_t key_length;
    Window span;   /* The least and the greatest timestamp of its rows. */
    Origin origin; /* Of its latest row. */
    Value state[];
} Group;

typedef struct GroupSlot GroupSlot;

typedef struct GroupTable {
    size_t state_count;
    _Atomic int64_t *spare_bytes; /* What all such tables together may yet take. */

    char *groups;
    size_t used_bytes;
    size_t capacity_bytes;
    GroupSlot *slots;
    size_t slot_count; /* Zero or a power of two. */
} GroupTable;

/* Whether it now has room for `count` more groups. Groups may move. */
bool group_table_make_room(GroupTable *table, size_t count);

/* A lookup takes three steps, so that those of several keys can wait for memory together. The first
 * gives the key's hash. The last adds a group with a `row_count` of 0 if there is none, and there
 * must be room for that. */
uint32_t group_table_begin_lookup(const GroupTable *table, Bytes key);
void group_table_prefetch(const GroupTable *table, uint32_t hash);
Group *group_table_find(GroupTable *table, Bytes key, uint32_t hash);

/* The group after `group`, or the first if that is NULL. NULL at the end. */
Group *group_table_next(const GroupTable *table, const Group *group);

static inline Bytes group_key(const GroupTable *table, const Group *group)
{
    return (Bytes){(const char *)(group->state + table->state_count), group->key_length};
}

void group_table_clear(GroupTable *table);

/* Also gives its memory back. It stays ready. */
void group_table_free(GroupTable *table);
