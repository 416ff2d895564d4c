#include "server/cluster/peer_queries.h"

#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "server/entries.h"

enum {
    DESCRIBING_MS = 3000 /* For a server to ask Kafka about its tasks' offsets. */
};

static json_object *member(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static bool has_text(json_object *object, const char *name, const char *text)
{
    const char *found = json_document_text(object, name);
    return found != NULL && strcmp(found, text) == 0;
}

/* The queries of an entity, whichever of the three it is. Release it with json_object_put. */
static json_object *list_queries(json_object *entity)
{
    json_object *lone = member(entity, "queryDescription");
    json_object *list = member(entity, "queries");
    if (lone == NULL)
        return json_object_get(list != NULL ? list : member(entity, "queryDescriptions"));
    list = document_array();
    document_append(list, json_object_get(lone));
    return list;
}

static json_object *list_answered(const PeerAnswer *answer)
{
    if (length_of(answer->document) == 0)
        return NULL;
    return list_queries(json_object_array_get_idx(answer->document, 0));
}

static json_object *find_query(json_object *list, const char *id)
{
    for (size_t i = 0; i < length_of(list); i++) {
        if (has_text(json_object_array_get_idx(list, i), "id", id))
            return json_object_array_get_idx(list, i);
    }
    return NULL;
}

static void add_number(json_object *object, const char *name, int64_t added)
{
    document_put_number(object, name, json_object_get_int64(member(object, name)) + added);
}

static void append_all(json_object *own, json_object *other, const char *name)
{
    json_object *added = member(other, name);
    for (size_t i = 0; member(own, name) != NULL && i < length_of(added); i++)
        document_append(member(own, name), json_object_get(json_object_array_get_idx(added, i)));
}

/* A summary counts servers by state, and a description names them. */
static void add_state(json_object *query, const Peer *peer, const char *state)
{
    if (member(query, "statusCount") != NULL)
        add_number(member(query, "statusCount"), state, 1);
    else
        document_put_text(member(query, "ksqlHostQueryStatus"), peer_host(peer), state);
    if (strcmp(state, "ERROR") == 0)
        document_put_text(query, "state", state);
    else if (has_text(query, "state", "FINISHED") && strcmp(state, "FINISHED") != 0)
        document_put_text(query, "state", "RUNNING");
}

static const char *own_state(json_object *query, const Peer *peer)
{
    json_object *counts = member(query, "statusCount");
    if (!json_object_is_type(counts, json_type_object))
        return json_document_text(member(query, "ksqlHostQueryStatus"), peer_host(peer));
    struct json_object_iterator first = json_object_iter_begin(counts);
    return json_object_object_length(counts) > 0 ? json_object_iter_peek_name(&first) : NULL;
}

static void add_recovery(json_object *own, json_object *other, const Peer *peer, Arena *arena)
{
    const char *error = json_document_text(other, "error");
    if (error != NULL && member(own, "error") == NULL)
        document_put_text(own, "error", arena_format(arena, "on %s: %s", peer_host(peer), error));
    json_object *restoring = member(other, "restoring");
    if (restoring == NULL)
        return;
    if (member(own, "restoring") == NULL)
        document_put_object(own, "restoring");
    add_number(member(own, "restoring"), "replayed",
               json_object_get_int64(member(restoring, "replayed")));
    add_number(member(own, "restoring"), "total",
               json_object_get_int64(member(restoring, "total")));
}

static void merge_answer(json_object *queries, const PeerAnswer *answer, Arena *arena)
{
    json_object *others = list_answered(answer);
    for (size_t i = 0; i < length_of(queries); i++) {
        json_object *own = json_object_array_get_idx(queries, i);
        if (!has_text(own, "queryType", "PERSISTENT"))
            continue;
        json_object *other = find_query(others, json_document_text(own, "id"));
        const char *state = own_state(other, &answer->peer);
        add_state(own, &answer->peer, state != NULL ? state : "UNRESPONSIVE");
        add_recovery(own, other, &answer->peer, arena);
        append_all(own, other, "queryErrors");
        append_all(own, other, "tasksMetadata");
    }
    for (size_t i = 0; i < length_of(others); i++) {
        json_object *other = json_object_array_get_idx(others, i);
        if (has_text(other, "queryType", "PUSH"))
            document_append(queries, json_object_get(other));
    }
    json_object_put(others);
}

/* Takes over the body. */
static PeerAnswers ask_all(Engine *engine, const Settings *settings, PeerRequest request,
                           Arena *arena)
{
    PeerAnswers answers = cluster_ask_all(engine->cluster, settings, request, arena);
    json_object_put(request.body);
    return answers;
}

static PeerRequest statement_request(const char *sql)
{
    PeerRequest request = {.path = "/ksql", .body = document_object()};
    document_put_text(request.body, "ksql", sql);
    return request;
}

void peer_queries_merge(Engine *engine, const Snapshot *snapshot, const Settings *settings,
                        const char *sql, json_object *entity)
{
    PeerRequest request = statement_request(sql);
    document_put_number(request.body, "commandSequenceNumber", snapshot->accepted_offset);
    request.work_ms = member(entity, "queries") != NULL ? 0 : DESCRIBING_MS;
    Arena arena = {0};
    PeerAnswers answers = ask_all(engine, settings, request, &arena);
    json_object *queries = list_queries(entity);
    for (size_t i = 0; i < answers.count; i++) {
        const PeerAnswer *answer = &answers.items[i];
        merge_answer(queries, answer, &arena);
        if (!answer->has_answered)
            document_put_text(document_append_object(member(entity, "warnings")), "message",
                              error_line(&answer->failure.error).text);
    }
    json_object_put(queries);
    peer_answers_free(answers);
    arena_free(&arena);
}

static bool others_have_finished(Engine *engine, const Settings *settings, const char *query_id)
{
    Arena arena = {0};
    PeerAnswers answers = ask_all(engine, settings, statement_request("SHOW QUERIES;"), &arena);
    bool have_finished = answers.count > 0;
    for (size_t i = 0; i < answers.count; i++) {
        json_object *queries = list_answered(&answers.items[i]);
        have_finished &= has_text(find_query(queries, query_id), "state", "FINISHED");
        json_object_put(queries);
    }
    peer_answers_free(answers);
    arena_free(&arena);
    return have_finished;
}

bool peer_queries_have_finished(Engine *engine, const Settings *settings, const Entry *batch)
{
    RunningQuery *running = queries_find(engine->queries, batch);
    if (running == NULL)
        return false;
    Arena arena = {0};
    QueryStatus status;
    query_status(running_query_handle(running), &arena, &status);
    arena_free(&arena);
    running_query_release(running);
    return status.finished &&
           (!status.is_shared || others_have_finished(engine, settings, entry_query_id(batch)));
}

Status peer_queries_end(Engine *engine, const Settings *settings, const char *query_id, Error *err)
{
    PeerRequest request = {.path = "/close-query", .body = document_object()};
    document_put_text(request.body, "queryId", query_id);
    Arena arena = {0};
    PeerAnswers answers = ask_all(engine, settings, request, &arena);
    error_fill(err, ERROR_NOT_FOUND, (Span){0}, "no push query with the id %s is running",
               query_id);
    bool has_ended = false;
    for (size_t i = 0; i < answers.count; i++) {
        const PeerAnswer *answer = &answers.items[i];
        has_ended |= answer->has_answered;
        if (!answer->has_answered && answer->failure.error.kind == ERROR_FORBIDDEN)
            *err = answer->failure.error;
    }
    peer_answers_free(answers);
    arena_free(&arena);
    return has_ended ? STATUS_OK : STATUS_ERROR;
}
