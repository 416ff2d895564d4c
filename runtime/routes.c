#include "runtime/routes.h"

#include "base/clock.h"
#include "base/logging.h"

enum {
    /* How long another client's new topic may be taken for missing. */
    DEAD_END_MS = 1000
};

void routes_init(Routes *routes, Log *log, bool single_threaded)
{
    *routes = (Routes){.log = log, .single_threaded = single_threaded};
    monitor_init(&routes->asking);
    monitor_init(&routes->monitor);
}

void routes_destroy(Routes *routes)
{
    for (size_t i = 0; i < routes->dead_ends.count; i++)
        free(routes->dead_ends.items[i].topic);
    VECTOR_FREE(&routes->dead_ends);
    arena_free(&routes->arena);
    monitor_destroy(&routes->monitor);
    monitor_destroy(&routes->asking);
}

/* The functions from here to routes_find are called with the lock held. */

static DeadEnd *find_dead_end(Routes *routes, const char *topic)
{
    for (size_t i = 0; i < routes->dead_ends.count; i++) {
        if (strcmp(routes->dead_ends.items[i].topic, topic) == 0)
            return &routes->dead_ends.items[i];
    }
    return NULL;
}

static void remove_dead_end(Routes *routes, DeadEnd *dead_end)
{
    free(dead_end->topic);
    *dead_end = routes->dead_ends.items[--routes->dead_ends.count];
}

/* This also bounds what a column full of nonsense can make it remember. */
static void forget_stale_dead_ends(Routes *routes)
{
    int64_t oldest_ms = clock_monotonic_ms() - DEAD_END_MS;
    uint64_t creations = log_topic_creations(routes->log);
    for (size_t i = routes->dead_ends.count; i-- > 0;) {
        DeadEnd *dead_end = &routes->dead_ends.items[i];
        if (dead_end->asked_ms != 0 &&
            (dead_end->asked_ms < oldest_ms || dead_end->creations != creations))
            remove_dead_end(routes, dead_end);
    }
}

static void want(Routes *routes, const char *topic)
{
    if (find_dead_end(routes, topic) == NULL)
        VECTOR_PUSH(&routes->dead_ends, (DeadEnd){.topic = memory_copy_text(topic)});
    atomic_store(&routes->wanted, true);
}

static Status find(Routes *routes, const char *topic, const Route **route, Error *err)
{
    int index = name_index_find(&routes->names, topic);
    if (index >= 0) {
        *route = routes->open.items[index];
        return STATUS_OK;
    }
    forget_stale_dead_ends(routes);
    const DeadEnd *dead_end = find_dead_end(routes, topic);
    if (dead_end != NULL && dead_end->asked_ms != 0)
        return error_set(err, ERROR_NOT_FOUND, "topic '%s' does not exist", topic);
    want(routes, topic);
    return error_set(err, ERROR_UNAVAILABLE, "topic '%s' is yet to be looked up", topic);
}

Status routes_find(Routes *routes, const char *topic, bool may_wait, const Route **route,
                   Error *err)
{
    monitor_lock(&routes->monitor);
    Status status = find(routes, topic, route, err);
    monitor_unlock(&routes->monitor);
    if (status == STATUS_OK || err->kind != ERROR_UNAVAILABLE ||
        !(may_wait || routes->single_threaded))
        return status;
    routes_look_up(routes);
    monitor_lock(&routes->monitor);
    status = find(routes, topic, route, err);
    monitor_unlock(&routes->monitor);
    return status;
}

RoutedTopics routes_list(Routes *routes, Arena *arena)
{
    RoutedTopics topics = {0};
    monitor_lock(&routes->monitor);
    for (size_t i = 0; i < routes->open.count; i++) {
        const Route *route = routes->open.items[i];
        VECTOR_PUSH_IN(arena, &topics,
                       (LogTopic){arena_copy_text(arena, route->topic), route->partitions, 0});
    }
    monitor_unlock(&routes->monitor);
    return topics;
}

/* NULL if there is none. It stays where it is until whoever holds `asking` has answered for it. */
static const char *next_wanted(Routes *routes)
{
    const char *topic = NULL;
    monitor_lock(&routes->monitor);
    for (size_t i = 0; i < routes->dead_ends.count && topic == NULL; i++) {
        if (routes->dead_ends.items[i].asked_ms == 0)
            topic = routes->dead_ends.items[i].topic;
    }
    monitor_unlock(&routes->monitor);
    return topic;
}

static void open_route(Routes *routes, const LogTopic *topic, LogSizeLimit limit)
{
    monitor_lock(&routes->monitor);
    Route *route = ARENA_NEW(&routes->arena, Route);
    route->topic = arena_copy_text(&routes->arena, topic->name);
    route->partitions = routes->single_threaded ? 1 : topic->partitions;
    atomic_init(&route->limit, limit);
    name_index_add(&routes->arena, &routes->names, route->topic);
    VECTOR_PUSH_IN(&routes->arena, &routes->open, route);
    remove_dead_end(routes, find_dead_end(routes, route->topic));
    monitor_unlock(&routes->monitor);
}

static void close_route(Routes *routes, const char *topic, uint64_t creations)
{
    monitor_lock(&routes->monitor);
    DeadEnd *dead_end = find_dead_end(routes, topic);
    dead_end->asked_ms = clock_monotonic_ms();
    dead_end->creations = creations;
    monitor_unlock(&routes->monitor);
}

/* While the log is away, the tasks keep on asking. */
static bool look_up_wanted(Routes *routes)
{
    atomic_store(&routes->wanted, false);
    for (const char *name; (name = next_wanted(routes)) != NULL;) {
        uint64_t creations = log_topic_creations(routes->log);
        LogTopic topic;
        LogSizeLimit limit;
        Error err;
        if (log_describe_topic(routes->log, name, &topic, &err) == STATUS_OK &&
            log_topic_size_limit(routes->log, name, &limit, &err) == STATUS_OK) {
            if (limit.bytes < routes->batch_bytes)
                return false;
            open_route(routes, &topic, limit);
        } else if (err.kind != ERROR_UNAVAILABLE) {
            close_route(routes, name, creations);
        } else {
            LOG_DEBUG("%s", err.message);
            break;
        }
    }
    return true;
}

bool routes_look_up(Routes *routes)
{
    monitor_lock(&routes->asking);
    bool session_will_do = look_up_wanted(routes);
    monitor_unlock(&routes->asking);
    return session_will_do;
}

void routes_refresh_limits(Routes *routes)
{
    monitor_lock(&routes->asking);
    for (size_t i = 0; i < routes->open.count; i++) {
        Route *route = routes->open.items[i];
        LogSizeLimit limit;
        Error ignored;
        if (log_topic_size_limit(routes->log, route->topic, &limit, &ignored) == STATUS_OK)
            atomic_store(&route->limit, limit);
    }
    monitor_unlock(&routes->asking);
}

void routes_start_again(Routes *routes, size_t *batch_bytes)
{
    monitor_lock(&routes->monitor);
    for (size_t i = 0; i < routes->open.count; i++)
        want(routes, routes->open.items[i]->topic);
    arena_free(&routes->arena);
    routes->names = (NameIndex){0};
    memset(&routes->open, 0, sizeof routes->open);
    monitor_unlock(&routes->monitor);

    routes->batch_bytes = 0;
    routes_look_up(routes);
    for (size_t i = 0; i < routes->open.count; i++) {
        LogSizeLimit limit = atomic_load(&routes->open.items[i]->limit);
        if (limit.bytes < *batch_bytes)
            *batch_bytes = limit.bytes;
    }
    routes->batch_bytes = routes->single_threaded ? 0 : *batch_bytes;
}
