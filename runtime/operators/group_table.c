#include "runtime/operators/group_table.h"

#include "base/hash.h"

enum {
    LEAST_BYTES = 32 * 1024,
    MOST_BYTES = 2 * 1024 * 1024,
    /* No group is smaller than twice this, so at least half the slots stay empty. */
    BYTES_PER_SLOT = 32,
};

struct GroupSlot {
    uint32_t hash;
    uint32_t end; /* One past where the group starts, or 0 for none. */
};

static size_t group_bytes(const GroupTable *table, size_t key_length)
{
    size_t size = sizeof(Group) + table->state_count * sizeof(Value) + key_length;
    size = (size + alignof(Group) - 1) & ~(alignof(Group) - 1);
    return size > 2 * (size_t)BYTES_PER_SLOT ? size : 2 * (size_t)BYTES_PER_SLOT;
}

static int64_t bytes_with_slots(size_t capacity_bytes)
{
    return (int64_t)(capacity_bytes + capacity_bytes / BYTES_PER_SLOT * sizeof(GroupSlot));
}

static void place(GroupTable *table, GroupSlot slot)
{
    size_t mask = table->slot_count - 1;
    size_t i = slot.hash & mask;
    while (table->slots[i].end != 0)
        i = (i + 1) & mask;
    table->slots[i] = slot;
}

static bool grow(GroupTable *table)
{
    size_t capacity = table->capacity_bytes > 0 ? 2 * table->capacity_bytes : LEAST_BYTES;
    int64_t added = bytes_with_slots(capacity) - bytes_with_slots(table->capacity_bytes);
    if (capacity > MOST_BYTES)
        return false;
    if (atomic_fetch_sub(table->spare_bytes, added) < added) {
        atomic_fetch_add(table->spare_bytes, added);
        return false;
    }
    table->groups = memory_resize(table->groups, capacity, 1);
    table->capacity_bytes = capacity;

    GroupSlot *old_slots = table->slots;
    size_t old_count = table->slot_count;
    table->slot_count = capacity / BYTES_PER_SLOT;
    table->slots = MEMORY_ARRAY(GroupSlot, table->slot_count);
    for (size_t i = 0; i < old_count; i++) {
        if (old_slots[i].end != 0)
            place(table, old_slots[i]);
    }
    free(old_slots);
    return true;
}

bool group_table_make_room(GroupTable *table, size_t count)
{
    size_t wanted_bytes = table->used_bytes + count * group_bytes(table, GROUP_KEY_MAX_BYTES);
    while (wanted_bytes > table->capacity_bytes) {
        if (!grow(table))
            return false;
    }
    return true;
}

uint32_t group_table_begin_lookup(const GroupTable *table, Bytes key)
{
    uint32_t hash = (uint32_t)hash_key(key);
    memory_prefetch(&table->slots[hash & (table->slot_count - 1)]);
    return hash;
}

void group_table_prefetch(const GroupTable *table, uint32_t hash)
{
    const char *start = table->groups + table->slots[hash & (table->slot_count - 1)].end;
    size_t size = group_bytes(table, sizeof(uint64_t));
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        memory_prefetch(start + offset);
    memory_prefetch(start + size - 1);
}

Group *group_table_find(GroupTable *table, Bytes key, uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    size_t i = hash & mask;
    for (; table->slots[i].end != 0; i = (i + 1) & mask) {
        Group *group = (Group *)(table->groups + table->slots[i].end - 1);
        if (table->slots[i].hash == hash && bytes_equal_as_keys(group_key(table, group), key))
            return group;
    }
    Group *group = (Group *)(table->groups + table->used_bytes);
    group->row_count = 0;
    group->key_length = (uint32_t)key.length;
    memcpy(group->state + table->state_count, key.data, key.length);
    table->slots[i] = (GroupSlot){hash, (uint32_t)table->used_bytes + 1};
    table->used_bytes += group_bytes(table, key.length);
    return group;
}

Group *group_table_next(const GroupTable *table, const Group *group)
{
    size_t start = 0;
    if (group != NULL)
        start =
            (size_t)((const char *)group - table->groups) + group_bytes(table, group->key_length);
    return start < table->used_bytes ? (Group *)(table->groups + start) : NULL;
}

void group_table_clear(GroupTable *table)
{
    if (table->used_bytes > 0)
        memset(table->slots, 0, table->slot_count * sizeof(GroupSlot));
    table->used_bytes = 0;
}

void group_table_free(GroupTable *table)
{
    if (table->capacity_bytes == 0)
        return;
    atomic_fetch_add(table->spare_bytes, bytes_with_slots(table->capacity_bytes));
    free(table->groups);
    free(table->slots);
    *table = (GroupTable){.state_count = table->state_count, .spare_bytes = table->spare_bytes};
}
