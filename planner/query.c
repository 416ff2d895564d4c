/* Finishes a query's draft as its purpose asks. */
#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/declare.h"
#include "planner/declare_time.h"
#include "planner/delivery.h"
#include "planner/insert.h"
#include "planner/partials.h"
#include "planner/partitioning.h"
#include "planner/prune.h"
#include "planner/refusal.h"
#include "planner/resolved.h"
#include "planner/stages.h"

static PlanView view_from(const PlanNode *top)
{
    const PlanNode *store = top;
    while (!plan_node_has_store(store))
        store = store->inputs[0];
    return (PlanView){store, top};
}

static Plan *finish_plan(const Relation *relation)
{
    PlanBuilder *builder = relation->builder;
    const Planner *planner = builder->planner;
    int version = planner->plan_version != 0 ? planner->plan_version : PLAN_VERSION;
    Pruning pruning = {
        .arena = builder->arena,
        .layout = planner->layout,
        .passes_deletions = planner->layout != NULL && planner->layout->refiltered,
        .keeps_joined_tables_whole =
            builder->purpose == PLAN_PERSISTENT && version >= PLAN_VERSION_WHOLE_TABLES,
    };
    const PlanNode *root = prune_columns(&pruning, stages_set_apart(builder, relation->node));
    if (version >= PLAN_VERSION_PARTIAL_ROWS)
        root = partials_allow(builder->arena, root);
    size_t stage_count;
    const PlanStage *stages = stages_cut(builder->arena, root, &stage_count);
    Plan *plan = ARENA_NEW(builder->arena, Plan);
    *plan = (Plan){.purpose = builder->purpose,
                   .stages = stages,
                   .stage_count = stage_count,
                   .sources = builder->sources.items,
                   .source_count = builder->sources.count,
                   .output = root->schema,
                   .limit = -1};
    if (root->kind == PLAN_TABLE)
        plan->view = view_from(root);
    else if (root->kind == PLAN_SINK && root->is_table)
        plan->view = view_from(root->inputs[0]);
    return plan;
}

static const Plan *plan_one_step(const Source *source, PlanKind step, PlanPurpose purpose,
                                 Arena *arena)
{
    const Planner no_catalog = {0};
    PlanBuilder builder = {.planner = &no_catalog, .arena = arena, .purpose = purpose};
    Relation relation = relation_of_source(&builder, source, source->name);
    if (source_has_topic_set(source))
        relation_repartition(&relation, (Placement){.partitions = source->partitions}, false);
    relation_add_step(&relation, step);
    return finish_plan(&relation);
}

const Plan *plan_whole_source(const Source *source, Arena *arena)
{
    return plan_one_step(source, PLAN_OUTPUT, PLAN_PUSH, arena);
}

const Plan *plan_local_table(const Source *table, Arena *arena)
{
    return plan_one_step(table, PLAN_TABLE, PLAN_LOCAL_TABLE, arena);
}

const Plan *plan_source_table(const Planner *planner, const Source *table, Arena *arena)
{
    Source read = *table;
    read.fails_on_bad_timestamp = planner->fail_on_bad_timestamp;
    return plan_one_step(&read, PLAN_TABLE, PLAN_PERSISTENT, arena);
}

/* CREATE ... AS SELECT and INSERT INTO ... SELECT */

static Status check_result_kind(const AstStatement *statement, const Relation *relation, Error *err)
{
    bool is_table = relation->node->is_table;
    if (is_table == (statement->source_kind == AST_TABLE))
        return STATUS_OK;
    return refuse(err, statement->name.span,
                  is_table ? "Write CREATE TABLE ... AS SELECT."
                           : "Write CREATE STREAM ... AS SELECT, or aggregate with GROUP BY.",
                  "the query's result is a %s, not a %s", is_table ? "table" : "stream",
                  is_table ? "stream" : "table");
}

static Status check_no_feedback(const PlanBuilder *builder, const Source *sink, Span span,
                                Error *err)
{
    for (size_t i = 0; i < builder->sources.count; i++) {
        if (source_names_topic(builder->sources.items[i], sink->topic))
            return refuse(err, span, "Write to a stream or table on another topic.",
                          "the query would write to '%s', which it also reads", sink->topic);
    }
    return STATUS_OK;
}

/* `text` holds the statement up to its SELECT, and is freed. */
static const char *resolve_statement(const PlanBuilder *builder, Buffer *text,
                                     const AstSelect *select)
{
    AstSelect *resolved = resolved_query(builder, select);
    if (resolved->emit == AST_EMIT_NONE)
        resolved->emit = AST_EMIT_CHANGES;
    ast_print_select(text, resolved);
    buffer_append_byte(text, ';');
    const char *sql = arena_copy_text(builder->arena, buffer_text(text));
    buffer_free(text);
    return sql;
}

static Status plan_persistent_clauses(PlanBuilder *builder, const AstSelect *select, Draft *draft,
                                      Error *err)
{
    if (select->limit.present)
        return refuse(err, select->limit.span, "It runs until it is terminated.",
                      "a persistent query cannot have a LIMIT");
    builder->purpose = PLAN_PERSISTENT;
    return draft_query(builder, select, draft, err);
}

/* The tasks that read a set of topics come and go with those, and so can keep nothing. */
static Status check_topic_sets(const Plan *plan, Span span, Error *err)
{
    for (size_t i = 0; i < plan->source_count; i++) {
        const Source *source = plan->sources[i];
        if (source_has_topic_set(source) && plan_keeps_state_by_partition(plan, source->topic))
            return refuse(err, span, "Copy it to a stream of its own first, and read that.",
                          "the query would keep state for each partition of %s, which reads a "
                          "list of topics or a pattern",
                          source->name);
    }
    return STATUS_OK;
}

static Status finish_with_sink(Relation *relation, const Source *sink,
                               const AstStatement *statement, const Plan **plan, Error *err)
{
    TRY(check_no_feedback(relation->builder, sink, statement->name.span, err));
    Source *written = ARENA_NEW(relation->builder->arena, Source);
    *written = *sink;
    written->key_format.writer = relation->builder->planner->key_writer;
    written->value_format.writer = relation->builder->planner->value_writer;
    TRY(delivery_choose(statement, relation->builder->arena, written, err));
    relation_add_step(relation, PLAN_SINK)->sink.source = written;
    Plan *finished = finish_plan(relation);
    finished->sink = sink;
    *plan = finished;
    TRY(stages_check_size(finished, statement->name.span, err));
    return check_topic_sets(finished, statement->name.span, err);
}

Status plan_create_as_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                             const Plan **plan, const char **resolved_sql, Error *err)
{
    const AstSelect *select = statement->select;
    PlanBuilder builder = {.planner = planner, .arena = arena};
    Draft draft;
    Relation *relation = &draft.relation;
    builder.time_semantics = declare_query_time_semantics(statement);
    TRY(plan_persistent_clauses(&builder, select, &draft, err));
    TRY(check_result_kind(statement, relation, err));
    TRY(clause_project_for_sink(relation, draft.items, err));

    SinkOutline outline = {
        .schema = relation->node->schema,
        .sources = builder.sources.items,
        .source_count = builder.sources.count,
        .window_kind = relation->window_kind,
        .window_size_ms = relation->window_size_ms,
        .time_semantics = builder.time_semantics,
        .key_removed = select->partition_by.count > 0 && relation->key_count == 0,
    };
    const Source *sink;
    TRY(declare_sink(planner, statement, &outline, arena, &sink, err));
    TRY(declare_expiring_result(relation, statement, &outline.state_ttl_ms, err));
    TRY(finish_with_sink(relation, sink, statement, plan, err));
    Buffer text = {0};
    declare_print_sink(&text, plan_root(*plan)->sink.source, &outline);
    *resolved_sql = resolve_statement(&builder, &text, select);
    return STATUS_OK;
}

Status plan_insert_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                          const Plan **plan, const char **resolved_sql, const char **query_id,
                          Error *err)
{
    const Source *sink;
    TRY(insert_find_sink(planner, statement, arena, &sink, err));
    TRY(insert_read_query_id(statement, arena, query_id, err));
    PlanBuilder builder = {.planner = planner, .arena = arena};
    Draft draft;
    TRY(plan_persistent_clauses(&builder, statement->select, &draft, err));
    TRY(insert_widen_decimals(&draft.relation, sink, &draft.items, err));
    TRY(clause_project_for_sink(&draft.relation, draft.items, err));
    TRY(insert_check_result(&draft.relation, sink, statement->select->span, err));
    TRY(finish_with_sink(&draft.relation, sink, statement, plan, err));
    Buffer text = {0};
    buffer_append_text(&text, "INSERT INTO ");
    name_print_quoted(&text, sink->name);
    buffer_append_byte(&text, ' ');
    delivery_print(&text, plan_root(*plan)->sink.source);
    *resolved_sql = resolve_statement(&builder, &text, statement->select);
    return STATUS_OK;
}

/* Push and pull queries */

static const PlanNode *find_scanned(const Plan *pull)
{
    const PlanNode *root = plan_root(pull);
    for (const PlanNode *node = root; node->input_count > 0; node = node->inputs[0]) {
        if (node->kind == PLAN_AGGREGATE)
            return node->inputs[0];
    }
    return pull->order_count > 0 ? root->inputs[0] : NULL;
}

const Plan *plan_scan_of(const Plan *plan, Arena *arena)
{
    PlanNode *root = ARENA_NEW(arena, PlanNode);
    *root = *plan_root(plan);
    root->schema = plan->scanned->schema;
    root->is_table = plan->scanned->is_table;
    root->inputs[0] = plan->scanned;
    PlanStage *stage = ARENA_NEW(arena, PlanStage);
    VECTOR_PUSH_IN(arena, &stage->roots, root);
    Plan *scan = ARENA_NEW(arena, Plan);
    *scan = *plan;
    scan->stages = stage;
    scan->output = root->schema;
    scan->limit = -1;
    scan->scanned = NULL;
    scan->order_count = 0;
    return scan;
}

Status plan_select(const Planner *planner, const AstStatement *statement, Arena *arena,
                   const Plan **plan, Error *err)
{
    const AstSelect *select = statement->select;
    /* A pull query's source tells which kind it is. */
    PlanPurpose purpose = select->emit == AST_EMIT_NONE ? PLAN_STREAM_PULL : PLAN_PUSH;
    PlanBuilder builder = {.planner = planner, .arena = arena, .purpose = purpose};
    Draft draft;
    Schema output;
    TRY(draft_query(&builder, select, &draft, err));
    size_t selected_count = draft.items.count;
    const PlanOrder *order;
    TRY(clause_order_by(&draft.relation, select, &draft.items, &order, err));
    TRY(clause_project_for_client(&draft.relation, draft.items, &output, err));
    relation_add_step(&draft.relation, PLAN_OUTPUT);
    Plan *finished = finish_plan(&draft.relation);
    finished->output = (Schema){output.columns, selected_count};
    finished->order = order;
    finished->order_count = select->order_by.count;
    if (plan_purpose_is_pull(builder.purpose))
        finished->scanned = find_scanned(finished);
    finished->lookup = builder.lookup;
    if (select->limit.present)
        finished->limit = select->limit.rows;
    *plan = finished;
    return STATUS_OK;
}
