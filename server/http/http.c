#include "server/http/http.h"

#include <strings.h>

#include "base/check.h"

const char *http_header(const HttpRequest *request, const char *name)
{
    for (size_t i = 0; i < request->headers.count; i++) {
        if (strcasecmp(request->headers.items[i].name, name) == 0)
            return request->headers.items[i].value;
    }
    return NULL;
}

const char *http_parameter(const HttpRequest *request, const char *name)
{
    for (size_t i = 0; i < request->parameters.count; i++) {
        if (strcmp(request->parameters.items[i].name, name) == 0)
            return request->parameters.items[i].value;
    }
    return NULL;
}

bool http_header_lists(const HttpRequest *request, const char *name, const char *word)
{
    for (const char *item = http_header(request, name); item != NULL && *item != '\0';) {
        item += strspn(item, ", \t");
        size_t length = strcspn(item, ", \t");
        if (length == strlen(word) && strncasecmp(item, word, length) == 0)
            return true;
        item += length;
    }
    return false;
}

void http_add_header(HttpResponse *response, const char *name, const char *value)
{
    CHECK(strpbrk(value, "\r\n") == NULL);
    buffer_append(&response->headers, name, strlen(name) + 1);
    buffer_append(&response->headers, value, strlen(value) + 1);
}

bool http_next_header(const HttpResponse *response, size_t *position, HttpField *header)
{
    if (*position == response->headers.length)
        return false;
    header->name = response->headers.data + *position;
    header->value = header->name + strlen(header->name) + 1;
    *position = (size_t)(header->value - response->headers.data) + strlen(header->value) + 1;
    return true;
}

void http_response_free(HttpResponse *response)
{
    if (response->stream != NULL)
        response->stream->close(response->stream);
    if (response->upload != NULL)
        response->upload->close(response->upload);
    buffer_free(&response->headers);
    buffer_free(&response->body);
    *response = (HttpResponse){0};
}

void http_explain_no_room(Error *err)
{
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "the server holds too much of other requests");
    error_fill_hint(err, "Try again, or raise weir.http.max.buffered.bytes.");
}
