/* An input is a script. Each statement that parses must print as SQL that parses to the same, and
 * is then planned against a few sources and those that the script has made. */
#include "parser/parser.h"
#include "parser/print.h"
#include "planner/planner.h"
#include "runtime/functions/functions.h"
#include "tests/fuzz/fuzz.h"

typedef struct Catalog {
    Planner planner;
    VECTOR(const Source *) sources;
    Arena *arena;
} Catalog;

static const char prelude[] =
    "CREATE STREAM s (k INT KEY, b BOOLEAN, l BIGINT, d DOUBLE, n DECIMAL(6, 2), v STRING, y BYTES,"
    " day DATE, t TIME, ts TIMESTAMP, a ARRAY<INT>, m MAP<STRING, DOUBLE>, r STRUCT<x INT, y "
    "STRING>)"
    " WITH (kafka_topic='s');"
    "CREATE STREAM z (k INT KEY, v STRING) WITH (kafka_topic='z');"
    "CREATE TABLE t (k INT PRIMARY KEY, v STRING, f INT) WITH (kafka_topic='t');"
    "CREATE TABLE u (k INT PRIMARY KEY, v STRING) WITH (kafka_topic='u');";

static Status describe_topic(void *context, const char *topic, TopicShape *shape, Error *err)
{
    (void)context;
    (void)topic;
    (void)err;
    *shape = (TopicShape){.partitions = 1, .replicas = 1};
    return STATUS_OK;
}

static void add_source(Catalog *catalog, const Source *source)
{
    VECTOR_PUSH_IN(catalog->arena, &catalog->sources, source);
    catalog->planner.sources = catalog->sources.items;
    catalog->planner.source_count = catalog->sources.count;
}

static const AstStatement *parse_own_text(Bytes text)
{
    const AstStatement *statement;
    Error err;
    CHECK(parse_statement(text, &fuzz_arena, &statement, &err) == STATUS_OK);
    return statement;
}

static void check_printing(const AstStatement *statement)
{
    Buffer first = {0};
    Buffer second = {0};
    ast_print_statement(&first, statement);
    const AstStatement *again = parse_own_text(buffer_bytes(&first));
    ast_print_statement(&second, again);
    CHECK(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
    if (statement->select != NULL && statement->select->where != NULL)
        CHECK(ast_expr_equal(statement->select->where, again->select->where));
    buffer_free(&first);
    buffer_free(&second);
}

static void explain(const Plan *plan)
{
    Buffer text = {0};
    plan_print_steps(&text, plan);
    plan_print_stages(&text, plan);
    buffer_free(&text);
}

/* A server that replays the command log plans the resolved text, and that must not fail. */
static Status plan_source(Catalog *catalog, const AstStatement *statement, Error *err)
{
    const Source *source;
    TRY(plan_create_source(&catalog->planner, statement, catalog->arena, &source, err));
    Buffer resolved = {0};
    source_print(&resolved, source);
    statement = parse_own_text(buffer_bytes(&resolved));
    CHECK(plan_create_source(&catalog->planner, statement, catalog->arena, &source, err) ==
          STATUS_OK);
    buffer_free(&resolved);
    add_source(catalog, source);
    return STATUS_OK;
}

static Status plan_query(Catalog *catalog, const AstStatement *statement, const char **resolved,
                         const Plan **plan, Error *err)
{
    const char *query_id;
    if (statement->kind == AST_INSERT_SELECT)
        return plan_insert_select(&catalog->planner, statement, &fuzz_arena, plan, resolved,
                                  &query_id, err);
    return plan_create_as_select(&catalog->planner, statement, &fuzz_arena, plan, resolved, err);
}

static Status plan_persistent_query(Catalog *catalog, const AstStatement *statement, Error *err)
{
    const Plan *plan;
    const char *resolved;
    TRY(plan_query(catalog, statement, &resolved, &plan, err));
    explain(plan);
    statement = parse_own_text(bytes_of(resolved));
    CHECK(plan_query(catalog, statement, &resolved, &plan, err) == STATUS_OK);
    return STATUS_OK;
}

static Status plan_statement(Catalog *catalog, const AstStatement *statement, Error *err)
{
    const Plan *plan;
    InsertPlan insert;
    switch (statement->kind) {
    case AST_CREATE_SOURCE:
        return plan_source(catalog, statement, err);
    case AST_CREATE_AS_SELECT:
    case AST_INSERT_SELECT:
        return plan_persistent_query(catalog, statement, err);
    case AST_INSERT_VALUES:
        return plan_insert_values(&catalog->planner, statement, &fuzz_arena, &insert, err);
    case AST_SELECT:
        TRY(plan_select(&catalog->planner, statement, &fuzz_arena, &plan, err));
        explain(plan);
        return STATUS_OK;
    default:
        return STATUS_OK;
    }
}

static Status run_statement(Catalog *catalog, SqlPiece piece, Error *err)
{
    const AstStatement *statement;
    TRY(parse_piece(piece, (SqlDefinitions){0}, &fuzz_arena, &statement, err));
    check_printing(statement);
    return plan_statement(catalog, statement, err);
}

static void run_script(Catalog *catalog, Bytes script)
{
    SqlPiece rest = sql_piece_of(script);
    for (SqlPiece piece; sql_split(&rest, &piece) != SQL_SPLIT_END;) {
        Error err;
        if (run_statement(catalog, piece, &err) != STATUS_OK)
            fuzz_check_error(&err);
    }
}

static const Catalog *first_catalog(void)
{
    static Arena lasting;
    static Catalog catalog = {.arena = &lasting};
    if (catalog.sources.count > 0)
        return &catalog;
    catalog.planner = (Planner){
        .functions = functions_built_in(),
        .formats = formats_built_in(),
        .default_key_format = "KAFKA",
        .default_value_format = "JSON",
        .sink_topic_prefix = "",
        .describe_topic = describe_topic,
    };
    run_script(&catalog, bytes_of(prelude));
    CHECK(catalog.sources.count == 4);
    return &catalog;
}

void fuzz_input(Bytes input)
{
    const Catalog *first = first_catalog();
    Catalog catalog = {.planner = first->planner, .arena = &fuzz_arena};
    for (size_t i = 0; i < first->sources.count; i++)
        add_source(&catalog, first->sources.items[i]);
    run_script(&catalog, input);
}
