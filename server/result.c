#include "server/result.h"

#include "base/check.h"
#include "runtime/formats/binary.h"
#include "server/result_parts.h"

enum {
    FULL_BUFFER_BYTES = 128 * 1024,
    IDLE_BUFFER_BYTES = 2048, /* What a Result keeps while it waits. */
};

Result *result_new(void)
{
    Result *result = MEMORY_NEW(Result);
    result->state = RESULT_WAIT;
    result->full_bytes = FULL_BUFFER_BYTES;
    monitor_init(&result->monitor);
    return result;
}

void result_free(Result *result)
{
    monitor_destroy(&result->monitor);
    buffer_free(&result->gathered);
    buffer_free(&result->taken);
    arena_free(&result->chunk_arena);
    arena_free(&result->arena);
    key_plan_release(result->key_plan);
    free(result);
}

const char *result_id(const Result *result)
{
    return result->id;
}

PlanPurpose result_purpose(const Result *result)
{
    return result->plan->purpose;
}

Schema result_schema(const Result *result)
{
    return result->plan->output;
}

const char *result_owner_url(const Result *result)
{
    return result->owner_url;
}

void result_set_waker(Result *result, Waker waker)
{
    monitor_lock(&result->monitor);
    result->waker = waker;
    monitor_unlock(&result->monitor);
}

/* Called with the lock held. */
static void end_as(Result *result, ResultState state)
{
    result->state = state;
    atomic_store(&result->congested, true);
    waker_wake(result->waker);
}

void result_end(Result *result, const Error *failure)
{
    monitor_lock(&result->monitor);
    if (result->state == RESULT_WAIT) {
        if (failure != NULL)
            result->failure = *failure;
        end_as(result, failure != NULL ? RESULT_FAILED : RESULT_COMPLETED);
    }
    monitor_unlock(&result->monitor);
}

bool result_has_ended(Result *result)
{
    monitor_lock(&result->monitor);
    bool has_ended = result->state != RESULT_WAIT;
    monitor_unlock(&result->monitor);
    return has_ended;
}

static void receive_row(void *context, const Value *columns, bool deleted)
{
    Result *result = context;
    monitor_lock(&result->monitor);
    if (result->state == RESULT_WAIT) {
        buffer_append_byte(&result->gathered, deleted);
        binary_row_encode(&result->gathered, result->plan->output, columns);
        result->gathered_count++;
        result->row_count++;
        if (result->gathered.length >= result->full_bytes)
            atomic_store(&result->congested, true);
        if (result->row_count == result->plan->limit)
            end_as(result, RESULT_LIMIT_REACHED);
        else if (result->gathered_count == 1)
            waker_wake(result->waker);
    }
    monitor_unlock(&result->monitor);
}

static bool is_congested(void *context)
{
    Result *result = context;
    return atomic_load(&result->congested);
}

static void receive_end(void *context, const Error *failure)
{
    result_end(context, failure);
}

RowReceiver result_receiver(Result *result)
{
    if (result->plan->limit == 0) {
        monitor_lock(&result->monitor);
        end_as(result, RESULT_LIMIT_REACHED);
        monitor_unlock(&result->monitor);
    }
    return (RowReceiver){receive_row, is_congested, receive_end, result};
}

static ResultChunk decode_taken(Result *result, size_t count)
{
    Arena *arena = &result->chunk_arena;
    arena_reset(arena);
    Schema schema = result->plan->output;
    ResultRow *rows = ARENA_ARRAY(arena, ResultRow, count);
    Bytes rest = buffer_bytes(&result->taken);
    for (size_t i = 0; i < count; i++) {
        Value *columns = arena_allocate(arena, schema.count * sizeof *columns);
        rows[i] = (ResultRow){columns, .deleted = rest.data[0] != 0};
        rest = bytes_after(rest, 1);
        CHECK(binary_row_decode(&rest, schema, arena, columns));
    }
    return (ResultChunk){rows, count};
}

/* Called with the lock held. */
static bool has_large_buffers(const Result *result)
{
    return result->taken.capacity + result->gathered.capacity > IDLE_BUFFER_BYTES;
}

ResultState result_read(Result *result, ResultChunk *chunk, Error *err)
{
    bool has_more = !result_has_ended(result) && result->ops->fill(result);

    monitor_lock(&result->monitor);
    Buffer emptied = result->taken;
    emptied.length = 0;
    result->taken = result->gathered;
    result->gathered = emptied;
    size_t count = result->gathered_count;
    if (count == 0 && !has_more && has_large_buffers(result)) {
        buffer_free(&result->gathered);
        buffer_free(&result->taken);
        arena_free(&result->chunk_arena);
    }
    /* One more read gives back the memory of a burst. */
    has_more = has_more || has_large_buffers(result);
    result->gathered_count = 0;
    ResultState state = result->state;
    if (state == RESULT_FAILED)
        *err = result->failure;
    bool was_full = state == RESULT_WAIT && atomic_exchange(&result->congested, false);
    monitor_unlock(&result->monitor);

    if (was_full && result->ops->resume != NULL)
        result->ops->resume(result);
    *chunk = decode_taken(result, count);
    return state == RESULT_WAIT && has_more ? RESULT_MORE : state;
}

void result_close(Result *result)
{
    result_set_waker(result, (Waker){0});
    result_end(result, NULL);
    result->ops->close(result);
}
