/* client.h: posts requests to one server, one at a time, and hands over each reply as it arrives.
 *
 * Threading: one thread. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct Client Client;

/* Checks the URL, but does not connect. One with no scheme is HTTP. */
Status client_open(const char *url, Client **client, Error *err);
void client_close(Client *client);

/* For Basic authentication, in place of any in the URL. Both are copied. */
void client_set_user(Client *client, const char *user, const char *password);

/* Trusts the certificates in this PEM file, in place of the system's. */
void client_trust(Client *client, const char *ca_file);

/* The URL without any credentials, for messages. */
const char *client_name(const Client *client);

typedef struct Reply {
    long http_status; /* 0 until the headers have come. */
    Buffer body;      /* Grows as the reply arrives. The caller may consume it, and frees it. */
    bool complete;
} Reply;

/* Starts a request. The body and the zeroed *reply are borrowed until client_finish. */
void client_post(Client *client, const char *path, Bytes body, Reply *reply);

/* Takes in what has arrived. If that is nothing, it waits for no more than a moment. */
Status client_receive(Client *client, Error *err);

/* If the reply is not complete, this drops the connection, and so ends a push query. */
void client_finish(Client *client);
