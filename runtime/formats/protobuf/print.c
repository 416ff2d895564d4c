#include "runtime/formats/protobuf/print.h"

#include <inttypes.h>
#include <math.h>

#include "base/text_number.h"

typedef struct Printer {
    bool is_proto3;
    int depth;
    Buffer *out;
} Printer;

static void start_line(const Printer *printer)
{
    buffer_append_format(printer->out, "%*s", 2 * printer->depth, "");
}

static void open_block(Printer *printer, const char *keyword, const char *name)
{
    start_line(printer);
    buffer_append_format(printer->out, "%s %s {\n", keyword, name);
    printer->depth++;
}

static void close_block(Printer *printer)
{
    printer->depth--;
    start_line(printer);
    buffer_append_text(printer->out, "}\n");
}

static void print_string(Buffer *out, Bytes text)
{
    buffer_append_byte(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            buffer_append_format(out, "\\%03o", byte);
        else
            buffer_append_byte(out, byte);
    }
    buffer_append_byte(out, '"');
}

static void print_real(Buffer *out, double real)
{
    if (isfinite(real))
        text_double_print(out, real);
    else
        buffer_append_text(out, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

static void print_default(Buffer *out, const ProtoField *field)
{
    const ProtoTypeInfo *type = &proto_types[field->type];
    uint64_t bits = field->default_value.bits;
    if (type->wire_type == WIRE_SIZED)
        print_string(out, field->default_text);
    else if (field->type == PROTO_ENUM || field->type == PROTO_BOOL)
        buffer_append_bytes(out, field->default_text);
    else if (!type->is_integer)
        print_real(out, proto_bits_to_real(bits, type->wire_type));
    else if (type->minimum == 0)
        buffer_append_format(out, "%" PRIu64, bits);
    else
        text_integer_print(out, type->is_zigzag ? proto_unzigzag(bits) : (int64_t)bits);
}

static void print_parameter(Buffer *out, const char *key, Bytes value, const char *separator)
{
    if (value.data == NULL)
        return;
    buffer_append_format(out, "%s{key: \"%s\", value: ", separator, key);
    print_string(out, value);
    buffer_append_byte(out, '}');
}

/* Ends the field's line. */
static void print_options(const Printer *printer, const ProtoField *field)
{
    Buffer *out = printer->out;
    size_t start = out->length;
    if (field->default_text.data != NULL) {
        buffer_append_text(out, " [default = ");
        print_default(out, field);
    } else if (proto_field_can_pack(field) && field->is_packed != printer->is_proto3) {
        buffer_append_format(out, " [packed = %s", field->is_packed ? "true" : "false");
    }
    if (field->precision.data != NULL || field->scale.data != NULL) {
        buffer_append_text(out, out->length > start ? ", " : " [");
        buffer_append_text(out, "(confluent.field_meta) = {params: [");
        print_parameter(out, "precision", field->precision, "");
        print_parameter(out, "scale", field->scale, field->precision.data != NULL ? ", " : "");
        buffer_append_text(out, "]}");
    }
    buffer_append_text(out, out->length > start ? "];\n" : ";\n");
}

static void print_type(Buffer *out, const ProtoField *field)
{
    if (field->message != NULL || field->enumeration != NULL)
        buffer_append_byte(out, '.');
    buffer_append_text(out, field->type == PROTO_NAMED ? field->type_name
                                                       : proto_field_type_name(field));
}

static void print_field(const Printer *printer, const ProtoField *field)
{
    static const char *const labels[] = {"", "optional ", "required ", "repeated "};
    Buffer *out = printer->out;
    start_line(printer);
    if (proto_field_has_entries(field) && field->message->is_map_entry) {
        buffer_append_text(out, "map<");
        print_type(out, &field->message->fields.items[0]);
        buffer_append_text(out, ", ");
        print_type(out, &field->message->fields.items[1]);
        buffer_append_byte(out, '>');
    } else {
        buffer_append_text(out, labels[field->label]);
        buffer_append_text(out, field->type == PROTO_GROUP ? "group " : "");
        print_type(out, field);
    }
    buffer_append_format(out, " %s = %" PRIu32, field->name, field->number);
    print_options(printer, field);
}

static void print_enum(Printer *printer, const ProtoEnum *enumeration)
{
    open_block(printer, "enum", enumeration->name);
    for (size_t i = 0; i < enumeration->constants.count; i++) {
        ProtoConstant constant = enumeration->constants.items[i];
        start_line(printer);
        buffer_append_bytes(printer->out, constant.name);
        buffer_append_format(printer->out, " = %" PRId32 ";\n", constant.number);
    }
    close_block(printer);
}

static void print_scope(Printer *printer, const ProtoScope *scope);

static void print_message(Printer *printer, const ProtoMessage *message)
{
    open_block(printer, "message", message->name);
    const ProtoOneof *open_oneof = NULL;
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (open_oneof != field->oneof && open_oneof != NULL)
            close_block(printer);
        if (open_oneof != field->oneof && field->oneof != NULL)
            open_block(printer, "oneof", field->oneof->name);
        open_oneof = field->oneof;
        print_field(printer, field);
    }
    if (open_oneof != NULL)
        close_block(printer);
    print_scope(printer, &message->scope);
    close_block(printer);
}

static void print_scope(Printer *printer, const ProtoScope *scope)
{
    bool are_indexes_shifted = false;
    for (size_t i = 0; i < scope->messages.count; i++) {
        const ProtoMessage *message = scope->messages.items[i];
        are_indexes_shifted |= message->is_map_entry && !message->is_implied;
        if (message->is_map_entry)
            continue;
        buffer_append_byte(printer->out, '\n');
        /* A declared entry takes an index, so records differ from those under `map<,>`. */
        if (are_indexes_shifted) {
            start_line(printer);
            buffer_append_format(printer->out, "// Index %zu\n", message->index);
        }
        print_message(printer, message);
    }
    for (size_t i = 0; i < scope->enums.count; i++) {
        buffer_append_byte(printer->out, '\n');
        print_enum(printer, scope->enums.items[i]);
    }
}

void proto_print(const ProtoFile *file, Buffer *out)
{
    buffer_append_format(out, "syntax = \"proto%d\";\n", file->is_proto3 ? 3 : 2);
    if (file->package[0] != '\0')
        buffer_append_format(out, "package %s;\n", file->package);
    for (size_t i = 0; i < file->imports.count; i++) {
        buffer_append_text(out, i == 0 ? "\nimport " : "import ");
        print_string(out, bytes_of(file->imports.items[i]));
        buffer_append_text(out, ";\n");
    }
    print_scope(&(Printer){.is_proto3 = file->is_proto3, .out = out}, &file->scope);
}
