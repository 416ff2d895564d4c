#include "runtime/operators/store_chunk.h"

enum {
    CHUNK_ROWS = 512,
    CHUNK_BYTES = 256 * 1024,
};

bool store_chunk_add(void *context, Bytes key, Bytes value)
{
    StoreChunk *chunk = context;
    StoreChunkItem item = {arena_copy_bytes(&chunk->arena, key),
                           arena_copy_bytes(&chunk->arena, value)};
    VECTOR_PUSH(&chunk->rows, item);
    chunk->bytes += key.length + value.length;
    return !store_chunk_full(chunk);
}

bool store_chunk_full(const StoreChunk *chunk)
{
    return chunk->rows.count >= CHUNK_ROWS || chunk->bytes >= CHUNK_BYTES;
}

void store_chunk_resume_key(const StoreChunk *chunk, Buffer *bound)
{
    bound->length = 0;
    buffer_append_bytes(bound, chunk->rows.items[chunk->rows.count - 1].key);
    buffer_append_byte(bound, 0);
}

void store_chunk_clear(StoreChunk *chunk)
{
    chunk->rows.count = 0;
    chunk->bytes = 0;
    arena_reset(&chunk->arena);
}

void store_chunk_free(StoreChunk *chunk)
{
    VECTOR_FREE(&chunk->rows);
    arena_free(&chunk->arena);
}
