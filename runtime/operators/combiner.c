/* combiner.c: while its task has a backlog, folds the rows of a group into one partial row before
 * they cross a repartition. The aggregate on the other side merges that in.
 *
 * Combining makes no row late. Rows are combined only if they lie in the same windows, and none of
 * those has closed by this task's time. That time reaches the aggregate only after they have. */
#include "base/check.h"
#include "base/saturating.h"
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/aggregate_calls.h"
#include "runtime/operators/group_table.h"
#include "runtime/operators/operators.h"
#include "runtime/operators/window_keeper.h"

/* When combining has saved little, some rows pass as they are, and twice as many each time. */
enum {
    SHORTEST_REST_ROWS = 256,
    LONGEST_REST_ROWS = 1 << 20,
};

enum {
    QUEUE_ROWS = 32
};

/* Rows wait to be added a few at a time, since their groups are seldom in the CPU's cache. */
typedef struct QueuedRow {
    size_t key_end;
    int64_t timestamp_ms;
    Origin origin;
    EvalList arguments;
} QueuedRow;

/* The stretch of time whose rows all lie in the same windows. */
typedef struct Pane {
    Window span;
    int64_t closes_ms; /* The stream time at which the first of those closes. */
} Pane;

typedef struct Combiner {
    Operator base;
    const PlanWindow *window;
    Schema key;
    AggregateCalls calls;
    bool has_decimals;
    int64_t pane_ms; /* 0 unless windows are tumbling or hopping. */
    Pane pane;       /* Of the latest row. */

    StepClock *clock;   /* The repartition's, which is kept from the rows that are held. */
    int64_t highest_ms; /* Of those rows. */
    GroupTable groups;  /* By pane, if there are any, and key. */
    size_t held_rows;
    size_t sent_groups;
    size_t rest_rows;
    size_t rest_rows_left;

    QueuedRow queue[QUEUE_ROWS];
    size_t queue_count;
    Buffer queued_keys;
    Value *columns;
    Arena scratch;
} Combiner;

/* Leaves the group with no rows. */
static Status send_group(Combiner *combiner, Group *group, Error *err)
{
    size_t pane_bytes = combiner->pane_ms > 0 ? sizeof(uint64_t) : 0;
    Bytes key = bytes_after(group_key(&combiner->groups, group), pane_bytes);
    arena_reset(&combiner->scratch);
    CHECK(binary_key_decode(&key, combiner->key, &combiner->scratch, combiner->columns));
    memcpy(combiner->columns + combiner->key.count, group->state,
           combiner->groups.state_count * sizeof(Value));
    Row partial = {
        .columns = combiner->columns,
        .timestamp_ms = group->span.end_ms,
        .window = group->span,
        .combined_rows = group->row_count,
    };
    OperatorContext *context = combiner->base.context;
    context->counters.combined_rows += group->row_count - 1;
    combiner->sent_groups++;
    group->row_count = 0;

    const Origin *in_hand = context->origin;
    context->origin = &group->origin;
    Status status = operator_push(combiner->base.next, &partial, err);
    context->origin = in_hand;
    return status;
}

static bool is_other_session(const Combiner *combiner, const Group *group, int64_t timestamp_ms)
{
    int64_t gap_ms = combiner->window->size_ms;
    return combiner->window->kind == WINDOW_SESSION &&
           (timestamp_ms - group->span.end_ms > gap_ms ||
            group->span.start_ms - timestamp_ms > gap_ms);
}

/* A DECIMAL past 64 bits points into memory that lasts only as long as the row in hand. */
static bool borrow_from_row(const Combiner *combiner, const Value *values, size_t count)
{
    for (size_t i = 0; combiner->has_decimals && i < count; i++) {
        if (values[i].length > 0)
            return true;
    }
    return false;
}

static Status add_to_group(Combiner *combiner, Group *group, const QueuedRow *row, Error *err)
{
    int64_t timestamp_ms = row->timestamp_ms;
    if (group->row_count > 0 && is_other_session(combiner, group, timestamp_ms))
        TRY(send_group(combiner, group, err));
    if (group->row_count++ == 0) {
        aggregate_calls_start(&combiner->calls, group->state);
        group->span = (Window){timestamp_ms, timestamp_ms};
    }
    group->span.start_ms =
        timestamp_ms < group->span.start_ms ? timestamp_ms : group->span.start_ms;
    group->span.end_ms = timestamp_ms > group->span.end_ms ? timestamp_ms : group->span.end_ms;
    group->origin = row->origin;
    aggregate_calls_add(&combiner->calls, group->state, row->arguments.values);
    if (group->row_count == UINT32_MAX ||
        borrow_from_row(combiner, group->state, combiner->groups.state_count))
        return send_group(combiner, group, err);
    return STATUS_OK;
}

static Bytes queued_key(const Combiner *combiner, size_t index)
{
    size_t start = index > 0 ? combiner->queue[index - 1].key_end : 0;
    return (Bytes){combiner->queued_keys.data + start, combiner->queue[index].key_end - start};
}

static Status empty_queue(Combiner *combiner, Error *err)
{
    GroupTable *groups = &combiner->groups;
    uint32_t hashes[QUEUE_ROWS];
    size_t count = combiner->queue_count;
    combiner->queue_count = 0;
    for (size_t i = 0; i < count; i++)
        hashes[i] = group_table_begin_lookup(groups, queued_key(combiner, i));
    for (size_t i = 0; i < count; i++)
        group_table_prefetch(groups, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        Group *group = group_table_find(groups, queued_key(combiner, i), hashes[i]);
        TRY(add_to_group(combiner, group, &combiner->queue[i], err));
    }
    combiner->queued_keys.length = 0;
    return STATUS_OK;
}

static void rest_unless_it_paid(Combiner *combiner)
{
    if (combiner->sent_groups <= combiner->held_rows / 3 * 2) {
        combiner->rest_rows = 0;
        return;
    }
    size_t tried_rows =
        combiner->held_rows > combiner->rest_rows ? combiner->held_rows : combiner->rest_rows;
    size_t rows = 2 * tried_rows + SHORTEST_REST_ROWS;
    combiner->rest_rows = rows < LONGEST_REST_ROWS ? rows : LONGEST_REST_ROWS;
    combiner->rest_rows_left = combiner->rest_rows;
}

static Status send_all(Combiner *combiner, Error *err)
{
    if (combiner->held_rows == 0)
        return STATUS_OK;
    TRY(empty_queue(combiner, err));
    for (Group *group = NULL; (group = group_table_next(&combiner->groups, group)) != NULL;) {
        if (group->row_count > 0)
            TRY(send_group(combiner, group, err));
    }
    stream_time_observe(&combiner->clock->time, combiner->highest_ms);
    rest_unless_it_paid(combiner);
    group_table_clear(&combiner->groups);
    combiner->held_rows = 0;
    combiner->sent_groups = 0;
    return STATUS_OK;
}

static Status pass_on(Combiner *combiner, const Row *row, Error *err)
{
    TRY(send_all(combiner, err));
    return operator_push(combiner->base.next, row, err);
}

static void enter_pane(Combiner *combiner, int64_t timestamp_ms)
{
    int64_t start_ms = timestamp_ms - timestamp_ms % combiner->pane_ms;
    Window first = window_first(combiner->window, timestamp_ms);
    combiner->pane = (Pane){{start_ms, saturating_add(start_ms, combiner->pane_ms)},
                            saturating_add(first.end_ms, combiner->window->grace_ms)};
}

/* A row within a session's grace can reach no session that has closed. */
static bool may_be_late(Combiner *combiner, int64_t timestamp_ms)
{
    if (combiner->window->kind == WINDOW_NONE)
        return false;
    int64_t time_ms = combiner->clock->time.highest_ms;
    if (combiner->highest_ms > time_ms)
        time_ms = combiner->highest_ms;
    if (combiner->window->kind == WINDOW_SESSION)
        return saturating_add(timestamp_ms, combiner->window->grace_ms) < time_ms;
    if (timestamp_ms < combiner->pane.span.start_ms || timestamp_ms >= combiner->pane.span.end_ms)
        enter_pane(combiner, timestamp_ms);
    return combiner->pane.closes_ms <= time_ms;
}

static Status hold(Combiner *combiner, const Row *row, Error *err)
{
    if (combiner->queue_count == 0 && !group_table_make_room(&combiner->groups, QUEUE_ROWS))
        return pass_on(combiner, row, err);
    Buffer *keys = &combiner->queued_keys;
    size_t key_start = keys->length;
    if (combiner->pane_ms > 0)
        wire_put_u64(keys, (uint64_t)combiner->pane.span.start_ms);
    binary_key_encode(keys, combiner->key, row->columns);
    if (keys->length - key_start > GROUP_KEY_MAX_BYTES) {
        keys->length = key_start;
        return pass_on(combiner, row, err);
    }

    QueuedRow *queued = &combiner->queue[combiner->queue_count++];
    queued->key_end = keys->length;
    queued->timestamp_ms = row->timestamp_ms;
    queued->origin = operator_origin(combiner->base.context);
    operator_evaluate_list(&combiner->base, &queued->arguments, row->columns);
    if (row->timestamp_ms > combiner->highest_ms)
        combiner->highest_ms = row->timestamp_ms;
    combiner->held_rows++;
    if (combiner->queue_count == QUEUE_ROWS ||
        borrow_from_row(combiner, queued->arguments.values, queued->arguments.count))
        return empty_queue(combiner, err);
    return STATUS_OK;
}

static Status combiner_push(Operator *op, const Row *row, Error *err)
{
    Combiner *combiner = (Combiner *)op;
    if (combiner->rest_rows_left > 0) {
        combiner->rest_rows_left--;
        return operator_push(op->next, row, err);
    }
    if (row->no_value || !row_has_whole_key(row, combiner->key.count))
        return STATUS_OK;
    if (!op->context->has_backlog || !op->context->thin_table_updates ||
        may_be_late(combiner, row->timestamp_ms))
        return pass_on(combiner, row, err);
    return hold(combiner, row, err);
}

static Status combiner_end_turn(Operator *op, Error *err)
{
    Combiner *combiner = (Combiner *)op;
    if (op->context->has_backlog)
        return STATUS_OK;
    TRY(send_all(combiner, err));
    group_table_free(&combiner->groups);
    return STATUS_OK;
}

static Status combiner_seal(Operator *op, Seal *seal, Error *err)
{
    Combiner *combiner = (Combiner *)op;
    bool was_unused = combiner->held_rows == 0;
    TRY(send_all(combiner, err));
    if (was_unused || seal->paused)
        group_table_free(&combiner->groups);
    return STATUS_OK;
}

static void combiner_close(Operator *op)
{
    Combiner *combiner = (Combiner *)op;
    group_table_free(&combiner->groups);
    buffer_free(&combiner->queued_keys);
    arena_free(&combiner->scratch);
}

/* The greatest common divisor of the size and the advance. */
static int64_t pane_length_ms(const PlanWindow *window)
{
    if (window->kind != WINDOW_TUMBLING && window->kind != WINDOW_HOPPING)
        return 0;
    int64_t length_ms = window->advance_ms;
    for (int64_t rest_ms = window->size_ms % length_ms; rest_ms != 0;) {
        int64_t next_ms = length_ms % rest_ms;
        length_ms = rest_ms;
        rest_ms = next_ms;
    }
    return length_ms;
}

Operator *combiner_new(const PlanNode *aggregate, _Atomic int64_t *spare_bytes,
                       Operator *repartition, OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = combiner_push,
        .end_turn = combiner_end_turn,
        .seal = combiner_seal,
        .close = combiner_close,
    };
    Combiner *combiner = OPERATOR_NEW(Combiner, &ops, aggregate, repartition, context);
    Schema partial = repartition->node->repartition.partial;
    combiner->window = &aggregate->aggregate.window;
    combiner->key = schema_part(partial, COLUMN_KEY);
    combiner->calls = aggregate_calls_new(&combiner->base, aggregate->aggregate.calls);
    for (size_t i = 0; i < QUEUE_ROWS; i++) {
        EvalList *arguments = &combiner->queue[i].arguments;
        *arguments = combiner->calls.all_arguments;
        arguments->values = ARENA_ARRAY(&context->arena, Value, arguments->count);
    }
    for (size_t i = combiner->key.count; i < partial.count; i++)
        combiner->has_decimals |= partial.columns[i].type->kind == TYPE_DECIMAL;
    combiner->pane_ms = pane_length_ms(combiner->window);
    combiner->clock = step_clocks_find(&context->time, repartition->node);
    combiner->highest_ms = STREAM_TIME_NONE;
    combiner->groups = (GroupTable){partial.count - combiner->key.count, spare_bytes};
    combiner->columns = ARENA_ARRAY(&context->arena, Value, partial.count);
    return &combiner->base;
}
