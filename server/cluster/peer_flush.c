#include "server/cluster/peer_flush.h"

#include "base/clock.h"
#include "base/logging.h"
#include "runtime/formats/json_document.h"
#include "runtime/lost_topic.h"
#include "server/document.h"
#include "server/entries.h"

enum {
    SLICE_MS = 1000,
    RETRY_PAUSE_MS = 100,
};

static void put_goal(json_object *document, const FlushGoal *goal)
{
    document_put_flag(document, "finished", goal->has_finished);
    json_object *ends = document_put_array(document, "ends");
    for (size_t i = 0; i < goal->ends.count; i++) {
        json_object *end = document_append_object(ends);
        document_put_text(end, "topic", goal->ends.items[i].topic);
        document_put_number(end, "partition", goal->ends.items[i].partition);
        document_put_number(end, "offset", goal->ends.items[i].offset);
    }
}

/* It borrows from the document. */
static Status read_goal(json_object *document, Arena *arena, FlushGoal *goal, Error *err)
{
    json_object *ends = json_object_object_get(document, "ends");
    if (!json_object_is_type(ends, json_type_array))
        return error_set(err, ERROR_REQUEST, "a flush between servers needs \"ends\"");
    *goal = (FlushGoal){.has_finished =
                            json_object_get_boolean(json_object_object_get(document, "finished"))};
    for (size_t i = 0; i < json_object_array_length(ends); i++) {
        json_object *end = json_object_array_get_idx(ends, i);
        const char *topic = json_document_text(end, "topic");
        if (topic == NULL)
            return error_set(err, ERROR_REQUEST, "each of \"ends\" needs a \"topic\"");
        VECTOR_PUSH_IN(arena, &goal->ends,
                       (LogPosition){topic,
                                     json_object_get_int(json_object_object_get(end, "partition")),
                                     json_object_get_int64(json_object_object_get(end, "offset"))});
    }
    return STATUS_OK;
}

static Status keep_unreached(FlushGoal *goal, json_object *answer, Error *err)
{
    Arena arena = {0};
    FlushGoal left;
    Status status = read_goal(answer, &arena, &left, err);
    if (status == STATUS_OK) {
        size_t kept = 0;
        for (size_t i = 0; i < goal->ends.count; i++) {
            LogPosition end = goal->ends.items[i];
            if (positions_find(left.ends.items, left.ends.count, end.topic, end.partition) != NULL)
                goal->ends.items[kept++] = end;
        }
        goal->ends.count = kept;
        goal->has_finished = left.has_finished;
    }
    arena_free(&arena);
    return status;
}

/* Any server first waits until it has applied the command. */
static PeerRequest new_request(const PeerFlush *flush)
{
    PeerRequest request = {FLUSH_PATH, document_object(), flush->credentials, SLICE_MS};
    document_put_number(request.body, "commandSequenceNumber", flush->sequence_number);
    return request;
}

static Status ask(const PeerFlush *flush, const Peer *peer, const char *query_id, FlushGoal *goal,
                  PeerFailure *failure)
{
    PeerRequest request = new_request(flush);
    document_put_text(request.body, "query", query_id);
    put_goal(request.body, goal);
    json_object *answer = NULL;
    Status status =
        peer_ask(cluster_dialer(flush->engine->cluster), peer, &request, &answer, failure);
    if (status == STATUS_OK)
        status = keep_unreached(goal, answer, &failure->error);
    json_object_put(answer);
    json_object_put(request.body);
    return status;
}

static Status flush_elsewhere(void *context, const char *query_id, FlushGoal *goal,
                              int64_t deadline_ms, Error *err)
{
    const PeerFlush *flush = context;
    Arena arena = {0};
    PeerList peers = cluster_current_peers(flush->engine->cluster, &arena);
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "no server reads it yet");
    for (size_t i = 0; i < peers.count && goal->ends.count > 0; i++) {
        PeerFailure failure;
        if (clock_monotonic_ms() < deadline_ms &&
            ask(flush, &peers.items[i], query_id, goal, &failure) != STATUS_OK)
            *err = failure.error;
    }
    arena_free(&arena);
    return goal->ends.count == 0 ? STATUS_OK : STATUS_ERROR;
}

void peer_flush_init(PeerFlush *flush, Engine *engine, const Snapshot *snapshot,
                     const Settings *settings)
{
    *flush = (PeerFlush){{flush_elsewhere, flush},
                         engine,
                         settings_credentials(settings),
                         snapshot->accepted_offset};
}

static Status insist(Dialer *dialer, const Peer *peer, const PeerRequest *request,
                     int64_t deadline_ms, Error *err)
{
    for (;;) {
        json_object *answer = NULL;
        PeerFailure failure;
        Status status = peer_ask(dialer, peer, request, &answer, &failure);
        json_object_put(answer);
        if (status != STATUS_OK && failure.is_down)
            LOG_WARNING("going on without another server: %s", failure.error.message);
        if (status == STATUS_OK || failure.is_down)
            return STATUS_OK;
        *err = failure.error;
        if (err->kind != ERROR_UNAVAILABLE || clock_monotonic_ms() >= deadline_ms)
            return STATUS_ERROR;
        clock_sleep_ms(RETRY_PAUSE_MS);
    }
}

/* Takes over the body. One server's failure does not excuse the rest. */
static Status insist_on_all(Cluster *cluster, PeerRequest request, int64_t deadline_ms, Error *err)
{
    Arena arena = {0};
    PeerList peers = cluster_peers(cluster, &arena);
    Status status = STATUS_OK;
    for (size_t i = 0; i < peers.count; i++) {
        Error failure;
        if (insist(cluster_dialer(cluster), &peers.items[i], &request, deadline_ms, &failure) !=
            STATUS_OK) {
            *err = failure;
            status = STATUS_ERROR;
        }
    }
    arena_free(&arena);
    json_object_put(request.body);
    return status;
}

Status peer_flush_command(const PeerFlush *flush, int64_t deadline_ms, Error *err)
{
    return insist_on_all(flush->engine->cluster, new_request(flush), deadline_ms, err);
}

Status peer_flush_own_tables(const PeerFlush *flush, int64_t deadline_ms, Error *err)
{
    PeerRequest request = new_request(flush);
    document_put_flag(request.body, "ownTables", true);
    return insist_on_all(flush->engine->cluster, request, deadline_ms, err);
}

Status peer_flush_lost_topic(const PeerFlush *flush, const char *query_id, const char *topic,
                             int64_t deadline_ms, Error *err)
{
    PeerRequest request = new_request(flush);
    document_put_text(request.body, "query", query_id);
    document_put_text(request.body, "lostTopic", topic);
    return insist_on_all(flush->engine->cluster, request, deadline_ms, err);
}

static Status await_query(Query *query, json_object *request, Arena *arena, FlushGoal *goal,
                          int64_t deadline_ms, Error *err)
{
    const char *lost_topic = json_document_text(request, "lostTopic");
    if (lost_topic != NULL)
        return lost_topic_await(query, lost_topic, deadline_ms, err);
    TRY(read_goal(request, arena, goal, err));
    return query_flush_share(query, goal, deadline_ms, err);
}

static Status find_query(Engine *engine, const char *id, RunningQuery **running, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Entry *entry;
    Status status = snapshot_require_query(snapshot, &(AstName){id}, &entry, err);
    *running = status == STATUS_OK ? queries_find(engine->queries, entry) : NULL;
    snapshot_release(snapshot);
    if (status == STATUS_OK && *running == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "query %s has not started", id);
    return status;
}

static Status await_request(Engine *engine, json_object *request, Arena *arena, FlushGoal *goal,
                            int64_t deadline_ms, Error *err)
{
    if (json_object_get_boolean(json_object_object_get(request, "ownTables")))
        return queries_flush(engine->queries, FLUSH_OWN_TABLES, NULL, deadline_ms, err);
    const char *id = json_document_text(request, "query");
    if (id == NULL)
        return STATUS_OK;
    RunningQuery *running;
    TRY(find_query(engine, id, &running, err));
    Status status =
        await_query(running_query_handle(running), request, arena, goal, deadline_ms, err);
    running_query_release(running);
    return status;
}

Status peer_flush_answer(Engine *engine, json_object *request, json_object **answer, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + SLICE_MS;
    json_object *command = json_object_object_get(request, "commandSequenceNumber");
    if (!json_object_is_type(command, json_type_int)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "this is not a request that weir has forwarded");
        return error_hint(err, "Send FLUSH to /ksql.");
    }
    TRY(engine_await_command(engine, json_object_get_int64(command), deadline_ms, err));
    Arena arena = {0};
    FlushGoal goal = {0};
    Status status = await_request(engine, request, &arena, &goal, deadline_ms, err);
    if (status == STATUS_OK) {
        *answer = document_object();
        put_goal(*answer, &goal);
    }
    arena_free(&arena);
    return status;
}
