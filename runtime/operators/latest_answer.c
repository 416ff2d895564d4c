/* latest_answer.c: the last step of a foreign-key join. Its store has the latest version that it
 * has seen for each key. A deleted key keeps its entry, since an answer from a partition that the
 * row once subscribed to may still be on its way. */
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/foreign_key_join.h"
#include "runtime/operators/join_row.h"

typedef struct LatestAnswer {
    Operator base;
    Store *store;
    Schema key;
    Value *deleted_columns;
    Buffer entry_key;
    Buffer entry_value;
} LatestAnswer;

/* What is known of a left row. */
typedef struct Known {
    int64_t version;
    uint64_t exists;
} Known;

static void remember(LatestAnswer *latest, StoreEntry *entry, Known known)
{
    latest->entry_value.length = 0;
    wire_put_signed(&latest->entry_value, known.version);
    wire_put_varint(&latest->entry_value, known.exists);
    store_write(latest->store, entry, buffer_bytes(&latest->entry_value));
}

static Status latest_push(Operator *op, const Row *row, Error *err)
{
    LatestAnswer *latest = (LatestAnswer *)op;
    const Value *subscription = row->columns + op->node->latest_answer.subscription_start;
    int64_t version = subscription[SUBSCRIPTION_VERSION].integer;
    int64_t action = subscription[SUBSCRIPTION_ACTION].integer;

    latest->entry_key.length = 0;
    binary_key_encode(&latest->entry_key, latest->key, row->columns);
    StoreEntry *entry;
    TRY(store_find(latest->store, buffer_bytes(&latest->entry_key), &entry, err));
    Bytes stored = store_entry_value(entry);
    Known known = {0};
    if (stored.data != NULL &&
        !(wire_get_signed(&stored, &known.version) && wire_get_varint(&stored, &known.exists)))
        return join_store_damaged(op, err);
    if (version < known.version)
        return STATUS_OK;
    if (version > known.version)
        remember(latest, entry, (Known){version, action != ACTION_DELETE});

    if (action == ACTION_UPDATE)
        return operator_push(op->next, row, err);
    if (action == ACTION_NO_MATCH && !known.exists)
        return STATUS_OK;
    memcpy(latest->deleted_columns, row->columns, latest->key.count * sizeof(Value));
    Row deletion = {
        .columns = latest->deleted_columns, .timestamp_ms = row->timestamp_ms, .no_value = true};
    return operator_push(op->next, &deletion, err);
}

static void latest_close(Operator *op)
{
    LatestAnswer *latest = (LatestAnswer *)op;
    buffer_free(&latest->entry_key);
    buffer_free(&latest->entry_value);
}

Operator *latest_answer_new(const PlanNode *node, Store *store, Operator *next,
                            OperatorContext *context)
{
    static const OperatorOps ops = {.push = latest_push, .close = latest_close};
    LatestAnswer *latest = OPERATOR_NEW(LatestAnswer, &ops, node, next, context);
    latest->store = store;
    latest->key = schema_part(node->schema, COLUMN_KEY);
    latest->deleted_columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    latest->base.wants_previous = false;
    return &latest->base;
}
