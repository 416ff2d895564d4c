/* memory.h: heap allocation that never returns NULL. A process that is out of memory aborts, and
 * recovers from the log like any other crash. Release with free(). */
#pragma once

#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

enum {
    CACHE_LINE_BYTES = 64
};

/* Zeroed. */
#define MEMORY_NEW(type) ((type *)memory_allocate(1, sizeof(type)))
#define MEMORY_ARRAY(type, count) ((type *)memory_allocate((count), sizeof(type)))

__attribute__((returns_nonnull)) void *memory_allocate(size_t count, size_t size);

/* The same for a large table of which little may be touched. The rest then takes no memory. */
__attribute__((returns_nonnull)) void *memory_allocate_sparse(size_t count, size_t size);

/* As realloc: added space is not zeroed. */
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);

__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
__attribute__((returns_nonnull)) char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* Starts to bring the address into the CPU's cache. Without the empty statement, GCC takes a
 * function that only prefetches for one with no effect, and drops the calls to it. */
static inline void memory_prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}
