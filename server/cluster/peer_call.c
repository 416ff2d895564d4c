#include "server/cluster/peer_call.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/thread.h"
#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "server/http/reply.h"

enum {
    MOST_IDLE_LINES = 32,
    CONNECTIONS_PER_LINE = 16,
    POLL_SLICE_MS = 100, /* How soon a shutdown is noticed. */
    /* A reply that has begun has found a live server, which may yet be slow. */
    STALL_TIMEOUT_FACTOR = 10,
    SILENCE_MEMORY_MS = 5000,
    HTTP_OK = 200,
};

/* One transfer at a time, with the connections that earlier ones left open. */
typedef struct Line {
    CURLM *multi;
    CURL *easy;
} Line;

typedef struct Silence {
    char *url;
    int64_t until_ms;
} Silence;

struct Dialer {
    DialerOptions options;
    atomic_bool stopping;
    Monitor monitor; /* Guards the rest. */
    VECTOR(Line) idle;
    VECTOR(Silence) silences;
};

struct PeerCall {
    Dialer *dialer;
    Line line;
    char *url;
    struct curl_slist *headers;
    Buffer received;
    size_t consumed;
    bool has_ended;
    CURLcode outcome;
    char cause[CURL_ERROR_SIZE];
};

Status dialer_open(const DialerOptions *options, Dialer **opened, Error *err)
{
    const char *path = options->authorities_path;
    if (path[0] != '\0' && access(path, R_OK) != 0)
        return error_set(err, ERROR_REQUEST, "cannot read %s, for TLS to the other servers: %s",
                         path, strerror(errno));
    CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return error_set(err, ERROR_INTERNAL, "cannot start libcurl: %s", curl_easy_strerror(code));
    *opened = MEMORY_NEW(Dialer);
    (*opened)->options = *options;
    monitor_init(&(*opened)->monitor);
    return STATUS_OK;
}

void dialer_begin_shutdown(Dialer *dialer)
{
    atomic_store(&dialer->stopping, true);
}

static void hang_up(Line line)
{
    curl_easy_cleanup(line.easy);
    CHECK(curl_multi_cleanup(line.multi) == CURLM_OK);
}

void dialer_close(Dialer *dialer)
{
    for (size_t i = 0; i < dialer->idle.count; i++)
        hang_up(dialer->idle.items[i]);
    for (size_t i = 0; i < dialer->silences.count; i++)
        free(dialer->silences.items[i].url);
    VECTOR_FREE(&dialer->idle);
    VECTOR_FREE(&dialer->silences);
    monitor_destroy(&dialer->monitor);
    free(dialer);
    curl_global_cleanup();
}

static Line take_line(Dialer *dialer)
{
    monitor_lock(&dialer->monitor);
    Line line = dialer->idle.count > 0 ? dialer->idle.items[--dialer->idle.count] : (Line){0};
    monitor_unlock(&dialer->monitor);
    if (line.multi != NULL)
        return line;
    line = (Line){curl_multi_init(), curl_easy_init()};
    CHECK(line.multi != NULL && line.easy != NULL);
    CHECK(curl_multi_setopt(line.multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_PER_LINE) ==
          CURLM_OK);
    return line;
}

static void return_line(Dialer *dialer, Line line)
{
    CHECK(curl_multi_remove_handle(line.multi, line.easy) == CURLM_OK);
    curl_easy_reset(line.easy);
    monitor_lock(&dialer->monitor);
    bool has_room = dialer->idle.count < MOST_IDLE_LINES;
    if (has_room)
        VECTOR_PUSH(&dialer->idle, line);
    monitor_unlock(&dialer->monitor);
    if (!has_room)
        hang_up(line);
}

static bool is_silent(Dialer *dialer, const char *url)
{
    int64_t now_ms = clock_monotonic_ms();
    bool found = false;
    size_t kept = 0;
    monitor_lock(&dialer->monitor);
    for (size_t i = 0; i < dialer->silences.count; i++) {
        Silence silence = dialer->silences.items[i];
        if (silence.until_ms <= now_ms) {
            free(silence.url);
            continue;
        }
        found |= strcmp(silence.url, url) == 0;
        dialer->silences.items[kept++] = silence;
    }
    dialer->silences.count = kept;
    monitor_unlock(&dialer->monitor);
    return found;
}

static void note_silence(Dialer *dialer, const char *url)
{
    monitor_lock(&dialer->monitor);
    VECTOR_PUSH(&dialer->silences,
                (Silence){memory_copy_text(url), clock_monotonic_ms() + SILENCE_MEMORY_MS});
    monitor_unlock(&dialer->monitor);
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    buffer_append(context, data, size * count);
    return size * count;
}

static void add_header(PeerCall *call, const char *name, const char *value)
{
    char *line = memory_format("%s: %s", name, value);
    call->headers = curl_slist_append(call->headers, line);
    CHECK(call->headers != NULL);
    free(line);
}

static CURLcode set_target(CURL *easy, const DialerOptions *options, const char *url)
{
    /* The credentials are for that server alone, whatever proxy the environment names. */
    CHECK(curl_easy_setopt(easy, CURLOPT_PROXY, "") == CURLE_OK);
    CHECK(curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) == CURLE_OK);
    CHECK(curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) == CURLE_OK);
    CURLcode code = curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    if (code == CURLE_OK && options->authorities_path[0] != '\0')
        code = curl_easy_setopt(easy, CURLOPT_CAINFO, options->authorities_path);
    if (code == CURLE_OK && options->authorities_path[0] != '\0')
        code = curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return code == CURLE_OK ? curl_easy_setopt(easy, CURLOPT_URL, url) : code;
}

static void dial(PeerCall *call, const Peer *peer, const PeerRequest *request)
{
    CURL *easy = call->line.easy;
    add_header(call, PEER_HEADER, peer->instance_id);
    add_header(call, "Expect", "");
    if (request->credentials != NULL)
        add_header(call, "Authorization", request->credentials);
    if (request->body != NULL) {
        add_header(call, "Content-Type", "application/json");
        CHECK(curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, document_print(request->body)) ==
              CURLE_OK);
    }
    CHECK(curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers) == CURLE_OK);
    CHECK(curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->cause) == CURLE_OK);
    CHECK(curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive) == CURLE_OK);
    CHECK(curl_easy_setopt(easy, CURLOPT_WRITEDATA, &call->received) == CURLE_OK);
    char *url = memory_format("%s%s", peer->url, request->path);
    call->outcome = set_target(easy, &call->dialer->options, url);
    call->has_ended = call->outcome != CURLE_OK;
    free(url);
    CHECK(curl_multi_add_handle(call->line.multi, easy) == CURLM_OK);
}

static CURLMcode advance(PeerCall *call)
{
    int running;
    CURLMcode code = curl_multi_perform(call->line.multi, &running);
    int queued;
    const CURLMsg *message = curl_multi_info_read(call->line.multi, &queued);
    if (message != NULL && message->msg == CURLMSG_DONE) {
        call->has_ended = true;
        call->outcome = message->data.result;
    }
    return code;
}

static Status cannot_reach(const char *url, const char *cause, Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "the server at %s does not answer: %s", url, cause);
}

/* Until more has been received, or the reply has ended well. */
static Status await_more(PeerCall *call, int64_t patience_ms, Error *err)
{
    size_t length = call->received.length;
    int64_t deadline_ms = clock_monotonic_ms() + patience_ms;
    while (!call->has_ended) {
        CURLMcode code = advance(call);
        if (call->received.length > length)
            return STATUS_OK;
        if (atomic_load(&call->dialer->stopping))
            return error_set(err, ERROR_UNAVAILABLE, "the server is shutting down");
        if (!call->has_ended && clock_monotonic_ms() >= deadline_ms) {
            note_silence(call->dialer, call->url);
            return cannot_reach(call->url, "the request timed out", err);
        }
        if (code == CURLM_OK && !call->has_ended)
            code = curl_multi_poll(call->line.multi, NULL, 0, POLL_SLICE_MS, NULL);
        if (code != CURLM_OK)
            return cannot_reach(call->url, curl_multi_strerror(code), err);
    }
    if (call->outcome == CURLE_OK)
        return STATUS_OK;
    return cannot_reach(
        call->url, call->cause[0] != '\0' ? call->cause : curl_easy_strerror(call->outcome), err);
}

Bytes peer_call_input(const PeerCall *call)
{
    return bytes_after(buffer_bytes(&call->received), call->consumed);
}

void peer_call_consume(PeerCall *call, size_t length)
{
    call->consumed += length;
}

Status peer_call_await(PeerCall *call, bool *ended, Error *err)
{
    Bytes unread = peer_call_input(call);
    if (call->consumed > 0)
        memmove(call->received.data, unread.data, unread.length);
    call->received.length = unread.length;
    call->consumed = 0;
    TRY(await_more(call, call->dialer->options.timeout_ms * STALL_TIMEOUT_FACTOR, err));
    *ended = call->received.length == unread.length;
    return STATUS_OK;
}

static Status read_document(PeerCall *call, json_object **document, Error *err)
{
    *document = NULL;
    for (bool ended = false; !ended;)
        TRY(peer_call_await(call, &ended, err));
    Bytes text = peer_call_input(call);
    if (text.length == 0 || json_document_parse(text, document, err) == STATUS_OK)
        return STATUS_OK;
    return error_set(err, ERROR_UNAVAILABLE, "the reply from %s is not JSON", call->url);
}

static Status explain_refusal(PeerCall *call, long status, PeerFailure *failure)
{
    Error *err = &failure->error;
    json_object *document;
    read_document(call, &document, err); /* Without it there is still the status to tell. */
    const char *message = json_document_text(document, "message");
    int code =
        message != NULL ? json_object_get_int(json_object_object_get(document, "error_code")) : 0;
    bool is_denied = code == CODE_UNAUTHENTICATED || code == CODE_FORBIDDEN;
    failure->is_down =
        code == CODE_STARTING || code == CODE_SHUTTING_DOWN || code == CODE_MISDIRECTED;
    error_fill(err, is_denied ? ERROR_FORBIDDEN : ERROR_UNAVAILABLE, (Span){0},
               "the server at %s answered %ld: %s", call->url, status,
               message != NULL ? message : "it gave no reason");
    if (code == CODE_UNAUTHENTICATED)
        error_fill_hint(err, "Give every server the same password file.");
    json_object_put(document);
    return STATUS_ERROR;
}

static Status await_reply(PeerCall *call, const PeerRequest *request, PeerFailure *failure)
{
    TRY(await_more(call, call->dialer->options.timeout_ms + request->work_ms, &failure->error));
    long status;
    CHECK(curl_easy_getinfo(call->line.easy, CURLINFO_RESPONSE_CODE, &status) == CURLE_OK);
    return status == HTTP_OK ? STATUS_OK : explain_refusal(call, status, failure);
}

Status peer_call_open(Dialer *dialer, const Peer *peer, const PeerRequest *request,
                      PeerCall **opened, PeerFailure *failure)
{
    failure->is_down = true;
    if (dialer->options.insists_on_tls && strncmp(peer->url, "https://", strlen("https://")) != 0)
        return cannot_reach(peer->url, "this server has TLS, and forwards nothing without it",
                            &failure->error);
    if (is_silent(dialer, peer->url))
        return cannot_reach(peer->url, "a request has just timed out", &failure->error);
    PeerCall *call = MEMORY_NEW(PeerCall);
    call->dialer = dialer;
    call->line = take_line(dialer);
    call->url = memory_copy_text(peer->url);
    dial(call, peer, request);
    if (await_reply(call, request, failure) != STATUS_OK) {
        peer_call_close(call);
        return STATUS_ERROR;
    }
    *opened = call;
    return STATUS_OK;
}

void peer_call_close(PeerCall *call)
{
    return_line(call->dialer, call->line);
    curl_slist_free_all(call->headers);
    buffer_free(&call->received);
    free(call->url);
    free(call);
}

Status peer_ask(Dialer *dialer, const Peer *peer, const PeerRequest *request, json_object **answer,
                PeerFailure *failure)
{
    PeerCall *call;
    TRY(peer_call_open(dialer, peer, request, &call, failure));
    Status status = read_document(call, answer, &failure->error);
    peer_call_close(call);
    return status;
}
