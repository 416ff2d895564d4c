#include "runtime/operators/stored_table.h"

#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/time_sweep.h"

void stored_table_init(StoredTable *table, Store *store, Schema payload,
                       void (*complete_row)(StoredTable *table, const Value *payload,
                                            const Row *row, Value *columns))
{
    Arena *arena = &table->base.context->arena;
    Schema schema = table->base.node->schema;
    table->store = store;
    table->key = schema_part(schema, COLUMN_KEY);
    table->payload = payload;
    table->complete_row = complete_row;
    table->silent = table->base.next == NULL;
    table->payload_values = ARENA_ARRAY(arena, Value, payload.count);
    table->columns = ARENA_ARRAY(arena, Value, schema.count);
    table->previous_columns = ARENA_ARRAY(arena, Value, schema.count);
    table->base.wants_previous = false; /* The store knows it. */
}

void stored_table_close(Operator *op)
{
    StoredTable *table = (StoredTable *)op;
    buffer_free(&table->encoded);
    VECTOR_FREE(&table->held);
    VECTOR_FREE(&table->deletions);
    arena_free(&table->held_arena);
}

void stored_window_encode(Buffer *out, Window window)
{
    sweep_time_encode(out, window.end_ms);
    sweep_time_encode(out, window.start_ms);
}

bool stored_window_decode(Bytes *key, Window *window)
{
    return sweep_time_decode(key, &window->end_ms) && sweep_time_decode(key, &window->start_ms);
}

Status stored_table_damaged(const StoredTable *table, Error *err)
{
    return error_set(err, ERROR_INTERNAL, "store %s holds a row that does not fit its columns",
                     table->base.node->id);
}

static inline Bytes encode_key(StoredTable *table, const Value *key, Window window)
{
    table->encoded.length = 0;
    if (table->base.node->windowed)
        stored_window_encode(&table->encoded, window);
    binary_key_encode(&table->encoded, table->key, key);
    return buffer_bytes(&table->encoded);
}

Status stored_table_find(StoredTable *table, const Value *key, Window window, StoreEntry **entry,
                         Error *err)
{
    return store_find(table->store, encode_key(table, key, window), entry, err);
}

bool stored_table_prefetch(StoredTable *table, const Value *key, Window window)
{
    return store_prefetch(table->store, encode_key(table, key, window));
}

/* A row from before an upgrade ends short of the columns that were added since. */
static bool decode_widened(StoredTable *table, Bytes value, Value *payload)
{
    Arena *scratch = &table->base.context->scratch;
    const Column *columns = table->payload.columns;
    size_t first_count = table->payload.count - table->base.node->growth.added_count;
    bool sound = binary_row_decode(&value, (Schema){columns, first_count}, scratch, payload);
    for (size_t i = first_count; sound && i < table->payload.count; i++) {
        payload[i] = VALUE_NULL;
        sound = value.length == 0 ||
                binary_row_decode(&value, (Schema){columns + i, 1}, scratch, payload + i);
    }
    return sound;
}

Status stored_table_timestamp(const StoredTable *table, Bytes value, int64_t *timestamp_ms,
                              Error *err)
{
    return wire_get_signed(&value, timestamp_ms) ? STATUS_OK : stored_table_damaged(table, err);
}

Status stored_table_decode(StoredTable *table, Bytes value, int64_t *timestamp_ms, Value *payload,
                           Error *err)
{
    if (!wire_get_signed(&value, timestamp_ms))
        return stored_table_damaged(table, err);
    bool sound =
        table->base.node->growth.may_be_missing
            ? decode_widened(table, value, payload)
            : binary_row_decode(&value, table->payload, &table->base.context->scratch, payload);
    return sound ? STATUS_OK : stored_table_damaged(table, err);
}

/* Fills the columns after the key, and the row's timestamp. */
static Status complete_from_value(StoredTable *table, Bytes value, Row *row, Value *columns,
                                  Error *err)
{
    TRY(stored_table_decode(table, value, &row->timestamp_ms, table->payload_values, err));
    table->complete_row(table, table->payload_values, row, columns);
    return STATUS_OK;
}

/* `deleted_at_ms` is the timestamp if `value` is absent. */
static inline Status build_row(StoredTable *table, Bytes key, Bytes value, Bytes previous,
                               int64_t deleted_at_ms, Row *row, Error *err)
{
    *row = (Row){.columns = table->columns, .no_value = value.data == NULL};
    if ((table->base.node->windowed && !stored_window_decode(&key, &row->window)) ||
        !binary_key_decode(&key, table->key, &table->base.context->scratch, table->columns))
        return stored_table_damaged(table, err);

    if (previous.data != NULL) {
        memcpy(table->previous_columns, table->columns, table->key.count * sizeof(Value));
        bool was_strict = operator_begin_previous(&table->base);
        Status status = complete_from_value(table, previous, row, table->previous_columns, err);
        operator_end_previous(&table->base, was_strict);
        TRY(status);
        row->previous = table->previous_columns;
    }
    if (row->no_value) {
        row->timestamp_ms = deleted_at_ms;
        table->complete_row(table, NULL, row, table->columns);
    } else {
        TRY(complete_from_value(table, value, row, table->columns, err));
    }
    return STATUS_OK;
}

static Status emit_change(StoredTable *table, Bytes key, Bytes value, Bytes previous,
                          int64_t deleted_at_ms, Error *err)
{
    Row row;
    TRY(build_row(table, key, value, previous, deleted_at_ms, &row, err));
    return operator_push(table->base.next, &row, err);
}

Status stored_table_emit(StoredTable *table, Bytes key, Bytes value, Error *err)
{
    Row row;
    TRY(fault_check(table->base.context, err));
    TRY(build_row(table, key, value, BYTES_ABSENT, 0, &row, err));
    return operator_emit_stored(&table->base, &row, err);
}

static Bytes copy_if_wanted(StoredTable *table, const StoreEntry *entry, Arena *arena)
{
    if (!table->base.next->wants_previous)
        return BYTES_ABSENT;
    return arena_copy_bytes(arena, store_entry_value(entry));
}

static void hold_update(StoredTable *table, StoreEntry *entry, bool deletes, int64_t timestamp_ms)
{
    if (!store_entry_changed(entry)) {
        Bytes previous = copy_if_wanted(table, entry, &table->held_arena);
        VECTOR_PUSH(&table->held,
                    (HeldUpdate){entry, store_entry_value(entry).data != NULL, previous});
    }
    if (deletes)
        VECTOR_PUSH(&table->deletions, (HeldDeletion){entry, table->deletions.count, timestamp_ms});
}

Status stored_table_write(StoredTable *table, StoreEntry *entry, int64_t timestamp_ms,
                          const Value *payload, Error *err)
{
    Bytes value = BYTES_ABSENT;
    if (payload != NULL) {
        table->encoded.length = 0;
        wire_put_signed(&table->encoded, timestamp_ms);
        binary_row_encode(&table->encoded, table->payload, payload);
        value = buffer_bytes(&table->encoded);
    }

    OperatorContext *context = table->base.context;
    if (!table->silent && (!context->thin_table_updates || table->never_holds)) {
        Bytes previous = copy_if_wanted(table, entry, &context->scratch);
        store_write(table->store, entry, value);
        return emit_change(table, store_entry_key(entry), value, previous, timestamp_ms, err);
    }
    if (!table->silent)
        hold_update(table, entry, payload == NULL, timestamp_ms);
    store_write(table->store, entry, value);
    return STATUS_OK;
}

static int by_entry_then_age(const void *left, const void *right)
{
    const HeldDeletion *a = left;
    const HeldDeletion *b = right;
    if (a->entry != b->entry)
        return (uintptr_t)a->entry < (uintptr_t)b->entry ? -1 : 1;
    return (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

/* The deletions must be sorted, which puts each entry's latest one first. */
static int64_t latest_deletion_ms(const StoredTable *table, const StoreEntry *entry)
{
    size_t low = 0;
    size_t high = table->deletions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)table->deletions.items[middle].entry < (uintptr_t)entry)
            low = middle + 1;
        else
            high = middle;
    }
    return table->deletions.items[low].timestamp_ms;
}

static void prefetch_updates(const HeldUpdate *next, size_t count)
{
    const size_t lag = STORE_PREFETCH_LAG;
    if (2 * lag < count)
        store_entry_prefetch(next[2 * lag].entry);
    if (lag < count)
        store_entry_prefetch_value(next[lag].entry);
}

Status stored_table_seal(Operator *op, Seal *seal, Error *err)
{
    (void)seal;
    StoredTable *table = (StoredTable *)op;
    if (table->deletions.count > 1)
        qsort(table->deletions.items, table->deletions.count, sizeof(HeldDeletion),
              by_entry_then_age);
    for (size_t i = 0; i < table->held.count; i++) {
        const HeldUpdate *update = &table->held.items[i];
        prefetch_updates(update, table->held.count - i);
        Bytes value = store_entry_value(update->entry);
        if (value.data == NULL && !update->existed)
            continue;
        int64_t deleted_at_ms = value.data == NULL ? latest_deletion_ms(table, update->entry) : 0;
        TRY(emit_change(table, store_entry_key(update->entry), value, update->previous,
                        deleted_at_ms, err));
        arena_reset(&op->context->scratch);
    }
    table->held.count = 0;
    table->deletions.count = 0;
    arena_reset(&table->held_arena);
    return STATUS_OK;
}
