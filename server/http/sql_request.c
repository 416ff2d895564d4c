#include "server/http/sql_request.h"

#include "base/clock.h"
#include "runtime/formats/json_document.h"
#include "server/cluster/peer_call.h"
#include "server/http/reply.h"

enum {
    COMMAND_WAIT_MS = 5000,
    MOST_REQUEST_VALUES = 10000, /* Nearly all are properties or variables. */
};

Status request_parse_object(Bytes body, json_object **document, Error *err)
{
    if (json_document_parse_bounded(body, MOST_REQUEST_VALUES, document, err) != STATUS_OK) {
        if (err->span.line == 0)
            return error_wrap(err, "the request's body");
        /* A position in front would be taken for one in the SQL. */
        return error_set(err, ERROR_REQUEST, "the request's body is not JSON: %s",
                         error_text(err).text);
    }
    if (json_object_is_type(*document, json_type_object))
        return STATUS_OK;
    json_object_put(*document);
    *document = NULL;
    return error_set(err, ERROR_REQUEST, "the request's body must be a JSON object");
}

Status request_member(json_object *document, const char *name, json_type type, json_object **member,
                      Error *err)
{
    *member = json_object_object_get(document, name);
    if (*member == NULL || json_object_is_type(*member, type))
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "\"%s\" must be a JSON %s, not %s", name,
                     json_type_to_name(type), json_type_to_name(json_object_get_type(*member)));
}

Status request_text(json_object *value, const char *name, const char **text, Error *err)
{
    *text = json_object_get_string(value);
    if (!json_object_is_type(value, json_type_string) ||
        strlen(*text) == json_document_string(value).length)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "\"%s\" must not hold a NUL character", name);
}

static Status apply_properties(json_object *properties, Settings *settings, Error *err)
{
    struct json_object_iterator end = json_object_iter_end(properties);
    for (struct json_object_iterator at = json_object_iter_begin(properties);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        json_object *value = json_object_iter_peek_value(&at);
        if (value == NULL)
            continue;
        const char *name = json_object_iter_peek_name(&at);
        TRY(settings_check_override(settings, name, err));
        const char *text;
        TRY(request_text(value, name, &text, err));
        TRY(settings_set(settings, SETTING_LEVEL_QUERY, name, text, err));
    }
    return STATUS_OK;
}

static Status define_variables(json_object *variables, Settings *settings, Error *err)
{
    struct json_object_iterator end = json_object_iter_end(variables);
    for (struct json_object_iterator at = json_object_iter_begin(variables);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        json_object *value = json_object_iter_peek_value(&at);
        if (value == NULL || json_object_is_type(value, json_type_object) ||
            json_object_is_type(value, json_type_array))
            return error_set(err, ERROR_REQUEST,
                             "the session variable %s must be a string, a number or a boolean",
                             name);
        const char *text;
        TRY(request_text(value, name, &text, err));
        settings_define(settings, name, text);
    }
    return STATUS_OK;
}

static Status read_members(SqlRequest *request, SqlRequestForm form, int64_t *command, Error *err)
{
    json_object *member;
    TRY(request_member(request->document, form.sql_member, json_type_string, &member, err));
    request->sql = member != NULL ? json_document_string(member) : bytes_of("");

    TRY(request_member(request->document, form.properties_member, json_type_object, &member, err));
    if (member != NULL)
        TRY(apply_properties(member, request->settings, err));

    TRY(request_member(request->document, "sessionVariables", json_type_object, &member, err));
    if (member != NULL)
        TRY(define_variables(member, request->settings, err));

    TRY(request_member(request->document, "commandSequenceNumber", json_type_int, &member, err));
    *command = member != NULL ? json_object_get_int64(member) : -1;
    return STATUS_OK;
}

static Status fill(Engine *engine, Bytes text, SqlRequestForm form, SqlRequest *request, Error *err)
{
    int64_t command;
    TRY(request_parse_object(text, &request->document, err));
    TRY(read_members(request, form, &command, err));
    if (command < 0)
        return STATUS_OK;
    return engine_await_command(engine, command, clock_monotonic_ms() + COMMAND_WAIT_MS, err);
}

Settings *request_settings(const Call *call)
{
    Settings *settings = settings_copy(engine_settings(call->engine));
    settings_set_reader(settings, call->admission.reader);
    settings_set_sender(settings, http_header(call->request, "Authorization"),
                        http_header(call->request, PEER_HEADER) != NULL);
    return settings;
}

Status sql_request_read(const Call *call, Bytes text, SqlRequestForm form, SqlRequest *request,
                        Error *err)
{
    *request = (SqlRequest){.settings = request_settings(call)};
    if (fill(call->engine, text, form, request, err) == STATUS_OK)
        return STATUS_OK;
    sql_request_free(request);
    return STATUS_ERROR;
}

bool sql_request_open(const Call *call, SqlRequestForm form, SqlRequest *request)
{
    Error err;
    if (sql_request_read(call, call->request->body, form, request, &err) == STATUS_OK)
        return true;
    if (err.kind == ERROR_UNAVAILABLE)
        reply_error_as(call->response, CODE_COMMAND_TIMEOUT, &err, BYTES_ABSENT);
    else
        reply_error(call->response, &err);
    return false;
}

void sql_request_free(SqlRequest *request)
{
    json_object_put(request->document);
    settings_free(request->settings);
}
