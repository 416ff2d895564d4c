/* wire.h: integers in stored and transmitted bytes: big-endian, and variable-length (seven bits a
 * byte, low bits first, zigzag for signed). A reader advances `input`, or returns false if the
 * bytes end too soon. */
#pragma once

#include <endian.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
    WIRE_VARINT_MAX_BYTES = 10
};

static inline void wire_put_u64(Buffer *out, uint64_t number)
{
    uint64_t big_endian = htobe64(number);
    buffer_append(out, &big_endian, sizeof big_endian);
}

static inline bool wire_get_u64(Bytes *input, uint64_t *number)
{
    if (input->length < sizeof *number)
        return false;
    memcpy(number, input->data, sizeof *number);
    *number = be64toh(*number);
    *input = bytes_after(*input, sizeof *number);
    return true;
}

static inline void wire_put_varint(Buffer *out, uint64_t number)
{
    char *start = buffer_reserve(out, WIRE_VARINT_MAX_BYTES);
    char *end = start;
    for (; number >= 0x80; number >>= 7)
        *end++ = (char)(number | 0x80);
    *end++ = (char)number;
    out->length += (size_t)(end - start);
}

static inline bool wire_get_varint(Bytes *input, uint64_t *number)
{
    if (input->length > 0 && (uint8_t)input->data[0] < 0x80) {
        *number = (uint8_t)input->data[0];
        *input = bytes_after(*input, 1);
        return true;
    }
    uint64_t result = 0;
    for (size_t i = 0; i < input->length && i < WIRE_VARINT_MAX_BYTES; i++) {
        uint8_t byte = (uint8_t)input->data[i];
        result |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *input = bytes_after(*input, i + 1);
            *number = result;
            return true;
        }
    }
    return false;
}

static inline void wire_put_signed(Buffer *out, int64_t number)
{
    wire_put_varint(out, ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0));
}

static inline bool wire_get_signed(Bytes *input, int64_t *number)
{
    uint64_t zigzag;
    if (!wire_get_varint(input, &zigzag))
        return false;
    *number = (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
    return true;
}
