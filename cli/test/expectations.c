#include "cli/test/expectations.h"

#include <strings.h>

#include "cli/test/likeness.h"
#include "cli/test/scenario.h"
#include "parser/parser.h"
#include "planner/typing.h"

static void print_json(Buffer *out, json_object *value)
{
    const int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
    buffer_append_text(out, json_object_to_json_string_ext(value, flags));
}

static bool is_alike(const Sandbox *sandbox, const char *topic, json_object *expected,
                     const Buffer *printed)
{
    json_object *actual;
    Error ignored;
    bool alike =
        json_document_parse(buffer_bytes(printed), &actual, &ignored) == STATUS_OK &&
        records_alike(snapshot_find_source_on_topic(sandbox->catalog, topic), expected, actual);
    json_object_put(actual);
    return alike;
}

static Verdict expect_output(Sandbox *sandbox, json_object *expected, Failure *failure)
{
    Error *err = &failure->error;
    const char *name;
    if (scenario_record_topic(expected, &name, err) != STATUS_OK)
        return VERDICT_MALFORMED;
    CapturedTopic *topic;
    if (sandbox_find_topic(sandbox, name, &topic, err) != STATUS_OK)
        return VERDICT_UNMET;
    size_t number = ++topic->asserted_count;
    if (number > topic->records.count) {
        buffer_append_text(&failure->actual, "no more records");
        error_fill(err, ERROR_RECORD, (Span){0}, "topic %s has no record %zu", name, number);
    } else {
        sandbox_print_record(&failure->actual, sandbox, topic, &topic->records.items[number - 1]);
        if (is_alike(sandbox, name, expected, &failure->actual)) {
            failure->actual.length = 0;
            return VERDICT_MET;
        }
        error_fill(err, ERROR_RECORD, (Span){0}, "record %zu of topic %s is not as expected",
                   number, name);
    }
    print_json(&failure->expected, expected);
    return VERDICT_UNMET;
}

static Status expect_no_more(const Sandbox *sandbox, bool on_any_topic, Failure *failure)
{
    for (size_t i = 0; i < sandbox->topics.count; i++) {
        const CapturedTopic *topic = sandbox->topics.items[i];
        size_t taken = topic->asserted_count;
        if (taken == topic->records.count || (taken == 0 && !on_any_topic))
            continue;
        buffer_append_text(&failure->expected, "no more records");
        sandbox_print_record(&failure->actual, sandbox, topic, &topic->records.items[taken]);
        return error_set(&failure->error, ERROR_RECORD,
                         "topic %s has more records than expected: %zu, not %zu", topic->name,
                         topic->records.count, taken);
    }
    return STATUS_OK;
}

typedef Verdict (*Expectation)(Sandbox *sandbox, json_object *expected, Failure *failure);

static Verdict expect_each(Sandbox *sandbox, const Document *document, const char *member,
                           Expectation expect, Failure *failure)
{
    json_object *list;
    if (member_optional(document->root, member, json_type_array, &list, &failure->error) !=
        STATUS_OK) {
        document_blame(document, member, failure);
        return VERDICT_MALFORMED;
    }
    for (size_t i = 0; i < element_count(list); i++) {
        Verdict verdict = expect(sandbox, json_object_array_get_idx(list, i), failure);
        if (verdict != VERDICT_MET) {
            document_blame_element(document, member, i, failure);
            return verdict;
        }
    }
    return VERDICT_MET;
}

Verdict expect_outputs(Sandbox *sandbox, const Document *document, Failure *failure)
{
    Verdict verdict = expect_each(sandbox, document, "outputs", expect_output, failure);
    json_object *outputs = json_object_object_get(document->root, "outputs");
    if (verdict != VERDICT_MET || outputs == NULL)
        return verdict;
    if (expect_no_more(sandbox, element_count(outputs) == 0, failure) == STATUS_OK)
        return VERDICT_MET;
    document_blame(document, "outputs", failure);
    return VERDICT_UNMET;
}

/* A source has its keys first, then its values, then its header columns. */
enum {
    RANK_KEY,
    RANK_VALUE,
    RANK_HEADER,
    RANK_COUNT
};

static int rank_of(const AstColumn *column)
{
    if (column->role == AST_COLUMN_KEY || column->role == AST_COLUMN_PRIMARY_KEY)
        return RANK_KEY;
    return column->role == AST_COLUMN_VALUE ? RANK_VALUE : RANK_HEADER;
}

static Status append_columns(Arena *arena, const AstColumnList *declared, int rank, Column *columns,
                             size_t *count, Error *err)
{
    ColumnRole role = rank == RANK_KEY ? COLUMN_KEY : COLUMN_VALUE;
    for (size_t i = 0; i < declared->count; i++) {
        const AstColumn *column = &declared->items[i];
        if (rank_of(column) != rank)
            continue;
        Column *added = &columns[(*count)++];
        *added = (Column){.name = column->name.text, .role = role};
        TRY(typer_resolve_type(arena, column->type, &added->type, err));
    }
    return STATUS_OK;
}

/* Reads "ID INT KEY, NAME VARCHAR". */
static Status parse_schema(Arena *arena, const char *text, Schema *schema, Error *err)
{
    const char *sql = arena_format(arena, "CREATE STREAM S (%s) WITH (KAFKA_TOPIC='S');", text);
    const AstStatement *statement;
    if (parse_statement(bytes_of(sql), arena, &statement, err) != STATUS_OK)
        return error_wrap(err, "\"schema\" is not a list of columns");
    Column *columns = ARENA_ARRAY(arena, Column, statement->columns.count);
    *schema = (Schema){columns, 0};
    for (int rank = 0; rank < RANK_COUNT; rank++)
        TRY(append_columns(arena, &statement->columns, rank, columns, &schema->count, err));
    return STATUS_OK;
}

/* All that a test can expect of a source. */
typedef struct Outline {
    const char *type;
    const char *topic;
    Schema schema;
} Outline;

static void print_outline(Buffer *out, const Outline *outline)
{
    buffer_append_format(out, "%s on topic %s: ", outline->type, outline->topic);
    schema_print(out, outline->schema, "KEY");
}

/* Changes what `expected` mentions. */
static Status amend_outline(Arena *arena, json_object *expected, Outline *outline, Error *err)
{
    json_object *value;
    TRY(member_optional(expected, "type", json_type_string, &value, err));
    if (value != NULL && strcasecmp(json_object_get_string(value), outline->type) != 0)
        outline->type = json_object_get_string(value);
    TRY(member_optional(expected, "topic", json_type_string, &value, err));
    if (value != NULL)
        outline->topic = json_object_get_string(value);
    TRY(member_optional(expected, "schema", json_type_string, &value, err));
    if (value != NULL)
        TRY(parse_schema(arena, json_object_get_string(value), &outline->schema, err));
    return STATUS_OK;
}

static Verdict expect_source(Sandbox *sandbox, json_object *expected, Failure *failure)
{
    Error *err = &failure->error;
    const char *name;
    if (member_text(expected, "name", &name, err) != STATUS_OK)
        return VERDICT_MALFORMED;
    Planner planner = sandbox_planner(sandbox);
    const Source *source;
    if (planner_find_source(&planner, name, (Span){0}, &source, err) != STATUS_OK)
        return VERDICT_UNMET;
    Outline actual = {source_type_name(source), source->topic, source->schema};
    Outline wanted = actual;
    if (amend_outline(&sandbox->arena, expected, &wanted, err) != STATUS_OK)
        return VERDICT_MALFORMED;
    print_outline(&failure->expected, &wanted);
    print_outline(&failure->actual, &actual);
    if (!bytes_equal(buffer_bytes(&failure->expected), buffer_bytes(&failure->actual))) {
        error_fill(err, ERROR_STATEMENT, (Span){0}, "%s is not as expected", name);
        return VERDICT_UNMET;
    }
    failure_free(failure);
    return VERDICT_MET;
}

Verdict expect_sources(Sandbox *sandbox, const Document *document, Failure *failure)
{
    return expect_each(sandbox, document, "sources", expect_source, failure);
}
