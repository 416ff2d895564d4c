#include "runtime/view_bounds.h"

#include "base/saturating.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/stored_table.h"

typedef struct Encoder {
    Schema key;
    Bytes least; /* No row's key comes before it. */
    Arena *arena;
    Buffer encoded;
    Buffer after;
} Encoder;

static void append_column(Encoder *encoder, size_t column, Value value)
{
    binary_key_encode(&encoder->encoded, (Schema){encoder->key.columns + column, 1}, &value);
}

/* NULL for no bound. One that fails is left to the filter, which reports it. */
static Value evaluate_bound(const Expr *bound, Arena *arena)
{
    Value value;
    Error unused;
    return bound != NULL && eval_constant(bound, arena, &value, &unused) == STATUS_OK ? value
                                                                                      : VALUE_NULL;
}

static void append_bound(Encoder *encoder, size_t column, const Expr *bound)
{
    Value value = evaluate_bound(bound, encoder->arena);
    if (value.present)
        append_column(encoder, column, value);
}

static Status add_range(Encoder *encoder, PlanKeyRange range, ViewBounds *bounds, Error *err)
{
    Buffer *encoded = &encoder->encoded;
    encoded->length = 0;
    for (size_t i = 0; i < range.prefix_count; i++) {
        Value value;
        TRY(eval_constant(range.prefix[i], encoder->arena, &value, err));
        append_column(encoder, i, value);
    }
    size_t prefix_length = encoded->length;
    append_bound(encoder, range.prefix_count, range.next.low);
    StoreRange stored = {.from = encoder->least};
    if (bytes_compare(buffer_bytes(encoded), encoder->least) > 0)
        stored.from = arena_copy_bytes(encoder->arena, buffer_bytes(encoded));

    encoded->length = prefix_length;
    append_bound(encoder, range.prefix_count, range.next.high);
    stored.to = arena_copy_bytes(encoder->arena,
                                 store_key_after_prefix(buffer_bytes(encoded), &encoder->after));
    if (stored.to.data == NULL || bytes_compare(stored.from, stored.to) < 0)
        VECTOR_PUSH_IN(encoder->arena, &bounds->ranges, stored);
    return STATUS_OK;
}

static Status add_ranges(Encoder *encoder, const PlanLookup *lookup, ViewBounds *bounds, Error *err)
{
    size_t width = encoder->key.count;
    if (lookup->keys != NULL) {
        for (size_t i = 0; i < lookup->key_count; i++)
            TRY(add_range(encoder, (PlanKeyRange){lookup->keys + i * width, width}, bounds, err));
        return STATUS_OK;
    }
    if (lookup->range_count == 0)
        return add_range(encoder, (PlanKeyRange){0}, bounds, err);
    for (size_t i = 0; i < lookup->range_count; i++)
        TRY(add_range(encoder, lookup->ranges[i], bounds, err));
    return STATUS_OK;
}

static int by_start(const void *a, const void *b)
{
    return bytes_compare(((const StoreRange *)a)->from, ((const StoreRange *)b)->from);
}

static bool ends_after(StoreRange range, Bytes key)
{
    return range.to.data == NULL || bytes_compare(range.to, key) > 0;
}

static void merge_overlaps(ViewBounds *bounds)
{
    if (bounds->ranges.count < 2)
        return;
    StoreRange *ranges = bounds->ranges.items;
    qsort(ranges, bounds->ranges.count, sizeof *ranges, by_start);
    size_t kept = 1;
    for (size_t i = 1; i < bounds->ranges.count; i++) {
        StoreRange *last = &ranges[kept - 1];
        if (!ends_after(*last, ranges[i].from))
            ranges[kept++] = ranges[i];
        else if (last->to.data != NULL && ends_after(ranges[i], last->to))
            last->to = ranges[i].to;
    }
    bounds->ranges.count = kept;
}

/* Narrows the ends to those that lie `shift_ms` after a time within `times`. */
static void narrow_ends(ViewBounds *bounds, PlanBounds times, int64_t shift_ms, Arena *arena)
{
    Value low = evaluate_bound(times.low, arena);
    Value high = evaluate_bound(times.high, arena);
    if (low.present && saturating_add(low.integer, shift_ms) > bounds->first_end_ms)
        bounds->first_end_ms = saturating_add(low.integer, shift_ms);
    if (high.present && saturating_add(high.integer, shift_ms) < bounds->last_end_ms)
        bounds->last_end_ms = saturating_add(high.integer, shift_ms);
}

static void bound_windows(const Plan *pull, Arena *arena, ViewBounds *bounds)
{
    const Source *table = pull->sources[0];
    PlanBounds starts = pull->lookup.window_start;
    if (table->window_kind == WINDOW_SESSION)
        starts.high = NULL; /* It may end at any time after that. */
    narrow_ends(bounds, starts, table->window_size_ms, arena);
    narrow_ends(bounds, pull->lookup.window_end, 0, arena);
}

Status view_bounds_find(const Plan *pull, const PlanNode *store, Arena *arena, ViewBounds *bounds,
                        Error *err)
{
    *bounds = (ViewBounds){
        .are_single_keys = pull->lookup.keys != NULL,
        .first_end_ms = STORED_FIRST_END_MS,
        .last_end_ms = INT64_MAX,
    };
    Encoder encoder = {
        .key = schema_part(store->schema, COLUMN_KEY),
        .least = store->kind == PLAN_AGGREGATE ? STORED_FIRST_GROUP : bytes_of(""),
        .arena = arena,
    };
    Status status = add_ranges(&encoder, &pull->lookup, bounds, err);
    buffer_free(&encoder.encoded);
    buffer_free(&encoder.after);
    TRY(status);
    merge_overlaps(bounds);
    bound_windows(pull, arena, bounds);
    return STATUS_OK;
}

bool view_is_placed_by_key(const PlanNode *store)
{
    if (store->kind != PLAN_AGGREGATE)
        return false;
    const PlanNode *input = store->inputs[0];
    return input->kind == PLAN_REPARTITION && input->repartition.placement.format == NULL &&
           !input->repartition.keeps_partitions && schema_part(input->schema, COLUMN_KEY).count > 0;
}
