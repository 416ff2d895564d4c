/* store_chunk.h: a bounded run of keys and values, copied out of a scan so that they can be used
 * once the store is free again. Zeroed is empty. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

typedef struct StoreChunkItem {
    Bytes key;
    Bytes value;
} StoreChunkItem;

typedef struct StoreChunk {
    VECTOR(StoreChunkItem) rows;
    size_t bytes;
    Arena arena;
} StoreChunk;

/* A StoreVisitor, which ends the scan when the chunk is full. */
bool store_chunk_add(void *chunk, Bytes key, Bytes value);
bool store_chunk_full(const StoreChunk *chunk);

/* Sets `bound` to the least key after the chunk's last, which is where its scan resumes. */
void store_chunk_resume_key(const StoreChunk *chunk, Buffer *bound);

void store_chunk_clear(StoreChunk *chunk);
void store_chunk_free(StoreChunk *chunk);
