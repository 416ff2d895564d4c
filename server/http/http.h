/* http.h: what a transport and a handler know of each other. Neither side learns the other's
 * library or HTTP version.
 *
 * Threading: a handler is called on a thread that it may block, and on many threads at once. So are
 * its streams and uploads, though each of those has one call at a time. */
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
    bool offers_websocket; /* It may be answered with HTTP_STATUS_WEBSOCKET. */
    Bytes body;
    Waker waker; /* For a stream that says HTTP_WAIT. It lasts until the stream is closed. */
} HttpRequest;

/* The first of that name, or NULL. A header's name may be in any case. */
const char *http_header(const HttpRequest *request, const char *name);
const char *http_parameter(const HttpRequest *request, const char *name);
/* Whether the header is a list, with commas, that has this word in any case. */
bool http_header_lists(const HttpRequest *request, const char *name, const char *word);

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
    /* Unless it is 0, a wait also ends at this time on the monotonic clock. */
    int64_t wake_ms;
};

enum {
    HTTP_STATUS_WEBSOCKET = 101
};

/* The stream of a reply with that status. Each line of the body is a text message. */
typedef struct HttpMessageStream {
    HttpStream base;
    /* Set before the stream ends. The reason lasts until it is closed. */
    uint16_t close_code;
    const char *close_reason;
} HttpMessageStream;

typedef enum HttpUploadState {
    HTTP_UPLOAD_MORE,
    HTTP_UPLOAD_LAST,
    /* The client can read no reply until its request ends, and no more of one can be kept. */
    HTTP_UPLOAD_OVERFLOW,
    /* The server holds too much of all its requests, and has dropped the rest of this one. */
    HTTP_UPLOAD_NO_ROOM,
} HttpUploadState;

/* For HTTP_UPLOAD_NO_ROOM, and any other request that is refused for that reason. */
void http_explain_no_room(Error *err);

/* Takes a request's body as it arrives, and replies as it goes. */
typedef struct HttpUpload HttpUpload;
typedef struct HttpResponse HttpResponse;

struct HttpUpload {
    /* Appends to the response's body. The reply starts once it has a status, after which only the
     * body may change. It ends with any state but HTTP_UPLOAD_MORE, or when this returns false. */
    bool (*receive)(HttpUpload *upload, Bytes piece, HttpUploadState state, HttpResponse *response);
    void (*close)(HttpUpload *upload);
    size_t kept_bytes; /* What it holds of the body between calls. */
};

/* Starts zeroed. The transport takes over the body, the stream and the upload. */
struct HttpResponse {
    unsigned status;
    const char *content_type; /* Static text, or NULL. */
    Buffer headers;           /* Through http_add_header. */
    Buffer body;
    HttpStream *stream;  /* Follows `body`, if there is one. */
    HttpUpload *upload;  /* In place of a stream, if the handler takes the request as an upload. */
    bool is_line_framed; /* Where the body goes in frames, each line needs its own. */
};

/* Copies both. The value must have no line break. */
void http_add_header(HttpResponse *response, const char *name, const char *value);
/* Start with *position at 0. False when there are no more. */
bool http_next_header(const HttpResponse *response, size_t *position, HttpField *header);
/* Closes the stream or upload too, and leaves the response zeroed. */
void http_response_free(HttpResponse *response);

typedef struct HttpHandler {
    void (*handle)(void *context, const HttpRequest *request, HttpResponse *response);
    /* Asked before much of a body is held for the request. If it says no, it has replied. */
    bool (*admit)(void *context, const HttpRequest *request, HttpResponse *response);
    /* Whether `handle` is to be called with no body, as soon as the head is in. It must not block.
     */
    bool (*takes_upload)(const HttpRequest *request);
    /* Whether another server waits for the reply. It must not block. */
    bool (*is_from_peer)(const HttpRequest *request);
    void *context;
} HttpHandler;
