#include "storage/log/kafka/config.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/check.h"
#include "base/logging.h"
#include "base/text_number.h"
#include "storage/log/kafka/setting_hint.h"

static const LogSetting common_settings[] = {
    {"allow.auto.create.topics", "false"},
    {"socket.nagle.disable", "true"},
    {"socket.keepalive.enable", "true"},
    {"reconnect.backoff.max.ms", "1000"},
    {"log.connection.close", "false"},
    /* How long a topic may be unknown before writing to it fails. */
    {"topic.metadata.propagation.max.ms", "5000"},
};

static const LogSetting consumer_settings[] = {
    {"isolation.level", "read_committed"},
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"enable.partition.eof", "true"},
    /* Readers notice the jump, and refuse it if they are strict. */
    {"auto.offset.reset", "earliest"},
};

/* In either protocol, only the range assignor keeps equally sized topics co-partitioned. */
static const LogSetting classic_group_settings[] = {
    {"partition.assignment.strategy", "range"},
    {"session.timeout.ms", "10000"},
    {"heartbeat.interval.ms", "1000"},
};

/* The timeouts are then the broker's. */
static const LogSetting broker_group_settings[] = {
    {"group.protocol", "consumer"},
    {"group.remote.assignor", "range"},
};

/* A full queue would block or drop a record, so weir bounds the queue itself. */
static const LogSetting producer_settings[] = {
    {"enable.idempotence", "true"},
    {"acks", "all"},
    /* About the largest request that a broker takes, so that it is each topic's limit that counts.
     */
    {"message.max.bytes", "100000000"},
    {"queue.buffering.max.messages", "2147483647"},
    {"queue.buffering.max.kbytes", "2147483647"},
};

typedef struct Reserved {
    const char *names;  /* With librdkafka's aliases, between spaces. */
    const char *values; /* Those that agree with what weir sets, between spaces. */
    const char *reason;
} Reserved;

static const Reserved reserved_settings[] = {
    {"acks request.required.acks", "all -1", "writes wait for every in-sync replica"},
    {"enable.idempotence", "true", "retries must not repeat or reorder records"},
    {"delivery.report.only.error", "false", "a commit awaits every record's delivery"},
    {"queue.buffering.max.messages queue.buffering.max.kbytes", "",
     "weir.memory.limit bounds what awaits sending"},
    {"partitioner", "murmur2_random", "keys are partitioned as the Java client does it"},
    {"transactional.id", "", "processing.guarantee decides on transactions"},
    {"isolation.level", "read_committed", "queries read committed records only"},
    {"enable.auto.commit auto.commit.enable enable.auto.offset.store", "false",
     "offsets are committed only after their output"},
    {"enable.partition.eof", "true", "readers need to know where a partition ends"},
    {"auto.offset.reset", "", "each query has its own auto.offset.reset, with no prefix"},
    {"allow.auto.create.topics", "false", "only statements create topics"},
    {"group.id", "", "each query has a group of its own"},
    {"group.instance.id", "", "the server's group.instance.id names its members"},
    {"partition.assignment.strategy group.remote.assignor", "range",
     "joined topics must stay co-partitioned"},
    {"group.protocol", "classic", "the server's group.protocol chooses it, with no prefix"},
    {"bootstrap.servers metadata.broker.list", "", "every client uses the one cluster"},
    {"enabled_events log.queue", "", "weir serves the clients' queues"},
};

static bool is_listed(const char *words, const char *word)
{
    while (*words != '\0') {
        size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

static const char *without_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static Status set(rd_kafka_conf_t *config, const char *name, const char *value, Error *err)
{
    char reason[512];
    rd_kafka_conf_res_t result = rd_kafka_conf_set(config, name, value, reason, sizeof reason);
    if (result == RD_KAFKA_CONF_OK)
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0}, "librdkafka rejects the setting %s: %s", name,
               reason);
    return result == RD_KAFKA_CONF_UNKNOWN ? setting_hint_for_unknown(name, err) : STATUS_ERROR;
}

static Status set_all(rd_kafka_conf_t *config, const LogSetting *settings, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(set(config, settings[i].name, settings[i].value, err));
    return STATUS_OK;
}

static Status set_for_user(rd_kafka_conf_t *config, rd_kafka_type_t type, LogSetting given,
                           Error *err)
{
    bool consumer = type == RD_KAFKA_CONSUMER;
    if (without_prefix(given.name, consumer ? "producer." : "consumer.") != given.name)
        return STATUS_OK;
    const char *name = without_prefix(given.name, consumer ? "consumer." : "producer.");

    for (size_t i = 0; i < COUNT_OF(reserved_settings); i++) {
        const Reserved *reserved = &reserved_settings[i];
        if (!is_listed(reserved->names, without_prefix(name, "topic.")))
            continue;
        if (is_listed(reserved->values, given.value))
            return STATUS_OK;
        error_fill(err, ERROR_REQUEST, (Span){0}, "weir does not support %s=%s: %s", given.name,
                   given.value, reserved->reason);
        return error_hint(err, "Remove the setting.");
    }
    return set(config, name, given.value, err);
}

/* 0 for a setting of topics while none of those has been set. */
static int64_t number_of(const rd_kafka_conf_t *config, const char *name)
{
    char text[32];
    size_t size = sizeof text;
    int64_t number = 0;
    if (rd_kafka_conf_get(config, name, text, &size) == RD_KAFKA_CONF_OK)
        CHECK(text_integer_parse(bytes_of(text), 0, INT32_MAX, &number));
    return number;
}

/* 0 is no limit, whether it is `most` or the setting's value. */
static Status cap(rd_kafka_conf_t *config, const char *name, int64_t most, Error *err)
{
    int64_t value = number_of(config, name);
    if (most == 0 || (value > 0 && value <= most))
        return STATUS_OK;
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, most);
    return set(config, name, text, err);
}

static bool is_transactional(const KafkaRole *role)
{
    for (size_t i = 0; i < role->setting_count; i++) {
        if (strcmp(role->settings[i].name, "transactional.id") == 0)
            return true;
    }
    return false;
}

static Status set_group_protocol(rd_kafka_conf_t *config, const KafkaLogOptions *options,
                                 Error *err)
{
    if (options->broker_assigns)
        return set_all(config, broker_group_settings, COUNT_OF(broker_group_settings), err);
    return set_all(config, classic_group_settings, COUNT_OF(classic_group_settings), err);
}

static Status fill(rd_kafka_conf_t *config, const KafkaLogOptions *options, const KafkaRole *role,
                   Error *err)
{
    TRY(set(config, "bootstrap.servers", options->bootstrap_servers, err));
    TRY(set(config, "client.id", options->client_id != NULL ? options->client_id : "weir", err));
    TRY(set_all(config, common_settings, COUNT_OF(common_settings), err));
    if (role->type == RD_KAFKA_CONSUMER) {
        TRY(set_all(config, consumer_settings, COUNT_OF(consumer_settings), err));
        TRY(set_group_protocol(config, options, err));
        /* How soon a partition whose queue was full is looked at again. */
        if (kafka_version_at_least(2, 2, 0))
            TRY(set(config, "fetch.queue.backoff.ms", "2", err));
    } else {
        TRY(set_all(config, producer_settings, COUNT_OF(producer_settings), err));
    }
    TRY(set_all(config, role->settings, role->setting_count, err));
    for (size_t i = 0; i < options->client_setting_count; i++)
        TRY(set_for_user(config, role->type, options->client_settings[i], err));
    /* No delivery outlasts its transaction, and librdkafka refuses to be told that it may. */
    if (is_transactional(role))
        TRY(cap(config, "message.timeout.ms", number_of(config, "transaction.timeout.ms"), err));
    TRY(cap(config, "message.timeout.ms", role->longest_delivery_ms, err));
    /* A topic's limit applies to a whole batch, and librdkafka does not split a refused one. */
    return cap(config, "batch.size", (int64_t)role->most_batch_bytes, err);
}

Status kafka_config_new(const KafkaLogOptions *options, const KafkaRole *role,
                        rd_kafka_conf_t **config, Error *err)
{
    *config = rd_kafka_conf_new();
    if (fill(*config, options, role, err) == STATUS_OK)
        return STATUS_OK;
    rd_kafka_conf_destroy(*config);
    return STATUS_ERROR;
}

KafkaLogOptions kafka_options_with(KafkaLogOptions options, const LogSetting *added,
                                   size_t added_count, Arena *arena)
{
    size_t count = options.client_setting_count;
    LogSetting *settings = ARENA_ARRAY(arena, LogSetting, count + added_count);
    for (size_t i = 0; i < count; i++)
        settings[i] = options.client_settings[i];
    for (size_t i = 0; i < added_count; i++)
        settings[count++] = (LogSetting){arena_copy_text(arena, added[i].name),
                                         arena_copy_text(arena, added[i].value)};
    options.client_settings = settings;
    options.client_setting_count = count;
    return options;
}

Status kafka_config_check(const KafkaLogOptions *options, Error *err)
{
    for (size_t i = 0; options->broker_assigns && i < options->client_setting_count; i++) {
        LogSetting given = options->client_settings[i];
        if (strcmp(given.name, "consumer.group.protocol") != 0)
            continue;
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s cannot be set beside group.protocol=consumer",
                   given.name);
        return error_hint(err, "Remove the setting.");
    }
    if (!options->broker_assigns || kafka_version_at_least(2, 12, 0))
        return STATUS_OK;
    error_fill(err, ERROR_REQUEST, (Span){0},
               "group.protocol=consumer needs librdkafka 2.12 or later, and this is %s",
               rd_kafka_version_str());
    return error_hint(err, "Install a newer librdkafka, or remove the setting.");
}

void kafka_config_warn(const KafkaLogOptions *options)
{
    for (size_t i = 0; i < options->client_setting_count; i++) {
        LogSetting setting = options->client_settings[i];
        if (strstr(setting.name, "sasl.mechanism") != NULL &&
            strstr(setting.value, "SCRAM") != NULL && !kafka_version_at_least(2, 6, 1)) {
            LOG_WARNING("librdkafka %s cannot sign in to Kafka 4 with SCRAM; that needs 2.6.1",
                        rd_kafka_version_str());
            return;
        }
    }
}
