/* websocket.h: sends a reply as WebSocket messages, through wslay. What the client says is read
 * only for its pings and its goodbye. Threading: on the loop. */
#pragma once

#include "server/http/wire/channel.h"
#include "server/http/wire/exchange.h"

/* Whether the request is a handshake. If so, appends its Sec-WebSocket-Accept to `proof`. */
bool websocket_check_offer(const HttpRequest *request, Buffer *proof);

/* Takes over the channel, of which `received` has been read already, and the exchange, whose reply
 * has an HttpMessageStream. */
void websocket_serve(Site *site, Channel *channel, Bytes received, Exchange *exchange);
