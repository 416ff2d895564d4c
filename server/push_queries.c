#include "server/push_queries.h"

#include <strings.h>

#include "base/clock.h"
#include "runtime/broadcast/listener.h"
#include "runtime/flush.h"

enum {
    /* There may be thousands, and their rows can wait in the broadcast's ring. */
    LISTENER_BUFFER_BYTES = 8 * 1024
};

/* Lives in its Result's arena. */
typedef struct PushQuery {
    PushQueries *owner;
    Result *result;
    const char *statement;
    Query *query; /* It has either this or a listener. */
    Listener *listener;
} PushQuery;

struct PushQueries {
    PushQueriesOptions options;
    Broadcasts *broadcasts;
    Monitor monitor;          /* Guards the rest. Take it before a Result's. */
    VECTOR(PushQuery *) open; /* Oldest first, until their Results are closed. */
    size_t print_count;
    bool stopping;
};

PushQueries *push_queries_new(const PushQueriesOptions *options)
{
    PushQueries *queries = MEMORY_NEW(PushQueries);
    queries->options = *options;
    queries->broadcasts = broadcasts_new(options->runtime);
    monitor_init(&queries->monitor);
    return queries;
}

void push_queries_free(PushQueries *queries)
{
    VECTOR_FREE(&queries->open);
    broadcasts_free(queries->broadcasts);
    monitor_destroy(&queries->monitor);
    free(queries);
}

static Status refuse_while_stopping(Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "the server is shutting down");
}

static void end_query(const PushQuery *push, const Error *failure)
{
    result_end(push->result, failure);
    if (push->query != NULL)
        query_request_stop(push->query);
}

void push_queries_begin_shutdown(PushQueries *queries)
{
    Error failure;
    (void)refuse_while_stopping(&failure);
    monitor_lock(&queries->monitor);
    queries->stopping = true;
    for (size_t i = 0; i < queries->open.count; i++)
        end_query(queries->open.items[i], &failure);
    monitor_unlock(&queries->monitor);
}

/* With no workers, the reader drives the query. */
static bool fill(Result *result)
{
    const PushQuery *push = result->source;
    Error err;
    if (push->owner->options.single_threaded &&
        query_flush(push->query, NULL, CLOCK_NEVER, &err) != STATUS_OK)
        result_end(result, &err);
    return false;
}

static void resume(Result *result)
{
    const PushQuery *push = result->source;
    if (push->query != NULL)
        query_resume_output(push->query);
    else
        listener_resume_output(push->listener);
}

static void free_query(void *context)
{
    const PushQuery *push = context;
    if (push->query != NULL)
        query_free(push->query);
    else
        listener_free(push->listener);
    result_free(push->result);
}

static void close_query(Result *result)
{
    PushQuery *push = result->source;
    PushQueries *queries = push->owner;
    monitor_lock(&queries->monitor);
    VECTOR_REMOVE(&queries->open, push);
    monitor_unlock(&queries->monitor);
    end_query(push, NULL);
    reaper_defer(queries->options.reaper, free_query, push);
}

static const ResultOps push_ops = {.fill = fill, .resume = resume, .close = close_query};

static bool never_congested(void *context)
{
    (void)context;
    return false;
}

/* Called with the lock held. A query that has reached its LIMIT does not count, so it must not keep
 * its thread and consumer for a client that never reads to the end. */
static size_t count_running(const PushQueries *queries)
{
    size_t count = queries->print_count;
    for (size_t i = 0; i < queries->open.count; i++) {
        const PushQuery *push = queries->open.items[i];
        if (!result_has_ended(push->result))
            count++;
        else if (push->query != NULL)
            query_request_stop(push->query);
    }
    return count;
}

/* Called with the lock held. */
static Status check_room(const PushQueries *queries, Error *err)
{
    if (queries->stopping)
        return refuse_while_stopping(err);
    if (count_running(queries) < queries->options.limit)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "this server has reached its limit of %zu push queries", queries->options.limit);
    return error_hint(err, "Close or TERMINATE one, end a PRINT, or raise ksql.max.push.queries.");
}

static Status start_feeding(PushQuery *push, const QueryOptions *options, Error *err)
{
    const PushQueries *queries = push->owner;
    Runtime *runtime = queries->options.runtime;
    if (queries->options.single_threaded || !listener_can_run(options))
        return query_start(runtime, options, &push->query, err);
    push->result->full_bytes = LISTENER_BUFFER_BYTES;
    return listener_start(runtime, queries->broadcasts, options, &push->listener, err);
}

Status push_queries_start(PushQueries *queries, Result *result, const QueryOptions *options,
                          const char *statement, Error *err)
{
    if (query_may_share_consumer(options))
        TRY(broadcasts_retire_outdated(queries->broadcasts, options, err));
    PushQuery *push = ARENA_NEW(&result->arena, PushQuery);
    *push = (PushQuery){queries, result, .statement = arena_copy_text(&result->arena, statement)};
    result->ops = &push_ops;
    result->source = push;
    QueryOptions feeding = *options;
    feeding.receiver = result_receiver(result);
    /* A lone thread cannot empty the buffer while it is driving the query. */
    if (queries->options.single_threaded)
        feeding.receiver.congested = never_congested;

    monitor_lock(&queries->monitor);
    Status status = check_room(queries, err);
    if (status == STATUS_OK)
        status = start_feeding(push, &feeding, err);
    if (status == STATUS_OK)
        VECTOR_PUSH(&queries->open, push);
    monitor_unlock(&queries->monitor);
    return status;
}

Status push_queries_take_place(PushQueries *queries, Error *err)
{
    monitor_lock(&queries->monitor);
    Status status = check_room(queries, err);
    queries->print_count += status == STATUS_OK;
    monitor_unlock(&queries->monitor);
    return status;
}

void push_queries_give_place_back(PushQueries *queries)
{
    monitor_lock(&queries->monitor);
    queries->print_count--;
    monitor_unlock(&queries->monitor);
}

/* Called with the lock held. */
static const PushQuery *find_running(const PushQueries *queries, const char *id)
{
    for (size_t i = 0; i < queries->open.count; i++) {
        const PushQuery *push = queries->open.items[i];
        if (strcasecmp(push->result->id, id) == 0 && !result_has_ended(push->result))
            return push;
    }
    return NULL;
}

bool push_queries_contain(PushQueries *queries, const char *id)
{
    monitor_lock(&queries->monitor);
    bool found = find_running(queries, id) != NULL;
    monitor_unlock(&queries->monitor);
    return found;
}

bool push_queries_end(PushQueries *queries, const char *id)
{
    monitor_lock(&queries->monitor);
    const PushQuery *push = find_running(queries, id);
    Error cut_short;
    error_fill(&cut_short, ERROR_STATEMENT, (Span){0},
               "the query was terminated before it had read all of its rows");
    if (push != NULL)
        end_query(push, push->result->summary_plan != NULL ? &cut_short : NULL);
    monitor_unlock(&queries->monitor);
    return push != NULL;
}

void push_queries_visit(PushQueries *queries, PushVisitor *visit, void *context)
{
    monitor_lock(&queries->monitor);
    for (size_t i = 0; i < queries->open.count; i++) {
        const PushQuery *push = queries->open.items[i];
        if (!result_has_ended(push->result))
            visit(context, push->result, push->statement);
    }
    monitor_unlock(&queries->monitor);
}
