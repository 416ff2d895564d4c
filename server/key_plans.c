#include "server/key_plans.h"

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/thread.h"
#include "parser/print.h"
#include "server/entries.h"

enum {
    SLOT_COUNT = 256,
    LONGEST_KEPT_SIGNATURE_BYTES = 8192,
};

struct KeyPlan {
    atomic_size_t references;
    Arena arena;
    Bytes signature;
    int64_t catalog_offset;
    const Plan *plan;
};

struct KeyPlans {
    Monitor monitor;
    KeyPlan *slots[SLOT_COUNT]; /* By the hash of the signature. */
};

KeyPlans *key_plans_new(void)
{
    KeyPlans *plans = MEMORY_NEW(KeyPlans);
    monitor_init(&plans->monitor);
    return plans;
}

void key_plans_free(KeyPlans *plans)
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        key_plan_release(plans->slots[i]);
    monitor_destroy(&plans->monitor);
    free(plans);
}

void key_plan_release(KeyPlan *plan)
{
    if (plan == NULL || atomic_fetch_sub(&plan->references, 1) > 1)
        return;
    arena_free(&plan->arena);
    free(plan);
}

/* All that the plan depends on, but for the catalog. */
static void print_signature(Buffer *out, const AstSelect *select, const Settings *settings)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (setting_shapes_plans(id)) {
            buffer_append_text(out, settings_text(settings, id));
            buffer_append_byte(out, '\0');
        }
    }
    ast_print_select(out, select);
}

static KeyPlan *find(KeyPlans *plans, size_t slot, Bytes signature, const Snapshot *snapshot)
{
    monitor_lock(&plans->monitor);
    KeyPlan *plan = plans->slots[slot];
    if (plan != NULL && plan->catalog_offset == snapshot->accepted_offset &&
        bytes_equal(plan->signature, signature))
        atomic_fetch_add(&plan->references, 1);
    else
        plan = NULL;
    monitor_unlock(&plans->monitor);
    return plan;
}

static void keep(KeyPlans *plans, size_t slot, KeyPlan *plan)
{
    atomic_fetch_add(&plan->references, 1);
    monitor_lock(&plans->monitor);
    KeyPlan *displaced = plans->slots[slot];
    plans->slots[slot] = plan;
    monitor_unlock(&plans->monitor);
    key_plan_release(displaced);
}

static Status make(const Snapshot *snapshot, const Settings *settings, const AstSelect *select,
                   Bytes signature, KeyPlan **made, Error *err)
{
    KeyPlan *plan = MEMORY_NEW(KeyPlan);
    atomic_init(&plan->references, 1);
    plan->signature = arena_copy_bytes(&plan->arena, signature);
    plan->catalog_offset = snapshot->accepted_offset;
    Planner planner = snapshot_planner(snapshot, settings, &plan->arena);
    AstStatement statement = {.kind = AST_SELECT, .span = select->span, .select = select};
    if (plan_select(&planner, &statement, &plan->arena, &plan->plan, err) != STATUS_OK) {
        key_plan_release(plan);
        return STATUS_ERROR;
    }
    *made = plan;
    return STATUS_OK;
}

Status key_plans_get(KeyPlans *plans, const Snapshot *snapshot, const Settings *settings,
                     const AstSelect *select, KeyPlan **plan, Error *err)
{
    AstSelect keyless = *select;
    keyless.where = NULL;
    Buffer printed = {0};
    print_signature(&printed, &keyless, settings);
    Bytes signature = buffer_bytes(&printed);
    size_t slot = hash_bytes(signature, 0) % SLOT_COUNT;

    Status status = STATUS_OK;
    *plan = find(plans, slot, signature, snapshot);
    if (*plan == NULL) {
        status = make(snapshot, settings, &keyless, signature, plan, err);
        if (status == STATUS_OK && signature.length <= LONGEST_KEPT_SIGNATURE_BYTES)
            keep(plans, slot, *plan);
    }
    buffer_free(&printed);
    return status;
}

const Plan *key_plan_bind(const KeyPlan *plan, const Value *key, Arena *arena)
{
    Schema columns = source_part(plan->plan->sources[0], COLUMN_KEY);
    const Expr **constants = ARENA_ARRAY(arena, const Expr *, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const Type *type = columns.columns[i].type;
        constants[i] = expr_constant(arena, type, value_copy(arena, type, key[i]));
    }
    Plan *bound = ARENA_NEW(arena, Plan);
    *bound = *plan->plan;
    bound->lookup.keys = constants;
    bound->lookup.key_count = 1;
    return bound;
}
