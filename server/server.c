#include "server/server.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/logging.h"
#include "server/http/http1.h"
#include "server/http/listener.h"
#include "server/http/routes.h"

struct Server {
    Listener listener;
    Api api;
    Http1 *http1;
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
    TRY(engine_open(&(EngineOptions){.settings = settings}, &server->api.engine, err));
    if (http1_start(server->listener.socket, routes_handler(&server->api), &server->http1, err) ==
        STATUS_OK)
        return STATUS_OK;
    engine_begin_shutdown(server->api.engine);
    engine_close(server->api.engine);
    return STATUS_ERROR;
}

Status server_start(const Settings *settings, Server **started, Error *err)
{
    raise_descriptor_limit();
    Gate *gate;
    TRY(gate_open(settings, &gate, err));
    /* The port comes first, so that a server that cannot have it starts no query. */
    Listener listener;
    if (listener_open(settings_text(settings, SETTING_LISTENERS), &listener, err) != STATUS_OK) {
        gate_close(gate);
        return STATUS_ERROR;
    }
    Server *server = MEMORY_NEW(Server);
    server->listener = listener;
    server->api.gate = gate;
    if (serve(server, settings, err) != STATUS_OK) {
        close(listener.socket);
        gate_close(gate);
        free(server);
        return STATUS_ERROR;
    }
    bool is_secure = strncmp(listener.url, "https:", strlen("https:")) == 0;
    const char *warning = gate_warning(gate, listener.is_loopback, is_secure);
    if (warning != NULL)
        LOG_WARNING("%s is beyond loopback, and %s", listener.url, warning);
    *started = server;
    return STATUS_OK;
}

const char *server_url(const Server *server)
{
    return server->listener.url;
}

void server_stop(Server *server)
{
    engine_begin_shutdown(server->api.engine);
    http1_stop(server->http1);
    engine_close(server->api.engine);
    gate_close(server->api.gate);
    free(server);
}
