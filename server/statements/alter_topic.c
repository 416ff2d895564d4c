/* alter_topic.c: ALTER TOPIC. */
#include <inttypes.h>

#include "planner/partitioning.h"
#include "planner/refusal.h"
#include "server/statements/handlers.h"
#include "server/statements/ingestion_time.h"
#include "server/statements/topic_statement.h"

static Status check_growth(const Execution *execution, TopicShape shape, int32_t partitions,
                           Error *err)
{
    AstName name = execution->statement->name;
    if (partitions < shape.partitions)
        return refuse(err, name.span,
                      "Copy its records to a new topic, with CREATE STREAM ... WITH "
                      "(PARTITIONS=...) AS SELECT.",
                      "the topic '%s' has %" PRId32 " partitions, and cannot have fewer", name.text,
                      shape.partitions);
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        if (plan_relies_on_partitions(queries->items[i]->plan, name.text))
            return refuse(err, name.span,
                          "End that query first, or copy the records to a new topic with more "
                          "partitions.",
                          "cannot add partitions to '%s': that moves keys, and query "
                          "%s relies on where they are",
                          name.text, entry_query_id(queries->items[i]));
    }
    return STATUS_OK;
}

static void warn_of_tables(Execution *execution, const char *topic)
{
    const EntryList *sources = &execution->snapshot->sources;
    for (size_t i = 0; i < sources->count; i++) {
        const Source *source = sources->items[i]->source;
        if (source->kind == SOURCE_TABLE && strcmp(source->topic, topic) == 0)
            execution_warn(execution,
                           arena_format(&execution->arena,
                                        "The rows that the table %s has stay in their partitions, "
                                        "and their updates may now go to others.",
                                        source->name));
    }
}

Status run_alter_topic(Execution *execution, Error *err)
{
    AstName name = execution->statement->name;
    TopicRequest request;
    TRY(topic_statement_read(execution, &request, err));
    TRY(topic_statement_check_owner(execution, "alter", err));
    TopicShape shape;
    TRY(topic_statement_find(execution, &shape, err));
    if (request.topic.replicas != 0 && request.topic.replicas != shape.replicas)
        return refuse(err, name.span, "Use Kafka's kafka-reassign-partitions tool.",
                      "ALTER TOPIC cannot change REPLICAS, which moves data between brokers");

    for (size_t i = 0; i < request.settings.count; i++)
        TRY(ingestion_time_check_change(execution, request.settings.items[i], err));

    LogTopicChange change = {name.text, 0, request.settings.items, request.settings.count};
    if (request.topic.partitions != 0 && request.topic.partitions != shape.partitions) {
        TRY(check_growth(execution, shape, request.topic.partitions, err));
        change.partitions = request.topic.partitions;
        warn_of_tables(execution, name.text);
    }
    TRY(execution_alter_topic(execution, &change, shape, err));
    topic_statement_answer(execution, "alter", "Topic altered");
    return STATUS_OK;
}
