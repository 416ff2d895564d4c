/* buffer.h: bytes that grow at the end. A zeroed Buffer is empty and ready; set `length` to cut it
 * back. Growing moves `data`. */
#pragma once

#include <stdint.h>

#include "base/bytes.h"
#include "base/memory.h"

typedef struct Buffer {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

/* Where up to `extra` more bytes may be written. The caller then adds to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (extra >= buffer->capacity - buffer->length)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t length)
{
    char *end = buffer_reserve(buffer, length);
    if (length > 0)
        memcpy(end, data, length);
    buffer->length += length;
}

static inline void buffer_append_bytes(Buffer *buffer, Bytes bytes)
{
    buffer_append(buffer, bytes.data, bytes.length);
}

static inline void buffer_append_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_append_byte(Buffer *buffer, uint8_t byte)
{
    buffer_append(buffer, &byte, 1);
}

void buffer_append_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Both are borrowed until the buffer next changes, and neither is ever NULL. */
static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data != NULL ? buffer->data : "", buffer->length};
}
const char *buffer_text(Buffer *buffer);

void buffer_free(Buffer *buffer);
