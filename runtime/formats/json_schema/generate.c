/* The schema that ksqlDB registers for some columns. All but a record of columns may be null. */
#include "runtime/formats/connect.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_schema/json_schema.h"

static void print_type(Buffer *out, const Type *type);

/* The members of an object, without its braces. */
static void print_nullable(Buffer *out, const Type *type)
{
    buffer_append_text(out, "\"oneOf\":[{\"type\":\"null\"},");
    print_type(out, type);
    buffer_append_byte(out, ']');
}

/* Likewise without its braces. */
static void print_object(Buffer *out, const TypeField *fields, size_t count)
{
    buffer_append_text(out, "\"type\":\"object\",\"properties\":{");
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_write_string(out, bytes_of(fields[i].name), JSON_STYLE_CLIENT);
        buffer_append_format(out, ":{\"connect.index\":%zu,", i);
        print_nullable(out, fields[i].type);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, '}');
}

#define TIME_SCHEMA(title, width)              \
    "{\"type\":\"integer\",\"title\":\"" title \
    "\",\"connect.version\":1,\"connect.type\":\"" width "\"}"

static void print_type(Buffer *out, const Type *type)
{
    static const char *const simple_schemas[] = {
        [TYPE_NULL] = "{\"type\":\"null\"}",
        [TYPE_BOOLEAN] = "{\"type\":\"boolean\"}",
        [TYPE_INT] = "{\"type\":\"integer\",\"connect.type\":\"int32\"}",
        [TYPE_BIGINT] = "{\"type\":\"integer\",\"connect.type\":\"int64\"}",
        [TYPE_DOUBLE] = "{\"type\":\"number\",\"connect.type\":\"float64\"}",
        [TYPE_STRING] = "{\"type\":\"string\"}",
        [TYPE_BYTES] = "{\"type\":\"string\",\"connect.type\":\"bytes\"}",
        [TYPE_DATE] = TIME_SCHEMA(CONNECT_DATE, "int32"),
        [TYPE_TIME] = TIME_SCHEMA(CONNECT_TIME, "int32"),
        [TYPE_TIMESTAMP] = TIME_SCHEMA(CONNECT_TIMESTAMP, "int64"),
    };
    switch (type->kind) {
    case TYPE_DECIMAL:
        buffer_append_text(out, "{\"type\":\"number\",\"title\":\"" CONNECT_DECIMAL
                                "\",\"connect.version\":1,\"connect.type\":\"bytes\",");
        connect_print_decimal_parameters(out, type);
        buffer_append_byte(out, '}');
        break;
    case TYPE_ARRAY:
        buffer_append_text(out, "{\"type\":\"array\",\"items\":{");
        print_nullable(out, type->element);
        buffer_append_text(out, "}}");
        break;
    case TYPE_MAP: /* An array of entries, because a member's name cannot be null. */
        buffer_append_text(out, "{\"type\":\"array\",\"connect.type\":\"map\",\"items\":{");
        print_object(out, (TypeField[]){{"key", type->key}, {"value", type->element}}, 2);
        buffer_append_text(out, "}}");
        break;
    case TYPE_STRUCT:
        buffer_append_byte(out, '{');
        print_object(out, type->fields, type->field_count);
        buffer_append_byte(out, '}');
        break;
    default:
        buffer_append_text(out, simple_schemas[type->kind]);
        break;
    }
}

void json_schema_generate(const FormatSpec *spec, Schema columns, Buffer *out)
{
    buffer_append_byte(out, '{');
    if (spec->full_name != NULL) {
        buffer_append_text(out, "\"title\":");
        json_write_string(out, bytes_of(spec->full_name), JSON_STYLE_CLIENT);
        buffer_append_byte(out, ',');
    }
    Arena arena = {0};
    const Type *type = schema_payload_type(columns, spec->unwrapped, &arena);
    if (spec->unwrapped)
        print_nullable(out, type);
    else
        print_object(out, type->fields, type->field_count);
    arena_free(&arena);
    buffer_append_byte(out, '}');
}
