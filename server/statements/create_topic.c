/* create_topic.c: CREATE TOPIC. */
#include "planner/reading.h"
#include "server/statements/handlers.h"
#include "server/statements/topic_statement.h"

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
    TRY(reading_check_topic_name(name, execution->statement->name.span, err));
    TopicRequest request;
    TRY(topic_statement_read(execution, &request, err));
    if (request.topic.partitions == 0)
        request.topic.partitions = 1;
    TopicShape shape;
    TRY(execution_describe_topic(execution, name, &shape, err));
    if (shape.partitions > 0)
        return answer_name_taken(execution, err);

    TRY(execution_create_topic(execution, &request.topic, request.settings.items,
                               request.settings.count, err));
    topic_statement_answer(execution, "create", "Topic created");
    return STATUS_OK;
}
