/* Opens and closes the log on Kafka. */
#include "base/check.h"
#include "storage/log/kafka/java_settings.h"
#include "storage/log/kafka/kafka.h"
#include "storage/log/kafka/reader.h"

static void close_log(Log *base)
{
    KafkaLog *log = (KafkaLog *)base;
    KafkaClient *clients[] = {log->admin, log->uncommitted, log->appender};
    kafka_clients_close(clients, COUNT_OF(clients));
    CHECK(pthread_rwlock_destroy(&log->appender_lock) == 0);
    CHECK(pthread_mutex_destroy(&log->altering) == 0);
    monitor_destroy(&log->monitor);
    VECTOR_FREE(&log->new_topics);
    partition_counts_destroy(&log->counts);
    arena_free(&log->arena);
    free(log);
}

static const LogOps kafka_ops = {
    .close = close_log,
    .cluster_id = kafka_cluster_id,
    .create_topic = kafka_create_topic,
    .describe_topic = kafka_describe_topic,
    .size_limit = kafka_size_limit,
    .delete_topic = kafka_delete_topic,
    .list_topics = kafka_list_topics,
    .topic_edges = kafka_topic_edges,
    .offsets_at = kafka_offsets_at,
    .append = kafka_append,
    .purge = kafka_purge,
    .delete_group = kafka_delete_group,
    .describe_partitions = kafka_describe_partitions,
    .count_partitions = kafka_count_partitions,
    .topic_settings = kafka_topic_settings,
    .alter_topic = kafka_alter_topic,
    .list_groups = kafka_list_groups,
    .describe_group = kafka_describe_group,
    .group_offsets = kafka_group_offsets,
    .session_open = kafka_session_open,
    .session_close = kafka_session_close,
    .poll = kafka_poll,
    .start_reading = kafka_start_reading,
    .stop_reading = kafka_stop_reading,
    .find_place = kafka_find_place,
    .send = kafka_send,
    .congested = kafka_congested,
    .begin_commit = kafka_begin_commit,
    .fetch = kafka_fetch,
    .headers = kafka_headers,
};

static Status copy_options(KafkaLog *log, const KafkaLogOptions *options, Error *err)
{
    log->options = *options;
    log->options.bootstrap_servers = arena_copy_text(&log->arena, options->bootstrap_servers);
    log->options.client_id = arena_copy_text(&log->arena, options->client_id);
    log->options.instance_id = arena_copy_text(&log->arena, options->instance_id);
    return java_settings_translate(&log->options, &log->arena, err);
}

/* A consumer and a producer between them also vet every client setting. */
static Status open_clients(KafkaLog *log, Error *err)
{
    TRY(kafka_config_check(&log->options, err));
    KafkaRole admin = {.type = RD_KAFKA_CONSUMER};
    KafkaRole uncommitted = {RD_KAFKA_CONSUMER,
                             &(LogSetting){"isolation.level", "read_uncommitted"}, 1};
    TRY(kafka_client_open(&log->options, &admin, (Waker){0}, &log->admin, err));
    TRY(kafka_client_open(&log->options, &uncommitted, (Waker){0}, &log->uncommitted, err));
    return kafka_open_appender(log, &log->appender, err);
}

Status log_open_kafka(const KafkaLogOptions *options, Log **log, Error *err)
{
    KafkaLog *opened = MEMORY_NEW(KafkaLog);
    opened->base.ops = &kafka_ops;
    monitor_init(&opened->monitor);
    partition_counts_init(&opened->counts);
    CHECK(pthread_rwlock_init(&opened->appender_lock, NULL) == 0);
    CHECK(pthread_mutex_init(&opened->altering, NULL) == 0);
    if (copy_options(opened, options, err) != STATUS_OK || open_clients(opened, err) != STATUS_OK) {
        close_log(&opened->base);
        return STATUS_ERROR;
    }
    kafka_config_warn(options);
    *log = &opened->base;
    return STATUS_OK;
}
