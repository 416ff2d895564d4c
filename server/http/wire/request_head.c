#include "server/http/wire/request_head.h"

#include <microhttpd.h>

static char *copy(RequestHead *head, Bytes bytes)
{
    char *text = arena_allocate(&head->arena, bytes.length + 1);
    memcpy(text, bytes.data, bytes.length);
    text[bytes.length] = '\0';
    head->size_bytes += bytes.length;
    return text;
}

/* In place. An escaped NUL would cut the text short, so that it named something else. */
static const char *unescape(RequestHead *head, char *text)
{
    size_t length = MHD_http_unescape(text);
    head->is_malformed |= length != strlen(text);
    return text;
}

static void add_parameters(RequestHead *head, char *query)
{
    for (char *plus = query; (plus = strchr(plus, '+')) != NULL;)
        *plus = ' ';
    for (char *value; (value = strsep(&query, "&")) != NULL;) {
        if (value[0] == '\0')
            continue;
        const char *name = unescape(head, strsep(&value, "="));
        HttpField parameter = {name, value != NULL ? unescape(head, value) : ""};
        VECTOR_PUSH_IN(&head->arena, &head->parameters, parameter);
    }
}

void request_head_set_method(RequestHead *head, Bytes method)
{
    head->method = copy(head, method);
}

void request_head_set_target(RequestHead *head, Bytes target)
{
    char *query = copy(head, target);
    char *path = strsep(&query, "?");
    char *authority = path[0] != '/' ? strstr(path, "://") : NULL;
    if (authority != NULL)
        path = strchr(authority + strlen("://"), '/');
    head->path = path != NULL ? unescape(head, path) : "/";
    if (query != NULL)
        add_parameters(head, query);
}

void request_head_add_header(RequestHead *head, Bytes name, Bytes value)
{
    HttpField header = {copy(head, name), copy(head, value)};
    head->size_bytes += strlen(": \r\n");
    head->is_malformed |= strcspn(header.value, "\r\n") != value.length;
    VECTOR_PUSH_IN(&head->arena, &head->headers, header);
}

HttpRequest request_head_view(const RequestHead *head)
{
    return (HttpRequest){
        .method = head->method != NULL ? head->method : "",
        .path = head->path != NULL ? head->path : "",
        .headers = {head->headers.items, head->headers.count},
        .parameters = {head->parameters.items, head->parameters.count},
        .body = bytes_of(""),
    };
}

void request_head_free(RequestHead *head)
{
    arena_free(&head->arena);
    *head = (RequestHead){0};
}
