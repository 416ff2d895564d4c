/* statement_routes.c: POST /ksql. */
#include "runtime/formats/json_document.h"
#include "server/http/reply.h"
#include "server/http/sql_request.h"

void route_ksql(const Call *call)
{
    SqlRequest request;
    if (!sql_request_open(call, SQL_REQUEST_V1, &request))
        return;
    json_object *entities;
    StatementFailure failure = {0};
    if (engine_execute(call->engine, request.sql, request.settings, &entities, &failure) ==
        STATUS_OK) {
        json_document_print(reply_json(call->response), entities);
        json_object_put(entities);
    } else if (failure.is_query) {
        reply_error_as(call->response, CODE_QUERY_ENDPOINT, &failure.error, failure.statement);
    } else if (failure.is_unmet) {
        reply_error_as(call->response, CODE_ASSERTION_FAILED, &failure.error, BYTES_ABSENT);
    } else {
        reply_statement_error(call->response, &failure.error, failure.statement);
    }
    sql_request_free(&request);
}
