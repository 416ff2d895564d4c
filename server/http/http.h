/* http.h: what a transport and a handler know of each other. Neither side learns the other's
 * library or HTTP version.
 *
 * Threading: a handler is called on a thread that it may block, and on many threads at once. */
#pragma once

#include "base/buffer.h"
#include "base/thread.h"

/* Borrowed until the handler returns. */
typedef struct HttpRequest {
    const char *method;
    const char *path;   /* Decoded, and without the query string. */
    const char *accept; /* NULL if the header is missing. */
    Bytes body;
    Waker waker; /* For a stream that says HTTP_WAIT. It lasts until the stream is closed. */
} HttpRequest;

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
    const char *location;     /* Static text, or NULL. */
    Buffer body;
    HttpStream *stream; /* Follows `body`, if there is one. */
} HttpResponse;

typedef struct HttpHandler {
    void (*handle)(void *context, const HttpRequest *request, HttpResponse *response);
    void *context;
} HttpHandler;
