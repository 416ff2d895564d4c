#include "storage/registry/endpoint.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/check.h"

enum {
    LARGEST_REPLY_BYTES = 16 * 1024 * 1024,
    FIRST_SERVER_ERROR = 500,
};

typedef struct Address {
    const char *url;  /* Without credentials or a last slash. */
    const char *user; /* NULL for no authentication. */
    const char *password;
} Address;

struct Endpoint {
    Arena arena;
    ConfluentOptions options;
    VECTOR(Address) addresses;
    struct curl_slist *headers;
    atomic_size_t preferred;
    atomic_bool stopping;
};

/* NULL if the URL has no such part. */
static const char *url_part(CURLU *url, CURLUPart which, unsigned flags, Arena *arena)
{
    char *part;
    if (curl_url_get(url, which, &part, flags) != CURLUE_OK)
        return NULL;
    const char *copy = arena_copy_text(arena, part);
    curl_free(part);
    return copy;
}

/* The text may hold a password, so it is not quoted. */
static Status read_address(CURLU *url, const char *text, Arena *arena, Address *address, Error *err)
{
    const char *scheme = curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK
                             ? url_part(url, CURLUPART_SCHEME, 0, arena)
                             : NULL;
    if (scheme == NULL || (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) ||
        strpbrk(text, "?#") != NULL) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "a URL of the schema registry is not valid");
        return error_hint(err, "Write it as in https://registry.example.com:8081.");
    }
    address->user = url_part(url, CURLUPART_USER, CURLU_URLDECODE, arena);
    address->password = url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE, arena);
    CHECK(curl_url_set(url, CURLUPART_USER, NULL, 0) == CURLUE_OK);
    CHECK(curl_url_set(url, CURLUPART_PASSWORD, NULL, 0) == CURLUE_OK);
    const char *bare = url_part(url, CURLUPART_URL, 0, arena);
    CHECK(bare != NULL);
    size_t length = strlen(bare);
    address->url = arena_copy_bytes(arena, (Bytes){bare, length - (bare[length - 1] == '/')}).data;
    return STATUS_OK;
}

static Status add_address(Endpoint *endpoint, Bytes text, const char *user_info, Error *err)
{
    Arena *arena = &endpoint->arena;
    CURLU *url = curl_url();
    CHECK(url != NULL);
    Address address;
    Status status = read_address(url, arena_copy_bytes(arena, text).data, arena, &address, err);
    curl_url_cleanup(url);
    TRY(status);
    if (user_info[0] != '\0') {
        size_t user_length = strcspn(user_info, ":");
        if (user_info[user_length] == '\0')
            return error_set(err, ERROR_REQUEST,
                             "the schema registry's user info is not of the form user:password");
        address.user = arena_copy_bytes(arena, (Bytes){user_info, user_length}).data;
        address.password = arena_copy_text(arena, user_info + user_length + 1);
    }
    VECTOR_PUSH_IN(arena, &endpoint->addresses, address);
    return STATUS_OK;
}

static Status check_readable(const char *path, Error *err)
{
    if (path[0] == '\0' || access(path, R_OK) == 0)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "cannot read %s, for the schema registry's TLS: %s", path,
                     strerror(errno));
}

static Status take_options(Endpoint *endpoint, const ConfluentOptions *options, Error *err)
{
    static const char separators[] = ", ";
    const char *rest = options->urls + strspn(options->urls, separators);
    do {
        size_t length = strcspn(rest, separators);
        TRY(add_address(endpoint, (Bytes){rest, length}, options->user_info, err));
        rest += length + strspn(rest + length, separators);
    } while (*rest != '\0');
    Arena *arena = &endpoint->arena;
    endpoint->options = (ConfluentOptions){
        .authorities_path = arena_copy_text(arena, options->authorities_path),
        .keystore_path = arena_copy_text(arena, options->keystore_path),
        .keystore_is_pkcs12 = options->keystore_is_pkcs12,
        .key_password = arena_copy_text(arena, options->key_password),
        .checks_host_name = options->checks_host_name,
        .connect_timeout_ms = options->connect_timeout_ms,
        .timeout_ms = options->timeout_ms,
    };
    TRY(check_readable(options->authorities_path, err));
    return check_readable(options->keystore_path, err);
}

Status endpoint_open(const ConfluentOptions *options, Endpoint **endpoint, Error *err)
{
    static const char *const headers[] = {
        "Accept: application/vnd.schemaregistry.v1+json, application/json",
        "Content-Type: application/vnd.schemaregistry.v1+json",
        "Expect:",
    };
    CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return error_set(err, ERROR_INTERNAL, "cannot start libcurl: %s", curl_easy_strerror(code));
    Endpoint *opened = MEMORY_NEW(Endpoint);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        opened->headers = curl_slist_append(opened->headers, headers[i]);
        CHECK(opened->headers != NULL);
    }
    if (take_options(opened, options, err) != STATUS_OK) {
        endpoint_close(opened);
        return STATUS_ERROR;
    }
    *endpoint = opened;
    return STATUS_OK;
}

void endpoint_begin_shutdown(Endpoint *endpoint)
{
    atomic_store(&endpoint->stopping, true);
}

void endpoint_close(Endpoint *endpoint)
{
    curl_slist_free_all(endpoint->headers);
    arena_free(&endpoint->arena);
    free(endpoint);
    curl_global_cleanup();
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    Buffer *body = context;
    if (size * count > LARGEST_REPLY_BYTES - body->length)
        return 0;
    buffer_append(body, data, size * count);
    return size * count;
}

/* libcurl calls this about once a second at the least. */
static int should_abort(void *context, curl_off_t to_receive, curl_off_t received,
                        curl_off_t to_send, curl_off_t sent)
{
    (void)to_receive;
    (void)received;
    (void)to_send;
    (void)sent;
    return atomic_load(&((Endpoint *)context)->stopping);
}

/* Returns from the calling function if libcurl refuses the option, as a build without TLS may. */
#define TRY_OPTION(easy, option, value)                           \
    do {                                                          \
        CURLcode refusal = curl_easy_setopt(easy, option, value); \
        if (refusal != CURLE_OK)                                  \
            return refusal;                                       \
    } while (0)

static CURLcode set_security(CURL *easy, const ConfluentOptions *options, const Address *address)
{
    if (address->user != NULL) {
        TRY_OPTION(easy, CURLOPT_USERNAME, address->user);
        TRY_OPTION(easy, CURLOPT_PASSWORD, address->password != NULL ? address->password : "");
    }
    if (options->authorities_path[0] != '\0') {
        TRY_OPTION(easy, CURLOPT_CAINFO, options->authorities_path);
        TRY_OPTION(easy, CURLOPT_CAPATH, NULL);
    }
    if (options->keystore_path[0] != '\0') {
        TRY_OPTION(easy, CURLOPT_SSLCERT, options->keystore_path);
        TRY_OPTION(easy, CURLOPT_SSLCERTTYPE, options->keystore_is_pkcs12 ? "P12" : "PEM");
        TRY_OPTION(easy, CURLOPT_KEYPASSWD, options->key_password);
    }
    return curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, options->checks_host_name ? 2L : 0L);
}

static CURLcode set_limits(CURL *easy, Endpoint *endpoint)
{
    TRY_OPTION(easy, CURLOPT_NOSIGNAL, 1L);
    TRY_OPTION(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)endpoint->options.connect_timeout_ms);
    TRY_OPTION(easy, CURLOPT_TIMEOUT_MS, (long)endpoint->options.timeout_ms);
    TRY_OPTION(easy, CURLOPT_XFERINFOFUNCTION, should_abort);
    TRY_OPTION(easy, CURLOPT_XFERINFODATA, endpoint);
    return curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
}

static CURLcode set_request(CURL *easy, const Endpoint *endpoint, const EndpointRequest *request,
                            Buffer *reply_body)
{
    TRY_OPTION(easy, CURLOPT_CUSTOMREQUEST, request->method);
    TRY_OPTION(easy, CURLOPT_HTTPHEADER, endpoint->headers);
    if (request->body != NULL)
        TRY_OPTION(easy, CURLOPT_POSTFIELDS, request->body);
    TRY_OPTION(easy, CURLOPT_WRITEFUNCTION, receive);
    return curl_easy_setopt(easy, CURLOPT_WRITEDATA, reply_body);
}

static Status send_to(Endpoint *endpoint, const Address *address, const EndpointRequest *request,
                      EndpointReply *reply, Error *err)
{
    reply->url = address->url;
    reply->body.length = 0;
    char failure[CURL_ERROR_SIZE] = "";
    char *url = memory_format("%s%s", address->url, request->path);
    CURL *easy = curl_easy_init();
    CHECK(easy != NULL);
    CHECK(curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, failure) == CURLE_OK);
    CURLcode code = curl_easy_setopt(easy, CURLOPT_URL, url);
    if (code == CURLE_OK)
        code = set_security(easy, &endpoint->options, address);
    if (code == CURLE_OK)
        code = set_limits(easy, endpoint);
    if (code == CURLE_OK)
        code = set_request(easy, endpoint, request, &reply->body);
    if (code == CURLE_OK)
        code = curl_easy_perform(easy);
    if (code == CURLE_OK)
        code = curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply->http_status);
    curl_easy_cleanup(easy);
    free(url);
    if (code == CURLE_OK)
        return STATUS_OK;
    const char *cause = failure[0] != '\0' ? failure : curl_easy_strerror(code);
    return error_set(err, ERROR_UNAVAILABLE, "cannot reach the schema registry at %s: %s",
                     address->url, code == CURLE_WRITE_ERROR ? "its reply is too long" : cause);
}

Status endpoint_send(Endpoint *endpoint, const EndpointRequest *request, EndpointReply *reply,
                     Error *err)
{
    *reply = (EndpointReply){0};
    size_t count = endpoint->addresses.count;
    size_t first = atomic_load(&endpoint->preferred);
    Status status = STATUS_ERROR;
    for (size_t i = 0; i < count; i++) {
        if (atomic_load(&endpoint->stopping))
            return error_set(err, ERROR_UNAVAILABLE, "the server is shutting down");
        size_t index = (first + i) % count;
        status = send_to(endpoint, &endpoint->addresses.items[index], request, reply, err);
        if (status == STATUS_OK && reply->http_status < FIRST_SERVER_ERROR) {
            atomic_store(&endpoint->preferred, index);
            break;
        }
    }
    return status;
}
