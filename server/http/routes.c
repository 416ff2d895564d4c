#include "server/http/routes.h"

#include "server/http/reply.h"

typedef struct Route {
    const char *method;
    const char *pattern; /* One "*" may stand for a whole segment. */
    void (*answer)(const Call *call);
} Route;

static const Route routes[] = {
    {"POST", "/query", route_query},
    {"POST", "/query-stream", route_query_stream},
    {"POST", "/close-query", route_close_query},
    {"POST", "/ksql", route_ksql},
    {"POST", "/topics/*/records", route_append_records},
    {"GET", "/topics/*/records", route_read_records},
    {"GET", "/info", route_info},
    {"GET", "/healthcheck", route_health},
    {"GET", "/", route_root},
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
    return name->length > 0 && strcmp(star + 1, segment + name->length) == 0;
}

static void handle(void *engine, const HttpRequest *request, HttpResponse *response)
{
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++) {
        Bytes name = BYTES_ABSENT;
        if (strcmp(route->method, request->method) != 0 ||
            !path_matches(route->pattern, request->path, &name))
            continue;
        Arena arena = {0};
        route->answer(&(Call){engine, request, response, arena_copy_bytes(&arena, name).data});
        arena_free(&arena);
        return;
    }
    reply_no_route(response);
}

HttpHandler routes_handler(Engine *engine)
{
    return (HttpHandler){handle, engine};
}
