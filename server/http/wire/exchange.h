/* exchange.h: one request and its reply, between a protocol and the handler. It holds the request
 * to the site's limits, runs the handler and its stream as jobs, and asks a stream for more only
 * when the protocol has taken what there is.
 *
 * Threading: on the loop. */
#pragma once

#include "server/http/wire/request_head.h"
#include "server/http/wire/site.h"

typedef struct Exchange Exchange;

/* Neither is called from within a function below, and neither may release the exchange. */
typedef struct ExchangeOwner {
    void (*advanced)(void *context); /* There may be a reply, more output, or room for more body. */
    void (*expired)(void *context);  /* The client is too slow, and is to be cut off. */
    void *context;
    bool is_duplex; /* It can send the reply while the request's body arrives. */
} ExchangeOwner;

Exchange *exchange_new(Site *site, ExchangeOwner owner);
/* For a connection that changes its protocol. */
void exchange_set_owner(Exchange *exchange, ExchangeOwner owner);
/* At any stage. What the handler has open is closed in the background. */
void exchange_release(Exchange *exchange);

/* Has every waiting stream of the site read again. */
void exchange_wake_all(Site *site);

/* The request. Any of these steps may refuse it, and there is a reply at once. */

/* To be filled before exchange_begin, and emptied once the handler has seen it. */
RequestHead *exchange_head(Exchange *exchange);
void exchange_begin(Exchange *exchange, bool offers_websocket);
void exchange_receive(Exchange *exchange, Bytes piece);
void exchange_end_request(Exchange *exchange);
/* False while the handler is behind with an upload, and the client should be held back. */
bool exchange_wants_body(const Exchange *exchange);

/* The reply */

/* NULL until the status and the headers are known. Its body is not for the owner. */
const HttpResponse *exchange_reply(const Exchange *exchange);
/* Borrowed until the next exchange_consume or, unless the body has ended, the next turn. */
Bytes exchange_output(const Exchange *exchange);
void exchange_consume(Exchange *exchange, size_t length);
/* What follows the output: HTTP_WAIT, HTTP_END or HTTP_BREAK. */
HttpFlow exchange_flow(const Exchange *exchange);
