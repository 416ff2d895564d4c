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

void *memory_allocate(size_t count, size_t size)
{
    return present_or_abort(calloc(count > 0 ? count : 1, size > 0 ? size : 1));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return present_or_abort(reallocarray(block, count > 0 ? count : 1, size > 0 ? size : 1));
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
