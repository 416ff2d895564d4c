#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/logging.h"

static void *present_or_abort(void *block)
{
    if (block == NULL) {
        LOG_ERROR("out of memory");
        abort();
    }
    return block;
}

/* jemalloc's calloc zeroes a large block by giving its pages back, and each then faults twice: on
 * the first read, and on the first write. A compiler would turn a memset here into that call. */
void *memory_allocate(size_t count, size_t size)
{
    void *block = memory_resize(NULL, count, size);
    explicit_bzero(block, count * size);
    return block;
}

void *memory_allocate_sparse(size_t count, size_t size)
{
    return present_or_abort(calloc(count > 0 ? count : 1, size > 0 ? size : 1));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return present_or_abort(NULL);
    bytes += bytes == 0;
    return present_or_abort(block != NULL ? realloc(block, bytes) : malloc(bytes));
}

char *memory_copy_text(const char *text)
{
    return present_or_abort(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return present_or_abort(length >= 0 ? text : NULL);
}
