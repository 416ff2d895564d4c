/* A radix sort from the front. Eight bytes of each key ride along with its entry, and are renewed
 * only for the runs that they do not tell apart, so most passes touch no entry. */
#include "storage/state/sort.h"

enum {
    SHORT_RUN = 24,
    DIGIT_COUNT = 256,
    /* Past so many alike bytes, keys are compared whole, which bounds the recursion. */
    DEEPEST_BYTES = 64,
};

typedef struct SortItem {
    uint64_t head;
    StoreEntry *entry;
} SortItem;

static int compare_keys(const void *first, const void *second)
{
    const SortItem *a = first;
    const SortItem *b = second;
    return bytes_compare(entry_key(a->entry), entry_key(b->entry));
}

static void sort_short_run(SortItem *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        SortItem item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].head >= item.head; place--) {
            if (items[place - 1].head == item.head && compare_keys(&items[place - 1], &item) < 0)
                break;
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

static void load_heads(SortItem *items, size_t count, size_t skipped)
{
    for (size_t i = 0; i < count; i++) {
        if (i + ENTRIES_AHEAD < count)
            entry_prefetch(items[i + ENTRIES_AHEAD].entry);
        items[i].head = key_head(entry_key(items[i].entry), skipped);
    }
}

/* The heads are the keys' bytes after `skipped`. `spare` has room for `count`. */
static void sort_run(SortItem *items, SortItem *spare, size_t count, size_t skipped)
{
    if (count <= SHORT_RUN) {
        sort_short_run(items, count);
        return;
    }
    uint64_t differences = 0;
    for (size_t i = 1; i < count; i++)
        differences |= items[i].head ^ items[0].head;
    if (differences == 0 && skipped >= DEEPEST_BYTES) {
        qsort(items, count, sizeof *items, compare_keys);
        return;
    }
    if (differences == 0) {
        load_heads(items, count, skipped + sizeof(uint64_t));
        sort_run(items, spare, count, skipped + sizeof(uint64_t));
        return;
    }

    int highest_bit = 63 - __builtin_clzll(differences);
    int shift = highest_bit < 8 ? 0 : highest_bit - 7;
    size_t ends[DIGIT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(items[i].head >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        ends[digit] += ends[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[ends[(items[i].head >> shift) % DIGIT_COUNT]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < DIGIT_COUNT; start = ends[digit++]) {
        if (ends[digit] - start > 1)
            sort_run(items + start, spare, ends[digit] - start, skipped);
    }
}

void entries_sort(StoreEntry **entries, size_t count)
{
    SortItem *items = memory_resize(NULL, 2 * count + 1, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i].entry = entries[i];
    load_heads(items, count, 0);
    sort_run(items, items + count, count, 0);
    for (size_t i = 0; i < count; i++)
        entries[i] = items[i].entry;
    free(items);
}
