#include "runtime/formats/avro/reader.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text_number.h"
#include "base/utf8.h"
#include "runtime/formats/connect.h"

enum {
    /* Values that take no bytes would let a short payload ask for any amount of work. */
    EMPTY_VALUES_FREE = 65536,
    EMPTY_VALUES_PER_BYTE = 16,
};

#define malformed(reader, format, ...)                                          \
    error_set((reader)->err, ERROR_RECORD, "invalid Avro at byte %td: " format, \
              (reader)->at - (reader)->start + 1, __VA_ARGS__)

static size_t remaining(const AvroReader *reader)
{
    return (size_t)(reader->end - reader->at);
}

/* Takes a number from `minimum` to `maximum`; `what` says what it is for. */
static Status read_long(AvroReader *reader, const char *what, int64_t minimum, int64_t maximum,
                        int64_t *number)
{
    const char *stop = avro_take_long(reader->at, reader->end, number);
    if (stop == NULL)
        return malformed(reader, "%s %s", what,
                         remaining(reader) < WIRE_VARINT_MAX_BYTES ? "is cut short"
                                                                   : "has more than 64 bits");
    if (*number < minimum || *number > maximum)
        return malformed(reader, "%s is %" PRId64 ", which is out of range", what, *number);
    reader->at = stop;
    return STATUS_OK;
}

static Status take_bytes(AvroReader *reader, size_t length, Bytes *bytes)
{
    if (length > remaining(reader))
        return malformed(reader, "a value of %zu bytes is cut short at %zu", length,
                         remaining(reader));
    *bytes = (Bytes){reader->at, length};
    reader->at += length;
    return STATUS_OK;
}

/* Takes a float, a double, a fixed, or what follows a length. */
static Status read_bytes(AvroReader *reader, const AvroNode *node, Bytes *bytes)
{
    if (node->kind == AVRO_FLOAT || node->kind == AVRO_DOUBLE)
        return take_bytes(reader, node->kind == AVRO_FLOAT ? sizeof(float) : sizeof(double), bytes);
    int64_t length = (int64_t)node->size;
    if (node->kind != AVRO_FIXED)
        TRY(read_long(reader, "a length", 0, INT32_MAX, &length));
    return take_bytes(reader, (size_t)length, bytes);
}

static Status load_bytes(const AvroReader *reader, const AvroNode *node, Bytes bytes, Value *value)
{
    if (node->decimal != NULL && connect_load_decimal(bytes, value))
        return STATUS_OK;
    if (node->decimal != NULL)
        return error_set(reader->err, ERROR_RECORD, "a decimal cannot have %zu bytes",
                         bytes.length);
    if (node->kind == AVRO_STRING && !utf8_is_valid(bytes))
        return error_set(reader->err, ERROR_RECORD, "the string %s is not valid UTF-8",
                         utf8_excerpt(bytes).text);
    if (node->kind == AVRO_FLOAT)
        *value = value_double(avro_load_float(bytes.data));
    else if (node->kind == AVRO_DOUBLE)
        *value = value_double(avro_load_double(bytes.data));
    else
        *value = value_from_bytes(bytes);
    return STATUS_OK;
}

Status avro_read_scalar(AvroReader *reader, const AvroNode *node, Value *value)
{
    Bytes bytes;
    *value = value_integer(0);
    switch (node->kind) {
    case AVRO_BOOLEAN:
        if (remaining(reader) > 0 && (uint8_t)*reader->at > 1)
            return malformed(reader, "a boolean is %d", (uint8_t)*reader->at);
        TRY(take_bytes(reader, 1, &bytes));
        *value = value_boolean(bytes.data[0] != 0);
        return STATUS_OK;
    case AVRO_INT:
        return read_long(reader, "an int", INT32_MIN, INT32_MAX, &value->integer);
    case AVRO_LONG:
        return read_long(reader, "a long", INT64_MIN, INT64_MAX, &value->integer);
    case AVRO_ENUM:
        TRY(read_long(reader, "an enum's symbol", 0, (int64_t)node->symbol_count - 1,
                      &value->integer));
        *value = value_from_bytes(node->symbols[value->integer]);
        return STATUS_OK;
    default:
        TRY(read_bytes(reader, node, &bytes));
        return load_bytes(reader, node, bytes, value);
    }
}

Status avro_read_bare_bytes(AvroReader *reader, const AvroNode *node, Value *value)
{
    Bytes bytes = {reader->at, remaining(reader)};
    reader->at = reader->end;
    return load_bytes(reader, node, bytes, value);
}

Status avro_read_branch(AvroReader *reader, const AvroNode *node, size_t *branch)
{
    int64_t index;
    TRY(read_long(reader, "a union's branch", 0, (int64_t)node->field_count - 1, &index));
    *branch = (size_t)index;
    return STATUS_OK;
}

static Status count_empty_values(AvroReader *reader, size_t count)
{
    size_t most = EMPTY_VALUES_FREE + EMPTY_VALUES_PER_BYTE * (size_t)(reader->end - reader->start);
    reader->empty_values += count;
    if (reader->empty_values > most)
        return error_set(reader->err, ERROR_RECORD,
                         "the data has more than %zu values that take no bytes", most);
    return STATUS_OK;
}

Status avro_read_block(AvroReader *reader, const AvroNode *node, AvroBlock *block)
{
    if (block->end != NULL && block->end != reader->at)
        return malformed(reader, "a block was to end before byte %td",
                         block->end - reader->start + 1);
    int64_t count;
    TRY(read_long(reader, "a block's count", -INT32_MAX, INT32_MAX, &count));
    *block = (AvroBlock){.count = (size_t)(count < 0 ? -count : count)};
    if (count < 0) {
        int64_t size;
        TRY(read_long(reader, "a block's size", 0, INT32_MAX, &size));
        if ((size_t)size > remaining(reader))
            return malformed(reader, "a block of %" PRId64 " bytes is cut short", size);
        block->end = reader->at + size;
    }
    if (node->kind == AVRO_ARRAY && node->element->is_empty)
        return count_empty_values(reader, block->count);
    if (block->count > remaining(reader))
        return malformed(reader, "a block of %zu items is cut short", block->count);
    return STATUS_OK;
}

Status avro_enter(AvroReader *reader, const AvroNode *node)
{
    if (++reader->depth > AVRO_DEPTH_MAX)
        return error_set(reader->err, ERROR_RECORD, "the data is nested more than %d levels deep",
                         AVRO_DEPTH_MAX);
    return node->is_empty ? count_empty_values(reader, 1) : STATUS_OK;
}

static Status skip_items(AvroReader *reader, const AvroNode *node)
{
    AvroBlock block = {0};
    do {
        TRY(avro_read_block(reader, node, &block));
        for (size_t i = 0; i < block.count; i++) {
            if (node->kind == AVRO_MAP)
                TRY(avro_skip(reader, avro_map_key(node)));
            TRY(avro_skip(reader, node->element));
        }
    } while (block.count > 0);
    return STATUS_OK;
}

static Status skip_contents(AvroReader *reader, const AvroNode *node)
{
    Bytes bytes;
    Value value;
    switch (node->kind) {
    case AVRO_NULL:
    case AVRO_RECORD:
        for (size_t i = 0; i < node->field_count; i++)
            TRY(avro_skip(reader, node->fields[i].node));
        return STATUS_OK;
    case AVRO_ARRAY:
    case AVRO_MAP:
        return skip_items(reader, node);
    case AVRO_BYTES:
    case AVRO_STRING:
    case AVRO_FIXED:
        return read_bytes(reader, node, &bytes);
    default:
        return avro_read_scalar(reader, node, &value);
    }
}

Status avro_skip(AvroReader *reader, const AvroNode *node)
{
    if (node->kind == AVRO_UNION) {
        size_t branch;
        TRY(avro_read_branch(reader, node, &branch));
        node = node->fields[branch].node;
    }
    TRY(avro_enter(reader, node));
    TRY(skip_contents(reader, node));
    avro_leave(reader);
    return STATUS_OK;
}

Status avro_finish(const AvroReader *reader)
{
    if (reader->at != reader->end)
        return malformed(reader, "the value has ended, with %zu bytes left over",
                         remaining(reader));
    return STATUS_OK;
}

double avro_float_as_written(float number)
{
    for (int digits = 1; isfinite(number) && digits <= FLT_DECIMAL_DIG; digits++) {
        char text[32];
        int length = snprintf(text, sizeof text, "%.*e", digits - 1, (double)number);
        double shorter;
        if (text_double_parse((Bytes){text, (size_t)length}, &shorter) && (float)shorter == number)
            return shorter;
    }
    return number;
}
