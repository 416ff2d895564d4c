#include "runtime/broadcast/broadcast.h"

#include "planner/planner.h"
#include "runtime/broadcast/offsets.h"
#include "runtime/resources.h"

enum {
    /* A newcomer gets nothing until the broadcast has passed its start. */
    MOST_BACKLOG_RECORDS = 50000
};

struct Broadcast {
    Broadcasts *owner;
    Arena arena;
    const char *declaration;
    int64_t source_version;
    const Source *source;
    size_t ring_bytes;
    Ring *ring;
    Query *query;
    Job herald; /* Wakes the subscribers, once for however many rows have come, and trims. */
    atomic_bool herald_is_due;
    atomic_bool is_held_up; /* The query has been told to wait. */

    Offsets next_offsets;       /* The query's. */
    _Atomic int64_t offset_sum; /* Of those. */
    atomic_bool has_ended;
    bool has_failed;
    Error failure;

    /* Guarded by the owner's monitor. */
    VECTOR(Subscription *) subscriptions;
    size_t references;
};

struct Broadcasts {
    Runtime *runtime;
    Monitor monitor;
    VECTOR(Broadcast *) live; /* Those that have subscribers, and take more. */
};

Broadcasts *broadcasts_new(Runtime *runtime)
{
    Broadcasts *broadcasts = MEMORY_NEW(Broadcasts);
    broadcasts->runtime = runtime;
    monitor_init(&broadcasts->monitor);
    return broadcasts;
}

void broadcasts_free(Broadcasts *broadcasts)
{
    VECTOR_FREE(&broadcasts->live);
    monitor_destroy(&broadcasts->monitor);
    free(broadcasts);
}

static void call_herald(Broadcast *broadcast)
{
    if (!atomic_load(&broadcast->herald_is_due) &&
        !atomic_exchange(&broadcast->herald_is_due, true))
        job_wake(&broadcast->herald);
}

static bool announce(void *context)
{
    Broadcast *broadcast = context;
    atomic_store(&broadcast->herald_is_due, false);
    monitor_lock(&broadcast->owner->monitor);
    bool has_ended = atomic_load(&broadcast->has_ended);
    uint64_t end = ring_end(broadcast->ring);
    uint64_t slowest = end;
    uint64_t fastest = 0;
    for (size_t i = 0; i < broadcast->subscriptions.count; i++) {
        Subscription *subscription = broadcast->subscriptions.items[i];
        uint64_t position = atomic_load(&subscription->position);
        slowest = position < slowest ? position : slowest;
        fastest = position > fastest ? position : fastest;
        if (position < end || has_ended)
            waker_wake(subscription->waker);
    }
    ring_trim(broadcast->ring, slowest, fastest);
    monitor_unlock(&broadcast->owner->monitor);
    if (!ring_is_full(broadcast->ring) && atomic_exchange(&broadcast->is_held_up, false))
        query_resume_output(broadcast->query);
    return false;
}

/* The query's receiver */

static void receive_row(void *context, const Value *columns, bool deleted)
{
    Broadcast *broadcast = context;
    const Value *pseudo = columns + broadcast->source->schema.count;
    int64_t offset = pseudo[PSEUDO_ROWOFFSET].integer;
    int64_t *next =
        offsets_of(&broadcast->next_offsets, (int32_t)pseudo[PSEUDO_ROWPARTITION].integer);
    ring_append(broadcast->ring, (RingRow){columns, deleted, .rewound = offset < *next});
    atomic_fetch_add_explicit(&broadcast->offset_sum, offset + 1 - *next, memory_order_relaxed);
    *next = offset + 1;
    call_herald(broadcast);
}

static bool is_congested(void *context)
{
    Broadcast *broadcast = context;
    if (!ring_is_full(broadcast->ring))
        return false;
    /* Looking again catches a herald that made room before the flag was up. */
    atomic_store(&broadcast->is_held_up, true);
    return ring_is_full(broadcast->ring);
}

static void receive_end(void *context, const Error *failure)
{
    Broadcast *broadcast = context;
    broadcast->has_failed = failure != NULL;
    if (failure != NULL)
        broadcast->failure = *failure;
    atomic_store(&broadcast->has_ended, true);
    call_herald(broadcast);
}

/* Starting and stopping */

static int64_t sum_of_starts(const QueryOptions *options)
{
    int64_t sum = 0;
    for (size_t i = 0; i < options->start_position_count; i++)
        sum += options->start_positions[i].offset;
    return sum;
}

static void free_broadcast(Broadcast *broadcast)
{
    job_cancel(&broadcast->herald);
    if (broadcast->query != NULL)
        query_free(broadcast->query);
    ring_free(broadcast->ring);
    runtime_return_buffer(broadcast->owner->runtime, broadcast->ring_bytes);
    VECTOR_FREE(&broadcast->next_offsets);
    VECTOR_FREE(&broadcast->subscriptions);
    arena_free(&broadcast->arena);
    free(broadcast);
}

/* Called with the lock held, which keeps the herald from the query until that is known. */
static Status start_broadcast(Broadcasts *owner, const QueryOptions *wanted, Broadcast **started,
                              Error *err)
{
    Broadcast *broadcast = MEMORY_NEW(Broadcast);
    Arena *arena = &broadcast->arena;
    const Plan *plan = plan_whole_source(wanted->plan->sources[0], arena);
    broadcast->owner = owner;
    broadcast->source = plan->sources[0];
    broadcast->declaration = source_sql(broadcast->source, arena);
    broadcast->source_version = wanted->sources_version;
    broadcast->ring_bytes = runtime_lease_buffer(owner->runtime);
    broadcast->ring = ring_new(plan->output, broadcast->ring_bytes);
    broadcast->herald =
        (Job){.pool = owner->runtime->pool, .take_turn = announce, .context = broadcast};
    offsets_set(&broadcast->next_offsets, wanted->start_positions, wanted->start_position_count);
    atomic_init(&broadcast->offset_sum, sum_of_starts(wanted));

    QueryOptions options = *wanted;
    options.id = arena_format(arena, "transient_%s_shared", broadcast->source->name);
    options.plan = plan;
    options.receiver = (RowReceiver){receive_row, is_congested, receive_end, broadcast};
    if (query_start(owner->runtime, &options, &broadcast->query, err) != STATUS_OK) {
        free_broadcast(broadcast);
        return STATUS_ERROR;
    }
    VECTOR_PUSH(&owner->live, broadcast);
    *started = broadcast;
    return STATUS_OK;
}

/* Called with the lock held. */
static Broadcast *find_broadcast(const Broadcasts *broadcasts, const QueryOptions *options)
{
    Arena arena = {0};
    const char *declaration = source_sql(options->plan->sources[0], &arena);
    int64_t least_sum = sum_of_starts(options) - MOST_BACKLOG_RECORDS;
    Broadcast *found = NULL;
    for (size_t i = 0; i < broadcasts->live.count && found == NULL; i++) {
        Broadcast *live = broadcasts->live.items[i];
        if (live->source_version == options->sources_version &&
            strcmp(live->declaration, declaration) == 0 &&
            atomic_load(&live->offset_sum) >= least_sum && !atomic_load(&live->has_ended))
            found = live;
    }
    arena_free(&arena);
    return found;
}

static void retire_readers_of(Broadcasts *broadcasts, const char *topic)
{
    monitor_lock(&broadcasts->monitor);
    for (size_t i = broadcasts->live.count; i-- > 0;) {
        Broadcast *live = broadcasts->live.items[i];
        if (strcmp(live->source->topic, topic) == 0)
            VECTOR_REMOVE(&broadcasts->live, live);
    }
    monitor_unlock(&broadcasts->monitor);
}

Status broadcasts_retire_outdated(Broadcasts *broadcasts, const QueryOptions *options, Error *err)
{
    for (size_t i = 0; i < options->plan->source_count; i++) {
        const char *topic = options->plan->sources[i]->topic;
        bool was_replaced;
        TRY(log_sharing_retire_outdated(broadcasts->runtime->sharing, topic,
                                        options->start_positions, options->start_position_count,
                                        &was_replaced, err));
        if (was_replaced)
            retire_readers_of(broadcasts, topic);
    }
    return STATUS_OK;
}

Status subscription_begin(Subscription *subscription, Broadcasts *broadcasts,
                          const QueryOptions *options, Error *err)
{
    monitor_lock(&broadcasts->monitor);
    Broadcast *broadcast = find_broadcast(broadcasts, options);
    uint64_t position = broadcast != NULL ? ring_end(broadcast->ring) : 0;
    Status status = STATUS_OK;
    if (broadcast == NULL)
        status = start_broadcast(broadcasts, options, &broadcast, err);
    if (status == STATUS_OK) {
        subscription->broadcast = broadcast;
        subscription->ring = broadcast->ring;
        atomic_store(&subscription->position, position);
        VECTOR_PUSH(&broadcast->subscriptions, subscription);
        broadcast->references++;
        call_herald(broadcast); /* The others may all have been standing still. */
    }
    monitor_unlock(&broadcasts->monitor);
    return status;
}

void subscription_advance(Subscription *subscription, uint64_t position)
{
    atomic_store(&subscription->position, position);
    if (ring_is_full(subscription->ring))
        call_herald(subscription->broadcast);
}

bool subscription_has_ended(const Subscription *subscription, const Error **failure)
{
    const Broadcast *broadcast = subscription->broadcast;
    if (!atomic_load(&broadcast->has_ended))
        return false;
    *failure = broadcast->has_failed ? &broadcast->failure : NULL;
    return true;
}

void subscription_cancel(Subscription *subscription)
{
    Broadcast *broadcast = subscription->broadcast;
    monitor_lock(&broadcast->owner->monitor);
    VECTOR_REMOVE(&broadcast->subscriptions, subscription);
    if (broadcast->subscriptions.count == 0) {
        VECTOR_REMOVE(&broadcast->owner->live, broadcast);
        query_request_stop(broadcast->query);
    }
    monitor_unlock(&broadcast->owner->monitor);
}

void subscription_release(Subscription *subscription)
{
    Broadcast *broadcast = subscription->broadcast;
    subscription_cancel(subscription);
    monitor_lock(&broadcast->owner->monitor);
    bool was_last = --broadcast->references == 0;
    monitor_unlock(&broadcast->owner->monitor);
    if (was_last)
        free_broadcast(broadcast);
}
