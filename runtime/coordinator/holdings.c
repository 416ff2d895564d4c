#include "runtime/coordinator/holdings.h"

#include "base/check.h"

int64_t holding_view_offset(const Holding *holding)
{
    return state_changelog_offset(holding->state, holding->view_index);
}

void holdings_init(Holdings *holdings, const Plan *plan)
{
    *holdings = (Holdings){.view_store = plan->view.store};
    /* By default a steady flow of pull queries would keep the coordinator out for ever. */
    pthread_rwlockattr_t attributes;
    CHECK(pthread_rwlockattr_init(&attributes) == 0);
    CHECK(pthread_rwlockattr_setkind_np(&attributes,
                                        PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) == 0);
    CHECK(pthread_rwlock_init(&holdings->lock, &attributes) == 0);
    CHECK(pthread_rwlockattr_destroy(&attributes) == 0);
}

void holdings_destroy(Holdings *holdings)
{
    CHECK(pthread_rwlock_destroy(&holdings->lock) == 0);
    for (size_t i = 0; i < HOLDING_ROLE_COUNT; i++)
        VECTOR_FREE(&holdings->roles[i].held);
}

void holdings_offer(Holdings *holdings, HoldingRole role, const Stage *stage, int32_t partition,
                    State *state)
{
    int view_index = stage_find_store(stage, holdings->view_store);
    Store *view = view_index >= 0 ? state_store(state, (size_t)view_index) : NULL;
    CHECK(pthread_rwlock_wrlock(&holdings->lock) == 0);
    VECTOR_PUSH(&holdings->roles[role].held,
                (Holding){stage, partition, state, (size_t)view_index, view});
    holdings_unpin(holdings);
}

void holdings_withdraw(Holdings *holdings, HoldingRole role)
{
    CHECK(pthread_rwlock_wrlock(&holdings->lock) == 0);
    holdings->roles[role].held.count = 0;
    holdings->roles[role].generation++;
    holdings_unpin(holdings);
}

const HoldingList *holdings_pin(Holdings *holdings, HoldingRole role)
{
    CHECK(pthread_rwlock_rdlock(&holdings->lock) == 0);
    return &holdings->roles[role];
}

void holdings_unpin(Holdings *holdings)
{
    CHECK(pthread_rwlock_unlock(&holdings->lock) == 0);
}
