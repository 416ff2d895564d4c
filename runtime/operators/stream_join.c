/* stream_join.c: pairs the rows of two streams that have the same key and are close in time.
 *
 * Beside the clock, its store has two kinds of entry, told apart by their first byte:
 *
 *   row:     segment, side, window, key, timestamp, sequence -> the columns after the key
 *   waiting: end of the row's window, sequence -> the key of a row that has no match so far
 *
 * A segment is a span of time at least as long as the join's window. So a row finds its matches
 * with one or two seeks, and old rows lie together and leave without an index. */
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/join_row.h"
#include "runtime/operators/join_walk.h"

enum {
    ENTRY_ROW = 'r',
    ENTRY_WAITING = 'w',
};

enum {
    SEGMENTS_PER_RETENTION = 8,
    /* Bounds the size of one commit when a segment with very many rows expires. */
    MOST_EXPIRIES_PER_SEAL = 100000,
};

/* Tells apart the rows of one key and side. Times are unsigned, so that adding a window to a
 * timestamp cannot overflow. */
typedef struct Arrival {
    uint64_t timestamp_ms;
    uint64_t sequence;
} Arrival;

typedef struct StreamJoin {
    Operator base;
    Store *store;
    Schema key;
    Schema payloads[JOIN_SIDE_COUNT];
    uint64_t reach_ms[JOIN_SIDE_COUNT]; /* How much later a match for this side's row may be. */
    bool waits[JOIN_SIDE_COUNT];        /* Its unmatched rows are emitted as their windows close. */
    uint64_t grace_ms;
    uint64_t retention_ms;
    uint64_t segment_ms;

    JoinClock clock;
    bool inputs_ended;
    uint64_t closed_before_ms; /* No row waits for a window that ends before this. */
    uint64_t first_segment;    /* Those before it are empty. */

    JoinRow row;
    const Row *probe; /* The row in hand, while it looks for matches. */
    JoinSide probe_side;
    bool probe_matched;
    Buffer identity; /* Its window and key, encoded. */
    Buffer row_key;  /* Its key in the store. */
    Buffer entry_key;
    Buffer entry_value;
    JoinWalk walk;
} StreamJoin;

/* Time */

static uint64_t earlier_by(int64_t time_ms, uint64_t duration_ms)
{
    return time_ms > 0 && (uint64_t)time_ms > duration_ms ? (uint64_t)time_ms - duration_ms : 0;
}

static uint64_t oldest_retained_ms(const StreamJoin *join)
{
    return earlier_by(join->clock.time.now_ms, join->retention_ms);
}

/* Windows that end before this are closed. */
static uint64_t first_open_ms(const StreamJoin *join)
{
    return join->inputs_ended ? UINT64_MAX : earlier_by(join->clock.time.now_ms, join->grace_ms);
}

/* Entries */

static void start_key(Buffer *out, char kind, uint64_t position)
{
    out->length = 0;
    buffer_append_byte(out, kind);
    wire_put_u64(out, position);
}

/* As in Kafka Streams, windows of a fixed size are equal if they start together. */
static void encode_identity(StreamJoin *join, const Row *row)
{
    const PlanNode *node = join->base.node;
    join->identity.length = 0;
    if (node->windowed) {
        bool has_size = node->join.key_window_size_ms > 0;
        stored_window_encode(&join->identity,
                             (Window){row->window.start_ms, has_size ? 0 : row->window.end_ms});
    }
    binary_key_encode(&join->identity, join->key, row->columns);
}

/* The key of a row with the identity in hand, up to its sequence. */
static void start_row_key(const StreamJoin *join, Buffer *out, uint64_t segment, JoinSide side,
                          uint64_t timestamp_ms)
{
    start_key(out, ENTRY_ROW, segment);
    buffer_append_byte(out, (char)side);
    buffer_append_bytes(out, buffer_bytes(&join->identity));
    wire_put_u64(out, timestamp_ms);
}

static bool decode_arrival(Bytes row_key, Arrival *arrival)
{
    if (row_key.length < sizeof *arrival)
        return false;
    Bytes tail = bytes_after(row_key, row_key.length - sizeof *arrival);
    return wire_get_u64(&tail, &arrival->timestamp_ms) && wire_get_u64(&tail, &arrival->sequence);
}

/* Fills a side from its stored value and the key that the joined row has. */
static bool decode_side(StreamJoin *join, JoinSide side, Bytes value)
{
    Value *columns = join->row.sides[side];
    memcpy(columns, join->row.columns, join->key.count * sizeof(Value));
    return binary_row_decode(&value, join->payloads[side], &join->base.context->scratch,
                             columns + join->key.count);
}

static Status delete_entry(Operator *op, Bytes key, Bytes value, Error *err)
{
    (void)value;
    Store *store = ((StreamJoin *)op)->store;
    StoreEntry *entry;
    TRY(store_find(store, key, &entry, err));
    if (store_entry_value(entry).data != NULL)
        store_write(store, entry, BYTES_ABSENT);
    return STATUS_OK;
}

static Bytes waiting_key(StreamJoin *join, JoinSide side, Arrival arrival)
{
    start_key(&join->entry_key, ENTRY_WAITING, arrival.timestamp_ms + join->reach_ms[side]);
    wire_put_u64(&join->entry_key, arrival.sequence);
    return buffer_bytes(&join->entry_key);
}

static void encode_row_key(StreamJoin *join, JoinSide side, Arrival arrival)
{
    start_row_key(join, &join->row_key, arrival.timestamp_ms / join->segment_ms, side,
                  arrival.timestamp_ms);
    wire_put_u64(&join->row_key, arrival.sequence);
}

static Status keep_row(StreamJoin *join, JoinSide side, const Row *row, Arrival arrival, bool waits,
                       Error *err)
{
    join->entry_value.length = 0;
    binary_row_encode(&join->entry_value, join->payloads[side], row->columns + join->key.count);
    /* At least once, a replay may find this very row there already, and writes it again. */
    StoreEntry *kept;
    TRY(store_find_new(join->store, buffer_bytes(&join->row_key), &kept, err));
    store_write(join->store, kept, buffer_bytes(&join->entry_value));
    if (!waits)
        return STATUS_OK;
    StoreEntry *waiting;
    TRY(store_find(join->store, waiting_key(join, side, arrival), &waiting, err));
    store_write(join->store, waiting, store_entry_key(kept));
    return STATUS_OK;
}

/* Results */

static Row joined_row(const StreamJoin *join, Row row)
{
    int64_t size_ms = join->base.node->join.key_window_size_ms;
    if (size_ms > 0 && __builtin_add_overflow(row.window.start_ms, size_ms, &row.window.end_ms))
        row.window.end_ms = INT64_MAX;
    row.columns = join->row.columns;
    return row;
}

static Status emit(StreamJoin *join, Row row, Error *err)
{
    Row joined = joined_row(join, row);
    return operator_push(join->base.next, &joined, err);
}

static Status emit_unmatched(StreamJoin *join, JoinSide side, Row row, Error *err)
{
    join_row_clear_side(&join->row, join_other_side(side));
    return emit(join, row, err);
}

static Status emit_stored_unmatched(StreamJoin *join, Bytes key, Bytes value, Error *err)
{
    const size_t side_at = 1 + sizeof(uint64_t);
    TRY(fault_check(join->base.context, err));
    Arrival arrival;
    if (!decode_arrival(key, &arrival))
        return join_store_damaged(&join->base, err);
    JoinSide side = key.data[side_at] == JOIN_LEFT ? JOIN_LEFT : JOIN_RIGHT;
    Bytes identity = bytes_after(key, side_at + 1);
    Row row = {.timestamp_ms = (int64_t)arrival.timestamp_ms};
    if ((join->base.node->windowed && !stored_window_decode(&identity, &row.window)) ||
        !binary_key_decode(&identity, join->key, &join->base.context->scratch, join->row.columns) ||
        !decode_side(join, side, value))
        return join_store_damaged(&join->base, err);
    join_row_clear_side(&join->row, join_other_side(side));
    Row joined = joined_row(join, row);
    return operator_emit_stored(&join->base, &joined, err);
}

static Status close_window(Operator *op, Bytes key, Bytes row_key, Error *err)
{
    StreamJoin *join = (StreamJoin *)op;
    StoreEntry *kept;
    TRY(store_find(join->store, row_key, &kept, err));
    /* At least once, a crash can cut a commit's changelog short. The row is then replayed. */
    if (store_entry_value(kept).data != NULL)
        TRY(emit_stored_unmatched(join, row_key, store_entry_value(kept), err));
    return delete_entry(op, key, row_key, err);
}

/* Closes the windows that time has passed. */
static Status join_advance(Operator *op, Error *err)
{
    StreamJoin *join = (StreamJoin *)op;
    TRY(join_clock_advance(&join->clock, err));
    uint64_t closed_before_ms = first_open_ms(join);
    bool any_wait = join->waits[JOIN_LEFT] || join->waits[JOIN_RIGHT];
    if (!any_wait || closed_before_ms <= join->closed_before_ms)
        return STATUS_OK;
    start_key(&join->walk.from, ENTRY_WAITING, join->closed_before_ms);
    start_key(&join->walk.to, ENTRY_WAITING, closed_before_ms);
    join->closed_before_ms = closed_before_ms;

    OperatorContext *context = op->context;
    const Origin *in_hand = context->origin;
    context->origin = NULL;
    size_t count;
    Status status = join_walk(&join->walk, join->store, op, close_window, SIZE_MAX, &count, err);
    context->origin = in_hand;
    return status;
}

static Status emit_match(Operator *op, Bytes key, Bytes value, Error *err)
{
    StreamJoin *join = (StreamJoin *)op;
    JoinSide side = join_other_side(join->probe_side);
    Arrival arrival;
    if (!decode_arrival(key, &arrival) || !decode_side(join, side, value))
        return join_store_damaged(op, err);
    if (!join_row_passes(&join->row, op))
        return STATUS_OK;
    join->probe_matched = true;
    if (join->waits[side])
        TRY(delete_entry(op, waiting_key(join, side, arrival), BYTES_ABSENT, err));
    Row joined = *join->probe;
    if ((int64_t)arrival.timestamp_ms > joined.timestamp_ms)
        joined.timestamp_ms = (int64_t)arrival.timestamp_ms;
    return emit(join, joined, err);
}

static Status emit_matches(StreamJoin *join, JoinSide side, const Row *row, bool *matched,
                           Error *err)
{
    JoinSide other = join_other_side(side);
    uint64_t first_ms = earlier_by(row->timestamp_ms, join->reach_ms[other]);
    uint64_t last_ms = (uint64_t)row->timestamp_ms + join->reach_ms[side];
    if (first_ms < oldest_retained_ms(join))
        first_ms = oldest_retained_ms(join);
    if (last_ms > (uint64_t)join->clock.latest_row_ms)
        last_ms = (uint64_t)join->clock.latest_row_ms;
    join->probe = row;
    join->probe_side = side;
    join->probe_matched = false;
    for (uint64_t segment = first_ms / join->segment_ms;
         first_ms <= last_ms && segment <= last_ms / join->segment_ms; segment++) {
        start_row_key(join, &join->walk.from, segment, other, first_ms);
        start_row_key(join, &join->walk.to, segment, other, last_ms + 1);
        size_t count;
        TRY(join_walk(&join->walk, join->store, &join->base, emit_match, SIZE_MAX, &count, err));
    }
    *matched = join->probe_matched;
    return STATUS_OK;
}

static Status push_side(StreamJoin *join, JoinSide side, const Row *row, Error *err)
{
    if (row->no_value)
        return STATUS_OK;
    bool keeps_unmatched = join->base.node->join.keeps_unmatched[side];
    bool has_key = row_has_whole_key(row, join->key.count);
    if (has_key) {
        TRY(join_clock_advance(&join->clock, err));
        join_clock_observe(&join->clock, row->timestamp_ms);
        TRY(join_advance(&join->base, err));
    }
    join_row_set_key(&join->row, row->columns);
    join_row_set_side(&join->row, side, row->columns);
    if (!has_key)
        return keeps_unmatched ? emit_unmatched(join, side, *row, err) : STATUS_OK;

    bool matched;
    encode_identity(join, row);
    uint64_t timestamp_ms = (uint64_t)row->timestamp_ms;
    Arrival arrival = {timestamp_ms, join->clock.sequence};
    encode_row_key(join, side, arrival);
    store_prefetch(join->store, buffer_bytes(&join->row_key));
    TRY(emit_matches(join, side, row, &matched, err));
    bool is_open = timestamp_ms + join->reach_ms[side] >= first_open_ms(join);
    bool waits = !matched && join->waits[side] && is_open;
    join->base.context->counters.late_rows += !is_open;
    if (timestamp_ms >= oldest_retained_ms(join))
        TRY(keep_row(join, side, row, arrival, waits, err));
    if (matched || waits || !keeps_unmatched)
        return STATUS_OK;
    return emit_unmatched(join, side, *row, err);
}

static Status push_left(Operator *op, const Row *row, Error *err)
{
    return push_side((StreamJoin *)op, JOIN_LEFT, row, err);
}

static Status push_right(Operator *port, const Row *row, Error *err)
{
    return push_side((StreamJoin *)port->next, JOIN_RIGHT, row, err);
}

/* Deletes the segments that are past retention, and asks for another seal if many rows remain. */
static Status expire(StreamJoin *join, Seal *seal, Error *err)
{
    uint64_t first_segment =
        earlier_by(join->clock.committed.now_ms, join->retention_ms) / join->segment_ms;
    if (first_segment <= join->first_segment)
        return STATUS_OK;
    start_key(&join->walk.from, ENTRY_ROW, join->first_segment);
    start_key(&join->walk.to, ENTRY_ROW, first_segment);
    size_t count;
    TRY(join_walk(&join->walk, join->store, &join->base, delete_entry, MOST_EXPIRIES_PER_SEAL,
                  &count, err));
    if (count < MOST_EXPIRIES_PER_SEAL)
        join->first_segment = first_segment;
    else
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}

static Status join_seal(Operator *op, Seal *seal, Error *err)
{
    StreamJoin *join = (StreamJoin *)op;
    join->inputs_ended = seal->inputs_ended;
    TRY(join_advance(op, err));
    TRY(expire(join, seal, err));
    return join_clock_seal(&join->clock, seal, err);
}

static void join_close(Operator *op)
{
    StreamJoin *join = (StreamJoin *)op;
    buffer_free(&join->identity);
    buffer_free(&join->row_key);
    buffer_free(&join->entry_key);
    buffer_free(&join->entry_value);
    join_walk_free(&join->walk);
}

static void set_durations(StreamJoin *join, const PlanWithin *within)
{
    join->reach_ms[JOIN_LEFT] = (uint64_t)within->after_ms;
    join->reach_ms[JOIN_RIGHT] = (uint64_t)within->before_ms;
    uint64_t span_ms = join->reach_ms[JOIN_LEFT] + join->reach_ms[JOIN_RIGHT];
    join->grace_ms = (uint64_t)within->grace_ms;
    join->retention_ms = span_ms + join->grace_ms;
    join->segment_ms = join->retention_ms / SEGMENTS_PER_RETENTION;
    if (join->segment_ms <= span_ms)
        join->segment_ms = span_ms + 1;
}

JoinPorts stream_join_new(const PlanNode *node, Store *store, InputProgress progress,
                          Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = push_left,
        .advance = join_advance,
        .seal = join_seal,
        .close = join_close,
    };
    static const OperatorOps right_ops = {.push = push_right};
    StreamJoin *join = OPERATOR_NEW(StreamJoin, &ops, node, next, context);
    join->store = store;
    join->key = schema_part(node->schema, COLUMN_KEY);
    join->clock = join_clock_new(&join->base, store, progress);
    join->inputs_ended = context->finished;
    join->row = join_row_new(node, &context->arena);
    OPERATOR_UNDOABLE(context, join->clock);
    OPERATOR_UNDOABLE(context, join->closed_before_ms);
    set_durations(join, &node->join.within);
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        Schema input = node->inputs[side]->schema;
        join->payloads[side] =
            (Schema){input.columns + join->key.count, input.count - join->key.count};
        join->waits[side] = node->join.keeps_unmatched[side] && !node->join.within.eager;
    }
    return join_ports_new(&join->base, &right_ops);
}
