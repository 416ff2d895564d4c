#include "cli/load/target.h"

#include <inttypes.h>
#include <unicode/uchar.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "cli/client/answer.h"
#include "cli/load/spelling.h"
#include "runtime/formats/client_row.h"

static Status read_type(json_object *schema, Arena *arena, const Type **type, Error *err);

static Status read_field(json_object *field, Arena *arena, TypeField *read, Error *err)
{
    read->name = arena_copy_text(arena, answer_text(field, "name"));
    return read_type(answer_member(field, "schema"), arena, &read->type, err);
}

static Status read_type(json_object *schema, Arena *arena, const Type **type, Error *err)
{
    const char *name = answer_text(schema, "type");
    TypeKind kind = TYPE_STRUCT;
    while (kind != TYPE_NULL && strcmp(type_kind_name(kind), name) != 0)
        kind--;
    if (kind == TYPE_NULL)
        return error_set(err, ERROR_INTERNAL, "the server names an unknown type, '%s'", name);
    if (kind == TYPE_STRUCT) {
        json_object *list = answer_member(schema, "fields");
        TypeField *fields = ARENA_ARRAY(arena, TypeField, answer_count(list));
        for (size_t i = 0; i < answer_count(list); i++)
            TRY(read_field(json_object_array_get_idx(list, i), arena, &fields[i], err));
        *type = type_struct(arena, fields, answer_count(list));
    } else if (kind == TYPE_ARRAY || kind == TYPE_MAP) {
        const Type *element;
        TRY(read_type(answer_member(schema, "memberSchema"), arena, &element, err));
        /* DESCRIBE does not give the type of a map's keys, so the server checks them. */
        *type = kind == TYPE_ARRAY ? type_array(arena, element)
                                   : type_map(arena, type_simple(TYPE_STRING), element);
    } else if (kind == TYPE_DECIMAL) {
        json_object *parameters = answer_member(schema, "parameters");
        *type = type_decimal(arena, json_object_get_int(answer_member(parameters, "precision")),
                             json_object_get_int(answer_member(parameters, "scale")));
    } else {
        *type = type_simple(kind);
    }
    return STATUS_OK;
}

static Status read_description(json_object *entities, Arena *arena, Target *target, Error *err)
{
    json_object *entity =
        answer_count(entities) > 0 ? json_object_array_get_idx(entities, 0) : NULL;
    json_object *description = answer_member(entity, "sourceDescription");
    json_object *fields = answer_member(description, "fields");
    if (answer_count(fields) == 0)
        return error_set(err, ERROR_INTERNAL, "the server describes no columns of %s",
                         target->name);
    TypeField *columns = ARENA_ARRAY(arena, TypeField, answer_count(fields) + 1);
    for (size_t i = 0; i < answer_count(fields); i++) {
        json_object *field = json_object_array_get_idx(fields, i);
        if (strcmp(answer_text(field, "type"), "HEADER") != 0)
            TRY(read_field(field, arena, &columns[target->column_count++], err));
        target->key_count += strcmp(answer_text(field, "type"), "KEY") == 0;
    }
    columns[target->column_count++] = (TypeField){"ROWTIME", type_simple(TYPE_TIMESTAMP)};
    target->columns = columns;
    target->is_table = strcmp(answer_text(description, "type"), "TABLE") == 0;
    return STATUS_OK;
}

Status target_describe(Client *client, const LoadOptions *options, Arena *arena, Target *target,
                       Error *err)
{
    *target = (Target){options, client_name_fold(arena, bytes_of(options->source))};
    Buffer sql = {0};
    buffer_append_text(&sql, "DESCRIBE ");
    name_print_quoted(&sql, target->name);
    buffer_append_byte(&sql, ';');
    json_object *entities;
    Status status = client_ask_sql(client, buffer_text(&sql), CLOCK_NEVER, &entities, err);
    if (status == STATUS_OK)
        status = read_description(entities, arena, target, err);
    else
        err->span = (Span){0}; /* The user never saw that SQL. */
    json_object_put(entities);
    buffer_free(&sql);
    return status;
}

typedef enum Likeness {
    LIKENESS_EXACT,
    LIKENESS_ANY_CASE,
    LIKENESS_LOOSE,
} Likeness;

/* -1 at the end. */
static UChar32 take_letter(Bytes *name, Likeness likeness)
{
    while (name->length > 0) {
        uint32_t letter = (unsigned char)name->data[0];
        size_t length = utf8_decode(*name, &letter);
        *name = bytes_after(*name, length > 0 ? length : 1);
        bool is_filler = letter == '_' || letter == '-' || letter == '.' || letter == '`' ||
                         u_isUWhiteSpace((UChar32)letter);
        if (likeness != LIKENESS_LOOSE || !is_filler)
            return u_foldCase((UChar32)letter, U_FOLD_CASE_DEFAULT);
    }
    return -1;
}

static bool are_alike(Bytes a, Bytes b, Likeness likeness)
{
    if (likeness == LIKENESS_EXACT)
        return bytes_equal(a, b);
    for (UChar32 letter; (letter = take_letter(&a, likeness)) == take_letter(&b, likeness);) {
        if (letter < 0)
            return true;
    }
    return false;
}

int fields_find(const TypeField *fields, size_t count, Bytes name)
{
    name = spelling_trim(name);
    for (Likeness likeness = LIKENESS_EXACT; likeness <= LIKENESS_LOOSE; likeness++) {
        int found = NAME_UNKNOWN;
        for (size_t i = 0; i < count; i++) {
            if (!are_alike(name, bytes_of(fields[i].name), likeness))
                continue;
            if (found != NAME_UNKNOWN)
                return NAME_UNKNOWN;
            found = (int)i;
        }
        if (found != NAME_UNKNOWN)
            return found;
    }
    return NAME_UNKNOWN;
}

int target_find(const Target *target, Bytes name)
{
    for (size_t i = 0; i < target->options->renamings.count; i++) {
        Renaming renaming = target->options->renamings.items[i];
        if (!are_alike(spelling_trim(name), renaming.from, LIKENESS_ANY_CASE))
            continue;
        if (renaming.to.data == NULL)
            return NAME_IGNORED;
        return fields_find(target->columns, target->column_count, renaming.to);
    }
    return fields_find(target->columns, target->column_count, name);
}

Status target_check_renamings(const Target *target, Error *err)
{
    for (size_t i = 0; i < target->options->renamings.count; i++) {
        Bytes to = target->options->renamings.items[i].to;
        if (to.data != NULL && fields_find(target->columns, target->column_count, to) < 0)
            return error_set(err, ERROR_REQUEST, "--rename: %s has no column '%s' to load",
                             target->name, utf8_excerpt(to).text);
    }
    return STATUS_OK;
}

Status target_refuse_name(const Target *target, Bytes name, int64_t line, Error *err)
{
    Utf8Excerpt shown = utf8_excerpt(name);
    Suggestion suggestion = {.typed = shown.text};
    for (size_t i = 0; i < target->column_count; i++)
        suggestion_offer(&suggestion, target->columns[i].name);
    error_fill(err, ERROR_REQUEST, (Span){0}, "line %" PRId64 ": %s has no column '%s' to load",
               line, target->name, shown.text);
    return error_hint(err, "Give --rename '%s=%s', --ignore '%s' or --ignore-unknown.", shown.text,
                      suggestion.best != NULL ? suggestion.best : "COLUMN", shown.text);
}
