#include "runtime/formats/protobuf/wire.h"

#include <math.h>

const char *proto_read_group(const char *at, const char *end, uint64_t tag, Bytes *contents)
{
    const char *start = at;
    uint64_t open_numbers[PROTO_DEPTH_MAX] = {proto_tag_number(tag)};
    for (size_t depth = 1; depth > 0 && at != NULL;) {
        *contents = (Bytes){start, (size_t)(at - start)};
        at = proto_read_varint(at, end, &tag);
        if (at == NULL)
            return NULL;
        uint64_t number = proto_tag_number(tag);
        WireValue skipped;
        if (proto_tag_type(tag) == WIRE_GROUP_END) {
            if (number != open_numbers[--depth])
                return NULL;
        } else if (proto_tag_type(tag) == WIRE_GROUP) {
            if (depth == PROTO_DEPTH_MAX || number - 1 >= PROTO_NUMBER_MAX)
                return NULL;
            open_numbers[depth++] = number;
        } else {
            at = proto_read_value(at, end, tag, &skipped);
        }
    }
    return at;
}

bool proto_next_field(Bytes *message, uint64_t *tag, WireValue *value)
{
    const char *end = message->data + message->length;
    *value = (WireValue){0};
    const char *at = proto_read_varint(message->data, end, tag);
    if (at != NULL)
        at = proto_read_value(at, end, *tag, value);
    if (at != NULL)
        *message = (Bytes){at, (size_t)(end - at)};
    return at != NULL;
}

bool proto_is_well_formed(Bytes message)
{
    uint64_t tag;
    WireValue value;
    while (message.length > 0) {
        if (!proto_next_field(&message, &tag, &value))
            return false;
    }
    return true;
}

typedef union Single {
    float real;
    uint32_t bits;
} Single;

typedef union Double {
    double real;
    uint64_t bits;
} Double;

double proto_bits_to_real(uint64_t bits, WireType type)
{
    return type == WIRE_FIXED32 ? (Single){.bits = (uint32_t)bits}.real
                                : (Double){.bits = bits}.real;
}

uint64_t proto_real_to_bits(double real, WireType type)
{
    if (isnan(real))
        real = NAN;
    return type == WIRE_FIXED32 ? (Single){.real = (float)real}.bits : (Double){.real = real}.bits;
}
