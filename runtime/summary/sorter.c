#include "runtime/summary/sorter.h"

#include "base/wire.h"
#include "runtime/formats/binary.h"

enum {
    /* Rows are weeded out once there are twice the LIMIT and this many, which pays for the sort. */
    LEAST_SURPLUS_ROWS = 64
};

/* No binary key is a prefix of another, so inverting its bytes reverses its order. */
static void encode_key(const Sorter *sorter, const Value *columns, Buffer *key)
{
    const Plan *plan = sorter->plan;
    Schema schema = plan_root(plan)->schema;
    for (size_t i = 0; i < plan->order_count; i++) {
        PlanOrder order = plan->order[i];
        const Value *value = &columns[order.column];
        buffer_append_byte(key, value->present == order.nulls_first);
        size_t start = key->length;
        binary_key_encode(key, (Schema){&schema.columns[order.column], 1}, value);
        for (size_t at = start; order.descending && at < key->length; at++)
            key->data[at] = (char)~key->data[at];
    }
    wire_put_u64(key, sorter->arrivals);
}

static SortedRow keep(Sorter *sorter, SortedRow row)
{
    sorter->row_bytes += row.key.length + row.columns.length;
    return (SortedRow){arena_copy_bytes(&sorter->arena, row.key),
                       arena_copy_bytes(&sorter->arena, row.columns)};
}

void sorter_add(Sorter *sorter, const Value *columns)
{
    Buffer *encoded = &sorter->encoded;
    encoded->length = 0;
    sorter->arrivals++;
    encode_key(sorter, columns, encoded);
    if (sorter->cutoff.data != NULL && bytes_compare(buffer_bytes(encoded), sorter->cutoff) > 0)
        return;
    size_t key_length = encoded->length;
    binary_row_encode(encoded, sorter->plan->output, columns);
    SortedRow row = {{encoded->data, key_length}, bytes_after(buffer_bytes(encoded), key_length)};
    VECTOR_PUSH(&sorter->rows, keep(sorter, row));
    int64_t limit = sorter->plan->limit;
    if (limit >= 0 && sorter->rows.count / 2 >= (uint64_t)limit + LEAST_SURPLUS_ROWS / 2)
        sorter_sort(sorter);
}

static int by_key(const void *a, const void *b)
{
    return bytes_compare(((const SortedRow *)a)->key, ((const SortedRow *)b)->key);
}

void sorter_sort(Sorter *sorter)
{
    if (sorter->rows.count > 1)
        qsort(sorter->rows.items, sorter->rows.count, sizeof(SortedRow), by_key);
    int64_t limit = sorter->plan->limit;
    if (limit < 0 || sorter->rows.count <= (uint64_t)limit)
        return;
    Arena old = sorter->arena;
    sorter->arena = (Arena){0};
    sorter->row_bytes = 0;
    sorter->rows.count = (size_t)limit;
    for (size_t i = 0; i < sorter->rows.count; i++) {
        sorter->rows.items[i] = keep(sorter, sorter->rows.items[i]);
        sorter->cutoff = sorter->rows.items[i].key;
    }
    arena_free(&old);
}

size_t sorter_bytes(const Sorter *sorter)
{
    size_t overhead = sizeof(SortedRow) + 2 * alignof(max_align_t);
    return sorter->row_bytes + sorter->rows.count * overhead;
}

void sorter_free(Sorter *sorter)
{
    VECTOR_FREE(&sorter->rows);
    arena_free(&sorter->arena);
    buffer_free(&sorter->encoded);
}
