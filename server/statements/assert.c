/* assert.c: ASSERT TOPIC and ASSERT SCHEMA, which wait a while for what they assert. They wait in a
 * rehearsal too, since the statements after them count on it. */
#include <inttypes.h>
#include <strings.h>

#include "base/clock.h"
#include "base/thread.h"
#include "server/document.h"
#include "server/statements/handlers.h"
#include "server/statements/registration.h"

enum {
    DEFAULT_TIMEOUT_MS = 1000,
    RETRY_MS = 100,
};

/* Fails with ERROR_NOT_FOUND if the assertion does not hold. The first look is at what the
 * statement was given, and later ones at the world as it is by then. */
typedef Status Check(Execution *execution, bool is_first, Error *err);

static Status await(Execution *execution, Check *check, Error *err)
{
    AstDuration timeout = execution->statement->timeout;
    int64_t deadline_ms;
    if (__builtin_add_overflow(clock_monotonic_ms(),
                               timeout.present ? timeout.ms : DEFAULT_TIMEOUT_MS, &deadline_ms))
        deadline_ms = CLOCK_NEVER;
    Doorbell never_rung;
    doorbell_init(&never_rung);
    Status status = check(execution, true, err);
    while (status != STATUS_OK && !execution->engine->single_threaded &&
           (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_UNAVAILABLE) &&
           clock_monotonic_ms() < deadline_ms &&
           engine_check_ready(execution->engine, err) == STATUS_OK) {
        (void)doorbell_wait(&never_rung, clock_monotonic_ms() + RETRY_MS);
        status = check(execution, false, err);
    }
    doorbell_destroy(&never_rung);
    return status;
}

static Status check_existence(const AstStatement *statement, bool exists, const char *what,
                              Error *err)
{
    if (exists != statement->negated)
        return STATUS_OK;
    return error_set(err, ERROR_NOT_FOUND, "%s %s", what, exists ? "exists" : "does not exist");
}

/* What is not asserted is 0. */
static Status read_shape(const AstStatement *statement, TopicShape *shape, Error *err)
{
    *shape = (TopicShape){0};
    for (size_t i = 0; i < statement->properties.count; i++) {
        AstName name = statement->properties.items[i].name;
        const AstExpr *value = statement->properties.items[i].value;
        bool is_partitions = strcasecmp(name.text, "PARTITIONS") == 0;
        if (statement->negated)
            return error_at(err, name.span, "a topic that does not exist has no %s", name.text);
        if (!is_partitions && strcasecmp(name.text, "REPLICAS") != 0)
            return error_at(err, name.span, "only PARTITIONS and REPLICAS can be asserted, not %s",
                            name.text);
        int32_t *count = is_partitions ? &shape->partitions : &shape->replicas;
        if (*count != 0)
            return error_at(err, name.span, "%s is given twice", name.text);
        if (value->kind != AST_INTEGER || value->integer < 1 || value->integer > INT32_MAX)
            return error_at(err, value->span, "%s must be a positive integer", name.text);
        *count = (int32_t)value->integer;
    }
    return STATUS_OK;
}

static Status check_count(const char *topic, const char *name, int32_t asserted, int32_t actual,
                          Error *err)
{
    if (asserted == 0 || asserted == actual)
        return STATUS_OK;
    return error_set(err, ERROR_NOT_FOUND, "%s has %s=%" PRId32 ", not %" PRId32, topic, name,
                     actual, asserted);
}

static Status check_topic(Execution *execution, bool is_first, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    TopicShape asserted;
    TopicShape actual;
    TRY(read_shape(statement, &asserted, err));
    TRY((is_first ? execution_describe_topic : execution_look_up_topic)(execution, name, &actual,
                                                                        err));
    const char *topic = arena_format(&execution->arena, "the topic '%s'", name);
    TRY(check_existence(statement, actual.partitions > 0, topic, err));
    TRY(check_count(topic, "PARTITIONS", asserted.partitions, actual.partitions, err));
    return check_count(topic, "REPLICAS", asserted.replicas, actual.replicas, err);
}

Status run_assert_topic(Execution *execution, Error *err)
{
    TRY(await(execution, check_topic, err));
    json_object *entity = execution_answer(execution, "assert_topic");
    document_put_text(entity, "topicName", execution->statement->name.text);
    document_put_flag(entity, "exists", !execution->statement->negated);
    return STATUS_OK;
}

static Status find_schema(Registry *registry, const char *subject, int32_t id, Arena *arena,
                          Error *err)
{
    RegistrySchema schema;
    if (subject == NULL)
        return registry->ops->find_id(registry, id, arena, &schema, err);
    TRY(registry->ops->find_version(registry, subject, REGISTRY_LATEST, arena, &schema, err));
    if (id == 0 || schema.id == id)
        return STATUS_OK;
    for (int32_t version = schema.version; version-- > 1;) {
        Status status =
            registry->ops->find_version(registry, subject, version, arena, &schema, err);
        if (status == STATUS_OK ? schema.id == id : err->kind != ERROR_NOT_FOUND)
            return status;
    }
    return error_set(err, ERROR_NOT_FOUND, "no version has the id");
}

static const char *schema_text(Arena *arena, const char *subject, int32_t id)
{
    if (id == 0)
        return arena_format(arena, "the subject '%s'", subject);
    if (subject == NULL)
        return arena_format(arena, "schema %" PRId32, id);
    return arena_format(arena, "schema %" PRId32 " of the subject '%s'", id, subject);
}

static Status check_schema(Execution *execution, bool is_first, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *subject = statement->name.text;
    Registry *registry =
        is_first ? registration_registry(execution) : schemas_reader(execution->engine->schemas);
    Arena arena = {0};
    Status status = find_schema(registry, subject, statement->schema_id, &arena, err);
    if (status == STATUS_OK || err->kind == ERROR_NOT_FOUND)
        status = check_existence(statement, status == STATUS_OK,
                                 schema_text(&arena, subject, statement->schema_id), err);
    arena_free(&arena);
    return status;
}

Status run_assert_schema(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    TRY(await(execution, check_schema, err));
    json_object *entity = execution_answer(execution, "assert_schema");
    document_put_text(entity, "subject", statement->name.text);
    document_put(entity, "id",
                 statement->schema_id != 0 ? document_number(statement->schema_id) : NULL);
    document_put_flag(entity, "exists", !statement->negated);
    return STATUS_OK;
}
