#include "runtime/broadcast/ring.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/thread.h"

enum {
    CHUNK_ROWS = 512,
    CHUNK_BYTES = 48 * 1024,
    LEAD_SHARE = 4, /* The part of the capacity that the writer may be ahead by. */
};

struct RingChunk {
    atomic_size_t references;
    RingChunk *next; /* NULL while it is being written. */
    uint64_t first;
    uint64_t bytes_before; /* Of all earlier chunks. */
    atomic_size_t count;
    Arena arena;
    RingRow rows[CHUNK_ROWS];
};

struct Ring {
    Schema schema;
    size_t capacity_bytes;
    _Atomic uint64_t end;
    _Atomic uint64_t written_bytes; /* Of the chunks that are complete. */
    _Atomic uint64_t passed_bytes;  /* Of those that the fastest reader has left. */
    Monitor monitor;                /* Guards the chain, but not what is in its chunks. */
    RingChunk *oldest;
    RingChunk *newest;
};

static RingChunk *new_chunk(uint64_t first, uint64_t bytes_before)
{
    RingChunk *chunk = MEMORY_NEW(RingChunk);
    atomic_init(&chunk->references, 1);
    chunk->first = first;
    chunk->bytes_before = bytes_before;
    return chunk;
}

static void release_chunk(RingChunk *chunk)
{
    if (atomic_fetch_sub(&chunk->references, 1) > 1)
        return;
    arena_free(&chunk->arena);
    free(chunk);
}

Ring *ring_new(Schema schema, size_t capacity_bytes)
{
    Ring *ring = MEMORY_NEW(Ring);
    ring->schema = schema;
    ring->capacity_bytes = capacity_bytes;
    monitor_init(&ring->monitor);
    ring->oldest = new_chunk(0, 0);
    ring->newest = ring->oldest;
    return ring;
}

static void drop_oldest(Ring *ring)
{
    RingChunk *oldest = ring->oldest;
    ring->oldest = oldest->next;
    release_chunk(oldest);
}

void ring_free(Ring *ring)
{
    while (ring->oldest != NULL)
        drop_oldest(ring);
    monitor_destroy(&ring->monitor);
    free(ring);
}

static void start_chunk(Ring *ring, uint64_t first)
{
    RingChunk *full = ring->newest;
    RingChunk *chunk = new_chunk(first, full->bytes_before + sizeof *full + full->arena.held_bytes);
    monitor_lock(&ring->monitor);
    full->next = chunk;
    ring->newest = chunk;
    atomic_store(&ring->written_bytes, chunk->bytes_before);
    monitor_unlock(&ring->monitor);
}

void ring_append(Ring *ring, RingRow row)
{
    RingChunk *chunk = ring->newest;
    Value *columns = arena_allocate(&chunk->arena, ring->schema.count * sizeof *columns);
    for (size_t i = 0; i < ring->schema.count; i++)
        columns[i] = value_copy(&chunk->arena, ring->schema.columns[i].type, row.columns[i]);
    row.columns = columns;

    size_t count = atomic_load_explicit(&chunk->count, memory_order_relaxed);
    chunk->rows[count++] = row;
    atomic_store_explicit(&chunk->count, count, memory_order_release);
    uint64_t end = chunk->first + count;
    if (count == CHUNK_ROWS || chunk->arena.held_bytes - chunk->arena.available >= CHUNK_BYTES)
        start_chunk(ring, end);
    atomic_store(&ring->end, end);
}

uint64_t ring_end(const Ring *ring)
{
    return atomic_load(&ring->end);
}

bool ring_is_full(const Ring *ring)
{
    uint64_t passed_bytes = atomic_load(&ring->passed_bytes);
    return atomic_load(&ring->written_bytes) - passed_bytes > ring->capacity_bytes / LEAD_SHARE;
}

static bool ends_by(const RingChunk *chunk, uint64_t position)
{
    return chunk->next != NULL && chunk->next->first <= position;
}

/* Called with the lock held. */
static RingChunk *find_chunk(const Ring *ring, uint64_t position)
{
    RingChunk *chunk = position >= ring->newest->first ? ring->newest : ring->oldest;
    while (ends_by(chunk, position))
        chunk = chunk->next;
    return chunk;
}

static bool is_over_capacity(const Ring *ring)
{
    return ring->newest->bytes_before - ring->oldest->bytes_before > ring->capacity_bytes;
}

void ring_trim(Ring *ring, uint64_t slowest, uint64_t fastest)
{
    monitor_lock(&ring->monitor);
    while (ends_by(ring->oldest, is_over_capacity(ring) ? fastest : slowest))
        drop_oldest(ring);
    atomic_store(&ring->passed_bytes, find_chunk(ring, fastest)->bytes_before);
    monitor_unlock(&ring->monitor);
}

bool ring_take(Ring *ring, uint64_t position, RingRun *run)
{
    monitor_lock(&ring->monitor);
    RingChunk *chunk = find_chunk(ring, position);
    bool is_kept = position >= chunk->first;
    if (is_kept) {
        atomic_fetch_add(&chunk->references, 1);
        size_t index = (size_t)(position - chunk->first);
        *run = (RingRun){&chunk->rows[index], atomic_load(&chunk->count) - index, chunk};
    }
    monitor_unlock(&ring->monitor);
    return is_kept;
}

void ring_release(RingRun *run)
{
    release_chunk(run->chunk);
}
