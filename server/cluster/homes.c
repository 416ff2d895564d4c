#include "server/cluster/homes.h"

#include "runtime/expr/eval.h"
#include "runtime/formats/binary.h"
#include "runtime/view_bounds.h"
#include "server/table_key.h"

/* NULL if a constant fails, which the query itself will report. */
static const Value *evaluate_keys(const Plan *pull, size_t width, Arena *arena)
{
    size_t count = pull->lookup.key_count * width;
    Value *values = ARENA_ARRAY(arena, Value, count);
    Error unused;
    for (size_t i = 0; i < count; i++) {
        if (eval_constant(pull->lookup.keys[i], arena, &values[i], &unused) != STATUS_OK)
            return NULL;
    }
    return values;
}

static void flag_repartitioned(Schema key, const Value *keys, size_t key_count, bool *flags,
                               size_t partition_count)
{
    Buffer encoded = {0};
    for (size_t i = 0; i < key_count; i++) {
        encoded.length = 0;
        binary_key_encode(&encoded, key, keys + i * key.count);
        flags[log_partition_for_key(buffer_bytes(&encoded), (int32_t)partition_count)] = true;
    }
    buffer_free(&encoded);
}

Homes homes_find(const Plan *pull, const PlanView *view, bool *flags, size_t partition_count,
                 Arena *arena)
{
    Schema key = schema_part(view->store->schema, COLUMN_KEY);
    const Value *keys = pull->lookup.keys != NULL ? evaluate_keys(pull, key.count, arena) : NULL;
    if (keys != NULL && view_is_placed_by_key(view->store)) {
        flag_repartitioned(key, keys, pull->lookup.key_count, flags, partition_count);
        return HOMES_CERTAIN;
    }
    int32_t partition;
    if (keys != NULL && pull->lookup.key_count == 1 &&
        table_key_partition(pull->sources[0], keys, (int32_t)partition_count, arena, &partition)) {
        flags[partition] = true;
        return HOMES_LIKELY;
    }
    for (size_t i = 0; i < partition_count; i++)
        flags[i] = true;
    return HOMES_CERTAIN;
}
