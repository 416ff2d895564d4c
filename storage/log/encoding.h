/* encoding.h: bytes that may be absent, as headers and the embedded log hold them: a varint that is
 * zero for absent and otherwise the length plus one, then the bytes. Private to storage/log. */
#pragma once

#include "base/wire.h"

static inline void log_put_bytes(Buffer *out, Bytes bytes)
{
    wire_put_varint(out, bytes.data != NULL ? bytes.length + 1 : 0);
    if (bytes.data != NULL)
        buffer_append_bytes(out, bytes);
}

/* Advances `input`, which *bytes borrows from. False if it ends too soon. */
static inline bool log_get_bytes(Bytes *input, Bytes *bytes)
{
    uint64_t marker;
    if (!wire_get_varint(input, &marker) || marker > input->length + 1)
        return false;
    *bytes = marker > 0 ? (Bytes){input->data, marker - 1} : BYTES_ABSENT;
    *input = bytes_after(*input, bytes->length);
    return true;
}
