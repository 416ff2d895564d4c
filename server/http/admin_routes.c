/* admin_routes.c: the outcomes of commands, the names of properties, and the end of a service. */
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/check.h"
#include "base/logging.h"
#include "base/utf8.h"
#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "server/http/reply.h"
#include "server/http/sql_request.h"
#include "server/teardown.h"

void route_command_statuses(const Call *call)
{
    json_object *statuses;
    Error err;
    if (engine_command_statuses(call->engine, &statuses, &err) != STATUS_OK) {
        reply_error(call->response, &err);
        return;
    }
    json_object *document = document_object();
    json_object *names = document_put_object(document, "commandStatuses");
    struct json_object_iterator end = json_object_iter_end(statuses);
    for (struct json_object_iterator at = json_object_iter_begin(statuses);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        json_object *status = json_object_object_get(json_object_iter_peek_value(&at), "status");
        document_put(names, json_object_iter_peek_name(&at), json_object_get(status));
    }
    json_document_print(reply_json(call->response), document);
    json_object_put(document);
    json_object_put(statuses);
}

void route_command_status(const Call *call)
{
    json_object *statuses;
    Error err;
    if (engine_command_statuses(call->engine, &statuses, &err) != STATUS_OK) {
        reply_error(call->response, &err);
        return;
    }
    const char *id = call->request->path + strlen("/status/");
    json_object *status = json_object_object_get(statuses, id);
    if (status != NULL) {
        json_document_print(reply_json(call->response), status);
    } else {
        error_fill(&err, ERROR_NOT_FOUND, (Span){0}, "this server knows of no command %s",
                   utf8_excerpt(bytes_of(id)).text);
        reply_error(call->response, &err);
    }
    json_object_put(statuses);
}

void route_is_valid_property(const Call *call)
{
    Error err;
    if (settings_check_override(engine_settings(call->engine), call->name, &err) == STATUS_OK)
        buffer_append_text(reply_json(call->response), "true");
    else
        reply_error(call->response, &err);
}

static HttpFlow end_at_once(HttpStream *stream, Buffer *out)
{
    (void)stream;
    (void)out;
    return HTTP_END;
}

static void stop_process(HttpStream *stream)
{
    free(stream);
    CHECK(kill(getpid(), SIGTERM) == 0);
}

static void reply_terminated(HttpResponse *response, int64_t sequence_number)
{
    LOG_INFO("the service has been terminated by a request");
    buffer_append_format(reply_json(response),
                         "[{\"@type\":\"currentStatus\",\"statementText\":\"TERMINATE CLUSTER;\","
                         "\"commandId\":\"cluster/TerminateCluster/terminate\",\"commandStatus\":"
                         "{\"status\":\"SUCCESS\",\"message\":\"The cluster has been terminated.\","
                         "\"queryId\":null},\"commandSequenceNumber\":%" PRId64
                         ",\"warnings\":[]}]",
                         sequence_number);
    /* An empty stream, whose closing tells that the reply has gone out. */
    response->stream = MEMORY_NEW(HttpStream);
    *response->stream = (HttpStream){end_at_once, stop_process};
}

void route_terminate(const Call *call)
{
    json_object *document = NULL;
    json_object *patterns;
    int64_t sequence_number;
    Error err;
    if (request_parse_object(call->request->body, &document, &err) == STATUS_OK &&
        request_member(document, "deleteTopicList", json_type_array, &patterns, &err) ==
            STATUS_OK &&
        teardown_service(call->engine, patterns, &sequence_number, &err) == STATUS_OK)
        reply_terminated(call->response, sequence_number);
    else
        reply_error(call->response, &err);
    json_object_put(document);
}
