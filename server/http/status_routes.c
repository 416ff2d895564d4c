/* status_routes.c: who the server is and how it is doing. */
#include "runtime/formats/client_json.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/monitoring/metrics.h"

/* ksqlDB's clients refuse a server by its version, so this is the ksqlDB release that weir follows.
 */
#define KSQL_VERSION "8.5.0"

void reply_not_serving(const Call *call, const Error *why)
{
    bool is_stopping = engine_phase(call->engine) == ENGINE_STOPPING;
    reply_error_as(call->response, is_stopping ? CODE_SHUTTING_DOWN : CODE_STARTING, why,
                   BYTES_ABSENT);
}

/* For the routes that need no credentials: the cause, which names brokers, stays in the log. */
static bool check_ready_discreetly(const Call *call)
{
    Error err;
    if (engine_check_ready(call->engine, &err) == STATUS_OK)
        return true;
    error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "the server is not ready");
    reply_not_serving(call, &err);
    return false;
}

void route_root(const Call *call)
{
    call->response->status = 307;
    http_add_header(call->response, "Location", "/info");
}

void route_info(const Call *call)
{
    Error err;
    if (engine_check_ready(call->engine, &err) != STATUS_OK) {
        reply_not_serving(call, &err);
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

void route_live(const Call *call)
{
    buffer_append_text(reply_json(call->response), "{}");
}

void route_ready(const Call *call)
{
    if (!check_ready_discreetly(call))
        return;
    Error err;
    if (engine_check_log(call->engine, &err) != STATUS_OK) {
        error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "Kafka does not answer");
    } else if (engine_check_commands(call->engine, &err) != STATUS_OK) {
        error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "the command topic is not being followed");
    } else if (engine_awaits_queries_file(call->engine)) {
        error_fill(&err, ERROR_UNAVAILABLE, (Span){0}, "the queries file has yet to be run");
    } else {
        buffer_append_text(reply_json(call->response), "{}");
        return;
    }
    reply_error(call->response, &err);
}

static void print_cluster_id(Engine *engine, Buffer *body)
{
    buffer_append_text(body, "{\"scope\":{\"path\":[],\"clusters\":{\"kafka-cluster\":");
    client_json_string(body, bytes_of(engine_cluster_id(engine)));
    buffer_append_text(body, ",\"ksql-cluster\":");
    client_json_string(body, bytes_of(settings_text(engine_settings(engine), SETTING_SERVICE_ID)));
    buffer_append_text(body, "}},\"id\":\"\"}");
}

void route_metadata(const Call *call)
{
    if (!check_ready_discreetly(call))
        return;
    Buffer *body = reply_json(call->response);
    buffer_append_text(body, "{\"version\":\"" KSQL_VERSION "\",\"clusterId\":");
    print_cluster_id(call->engine, body);
    buffer_append_byte(body, '}');
}

void route_metadata_id(const Call *call)
{
    if (check_ready_discreetly(call))
        print_cluster_id(call->engine, reply_json(call->response));
}

void route_metrics(const Call *call)
{
    call->response->status = 200;
    call->response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_print(call->engine, &call->response->body);
}
