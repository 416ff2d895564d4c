/* holdings.h: the States of a query that other threads may read on this server.
 *
 * Threading: one thread offers and withdraws in each role; any thread reads. */
#pragma once

#include "runtime/topology.h"

typedef enum HoldingRole {
    HOLDING_ACTIVE, /* Of a task that runs here, once it is restored. */
    HOLDING_STANDBY,
    HOLDING_ROLE_COUNT,
} HoldingRole;

typedef struct Holding {
    const Stage *stage;
    int32_t partition;
    State *state;
    size_t view_index;
    Store *view; /* Its part of the table that the query maintains; NULL in any other stage. */
} Holding;

/* The changelog offset that its view has reached. */
int64_t holding_view_offset(const Holding *holding);

typedef struct HoldingList {
    VECTOR(Holding) held;
    uint64_t generation; /* What was held stays open for as long as this is the same. */
} HoldingList;

typedef struct Holdings {
    const PlanNode *view_store;         /* NULL if the query maintains no table. */
    atomic_size_t view_partition_count; /* On all servers together; 0 until it is known. */
    pthread_rwlock_t lock;
    HoldingList roles[HOLDING_ROLE_COUNT];
} Holdings;

void holdings_init(Holdings *holdings, const Plan *plan);
void holdings_destroy(Holdings *holdings);

/* The State is borrowed until its role is withdrawn. */
void holdings_offer(Holdings *holdings, HoldingRole role, const Stage *stage, int32_t partition,
                    State *state);

/* It waits for those who are reading. */
void holdings_withdraw(Holdings *holdings, HoldingRole role);

/* Nothing changes in between, so keep it brief. */
const HoldingList *holdings_pin(Holdings *holdings, HoldingRole role);
void holdings_unpin(Holdings *holdings);
