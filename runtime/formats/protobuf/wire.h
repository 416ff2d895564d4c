/* wire.h: Protobuf's encoding, below the level of any schema. A reader returns where it stopped, or
 * NULL if the bytes before `end` are not what it reads. Safe on any thread. */
#pragma once

#include "base/wire.h"

enum {
    PROTO_NUMBER_MAX = (1 << 29) - 1,
    PROTO_DEPTH_MAX = 100, /* Of messages inside messages, as in Google's parsers. */
};

typedef enum WireType {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_SIZED = 2,
    WIRE_GROUP = 3,
    WIRE_GROUP_END = 4,
    WIRE_FIXED32 = 5,
} WireType;

/* What follows a tag: `bytes` for WIRE_SIZED and WIRE_GROUP, else `bits`. */
typedef struct WireValue {
    uint64_t bits;
    Bytes bytes;
} WireValue;

static inline uint32_t proto_tag(uint32_t number, WireType type)
{
    return number << 3 | type;
}

static inline uint64_t proto_tag_number(uint64_t tag)
{
    return tag >> 3;
}

static inline WireType proto_tag_type(uint64_t tag)
{
    return (WireType)(tag & 7);
}

static inline uint64_t proto_zigzag(int64_t number)
{
    return ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0);
}

static inline int64_t proto_unzigzag(uint64_t bits)
{
    return (int64_t)((bits >> 1) ^ (0 - (bits & 1)));
}

static inline const char *proto_read_varint(const char *at, const char *end, uint64_t *number)
{
    if (__builtin_expect(at < end && (uint8_t)*at < 0x80, 1)) {
        *number = (uint8_t)*at;
        return at + 1;
    }
    uint64_t result = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*at++;
        result |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *number = result;
            return shift == 63 && byte > 1 ? NULL : at;
        }
    }
    return NULL;
}

static inline const char *proto_read_sized(const char *at, const char *end, Bytes *bytes)
{
    uint64_t length;
    at = proto_read_varint(at, end, &length);
    if (at == NULL || length > (size_t)(end - at))
        return NULL;
    *bytes = (Bytes){at, length};
    return at + length;
}

static inline const char *proto_read_fixed(const char *at, const char *end, size_t size,
                                           uint64_t *bits)
{
    if ((size_t)(end - at) < size)
        return NULL;
    uint64_t little_endian = 0;
    memcpy(&little_endian, at, size);
    *bits = le64toh(little_endian);
    return at + size;
}

const char *proto_read_group(const char *at, const char *end, uint64_t tag, Bytes *contents);

/* Reads what follows `tag`, and checks the tag as well. */
static inline const char *proto_read_value(const char *at, const char *end, uint64_t tag,
                                           WireValue *value)
{
    if (proto_tag_number(tag) - 1 >= PROTO_NUMBER_MAX)
        return NULL;
    switch (proto_tag_type(tag)) {
    case WIRE_VARINT:
        return proto_read_varint(at, end, &value->bits);
    case WIRE_FIXED64:
        return proto_read_fixed(at, end, sizeof(uint64_t), &value->bits);
    case WIRE_SIZED:
        return proto_read_sized(at, end, &value->bytes);
    case WIRE_GROUP:
        return proto_read_group(at, end, tag, &value->bytes);
    case WIRE_FIXED32:
        return proto_read_fixed(at, end, sizeof(uint32_t), &value->bits);
    default:
        return NULL;
    }
}

/* Takes the first field off `message`. False, with nothing taken, if there is no whole one. */
bool proto_next_field(Bytes *message, uint64_t *tag, WireValue *value);

/* Whether the bytes are whole fields and nothing else. */
bool proto_is_well_formed(Bytes message);

double proto_bits_to_real(uint64_t bits, WireType type);
/* Every NaN gives the same bits. */
uint64_t proto_real_to_bits(double real, WireType type);
