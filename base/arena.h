/* arena.h: memory that is freed all at once, when a statement, a query or a record ends.
 *
 * A zeroed Arena is empty and ready. Threading: one thread at a time. */
#pragma once

#include <stdalign.h>
#include <stddef.h>

#include "base/bytes.h"
#include "base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct Arena {
    char *next;
    size_t available;
    ArenaBlock *blocks;
    size_t held_bytes; /* Of all its blocks. */
} Arena;

/* Zeroed. */
#define ARENA_NEW(arena, type) ((type *)arena_allocate_zeroed((arena), 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) \
    ((type *)arena_allocate_zeroed((arena), (count), sizeof(type)))

__attribute__((returns_nonnull)) void *arena_allocate_in_new_block(Arena *arena, size_t size);

/* Not zeroed. Aligned for any of weir's types. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    size_t rounded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size >= arena->available || rounded > arena->available)
        return arena_allocate_in_new_block(arena, size);
    void *start = arena->next;
    arena->next += rounded;
    arena->available -= rounded;
    return start;
}

__attribute__((returns_nonnull)) void *arena_allocate_zeroed(Arena *arena, size_t count,
                                                             size_t size);

/* The copy is followed by a NUL. Absent bytes stay absent. */
Bytes arena_copy_bytes(Arena *arena, Bytes bytes);
/* NULL stays NULL. */
const char *arena_copy_text(Arena *arena, const char *text);
const char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

void arena_reset_blocks(Arena *arena);

/* Forgets every allocation, and keeps a block so that a steady state never calls malloc. */
static inline void arena_reset(Arena *arena)
{
    if (arena->available != arena->held_bytes)
        arena_reset_blocks(arena);
}

void arena_free(Arena *arena);
