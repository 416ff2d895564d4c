/* reply.h: the replies that every route shares, in ksqlDB's shapes. */
#pragma once

#include "server/http/http.h"

#define MEDIA_JSON "application/json"
#define MEDIA_V1 "application/vnd.ksql.v1+json"
#define MEDIA_DELIMITED "application/vnd.ksqlapi.delimited.v1"
#define MEDIA_JSON_LINES "application/x-ndjson"

/* The HTTP status is the code divided by 100. */
typedef enum ReplyCode {
    CODE_BAD_REQUEST = 40000,
    CODE_BAD_STATEMENT = 40001,
    CODE_QUERY_ENDPOINT = 40002,
    CODE_UNAUTHENTICATED = 40100,
    CODE_FORBIDDEN = 40300,
    CODE_NOT_FOUND = 40400,
    CODE_NOT_ACCEPTABLE = 40600,
    CODE_TOO_LARGE = 41300,
    CODE_ASSERTION_FAILED = 41700,
    CODE_MISDIRECTED = 42100,
    CODE_TOO_MANY_REQUESTS = 42900,
    CODE_HEADERS_TOO_LARGE = 43100,
    CODE_INTERNAL = 50000,
    CODE_UNAVAILABLE = 50300,
    CODE_COMMAND_TIMEOUT = 50301,
    CODE_STARTING = 50302,
    CODE_SHUTTING_DOWN = 50303,
} ReplyCode;

/* Sets the status and the content type; the caller then appends the JSON to the body. */
Buffer *reply_json(HttpResponse *response);

/* An error object, with the statement if it is not absent. */
void reply_print_error(Buffer *out, ReplyCode code, const Error *err, Bytes statement);
void reply_error_as(HttpResponse *response, ReplyCode code, const Error *err, Bytes statement);

/* These choose the code by the error's kind. */
void reply_error(HttpResponse *response, const Error *err);
void reply_statement_error(HttpResponse *response, const Error *err, Bytes statement);

/* For an unknown path or method, and an Accept header that nothing satisfies. */
void reply_no_route(HttpResponse *response);
