/* INSERT ... VALUES: matches the values to a source's columns. */
#include "base/suggest.h"
#include "planner/planner.h"
#include "planner/refusal.h"
#include "planner/typing.h"

/* For each value of a row, the column that it goes to. One past the last stands for ROWTIME. */
typedef VECTOR(size_t) Destinations;

static Status find_destination(const Source *target, AstName name, size_t *destination, Error *err)
{
    int index = schema_find(target->schema, name.text);
    *destination = index >= 0 ? (size_t)index : target->schema.count;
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

static bool has_destination(Destinations destinations, size_t column)
{
    for (size_t i = 0; i < destinations.count; i++) {
        if (destinations.items[i] == column)
            return true;
    }
    return false;
}

static Status find_destinations(const Source *target, const AstStatement *statement, Arena *arena,
                                Destinations *destinations, Error *err)
{
    AstNameList names = statement->column_names;
    for (size_t i = 0; names.count == 0 && i < target->schema.count; i++)
        VECTOR_PUSH_IN(arena, destinations, i);
    for (size_t i = 0; i < names.count; i++) {
        size_t column;
        TRY(find_destination(target, names.items[i], &column, err));
        if (has_destination(*destinations, column))
            return error_at(err, names.items[i].span, "the column %s is listed twice",
                            names.items[i].text);
        VECTOR_PUSH_IN(arena, destinations, column);
    }
    Schema key = schema_part(target->schema, COLUMN_KEY);
    for (size_t i = 0; target->kind == SOURCE_TABLE && i < key.count; i++) {
        if (!has_destination(*destinations, i))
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
    TRY(planner_find_source(planner, statement->name.text, statement->name.span, &target, err));
    if (target->window_kind != WINDOW_NONE)
        return error_at(err, statement->name.span,
                        "values cannot be inserted into the windowed %s %s",
                        source_kind_name(target->kind), target->name);
    target = source_copy(arena, target);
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
