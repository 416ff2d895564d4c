#include "planner/properties.h"
#include "planner/refusal.h"
#include "planner/upgrade.h"

static const char start_anew[] = "Create the new form under another name, or DROP this one first.";

static const char *take_text(Buffer *buffer, Arena *arena)
{
    const char *text = arena_copy_text(arena, buffer_text(buffer));
    buffer_free(buffer);
    return text;
}

static const char *columns_text(Schema columns, Arena *arena)
{
    Buffer text = {0};
    schema_print(&text, columns, NULL);
    return take_text(&text, arena);
}

static bool same_column(Column a, Column b)
{
    return strcmp(a.name, b.name) == 0 && type_equal(a.type, b.type);
}

static Status check_key(Schema current, Schema next, Arena *arena, Error *err)
{
    bool same = current.count == next.count;
    for (size_t i = 0; same && i < current.count; i++)
        same = same_column(current.columns[i], next.columns[i]);
    if (same)
        return STATUS_OK;
    return refuse(err, (Span){0}, start_anew, "its key would change from (%s) to (%s)",
                  columns_text(current, arena), columns_text(next, arena));
}

static Status check_appended(Schema current, Schema next, Arena *arena, Error *err)
{
    static const char hint[] = "Keep every column with its name, type and place, and add new ones "
                               "at the end. For any other change, use a new name.";
    for (size_t i = 0; i < current.count; i++) {
        Column column = current.columns[i];
        int place = schema_find(next, column.name);
        if (place < 0)
            return refuse(err, (Span){0}, hint, "the column %s would be removed", column.name);
        if ((size_t)place != i)
            return refuse(err, (Span){0}, hint, "the column %s would move", column.name);
        if (!same_column(column, next.columns[i]))
            return refuse(err, (Span){0}, hint, "the column %s would change from %s to %s",
                          column.name, type_text(arena, column.type),
                          type_text(arena, next.columns[i].type));
    }
    return STATUS_OK;
}

static Schema header_columns(const Source *source)
{
    return (Schema){source->schema.columns + source_first_header(source), source->header_count};
}

static Status check_headers(const Source *current, const Source *next, Arena *arena, Error *err)
{
    TRY(check_appended(header_columns(current), header_columns(next), arena, err));
    for (size_t i = 0; i < current->header_count; i++) {
        const char *key = current->header_keys[i];
        if (key != NULL && strcmp(key, next->header_keys[i]) != 0)
            return refuse(err, (Span){0}, "Add a column for the other header.",
                          "the column %s would show the header '%s' in place of '%s'",
                          header_columns(current).columns[i].name, next->header_keys[i], key);
    }
    return STATUS_OK;
}

static const char *property_text(const Source *source, PropertyId id, Arena *arena)
{
    Buffer text = {0};
    properties_print(&text, source, ~property_bit(id));
    return take_text(&text, arena);
}

static Status check_properties(const Source *current, const Source *next, Arena *arena, Error *err)
{
    static const PropertyId fixed[] = {
        PROPERTY_KAFKA_TOPIC,    PROPERTY_KEY_FORMAT,           PROPERTY_KEY_DELIMITER,
        PROPERTY_KEY_SCHEMA_ID,  PROPERTY_KEY_SCHEMA_FULL_NAME, PROPERTY_KEY_NULLABLE,
        PROPERTY_VALUE_NULLABLE, PROPERTY_VALUE_FORMAT,         PROPERTY_VALUE_DELIMITER,
        PROPERTY_TIMESTAMP,      PROPERTY_TIMESTAMP_FORMAT,     PROPERTY_WINDOW_TYPE,
        PROPERTY_WINDOW_SIZE,    PROPERTY_TIME_SEMANTICS,       PROPERTY_KAFKA_TOPIC_PATTERN,
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        const char *before = property_text(current, fixed[i], arena);
        const char *after = property_text(next, fixed[i], arena);
        if (strcmp(before, after) != 0)
            return refuse(err, (Span){0},
                          "Keep the window and the WITH list as they are, or use a new name.",
                          "it was made %s, and would now be %s", before, after);
    }
    if (current->value_format.unwrapped == next->value_format.unwrapped)
        return STATUS_OK;
    return refuse(err, (Span){0}, start_anew,
                  current->value_format.unwrapped
                      ? "its records hold a bare value, and would have to hold named fields"
                      : "its records hold named fields, and would have to hold a bare value");
}

static Status check_global(const Source *current, const Source *next, Arena *arena, Error *err)
{
    if (!current->is_global && next->is_global)
        return refuse(err, (Span){0}, start_anew, "it would become a global table");
    Source reshaped = *next;
    reshaped.partitions = current->partitions;
    reshaped.replicas = current->replicas;
    if (current->is_global && strcmp(source_sql(current, arena), source_sql(&reshaped, arena)) != 0)
        return refuse(err, (Span){0}, start_anew,
                      "it is a global table, which its queries share as it is");
    return STATUS_OK;
}

Status upgrade_check_source(const Source *current, const Source *next, Arena *arena, Error *err)
{
    if (current->kind != next->kind)
        return refuse(err, (Span){0}, start_anew, "it is a %s, not a %s",
                      source_kind_name(current->kind), source_kind_name(next->kind));
    if (current->read_only)
        return refuse(err, (Span){0}, start_anew, "it is a SOURCE %s, which is read-only",
                      source_kind_name(current->kind));
    TRY(check_global(current, next, arena, err));
    if ((current->state_ttl_ms > 0) != (next->state_ttl_ms > 0))
        return refuse(err, (Span){0}, start_anew,
                      "it would %s a STATE_TTL, which needs an index of every stored row",
                      next->state_ttl_ms > 0 ? "gain" : "lose");
    TRY(check_key(source_part(current, COLUMN_KEY), source_part(next, COLUMN_KEY), arena, err));
    TRY(check_appended(source_part(current, COLUMN_VALUE), source_part(next, COLUMN_VALUE), arena,
                       err));
    TRY(check_headers(current, next, arena, err));
    return check_properties(current, next, arena, err);
}
