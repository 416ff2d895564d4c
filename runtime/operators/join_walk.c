#include "runtime/operators/join_walk.h"

static Status act_on_chunk(JoinWalk *walk, Operator *op, JoinWalkAction action, Error *err)
{
    Arena *scratch = &op->context->scratch;
    Arena outer = *scratch;
    *scratch = walk->scratch;
    Status status = STATUS_OK;
    for (size_t i = 0; i < walk->chunk.rows.count && status == STATUS_OK; i++) {
        const StoreChunkItem *item = &walk->chunk.rows.items[i];
        status = action(op, item->key, item->value, err);
        arena_reset(scratch);
    }
    walk->scratch = *scratch;
    *scratch = outer;
    return status;
}

Status join_walk(JoinWalk *walk, Store *store, Operator *op, JoinWalkAction action, size_t most,
                 size_t *count, Error *err)
{
    StoreChunk *chunk = &walk->chunk;
    for (*count = 0; *count < most;) {
        store_chunk_clear(chunk);
        StoreRange range = {buffer_bytes(&walk->from), buffer_bytes(&walk->to)};
        TRY(store_scan(store, range, store_chunk_add, chunk, err));
        TRY(act_on_chunk(walk, op, action, err));
        *count += chunk->rows.count;
        if (!store_chunk_full(chunk))
            break;
        store_chunk_resume_key(chunk, &walk->from);
    }
    return STATUS_OK;
}

void join_walk_free(JoinWalk *walk)
{
    buffer_free(&walk->from);
    buffer_free(&walk->to);
    store_chunk_free(&walk->chunk);
    arena_free(&walk->scratch);
}
