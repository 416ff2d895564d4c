#include "server/server.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/logging.h"
#include "server/http/http1.h"
#include "server/http/listener.h"
#include "server/http/routes.h"

struct Server {
    Listener listener;
    Engine *engine;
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
    TRY(engine_open(&(EngineOptions){.settings = settings}, &server->engine, err));
    if (http1_start(server->listener.socket, routes_handler(server->engine), &server->http1, err) ==
        STATUS_OK)
        return STATUS_OK;
    engine_begin_shutdown(server->engine);
    engine_close(server->engine);
    return STATUS_ERROR;
}

Status server_start(const Settings *settings, Server **started, Error *err)
{
    raise_descriptor_limit();
    /* The port comes first, so that a server that cannot have it starts no query. */
    Listener listener;
    TRY(listener_open(settings_text(settings, SETTING_LISTENERS), &listener, err));
    Server *server = MEMORY_NEW(Server);
    server->listener = listener;
    if (serve(server, settings, err) != STATUS_OK) {
        close(listener.socket);
        free(server);
        return STATUS_ERROR;
    }
    if (!listener.is_loopback)
        LOG_WARNING("weir has no authentication: anyone who can reach %s can run any statement",
                    listener.url);
    *started = server;
    return STATUS_OK;
}

const char *server_url(const Server *server)
{
    return server->listener.url;
}

void server_stop(Server *server)
{
    engine_begin_shutdown(server->engine);
    http1_stop(server->http1);
    engine_close(server->engine);
    free(server);
}
