#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "base/check.h"

enum {
    FIRST_BLOCK_BYTES = 4096,
    LARGEST_KEPT_BLOCK_BYTES = 1024 * 1024,
};

struct ArenaBlock {
    ArenaBlock *older;
    size_t size;
    alignas(max_align_t) char space[];
};

void *arena_allocate_in_new_block(Arena *arena, size_t size)
{
    CHECK(size < SIZE_MAX / 2);
    size_t rounded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    size_t block_size = arena->blocks != NULL ? arena->blocks->size * 2 : FIRST_BLOCK_BYTES;
    if (block_size > LARGEST_KEPT_BLOCK_BYTES)
        block_size = LARGEST_KEPT_BLOCK_BYTES;
    if (block_size < rounded)
        block_size = rounded;
#ifdef ARENA_EXACT_BLOCKS /* For fuzzing: the sanitizer sees where each allocation ends. */
    block_size = size;
    rounded = size;
#endif

    ArenaBlock *block = memory_resize(NULL, 1, sizeof *block + block_size);
    block->older = arena->blocks;
    block->size = block_size;
    arena->blocks = block;
    arena->held_bytes += block_size;
    arena->next = block->space + rounded;
    arena->available = block_size - rounded;
    return block->space;
}

void *arena_allocate_zeroed(Arena *arena, size_t count, size_t size)
{
    size_t total;
    CHECK(!__builtin_mul_overflow(count, size, &total));
    return memset(arena_allocate(arena, total), 0, total);
}

Bytes arena_copy_bytes(Arena *arena, Bytes bytes)
{
    if (bytes.data == NULL)
        return BYTES_ABSENT;
    char *copy = arena_allocate(arena, bytes.length + 1);
    memcpy(copy, bytes.data, bytes.length);
    copy[bytes.length] = '\0';
    return (Bytes){copy, bytes.length};
}

const char *arena_copy_text(Arena *arena, const char *text)
{
    return text != NULL ? arena_copy_bytes(arena, bytes_of(text)).data : NULL;
}

const char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);

    char *text = arena_allocate(arena, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void free_blocks(ArenaBlock *block)
{
    while (block != NULL) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset_blocks(Arena *arena)
{
    ArenaBlock *newest = arena->blocks;
    if (newest == NULL || newest->size > LARGEST_KEPT_BLOCK_BYTES) {
        arena_free(arena);
        return;
    }
    free_blocks(newest->older);
    newest->older = NULL;
    arena->next = newest->space;
    arena->available = newest->size;
    arena->held_bytes = newest->size;
}

void arena_free(Arena *arena)
{
    ArenaBlock *blocks = arena->blocks;
    *arena = (Arena){0};
    free_blocks(blocks);
}
