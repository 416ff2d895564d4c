/* create_topic.c: CREATE TOPIC. Topics are the log's to know about, so it sends no command. */
#include <inttypes.h>
#include <strings.h>

#include "base/suggest.h"
#include "server/statements/handlers.h"

enum {
    MAX_PARTITIONS = 100000,
    MAX_REPLICAS = INT16_MAX,
};

typedef struct TopicRequest {
    LogTopic topic;
    VECTOR(LogSetting) settings;
} TopicRequest;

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

static Status read_properties(const AstPropertyList *properties, Arena *arena,
                              TopicRequest *request, Error *err)
{
    for (size_t i = 0; i < properties->count; i++) {
        AstName name = properties->items[i].name;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcasecmp(name.text, properties->items[earlier].name.text) == 0)
                return error_at(err, name.span, "%s is given twice", name.text);
        }
        TRY(read_property(&properties->items[i], arena, request, err));
    }
    return STATUS_OK;
}

static Status answer_name_taken(Execution *execution, Error *err)
{
    AstName name = execution->statement->name;
    if (!execution->statement->if_not_exists) {
        error_fill(err, ERROR_STATEMENT, name.span, "the topic '%s' already exists", name.text);
        return error_hint(err, "Choose another name, or add IF NOT EXISTS.");
    }
    execution_answer_warning(
        execution, arena_format(&execution->arena,
                                "Cannot add topic `%s`: A topic with the same name already exists.",
                                name.text));
    return STATUS_OK;
}

Status run_create_topic(Execution *execution, Error *err)
{
    const char *name = execution->statement->name.text;
    TopicRequest request = {.topic = {name, .partitions = 1}};
    TRY(read_properties(&execution->statement->properties, &execution->arena, &request, err));
    TopicShape shape;
    TRY(execution_describe_topic(execution, name, &shape, err));
    if (shape.partitions > 0)
        return answer_name_taken(execution, err);

    TRY(execution_create_topic(execution, &request.topic, request.settings.items,
                               request.settings.count, err));
    CommandStatus status = {
        .command_id = arena_format(&execution->arena, "topic/`%s`/create", name),
        .message = "Topic created",
        .sequence_number = execution->snapshot->accepted_offset,
    };
    execution_answer_status(execution, &status);
    return STATUS_OK;
}
