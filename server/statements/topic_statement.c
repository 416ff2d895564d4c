#include "server/statements/topic_statement.h"

#include <inttypes.h>
#include <strings.h>

#include "base/suggest.h"
#include "server/names.h"

enum {
    MAX_PARTITIONS = 100000,
    MAX_REPLICAS = INT16_MAX,
};

static Status read_count(const AstProperty *property, int32_t maximum, int32_t *count, Error *err)
{
    const AstExpr *value = property->value;
    if (value->kind != AST_INTEGER || value->integer < 1 || value->integer > maximum)
        return error_at(err, value->span, "%s must be a whole number from 1 to %" PRId32,
                        property->name.text, maximum);
    *count = (int32_t)value->integer;
    return STATUS_OK;
}

static Status read_setting(const AstProperty *property, Arena *arena, TopicRequest *request,
                           Error *err)
{
    const AstExpr *value = property->value;
    LogSetting setting = {property->name.text, value->text};
    if (value->kind == AST_NULL)
        return error_at(err, value->span, "'%s' cannot be NULL", setting.name);
    if (value->kind == AST_BOOLEAN)
        setting.value = value->integer ? "true" : "false";
    if (value->kind == AST_INTEGER)
        setting.value = arena_format(arena, "%" PRId64, value->integer);
    VECTOR_PUSH_IN(arena, &request->settings, setting);
    return STATUS_OK;
}

static Status read_property(const AstProperty *property, Arena *arena, TopicRequest *request,
                            Error *err)
{
    const char *name = property->name.text;
    if (strcasecmp(name, "PARTITIONS") == 0)
        return read_count(property, MAX_PARTITIONS, &request->topic.partitions, err);
    if (strcasecmp(name, "REPLICAS") == 0)
        return read_count(property, MAX_REPLICAS, &request->topic.replicas, err);
    if (property->name_is_string)
        return read_setting(property, arena, request, err);

    Suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "PARTITIONS");
    suggestion_offer(&suggestion, "REPLICAS");
    error_fill(err, ERROR_STATEMENT, property->name.span, "a topic has no property %s", name);
    error_fill_hint(err, "Put Kafka's topic settings in quotes, as in 'retention.ms'='86400000'.");
    return suggestion_hint(&suggestion, err);
}

Status topic_statement_read(Execution *execution, TopicRequest *request, Error *err)
{
    const AstPropertyList *properties = &execution->statement->properties;
    *request = (TopicRequest){.topic.name = execution->statement->name.text};
    for (size_t i = 0; i < properties->count; i++) {
        AstName name = properties->items[i].name;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcasecmp(name.text, properties->items[earlier].name.text) == 0)
                return error_at(err, name.span, "%s is given twice", name.text);
        }
        TRY(read_property(&properties->items[i], &execution->arena, request, err));
    }
    return STATUS_OK;
}

Status topic_statement_find(Execution *execution, TopicShape *shape, Error *err)
{
    AstName name = execution->statement->name;
    TRY(execution_describe_topic(execution, name.text, shape, err));
    if (shape->partitions > 0)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, name.span, "the topic '%s' does not exist", name.text);
    return error_hint(err, "SHOW TOPICS lists them. Their names are case-sensitive.");
}

Status topic_statement_check_owner(Execution *execution, const char *action, Error *err)
{
    const char *topic = execution->statement->name.text;
    const char *service_id = settings_text(execution->engine->settings, SETTING_SERVICE_ID);
    const char *prefix = names_application_id(&execution->arena, service_id, "");
    /* A query's id has no hyphen. */
    if (strncmp(topic, prefix, strlen(prefix)) == 0) {
        const char *suffix = strchr(topic + strlen(prefix), '-');
        if (suffix != NULL && strcmp(suffix, "-dlt") == 0)
            return STATUS_OK;
    }
    return names_refuse_internal_topic(topic, action, err);
}

CommandStatus topic_statement_status(Execution *execution, const char *action, const char *message)
{
    return (CommandStatus){
        .command_id = arena_format(&execution->arena, "topic/`%s`/%s",
                                   execution->statement->name.text, action),
        .message = message,
        .sequence_number = execution->snapshot->accepted_offset,
    };
}

void topic_statement_answer(Execution *execution, const char *action, const char *message)
{
    CommandStatus status = topic_statement_status(execution, action, message);
    execution_answer_status(execution, &status);
}
