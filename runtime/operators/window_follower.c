#include "runtime/operators/window_follower.h"

#include "runtime/operators/window_keeper.h"

typedef struct WindowFollower {
    Operator base;
    VECTOR(const PlanNode *) aggregates;
    Sweeper sweeper;
    TimeSweep expiry;
} WindowFollower;

static bool passes_windows_at_once(const PlanNode *node)
{
    return node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT || node->kind == PLAN_TABLE ||
           node->kind == PLAN_CHANGES || node->kind == PLAN_UNION ||
           node->kind == PLAN_TABLE_JOIN || node->kind == PLAN_STREAM_TABLE_JOIN;
}

static bool find_aggregates(WindowFollower *follower, const PlanNode *node, Arena *arena)
{
    if (node->kind == PLAN_AGGREGATE) {
        VECTOR_PUSH_IN(arena, &follower->aggregates, node);
        return true;
    }
    bool found = passes_windows_at_once(node);
    for (size_t i = 0; found && i < node->input_count; i++)
        found = find_aggregates(follower, node->inputs[i], arena);
    return found;
}

/* The windows that end by this time have left every one of the aggregates. */
static int64_t expired_end_ms(const WindowFollower *follower, bool committed)
{
    int64_t end_ms = INT64_MAX;
    for (size_t i = 0; i < follower->aggregates.count; i++) {
        const PlanNode *aggregate = follower->aggregates.items[i];
        const StepClock *clock = step_clocks_find(&follower->base.context->time, aggregate);
        int64_t own_end_ms = (committed ? clock->committed_ms : clock->time.now_ms) -
                             window_expiry_delay_ms(&aggregate->aggregate.window);
        if (own_end_ms < end_ms)
            end_ms = own_end_ms;
    }
    return end_ms;
}

static Status follower_seal(Operator *op, Seal *seal, Error *err)
{
    WindowFollower *follower = (WindowFollower *)op;
    TimeSweep *expiry = &follower->expiry;
    TRY(sweeper_find_next(&follower->sweeper, expiry->done_ms, &expiry->next_ms, err));
    TRY(sweeper_delete_until(&follower->sweeper, expiry, expired_end_ms(follower, true), err));
    if (sweep_is_due(expiry, expired_end_ms(follower, false)))
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}

static void follower_close(Operator *op)
{
    sweeper_free(&((WindowFollower *)op)->sweeper);
}

void window_follower_attach(StoredTable *table, const PlanNode *owner)
{
    static const OperatorOps ops = {.seal = follower_seal, .close = follower_close};
    const PlanNode *node = table->base.node;
    OperatorContext *context = table->base.context;
    WindowFollower found = {0};
    if (node->kind != PLAN_TABLE || !node->windowed ||
        !find_aggregates(&found, owner, &context->arena))
        return;
    WindowFollower *follower = OPERATOR_NEW(WindowFollower, &ops, node, NULL, context);
    follower->aggregates = found.aggregates;
    follower->sweeper.store = table->store;
    follower->expiry = TIME_SWEEP_START;
}
