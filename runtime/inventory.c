#include "runtime/inventory.h"

#include "runtime/query_internal.h"

static void add_holding(Inventory *inventory, const Holding *holding, bool is_standby, Arena *arena)
{
    const Stage *stage = holding->stage;
    for (size_t i = 0; i < stage->stores.count; i++) {
        const StoreOptions *store = &stage->stores.items[i];
        LogPosition reached = {store->changelog_topic, holding->partition,
                               state_changelog_offset(holding->state, i), NULL};
        VECTOR_PUSH_IN(arena, &inventory->stores, (HeldStore){store->name, reached});
    }
    for (size_t i = 0; is_standby && i < stage->inputs.count; i++)
        VECTOR_PUSH_IN(arena, &inventory->inputs,
                       (LogPosition){stage->inputs.items[i].topic, holding->partition});
}

static void add_share(Inventory *inventory, Bulletin *bulletin, Arena *arena)
{
    monitor_lock(&bulletin->monitor);
    size_t count = bulletin->state == QUERY_RUNNING ? bulletin->share.count : 0;
    const LogPosition *inputs = positions_copy(arena, bulletin->share.items, count);
    monitor_unlock(&bulletin->monitor);
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH_IN(arena, &inventory->inputs, inputs[i]);
}

Inventory query_inventory(Query *query, bool of_standbys, Arena *arena)
{
    Inventory inventory = {0};
    Holdings *holdings = &query->shared.holdings;
    const HoldingList *list =
        holdings_pin(holdings, of_standbys ? HOLDING_STANDBY : HOLDING_ACTIVE);
    for (size_t i = 0; i < list->held.count; i++)
        add_holding(&inventory, &list->held.items[i], of_standbys, arena);
    holdings_unpin(holdings);
    if (!of_standbys)
        add_share(&inventory, &query->shared.bulletin, arena);
    return inventory;
}
