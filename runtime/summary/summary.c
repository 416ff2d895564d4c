#include "runtime/summary/summary.h"

#include "base/check.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/aggregate.h"
#include "runtime/operators/operators.h"
#include "runtime/resources.h"
#include "runtime/summary/sorter.h"

enum {
    SORTED_BYTES_PER_CHUNK = 64 * 1024
};

struct Summary {
    OperatorContext context;
    Operator *first;
    RowReceiver receiver;

    /* The groups are in a store that is never sealed. `state` is NULL if there are none. */
    StateBudget budget;
    State *state;
    StoredTable *groups;
    bool has_more_groups;
    Buffer next_group;
    StoreChunk chunk;

    Sorter sorter;
    bool is_sorted;
    size_t next_sorted;
};

/* The last operator. */
typedef struct Collector {
    Operator base;
    Summary *summary;
} Collector;

static Status collect(Operator *op, const Row *row, Error *err)
{
    (void)err;
    Summary *summary = ((Collector *)op)->summary;
    if (op->context->plan->order_count > 0)
        sorter_add(&summary->sorter, row->columns);
    else
        summary->receiver.row(summary->receiver.context, row->columns, false);
    return STATUS_OK;
}

static Status open_groups(Summary *summary, Runtime *runtime, const PlanNode *node, Error *err)
{
    StateOptions options = {
        .directory = runtime_transient_directory(runtime, &summary->context.arena),
        .stores = &(StoreOptions){.name = node->id},
        .store_count = 1,
        .in_memory = true,
        .budget = &summary->budget,
    };
    TRY(state_open(&options, &summary->state, err));
    summary->groups =
        aggregate_new(node, state_store(summary->state, 0), summary->first, &summary->context);
    summary->groups->silent = true;
    summary->first = &summary->groups->base;
    summary->has_more_groups = true;
    buffer_append_bytes(&summary->next_group, STORED_FIRST_GROUP);
    /* With no GROUP BY, the key is the constant alone, and even no rows have a result. */
    Value constant = value_boolean(true);
    if (summary->groups->key.count > 1)
        return STATUS_OK;
    return aggregate_start_group(summary->groups, &constant, err);
}

static Status wire(Summary *summary, Runtime *runtime, Error *err)
{
    static const OperatorOps collector_ops = {.push = collect};
    OperatorContext *context = &summary->context;
    const PlanNode *root = plan_root(context->plan);
    const PlanNode *scanned = context->plan->scanned;
    Collector *collector = OPERATOR_NEW(Collector, &collector_ops, root, NULL, context);
    collector->summary = summary;
    summary->first = &collector->base;
    for (const PlanNode *node = root->inputs[0]; node != scanned; node = node->inputs[0]) {
        if (node->kind == PLAN_AGGREGATE)
            TRY(open_groups(summary, runtime, node, err));
        else
            summary->first = stateless_operator_new(node, summary->first, context);
    }
    return STATUS_OK;
}

Status summary_open(Runtime *runtime, const Plan *plan, size_t limit_bytes, Summary **opened,
                    Error *err)
{
    Summary *summary = MEMORY_NEW(Summary);
    operator_context_init(&summary->context, "(pull)", plan);
    summary->budget.limit_bytes = limit_bytes;
    summary->sorter.plan = plan;
    if (wire(summary, runtime, err) != STATUS_OK) {
        summary_close(summary);
        return STATUS_ERROR;
    }
    *opened = summary;
    return STATUS_OK;
}

static bool fits(const Summary *summary)
{
    size_t bytes = atomic_load(&summary->budget.used_bytes) + sorter_bytes(&summary->sorter);
    return bytes <= summary->budget.limit_bytes;
}

static Status check_memory(Summary *summary, Error *err)
{
    if (fits(summary))
        return STATUS_OK;
    /* Room is made only while that frees enough to be worth a sort. */
    int64_t limit = summary->context.plan->limit;
    if (limit >= 0 && summary->sorter.rows.count > (uint64_t)limit + (uint64_t)limit / 8)
        sorter_sort(&summary->sorter);
    if (fits(summary))
        return STATUS_OK;
    bool is_sorting = summary->sorter.rows.count > 0;
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "the %s of this pull query need more than the %zu bytes of weir.pull.memory.limit",
               is_sorting ? "sorted rows" : "groups", summary->budget.limit_bytes);
    return error_hint(err, is_sorting
                               ? "Add or lower a LIMIT, narrow the WHERE, or raise the setting."
                               : "Narrow the WHERE, keep the result with CREATE TABLE ... AS "
                                 "SELECT, or raise the setting.");
}

Status summary_add(Summary *summary, const Value *columns, Error *err)
{
    TRY(operator_push(summary->first, &(Row){.columns = columns}, err));
    arena_reset(&summary->context.scratch);
    if (summary->state != NULL && state_turn_is_full(summary->state))
        state_end_turn(summary->state);
    return check_memory(summary, err);
}

static Status emit_groups(Summary *summary, Error *err)
{
    StoreChunk *chunk = &summary->chunk;
    StoreRange range = {.from = buffer_bytes(&summary->next_group)};
    store_chunk_clear(chunk);
    TRY(store_scan(summary->groups->store, range, store_chunk_add, chunk, err));
    for (size_t i = 0; i < chunk->rows.count; i++) {
        const StoreChunkItem *group = &chunk->rows.items[i];
        TRY(stored_table_emit(summary->groups, group->key, group->value, err));
        arena_reset(&summary->context.scratch);
    }
    summary->has_more_groups = store_chunk_full(chunk);
    if (summary->has_more_groups)
        store_chunk_resume_key(chunk, &summary->next_group);
    return check_memory(summary, err);
}

static void emit_sorted(Summary *summary)
{
    Sorter *sorter = &summary->sorter;
    Arena *scratch = &summary->context.scratch;
    Schema output = summary->context.plan->output;
    if (!summary->is_sorted)
        sorter_sort(sorter);
    summary->is_sorted = true;
    size_t bytes = 0;
    while (bytes < SORTED_BYTES_PER_CHUNK && summary->next_sorted < sorter->rows.count) {
        Bytes encoded = sorter->rows.items[summary->next_sorted++].columns;
        Value *columns = ARENA_ARRAY(scratch, Value, output.count);
        bytes += encoded.length;
        CHECK(binary_row_decode(&encoded, output, scratch, columns));
        summary->receiver.row(summary->receiver.context, columns, false);
        arena_reset(scratch);
    }
}

Status summary_next(Summary *summary, const RowReceiver *receiver, bool *done, Error *err)
{
    summary->receiver = *receiver;
    if (summary->has_more_groups)
        TRY(emit_groups(summary, err));
    if (!summary->has_more_groups)
        emit_sorted(summary);
    *done = !summary->has_more_groups && summary->next_sorted == summary->sorter.rows.count;
    return STATUS_OK;
}

void summary_close(Summary *summary)
{
    operator_context_free(&summary->context);
    state_close(summary->state);
    buffer_free(&summary->next_group);
    store_chunk_free(&summary->chunk);
    sorter_free(&summary->sorter);
    free(summary);
}
