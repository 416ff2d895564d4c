/* endpoint.h: the HTTP side of confluent.h: addresses, credentials, TLS, timeouts and failing over.
 * Threading: as there. */
#pragma once

#include "base/buffer.h"
#include "storage/registry/confluent.h"

typedef struct Endpoint Endpoint;

Status endpoint_open(const ConfluentOptions *options, Endpoint **endpoint, Error *err);
void endpoint_begin_shutdown(Endpoint *endpoint);
void endpoint_close(Endpoint *endpoint);

typedef struct EndpointRequest {
    const char *method;
    const char *path; /* Escaped, from its first slash. */
    const char *body; /* JSON, or NULL. */
} EndpointRequest;

typedef struct EndpointReply {
    const char *url; /* That was asked, without credentials. It lasts as long as the endpoint. */
    long http_status;
    Buffer body; /* The caller frees it, also after a failure. */
} EndpointReply;

/* Asks the URL that last answered, and then the others until one answers without a server error.
 * Fails, with ERROR_UNAVAILABLE, only if the last one gave no reply at all. */
Status endpoint_send(Endpoint *endpoint, const EndpointRequest *request, EndpointReply *reply,
                     Error *err);
