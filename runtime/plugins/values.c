#include "runtime/plugins/values.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/utf8.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/value_list.h"

static size_t item_count(const Type *type, size_t length)
{
    return type->kind == TYPE_MAP ? 2 * length : length;
}

static WeirValue export_decimal(const Type *type, Value value, Arena *arena)
{
    Bytes text = arena_copy_bytes(arena, value_text(type, value));
    return weir_text(text.data, text.length);
}

static WeirValue export_items(const Type *type, Value value, Arena *arena)
{
    size_t count = item_count(type, value.length);
    WeirValue *items = arena_allocate(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = plugin_value_export(value_item_type(type, i), value.items[i], arena);
    return weir_items(items, value.length);
}

WeirValue plugin_value_export(const Type *type, Value value, Arena *arena)
{
    if (!value.present)
        return weir_null();
    switch (type->kind) {
    case TYPE_DOUBLE:
        return weir_double(value.real);
    case TYPE_STRING:
    case TYPE_BYTES:
        return weir_text(value.data != NULL ? value.data : "", value.length);
    case TYPE_DECIMAL:
        return export_decimal(type, value, arena);
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return export_items(type, value, arena);
    default:
        return weir_integer(value.integer);
    }
}

static Status import_integer(const Type *type, int64_t integer, Value *value, Error *err)
{
    bool fits = true;
    if (type->kind == TYPE_BOOLEAN)
        fits = integer == 0 || integer == 1;
    else if (type->kind == TYPE_INT || type->kind == TYPE_DATE)
        fits = integer >= INT32_MIN && integer <= INT32_MAX;
    else if (type->kind == TYPE_TIME)
        fits = integer >= 0 && integer < DAY_MS;
    if (!fits)
        return error_set(err, ERROR_RECORD, "%" PRId64 " is out of range for %s", integer,
                         type_kind_name(type->kind));
    *value = value_integer(integer);
    return STATUS_OK;
}

static Status check_extent(const Type *type, const WeirValue *given, Error *err)
{
    if (given->length > INT32_MAX || (given->length > 0 && given->data == NULL))
        return error_set(err, ERROR_RECORD, "a %s of length %zu is too long, or has no contents",
                         type_kind_name(type->kind), given->length);
    return STATUS_OK;
}

static Status import_text(const Type *type, const WeirValue *given, Arena *arena, Value *value,
                          Error *err)
{
    TRY(check_extent(type, given, err));
    Bytes text = {given->length > 0 ? given->data : "", given->length};
    if (type->kind == TYPE_DECIMAL)
        return decimal_parse(text, type, DECIMAL_HALF_UP, arena, value, err);
    if (type->kind == TYPE_STRING && !utf8_is_valid(text))
        return error_set(err, ERROR_RECORD, "'%s' is not valid UTF-8", utf8_excerpt(text).text);
    *value = value_from_bytes(arena_copy_bytes(arena, text));
    return STATUS_OK;
}

static Status check_keys(const Type *type, Value map, Arena *arena, Error *err)
{
    DistinctList keys = distinct_list_new(arena, type->key, map.length);
    for (size_t i = 0; i < map.length; i++) {
        if (distinct_list_add(&keys, map.items[2 * i]) != i)
            return error_set(err, ERROR_RECORD, "two entries of a MAP have the same key");
    }
    return STATUS_OK;
}

static Status import_items(const Type *type, const WeirValue *given, Arena *arena, Value *value,
                           Error *err)
{
    TRY(check_extent(type, given, err));
    if (type->kind == TYPE_STRUCT && given->length != type->field_count)
        return error_set(err, ERROR_RECORD, "a STRUCT needs %zu fields, not %zu", type->field_count,
                         given->length);
    size_t count = item_count(type, given->length);
    Value *items = arena_allocate(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        TRY(plugin_value_import(value_item_type(type, i), &given->items[i], arena, &items[i], err));
    *value = value_from_items(items, given->length);
    return type->kind == TYPE_MAP ? check_keys(type, *value, arena, err) : STATUS_OK;
}

Status plugin_value_import(const Type *type, const WeirValue *given, Arena *arena, Value *value,
                           Error *err)
{
    *value = VALUE_NULL;
    if (!given->present)
        return STATUS_OK;
    switch (type->kind) {
    case TYPE_DOUBLE:
        *value = value_double(given->real);
        return STATUS_OK;
    case TYPE_STRING:
    case TYPE_BYTES:
    case TYPE_DECIMAL:
        return import_text(type, given, arena, value, err);
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return import_items(type, given, arena, value, err);
    default:
        return import_integer(type, given->integer, value, err);
    }
}
