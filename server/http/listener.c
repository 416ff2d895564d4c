#include "server/http/listener.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/text_number.h"

#define PLAIN_SCHEME "http://"
#define SECURE_SCHEME "https://"

static const char *scheme_of(const Listener *listener)
{
    return listener->is_secure ? SECURE_SCHEME : PLAIN_SCHEME;
}

static Status split_address(const char *address, const char *scheme, Arena *arena,
                            const char **host, const char **port, Error *err)
{
    const char *start = address;
    if (strncmp(start, scheme, strlen(scheme)) == 0)
        start += strlen(scheme);
    size_t length = strlen(start);
    if (length > 0 && start[length - 1] == '/')
        start = arena_copy_bytes(arena, (Bytes){start, length - 1}).data;
    const char *colon = strrchr(start, ':');
    int64_t number;
    if (colon == NULL || colon == start || strpbrk(start, "/,") != NULL ||
        !text_integer_parse(bytes_of(colon + 1), 0, UINT16_MAX, &number)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "cannot listen on '%s'", address);
        return error_hint(err, "Give one address, such as 127.0.0.1:8088 or https://0.0.0.0:8443.");
    }
    Bytes name = {start, (size_t)(colon - start)};
    if (name.data[0] == '[' && colon[-1] == ']')
        name = (Bytes){name.data + 1, name.length - 2};
    *host = arena_copy_bytes(arena, name).data;
    *port = colon + 1;
    return STATUS_OK;
}

/* Returns the socket, or -1 with errno set. */
static int listen_on(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    int enabled = 1;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled) == 0 &&
        bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int failure = errno;
    close(descriptor);
    errno = failure;
    return -1;
}

static void name_publicly(Listener *listener, const char *given, const char *bound,
                          const char *port)
{
    char machine[HOST_NAME_MAX + 1] = "";
    bool is_wildcard = strcmp(bound, "0.0.0.0") == 0 || strcmp(bound, "::") == 0;
    const char *host = is_wildcard && gethostname(machine, HOST_NAME_MAX) == 0 ? machine : given;
    bool is_ipv6 = strchr(host, ':') != NULL;
    snprintf(listener->public_url, sizeof listener->public_url, "%s%s%s%s:%s", scheme_of(listener),
             is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", port);
}

static Status describe(Listener *listener, const char *given_host, Error *err)
{
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    char host[64];
    char port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &length) != 0 ||
        getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        close(listener->socket);
        return error_set(err, ERROR_INTERNAL, "cannot tell which address was bound");
    }
    bool is_ipv6 = bound.ss_family == AF_INET6;
    snprintf(listener->url, sizeof listener->url, "%s%s%s%s:%s", scheme_of(listener),
             is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", port);
    name_publicly(listener, given_host, host, port);
    listener->is_loopback = strncmp(host, "127.", strlen("127.")) == 0 || strcmp(host, "::1") == 0;
    return STATUS_OK;
}

static Status bind_address(const char *host, const char *port, Listener *listener, Error *err)
{
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int lookup = getaddrinfo(host, port, &wanted, &found);
    if (lookup != 0)
        return error_set(err, ERROR_REQUEST, "cannot listen on %s:%s: %s", host, port,
                         gai_strerror(lookup));
    int failure = 0;
    listener->socket = -1;
    /* A name may have addresses of a family that this machine lacks, but one in use is final. */
    for (const struct addrinfo *address = found;
         address != NULL && listener->socket < 0 && failure != EADDRINUSE;
         address = address->ai_next) {
        listener->socket = listen_on(address);
        failure = errno;
    }
    freeaddrinfo(found);
    if (listener->socket >= 0)
        return describe(listener, host, err);
    if (failure != EADDRINUSE)
        return error_set(err, ERROR_REQUEST, "cannot listen on %s:%s: %s", host, port,
                         strerror(failure));
    error_fill(err, ERROR_EXISTS, (Span){0}, "cannot listen on %s:%s: the port is already in use",
               host, port);
    return error_hint(err, "Stop the program that has it, or choose another with --listen.");
}

Status listener_open(const char *address, Listener *listener, Error *err)
{
    Arena arena = {0};
    const char *host;
    const char *port;
    listener->is_secure = strncmp(address, SECURE_SCHEME, strlen(SECURE_SCHEME)) == 0;
    Status status = split_address(address, scheme_of(listener), &arena, &host, &port, err);
    if (status == STATUS_OK)
        status = bind_address(host, port, listener, err);
    arena_free(&arena);
    return status;
}
