/* client.h: sends requests to one server, one at a time, and hands over each reply as it arrives.
 * The connection is kept between requests.
 *
 * Threading: one thread. */
#pragma once

#include <json-c/json.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    CLIENT_HTTP_OK = 200
};

typedef struct Client Client;

/* Checks the URL, but does not connect. One with no scheme is HTTP. */
Status client_open(const char *url, Client **client, Error *err);
void client_close(Client *client);

/* A user and a password, or a token, or all NULL. */
typedef struct ClientCredentials {
    const char *user;
    const char *password;
    const char *token;
} ClientCredentials;

/* They are copied, and take the place of any in the URL. */
void client_set_credentials(Client *client, const ClientCredentials *credentials);

/* Each text may be NULL. */
typedef struct ClientTls {
    const char *authorities_path; /* PEM certificates to trust, in place of the system's. */
    const char *keystore_path;    /* The client's own certificate and key. */
    const char *keystore_password;
    const char *key_password;
    bool keystore_is_pkcs12;
    bool skips_host_name;
    bool skips_alpn;
} ClientTls;

/* The texts are copied. */
void client_set_tls(Client *client, const ClientTls *tls);

/* The URL without any credentials, for messages. */
const char *client_name(const Client *client);

typedef struct Reply {
    long http_status; /* 0 until the headers have come. */
    Buffer body;      /* Grows as the reply arrives. The caller may consume it, and frees it. */
    bool complete;
} Reply;

/* Starts a request: a POST, or a GET if the body is absent. The path must be URL-encoded. The body
 * and the zeroed *reply are borrowed until client_finish. */
void client_start(Client *client, const char *path, Bytes body, Reply *reply);

/* Takes in what has arrived. If that is nothing, it waits for no more than a moment. */
Status client_receive(Client *client, Error *err);

/* If the reply is not complete, this drops the connection, and so ends a push query. */
void client_finish(Client *client);

/* The three above in one. It fails if the whole reply has not come by `deadline_ms`, on the
 * monotonic clock (CLOCK_NEVER for none), or when signals_interrupted. Any HTTP status succeeds. */
Status client_exchange(Client *client, const char *path, Bytes body, int64_t deadline_ms,
                       Reply *reply, Error *err);

/* Fills the error from a complete reply that is not the one hoped for. Always STATUS_ERROR. */
Status client_explain_reply(const Client *client, const Reply *reply, Error *err);

/* An exchange that succeeds only with HTTP 200 and JSON. Release *answer with json_object_put. */
Status client_ask(Client *client, const char *path, Bytes body, int64_t deadline_ms,
                  json_object **answer, Error *err);

/* Asks /ksql for one statement's entities, with no properties or variables. */
Status client_ask_sql(Client *client, const char *sql, int64_t deadline_ms, json_object **entities,
                      Error *err);
