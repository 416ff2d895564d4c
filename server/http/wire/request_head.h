/* request_head.h: gathers a request's method, target and headers, whichever HTTP version brings
 * them. Start with a zeroed head. Everything given is copied. */
#pragma once

#include "base/vector.h"
#include "server/http/http.h"

typedef VECTOR(HttpField) FieldVector;

typedef struct RequestHead {
    Arena arena;
    const char *method;
    const char *path;
    FieldVector headers;
    FieldVector parameters;
    size_t size_bytes;
    bool is_malformed;
} RequestHead;

void request_head_set_method(RequestHead *head, Bytes method);
/* A path or a whole URL, with its query string, as it was sent. */
void request_head_set_target(RequestHead *head, Bytes target);
void request_head_add_header(RequestHead *head, Bytes name, Bytes value);

/* A request with no body, which borrows from the head. */
HttpRequest request_head_view(const RequestHead *head);

void request_head_free(RequestHead *head);
