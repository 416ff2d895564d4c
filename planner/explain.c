/* Writes plans as text, for EXPLAIN. */
#include <inttypes.h>

#include "planner/planner.h"

static void print_names(Buffer *out, Schema schema, const bool *only)
{
    const char *separator = "";
    buffer_append_text(out, " (");
    for (size_t i = 0; i < schema.count; i++) {
        if (only != NULL && !only[i])
            continue;
        buffer_append_format(out, "%s%s%s", separator, schema.columns[i].name,
                             schema.columns[i].role == COLUMN_KEY ? " KEY" : "");
        separator = ", ";
    }
    buffer_append_byte(out, ')');
}

static void print_window(Buffer *out, const PlanWindow *window)
{
    if (window->kind == WINDOW_NONE)
        return;
    buffer_append_format(out, ", in %swindows of %" PRId64 " ms",
                         window->kind == WINDOW_SLIDING ? "sliding " : "", window->size_ms);
    if (window->kind == WINDOW_HOPPING)
        buffer_append_format(out, " every %" PRId64 " ms", window->advance_ms);
    buffer_append_format(out, ", grace %" PRId64 " ms, retention %" PRId64 " ms%s",
                         window->grace_ms, window->retention_ms,
                         window->emit_final ? ", final results only" : "");
    if (window->idle_timeout_ms > 0)
        buffer_append_format(out, ", idle timeout %" PRId64 " ms", window->idle_timeout_ms);
}

static void print_within(Buffer *out, const PlanWithin *within)
{
    buffer_append_format(
        out, ", from %" PRId64 " ms before to %" PRId64 " ms after, grace %" PRId64 " ms",
        within->before_ms, within->after_ms, within->grace_ms);
}

static void print_source(Buffer *out, const Source *source, const bool *columns)
{
    buffer_append_format(out, " %s %s", source_kind_name(source->kind), source->name);
    print_names(out, source->schema, columns);
}

static void print_lookup(Buffer *out, const PlanLookup *lookup)
{
    if (lookup->keys != NULL)
        buffer_append_format(out, ", looking up %zu key%s", lookup->key_count,
                             lookup->key_count == 1 ? "" : "s");
    else if (lookup->range_count > 0)
        buffer_append_format(out, ", reading %zu range%s of keys", lookup->range_count,
                             lookup->range_count == 1 ? "" : "s");
    else
        buffer_append_text(out, ", scanning");
    if (lookup->window_start.low != NULL || lookup->window_start.high != NULL ||
        lookup->window_end.low != NULL || lookup->window_end.high != NULL)
        buffer_append_text(out, " in a range of windows");
}

static void print_order(Buffer *out, const Plan *plan)
{
    for (size_t i = 0; i < plan->order_count; i++) {
        PlanOrder order = plan->order[i];
        buffer_append_format(out, "%s%s%s NULLS %s", i == 0 ? " sorted by " : ", ",
                             plan_root(plan)->schema.columns[order.column].name,
                             order.descending ? " DESC" : "", order.nulls_first ? "FIRST" : "LAST");
    }
}

static void print_step(Buffer *out, const Plan *plan, const PlanNode *node, int depth)
{
    buffer_append_format(out, "%*s[%s]", 2 * depth, "", node->id);
    if (node->detail != NULL)
        buffer_append_format(out, " %s", node->detail);
    switch (node->kind) {
    case PLAN_SOURCE:
        print_source(out, node->source.source, node->source.needed);
        if (plan->purpose == PLAN_TABLE_PULL)
            print_lookup(out, &plan->lookup);
        break;
    case PLAN_SINK:
        print_source(out, node->sink.source, NULL);
        if (node->sink.source->route_by != NULL)
            buffer_append_format(out, ", routed by %s", node->sink.source->route_by);
        if (node->sink.source->headers_from != NULL)
            buffer_append_format(out, ", with headers from %s", node->sink.source->headers_from);
        break;
    case PLAN_PROJECT:
        print_names(out, node->schema, NULL);
        break;
    case PLAN_REPARTITION:
        buffer_append_format(out, " %" PRId32 " partition%s", node->repartition.partitions,
                             node->repartition.partitions == 1 ? "" : "s");
        if (node->repartition.keeps_partitions)
            buffer_append_text(out, ", as its source has them");
        if (node->repartition.placement.format != NULL)
            buffer_append_format(out, ", placed as %s keys",
                                 node->repartition.placement.format->name);
        if (node->repartition.partial.count > 0)
            buffer_append_text(out, ", combining a backlog");
        break;
    case PLAN_AGGREGATE:
        print_window(out, &node->aggregate.window);
        break;
    case PLAN_DISTINCT:
        buffer_append_format(out, ", within %" PRId64 " ms", node->distinct.within_ms);
        break;
    case PLAN_STREAM_JOIN:
        print_within(out, &node->join.within);
        break;
    case PLAN_OUTPUT:
        print_order(out, plan);
        if (plan->limit >= 0)
            buffer_append_format(out, " limit %" PRId64, plan->limit);
        break;
    default:
        break;
    }
    if (node->state_ttl_ms > 0)
        buffer_append_format(out, ", rows expire after %" PRId64 " ms", node->state_ttl_ms);
    buffer_append_byte(out, '\n');
    for (size_t i = 0; i < node->input_count; i++)
        print_step(out, plan, node->inputs[i], depth + 1);
}

void plan_print_steps(Buffer *out, const Plan *plan)
{
    print_step(out, plan, plan_root(plan), 0);
}

/* What the steps of a stage read, keep and write, in the order in which rows flow. */
static void print_resources(Buffer *out, const PlanNode *node, bool is_root)
{
    if (node->kind == PLAN_REPARTITION && !is_root) {
        buffer_append_format(out, "  reads internal topic %s\n", node->id);
        return;
    }
    for (size_t i = 0; i < node->input_count; i++)
        print_resources(out, node->inputs[i], false);
    if (node->kind == PLAN_SOURCE)
        buffer_append_format(out, "  reads topic %s\n", node->source.source->topic);
    else if (node->kind == PLAN_GLOBAL_JOIN)
        buffer_append_format(out, "  looks up global table %s\n",
                             node->global_join.table->source.source->name);
    else if (plan_node_has_store(node))
        buffer_append_format(out, "  keeps store %s%s\n", node->id,
                             node->state_ttl_ms > 0 ? ", and an index for its expiry" : "");
    else if (node->kind == PLAN_REPARTITION)
        buffer_append_format(out, "  writes internal topic %s\n", node->id);
    else if (node->kind == PLAN_SINK)
        buffer_append_format(out, "  writes topic %s\n", node->sink.source->topic);
    else if (node->kind == PLAN_OUTPUT)
        buffer_append_text(out, "  sends rows to the client\n");
}

void plan_print_stages(Buffer *out, const Plan *plan)
{
    for (size_t i = 0; i < plan->stage_count; i++) {
        buffer_append_format(out, "Stage %zu\n", i + 1);
        for (size_t root = 0; root < plan->stages[i].roots.count; root++)
            print_resources(out, plan->stages[i].roots.items[root], true);
    }
}
