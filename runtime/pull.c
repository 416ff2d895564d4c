/* pull.c: a stored row goes through the operators that the maintaining query puts after its store,
 * and then through the pull query's own. */
#include "runtime/pull.h"

#include "runtime/operators/operators.h"
#include "runtime/query_internal.h"
#include "runtime/view_scan.h"
#include "storage/log/admin.h"

enum {
    PARTITION_COUNT_AGE_MS = 5000
};

struct Pull {
    Query *query;
    HoldingRole role;
    bool is_whole;
    uint64_t generation; /* Of the holdings that `stores` are from. */
    VECTOR(Store *) stores;
    OperatorContext context;
    RowReceiver receiver;
    StoredTable *table;
    ViewScan scan;
};

/* Joins the two chains: gives a row of the view the layout of a row read from a source. */
typedef struct AsSource {
    Operator base;
    Value *columns;
} AsSource;

static Status as_source_push(Operator *op, const Row *row, Error *err)
{
    Value *columns = ((AsSource *)op)->columns;
    size_t declared_count = op->node->source.source->schema.count;
    memcpy(columns, row->columns, declared_count * sizeof(Value));
    Value *pseudo = columns + declared_count;
    pseudo[PSEUDO_ROWTIME] = value_integer(row->timestamp_ms);
    if (op->node->windowed) {
        pseudo[PSEUDO_WINDOWSTART] = value_integer(row->window.start_ms);
        pseudo[PSEUDO_WINDOWEND] = value_integer(row->window.end_ms);
    }
    Row laid_out = *row;
    laid_out.columns = columns;
    return operator_push(op->next, &laid_out, err);
}

static void wire(Pull *pull, const Plan *plan, const PlanView *view)
{
    static const OperatorOps as_source_ops = {.push = as_source_push};
    OperatorContext *context = &pull->context;
    const PlanNode *node = plan_root(plan);
    Operator *next = output_new(node, &pull->receiver, context);
    for (node = node->inputs[0]; node->kind != PLAN_SOURCE; node = node->inputs[0])
        next = stateless_operator_new(node, next, context);

    AsSource *as_source = OPERATOR_NEW(AsSource, &as_source_ops, node, next, context);
    as_source->columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    next = &as_source->base;
    for (node = view->top; node != view->store; node = node->inputs[0])
        next = stateless_operator_new(node, next, context);
    pull->table = stored_operator_new(node, NULL, next, context);
}

Status pull_await_query(Query *query, int64_t deadline_ms, Error *err)
{
    const char *id = query->shared.options.id;
    Bulletin *bulletin = &query->shared.bulletin;
    bool in_time = !query->shared.runtime->single_threaded;
    if (query->shared.runtime->single_threaded)
        query_run_until_idle(query);
    monitor_lock(&bulletin->monitor);
    while (bulletin->state == QUERY_STARTING && in_time)
        in_time = monitor_wait(&bulletin->monitor, deadline_ms);
    Status status = bulletin_check_alive(bulletin, id, err);
    if (bulletin->state == QUERY_STARTING) {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0},
                   "query %s is waiting for its partitions or restoring its state", id);
        status = error_hint(err, "Try again shortly.");
    }
    monitor_unlock(&bulletin->monitor);
    return status;
}

bool pull_is_expected(Query *query)
{
    Bulletin *bulletin = &query->shared.bulletin;
    monitor_lock(&bulletin->monitor);
    bool is_starting = bulletin->state == QUERY_STARTING;
    monitor_unlock(&bulletin->monitor);
    return is_starting;
}

static Status state_moved(const Query *query, Error *err)
{
    error_fill(err, ERROR_UNAVAILABLE, (Span){0},
               "query %s stopped or was rebalanced while its table was being read",
               query->shared.options.id);
    return error_hint(err, "Try again shortly.");
}

static const char *view_changelog(const Query *query)
{
    const Topology *topology = &query->shared.topology;
    for (const Stage *stage = topology->stages;; stage++) {
        int index = stage_find_store(stage, topology->plan->view.store);
        if (index >= 0)
            return stage->stores.items[index].changelog_topic;
    }
}

Status pull_count_partitions(Query *query, size_t *count, Error *err)
{
    *count = atomic_load(&query->shared.holdings.view_partition_count);
    if (*count > 0)
        return STATUS_OK;
    int32_t partitions;
    TRY(log_count_partitions(query->shared.runtime->log, view_changelog(query),
                             PARTITION_COUNT_AGE_MS, &partitions, err));
    *count = (size_t)partitions;
    return STATUS_OK;
}

static Pull *pull_new(const Plan *plan, Query *query, HoldingRole role)
{
    Pull *pull = MEMORY_NEW(Pull);
    pull->query = query;
    pull->role = role;
    operator_context_init(&pull->context, "(pull)", plan);
    return pull;
}

/* Takes the pull over. */
static Status start(Pull *pull, const Plan *plan, bool is_wanted, Pull **opened, Error *err)
{
    Status status = STATUS_OK;
    if (is_wanted) {
        wire(pull, plan, &pull->query->shared.options.plan->view);
        status = view_scan_init(&pull->scan, plan, pull->table->base.node, pull->is_whole,
                                &pull->context.arena, err);
    }
    *opened = is_wanted && status == STATUS_OK ? pull : NULL;
    if (*opened == NULL)
        pull_close(pull);
    return status;
}

Status pull_open_whole(const Plan *plan, Query *query, Pull **opened, Error *err)
{
    Pull *pull = pull_new(plan, query, HOLDING_ACTIVE);
    pull->is_whole = true;
    Holdings *holdings = &query->shared.holdings;
    const HoldingList *list = holdings_pin(holdings, pull->role);
    pull->generation = list->generation;
    size_t count = atomic_load(&holdings->view_partition_count);
    pull->stores.items = ARENA_ARRAY(&pull->context.arena, Store *, count);
    for (size_t i = 0; i < list->held.count; i++) {
        const Holding *holding = &list->held.items[i];
        if (holding->view != NULL) {
            pull->stores.items[holding->partition] = holding->view;
            pull->stores.count++;
        }
    }
    holdings_unpin(holdings);
    return start(pull, plan, count > 0 && pull->stores.count == count, opened, err);
}

/* `ends` is NULL if any lag will do. */
static bool can_serve(const Holding *holding, const PullClaim *claim, const LogPosition *ends)
{
    if (holding->view == NULL || (size_t)holding->partition >= claim->partition_count ||
        !claim->unmet[holding->partition])
        return false;
    return ends == NULL ||
           ends[holding->partition].offset - holding_view_offset(holding) <= claim->most_lag;
}

static Status take_share(Pull *pull, const PullClaim *claim, Error *err)
{
    Arena *arena = &pull->context.arena;
    LogPosition *ends = NULL;
    size_t end_count = claim->partition_count;
    /* A standby that has lost touch with Kafka does not know how far behind it is. */
    if (claim->takes_standbys && claim->most_lag < INT64_MAX)
        TRY(log_topic_edges(pull->query->shared.runtime->log, view_changelog(pull->query),
                            LOG_COMMITTED_END, arena, &ends, &end_count, err));
    Holdings *holdings = &pull->query->shared.holdings;
    const HoldingList *list = holdings_pin(holdings, pull->role);
    pull->generation = list->generation;
    for (size_t i = 0; i < list->held.count && end_count == claim->partition_count; i++) {
        const Holding *holding = &list->held.items[i];
        if (!can_serve(holding, claim, ends))
            continue;
        claim->unmet[holding->partition] = false;
        VECTOR_PUSH_IN(arena, &pull->stores, holding->view);
    }
    holdings_unpin(holdings);
    return STATUS_OK;
}

Status pull_open_share(const Plan *plan, Query *query, const PullClaim *claim, Pull **opened,
                       Error *err)
{
    Pull *pull = pull_new(plan, query, claim->takes_standbys ? HOLDING_STANDBY : HOLDING_ACTIVE);
    if (take_share(pull, claim, err) != STATUS_OK) {
        pull_close(pull);
        return STATUS_ERROR;
    }
    return start(pull, plan, pull->stores.count > 0, opened, err);
}

Status pull_next(Pull *pull, const RowReceiver *receiver, bool *done, Error *err)
{
    Holdings *holdings = &pull->query->shared.holdings;
    Status status =
        holdings_pin(holdings, pull->role)->generation == pull->generation
            ? view_scan_next(&pull->scan, pull->stores.items, pull->stores.count, done, err)
            : state_moved(pull->query, err);
    holdings_unpin(holdings);

    pull->receiver = *receiver;
    const StoreChunk *chunk = &pull->scan.chunk;
    for (size_t i = 0; status == STATUS_OK && i < chunk->rows.count; i++) {
        const StoreChunkItem *row = &chunk->rows.items[i];
        status = stored_table_emit(pull->table, row->key, row->value, err);
        arena_reset(&pull->context.scratch);
    }
    return status;
}

void pull_close(Pull *pull)
{
    view_scan_free(&pull->scan);
    operator_context_free(&pull->context);
    free(pull);
}
