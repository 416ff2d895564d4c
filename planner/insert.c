/* Both kinds of INSERT: matches values, or a query's result, to the columns of a source. */
#include "planner/insert.h"

#include <ctype.h>

#include "base/suggest.h"
#include "planner/properties.h"
#include "planner/refusal.h"
#include "planner/typing.h"

enum {
    /* Leaves room for the service id and a step's id in the 249 characters of a topic's name. */
    LONGEST_QUERY_ID = 100
};

/* As in ksqlDB, a TIMESTAMP column counts when the source is read, and not when it is added to. */
Status insert_find_target(const Planner *planner, AstName name, const char *action, Arena *arena,
                          const Source **target, Error *err)
{
    const Source *found;
    TRY(planner_find_source(planner, name.text, name.span, &found, err));
    if (found->read_only)
        return refuse(err, name.span, "It was declared with CREATE SOURCE.",
                      "cannot %s the read-only %s %s", action, source_kind_name(found->kind),
                      found->name);
    if (source_has_topic_set(found))
        return refuse(
            err, name.span, "Declare a stream or table on one of its topics, and write to that.",
            "cannot %s %s, because it reads a list of topics or a pattern", action, found->name);
    Source *copy = source_copy(arena, found);
    copy->timestamp_column = -1;
    copy->timestamp_format = NULL;
    *target = copy;
    return STATUS_OK;
}

/* INSERT ... VALUES */

/* For each value of a row, the column that it goes to. One past the last stands for ROWTIME. */
typedef VECTOR(size_t) Destinations;

static Status find_destination(const Source *target, const NameIndex *columns, AstName name,
                               size_t *destination, Error *err)
{
    int index = name_index_find(columns, name.text);
    *destination = index >= 0 ? (size_t)index : target->schema.count;
    if (index >= (int)source_first_header(target))
        return error_at(err, name.span, "the header column %s cannot be given a value", name.text);
    if (index >= 0)
        return STATUS_OK;
    PseudoColumn pseudo;
    if (pseudo_column_find(name.text, &pseudo)) {
        if (pseudo == PSEUDO_ROWTIME)
            return STATUS_OK;
        return error_at(err, name.span, "the pseudocolumn %s cannot be given a value", name.text);
    }
    Suggestion suggestion = {.typed = name.text};
    for (size_t i = 0; i < target->schema.count; i++)
        suggestion_offer(&suggestion, target->schema.columns[i].name);
    error_fill(err, ERROR_STATEMENT, name.span, "%s has no column %s", target->name, name.text);
    return suggestion_hint(&suggestion, err);
}

static Status find_destinations(const Source *target, const AstStatement *statement, Arena *arena,
                                Destinations *destinations, Error *err)
{
    AstNameList names = statement->column_names;
    if (names.count == 0) {
        for (size_t i = 0; i < source_first_header(target); i++)
            VECTOR_PUSH_IN(arena, destinations, i);
        return STATUS_OK;
    }
    NameIndex columns = schema_index(arena, target->schema);
    bool *is_listed = ARENA_ARRAY(arena, bool, target->schema.count + 1);
    for (size_t i = 0; i < names.count; i++) {
        size_t column;
        TRY(find_destination(target, &columns, names.items[i], &column, err));
        if (is_listed[column])
            return error_at(err, names.items[i].span, "the column %s is listed twice",
                            names.items[i].text);
        is_listed[column] = true;
        VECTOR_PUSH_IN(arena, destinations, column);
    }
    Schema key = schema_part(target->schema, COLUMN_KEY);
    for (size_t i = 0; target->kind == SOURCE_TABLE && i < key.count; i++) {
        if (!is_listed[i])
            return error_at(err, statement->name.span,
                            "a row of the table %s needs a value for its primary key %s",
                            target->name, key.columns[i].name);
    }
    return STATUS_OK;
}

static Status plan_row(const Typer *typer, Schema schema, Destinations destinations,
                       const AstRow *written, InsertRow *row, Error *err)
{
    if (written->values.count != destinations.count)
        return error_at(
            err, written->span, "expected a value for each of %zu column%s, but found %zu",
            destinations.count, destinations.count == 1 ? "" : "s", written->values.count);
    const Expr **values = ARENA_ARRAY(typer->arena, const Expr *, schema.count + 1);
    for (size_t i = 0; i < destinations.count; i++) {
        size_t index = destinations.items[i];
        Column column =
            index < schema.count ? schema.columns[index] : pseudo_column(PSEUDO_ROWTIME);
        const AstExpr *value = written->values.items[i];
        if (typer_check_as(typer, value, column.type, &values[index], err) != STATUS_OK)
            return error_wrap(err, "the value for %s", column.name);
    }
    for (size_t i = 0; i < schema.count; i++) {
        if (values[i] == NULL)
            values[i] = expr_constant(typer->arena, schema.columns[i].type, VALUE_NULL);
    }
    *row = (InsertRow){.columns = values, .timestamp = values[schema.count]};
    return STATUS_OK;
}

Status plan_insert_values(const Planner *planner, const AstStatement *statement, Arena *arena,
                          InsertPlan *insert, Error *err)
{
    const Source *target;
    TRY(insert_find_target(planner, statement->name, "insert into", arena, &target, err));
    if (target->window_kind != WINDOW_NONE)
        return error_at(err, statement->name.span,
                        "values cannot be inserted into the windowed %s %s",
                        source_kind_name(target->kind), target->name);
    Destinations destinations = {0};
    TRY(find_destinations(target, statement, arena, &destinations, err));

    Typer typer = {.arena = arena, .functions = planner->functions, .clause = "VALUES"};
    InsertRow *rows = ARENA_ARRAY(arena, InsertRow, statement->rows.count);
    for (size_t i = 0; i < statement->rows.count; i++)
        TRY(plan_row(&typer, target->schema, destinations, &statement->rows.items[i], &rows[i],
                     err));
    *insert = (InsertPlan){target, rows, statement->rows.count};
    return STATUS_OK;
}

/* INSERT INTO ... SELECT */

Status insert_find_sink(const Planner *planner, const AstStatement *statement, Arena *arena,
                        const Source **sink, Error *err)
{
    AstName name = statement->name;
    TRY(insert_find_target(planner, name, "insert into", arena, sink, err));
    if ((*sink)->kind == SOURCE_TABLE)
        return refuse(err, name.span, "Fill a table with CREATE TABLE ... AS SELECT.",
                      "a query can insert only into a stream, and %s is a table", name.text);
    if ((*sink)->header_count > 0)
        return refuse(err, name.span, "Declare another stream on its topic, without them.",
                      "a query cannot insert into %s, because it has header columns", name.text);
    return STATUS_OK;
}

Status insert_read_query_id(const AstStatement *statement, Arena *arena, const char **query_id,
                            Error *err)
{
    static const char *const reserved_prefixes[] = {"CSAS_", "CTAS_", "CST_", "INSERTQUERY_"};
    Properties properties;
    TRY(properties_read(statement, &properties, err));
    const Property *given = &properties.of[PROPERTY_QUERY_ID];
    *query_id = NULL;
    if (!property_is_set(given))
        return STATUS_OK;
    size_t length = strlen(given->text);
    char *id = ARENA_ARRAY(arena, char, length + 1);
    for (size_t i = 0; i < length; i++)
        id[i] = (char)toupper((unsigned char)given->text[i]);
    if (length == 0 || length > LONGEST_QUERY_ID ||
        strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != length)
        return error_at(err, given->span, "QUERY_ID must be 1 to %d letters, digits and '_'",
                        LONGEST_QUERY_ID);
    if (strcmp(id, "ALL") == 0)
        return error_at(err, given->span, "QUERY_ID cannot be ALL, which stands for every query");
    for (size_t i = 0; i < COUNT_OF(reserved_prefixes); i++) {
        if (strncmp(id, reserved_prefixes[i], strlen(reserved_prefixes[i])) == 0)
            return error_at(err, given->span,
                            "QUERY_ID cannot start with %s, as the ids that weir makes up do",
                            reserved_prefixes[i]);
    }
    *query_id = id;
    return STATUS_OK;
}

static bool widens_to(const AstExpr *written, const Type *type, const Type *decimal)
{
    int whole_digits = decimal->precision - decimal->scale;
    if (written->kind == AST_INTEGER) {
        for (int64_t rest = written->integer; rest != 0; rest /= 10)
            whole_digits--;
        return whole_digits >= 0;
    }
    return type->kind == TYPE_DECIMAL && !type_equal(type, decimal) &&
           type->scale <= decimal->scale && type->precision - type->scale <= whole_digits;
}

static const AstExpr *cast_to_decimal(Arena *arena, const AstExpr *operand, const Type *decimal)
{
    AstType *type = ARENA_NEW(arena, AstType);
    *type =
        (AstType){.kind = TYPE_DECIMAL, .precision = decimal->precision, .scale = decimal->scale};
    AstExpr *cast = ARENA_NEW(arena, AstExpr);
    *cast = (AstExpr){.kind = AST_CAST,
                      .span = operand->span,
                      .operands = expr_list_of(arena, operand),
                      .type = type};
    return cast;
}

Status insert_widen_decimals(const Relation *relation, const Source *sink, AstSelectItemList *items,
                             Error *err)
{
    Typer typer = scope_typer(&relation->scope, "SELECT");
    Schema values = source_part(sink, COLUMN_VALUE);
    NameIndex names = schema_index(typer.arena, values);
    for (size_t i = 0; i < items->count; i++) {
        AstSelectItem *item = &items->items[i];
        int index = name_index_find(&names, item->alias.text);
        if (index < 0 || values.columns[index].type->kind != TYPE_DECIMAL)
            continue;
        const Expr *expr;
        TRY(typer_check(&typer, item->expr, &expr, err));
        if (widens_to(item->expr, expr->type, values.columns[index].type))
            item->expr = cast_to_decimal(typer.arena, item->expr, values.columns[index].type);
    }
    return STATUS_OK;
}

static const char *column_text(Arena *arena, Schema schema, size_t index)
{
    if (index >= schema.count)
        return "nothing";
    Buffer text = {0};
    schema_print(&text, (Schema){schema.columns + index, 1}, "KEY");
    const char *copy = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

Status insert_check_result(const Relation *relation, const Source *sink, Span span, Error *err)
{
    Arena *arena = relation->builder->arena;
    Schema result = relation->node->schema;
    if (relation->node->is_table)
        return error_at(err, span, "the query's result is a table, and %s is a stream", sink->name);
    if (relation->window_kind != sink->window_kind ||
        relation->window_size_ms != sink->window_size_ms)
        return error_at(err, span, "the query's result and %s do not have the same windows",
                        sink->name);
    for (size_t i = 0; i < result.count || i < sink->schema.count; i++) {
        const char *given = column_text(arena, result, i);
        const char *wanted = column_text(arena, sink->schema, i);
        if (strcmp(given, wanted) != 0)
            return refuse(err, span,
                          "Select the stream's columns in its order, using AS and CAST as needed.",
                          "the query's result has %s where %s has %s", given, sink->name, wanted);
    }
    return STATUS_OK;
}
