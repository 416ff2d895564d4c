#include "server/server.h"

#include <sys/resource.h>

#include "base/logging.h"
#include "server/http/listener.h"
#include "server/http/routes.h"
#include "server/http/wire/transport.h"

struct Server {
    Listener listener;
    Api api;
    Transport *transport;
};

/* Every Kafka client, store and connection takes several descriptors, and the usual soft limit is
 * only there for programs that call select. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        LOG_WARNING("cannot raise the limit on open files");
}

static Status serve(Server *server, const Settings *settings, Error *err)
{
    TRY(gate_open(settings, &server->api.gate, err));
    /* The port comes before the engine, so that a server that cannot have it starts no query. */
    TRY(listener_open(settings_text(settings, SETTING_LISTENERS), &server->listener, err));
    TRY(transport_open(&server->listener, settings, &server->transport, err));
    TRY(engine_open(&(EngineOptions){settings, server->listener.public_url}, &server->api.engine,
                    err));
    return transport_serve(server->transport, routes_handler(&server->api), err);
}

Status server_start(const Settings *settings, Server **started, Error *err)
{
    raise_descriptor_limit();
    Server *server = MEMORY_NEW(Server);
    if (serve(server, settings, err) != STATUS_OK) {
        server_stop(server);
        return STATUS_ERROR;
    }
    const Listener *listener = &server->listener;
    const char *warning =
        gate_warning(server->api.gate, listener->is_loopback, listener->is_secure);
    if (warning != NULL)
        LOG_WARNING("%s is beyond loopback, and %s", listener->url, warning);
    *started = server;
    return STATUS_OK;
}

Status server_run_queries_file(Server *server, Bytes sql, Error *err)
{
    return engine_run_queries_file(server->api.engine, sql, err);
}

const char *server_url(const Server *server)
{
    return server->listener.url;
}

void server_stop(Server *server)
{
    if (server->api.engine != NULL)
        engine_begin_shutdown(server->api.engine);
    if (server->transport != NULL)
        transport_close(server->transport);
    if (server->api.engine != NULL)
        engine_close(server->api.engine);
    if (server->api.gate != NULL)
        gate_close(server->api.gate);
    free(server);
}
