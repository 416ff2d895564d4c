/* peer_call.h: an HTTP request to another server, over connections that are kept for the next.
 *
 * Each names the server that it is meant for in PEER_HEADER. A server passes on no request that has
 * that header, so forwarding cannot loop.
 *
 * Threading: a Dialer on any thread; a PeerCall on one at a time. Calls block. */
#pragma once

#include <json-c/json.h>

#include "base/buffer.h"
#include "server/cluster/roster.h"

#define PEER_HEADER "Weir-For"

typedef struct Dialer Dialer;
typedef struct PeerCall PeerCall;

typedef struct DialerOptions {
    const char *authorities_path; /* Borrowed; empty for the system's. */
    bool insists_on_tls;
    int64_t timeout_ms; /* For a reply to begin. */
} DialerOptions;

Status dialer_open(const DialerOptions *options, Dialer **opened, Error *err);

/* Calls that wait, and all later ones, fail. */
void dialer_begin_shutdown(Dialer *dialer);
void dialer_close(Dialer *dialer);

typedef struct PeerRequest {
    const char *path;
    json_object *body;       /* NULL for a GET. */
    const char *credentials; /* An Authorization header, or NULL. */
    int64_t work_ms;         /* How much longer than usual the reply may take. */
} PeerRequest;

typedef struct PeerFailure {
    Error error;  /* It names the server. */
    bool is_down; /* No answer came from that server, or it is starting or stopping. */
} PeerFailure;

/* Returns once a reply with status 200 has begun. A server that let a request time out is taken to
 * be down for a few seconds, so that not every request has to wait for it. */
Status peer_call_open(Dialer *dialer, const Peer *peer, const PeerRequest *request,
                      PeerCall **opened, PeerFailure *failure);

/* What has arrived and is not yet consumed. Borrowed until the next call. */
Bytes peer_call_input(const PeerCall *call);
void peer_call_consume(PeerCall *call, size_t length);

/* Waits for more input. Sets *ended instead if the reply is over. */
Status peer_call_await(PeerCall *call, bool *ended, Error *err);

void peer_call_close(PeerCall *call);

/* A whole call whose reply is JSON or empty. Release *answer with json_object_put. */
Status peer_ask(Dialer *dialer, const Peer *peer, const PeerRequest *request, json_object **answer,
                PeerFailure *failure);
