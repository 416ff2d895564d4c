/* Prints a payload as JSON. A union shows its branch's value, with no name round it. */
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/avro/reader.h"
#include "runtime/formats/json/writer.h"

static Status print_value(AvroReader *reader, const AvroNode *node, Buffer *out);

static void print_scalar(const AvroNode *node, Value value, Buffer *out)
{
    if (node->kind == AVRO_FLOAT)
        value.real = avro_float_as_written((float)value.real);
    json_write_value(out, avro_scalar_type(node), value, JSON_STYLE_CLIENT);
}

static Status print_record(AvroReader *reader, const AvroNode *node, Buffer *out)
{
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < node->field_count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_write_string(out, bytes_of(node->fields[i].name), JSON_STYLE_CLIENT);
        buffer_append_byte(out, ':');
        if (print_value(reader, node->fields[i].node, out) != STATUS_OK)
            return schema_wrap_place(reader->err, "field", node->fields[i].name);
    }
    buffer_append_byte(out, '}');
    return STATUS_OK;
}

static Status print_entry(AvroReader *reader, const AvroNode *node, Buffer *out)
{
    size_t start = out->length;
    TRY(print_value(reader, avro_map_key(node), out));
    schema_quote_map_key(out, start);
    buffer_append_byte(out, ':');
    return print_value(reader, avro_map_value(node), out);
}

static Status print_collection(AvroReader *reader, const AvroNode *node, Buffer *out)
{
    bool is_map = avro_is_map(node);
    const char *separator = "";
    buffer_append_byte(out, is_map ? '{' : '[');
    AvroBlock block = {0};
    do {
        TRY(avro_read_block(reader, node, &block));
        for (size_t i = 0; i < block.count; i++) {
            buffer_append_text(out, separator);
            separator = ",";
            TRY(is_map ? print_entry(reader, node, out) : print_value(reader, node->element, out));
        }
    } while (block.count > 0);
    buffer_append_byte(out, is_map ? '}' : ']');
    return STATUS_OK;
}

static Status print_contents(AvroReader *reader, const AvroNode *node, Buffer *out)
{
    if (node->kind == AVRO_RECORD)
        return print_record(reader, node, out);
    if (node->element != NULL)
        return print_collection(reader, node, out);
    if (node->kind == AVRO_NULL) {
        buffer_append_text(out, "null");
        return STATUS_OK;
    }
    Value value;
    TRY(avro_read_scalar(reader, node, &value));
    print_scalar(node, value, out);
    return STATUS_OK;
}

static Status print_value(AvroReader *reader, const AvroNode *node, Buffer *out)
{
    if (node->kind == AVRO_UNION) {
        size_t branch;
        TRY(avro_read_branch(reader, node, &branch));
        node = node->fields[branch].node;
    }
    TRY(avro_enter(reader, node));
    TRY(print_contents(reader, node, out));
    avro_leave(reader);
    return STATUS_OK;
}

Status avro_print_document(const AvroNode *root, Bytes payload, Buffer *out, Error *err)
{
    AvroReader reader = avro_reader(payload, err);
    if (root->kind == AVRO_BYTES) {
        Value value;
        TRY(avro_read_bare_bytes(&reader, root, &value));
        print_scalar(root, value, out);
        return STATUS_OK;
    }
    TRY(print_value(&reader, root, out));
    return avro_finish(&reader);
}
