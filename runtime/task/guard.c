#include "runtime/task/guard.h"

typedef struct Savepoint {
    size_t note_count;
    size_t write_count;
    bool was_strict;
} Savepoint;

static void set_journals(Guard *guard, bool are_kept)
{
    guard->judge->context->undo = are_kept ? &guard->undo : NULL;
    guard->outbox->undo = guard->judge->context->undo;
    for (size_t i = 0; i < guard->stage->stores.count; i++)
        store_set_journal(guard->stores[i].store, are_kept ? &guard->writes : NULL);
}

static bool expressions_must_succeed(const Guard *guard)
{
    return guard->judge->options->errors.on[FAULT_PROCESSING] != POLICY_NULL;
}

static Savepoint begin(Guard *guard, bool will_retry)
{
    OperatorContext *context = guard->judge->context;
    Savepoint savepoint = {guard->undo.notes.count, guard->writes.writes.count, context->strict};
    if (guard->depth++ == 0)
        set_journals(guard, true);
    for (size_t i = 0; i < context->undoable.count; i++)
        undo_note(&guard->undo, context->undoable.items[i].start, context->undoable.items[i].size);
    context->strict = will_retry || expressions_must_succeed(guard);
    return savepoint;
}

Status guard_check_stores(Guard *guard, Error *err)
{
    Status status = STATUS_OK;
    for (size_t i = 0; i < guard->stage->stores.count; i++) {
        const GuardedStore *store = &guard->stores[i];
        size_t size = store_take_longest_write(store->store) + LOG_RECORD_FRAMING_BYTES;
        if (store->changelog == NULL || size == LOG_RECORD_FRAMING_BYTES)
            continue;
        LogSizeLimit limit = atomic_load(&store->changelog->limit);
        if (size > limit.bytes)
            status = fault_too_large(guard->judge->context, store->node, store->changelog->topic,
                                     limit, size, err);
    }
    return status;
}

/* `pushed` is how the push went. */
static Status end(Guard *guard, Savepoint savepoint, Status pushed, Error *err)
{
    OperatorContext *context = guard->judge->context;
    Error unused;
    guard_check_stores(guard, pushed == STATUS_OK ? err : &unused);
    if (context->faulted) {
        store_journal_roll_back(&guard->writes, savepoint.write_count);
        undo_roll_back(&guard->undo, savepoint.note_count);
    }
    context->strict = savepoint.was_strict;
    if (--guard->depth == 0) {
        set_journals(guard, false);
        store_journal_clear(&guard->writes);
        undo_clear(&guard->undo);
    }
    TRY(pushed);
    return fault_check(context, err);
}

Status guard_push(Guard *guard, Operator *op, const Row *row, bool will_retry, Error *err)
{
    Savepoint savepoint = begin(guard, will_retry);
    return end(guard, savepoint, operator_push(op, row, err), err);
}

/* The record in hand only moved time on. If it were blamed, so would every one after it be. */
static Status emit_stored_row(Supervisor *supervisor, Operator *op, const Row *row, Error *err)
{
    Guard *guard = (Guard *)supervisor;
    OperatorContext *context = op->context;
    if (!context->faulted) {
        TRY(guard_check_stores(guard, err));
        if (guard_push(guard, op->next, row, false, err) == STATUS_OK)
            return STATUS_OK;
    }
    if (!context->faulted)
        return STATUS_ERROR;
    Suspect suspect = {
        .node = op->node,
        .topic =
            guard->stage->stores.items[stage_find_store(guard->stage, op->node)].changelog_topic,
        .partition = guard->partition,
        .offset = LOG_NO_OFFSET,
        .row = row,
    };
    return judge_stored_row(guard->judge, &suspect, err);
}

void guard_init(Guard *guard, Judge *judge, Outbox *outbox, const Stage *stage, int32_t partition,
                State *state)
{
    OperatorContext *context = judge->context;
    *guard = (Guard){
        .supervisor = {emit_stored_row},
        .judge = judge,
        .outbox = outbox,
        .stage = stage,
        .partition = partition,
        .stores = ARENA_ARRAY(&context->arena, GuardedStore, stage->stores.count),
    };
    for (size_t i = 0; i < stage->stores.count; i++)
        guard->stores[i] =
            (GuardedStore){state_store(state, i), stage->store_nodes.items[i],
                           size_limits_find(judge->limits, stage->stores.items[i].changelog_topic)};
    const ErrorPolicy *on = judge->options->errors.on;
    context->diverts_rows =
        on[FAULT_PROCESSING] == POLICY_DEAD_LETTER || on[FAULT_PRODUCTION] == POLICY_DEAD_LETTER;
    OPERATOR_UNDOABLE(context, context->counters);
    OPERATOR_UNDOABLE(context, outbox->tally);
    OPERATOR_UNDOABLE(context, judge->letters.batch.record_count);
    OPERATOR_UNDOABLE(context, judge->letters.batch.encoded.length);
}

void guard_free(Guard *guard)
{
    undo_free(&guard->undo);
    store_journal_free(&guard->writes);
}

bool guard_is_needed(const ErrorPolicies *policies)
{
    return policies->on[FAULT_PROCESSING] != POLICY_NULL ||
           policies->on[FAULT_PRODUCTION] != POLICY_FAIL || policies->retry_attempts > 0;
}

void guard_set_up(Guard *guard, bool is_up)
{
    OperatorContext *context = guard->judge->context;
    const PlanNode *root = guard->stage->root;
    bool thins = guard->judge->options->thin_table_updates;
    guard->is_up = is_up;
    context->supervisor = is_up ? &guard->supervisor : NULL;
    context->strict = is_up && expressions_must_succeed(guard);
    context->thin_table_updates = thins && !is_up;
    guard->outbox->thins = thins && is_up && root->kind == PLAN_SINK && root->is_table;
}
