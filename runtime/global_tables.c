#include "runtime/global_tables.h"

#include "base/check.h"
#include "runtime/query_internal.h"

void global_holders_init(GlobalHolders *holders)
{
    *holders = (GlobalHolders){0};
    monitor_init(&holders->monitor);
}

void global_holders_destroy(GlobalHolders *holders)
{
    VECTOR_FREE(&holders->queries);
    monitor_destroy(&holders->monitor);
}

void global_holders_add(GlobalHolders *holders, Query *holder)
{
    monitor_lock(&holders->monitor);
    VECTOR_PUSH(&holders->queries, holder);
    monitor_unlock(&holders->monitor);
}

void global_holders_remove(GlobalHolders *holders, const Query *holder)
{
    monitor_lock(&holders->monitor);
    size_t kept = 0;
    for (size_t i = 0; i < holders->queries.count; i++) {
        if (holders->queries.items[i] != holder)
            holders->queries.items[kept++] = holders->queries.items[i];
    }
    holders->queries.count = kept;
    monitor_unlock(&holders->monitor);
}

/* The newest, since that of a table which was dropped and made again may not be gone yet. */
static Query *retain_holder(GlobalHolders *holders, const Source *table)
{
    Arena arena = {0};
    const char *declaration = source_sql(table, &arena);
    Query *found = NULL;
    monitor_lock(&holders->monitor);
    for (size_t i = holders->queries.count; found == NULL && i-- > 0;) {
        Query *holder = holders->queries.items[i];
        if (strcmp(source_sql(holder->shared.options.plan->sources[0], &arena), declaration) == 0)
            found = query_retain(holder);
    }
    monitor_unlock(&holders->monitor);
    arena_free(&arena);
    return found;
}

/* The count of the tables if it is not among them. */
static size_t index_of(const GlobalTables *tables, const Source *table)
{
    size_t index = 0;
    while (index < tables->count && strcmp(tables->items[index].source->name, table->name) != 0)
        index++;
    return index;
}

static Status add_tables(GlobalHolders *holders, const PlanNode *node, GlobalTables *tables,
                         Error *err)
{
    for (size_t i = 0; i < node->input_count; i++)
        TRY(add_tables(holders, node->inputs[i], tables, err));
    if (node->kind != PLAN_GLOBAL_JOIN)
        return STATUS_OK;
    const Source *source = node->global_join.table->source.source;
    if (index_of(tables, source) < tables->count)
        return STATUS_OK;
    Query *holder = retain_holder(holders, source);
    if (holder == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "this server does not hold the global table %s",
                         source->name);
    VECTOR_PUSH(tables, (GlobalTable){source, holder});
    return STATUS_OK;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const GlobalTable *)a)->source->name, ((const GlobalTable *)b)->source->name);
}

Status global_tables_find(GlobalHolders *holders, const Plan *plan, GlobalTables *tables,
                          Error *err)
{
    TRY(add_tables(holders, plan_root(plan), tables, err));
    /* A pin waits behind a commit that waits for other pins, so two orders could deadlock. */
    if (tables->count > 1)
        qsort(tables->items, tables->count, sizeof(GlobalTable), by_name);
    return STATUS_OK;
}

void global_tables_release(GlobalTables *tables)
{
    for (size_t i = 0; i < tables->count; i++)
        query_release(tables->items[i].holder);
    VECTOR_FREE(tables);
}

GlobalPins global_pins_new(const GlobalTables *tables, Arena *arena)
{
    return (GlobalPins){tables, ARENA_ARRAY(arena, StoreView, tables->count)};
}

size_t global_pins_index(const GlobalPins *pins, const Source *table)
{
    size_t index = index_of(pins->tables, table);
    CHECK(index < pins->tables->count);
    return index;
}

static Status pin_next(GlobalPins *pins, Error *err)
{
    const GlobalTable *table = &pins->tables->items[pins->pinned_count];
    Holdings *holdings = &table->holder->shared.holdings;
    const HoldingList *list = holdings_pin(holdings, HOLDING_ACTIVE);
    Status status =
        list->held.count > 0
            ? store_view_open(list->held.items[0].view, &pins->views[pins->pinned_count], err)
            : error_set(err, ERROR_UNAVAILABLE,
                        "the global table %s was dropped, or is being loaded again",
                        table->source->name);
    if (status == STATUS_OK)
        pins->pinned_count++;
    else
        holdings_unpin(holdings);
    return status;
}

Status global_pins_look_up(GlobalPins *pins, size_t index, Bytes key, Bytes *value, Error *err)
{
    while (pins->pinned_count < pins->tables->count)
        TRY(pin_next(pins, err));
    return store_view_get(&pins->views[index], key, value, err);
}

void global_pins_release(GlobalPins *pins)
{
    while (pins->pinned_count > 0) {
        size_t index = --pins->pinned_count;
        store_view_close(&pins->views[index]);
        holdings_unpin(&pins->tables->items[index].holder->shared.holdings);
    }
}
