/* sql_request.h: the JSON body of a request that carries SQL. */
#pragma once

#include "server/http/routes.h"

/* The older routes and /query-stream name the members differently. */
typedef struct SqlRequestForm {
    const char *sql_member;
    const char *properties_member;
} SqlRequestForm;

#define SQL_REQUEST_V1 ((SqlRequestForm){"ksql", "streamsProperties"})
#define SQL_REQUEST_STREAM ((SqlRequestForm){"sql", "properties"})

typedef struct SqlRequest {
    json_object *document;
    Bytes sql;
    Settings *settings; /* The server's, with the request's overrides and variables. */
} SqlRequest;

/* Also waits for the command that the request names, and failing that is ERROR_UNAVAILABLE. After a
 * failure there is nothing to free. */
Status sql_request_read(const Call *call, Bytes text, SqlRequestForm form, SqlRequest *request,
                        Error *err);
/* The same for the call's body. If it returns false it has replied. */
bool sql_request_open(const Call *call, SqlRequestForm form, SqlRequest *request);
void sql_request_free(SqlRequest *request);

/* A copy of the server's, which also tells who has sent the request. */
Settings *request_settings(const Call *call);

/* Parses a body that must be a JSON object. Release *document with json_object_put. */
Status request_parse_object(Bytes body, json_object **document, Error *err);

/* Sets *member to NULL if it is missing or null, and fails if it has another type. */
Status request_member(json_object *document, const char *name, json_type type, json_object **member,
                      Error *err);

/* The value as text. It fails, naming the member, if a NUL would cut that short. */
Status request_text(json_object *value, const char *name, const char **text, Error *err);
