/* Walks two plans side by side. Filters, projections and table functions keep nothing and may
 * differ; every other step must find its rows meaning what they meant. */
#include "planner/lineage.h"
#include "planner/refusal.h"
#include "planner/upgrade.h"

static const char recompute[] =
    "Create the new query under another name, with auto.offset.reset='earliest' to compute it "
    "from the start. Then move the readers over, and drop this one.";

typedef struct Comparison {
    const Plan *next;
    Arena *arena;
    Upgrade *upgrade;
} Comparison;

static bool is_stateless(const PlanNode *node)
{
    return node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT || node->kind == PLAN_EXPLODE ||
           node->kind == PLAN_GLOBAL_JOIN;
}

static const PlanNode *fixed_step_from(const PlanNode *node)
{
    while (is_stateless(node))
        node = node->inputs[0];
    return node;
}

/* The shape of the query */

static Status check_sources(const Plan *current, const Plan *next, Error *err)
{
    for (size_t i = 0; i < current->source_count && i < next->source_count; i++) {
        if (strcmp(current->sources[i]->name, next->sources[i]->name) != 0)
            return refuse(err, (Span){0}, recompute,
                          "it would read %s in place of %s, to which its offsets belong",
                          next->sources[i]->name, current->sources[i]->name);
        if (current->sources[i]->time_semantics != next->sources[i]->time_semantics)
            return refuse(err, (Span){0}, recompute, "it would read %s with other TIME_SEMANTICS",
                          next->sources[i]->name);
    }
    if (next->source_count > current->source_count)
        return refuse(err, (Span){0}, recompute, "it would add a join with %s, or a UNION ALL",
                      next->sources[current->source_count]->name);
    if (next->source_count < current->source_count)
        return refuse(err, (Span){0}, recompute, "it would lose its join with %s, or its UNION ALL",
                      current->sources[next->source_count]->name);
    return STATUS_OK;
}

static Status refuse_other_step(const PlanNode *current, const PlanNode *next, Error *err)
{
    if (current->kind == PLAN_AGGREGATE || next->kind == PLAN_AGGREGATE)
        return refuse(err, (Span){0}, recompute, "it would %s a GROUP BY",
                      next->kind == PLAN_AGGREGATE ? "gain" : "lose");
    return refuse(err, (Span){0}, recompute,
                  "its rows would take another way, through the step %s in place of %s, as when a "
                  "join's condition, a grouping or a topic's partition count changes",
                  next->id, current->id);
}

/* For the rows that two steps take from one of their inputs. */
static Status check_key(const PlanNode *current, const PlanNode *next, size_t input, Error *err)
{
    const PlanNode *before = current->inputs[input];
    const PlanNode *after = next->inputs[input];
    Schema old_key = schema_part(before->schema, COLUMN_KEY);
    Schema new_key = schema_part(after->schema, COLUMN_KEY);
    if (old_key.count != new_key.count)
        return refuse(err, (Span){0}, recompute, "the step %s would have %zu key columns, not %zu",
                      next->id, new_key.count, old_key.count);
    for (size_t i = 0; i < old_key.count; i++) {
        if (lineage_same_column(before, i, after, i))
            continue;
        Lineage was = lineage_of(before, i);
        Lineage now = lineage_of(after, i);
        return refuse(
            err, (Span){0}, recompute, "its rows are keyed by %s, and would be keyed by %s",
            was.node->schema.columns[was.column].name, now.node->schema.columns[now.column].name);
    }
    return STATUS_OK;
}

/* Filters */

static const PlanNode *filter_from(const PlanNode *node)
{
    while (is_stateless(node) && node->kind != PLAN_FILTER)
        node = node->inputs[0];
    return node->kind == PLAN_FILTER ? node : NULL;
}

/* Whether the same rows reach two steps from the fixed steps before them. */
static bool same_filter(const PlanNode *current, const PlanNode *next)
{
    const PlanNode *before = filter_from(current->inputs[0]);
    const PlanNode *after = filter_from(next->inputs[0]);
    if (before == NULL || after == NULL)
        return before == after;
    return lineage_same_expr(before->inputs[0], before->filter.predicate, after->inputs[0],
                             after->filter.predicate) &&
           same_filter(before, after);
}

static Status check_filter(const PlanNode *current, const PlanNode *next, Error *err)
{
    bool retracts = next->inputs[0]->is_table && next->kind != PLAN_SINK;
    if (!retracts || next->kind == PLAN_CHANGES || same_filter(current, next))
        return STATUS_OK;
    if (next->kind == PLAN_TABLE)
        return refuse(err, (Span){0}, recompute,
                      "a subquery's filter would change, and the step %s holds the rows that the "
                      "old one passed",
                      next->id);
    return refuse(err, (Span){0}, recompute,
                  "its WHERE would change, and it aggregates a table: an update would take back a "
                  "row that was never counted, or leave one counted for ever");
}

/* Aggregates */

static Status check_window(const PlanWindow *current, const PlanWindow *next, Error *err)
{
    if (current->kind != next->kind || current->size_ms != next->size_ms ||
        current->advance_ms != next->advance_ms)
        return refuse(err, (Span){0}, recompute,
                      "its WINDOW would change, and the stored windows have the old bounds");
    if (current->grace_ms != next->grace_ms)
        return refuse(err, (Span){0}, recompute,
                      "its GRACE PERIOD would change, which decides the windows that have closed");
    if (current->emit_final != next->emit_final)
        return refuse(err, (Span){0}, recompute,
                      "it would change between EMIT CHANGES and EMIT FINAL, and so repeat or "
                      "withhold the results of open windows");
    return STATUS_OK;
}

static Status check_aggregate(const PlanNode *current, const PlanNode *next, Error *err)
{
    TRY(check_window(&current->aggregate.window, &next->aggregate.window, err));
    Schema before = schema_part(current->schema, COLUMN_VALUE);
    Schema after = schema_part(next->schema, COLUMN_VALUE);
    for (size_t i = 0; i < before.count; i++) {
        if (i == after.count || !lineage_same_call(current->inputs[0], &current->aggregate.calls[i],
                                                   next->inputs[0], &next->aggregate.calls[i]))
            return refuse(err, (Span){0},
                          "Keep the sources' aliases and the aggregates as they are, or create "
                          "the new query under another name.",
                          "its store holds %s, which the new query does not compute in that place",
                          before.columns[i].name);
    }
    if (after.count == before.count)
        return STATUS_OK;
    return refuse(err, (Span){0}, recompute,
                  "its store has no state for %s, which would miss every row so far",
                  after.columns[before.count].name);
}

/* Joins */

/* A stream that looks up a table is not kept, so nothing remains of its earlier matches. */
static bool matches_alike(const PlanNode *current, const PlanNode *next)
{
    const Expr *before = current->join.filter;
    const Expr *after = next->join.filter;
    if (next->kind == PLAN_STREAM_TABLE_JOIN || before == after)
        return true;
    return before != NULL && after != NULL && lineage_same_expr(current, before, next, after);
}

static Status check_join(const PlanNode *current, const PlanNode *next, Error *err)
{
    bool same = matches_alike(current, next);
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++)
        same = same && current->join.keeps_unmatched[side] == next->join.keeps_unmatched[side];
    if (!same)
        return refuse(err, (Span){0}, recompute, "its join would change from \"%s\" to \"%s\"",
                      current->detail, next->detail);
    PlanWithin before = current->join.within;
    PlanWithin after = next->join.within;
    if (before.before_ms != after.before_ms || before.after_ms != after.after_ms ||
        before.grace_ms != after.grace_ms || before.eager != after.eager)
        return refuse(err, (Span){0}, recompute,
                      "its WITHIN or GRACE PERIOD would change, and the join's rows were kept and "
                      "filed for the old one");
    return STATUS_OK;
}

static Status check_subscribe(const PlanNode *current, const PlanNode *next, Error *err)
{
    size_t count = next->subscribe.column_count;
    if (count != current->subscribe.column_count)
        return refuse_other_step(current, next, err);
    for (size_t i = 0; i < count; i++) {
        if (!lineage_same_expr(current->inputs[0], current->subscribe.foreign_key[i],
                               next->inputs[0], next->subscribe.foreign_key[i]))
            return refuse(err, (Span){0}, recompute, "its foreign key would change from %s to %s",
                          current->schema.columns[i].name, next->schema.columns[i].name);
    }
    return STATUS_OK;
}

/* Held rows */

static bool holds_input(const PlanNode *node)
{
    return node->kind == PLAN_TABLE || node->kind == PLAN_REPARTITION ||
           node->kind == PLAN_STREAM_JOIN || node->kind == PLAN_SUBSCRIBE;
}

static void await_wider_packs(const Comparison *comparison, const PlanNode *node, bool widens)
{
    Upgrade *upgrade = comparison->upgrade;
    upgrade->needs_bridge |= widens;
    upgrade->awaited_column = lineage_name(node, node->schema.count - 1, comparison->arena);
    StepLayout *layout = layout_find(&upgrade->layout, node->id, 0);
    *layout_find(&upgrade->bridge, node->id, 0) = *layout;
    layout->growth.may_be_missing = false;
}

/* A table that is only filtered and projected has not written the column for its old rows either,
 * so the store agrees with the topic. Anywhere else a NULL would get into new results. */
static Status accept_new_column(const Comparison *comparison, const PlanNode *store,
                                const char *name, Error *err)
{
    const Plan *plan = comparison->next;
    if (store != plan->view.store || fixed_step_from(store->inputs[0])->kind != PLAN_SOURCE)
        return refuse(err, (Span){0}, recompute,
                      "the rows that its join has stored lack %s, because %s", name,
                      store->kind == PLAN_STREAM_JOIN
                          ? "a join of streams keeps only the columns that the query reads"
                          : "the column was not among those that it was made to keep");
    VECTOR_PUSH_IN(
        comparison->arena, &comparison->upgrade->warnings,
        arena_format(comparison->arena,
                     "%s was declared after this query began, or is new to its subquery. "
                     "Each row that %s already "
                     "has takes it for NULL until the row is next updated.",
                     name, plan->sink->name));
    return STATUS_OK;
}

static Status check_held_rows(const Comparison *comparison, const PlanNode *current,
                              const PlanNode *next, size_t input, Error *err)
{
    const PlanNode *before = current->inputs[input];
    const PlanNode *after = next->inputs[input];
    for (size_t i = 0; i < before->schema.count; i++) {
        if (i == after->schema.count || !lineage_same_column(before, i, after, i))
            return refuse(err, (Span){0}, recompute,
                          "the step %s holds %s, which the new query does not have in that place",
                          current->id, lineage_name(before, i, comparison->arena));
    }
    if (next->kind == PLAN_REPARTITION) {
        if (next->growth.may_be_missing)
            await_wider_packs(comparison, next, after->schema.count > before->schema.count);
        return STATUS_OK;
    }
    for (size_t i = before->schema.count; i < after->schema.count; i++)
        TRY(accept_new_column(comparison, next, lineage_name(after, i, comparison->arena), err));
    return STATUS_OK;
}

/* The walk */

static Status check_step(const PlanNode *current, const PlanNode *next, Error *err)
{
    if ((current->state_ttl_ms > 0) != (next->state_ttl_ms > 0))
        return refuse(err, (Span){0}, recompute,
                      "it would %s a STATE_TTL, which needs an index of every stored row",
                      next->state_ttl_ms > 0 ? "gain" : "lose");
    if (next->kind == PLAN_DISTINCT && current->distinct.within_ms != next->distinct.within_ms)
        return refuse(err, (Span){0}, recompute,
                      "the WITHIN of its DISTINCT ON would change, and the ids were filed for the "
                      "old one");
    if (plan_node_is_join(next))
        return check_join(current, next, err);
    if (next->kind == PLAN_AGGREGATE)
        return check_aggregate(current, next, err);
    if (next->kind == PLAN_PROCESSOR &&
        current->processor.call->function != next->processor.call->function)
        return refuse(err, (Span){0}, recompute, "%s would inherit the store and timers of %s",
                      next->processor.call->function->name,
                      current->processor.call->function->name);
    if (next->kind == PLAN_SUBSCRIBE)
        return check_subscribe(current, next, err);
    if (next->kind == PLAN_REPARTITION &&
        current->repartition.partitions != next->repartition.partitions)
        return refuse(err, (Span){0}, recompute,
                      "its state is spread over %d partitions, and its source now has %d",
                      current->repartition.partitions, next->repartition.partitions);
    return STATUS_OK;
}

static Status compare_steps(const PlanNode *current, const PlanNode *next, Error *err)
{
    if (strcmp(current->id, next->id) != 0)
        return refuse_other_step(current, next, err);
    for (size_t i = 0; i < next->input_count; i++) {
        TRY(check_key(current, next, i, err));
        TRY(compare_steps(fixed_step_from(current->inputs[i]), fixed_step_from(next->inputs[i]),
                          err));
    }
    if (next->input_count == 1)
        TRY(check_filter(current, next, err));
    return check_step(current, next, err);
}

/* For plans whose steps agree. */
static Status compare_rows(const Comparison *comparison, const PlanNode *current,
                           const PlanNode *next, Error *err)
{
    for (size_t i = 0; i < next->input_count; i++) {
        if (holds_input(next))
            TRY(check_held_rows(comparison, current, next, i, err));
        TRY(compare_rows(comparison, fixed_step_from(current->inputs[i]),
                         fixed_step_from(next->inputs[i]), err));
    }
    return STATUS_OK;
}

static bool same_output(const PlanNode *current, const PlanNode *next)
{
    bool same = current->schema.count == next->schema.count;
    for (size_t i = 0; same && i < current->schema.count; i++)
        same = lineage_same_column(current, i, next, i);
    return same;
}

static void note_changed_table(const Comparison *comparison, const PlanNode *current,
                               const PlanNode *next)
{
    bool refiltered = !same_filter(current, next);
    comparison->upgrade->layout.refiltered |= refiltered;
    if (!refiltered && same_output(current, next))
        return;
    VECTOR_PUSH_IN(comparison->arena, &comparison->upgrade->warnings,
                   arena_format(comparison->arena,
                                "Pull queries see every row of %s in its new form. Its topic is "
                                "not rewritten, and keeps the rows that the old query wrote.",
                                comparison->next->sink->name));
}

Status upgrade_check_query(const Plan *current, const Plan *next, Arena *arena, Upgrade *upgrade,
                           Error *err)
{
    *upgrade =
        (Upgrade){.layout = layout_of_plan(next, arena), .bridge = layout_of_plan(current, arena)};
    Comparison comparison = {next, arena, upgrade};
    TRY(check_sources(current, next, err));
    TRY(compare_steps(plan_root(current), plan_root(next), err));
    TRY(compare_rows(&comparison, plan_root(current), plan_root(next), err));
    if (next->sink->kind == SOURCE_TABLE)
        note_changed_table(&comparison, plan_root(current), plan_root(next));
    return STATUS_OK;
}
