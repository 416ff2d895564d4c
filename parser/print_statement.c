#include <inttypes.h>

#include "parser/print.h"
#include "parser/units.h"

static void print_if(Buffer *out, bool wanted, const char *text)
{
    if (wanted)
        buffer_append_text(out, text);
}

/* Each of these prints `before` and its part, or nothing if the part was left out. */

static void print_name(Buffer *out, const char *before, AstName name)
{
    if (name.text == NULL)
        return;
    buffer_append_text(out, before);
    name_print_quoted(out, name.text);
}

static void print_string(Buffer *out, const char *before, const char *text)
{
    if (text == NULL)
        return;
    buffer_append_text(out, before);
    ast_print_string(out, text);
}

static void print_expr(Buffer *out, const char *before, const AstExpr *expr)
{
    if (expr == NULL)
        return;
    buffer_append_text(out, before);
    ast_print_expr(out, expr);
}

static void print_exprs(Buffer *out, const char *before, AstExprList exprs)
{
    for (size_t i = 0; i < exprs.count; i++)
        print_expr(out, i == 0 ? before : ", ", exprs.items[i]);
}

static void print_duration(Buffer *out, const char *before, AstDuration duration)
{
    if (!duration.present)
        return;
    const TimeUnit *unit = time_units;
    while (unit->ms > 1 && (duration.ms == 0 || duration.ms % unit->ms != 0))
        unit++;
    int64_t count = duration.ms / unit->ms;
    buffer_append_format(out, "%s%" PRId64 " %s", before, count,
                         count == 1 ? unit->singular : unit->plural);
}

/* SELECT */

static void print_subquery(Buffer *out, const char *before, const AstSelect *select)
{
    buffer_append_format(out, "%s(", before);
    ast_print_select(out, select);
    buffer_append_text(out, ")");
}

static void print_relation(Buffer *out, const char *before, const AstRelation *relation)
{
    if (relation->kind == AST_RELATION_SUBQUERY)
        print_subquery(out, before, relation->select);
    else
        print_name(out, before, relation->name);
    if (relation->kind == AST_RELATION_CALL) {
        print_relation(out, "(", relation->input);
        print_exprs(out, ", ", relation->arguments);
        buffer_append_text(out, ")");
    }
    print_name(out, " ", relation->alias);
}

static void print_join(Buffer *out, const AstJoin *join)
{
    static const char *const keywords[] = {
        [AST_JOIN_INNER] = " INNER JOIN ",
        [AST_JOIN_LEFT] = " LEFT JOIN ",
        [AST_JOIN_RIGHT] = " RIGHT JOIN ",
        [AST_JOIN_FULL] = " FULL JOIN ",
    };
    print_relation(out, keywords[join->kind], &join->right);
    const AstWithin *within = &join->within;
    if (within->before.ms == within->after.ms) {
        print_duration(out, " WITHIN ", within->before);
    } else {
        print_duration(out, " WITHIN (", within->before);
        print_duration(out, ", ", within->after);
        buffer_append_text(out, ")");
    }
    print_duration(out, " GRACE PERIOD ", within->grace);
    print_expr(out, " ON ", join->condition);
}

static void print_window(Buffer *out, const AstWindow *window)
{
    static const char *const openings[] = {
        [AST_WINDOW_TUMBLING] = " WINDOW TUMBLING (SIZE ",
        [AST_WINDOW_HOPPING] = " WINDOW HOPPING (SIZE ",
        [AST_WINDOW_SESSION] = " WINDOW SESSION (",
        [AST_WINDOW_SLIDING] = " WINDOW SLIDING (SIZE ",
    };
    if (window->kind == AST_WINDOW_NONE)
        return;
    print_duration(out, openings[window->kind], window->size);
    print_duration(out, ", ADVANCE BY ", window->advance);
    print_duration(out, ", RETENTION ", window->retention);
    print_duration(out, ", GRACE PERIOD ", window->grace);
    print_duration(out, ", IDLE TIMEOUT ", window->idle_timeout);
    buffer_append_text(out, ")");
}

static void print_limit(Buffer *out, AstLimit limit)
{
    if (limit.present)
        buffer_append_format(out, " LIMIT %" PRId64, limit.rows);
}

static void print_branch(Buffer *out, const AstSelect *select)
{
    buffer_append_text(out, "SELECT");
    print_exprs(out, " DISTINCT ON (", select->distinct_on);
    print_if(out, select->distinct_on.count > 0, ")");
    for (size_t i = 0; i < select->items.count; i++) {
        buffer_append_text(out, i == 0 ? " " : ", ");
        ast_print_item(out, &select->items.items[i]);
    }
    print_relation(out, " FROM ", &select->from);
    for (size_t i = 0; i < select->joins.count; i++)
        print_join(out, &select->joins.items[i]);
    print_duration(out, " WITHIN ", select->distinct_within);
    print_window(out, &select->window);
    print_expr(out, " WHERE ", select->where);
    print_exprs(out, " GROUP BY ", select->group_by);
    print_exprs(out, " PARTITION BY ", select->partition_by);
    print_expr(out, " HAVING ", select->having);
}

static void print_order_by(Buffer *out, AstOrderList orders)
{
    for (size_t i = 0; i < orders.count; i++) {
        const AstOrder *order = &orders.items[i];
        print_expr(out, i == 0 ? " ORDER BY " : ", ", order->expr);
        print_if(out, order->descending, " DESC");
        print_if(out, order->nulls == AST_NULLS_FIRST, " NULLS FIRST");
        print_if(out, order->nulls == AST_NULLS_LAST, " NULLS LAST");
    }
}

void ast_print_select(Buffer *out, const AstSelect *select)
{
    for (size_t i = 0; i < select->with.count; i++) {
        print_name(out, i == 0 ? "WITH " : ", ", select->with.items[i].name);
        print_subquery(out, " AS ", select->with.items[i].select);
    }
    print_if(out, select->with.count > 0, " ");
    print_branch(out, select);
    for (size_t i = 0; i < select->union_all.count; i++) {
        buffer_append_text(out, " UNION ALL ");
        print_branch(out, select->union_all.items[i]);
    }
    print_order_by(out, select->order_by);
    print_if(out, select->emit == AST_EMIT_CHANGES, " EMIT CHANGES");
    print_if(out, select->emit == AST_EMIT_FINAL, " EMIT FINAL");
    print_limit(out, select->limit);
}

/* Statements */

static void print_column(Buffer *out, const char *before, const AstColumn *column)
{
    static const char *const roles[] = {
        [AST_COLUMN_VALUE] = "",
        [AST_COLUMN_KEY] = " KEY",
        [AST_COLUMN_PRIMARY_KEY] = " PRIMARY KEY",
        [AST_COLUMN_HEADERS] = " HEADERS",
        [AST_COLUMN_HEADER] = " HEADER",
    };
    print_name(out, before, column->name);
    buffer_append_text(out, " ");
    ast_print_type(out, column->type);
    buffer_append_text(out, roles[column->role]);
    print_string(out, "(", column->header_key);
    print_if(out, column->header_key != NULL, ")");
}

static void print_columns(Buffer *out, AstColumnList columns)
{
    for (size_t i = 0; i < columns.count; i++)
        print_column(out, i == 0 ? " (" : ", ", &columns.items[i]);
    print_if(out, columns.count > 0, ")");
}

static void print_properties(Buffer *out, const char *before, AstPropertyList properties)
{
    for (size_t i = 0; i < properties.count; i++) {
        const AstProperty *property = &properties.items[i];
        buffer_append_text(out, i == 0 ? before : ", ");
        if (property->name_is_string)
            ast_print_string(out, property->name.text);
        else
            ast_print_name(out, property->name.text);
        print_expr(out, "=", property->value);
    }
    print_if(out, properties.count > 0, ")");
}

static void print_rows(Buffer *out, const char *before, const AstStatement *statement)
{
    for (size_t i = 0; i < statement->column_names.count; i++)
        print_name(out, i == 0 ? " (" : ", ", statement->column_names.items[i]);
    print_if(out, statement->column_names.count > 0, ")");
    for (size_t i = 0; i < statement->rows.count; i++) {
        buffer_append_format(out, "%s(", i == 0 ? before : ", ");
        print_exprs(out, "", statement->rows.items[i].values);
        buffer_append_text(out, ")");
    }
}

static const char *source_keyword(const AstStatement *statement)
{
    return statement->source_kind == AST_TABLE ? "TABLE" : "STREAM";
}

/* The statements that name a kind of source and then one of that kind. */
static void print_source_statement(Buffer *out, const char *verb, const AstStatement *statement)
{
    buffer_append_text(out, verb);
    print_if(out, statement->or_replace, " OR REPLACE");
    print_if(out, statement->read_only, " SOURCE");
    print_if(out, statement->global, " GLOBAL");
    buffer_append_format(out, " %s", source_keyword(statement));
    print_if(out, statement->if_not_exists, " IF NOT EXISTS");
    print_if(out, statement->if_exists, " IF EXISTS");
    print_name(out, " ", statement->name);
    print_columns(out, statement->columns);
    print_properties(out, " WITH (", statement->properties);
    print_if(out, statement->delete_topic, " DELETE TOPIC");
    if (statement->select != NULL) {
        buffer_append_text(out, " AS ");
        ast_print_select(out, statement->select);
    }
}

static void print_alter(Buffer *out, const AstStatement *statement)
{
    buffer_append_format(out, "ALTER %s", source_keyword(statement));
    print_name(out, " ", statement->name);
    for (size_t i = 0; i < statement->columns.count; i++)
        print_column(out, i == 0 ? " ADD COLUMN " : ", ADD COLUMN ", &statement->columns.items[i]);
}

static void print_topic_statement(Buffer *out, const char *verb, const AstStatement *statement)
{
    buffer_append_format(out, "%s TOPIC", verb);
    print_if(out, statement->if_not_exists, " IF NOT EXISTS");
    print_if(out, statement->if_exists, " IF EXISTS");
    print_string(out, " ", statement->name.text);
    print_properties(out, statement->kind == AST_ALTER_TOPIC ? " SET (" : " WITH (",
                     statement->properties);
    print_if(out, statement->cascade, " CASCADE");
}

static void print_create_function(Buffer *out, const AstStatement *statement)
{
    buffer_append_text(out,
                       statement->or_replace ? "CREATE OR REPLACE FUNCTION" : "CREATE FUNCTION");
    print_if(out, statement->if_not_exists, " IF NOT EXISTS");
    print_name(out, " ", statement->name);
    print_columns(out, statement->columns);
    print_if(out, statement->columns.count == 0, " ()");
    buffer_append_text(out, " RETURNS ");
    ast_print_type(out, statement->type);
    print_expr(out, " AS ", statement->expr);
}

static void print_control(Buffer *out, const char *verb, const AstStatement *statement)
{
    buffer_append_text(out, verb);
    print_name(out, " ", statement->name);
    print_if(out, statement->name.text == NULL, " ALL");
}

static void print_existence(Buffer *out, const AstStatement *statement)
{
    bool is_topic = statement->kind == AST_ASSERT_TOPIC;
    buffer_append_text(out, statement->negated ? "ASSERT NOT EXISTS" : "ASSERT");
    buffer_append_text(out, is_topic ? " TOPIC" : " SCHEMA");
    if (statement->name.text != NULL)
        print_string(out, is_topic ? " " : " SUBJECT ", statement->name.text);
    if (statement->schema_id != 0)
        buffer_append_format(out, " ID %" PRId32, statement->schema_id);
    print_properties(out, " WITH (", statement->properties);
    print_duration(out, " TIMEOUT ", statement->timeout);
}

static void print_dead_letters(Buffer *out, const AstStatement *statement)
{
    buffer_append_text(out, statement->kind == AST_SHOW_DEAD_LETTERS ? "SHOW" : "REPLAY");
    print_name(out, " DEAD LETTERS FOR ", statement->name);
    print_string(out, " FROM ", statement->value);
    print_limit(out, statement->limit);
}

static void print_print(Buffer *out, const AstStatement *statement)
{
    print_string(out, "PRINT ", statement->name.text);
    print_if(out, statement->from_beginning, " FROM BEGINNING");
    if (statement->interval > 0)
        buffer_append_format(out, " INTERVAL %" PRId64, statement->interval);
    print_limit(out, statement->limit);
}

static void print_body(Buffer *out, const AstStatement *statement)
{
    switch (statement->kind) {
    case AST_CREATE_SOURCE:
    case AST_CREATE_AS_SELECT:
        print_source_statement(out, "CREATE", statement);
        break;
    case AST_ALTER_SOURCE:
        print_alter(out, statement);
        break;
    case AST_CREATE_TOPIC:
        print_topic_statement(out, "CREATE", statement);
        break;
    case AST_ALTER_TOPIC:
        print_topic_statement(out, "ALTER", statement);
        break;
    case AST_DESCRIBE_TOPIC:
        print_topic_statement(out, "DESCRIBE", statement);
        break;
    case AST_DROP_TOPIC:
        print_topic_statement(out, "DROP", statement);
        break;
    case AST_CREATE_FUNCTION:
        print_create_function(out, statement);
        break;
    case AST_DROP_FUNCTION:
        print_name(out, statement->if_exists ? "DROP FUNCTION IF EXISTS " : "DROP FUNCTION ",
                   statement->name);
        break;
    case AST_DELETE:
        print_name(out, "DELETE FROM ", statement->name);
        print_expr(out, " WHERE ", statement->expr);
        break;
    case AST_SHOW_CONSUMER_GROUPS:
        buffer_append_text(out, "SHOW CONSUMER GROUPS");
        break;
    case AST_SHOW_LAG:
        buffer_append_text(out, "SHOW LAG");
        print_name(out, " FOR ", statement->name);
        break;
    case AST_SELECT:
        ast_print_select(out, statement->select);
        break;
    case AST_PRINT:
        print_print(out, statement);
        break;
    case AST_INSERT_VALUES:
        print_name(out, "INSERT INTO ", statement->name);
        print_rows(out, " VALUES ", statement);
        break;
    case AST_DROP_SOURCE:
        print_source_statement(out, "DROP", statement);
        break;
    case AST_INSERT_SELECT:
        print_name(out, "INSERT INTO ", statement->name);
        print_properties(out, " WITH (", statement->properties);
        buffer_append_text(out, " ");
        ast_print_select(out, statement->select);
        break;
    case AST_CREATE_TYPE:
        print_name(out, statement->if_not_exists ? "CREATE TYPE IF NOT EXISTS " : "CREATE TYPE ",
                   statement->name);
        buffer_append_text(out, " AS ");
        ast_print_type(out, statement->type);
        break;
    case AST_DROP_TYPE:
        print_name(out, statement->if_exists ? "DROP TYPE IF EXISTS " : "DROP TYPE ",
                   statement->name);
        break;
    case AST_TERMINATE:
        print_control(out, "TERMINATE", statement);
        break;
    case AST_PAUSE:
        print_control(out, "PAUSE", statement);
        break;
    case AST_RESUME:
        print_control(out, "RESUME", statement);
        break;
    case AST_DEFINE:
        buffer_append_format(out, "DEFINE %s", statement->name.text);
        print_string(out, " = ", statement->value);
        break;
    case AST_UNDEFINE:
        buffer_append_format(out, "UNDEFINE %s", statement->name.text);
        break;
    case AST_FLUSH:
        buffer_append_text(out, "FLUSH");
        print_duration(out, " TIMEOUT ", statement->timeout);
        break;
    case AST_SET:
        print_string(out, "SET ", statement->name.text);
        print_string(out, " = ", statement->value);
        break;
    case AST_UNSET:
        print_string(out, "UNSET ", statement->name.text);
        break;
    case AST_SHOW_SOURCES:
        buffer_append_format(out, "SHOW %sS", source_keyword(statement));
        break;
    case AST_SHOW_QUERIES:
        buffer_append_text(out, "SHOW QUERIES");
        break;
    case AST_SHOW_TOPICS:
        buffer_append_text(out, statement->all ? "SHOW ALL TOPICS" : "SHOW TOPICS");
        break;
    case AST_SHOW_FUNCTIONS:
        buffer_append_text(out, "SHOW FUNCTIONS");
        break;
    case AST_SHOW_PROPERTIES:
        buffer_append_text(out, "SHOW PROPERTIES");
        break;
    case AST_SHOW_TYPES:
        buffer_append_text(out, "SHOW TYPES");
        break;
    case AST_SHOW_DEAD_LETTERS:
    case AST_REPLAY_DEAD_LETTERS:
        print_dead_letters(out, statement);
        break;
    case AST_SHOW_VARIABLES:
        buffer_append_text(out, "SHOW VARIABLES");
        break;
    case AST_DESCRIBE_SOURCE:
        print_name(out, "DESCRIBE ", statement->name);
        break;
    case AST_DESCRIBE_SOURCES:
        buffer_append_format(out, "DESCRIBE %sS", source_keyword(statement));
        break;
    case AST_DESCRIBE_FUNCTION:
        print_name(out, "DESCRIBE FUNCTION ", statement->name);
        break;
    case AST_EXPLAIN_QUERY:
        print_name(out, "EXPLAIN ", statement->name);
        break;
    case AST_EXPLAIN_STATEMENT:
        buffer_append_text(out, "EXPLAIN ");
        print_body(out, statement->explained);
        break;
    case AST_ASSERT_TOPIC:
    case AST_ASSERT_SCHEMA:
        print_existence(out, statement);
        break;
    case AST_ASSERT_VALUES:
        print_name(out, "ASSERT VALUES ", statement->name);
        print_rows(out, " VALUES ", statement);
        break;
    case AST_ASSERT_NULL_VALUES:
        print_name(out, "ASSERT NULL VALUES ", statement->name);
        print_rows(out, " KEY ", statement);
        break;
    case AST_ASSERT_SOURCE:
        print_source_statement(out, "ASSERT", statement);
        break;
    case AST_ASSERT_QUERY:
        buffer_append_text(out, "ASSERT QUERY (");
        ast_print_select(out, statement->select);
        buffer_append_text(out, ")");
        print_rows(out, " VALUES ", statement);
        break;
    }
    print_if(out, statement->extended, " EXTENDED");
}

void ast_print_statement(Buffer *out, const AstStatement *statement)
{
    print_body(out, statement);
    buffer_append_text(out, ";");
}
