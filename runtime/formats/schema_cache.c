#include "runtime/formats/schema_cache.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/logging.h"
#include "base/thread.h"

enum {
    /* Records that are not framed at all can name any number of ids. */
    MOST_INQUIRIES = 256,
    RETRY_AFTER_OUTAGE_MS = 500,
    /* Long enough for the task that asked to come back for the answer. */
    RETRY_AFTER_REFUSAL_MS = 10000,
};

typedef struct Held {
    Arena arena;
    const LoadedSchema *schema;
} Held;

/* An id that is wanted, or was asked for in vain. */
typedef struct Inquiry {
    int32_t id;
    bool pending; /* The fetcher has yet to answer. */
    int64_t retry_ms;
    Error answer; /* What to say meanwhile. */
} Inquiry;

struct SchemaCache {
    Registry *registry;
    bool has_thread;
    pthread_t thread;

    Monitor monitor; /* Guards the rest. */
    VECTOR(Held) held;
    VECTOR(Inquiry) inquiries;
    size_t turn; /* Goes round the inquiries, so that one which keeps failing starves no other. */
    bool in_outage;
    bool stopping;
};

/* The static functions are called with the lock held. */

static const LoadedSchema *held_schema(const SchemaCache *cache, int32_t id)
{
    for (size_t i = 0; i < cache->held.count; i++) {
        if (cache->held.items[i].schema->id == id)
            return cache->held.items[i].schema;
    }
    return NULL;
}

/* Finds or starts it, if need be in place of the stalest. NULL if too many are pending. */
static Inquiry *inquiry_for(SchemaCache *cache, int32_t id)
{
    Inquiry *stalest = NULL;
    for (size_t i = 0; i < cache->inquiries.count; i++) {
        Inquiry *inquiry = &cache->inquiries.items[i];
        if (inquiry->id == id)
            return inquiry;
        if (!inquiry->pending && (stalest == NULL || inquiry->retry_ms < stalest->retry_ms))
            stalest = inquiry;
    }
    if (cache->inquiries.count < MOST_INQUIRIES) {
        VECTOR_PUSH(&cache->inquiries, (Inquiry){0});
        stalest = &cache->inquiries.items[cache->inquiries.count - 1];
    }
    if (stalest != NULL)
        *stalest = (Inquiry){.id = id};
    return stalest;
}

static void note_outage(SchemaCache *cache, const Error *outage)
{
    if (outage != NULL && !cache->in_outage && !cache->stopping)
        LOG_WARNING("%s (records with a new schema wait)", error_line(outage).text);
    else if (outage == NULL && cache->in_outage)
        LOG_INFO("the schema registry answers again");
    cache->in_outage = outage != NULL;
}

/* Lets go of the lock meanwhile. */
static Status fetch(SchemaCache *cache, int32_t id, const LoadedSchema **schema, Error *err)
{
    monitor_unlock(&cache->monitor);
    Registry *registry = cache->registry;
    Held fetched = {0};
    RegistrySchema found;
    Status status = registry->ops->find_id(registry, id, &fetched.arena, &found, err);
    if (status == STATUS_OK)
        status = schema_load(registry, &found, &fetched.arena, &fetched.schema, err);
    else
        error_fill_context(err, "schema %" PRId32, id);
    monitor_lock(&cache->monitor);

    bool is_outage = status != STATUS_OK && err->kind == ERROR_UNAVAILABLE;
    note_outage(cache, is_outage ? err : NULL);
    Inquiry *inquiry = inquiry_for(cache, id);
    if (status == STATUS_OK && held_schema(cache, id) == NULL)
        VECTOR_PUSH(&cache->held, fetched);
    else
        arena_free(&fetched.arena);
    if (status == STATUS_OK) {
        if (inquiry != NULL)
            *inquiry = cache->inquiries.items[--cache->inquiries.count];
        *schema = held_schema(cache, id);
        return STATUS_OK;
    }
    err->kind = is_outage ? ERROR_UNAVAILABLE : ERROR_RECORD;
    int64_t pause_ms = is_outage ? RETRY_AFTER_OUTAGE_MS : RETRY_AFTER_REFUSAL_MS;
    if (inquiry != NULL)
        *inquiry = (Inquiry){.id = id, .retry_ms = clock_monotonic_ms() + pause_ms, .answer = *err};
    return STATUS_ERROR;
}

static bool next_pending(SchemaCache *cache, int32_t *id)
{
    for (size_t i = 0; i < cache->inquiries.count; i++) {
        const Inquiry *inquiry = &cache->inquiries.items[cache->turn++ % cache->inquiries.count];
        *id = inquiry->id;
        if (inquiry->pending)
            return true;
    }
    return false;
}

static void *run_fetcher(void *context)
{
    SchemaCache *cache = context;
    monitor_lock(&cache->monitor);
    while (!cache->stopping) {
        int32_t id;
        const LoadedSchema *schema;
        Error kept_with_the_inquiry;
        if (next_pending(cache, &id))
            (void)fetch(cache, id, &schema, &kept_with_the_inquiry);
        else
            (void)monitor_wait(&cache->monitor, CLOCK_NEVER);
    }
    monitor_unlock(&cache->monitor);
    return NULL;
}

Status schema_cache_start(Registry *registry, bool single_threaded, SchemaCache **cache, Error *err)
{
    SchemaCache *started = MEMORY_NEW(SchemaCache);
    started->registry = registry;
    monitor_init(&started->monitor);
    if (!single_threaded &&
        thread_start(&started->thread, "weir-schemas", run_fetcher, started, err) != STATUS_OK) {
        schema_cache_free(started);
        return STATUS_ERROR;
    }
    started->has_thread = !single_threaded;
    *cache = started;
    return STATUS_OK;
}

void schema_cache_stop(SchemaCache *cache)
{
    monitor_lock(&cache->monitor);
    cache->stopping = true;
    monitor_wake_all(&cache->monitor);
    monitor_unlock(&cache->monitor);
    if (cache->has_thread)
        thread_join(cache->thread);
}

void schema_cache_free(SchemaCache *cache)
{
    for (size_t i = 0; i < cache->held.count; i++)
        arena_free(&cache->held.items[i].arena);
    VECTOR_FREE(&cache->held);
    VECTOR_FREE(&cache->inquiries);
    monitor_destroy(&cache->monitor);
    free(cache);
}

static Status look_up(SchemaCache *cache, int32_t id, bool waits, const LoadedSchema **schema,
                      Error *err)
{
    *schema = held_schema(cache, id);
    if (*schema != NULL)
        return STATUS_OK;
    Inquiry *inquiry = inquiry_for(cache, id);
    bool is_due = inquiry == NULL || clock_monotonic_ms() >= inquiry->retry_ms;
    if (is_due && waits)
        return fetch(cache, id, schema, err);
    if (is_due && inquiry != NULL) {
        inquiry->pending = true;
        monitor_wake_all(&cache->monitor);
    }
    /* An old outage is the best guess at what is wrong. An old refusal may no longer hold. */
    if (inquiry != NULL && (!is_due || inquiry->answer.kind == ERROR_UNAVAILABLE)) {
        *err = inquiry->answer;
        return STATUS_ERROR;
    }
    return error_set(err, ERROR_UNAVAILABLE,
                     "schema %" PRId32 " is being fetched from the schema registry", id);
}

Status schema_cache_find(SchemaCache *cache, int32_t id, const LoadedSchema **schema, Error *err)
{
    monitor_lock(&cache->monitor);
    Status status = look_up(cache, id, !cache->has_thread, schema, err);
    monitor_unlock(&cache->monitor);
    return status;
}

Status schema_cache_await(SchemaCache *cache, int32_t id, const LoadedSchema **schema, Error *err)
{
    monitor_lock(&cache->monitor);
    Status status = look_up(cache, id, true, schema, err);
    monitor_unlock(&cache->monitor);
    return status;
}
