#include "cli/test/assertions.h"

#include <strings.h>

#include "base/suggest.h"
#include "parser/parser.h"
#include "parser/print.h"
#include "planner/typing.h"
#include "runtime/expr/eval.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/record_codec.h"

bool statement_is_assertion(const AstStatement *statement)
{
    return statement->kind == AST_ASSERT_VALUES || statement->kind == AST_ASSERT_NULL_VALUES ||
           statement->kind == AST_ASSERT_SOURCE || statement->kind == AST_ASSERT_QUERY;
}

static Status find_source(Sandbox *sandbox, AstName name, const Source **source, Error *err)
{
    Planner planner = sandbox_planner(sandbox);
    return planner_find_source(&planner, name.text, name.span, source, err);
}

/* Rows */

/* The constants of one (...), each as the type of its column. */
static Status evaluate_row(Sandbox *sandbox, const AstRow *row, Schema columns,
                           const Value **values, Error *err)
{
    if (row->values.count != columns.count)
        return error_at(err, row->span, "the number of values is %zu, but that of columns is %zu",
                        row->values.count, columns.count);
    Arena *arena = &sandbox->arena;
    Typer typer = {
        .arena = arena, .functions = sandbox_planner(sandbox).functions, .clause = "ASSERT"};
    Value *results = ARENA_ARRAY(arena, Value, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const Expr *expr;
        TRY(typer_check_as(&typer, row->values.items[i], columns.columns[i].type, &expr, err));
        TRY(eval_constant(expr, arena, &results[i], err));
    }
    *values = results;
    return STATUS_OK;
}

static bool rows_equal(Schema columns, const Value *a, const Value *b)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (!value_equal(columns.columns[i].type, a[i], b[i]))
            return false;
    }
    return true;
}

static void print_row(Buffer *out, Schema columns, const Value *values)
{
    buffer_append_byte(out, '(');
    for (size_t i = 0; i < columns.count; i++) {
        buffer_append_format(out, "%s%s=", i > 0 ? ", " : "", columns.columns[i].name);
        client_json_value(out, columns.columns[i].type, values[i]);
    }
    buffer_append_byte(out, ')');
}

/* ASSERT VALUES and ASSERT NULL VALUES */

/* What an assertion can name: the declared columns, ROWTIME, and the bounds of a window. */
static Schema readable_columns(Arena *arena, const Source *source)
{
    static const char *const pseudo_names[] = {"ROWTIME", "WINDOWSTART", "WINDOWEND"};
    size_t declared = source->schema.count;
    size_t count = declared + (source->window_kind != WINDOW_NONE ? COUNT_OF(pseudo_names) : 1);
    Column *columns = ARENA_ARRAY(arena, Column, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = i < declared ? source->schema.columns[i]
                                  : (Column){pseudo_names[i - declared], type_simple(TYPE_BIGINT),
                                             COLUMN_PSEUDO};
    }
    return (Schema){columns, count};
}

/* `values` is laid out as readable_columns. */
static Status decode_record(Sandbox *sandbox, const Source *source, const LogRecord *record,
                            const Value **values, bool *no_value, Error *err)
{
    Arena *arena = &sandbox->arena;
    size_t declared = source->schema.count;
    Value *columns = ARENA_ARRAY(arena, Value, declared + 3);
    RecordCodec *codec =
        record_codec_new_reader(source, NULL, engine_schema_cache(sandbox->engine));
    Row row = {0};
    Status status = record_decode(codec, record, arena, columns, &row, err);
    record_codec_free(codec);
    columns[declared] = value_integer(row.timestamp_ms);
    columns[declared + 1] = value_integer(row.window.start_ms);
    columns[declared + 2] = value_integer(row.window.end_ms);
    *values = columns;
    *no_value = row.no_value;
    return status;
}

static Status find_column(const Source *source, Schema readable, AstName name, Column *column,
                          Error *err)
{
    int index = schema_find(readable, name.text);
    if (index >= 0) {
        *column = readable.columns[index];
        return STATUS_OK;
    }
    Suggestion suggestion = {.typed = name.text};
    for (size_t i = 0; i < readable.count; i++)
        suggestion_offer(&suggestion, readable.columns[i].name);
    error_fill(err, ERROR_STATEMENT, name.span, "%s has no column %s", source->name, name.text);
    return suggestion_hint(&suggestion, err);
}

static Status asserted_columns(Arena *arena, const AstStatement *assertion, const Source *source,
                               Schema readable, Schema *asserted, Error *err)
{
    const AstNameList *names = &assertion->column_names;
    if (names->count == 0) {
        bool key_only = assertion->kind == AST_ASSERT_NULL_VALUES;
        *asserted = key_only ? schema_part(source->schema, COLUMN_KEY) : source->schema;
        return STATUS_OK;
    }
    Column *columns = ARENA_ARRAY(arena, Column, names->count);
    for (size_t i = 0; i < names->count; i++)
        TRY(find_column(source, readable, names->items[i], &columns[i], err));
    *asserted = (Schema){columns, names->count};
    return STATUS_OK;
}

static const Value *pick_columns(Arena *arena, Schema picked, Schema all, const Value *values)
{
    Value *result = ARENA_ARRAY(arena, Value, picked.count);
    for (size_t i = 0; i < picked.count; i++)
        result[i] = values[schema_find(all, picked.columns[i].name)];
    return result;
}

static void print_record(Buffer *out, Schema columns, const Value *values, bool no_value)
{
    if (no_value)
        buffer_append_text(out, "a null value for ");
    print_row(out, columns, values);
}

static Status check_next_record(Sandbox *sandbox, const AstStatement *assertion, Failure *failure)
{
    Arena *arena = &sandbox->arena;
    Error *err = &failure->error;
    const Source *source;
    TRY(find_source(sandbox, assertion->name, &source, err));
    Schema readable = readable_columns(arena, source);
    Schema asserted;
    const Value *expected;
    TRY(asserted_columns(arena, assertion, source, readable, &asserted, err));
    TRY(evaluate_row(sandbox, &assertion->rows.items[0], asserted, &expected, err));
    bool expects_no_value = assertion->kind == AST_ASSERT_NULL_VALUES;

    CapturedTopic *topic;
    TRY(sandbox_find_topic(sandbox, source->topic, &topic, err));
    size_t number = topic->asserted_count + 1;
    if (number > topic->records.count) {
        print_record(&failure->expected, asserted, expected, expects_no_value);
        buffer_append_text(&failure->actual, "no more records");
        return error_at(err, assertion->span, "%s has no record %zu", source->name, number);
    }
    const LogRecord *record = &topic->records.items[topic->asserted_count++].record;
    const Value *actual;
    bool no_value;
    TRY(decode_record(sandbox, source, record, &actual, &no_value, err));
    if (no_value == expects_no_value &&
        rows_equal(asserted, expected, pick_columns(arena, asserted, readable, actual)))
        return STATUS_OK;
    print_record(&failure->expected, asserted, expected, expects_no_value);
    print_record(&failure->actual, readable, actual, no_value);
    return error_at(err, assertion->span, "record %zu of %s is not as asserted", number,
                    source->name);
}

/* ASSERT STREAM and ASSERT TABLE */

static bool overrides(const AstPropertyList *asserted, const char *name)
{
    bool is_format = strcasecmp(name, "KEY_FORMAT") == 0 || strcasecmp(name, "VALUE_FORMAT") == 0;
    for (size_t i = 0; i < asserted->count; i++) {
        const char *given = asserted->items[i].name.text;
        if (strcasecmp(given, name) == 0 || (is_format && strcasecmp(given, "FORMAT") == 0))
            return true;
    }
    return false;
}

/* The source's own declaration, with all that the assertion says put in its place. Planning that
 * gives every property the meaning that it has in a CREATE. */
static Status asserted_source(Sandbox *sandbox, const AstStatement *assertion, Bytes declaration,
                              const Source **source, Error *err)
{
    Arena *arena = &sandbox->arena;
    const AstStatement *declared;
    TRY(parse_statement(declaration, arena, &declared, err));
    AstStatement merged = *declared;
    merged.source_kind = assertion->source_kind;
    if (assertion->columns.count > 0)
        merged.columns = assertion->columns;
    merged.properties = (AstPropertyList){0};
    for (size_t i = 0; i < assertion->properties.count; i++)
        VECTOR_PUSH_IN(arena, &merged.properties, assertion->properties.items[i]);
    for (size_t i = 0; i < declared->properties.count; i++) {
        if (!overrides(&assertion->properties, declared->properties.items[i].name.text))
            VECTOR_PUSH_IN(arena, &merged.properties, declared->properties.items[i]);
    }
    Planner planner = sandbox_planner(sandbox);
    return plan_create_source(&planner, &merged, arena, source, err);
}

static Status check_source(Sandbox *sandbox, const AstStatement *assertion, Failure *failure)
{
    Error *err = &failure->error;
    const Source *actual;
    TRY(find_source(sandbox, assertion->name, &actual, err));
    source_print(&failure->actual, actual);
    const Source *expected;
    if (asserted_source(sandbox, assertion, buffer_bytes(&failure->actual), &expected, err) !=
        STATUS_OK) {
        ast_print_statement(&failure->expected, assertion);
        err->span = assertion->span;
        return error_wrap(err, "%s is not as asserted", actual->name);
    }
    source_print(&failure->expected, expected);
    if (!bytes_equal(buffer_bytes(&failure->expected), buffer_bytes(&failure->actual)))
        return error_at(err, assertion->span, "%s is not as asserted", actual->name);
    failure->expected.length = 0;
    failure->actual.length = 0;
    return STATUS_OK;
}

/* ASSERT QUERY */

typedef VECTOR(const Value *) Rows;

static const Value *copy_row(Arena *arena, Schema columns, const Value *values)
{
    Value *copy = ARENA_ARRAY(arena, Value, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        copy[i] = value_copy(arena, columns.columns[i].type, values[i]);
    return copy;
}

/* The query runs inside result_read, so there is nothing to wait for between reads. */
static Status read_rows(Arena *arena, Result *result, Rows *rows, Error *err)
{
    ResultState state;
    do {
        ResultChunk chunk;
        state = result_read(result, &chunk, err);
        for (size_t i = 0; i < chunk.count; i++)
            VECTOR_PUSH_IN(arena, rows,
                           copy_row(arena, result_schema(result), chunk.rows[i].columns));
    } while (state == RESULT_MORE || state == RESULT_WAIT);
    return state == RESULT_FAILED ? STATUS_ERROR : STATUS_OK;
}

/* In any order. Puts `actual` in the order of `expected` as far as they agree. */
static bool same_rows(Schema columns, const Rows *expected, Rows *actual)
{
    for (size_t i = 0; i < expected->count; i++) {
        size_t match = i;
        while (match < actual->count &&
               !rows_equal(columns, expected->items[i], actual->items[match]))
            match++;
        if (match >= actual->count)
            return false;
        const Value *displaced = actual->items[i];
        actual->items[i] = actual->items[match];
        actual->items[match] = displaced;
    }
    return expected->count == actual->count;
}

static void print_rows(Buffer *out, Schema columns, const Rows *rows)
{
    if (rows->count == 0)
        buffer_append_text(out, "no rows");
    for (size_t i = 0; i < rows->count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        print_row(out, columns, rows->items[i]);
    }
}

static Status check_result(Sandbox *sandbox, const AstStatement *assertion, Result *result,
                           Failure *failure)
{
    Error *err = &failure->error;
    if (result_purpose(result) == PLAN_PUSH) {
        error_fill(err, ERROR_STATEMENT, assertion->select->emit_span,
                   "ASSERT QUERY takes a pull query, not a push query");
        return error_hint(err, "Remove the EMIT clause, or check each change with ASSERT VALUES.");
    }
    Schema columns = result_schema(result);
    Rows expected = {0};
    for (size_t i = 0; i < assertion->rows.count; i++) {
        const Value *values;
        TRY(evaluate_row(sandbox, &assertion->rows.items[i], columns, &values, err));
        VECTOR_PUSH_IN(&sandbox->arena, &expected, values);
    }
    Rows actual = {0};
    TRY(read_rows(&sandbox->arena, result, &actual, err));
    if (same_rows(columns, &expected, &actual))
        return STATUS_OK;
    print_rows(&failure->expected, columns, &expected);
    print_rows(&failure->actual, columns, &actual);
    return error_at(err, assertion->span, "the query's rows are not as asserted");
}

static Status check_query(Sandbox *sandbox, const AstStatement *assertion, Failure *failure)
{
    Buffer sql = {0};
    ast_print_select(&sql, assertion->select);
    buffer_append_byte(&sql, ';');
    AstStatement select = {.kind = AST_SELECT,
                           .span = assertion->select->span,
                           .text = buffer_text(&sql),
                           .select = assertion->select};
    Result *result;
    Status status =
        engine_open_select(sandbox->engine, &select, sandbox->settings, &result, &failure->error);
    buffer_free(&sql);
    if (status != STATUS_OK)
        return status;
    status = check_result(sandbox, assertion, result, failure);
    result_close(result);
    return status;
}

Status assertion_check(Sandbox *sandbox, const AstStatement *assertion, Failure *failure)
{
    if (assertion->kind == AST_ASSERT_SOURCE)
        return check_source(sandbox, assertion, failure);
    if (assertion->kind == AST_ASSERT_QUERY)
        return check_query(sandbox, assertion, failure);
    return check_next_record(sandbox, assertion, failure);
}
