#include "planner/columns.h"

#include "planner/declare.h"
#include "planner/limits.h"
#include "planner/refusal.h"
#include "planner/typing.h"

/* In the order of a source's schema. */
typedef enum Place {
    IN_KEY,
    IN_VALUE,
    IN_HEADERS,
    PLACE_COUNT,
} Place;

static Place place_of(const AstColumn *column)
{
    if (column->role == AST_COLUMN_HEADERS || column->role == AST_COLUMN_HEADER)
        return IN_HEADERS;
    return column->role == AST_COLUMN_VALUE ? IN_VALUE : IN_KEY;
}

/* The columns before the one that is being checked. */
typedef struct Earlier {
    Arena *arena;
    NameIndex names;
    VECTOR(const AstColumn *) headers;
    NameIndex header_keys; /* Of `headers`, if they have keys. */
} Earlier;

static Status note_header(Earlier *earlier, const AstColumn *column, Error *err)
{
    const AstColumn *first = earlier->headers.count > 0 ? earlier->headers.items[0] : NULL;
    if (first != NULL && (first->role == AST_COLUMN_HEADERS || column->role == AST_COLUMN_HEADERS))
        return refuse(err, column->span, "Declare one HEADERS column, or a HEADER for each key.",
                      "%s and %s cannot both be header columns, since HEADERS takes them all",
                      first->name.text, column->name.text);
    VECTOR_PUSH_IN(earlier->arena, &earlier->headers, column);
    if (column->role == AST_COLUMN_HEADERS ||
        name_index_add_new(earlier->arena, &earlier->header_keys, column->header_key))
        return STATUS_OK;
    int holder = name_index_find(&earlier->header_keys, column->header_key);
    return error_at(err, column->span, "the header '%s' already has the column %s",
                    column->header_key, earlier->headers.items[holder]->name.text);
}

static Status check_column(const AstStatement *statement, size_t index, Earlier *earlier,
                           Error *err)
{
    const AstColumn *column = &statement->columns.items[index];
    const char *name = column->name.text;
    PseudoColumn pseudo;
    if (pseudo_column_find(name, &pseudo))
        return error_at(err, column->name.span, "%s is reserved for a pseudocolumn", name);
    if (!name_index_add_new(earlier->arena, &earlier->names, name))
        return error_at(err, column->name.span, "the column %s is declared twice", name);
    if (place_of(column) == IN_HEADERS)
        TRY(note_header(earlier, column, err));
    if (column->role == AST_COLUMN_PRIMARY_KEY && statement->source_kind == AST_STREAM)
        return refuse(err, column->span, "Write KEY, or create a table.",
                      "a stream cannot have the PRIMARY KEY %s", name);
    if (column->role == AST_COLUMN_KEY && statement->source_kind == AST_TABLE)
        return refuse(err, column->span, "Write PRIMARY KEY, or create a stream.",
                      "a table cannot have the plain KEY %s", name);
    return STATUS_OK;
}

const Type *columns_headers_type(Arena *arena)
{
    TypeField *fields = ARENA_ARRAY(arena, TypeField, 2);
    fields[0] = (TypeField){"KEY", type_simple(TYPE_STRING)};
    fields[1] = (TypeField){"VALUE", type_simple(TYPE_BYTES)};
    return type_array(arena, type_struct(arena, fields, 2));
}

static Status check_header_type(const AstColumn *column, const Type *type, Arena *arena, Error *err)
{
    const Type *wanted =
        column->role == AST_COLUMN_HEADERS ? columns_headers_type(arena) : type_simple(TYPE_BYTES);
    if (type_equal(type, wanted))
        return STATUS_OK;
    return error_at(err, column->type->span, "the header column %s must be %s, not %s",
                    column->name.text, type_text(arena, wanted), type_text(arena, type));
}

static Status read_column(const AstColumn *written, Arena *arena, Column *column, Error *err)
{
    column->name = arena_copy_text(arena, written->name.text);
    column->role = place_of(written) == IN_KEY ? COLUMN_KEY : COLUMN_VALUE;
    TRY(typer_resolve_type(arena, written->type, &column->type, err));
    if (place_of(written) == IN_KEY)
        return declare_check_key_type(column->name, column->type, written->span, err);
    if (place_of(written) == IN_HEADERS)
        return check_header_type(written, column->type, arena, err);
    return STATUS_OK;
}

Status columns_declare(const AstStatement *statement, Arena *arena, Source *source, Error *err)
{
    size_t count = statement->columns.count;
    size_t counts[PLACE_COUNT] = {0};
    Earlier earlier = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        TRY(check_column(statement, i, &earlier, err));
        counts[place_of(&statement->columns.items[i])]++;
    }

    Column *columns = ARENA_ARRAY(arena, Column, count);
    const char **header_keys = ARENA_ARRAY(arena, const char *, counts[IN_HEADERS]);
    size_t first_header = count - counts[IN_HEADERS];
    size_t next[PLACE_COUNT] = {0, counts[IN_KEY], first_header};
    for (size_t i = 0; i < count; i++) {
        const AstColumn *written = &statement->columns.items[i];
        size_t index = next[place_of(written)]++;
        TRY(read_column(written, arena, &columns[index], err));
        if (written->role == AST_COLUMN_HEADER)
            header_keys[index - first_header] = arena_copy_text(arena, written->header_key);
    }
    source->schema = (Schema){columns, count};
    source->header_keys = header_keys;
    source->header_count = counts[IN_HEADERS];
    return STATUS_OK;
}

static Status check_inferred(const Source *source, const Column *column, Span span, Error *err)
{
    static const char hint[] = "List the columns that you need instead.";
    PseudoColumn pseudo;
    if (pseudo_column_find(column->name, &pseudo))
        return refuse(err, span, hint, "%s is reserved for a pseudocolumn", column->name);
    if (schema_find(source->schema, column->name) >= 0)
        return refuse(err, span, hint, "there is a column %s already", column->name);
    if (column->role == COLUMN_KEY)
        return declare_check_key_type(column->name, column->type, span, err);
    return STATUS_OK;
}

Status columns_add_inferred(Schema inferred, Span span, Arena *arena, Source *source, Error *err)
{
    for (size_t i = 0; i < inferred.count; i++)
        TRY(check_inferred(source, &inferred.columns[i], span, err));
    Schema declared = source->schema;
    size_t first = schema_part(declared, COLUMN_KEY).count;
    Column *columns = ARENA_ARRAY(arena, Column, declared.count + inferred.count);
    for (size_t i = 0; i < declared.count; i++)
        columns[i < first ? i : i + inferred.count] = declared.columns[i];
    for (size_t i = 0; i < inferred.count; i++)
        columns[first + i] = inferred.columns[i];
    source->schema = (Schema){columns, declared.count + inferred.count};
    return STATUS_OK;
}

Status columns_check_complete(const Source *source, Span span, Error *err)
{
    if (source->schema.count == 0)
        return refuse(err, span, "List them after the name, as in (ID INT, V STRING).",
                      "%s has no columns", source->name);
    if (source->kind == SOURCE_TABLE && schema_part(source->schema, COLUMN_KEY).count == 0)
        return refuse(err, span, "Mark the column that the record's key holds.",
                      "the table %s needs a PRIMARY KEY", source->name);
    return limits_check_row(source->schema, span, err);
}
