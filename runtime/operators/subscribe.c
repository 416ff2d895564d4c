/* subscribe.c: the first step of a foreign-key join. Its store has the foreign key of each row, and
 * the last version that it gave out. */
#include "base/clock.h"
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/foreign_key_join.h"
#include "runtime/operators/join_row.h"

enum {
    ENTRY_FOREIGN_KEY = 'k',
    ENTRY_VERSION = 'v',
};

/* Far more than a task can give out. */
#define VERSIONS_PER_MS INT64_C(100000)

typedef struct Subscribe {
    Operator base;
    Store *store;
    Schema foreign_key;
    EvalList foreign_values;
    Value *former_values;
    Schema primary_key;
    int64_t version; /* 0 until the first row. */
    int64_t saved_version;
    Value *columns;
    Buffer encoded;
} Subscribe;

static Status find_version(Subscribe *subscribe, StoreEntry **entry, Error *err)
{
    static const char key = ENTRY_VERSION;
    return store_find(subscribe->store, (Bytes){&key, 1}, entry, err);
}

/* At least once, versions can be sent and then not committed. Starting from the wall clock keeps a
 * replay's versions above those, while the stored one covers a clock that has gone back. */
static Status load_version(Subscribe *subscribe, Error *err)
{
    StoreEntry *entry;
    TRY(find_version(subscribe, &entry, err));
    Bytes stored = store_entry_value(entry);
    if (stored.data != NULL && !wire_get_signed(&stored, &subscribe->saved_version))
        return join_store_damaged(&subscribe->base, err);
    subscribe->version = clock_wall_ms() * VERSIONS_PER_MS;
    if (subscribe->version < subscribe->saved_version)
        subscribe->version = subscribe->saved_version;
    return STATUS_OK;
}

static Status subscribe_seal(Operator *op, Seal *seal, Error *err)
{
    (void)seal;
    Subscribe *subscribe = (Subscribe *)op;
    if (subscribe->version == subscribe->saved_version)
        return STATUS_OK;
    StoreEntry *entry;
    TRY(find_version(subscribe, &entry, err));
    subscribe->encoded.length = 0;
    wire_put_signed(&subscribe->encoded, subscribe->version);
    store_write(subscribe->store, entry, buffer_bytes(&subscribe->encoded));
    subscribe->saved_version = subscribe->version;
    return STATUS_OK;
}

/* Only an update carries more of the row than its key. */
static Status send_message(Subscribe *subscribe, const Value *foreign_key,
                           SubscriptionAction action, const Row *row, Error *err)
{
    memcpy(subscribe->columns, foreign_key, subscribe->foreign_key.count * sizeof(Value));
    Value *columns = subscribe->columns + subscribe->foreign_key.count;
    columns[SUBSCRIPTION_VERSION] = value_integer(subscribe->version);
    columns[SUBSCRIPTION_ACTION] = value_integer(action);
    size_t count = subscribe->base.node->inputs[0]->schema.count;
    for (size_t i = 0; i < count; i++) {
        bool carried = action == ACTION_UPDATE || i < subscribe->primary_key.count;
        columns[SUBSCRIPTION_COLUMN_COUNT + i] = carried ? row->columns[i] : VALUE_NULL;
    }
    Row message = {.columns = subscribe->columns, .timestamp_ms = row->timestamp_ms};
    return operator_push(subscribe->base.next, &message, err);
}

/* Sends a last message to the foreign key that the row had, if it had one. */
static Status leave(Subscribe *subscribe, Bytes stored, SubscriptionAction action, const Row *row,
                    Error *err)
{
    if (stored.data == NULL)
        return STATUS_OK;
    if (!binary_key_decode(&stored, subscribe->foreign_key, &subscribe->base.context->scratch,
                           subscribe->former_values))
        return join_store_damaged(&subscribe->base, err);
    return send_message(subscribe, subscribe->former_values, action, row, err);
}

static Status subscribe_push(Operator *op, const Row *row, Error *err)
{
    Subscribe *subscribe = (Subscribe *)op;
    if (subscribe->version == 0)
        TRY(load_version(subscribe, err));
    subscribe->version++;

    Buffer *encoded = &subscribe->encoded;
    encoded->length = 0;
    buffer_append_byte(encoded, ENTRY_FOREIGN_KEY);
    binary_key_encode(encoded, subscribe->primary_key, row->columns);
    StoreEntry *entry;
    TRY(store_find(subscribe->store, buffer_bytes(encoded), &entry, err));
    Bytes stored = store_entry_value(entry);
    if (row->no_value) {
        TRY(leave(subscribe, stored, ACTION_DELETE, row, err));
        store_write(subscribe->store, entry, BYTES_ABSENT);
        return STATUS_OK;
    }

    operator_evaluate_list(op, &subscribe->foreign_values, row->columns);
    const Value *foreign_key = subscribe->foreign_values.values;
    encoded->length = 0;
    binary_key_encode(encoded, subscribe->foreign_key, foreign_key);
    if (!bytes_equal(stored, buffer_bytes(encoded))) {
        TRY(leave(subscribe, stored, ACTION_WITHDRAW, row, err));
        store_write(subscribe->store, entry, buffer_bytes(encoded));
    }
    return send_message(subscribe, foreign_key, ACTION_UPDATE, row, err);
}

static void subscribe_close(Operator *op)
{
    buffer_free(&((Subscribe *)op)->encoded);
}

Operator *subscribe_new(const PlanNode *node, Store *store, Operator *next,
                        OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = subscribe_push,
        .seal = subscribe_seal,
        .close = subscribe_close,
    };
    Subscribe *subscribe = OPERATOR_NEW(Subscribe, &ops, node, next, context);
    subscribe->store = store;
    size_t count = node->subscribe.column_count;
    subscribe->foreign_key = (Schema){node->schema.columns, count};
    subscribe->foreign_values =
        eval_list_compile(node->subscribe.foreign_key, count, &context->arena);
    subscribe->former_values = ARENA_ARRAY(&context->arena, Value, count);
    subscribe->primary_key = schema_part(node->inputs[0]->schema, COLUMN_KEY);
    subscribe->columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    subscribe->base.wants_previous = false;
    return &subscribe->base;
}
