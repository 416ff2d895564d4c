/* pull.c: a stored row goes through the operators that the maintaining query puts after its store,
 * and then through the pull query's own. */
#include "runtime/pull.h"

#include "runtime/operators/operators.h"
#include "runtime/query_internal.h"
#include "runtime/view_scan.h"

struct Pull {
    Query *query;
    uint64_t generation; /* Of the view's stores. */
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

static Status await_running(Query *query, int64_t deadline_ms, Error *err)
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

static Status state_moved(const Query *query, Error *err)
{
    error_fill(err, ERROR_UNAVAILABLE, (Span){0},
               "query %s stopped or was rebalanced while its table was being read",
               query->shared.options.id);
    return error_hint(err, "Try again shortly.");
}

static Status check_view(Pull *pull, Error *err)
{
    Bulletin *bulletin = &pull->query->shared.bulletin;
    ViewStores view = *bulletin_pin_view(bulletin);
    bulletin_unpin_view(bulletin);
    pull->generation = view.generation;
    if (view.generation == 0)
        return state_moved(pull->query, err);
    if (view.count < view.whole_count) {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0},
                   "this server holds only %zu of the table's %zu partitions", view.count,
                   view.whole_count);
        return error_hint(err, "Pull queries need the ksql.service.id to be one server's alone.");
    }
    return STATUS_OK;
}

Status pull_open(const Plan *plan, Query *query, int64_t deadline_ms, Pull **opened, Error *err)
{
    TRY(await_running(query, deadline_ms, err));
    Pull *pull = MEMORY_NEW(Pull);
    pull->query = query;
    operator_context_init(&pull->context, "(pull)", plan);
    wire(pull, plan, &query->shared.options.plan->view);
    if (view_scan_init(&pull->scan, plan, pull->table->base.node, &pull->context.arena, err) !=
            STATUS_OK ||
        check_view(pull, err) != STATUS_OK) {
        pull_close(pull);
        return STATUS_ERROR;
    }
    *opened = pull;
    return STATUS_OK;
}

Status pull_next(Pull *pull, const RowReceiver *receiver, bool *done, Error *err)
{
    Bulletin *bulletin = &pull->query->shared.bulletin;
    const ViewStores *view = bulletin_pin_view(bulletin);
    Status status = view->generation == pull->generation
                        ? view_scan_next(&pull->scan, view->stores, view->count, done, err)
                        : state_moved(pull->query, err);
    bulletin_unpin_view(bulletin);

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
