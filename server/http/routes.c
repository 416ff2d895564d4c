#include "server/http/routes.h"

#include "server/cluster/peer_call.h"
#include "server/http/reply.h"

typedef struct Route {
    const char *method;
    const char *pattern; /* A "*" stands for a whole segment, and a second for the rest. */
    void (*answer)(const Call *call);
    Access access;
    bool takes_upload;
    bool at_any_time; /* It is called even while the server is starting or stopping. */
} Route;

static const Route routes[] = {
    {"POST", "/query", route_query, ACCESS_READ},
    {"POST", "/query-stream", route_query_stream, ACCESS_READ},
    {"POST", "/close-query", route_close_query, ACCESS_READ},
    {"GET", "/ws/query", route_websocket_query, ACCESS_READ},
    {"POST", "/inserts-stream", route_inserts_stream, .takes_upload = true},
    {"POST", "/ksql", route_ksql, ACCESS_READ},
    {"POST", "/topics/*/records", route_append_records},
    {"GET", "/topics/*/records", route_read_records, ACCESS_READ},
    {"GET", "/tables/*/*", route_table_key, ACCESS_READ},
    {"GET", "/info", route_info, ACCESS_READ, .at_any_time = true},
    {"GET", "/healthcheck", route_health, ACCESS_OPEN, .at_any_time = true},
    {"GET", "/chc/live", route_live, ACCESS_OPEN, .at_any_time = true},
    {"GET", "/chc/ready", route_ready, ACCESS_OPEN, .at_any_time = true},
    {"GET", "/v1/metadata", route_metadata, ACCESS_OPEN, .at_any_time = true},
    {"GET", "/v1/metadata/id", route_metadata_id, ACCESS_OPEN, .at_any_time = true},
    {"GET", "/metrics", route_metrics, ACCESS_READ, .at_any_time = true},
    {"GET", "/status", route_command_statuses, ACCESS_READ},
    {"GET", "/status/*/*", route_command_status, ACCESS_READ},
    {"GET", "/is_valid_property/*", route_is_valid_property, ACCESS_READ},
    {"GET", "/clusterStatus", route_cluster_status, ACCESS_READ},
    {"POST", "/cluster/v1/pull", route_peer_pull, ACCESS_READ},
    {"POST", "/cluster/v1/flush", route_peer_flush},
    {"POST", "/ksql/terminate", route_terminate},
    {"GET", "/", route_root, ACCESS_READ, .at_any_time = true},
};

static bool path_matches(const char *pattern, const char *path, Bytes *name)
{
    const char *star = strchr(pattern, '*');
    if (star == NULL)
        return strcmp(pattern, path) == 0;
    size_t prefix_length = (size_t)(star - pattern);
    if (strncmp(pattern, path, prefix_length) != 0)
        return false;
    const char *segment = path + prefix_length;
    *name = (Bytes){segment, strcspn(segment, "/")};
    const char *after = segment + name->length;
    bool takes_rest = strcmp(star + 1, "/*") == 0;
    return name->length > 0 && (takes_rest ? after[0] == '/' : strcmp(star + 1, after) == 0);
}

static const Route *find_route(const HttpRequest *request, Bytes *name)
{
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++) {
        *name = BYTES_ABSENT;
        if (strcmp(route->method, request->method) == 0 &&
            path_matches(route->pattern, request->path, name))
            return route;
    }
    return NULL;
}

/* During a healthy start-up it waits briefly. If it returns false it has replied. */
static bool await_serving(const Call *call)
{
    if (engine_phase(call->engine) == ENGINE_SERVING)
        return true;
    Snapshot *snapshot;
    Error err;
    if (engine_snapshot(call->engine, &snapshot, &err) != STATUS_OK) {
        reply_not_serving(call, &err);
        return false;
    }
    snapshot_release(snapshot);
    return true;
}

/* If it returns false it has replied. */
static bool check_addressee(const Call *call)
{
    const char *addressee = http_header(call->request, PEER_HEADER);
    if (addressee == NULL || strcmp(addressee, engine_instance_id(call->engine)) == 0)
        return true;
    Error err;
    error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "a request for another server came to this one");
    error_fill_hint(&err, "Give each server a %s that leads to it alone.",
                    setting_name(SETTING_ADVERTISED_LISTENER));
    reply_error_as(call->response, CODE_MISDIRECTED, &err, BYTES_ABSENT);
    return false;
}

static Access access_of(const Route *route)
{
    return route != NULL ? route->access : ACCESS_READ;
}

static void handle(void *context, const HttpRequest *request, HttpResponse *response)
{
    const Api *api = context;
    Bytes name;
    const Route *route = find_route(request, &name);
    Arena arena = {0};
    Call call = {api->engine, request, response, arena_copy_bytes(&arena, name).data};
    if (route != NULL && name.length > 0 && name.data[name.length] == '/')
        call.rest = name.data + name.length + 1;
    if (gate_admit(api->gate, access_of(route), request, response, &arena, &call.admission)) {
        if (route == NULL)
            reply_no_route(response);
        else if (check_addressee(&call) && (route->at_any_time || await_serving(&call)))
            route->answer(&call);
    }
    arena_free(&arena);
}

static bool admit(void *context, const HttpRequest *request, HttpResponse *response)
{
    const Api *api = context;
    Bytes name;
    Arena arena = {0};
    Admission admission;
    bool is_admitted = gate_admit(api->gate, access_of(find_route(request, &name)), request,
                                  response, &arena, &admission);
    arena_free(&arena);
    if (is_admitted)
        http_response_free(response); /* The gate's headers are added again with the reply. */
    return is_admitted;
}

static bool takes_upload(const HttpRequest *request)
{
    Bytes name;
    const Route *route = find_route(request, &name);
    return route != NULL && route->takes_upload;
}

static bool is_from_peer(const HttpRequest *request)
{
    return http_header(request, PEER_HEADER) != NULL;
}

HttpHandler routes_handler(Api *api)
{
    return (HttpHandler){handle, admit, takes_upload, is_from_peer, api};
}
