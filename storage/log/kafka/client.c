#include "storage/log/kafka/client.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"
#include "storage/log/backend.h"
#include "storage/log/kafka/timer_slack.h"

enum {
    CLOSE_PATIENCE_MS = 1500,
    /* Every client loses a broker at once and keeps on trying, so they share one warning. */
    UNREACHABLE_REPEAT_MS = 60000,
    SYSLOG_ERROR = 3,
    SYSLOG_WARNING = 4,
    /* Kafka's codes from KIP-848, which the oldest librdkafka has no names for. */
    FENCED_MEMBER_EPOCH = 110,
    STALE_MEMBER_EPOCH = 113,
};

static struct {
    pthread_mutex_t mutex;
    LoggingThrottle throttle;
    int64_t next_unreachable_ms;
} warnings = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Drops librdkafka's "[thrd:name]: ". */
static const char *without_thread(const char *line)
{
    const char *end = strstr(line, "]: ");
    return line[0] == '[' && end != NULL ? end + strlen("]: ") : line;
}

/* Readers speak of an offset reset themselves, since for some it is a failure. A session drops
 * uncommitted records on purpose when it closes, and tells why its transaction failed. */
static bool is_reported_elsewhere(const char *facility, const char *line)
{
    static const char *const facilities[] = {"TERMINATE", "GETPID", "ADDOFFSETS", "TXNERR",
                                             "FATAL"};
    for (size_t i = 0; i < COUNT_OF(facilities); i++) {
        if (strcmp(facility, facilities[i]) == 0)
            return true;
    }
    return strstr(line, "offset reset") != NULL;
}

static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *line)
{
    KafkaClient *client = rd_kafka_opaque(handle);
    line = without_thread(line);
    if (level > SYSLOG_WARNING || is_reported_elsewhere(facility, line)) {
        LOG_DEBUG("librdkafka: %s", line);
        return;
    }
    bool unreachable = strcmp(facility, "FAIL") == 0;
    int64_t now_ms = clock_monotonic_ms();
    if (unreachable && level <= SYSLOG_ERROR) {
        monitor_lock(&client->monitor);
        snprintf(client->connection_failure, sizeof client->connection_failure, "%s", line);
        client->connection_failure_ms = now_ms;
        monitor_unlock(&client->monitor);
    }

    CHECK(pthread_mutex_lock(&warnings.mutex) == 0);
    if (unreachable && now_ms >= warnings.next_unreachable_ms) {
        warnings.next_unreachable_ms = now_ms + UNREACHABLE_REPEAT_MS;
        LOG_WARNING("cannot reach a broker of Kafka at %s, and will keep trying: %s",
                    client->bootstrap_servers, line);
    } else if (!unreachable && logging_throttle_admit(&warnings.throttle)) {
        LOG_WARNING("librdkafka: %s", line);
    }
    CHECK(pthread_mutex_unlock(&warnings.mutex) == 0);
}

/* Batch consumption hands some of a partition's errors, such as its topic having been deleted, to
 * a callback on the consuming thread instead of returning them. */
static _Thread_local rd_kafka_resp_err_t diverted_error;

static void on_error(rd_kafka_t *handle, int code, const char *reason, void *context)
{
    (void)handle;
    (void)context;
    LOG_DEBUG("librdkafka: %s", reason);
    if (!kafka_is_transient(code))
        diverted_error = code;
}

rd_kafka_resp_err_t kafka_consume(rd_kafka_queue_t *queue, rd_kafka_message_t **messages,
                                  size_t capacity, size_t *count)
{
    diverted_error = RD_KAFKA_RESP_ERR_NO_ERROR;
    ssize_t taken = rd_kafka_consume_batch_queue(queue, 0, messages, capacity);
    *count = taken > 0 ? (size_t)taken : 0;
    return taken < 0 ? rd_kafka_last_error() : diverted_error;
}

static void on_event(rd_kafka_t *handle, void *context)
{
    (void)handle;
    waker_wake(((KafkaClient *)context)->waker);
}

static void free_client(KafkaClient *client)
{
    monitor_destroy(&client->monitor);
    free(client->bootstrap_servers);
    free(client->sasl_username);
    free(client->sasl_password);
    free(client);
}

/* Empty if it is not set. */
static char *copy_setting(const rd_kafka_conf_t *config, const char *name)
{
    size_t size = 0;
    bool set = rd_kafka_conf_get(config, name, NULL, &size) == RD_KAFKA_CONF_OK;
    char *value = MEMORY_ARRAY(char, size + 1);
    if (set)
        CHECK(rd_kafka_conf_get(config, name, value, &size) == RD_KAFKA_CONF_OK);
    return value;
}

Status kafka_client_open(const KafkaLogOptions *options, const KafkaRole *role, Waker waker,
                         KafkaClient **client, Error *err)
{
    rd_kafka_conf_t *config;
    TRY(kafka_config_new(options, role, &config, err));
    KafkaClient *opened = MEMORY_NEW(KafkaClient);
    monitor_init(&opened->monitor);
    opened->bootstrap_servers = memory_copy_text(options->bootstrap_servers);
    opened->waker = waker;
    bool consumer = role->type == RD_KAFKA_CONSUMER;
    if (consumer && !kafka_version_at_least(2, 2, 0)) {
        opened->sasl_username = copy_setting(config, "sasl.username");
        opened->sasl_password = copy_setting(config, "sasl.password");
    }
    rd_kafka_conf_set_opaque(config, opened);
    rd_kafka_conf_set_log_cb(config, on_log);
    rd_kafka_conf_set_events(config, consumer ? RD_KAFKA_EVENT_REBALANCE : RD_KAFKA_EVENT_DR);
    rd_kafka_conf_set_error_cb(config, on_error);
    timer_slack_configure(config);

    char reason[512];
    opened->handle = rd_kafka_new(role->type, config, reason, sizeof reason);
    if (opened->handle == NULL) {
        rd_kafka_conf_destroy(config);
        free_client(opened);
        return error_set(err, ERROR_REQUEST, "cannot start a Kafka client: %s", reason);
    }
    bool has_group = rd_kafka_poll_set_consumer(opened->handle) == RD_KAFKA_RESP_ERR_NO_ERROR;
    opened->events = has_group ? rd_kafka_queue_get_consumer(opened->handle)
                               : rd_kafka_queue_get_main(opened->handle);
    rd_kafka_queue_cb_event_enable(opened->events, on_event, opened);
    /* The callback speaks only of a queue that was empty. */
    if (rd_kafka_queue_length(opened->events) > 0)
        waker_wake(waker);
    *client = opened;
    return STATUS_OK;
}

/* Without its broker, librdkafka can take many seconds to give up a commit or a name lookup. */
static void *destroy_handle(void *context)
{
    KafkaClient *client = context;
    rd_kafka_destroy(client->handle);
    monitor_lock(&client->monitor);
    client->destroyed = true;
    bool abandoned = client->abandoned;
    monitor_wake_all(&client->monitor);
    monitor_unlock(&client->monitor);
    if (abandoned)
        free_client(client);
    return NULL;
}

static void begin_close(KafkaClient *client)
{
    rd_kafka_queue_cb_event_enable(client->events, NULL, NULL);
    rd_kafka_queue_destroy(client->events);
    pthread_t thread;
    Error ignored;
    if (thread_start(&thread, "weir-close", destroy_handle, client, &ignored) == STATUS_OK) {
        CHECK(pthread_detach(thread) == 0);
        return;
    }
    rd_kafka_destroy(client->handle);
    client->destroyed = true;
}

static void await_close(KafkaClient *client, int64_t deadline_ms)
{
    monitor_lock(&client->monitor);
    while (!client->destroyed && monitor_wait(&client->monitor, deadline_ms))
        continue;
    bool destroyed = client->destroyed;
    client->abandoned = !destroyed;
    monitor_unlock(&client->monitor);
    if (destroyed)
        free_client(client);
}

void kafka_clients_close(KafkaClient *const *clients, size_t count)
{
    int64_t deadline_ms = clock_monotonic_ms() + CLOSE_PATIENCE_MS;
    for (size_t i = 0; i < count; i++) {
        if (clients[i] != NULL)
            begin_close(clients[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (clients[i] != NULL)
            await_close(clients[i], deadline_ms);
    }
}

/* Before 2.2, a broker's thread that finds every queue full sleeps for up to a second, and draining
 * a queue does not wake it. Setting the credentials, to what they already are, is the one call that
 * wakes those threads without blocking on a request. */
void kafka_client_rouse(KafkaClient *client)
{
    if (client->sasl_username == NULL)
        return;
    CHECK(rd_kafka_sasl_set_credentials(client->handle, client->sasl_username,
                                        client->sasl_password) == NULL);
}

static bool is_unreachable(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
    case RD_KAFKA_RESP_ERR__RESOLVE:
    case RD_KAFKA_RESP_ERR__SSL:
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
    case RD_KAFKA_RESP_ERR__MSG_TIMED_OUT:
        return true;
    default:
        return false;
    }
}

bool kafka_is_transient(rd_kafka_resp_err_t code)
{
    switch ((int)code) {
    case STALE_MEMBER_EPOCH:
    case RD_KAFKA_RESP_ERR__WAIT_COORD:
    case RD_KAFKA_RESP_ERR__WAIT_CACHE:
    case RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS:
    case RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_FENCED_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR:
    case RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NETWORK_EXCEPTION:
    case RD_KAFKA_RESP_ERR_NOT_CONTROLLER:
    case RD_KAFKA_RESP_ERR_NOT_COORDINATOR:
    case RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS:
    case RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION:
    case RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_REPLICA_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT:
    case RD_KAFKA_RESP_ERR_UNKNOWN_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT:
        return true;
    default:
        return is_unreachable(code);
    }
}

static ErrorKind kind_of(rd_kafka_resp_err_t code)
{
    switch ((int)code) {
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
        return ERROR_NOT_FOUND;
    case RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS:
    case RD_KAFKA_RESP_ERR_NON_EMPTY_GROUP:
        return ERROR_EXISTS;
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
        return ERROR_RECORD;
    /* The group, or the transaction, has gone on without this client. */
    case FENCED_MEMBER_EPOCH:
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__FENCED:
    case RD_KAFKA_RESP_ERR__STATE:
    case RD_KAFKA_RESP_ERR__INCONSISTENT:
    case RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_ID_MAPPING:
    case RD_KAFKA_RESP_ERR_INVALID_TXN_STATE:
    case RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER:
    case RD_KAFKA_RESP_ERR_PRODUCER_FENCED:
    case RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID:
    case RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION:
    case RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS:
    case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
    case RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED:
        return ERROR_UNAVAILABLE;
    default:
        if (kafka_is_transient(code))
            return ERROR_UNAVAILABLE;
        /* Positive codes are a broker's refusals; negative ones are librdkafka's own. */
        return code > 0 ? ERROR_REQUEST : ERROR_INTERNAL;
    }
}

static void fill_unreachable(KafkaClient *client, const char *detail, Error *err)
{
    monitor_lock(&client->monitor);
    bool recent = client->connection_failure[0] != '\0' &&
                  clock_monotonic_ms() - client->connection_failure_ms < UNREACHABLE_REPEAT_MS;
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "Kafka at %s does not answer (%s)",
               client->bootstrap_servers, recent ? client->connection_failure : detail);
    monitor_unlock(&client->monitor);
    error_fill_hint(err, "Check that the brokers are running, and that bootstrap.servers and the "
                         "security settings are right.");
}

void kafka_fill_error(KafkaClient *client, rd_kafka_resp_err_t code, const char *detail, Error *err,
                      const char *format, ...)
{
    char text[512];
    if (code == RD_KAFKA_RESP_ERR__FATAL && rd_kafka_fatal_error(client->handle, text, sizeof text))
        detail = text;
    if (detail == NULL || detail[0] == '\0')
        detail = kind_of(code) == ERROR_NOT_FOUND ? "the topic or partition does not exist"
                                                  : rd_kafka_err2str(code);
    if (is_unreachable(code))
        fill_unreachable(client, detail, err);
    else
        error_fill(err, kind_of(code), (Span){0}, "%s", detail);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    error_fill_context(err, "%s", text);
}

Status kafka_check_error_event(KafkaClient *client, rd_kafka_event_t *event, Error *err)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(event);
    const char *detail = rd_kafka_event_error_string(event);
    if (rd_kafka_event_error_is_fatal(event)) {
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "a Kafka client has to start again: %s",
                   detail);
        if (code == RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID)
            error_fill_hint(err, "Another server has this one's group.instance.id, or a copy of "
                                 "its data directory. Give each its own.");
        return STATUS_ERROR;
    }
    if (kind_of(code) == ERROR_REQUEST || kind_of(code) == ERROR_NOT_FOUND)
        return kafka_error(client, code, detail, err, "Kafka reports an error");
    LOG_DEBUG("librdkafka: %s", detail);
    return STATUS_OK;
}

LogTopic kafka_topic_from_metadata(const rd_kafka_metadata_topic_t *metadata)
{
    return (LogTopic){
        .name = metadata->topic,
        .partitions = metadata->partition_cnt,
        .replicas = metadata->partition_cnt > 0 ? metadata->partitions[0].replica_cnt : 0,
    };
}

static rd_kafka_resp_err_t request_metadata(KafkaClient *client, const char *name,
                                            int64_t timeout_ms,
                                            const rd_kafka_metadata_t **metadata)
{
    rd_kafka_topic_t *topic = rd_kafka_topic_new(client->handle, name, NULL);
    if (topic == NULL)
        return rd_kafka_last_error();
    /* A connection that has just broken fails the request at once, though another may work. */
    int64_t deadline_ms = clock_monotonic_ms() + timeout_ms;
    int64_t left_ms = timeout_ms;
    rd_kafka_resp_err_t code;
    do {
        code = rd_kafka_metadata(client->handle, 0, topic, metadata, (int)left_ms);
        left_ms = deadline_ms - clock_monotonic_ms();
    } while (is_unreachable(code) && left_ms > 0);
    rd_kafka_topic_destroy(topic);
    return code;
}

Status kafka_client_metadata(KafkaClient *client, const char *name, int64_t timeout_ms,
                             const rd_kafka_metadata_t **found, Error *err)
{
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_resp_err_t code = request_metadata(client, name, timeout_ms, &metadata);
    if (metadata != NULL) {
        code = metadata->topic_cnt == 1 ? metadata->topics[0].err : RD_KAFKA_RESP_ERR__BAD_MSG;
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
            *found = metadata;
            return STATUS_OK;
        }
        rd_kafka_metadata_destroy(metadata);
    }
    if (kind_of(code) == ERROR_NOT_FOUND)
        return log_error_no_topic(err, name);
    return kafka_error(client, code, NULL, err, "cannot look up topic '%s'", name);
}

Status kafka_client_describe(KafkaClient *client, const char *name, LogTopic *topic, Error *err)
{
    const rd_kafka_metadata_t *metadata;
    TRY(kafka_client_metadata(client, name, KAFKA_LOOKUP_TIMEOUT_MS, &metadata, err));
    *topic = kafka_topic_from_metadata(&metadata->topics[0]);
    topic->name = name;
    rd_kafka_metadata_destroy(metadata);
    return STATUS_OK;
}

/* Naming no topic would ask for all of them. What the broker says of this one does not matter. */
Status kafka_client_ping(KafkaClient *client, Error *err)
{
    const rd_kafka_metadata_t *metadata = NULL;
    rd_kafka_resp_err_t code =
        request_metadata(client, "__consumer_offsets", KAFKA_LOOKUP_TIMEOUT_MS, &metadata);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(client, code, NULL, err, "cannot reach the cluster");
    rd_kafka_metadata_destroy(metadata);
    return STATUS_OK;
}
