/* http.h: what a transport and a handler know of each other. Neither side learns the other's
 * library or HTTP version.
 *
 * Threading: a handler is called on a thread that it may block, and on many threads at once. */
#pragma once

#include "base/buffer.h"
#include "base/thread.h"

typedef struct HttpField {
    const char *name;
    const char *value;
} HttpField;

typedef struct HttpFields {
    const HttpField *items;
    size_t count;
} HttpFields;

/* Borrowed until the handler returns. */
typedef struct HttpRequest {
    const char *method;
    const char *path;      /* Decoded, and without the query string. */
    HttpFields headers;    /* HTTP/2's ":authority" is here as "host". No value has a line break. */
    HttpFields parameters; /* The query string's, decoded. */
    bool is_secure;        /* It came over TLS. */
    Bytes body;
    Waker waker; /* For a stream that says HTTP_WAIT. It lasts until the stream is closed. */
} HttpRequest;

/* The first of that name, or NULL. A header's name may be in any case. */
const char *http_header(const HttpRequest *request, const char *name);
const char *http_parameter(const HttpRequest *request, const char *name);

typedef enum HttpFlow {
    HTTP_MORE,  /* Read again. */
    HTTP_WAIT,  /* Read again once the request's waker is called. */
    HTTP_END,   /* The body is complete. */
    HTTP_BREAK, /* Cut the reply short, so that the client cannot take it for complete. */
} HttpFlow;

/* A body that is produced as the client takes it. */
typedef struct HttpStream HttpStream;

struct HttpStream {
    /* Appends what is ready, which may be nothing, whatever it returns. */
    HttpFlow (*read)(HttpStream *stream, Buffer *out);
    /* Called once, when the body has ended or the client has gone. */
    void (*close)(HttpStream *stream);
};

/* Starts zeroed. The transport takes over the body and the stream. */
typedef struct HttpResponse {
    unsigned status;
    const char *content_type; /* Static text, or NULL. */
    Buffer headers;           /* Through http_add_header. */
    Buffer body;
    HttpStream *stream; /* Follows `body`, if there is one. */
} HttpResponse;

/* Copies both. The value must have no line break. */
void http_add_header(HttpResponse *response, const char *name, const char *value);
/* Start with *position at 0. False when there are no more. */
bool http_next_header(const HttpResponse *response, size_t *position, HttpField *header);
/* Closes the stream too, and leaves the response zeroed. */
void http_response_free(HttpResponse *response);

typedef struct HttpHandler {
    void (*handle)(void *context, const HttpRequest *request, HttpResponse *response);
    void *context;
} HttpHandler;
