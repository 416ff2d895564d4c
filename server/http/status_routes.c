/* status_routes.c: who the server is and how it is doing. */
#include "runtime/formats/client_json.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

/* ksqlDB's clients refuse a server by its version, so this is the ksqlDB release that weir follows.
 */
#define KSQL_VERSION "8.5.0"

void route_root(const Call *call)
{
    call->response->status = 307;
    http_add_header(call->response, "Location", "/info");
}

void route_info(const Call *call)
{
    Error err;
    if (engine_check_ready(call->engine, &err) != STATUS_OK) {
        reply_error(call->response, &err);
        return;
    }
    bool following = engine_check_commands(call->engine, &err) == STATUS_OK;
    const char *service_id = settings_text(engine_settings(call->engine), SETTING_SERVICE_ID);
    Buffer *body = reply_json(call->response);
    buffer_append_text(body, "{\"KsqlServerInfo\":{\"version\":\"" KSQL_VERSION "\",");
    buffer_append_text(body, "\"kafkaClusterId\":");
    client_json_string(body, bytes_of(engine_cluster_id(call->engine)));
    buffer_append_text(body, ",\"ksqlServiceId\":");
    client_json_string(body, bytes_of(service_id));
    buffer_append_format(body, ",\"serverStatus\":\"%s\"}}", following ? "RUNNING" : "DEGRADED");
}

static const char *json_boolean(bool truth)
{
    return truth ? "true" : "false";
}

void route_health(const Call *call)
{
    Error err;
    bool ready = engine_check_ready(call->engine, &err) == STATUS_OK;
    bool log_answers = ready && engine_check_log(call->engine, &err) == STATUS_OK;
    bool following = engine_check_commands(call->engine, &err) == STATUS_OK;
    buffer_append_format(reply_json(call->response),
                         "{\"isHealthy\":%s,\"details\":{\"metastore\":{\"isHealthy\":%s},"
                         "\"kafka\":{\"isHealthy\":%s},\"commandRunner\":{\"isHealthy\":%s}},"
                         "\"serverState\":\"%s\"}",
                         json_boolean(log_answers && following), json_boolean(ready),
                         json_boolean(log_answers), json_boolean(following),
                         ready ? "READY" : "INITIALIZING");
}
