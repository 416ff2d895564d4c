#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/check.h"

enum {
    SMALLEST_CAPACITY = 64
};

void buffer_grow(Buffer *buffer, size_t extra)
{
    CHECK(extra < SIZE_MAX / 4);
    size_t capacity = buffer->capacity > 0 ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity <= buffer->length + extra)
        capacity = buffer->length + extra + 1;
    buffer->data = memory_resize(buffer->data, capacity, 1);
    buffer->capacity = capacity;
}

void buffer_append_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);

    char *end = buffer_reserve(buffer, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(end, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

const char *buffer_text(Buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
