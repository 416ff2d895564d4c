#include "cli/client/client.h"

#include <curl/curl.h>

#include "base/check.h"
#include "base/clock.h"
#include "cli/client/answer.h"
#include "cli/terminal/signals.h"

enum {
    HTTP_UNAUTHORIZED = 401,
    CONNECT_TIMEOUT_MS = 10000,
    POLL_TIMEOUT_MS = 100, /* The longest that a Ctrl-C goes unnoticed. */
};

struct Client {
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    char *url; /* With no slash at the end, as is `name`. */
    char *name;
    Reply *reply;
    char failure[CURL_ERROR_SIZE];
};

/* An option that libcurl knows can fail only for lack of memory. */
#define SET_OPTION(client, option, value) \
    CHECK(curl_easy_setopt((client)->easy, option, value) == CURLE_OK)

/* NULL if the URL has no such part. The caller frees it. */
static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    if (curl_url_get(url, which, &part, 0) != CURLUE_OK)
        return NULL;
    char *copy = memory_copy_text(part);
    curl_free(part);
    return copy;
}

static bool url_part_starts(CURLU *url, CURLUPart which, const char *prefix, size_t length)
{
    char *part = url_part(url, which);
    bool starts = part != NULL && strncmp(part, prefix, length) == 0;
    free(part);
    return starts;
}

static bool url_part_is(CURLU *url, CURLUPart which, const char *text)
{
    return url_part_starts(url, which, text, strlen(text) + 1);
}

static char *url_base(CURLU *url)
{
    char *text = url_part(url, CURLUPART_URL);
    CHECK(text != NULL);
    for (size_t length = strlen(text); text[length - 1] == '/'; length--)
        text[length - 1] = '\0';
    return text;
}

static Status parse_url(CURLU *url, const char *text, Error *err)
{
    char *full = memory_format("%s%s", strstr(text, "://") != NULL ? "" : "http://", text);
    CURLUcode code = curl_url_set(url, CURLUPART_URL, full, 0);
    free(full);
    if (code != CURLUE_OK ||
        !(url_part_is(url, CURLUPART_SCHEME, "http") ||
          url_part_is(url, CURLUPART_SCHEME, "https")) ||
        url_part_starts(url, CURLUPART_QUERY, "", 0) ||
        url_part_starts(url, CURLUPART_FRAGMENT, "", 0)) {
        const char *after_password = strrchr(text, '@');
        error_fill(err, ERROR_REQUEST, (Span){0}, "'%s' is not the URL of a server",
                   after_password != NULL ? after_password + 1 : text);
        return error_hint(err, "Write it as http://HOST:PORT.");
    }
    return STATUS_OK;
}

static bool is_loopback(CURLU *url)
{
    return url_part_is(url, CURLUPART_HOST, "localhost") ||
           url_part_is(url, CURLUPART_HOST, "127.0.0.1") ||
           url_part_is(url, CURLUPART_HOST, "[::1]");
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    Client *client = context;
    buffer_append(&client->reply->body, data, size * count);
    return size * count;
}

static Client *new_client(CURLU *url)
{
    static const char *const headers[] = {
        "Content-Type: application/json",
        "Accept: application/vnd.ksql.v1+json", /* The one framing that carries tombstones. */
        "Expect:",
    };
    Client *client = MEMORY_NEW(Client);
    client->url = url_base(url);
    CHECK(curl_url_set(url, CURLUPART_USER, NULL, 0) == CURLUE_OK);
    CHECK(curl_url_set(url, CURLUPART_PASSWORD, NULL, 0) == CURLUE_OK);
    client->name = url_base(url);
    client->multi = curl_multi_init();
    client->easy = curl_easy_init();
    CHECK(client->multi != NULL && client->easy != NULL);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        client->headers = curl_slist_append(client->headers, headers[i]);
        CHECK(client->headers != NULL);
    }
    SET_OPTION(client, CURLOPT_HTTPHEADER, client->headers);
    SET_OPTION(client, CURLOPT_WRITEFUNCTION, take_body);
    SET_OPTION(client, CURLOPT_WRITEDATA, client);
    SET_OPTION(client, CURLOPT_ERRORBUFFER, client->failure);
    SET_OPTION(client, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    SET_OPTION(client, CURLOPT_TCP_KEEPALIVE, 1L); /* An idle push query is silent. */
    SET_OPTION(client, CURLOPT_NOSIGNAL, 1L);
    if (is_loopback(url)) /* A proxy would reach its own machine. */
        SET_OPTION(client, CURLOPT_PROXY, "");
    return client;
}

Status client_open(const char *url, Client **client, Error *err)
{
    CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return error_set(err, ERROR_INTERNAL, "cannot start libcurl: %s", curl_easy_strerror(code));
    CURLU *parsed = curl_url();
    CHECK(parsed != NULL);
    Status status = parse_url(parsed, url, err);
    if (status == STATUS_OK)
        *client = new_client(parsed);
    else
        curl_global_cleanup();
    curl_url_cleanup(parsed);
    return status;
}

void client_close(Client *client)
{
    curl_easy_cleanup(client->easy);
    CHECK(curl_multi_cleanup(client->multi) == CURLM_OK);
    curl_slist_free_all(client->headers);
    free(client->url);
    free(client->name);
    free(client);
    curl_global_cleanup();
}

void client_set_credentials(Client *client, const ClientCredentials *credentials)
{
    if (credentials->user != NULL) {
        SET_OPTION(client, CURLOPT_USERNAME, credentials->user);
        SET_OPTION(client, CURLOPT_PASSWORD, credentials->password);
    } else if (credentials->token != NULL && credentials->token[0] != '\0') {
        SET_OPTION(client, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        SET_OPTION(client, CURLOPT_XOAUTH2_BEARER, credentials->token);
    } else {
        return;
    }
    free(client->url);
    client->url = memory_copy_text(client->name);
}

void client_set_tls(Client *client, const ClientTls *tls)
{
    if (tls->authorities_path != NULL) {
        SET_OPTION(client, CURLOPT_CAINFO, tls->authorities_path);
        SET_OPTION(client, CURLOPT_CAPATH, (char *)NULL);
    }
    if (tls->keystore_path != NULL) {
        SET_OPTION(client, CURLOPT_SSLCERT, tls->keystore_path);
        SET_OPTION(client, CURLOPT_SSLCERTTYPE, tls->keystore_is_pkcs12 ? "P12" : "PEM");
        SET_OPTION(client, CURLOPT_KEYPASSWD,
                   tls->keystore_is_pkcs12 ? tls->keystore_password : tls->key_password);
    }
    SET_OPTION(client, CURLOPT_SSL_VERIFYHOST, tls->skips_host_name ? 0L : 2L);
    SET_OPTION(client, CURLOPT_SSL_ENABLE_ALPN, tls->skips_alpn ? 0L : 1L);
}

const char *client_name(const Client *client)
{
    return client->name;
}

void client_start(Client *client, const char *path, Bytes body, Reply *reply)
{
    char *url = memory_format("%s%s", client->url, path);
    SET_OPTION(client, CURLOPT_URL, url);
    free(url);
    SET_OPTION(client, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.length);
    SET_OPTION(client, CURLOPT_POSTFIELDS, body.data);
    if (body.data == NULL)
        SET_OPTION(client, CURLOPT_HTTPGET, 1L);
    client->reply = reply;
    client->failure[0] = '\0';
    CHECK(curl_multi_add_handle(client->multi, client->easy) == CURLM_OK);
}

static Status explain_failure(const Client *client, CURLcode code, Error *err)
{
    const char *cause = client->failure[0] != '\0' ? client->failure : curl_easy_strerror(code);
    if (code == CURLE_COULDNT_CONNECT) {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "cannot connect to %s", client->name);
        return error_hint(err,
                          "Start a server with `weir server`, or give the URL of one that runs.");
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "cannot trust %s: %s", client->name, cause);
        return error_hint(err, "Name the authority that signed its certificate with --ca-file.");
    }
    if (code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2_STREAM || code == CURLE_GOT_NOTHING ||
        code == CURLE_RECV_ERROR)
        return error_set(err, ERROR_UNAVAILABLE, "lost the connection to %s: %s", client->name,
                         cause);
    return error_set(err, ERROR_UNAVAILABLE, "the request to %s failed: %s", client->name, cause);
}

Status client_receive(Client *client, Error *err)
{
    int running = 0;
    CURLMcode code = curl_multi_poll(client->multi, NULL, 0, POLL_TIMEOUT_MS, NULL);
    if (code == CURLM_OK)
        code = curl_multi_perform(client->multi, &running);
    if (code != CURLM_OK)
        return error_set(err, ERROR_INTERNAL, "libcurl failed: %s", curl_multi_strerror(code));
    CHECK(curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &client->reply->http_status) ==
          CURLE_OK);
    if (running > 0)
        return STATUS_OK;
    int queued = 0;
    const CURLMsg *message = curl_multi_info_read(client->multi, &queued);
    CHECK(message != NULL && message->msg == CURLMSG_DONE);
    if (message->data.result != CURLE_OK)
        return explain_failure(client, message->data.result, err);
    client->reply->complete = true;
    return STATUS_OK;
}

void client_finish(Client *client)
{
    CHECK(curl_multi_remove_handle(client->multi, client->easy) == CURLM_OK);
    client->reply = NULL;
}

Status client_exchange(Client *client, const char *path, Bytes body, int64_t deadline_ms,
                       Reply *reply, Error *err)
{
    client_start(client, path, body, reply);
    Status status = STATUS_OK;
    while (status == STATUS_OK && !reply->complete) {
        if (signals_interrupted())
            status =
                error_set(err, ERROR_UNAVAILABLE, "interrupted; the request may still take effect");
        else if (clock_monotonic_ms() >= deadline_ms)
            status = error_set(err, ERROR_UNAVAILABLE, "%s did not answer in time", client->name);
        else
            status = client_receive(client, err);
    }
    client_finish(client);
    return status;
}

Status client_explain_reply(const Client *client, const Reply *reply, Error *err)
{
    json_object *document = NULL;
    if (json_document_parse(buffer_bytes(&reply->body), &document, err) == STATUS_OK &&
        answer_member(document, "message") != NULL) {
        answer_error(answer_text(document, "message"), err);
    } else {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "unexpected reply from %s, HTTP %ld: %s",
                   client->name, reply->http_status, utf8_excerpt(buffer_bytes(&reply->body)).text);
        error_fill_hint(err, "Is that the address of a weir server?");
    }
    json_object_put(document);
    if (reply->http_status != HTTP_UNAUTHORIZED)
        return STATUS_ERROR;
    err->kind = ERROR_FORBIDDEN;
    return error_hint(err, "Sign in with --user.");
}

Status client_ask(Client *client, const char *path, Bytes body, int64_t deadline_ms,
                  json_object **answer, Error *err)
{
    Reply reply = {0};
    *answer = NULL;
    Status status = client_exchange(client, path, body, deadline_ms, &reply, err);
    if (status == STATUS_OK &&
        (reply.http_status != CLIENT_HTTP_OK ||
         json_document_parse(buffer_bytes(&reply.body), answer, err) != STATUS_OK))
        status = client_explain_reply(client, &reply, err);
    buffer_free(&reply.body);
    return status;
}

Status client_ask_sql(Client *client, const char *sql, int64_t deadline_ms, json_object **entities,
                      Error *err)
{
    json_object *text = json_object_new_string(sql);
    CHECK(text != NULL);
    Buffer request = {0};
    buffer_append_text(&request, "{\"ksql\":");
    json_document_print(&request, text);
    buffer_append_text(&request, "}");
    json_object_put(text);
    Status status = client_ask(client, "/ksql", buffer_bytes(&request), deadline_ms, entities, err);
    buffer_free(&request);
    return status;
}
