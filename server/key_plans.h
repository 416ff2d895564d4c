/* key_plans.h: the plans of recent pull queries by key, without their keys, so that a lookup need
 * not be planned again. A plan is found only with the catalog that it was made for.
 *
 * Threading: every call is safe on any thread. */
#pragma once

#include "server/snapshot.h"

typedef struct KeyPlans KeyPlans;
typedef struct KeyPlan KeyPlan;

KeyPlans *key_plans_new(void);
void key_plans_free(KeyPlans *plans);

/* `select` is a pull query on one table, whose WHERE is passed over. Release the plan. */
Status key_plans_get(KeyPlans *plans, const Snapshot *snapshot, const Settings *settings,
                     const AstSelect *select, KeyPlan **plan, Error *err);

/* It may be NULL. */
void key_plan_release(KeyPlan *plan);

/* The plan for one key, which has a value for each key column. It borrows from `plan`. */
const Plan *key_plan_bind(const KeyPlan *plan, const Value *key, Arena *arena);
