/* show_topics.c: SHOW TOPICS and DESCRIBE TOPIC. */
#include "server/document.h"
#include "server/names.h"
#include "server/statements/handlers.h"
#include "server/statements/topic_statement.h"
#include "storage/log/admin.h"

static bool is_assigned(const LogMember *member, const char *topic)
{
    for (size_t i = 0; i < member->assignment.count; i++) {
        if (strcmp(member->assignment.items[i].topic, topic) == 0)
            return true;
    }
    return false;
}

static void put_consumers(json_object *description, const char *topic, LogGroups groups)
{
    int64_t consumer_count = 0;
    int64_t group_count = 0;
    for (size_t i = 0; i < groups.count; i++) {
        int64_t count = 0;
        for (size_t j = 0; j < groups.items[i].members.count; j++)
            count += is_assigned(&groups.items[i].members.items[j], topic);
        consumer_count += count;
        group_count += count > 0;
    }
    document_put_number(description, "consumerCount", consumer_count);
    document_put_number(description, "consumerGroupCount", group_count);
}

Status run_show_topics(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    Log *log = execution->engine->log;
    const LogTopic *topics;
    size_t count;
    TRY(log_list_topics(log, &execution->arena, &topics, &count, err));
    LogGroups groups = {0};
    if (statement->extended)
        TRY(log_list_groups(log, &execution->arena, &groups, err));
    const char *type = statement->extended ? "kafka_topics_extended" : "kafka_topics";
    json_object *list = document_put_array(execution_answer(execution, type), "topics");
    for (size_t i = 0; i < count; i++) {
        if (!statement->all && topic_is_internal(topics[i].name))
            continue;
        json_object *topic = document_append_object(list);
        document_put_text(topic, "name", topics[i].name);
        json_object *replicas = document_put_array(topic, "replicaInfo");
        for (int32_t partition = 0; partition < topics[i].partitions; partition++)
            document_append(replicas, document_number(topics[i].replicas));
        if (statement->extended)
            put_consumers(topic, topics[i].name, groups);
    }
    return STATUS_OK;
}

static void put_brokers(json_object *partition, const char *name, LogBrokerIds brokers)
{
    json_object *ids = document_put_array(partition, name);
    for (size_t i = 0; i < brokers.count; i++)
        document_append(ids, document_number(brokers.items[i]));
}

/* A partition with no leader has no offsets to tell, which is just when one wants to see the rest.
 */
static void put_offsets(Execution *execution, json_object *partitions, LogEdge edge,
                        const char *name)
{
    LogPosition *edges;
    size_t count;
    Error err;
    if (log_topic_edges(execution->engine->log, execution->statement->name.text, edge,
                        &execution->arena, &edges, &count, &err) != STATUS_OK) {
        execution_warn(execution, err.message);
        count = 0;
    }
    for (size_t i = 0; i < json_object_array_length(partitions); i++)
        document_put(json_object_array_get_idx(partitions, i), name,
                     i < count ? document_number(edges[i].offset) : NULL);
}

static void put_partitions(Execution *execution, json_object *description, LogPartitions partitions)
{
    json_object *list = document_put_array(description, "partitions");
    for (size_t i = 0; i < partitions.count; i++) {
        const LogPartition *found = &partitions.items[i];
        json_object *partition = document_append_object(list);
        document_put_number(partition, "partition", (int64_t)i);
        document_put(partition, "leader",
                     found->leader >= 0 ? document_number(found->leader) : NULL);
        put_brokers(partition, "replicas", found->replicas);
        put_brokers(partition, "inSyncReplicas", found->in_sync);
    }
    put_offsets(execution, list, LOG_START, "startOffset");
    put_offsets(execution, list, LOG_COMMITTED_END, "endOffset");
}

static void put_settings(json_object *description, LogTopicSettings settings)
{
    json_object *list = document_put_array(description, "settings");
    for (size_t i = 0; i < settings.count; i++) {
        json_object *setting = document_append_object(list);
        document_put_text(setting, "name", settings.items[i].name);
        document_put_text(setting, "value", settings.items[i].value);
        document_put_flag(setting, "isDefault", settings.items[i].is_default);
    }
}

Status run_describe_topic(Execution *execution, Error *err)
{
    TopicShape shape;
    TRY(topic_statement_find(execution, &shape, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    const char *name = execution->statement->name.text;
    Log *log = execution->engine->log;
    LogPartitions partitions;
    TRY(log_describe_partitions(log, name, &execution->arena, &partitions, err));
    LogTopicSettings settings;
    TRY(log_topic_settings(log, name, &execution->arena, &settings, err));
    json_object *description =
        document_put_object(execution_answer(execution, "topic_description"), "topic");
    document_put_text(description, "name", name);
    put_partitions(execution, description, partitions);
    put_settings(description, settings);
    return STATUS_OK;
}
