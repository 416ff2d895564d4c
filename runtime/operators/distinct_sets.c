#include "runtime/operators/distinct_sets.h"

#include "base/check.h"
#include "base/wire.h"
#include "runtime/formats/binary.h"

enum {
    STATE_COUNT,
    STATE_SET, /* NULL until there is a value. */
};

static void start_count(const BoundCall *call, Value *state)
{
    (void)call;
    state[STATE_COUNT] = value_integer(0);
    state[STATE_SET] = VALUE_NULL;
}

static void leave_to_sets(const BoundCall *call, Value *state, const Value *values,
                          EvalContext *context)
{
    (void)call;
    (void)state;
    (void)values;
    (void)context;
}

static Value read_count(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    return state[STATE_COUNT];
}

/* No group has a NULL key, so no row's key starts this way. */
static void begin_key(const DistinctSets *sets, Buffer *key)
{
    key->length = 0;
    if (sets->table->base.node->windowed)
        stored_window_encode(key, STORED_INDEX_WINDOW);
    buffer_append_byte(key, 0);
}

const BoundCall *distinct_sets_init(DistinctSets *sets, StoredTable *table)
{
    static const AggregateOps ops = {start_count, leave_to_sets, leave_to_sets, leave_to_sets,
                                     read_count};
    const PlanNode *node = table->base.node;
    Arena *arena = &table->base.context->arena;
    BoundCall *calls = ARENA_ARRAY(arena, BoundCall, node->aggregate.call_count);
    *sets = (DistinctSets){.table = table};
    size_t state_start = 0;
    for (size_t i = 0; i < node->aggregate.call_count; i++) {
        calls[i] = node->aggregate.calls[i];
        if (calls[i].is_distinct) {
            calls[i].aggregate = &ops;
            Column argument = {.name = "", .type = calls[i].arguments[0]->type};
            VECTOR_PUSH_IN(arena, &sets->calls, (DistinctCall){i, state_start, argument});
        }
        state_start += calls[i].state_count;
    }
    /* At least once, a value that outlived a crash without its count would never be counted. */
    if (sets->calls.count > 0 && table->store != NULL) {
        begin_key(sets, &sets->key);
        store_seal_later(table->store, arena_copy_bytes(arena, buffer_bytes(&sets->key)));
    }
    return calls;
}

void distinct_sets_free(DistinctSets *sets)
{
    buffer_free(&sets->key);
    buffer_free(&sets->from);
    buffer_free(&sets->to);
    store_chunk_free(&sets->chunk);
}

/* Takes the window, if there is one, off the front of the key. */
static int64_t take_window_end(const DistinctSets *sets, Bytes *row_key)
{
    Window window = {0};
    if (sets->table->base.node->windowed)
        CHECK(stored_window_decode(row_key, &window));
    return window.end_ms;
}

/* What the keys of one set's values start with. */
static void begin_set(const DistinctSets *sets, const DistinctCall *call, Bytes group, Value set,
                      Buffer *key)
{
    begin_key(sets, key);
    buffer_append_bytes(key, group);
    wire_put_varint(key, call->index);
    wire_put_signed(key, set.integer);
}

/* An entry holds how many of a table's rows have the value. A stream's needs only to be there. */
static Status change_value(DistinctSets *sets, int change, Value *state, Error *err)
{
    StoredTable *table = sets->table;
    StoreEntry *entry;
    TRY(store_find(table->store, buffer_bytes(&sets->key), &entry, err));
    Bytes stored = store_entry_value(entry);
    int64_t rows = 0;
    if (stored.data != NULL && !table->base.wants_previous)
        return STATUS_OK;
    if (stored.data != NULL && !wire_get_signed(&stored, &rows))
        return stored_table_damaged(table, err);
    state[STATE_COUNT].integer += (rows + change > 0) - (rows > 0);
    table->encoded.length = 0;
    wire_put_signed(&table->encoded, rows + change);
    store_write(table->store, entry,
                rows + change != 0 ? buffer_bytes(&table->encoded) : BYTES_ABSENT);
    return STATUS_OK;
}

Status distinct_sets_change(DistinctSets *sets, Bytes row_key, Value *state,
                            const EvalList *arguments, int change, Error *err)
{
    int64_t end_ms = take_window_end(sets, &row_key);
    for (size_t i = 0; i < sets->calls.count; i++) {
        const DistinctCall *call = &sets->calls.items[i];
        const Value *value = arguments[call->index].values;
        Value *own = state + call->state_start;
        if (!value->present)
            continue;
        if (!own[STATE_SET].present)
            own[STATE_SET] = value_integer(end_ms);
        begin_set(sets, call, row_key, own[STATE_SET], &sets->key);
        binary_key_encode(&sets->key, (Schema){&call->argument, 1}, value);
        TRY(change_value(sets, change, own, err));
    }
    return STATUS_OK;
}

typedef enum SetFate {
    SET_STAYS,
    SET_GOES,
} SetFate;

/* Gives a set's values to that of `heir`, which is a call's state or NULL. */
static Status pass_on_set(DistinctSets *sets, const DistinctCall *call, Bytes group, Value set,
                          SetFate fate, Value *heir, size_t *allowance, Error *err)
{
    Store *store = sets->table->store;
    StoreChunk *chunk = &sets->chunk;
    begin_set(sets, call, group, set, &sets->from);
    size_t prefix_length = sets->from.length;
    Bytes end = store_key_after_prefix(buffer_bytes(&sets->from), &sets->to);
    while (*allowance > 0) {
        store_chunk_clear(chunk);
        StoreRange range = {buffer_bytes(&sets->from), end};
        TRY(store_scan(store, range, store_chunk_add, chunk, err));
        for (size_t i = 0; i < chunk->rows.count; i++) {
            Bytes key = chunk->rows.items[i].key;
            if (fate == SET_GOES) {
                StoreEntry *entry;
                TRY(store_find(store, key, &entry, err));
                store_write(store, entry, BYTES_ABSENT);
            }
            if (heir == NULL)
                continue;
            begin_set(sets, call, group, heir[STATE_SET], &sets->key);
            buffer_append_bytes(&sets->key, bytes_after(key, prefix_length));
            TRY(change_value(sets, 1, heir, err));
        }
        *allowance -= chunk->rows.count < *allowance ? chunk->rows.count : *allowance;
        if (!store_chunk_full(chunk))
            break;
        store_chunk_resume_key(chunk, &sets->from);
    }
    return STATUS_OK;
}

Status distinct_sets_merge(DistinctSets *sets, Bytes row_key, Value *state, const Value *other,
                           Error *err)
{
    take_window_end(sets, &row_key);
    for (size_t i = 0; i < sets->calls.count; i++) {
        const DistinctCall *call = &sets->calls.items[i];
        Value *own = state + call->state_start;
        const Value *theirs = other + call->state_start;
        Value smaller = theirs[STATE_SET];
        if (theirs[STATE_COUNT].integer > own[STATE_COUNT].integer) {
            smaller = own[STATE_SET];
            own[STATE_COUNT] = theirs[STATE_COUNT];
            own[STATE_SET] = theirs[STATE_SET];
        }
        /* At least once, a crash can leave a session beside the one that it grew into. */
        if (smaller.present && smaller.integer != own[STATE_SET].integer)
            TRY(pass_on_set(sets, call, row_key, smaller, SET_GOES, own, &(size_t){SIZE_MAX}, err));
    }
    return STATUS_OK;
}

Status distinct_sets_copy(DistinctSets *sets, Bytes row_key, int64_t copy_end_ms, Error *err)
{
    Value set = value_integer(take_window_end(sets, &row_key));
    for (size_t i = 0; i < sets->calls.count; i++) {
        Value copy[] = {[STATE_COUNT] = value_integer(0), [STATE_SET] = value_integer(copy_end_ms)};
        TRY(pass_on_set(sets, &sets->calls.items[i], row_key, set, SET_STAYS, copy,
                        &(size_t){SIZE_MAX}, err));
    }
    return STATUS_OK;
}

void distinct_sets_adopt(const DistinctSets *sets, Value *state, int64_t end_ms)
{
    for (size_t i = 0; i < sets->calls.count; i++)
        state[sets->calls.items[i].state_start + STATE_SET] = value_integer(end_ms);
}

Status distinct_sets_delete(DistinctSets *sets, Bytes row_key, const Value *state,
                            size_t *allowance, Error *err)
{
    take_window_end(sets, &row_key);
    for (size_t i = 0; i < sets->calls.count; i++) {
        const DistinctCall *call = &sets->calls.items[i];
        Value set = state[call->state_start + STATE_SET];
        if (set.present)
            TRY(pass_on_set(sets, call, row_key, set, SET_GOES, NULL, allowance, err));
    }
    return STATUS_OK;
}
