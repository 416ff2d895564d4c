#include "storage/registry/confluent.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/check.h"
#include "base/utf8.h"
#include "storage/registry/endpoint.h"
#include "storage/registry/schema_json.h"

enum {
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_CONFLICT = 409,
    HTTP_UNPROCESSABLE = 422,
    /* The API's own codes for a missing subject, version or schema lie between these. */
    FIRST_MISSING_CODE = 40401,
    LAST_MISSING_CODE = 40499,
};

typedef struct Confluent {
    Registry base;
    Endpoint *endpoint;
} Confluent;

/* A bare 404 may come from a proxy or a wrong path, and must not condemn a record. Nor must an
 * answer that makes sense only as the refusal of a change. */
static ErrorKind kind_of_failure(const char *method, long http_status, int code)
{
    if (http_status == HTTP_NOT_FOUND && code >= FIRST_MISSING_CODE && code <= LAST_MISSING_CODE)
        return ERROR_NOT_FOUND;
    if (strcmp(method, "GET") != 0 &&
        (http_status == HTTP_CONFLICT || http_status == HTTP_UNPROCESSABLE))
        return ERROR_STATEMENT;
    return ERROR_UNAVAILABLE;
}

static Status explain_failure(const char *method, const EndpointReply *reply, json_object *document,
                              Error *err)
{
    json_object *code = NULL;
    json_object *message = NULL;
    (void)json_object_object_get_ex(document, "error_code", &code);
    bool has_message = json_object_object_get_ex(document, "message", &message) &&
                       json_object_is_type(message, json_type_string) &&
                       utf8_is_valid(bytes_of(json_object_get_string(message)));
    error_fill(err, kind_of_failure(method, reply->http_status, json_object_get_int(code)),
               (Span){0}, "the schema registry at %s answered %ld: %s", reply->url,
               reply->http_status,
               has_message ? json_object_get_string(message)
                           : utf8_excerpt(buffer_bytes(&reply->body)).text);
    if (reply->http_status == HTTP_UNAUTHORIZED || reply->http_status == HTTP_FORBIDDEN)
        error_fill_hint(err, "Check ksql.schema.registry.basic.auth.user.info.");
    return STATUS_ERROR;
}

static Status read_reply(const char *method, EndpointReply *reply, Arena *arena,
                         RegistrySchema *schema, Error *err)
{
    json_object *document = json_tokener_parse(buffer_text(&reply->body));
    Status status = STATUS_OK;
    if (reply->http_status != HTTP_OK) {
        status = explain_failure(method, reply, document, err);
    } else if (schema != NULL &&
               registry_schema_from_json(document, arena, schema, err) != STATUS_OK) {
        err->kind = ERROR_UNAVAILABLE;
        status = error_wrap(err, "%s does not answer as a schema registry does", reply->url);
    }
    json_object_put(document);
    return status;
}

/* `schema` takes the reply, unless it is NULL. */
static Status ask(Registry *registry, const EndpointRequest *request, Arena *arena,
                  RegistrySchema *schema, Error *err)
{
    EndpointReply reply;
    Status status = endpoint_send(((Confluent *)registry)->endpoint, request, &reply, err);
    if (status == STATUS_OK)
        status = read_reply(request->method, &reply, arena, schema, err);
    buffer_free(&reply.body);
    return status;
}

static Status incomplete_reply(const char *member, Error *err)
{
    return error_set(err, ERROR_UNAVAILABLE, "the schema registry's reply has no \"%s\"", member);
}

static const char *subject_path(Arena *arena, const char *subject, const char *rest)
{
    Buffer path = {0};
    for (const char *next = subject; *next != '\0'; next++) {
        bool is_plain = isalnum((unsigned char)*next) || strchr("-._", *next) != NULL;
        buffer_append_format(&path, is_plain ? "%c" : "%%%02X", (unsigned char)*next);
    }
    const char *text = arena_format(arena, "/subjects/%s%s", buffer_text(&path), rest);
    buffer_free(&path);
    return text;
}

static Status find_id(Registry *registry, int32_t id, Arena *arena, RegistrySchema *schema,
                      Error *err)
{
    EndpointRequest request = {"GET", arena_format(arena, "/schemas/ids/%" PRId32, id)};
    TRY(ask(registry, &request, arena, schema, err));
    schema->id = id;
    schema->subject = NULL;
    schema->version = 0;
    return schema->text != NULL ? STATUS_OK : incomplete_reply("schema", err);
}

static Status find_version(Registry *registry, const char *subject, int32_t version, Arena *arena,
                           RegistrySchema *schema, Error *err)
{
    const char *rest = version == REGISTRY_LATEST
                           ? "/versions/latest"
                           : arena_format(arena, "/versions/%" PRId32 "?deleted=true", version);
    TRY(ask(registry, &(EndpointRequest){"GET", subject_path(arena, subject, rest)}, arena, schema,
            err));
    schema->subject = arena_copy_text(arena, subject);
    return schema->text != NULL ? STATUS_OK : incomplete_reply("schema", err);
}

static Status add(Registry *registry, const RegistrySchema *schema, int32_t *id, Error *err)
{
    /* Registries from before there were other types refuse to be told of Avro. */
    json_object *body = registry_schema_to_json(&(RegistrySchema){
        .type = strcmp(schema->type, "AVRO") != 0 ? schema->type : NULL,
        .text = schema->text,
        .references = schema->references,
        .reference_count = schema->reference_count,
    });
    Arena arena = {0};
    EndpointRequest request = {"POST", subject_path(&arena, schema->subject, "/versions"),
                               json_object_to_json_string_ext(body, JSON_C_TO_STRING_PLAIN)};
    CHECK(request.body != NULL);
    RegistrySchema added = {0};
    Status status = ask(registry, &request, &arena, &added, err);
    json_object_put(body);
    arena_free(&arena);
    TRY(status);
    *id = added.id;
    return added.id > 0 ? STATUS_OK : incomplete_reply("id", err);
}

static Status delete_subject(Registry *registry, const char *subject, Error *err)
{
    Arena arena = {0};
    EndpointRequest request = {"DELETE", subject_path(&arena, subject, "")};
    Status status = ask(registry, &request, &arena, NULL, err);
    arena_free(&arena);
    return status != STATUS_OK && err->kind == ERROR_NOT_FOUND ? STATUS_OK : status;
}

Status confluent_open(const ConfluentOptions *options, Registry **registry, Error *err)
{
    static const RegistryOps ops = {find_id, find_version, add, delete_subject};
    Endpoint *endpoint;
    TRY(endpoint_open(options, &endpoint, err));
    Confluent *confluent = MEMORY_NEW(Confluent);
    *confluent = (Confluent){{&ops}, endpoint};
    *registry = &confluent->base;
    return STATUS_OK;
}

void confluent_begin_shutdown(Registry *registry)
{
    endpoint_begin_shutdown(((Confluent *)registry)->endpoint);
}

void confluent_close(Registry *registry)
{
    endpoint_close(((Confluent *)registry)->endpoint);
    free(registry);
}
