#include "tests/unit/planner_fixture.h"

#include "parser/parser.h"
#include "runtime/formats/format.h"
#include "runtime/functions/functions.h"

PlannerFixture planning;

static Status describe_topic(void *context, const char *topic, TopicShape *shape, Error *err)
{
    (void)context;
    (void)err;
    *shape = strcmp(topic, "existing") == 0 ? (TopicShape){7, 3} : (TopicShape){0};
    return STATUS_OK;
}

void planning_setup(void)
{
    static const char *const statements[] = {
        "CREATE STREAM clicks (id INT KEY, page STRING, visitor INT, ms BIGINT, tags ARRAY<STRING>)"
        " WITH (kafka_topic='clicks', partitions=4);",
        "CREATE TABLE people (id INT PRIMARY KEY, name STRING, city INT)"
        " WITH (kafka_topic='people', partitions=4);",
        "CREATE TABLE cities (code INT PRIMARY KEY, title STRING)"
        " WITH (kafka_topic='cities', partitions=2);",
        "CREATE TABLE badges (holder INT PRIMARY KEY, badge STRING)"
        " WITH (kafka_topic='badges', partitions=4, format='JSON');",
        "CREATE TABLE stock (shop STRING PRIMARY KEY, item BIGINT PRIMARY KEY, n INT)"
        " WITH (kafka_topic='stock', partitions=4, format='JSON');",
    };
    planning = (PlannerFixture){.planner = {
                                    .functions = functions_built_in(),
                                    .formats = formats_built_in(),
                                    .default_key_format = "KAFKA",
                                    .default_value_format = "JSON",
                                    .sink_topic_prefix = "",
                                    .describe_topic = describe_topic,
                                }};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        ASSERT_OK(planning_try(statements[i]), &planning.err);
}

void planning_teardown(void)
{
    arena_free(&planning.arena);
}

static const char *keep_text(Buffer *text)
{
    const char *copy = arena_copy_text(&planning.arena, buffer_text(text));
    buffer_free(text);
    return copy;
}

const char *plan_steps_text(const Plan *plan)
{
    Buffer text = {0};
    plan_print_steps(&text, plan);
    return keep_text(&text);
}

const char *schema_text(Schema schema)
{
    Buffer text = {0};
    for (size_t i = 0; i < schema.count; i++)
        buffer_append_format(&text, "%s%s%s", i > 0 ? ", " : "", schema.columns[i].name,
                             schema.columns[i].role == COLUMN_KEY ? " KEY" : "");
    return keep_text(&text);
}

const char *plan_spine_text(const Plan *plan)
{
    const PlanNode *node = plan_root(plan);
    const char *text = node->id;
    while (node->input_count > 0) {
        node = node->inputs[0];
        text = arena_format(&planning.arena, "%s %s", node->id, text);
    }
    return text;
}

static const PlanNode *find_below(const PlanNode *node, const char *id)
{
    const PlanNode *found = strcmp(node->id, id) == 0 ? node : NULL;
    for (size_t i = 0; found == NULL && i < node->input_count; i++)
        found = find_below(node->inputs[i], id);
    return found;
}

const PlanNode *plan_find_node(const Plan *plan, const char *id)
{
    const PlanNode *node = find_below(plan_root(plan), id);
    ck_assert_msg(node != NULL, "no step %s in\n%s", id, plan_steps_text(plan));
    return node;
}

/* Whether the column holds data, rather than the NULL of a column that was not decoded. */
static bool is_filled(const PlanNode *node, size_t column)
{
    if (node->kind == PLAN_SOURCE)
        return column >= node->source.source->schema.count || node->source.needed[column];
    if (node->kind == PLAN_PROJECT || node->kind == PLAN_AGGREGATE)
        return true;
    size_t start = 0;
    if (node->kind == PLAN_SUBSCRIBE)
        start = node->subscribe.column_count + SUBSCRIPTION_COLUMN_COUNT;
    else if (plan_node_is_join(node))
        start = schema_part(node->schema, COLUMN_KEY).count;
    for (size_t i = 0; i < node->input_count && column >= start; i++) {
        if (column - start < node->inputs[i]->schema.count)
            return is_filled(node->inputs[i], column - start);
        start += node->inputs[i]->schema.count;
    }
    return true;
}

static void check_expr(const Expr *expr, const PlanNode *input)
{
    if (expr->kind == EXPR_COLUMN) {
        ck_assert_uint_lt(expr->column, input->schema.count);
        ck_assert(type_equal(expr->type, input->schema.columns[expr->column].type));
        ck_assert(is_filled(input, expr->column));
    }
    for (size_t i = 0; i < expr->operand_count; i++)
        check_expr(expr->operands[i], input);
}

static void check_calls(const PlanNode *node, const BoundCall *calls, size_t count, size_t first)
{
    for (size_t i = 0; i < count; i++) {
        ck_assert(type_equal(calls[i].result, node->schema.columns[first + i].type));
        for (size_t j = 0; j < calls[i].argument_count; j++)
            check_expr(calls[i].arguments[j], node->inputs[0]);
    }
}

static void check_same_types(Schema part, Schema whole, size_t first)
{
    ck_assert_uint_le(first + part.count, whole.count);
    for (size_t i = 0; i < part.count; i++)
        ck_assert(type_equal(part.columns[i].type, whole.columns[first + i].type));
}

static void check_filled(const PlanNode *node, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ck_assert(is_filled(node, i));
}

static void check_join(const PlanNode *node, const PlanNode *left, const PlanNode *right)
{
    Schema key = schema_part(left->schema, COLUMN_KEY);
    size_t start = schema_part(node->schema, COLUMN_KEY).count;
    ck_assert_int_eq(left->kind == PLAN_TABLE, node->kind == PLAN_TABLE_JOIN);
    ck_assert_int_eq(right->kind == PLAN_TABLE, node->kind != PLAN_STREAM_JOIN);
    check_filled(left, key.count);
    check_filled(right, right->schema.count);
    check_same_types(key, right->schema, 0);
    check_same_types(left->schema, node->schema, start);
    check_same_types(right->schema, node->schema, start + left->schema.count);
    ck_assert_uint_eq(node->schema.count, start + left->schema.count + right->schema.count);
}

static void check_step(const PlanNode *node, const PlanNode *input)
{
    Schema key = schema_part(input->schema, COLUMN_KEY);
    size_t width = input->schema.count;
    switch (node->kind) {
    case PLAN_PROJECT:
        for (size_t i = 0; i < node->schema.count; i++) {
            const Column *column = &node->schema.columns[i];
            check_expr(node->project.expressions[i], input);
            ck_assert(type_equal(node->project.expressions[i]->type, column->type));
            ck_assert(column->role != COLUMN_KEY || node->project.changes_key ||
                      node->project.survives_deletion[i]);
        }
        return;
    case PLAN_AGGREGATE:
        check_filled(input, key.count);
        check_same_types(key, node->schema, 0);
        check_calls(node, node->aggregate.calls, node->aggregate.call_count, key.count);
        ck_assert_uint_eq(node->schema.count,
                          key.count + node->aggregate.call_count + (node->windowed ? 2 : 0));
        return;
    case PLAN_FILTER:
        check_expr(node->filter.predicate, input);
        break;
    case PLAN_EXPLODE:
        check_calls(node, node->explode.calls, node->explode.call_count, width);
        width += node->explode.call_count;
        break;
    case PLAN_SUBSCRIBE:
        for (size_t i = 0; i < node->subscribe.column_count; i++)
            check_expr(node->subscribe.foreign_key[i], input);
        check_filled(input, width);
        check_same_types(input->schema, node->schema,
                         node->subscribe.column_count + SUBSCRIPTION_COLUMN_COUNT);
        return;
    case PLAN_STREAM_TABLE_JOIN:
    case PLAN_STREAM_JOIN:
    case PLAN_TABLE_JOIN:
    case PLAN_FOREIGN_KEY_JOIN:
        check_join(node, input, node->inputs[JOIN_RIGHT]);
        return;
    default:
        check_filled(input, width);
    }
    check_same_types(input->schema, node->schema, 0);
    ck_assert_uint_eq(node->schema.count, width);
}

/* Returns the number of repartitions. */
static size_t check_tree(const Plan *plan, const PlanNode *node)
{
    static const int rank[] = {[COLUMN_KEY] = 0, [COLUMN_VALUE] = 1, [COLUMN_PSEUDO] = 2};
    const Column *columns = node->schema.columns;
    for (size_t i = 1; i < node->schema.count; i++)
        ck_assert_int_le(rank[columns[i - 1].role], rank[columns[i].role]);
    ck_assert_ptr_eq(plan_find_node(plan, node->id), node);
    size_t repartitions = node->kind == PLAN_REPARTITION;
    for (size_t i = 0; i < node->input_count; i++)
        repartitions += check_tree(plan, node->inputs[i]);
    if (node->input_count > 0)
        check_step(node, node->inputs[0]);
    return repartitions;
}

static Status add_source(const AstStatement *statement)
{
    const Source *source;
    TRY(plan_create_source(&planning.planner, statement, &planning.arena, &source, &planning.err));
    VECTOR_PUSH_IN(&planning.arena, &planning.sources, source);
    planning.planner.sources = planning.sources.items;
    planning.planner.source_count = planning.sources.count;
    Buffer text = {0};
    source_print(&text, source);
    planning.resolved_sql = keep_text(&text);
    return STATUS_OK;
}

static Status plan_statement(const AstStatement *statement)
{
    const Planner *planner = &planning.planner;
    Arena *arena = &planning.arena;
    switch (statement->kind) {
    case AST_CREATE_SOURCE:
        return add_source(statement);
    case AST_INSERT_VALUES:
        return plan_insert_values(planner, statement, arena, &planning.insert, &planning.err);
    case AST_CREATE_AS_SELECT:
        return plan_create_as_select(planner, statement, arena, &planning.plan,
                                     &planning.resolved_sql, &planning.err);
    default:
        return plan_select(planner, statement, arena, &planning.plan, &planning.err);
    }
}

Status planning_try(const char *sql)
{
    Arena tree = {0};
    const AstStatement *statement;
    ASSERT_OK(parse_statement(bytes_of(sql), &tree, &statement, &planning.err), &planning.err);
    planning.plan = NULL;
    Status status = plan_statement(statement);
    arena_free(&tree);
    const Plan *plan = planning.plan;
    if (status != STATUS_OK) {
        ck_assert_int_eq(planning.err.kind, ERROR_STATEMENT);
        ck_assert_msg(planning.err.span.line > 0, "no position for: %s", planning.err.message);
    } else if (plan != NULL) {
        ck_assert_uint_eq(plan->stage_count, check_tree(plan, plan_root(plan)) + 1);
        ck_assert(plan->purpose == PLAN_PERSISTENT || plan->stage_count == 1);
    }
    return status;
}

const Plan *planning_plan(const char *sql)
{
    ASSERT_OK(planning_try(sql), &planning.err);
    return planning.plan;
}
