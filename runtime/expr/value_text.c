#include "runtime/expr/value_text.h"

#include "base/base64.h"
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "runtime/expr/text_builder.h"

static void print_value(Buffer *out, const Type *type, Value value);

static void print_array(Buffer *out, const Type *type, Value array)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < array.length; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        print_value(out, type->element, array.items[i]);
    }
    buffer_append_byte(out, ']');
}

static void print_map(Buffer *out, const Type *type, Value map)
{
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < map.length; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        print_value(out, type->key, map.items[2 * i]);
        buffer_append_byte(out, '=');
        print_value(out, type->element, map.items[2 * i + 1]);
    }
    buffer_append_byte(out, '}');
}

/* NULL fields are left out. */
static void print_struct(Buffer *out, const Type *type, Value fields)
{
    const char *separator = "";
    buffer_append_text(out, "Struct{");
    for (size_t i = 0; i < fields.length; i++) {
        if (!fields.items[i].present)
            continue;
        buffer_append_format(out, "%s%s=", separator, type->fields[i].name);
        print_value(out, type->fields[i].type, fields.items[i]);
        separator = ",";
    }
    buffer_append_byte(out, '}');
}

static void print_value(Buffer *out, const Type *type, Value value)
{
    switch (value.present ? type->kind : TYPE_NULL) {
    case TYPE_NULL:
        buffer_append_text(out, "null");
        break;
    case TYPE_BOOLEAN:
        buffer_append_text(out, value.integer != 0 ? "true" : "false");
        break;
    case TYPE_INT:
    case TYPE_BIGINT:
        text_integer_print(out, value.integer);
        break;
    case TYPE_DOUBLE:
        text_double_print(out, value.real);
        break;
    case TYPE_DECIMAL:
        decimal_print(out, value, type->scale);
        break;
    case TYPE_STRING:
        buffer_append_bytes(out, value_bytes(value));
        break;
    case TYPE_BYTES:
        base64_encode(out, value_bytes(value));
        break;
    case TYPE_DATE:
        text_date_print(out, value.integer);
        break;
    case TYPE_TIME:
        text_time_print(out, value.integer);
        break;
    case TYPE_TIMESTAMP:
        text_timestamp_print(out, value.integer);
        break;
    case TYPE_ARRAY:
        print_array(out, type, value);
        break;
    case TYPE_MAP:
        print_map(out, type, value);
        break;
    case TYPE_STRUCT:
        print_struct(out, type, value);
        break;
    }
}

Bytes value_text(const Type *type, Value value)
{
    Buffer *text = text_begin();
    print_value(text, type, value);
    return buffer_bytes(text);
}
