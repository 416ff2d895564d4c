#include "planner/delivery.h"

#include "planner/columns.h"
#include "planner/properties.h"
#include "planner/refusal.h"

/* *name stays NULL if the property was left out. */
static Status choose_column(const Property *property, const Source *sink, const Type *wanted,
                            Arena *arena, const char **name, Error *err)
{
    if (!property_is_set(property))
        return STATUS_OK;
    int index;
    TRY(property_find_column(property, sink, arena, &index, err));
    const Column *column = &sink->schema.columns[index];
    if (!type_equal(column->type, wanted))
        return error_at(err, property->span, "the %s column %s must be %s, not %s", property->name,
                        column->name, type_text(arena, wanted), type_text(arena, column->type));
    *name = column->name;
    return STATUS_OK;
}

static Status refuse_mode(const Property *mode, Error *err)
{
    bool overwrites =
        mode->number == OUTPUT_MODE_OVERWRITE || mode->number == OUTPUT_MODE_OVERWRITE_DYNAMIC;
    error_fill(err, ERROR_STATEMENT, mode->span,
               "OUTPUT_MODE='%s' does not apply to a topic, which can only be appended to",
               mode->text);
    return error_hint(err, "%sEMIT CHANGES writes every update, and EMIT FINAL only settled rows.",
                      overwrites ? "To start afresh, DROP TOPIC first. " : "");
}

Status delivery_choose(const AstStatement *statement, Arena *arena, Source *written, Error *err)
{
    Properties properties;
    TRY(properties_read(statement, &properties, err));
    if (properties.of[PROPERTY_OUTPUT_MODE].number >= OUTPUT_MODE_OVERWRITE)
        return refuse_mode(&properties.of[PROPERTY_OUTPUT_MODE], err);
    const Property *route = &properties.of[PROPERTY_ROUTE_BY];
    if (property_is_set(route) && written->kind == SOURCE_TABLE)
        return refuse(err, route->span, "Route a stream of its updates, FROM CHANGES(...).",
                      "ROUTE_BY does not apply to a table, whose deletions would have no route");
    TRY(choose_column(route, written, type_simple(TYPE_STRING), arena, &written->route_by, err));
    return choose_column(&properties.of[PROPERTY_HEADERS_FROM], written,
                         columns_headers_type(arena), arena, &written->headers_from, err);
}

void delivery_print(Buffer *out, const Source *written)
{
    if (written->route_by == NULL && written->headers_from == NULL)
        return;
    properties_print(out, written,
                     ~(property_bit(PROPERTY_ROUTE_BY) | property_bit(PROPERTY_HEADERS_FROM)));
    buffer_append_byte(out, ' ');
}
