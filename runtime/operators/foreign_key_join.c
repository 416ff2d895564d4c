/* foreign_key_join.c: the middle step of a foreign-key join, in the right table's partition. Its
 * store has each subscription under its foreign key and then its primary key, so that a right row's
 * subscribers lie together. */
#include "runtime/operators/foreign_key_join.h"

#include "runtime/formats/binary.h"
#include "runtime/operators/join_row.h"
#include "runtime/operators/join_walk.h"

/* Follows the foreign key, in a stored key and in the bound that is above all its subscribers. */
enum {
    BEFORE_SUBSCRIBER = 0,
    AFTER_SUBSCRIBERS = 1,
};

typedef struct ForeignKeyJoin {
    Operator base;
    Store *store;
    StoredTable *table;
    Schema primary_key;
    Schema payload; /* A subscription's columns after the foreign key. */
    JoinRow row;
    Value *subscription; /* The SubscriptionColumns of that row. */
    const Row *change;   /* Of the right row, while its subscribers are answered. */
    Buffer encoded;
    JoinWalk walk;
} ForeignKeyJoin;

static void start_key(const ForeignKeyJoin *join, Buffer *out, const Value *foreign_key, char next)
{
    out->length = 0;
    binary_key_encode(out, join->table->key, foreign_key);
    buffer_append_byte(out, next);
}

/* Both sides of the row are filled. */
static Status answer(ForeignKeyJoin *join, JoinMatch match, Error *err)
{
    Value *subscription = join->subscription;
    bool is_update = subscription[SUBSCRIPTION_ACTION].integer == ACTION_UPDATE;
    join_row_set_key(&join->row, subscription + SUBSCRIPTION_COLUMN_COUNT);
    if (is_update && !(match.found && join_row_passes(&join->row, &join->base))) {
        join_row_clear_side(&join->row, JOIN_RIGHT);
        if (!join->base.node->join.keeps_unmatched[JOIN_LEFT])
            subscription[SUBSCRIPTION_ACTION] = value_integer(ACTION_NO_MATCH);
    }
    Row row = {.columns = join->row.columns, .timestamp_ms = match.timestamp_ms};
    return operator_push(join->base.next, &row, err);
}

static Status store_subscription(ForeignKeyJoin *join, const Value *columns, Error *err)
{
    Buffer *encoded = &join->encoded;
    const Value *subscription = columns + join->table->key.count;
    start_key(join, encoded, columns, BEFORE_SUBSCRIBER);
    binary_key_encode(encoded, join->primary_key, subscription + SUBSCRIPTION_COLUMN_COUNT);
    StoreEntry *entry;
    TRY(store_find(join->store, buffer_bytes(encoded), &entry, err));
    Bytes value = BYTES_ABSENT;
    if (subscription[SUBSCRIPTION_ACTION].integer == ACTION_UPDATE) {
        encoded->length = 0;
        binary_row_encode(encoded, join->payload, subscription);
        value = buffer_bytes(encoded);
    }
    store_write(join->store, entry, value);
    return STATUS_OK;
}

static Status push_subscription(Operator *op, const Row *row, Error *err)
{
    ForeignKeyJoin *join = (ForeignKeyJoin *)op;
    size_t key_count = join->table->key.count;
    if (row_has_whole_key(row, key_count))
        TRY(store_subscription(join, row->columns, err));
    if (row->columns[key_count + SUBSCRIPTION_ACTION].integer == ACTION_WITHDRAW)
        return STATUS_OK;
    JoinMatch match;
    TRY(join_row_look_up(&join->row, JOIN_RIGHT, join->table, row, &match, err));
    join_row_set_side(&join->row, JOIN_LEFT, row->columns);
    return answer(join, match, err);
}

static Status answer_subscriber(Operator *op, Bytes key, Bytes value, Error *err)
{
    (void)key;
    ForeignKeyJoin *join = (ForeignKeyJoin *)op;
    if (!binary_row_decode(&value, join->payload, &op->context->scratch, join->subscription))
        return join_store_damaged(op, err);
    const Row *change = join->change;
    if (change->no_value)
        join_row_clear_side(&join->row, JOIN_RIGHT);
    else
        join_row_set_side(&join->row, JOIN_RIGHT, change->columns);
    return answer(join, (JoinMatch){!change->no_value, change->timestamp_ms}, err);
}

static Status push_right(Operator *port, const Row *row, Error *err)
{
    ForeignKeyJoin *join = (ForeignKeyJoin *)port->next;
    TRY(operator_push(&join->table->base, row, err));
    join->change = row;
    memcpy(join->row.sides[JOIN_LEFT], row->columns, join->table->key.count * sizeof(Value));
    start_key(join, &join->walk.from, row->columns, BEFORE_SUBSCRIBER);
    start_key(join, &join->walk.to, row->columns, AFTER_SUBSCRIBERS);
    size_t count;
    return join_walk(&join->walk, join->store, &join->base, answer_subscriber, SIZE_MAX, &count,
                     err);
}

static void join_close(Operator *op)
{
    ForeignKeyJoin *join = (ForeignKeyJoin *)op;
    buffer_free(&join->encoded);
    join_walk_free(&join->walk);
}

JoinPorts foreign_key_join_new(const PlanNode *node, Store *store, StoredTable *right,
                               Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = push_subscription, .close = join_close};
    static const OperatorOps right_ops = {.push = push_right};
    ForeignKeyJoin *join = OPERATOR_NEW(ForeignKeyJoin, &ops, node, next, context);
    Schema subscription = node->inputs[JOIN_LEFT]->schema;
    join->store = store;
    join->table = right;
    join->primary_key = schema_part(node->schema, COLUMN_KEY);
    join->payload =
        (Schema){subscription.columns + right->key.count, subscription.count - right->key.count};
    join->row = join_row_new(node, &context->arena);
    join->subscription = join->row.sides[JOIN_LEFT] + right->key.count;
    return join_ports_new(&join->base, &right_ops);
}
