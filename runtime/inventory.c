#include "runtime/inventory.h"

#include "runtime/query_internal.h"

static void add_holding(Inventory *inventory, const Holding *holding, Arena *arena)
{
    const Stage *stage = holding->stage;
    for (size_t i = 0; i < stage->stores.count; i++) {
        const StoreOptions *store = &stage->stores.items[i];
        LogPosition reached = {store->changelog_topic, holding->partition,
                               state_changelog_offset(holding->state, i), NULL};
        VECTOR_PUSH_IN(arena, &inventory->stores, (HeldStore){store->name, reached});
    }
    for (size_t i = 0; i < stage->inputs.count; i++)
        VECTOR_PUSH_IN(arena, &inventory->inputs,
                       (LogPosition){stage->inputs.items[i].topic, holding->partition});
}

Inventory query_inventory(Query *query, bool of_standbys, Arena *arena)
{
    Inventory inventory = {0};
    Holdings *holdings = &query->shared.holdings;
    const HoldingList *list =
        holdings_pin(holdings, of_standbys ? HOLDING_STANDBY : HOLDING_ACTIVE);
    for (size_t i = 0; i < list->held.count; i++)
        add_holding(&inventory, &list->held.items[i], arena);
    holdings_unpin(holdings);
    return inventory;
}
