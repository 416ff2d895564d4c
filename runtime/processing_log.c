#include "runtime/processing_log.h"

#include <inttypes.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/logging.h"
#include "base/thread.h"
#include "runtime/formats/client_json.h"

enum {
    MESSAGES_PER_SECOND = 100,
    /* One append, which also stays within the batch that a broker takes by default. */
    MOST_QUEUED_BYTES = 900 * 1000,
    LONGEST_ROW_BYTES = 64 * 1024,
    PAUSE_MS = 100,
};

const char processing_log_columns[] =
    "(logger STRING, level STRING, time BIGINT, message STRUCT<type INT, "
    "deserializationError STRUCT<target STRING, errorMessage STRING, recordB64 STRING, "
    "cause ARRAY<STRING>, `topic` STRING>, "
    "recordProcessingError STRUCT<errorMessage STRING, record STRING, cause ARRAY<STRING>>, "
    "productionError STRUCT<errorMessage STRING>, "
    "serializationError STRUCT<target STRING, errorMessage STRING, record STRING, "
    "cause ARRAY<STRING>, `topic` STRING>, "
    "kafkaStreamsThreadError STRUCT<errorMessage STRING, threadName STRING, cause ARRAY<STRING>>>)";

struct ProcessingLog {
    ProcessingLogOptions options;
    Status (*set_up)(void *context, Error *err);
    void *set_up_context;
    bool has_thread;
    pthread_t thread;
    LoggingThrottle throttle;

    Monitor monitor; /* Guards the rest. */
    LogBatch queued;
    bool stopping;
};

/* Messages */

static void print_member(Buffer *out, const char *name, Bytes text)
{
    buffer_append_format(out, ",\"%s\":", name);
    if (text.data != NULL)
        client_json_string(out, text);
    else
        buffer_append_text(out, "null");
}

static void print_cause(Buffer *out, const Error *cause)
{
    buffer_append_text(out, ",\"cause\":[");
    client_json_string(out, bytes_of(cause->message));
    buffer_append_byte(out, ']');
}

/* A record's codec says first which part it failed on. */
static bool is_about_key(const Error *cause)
{
    return strncmp(cause->message, "key: ", strlen("key: ")) == 0;
}

static void print_target(Buffer *out, const ProcessingMessage *message)
{
    print_member(out, "target", bytes_of(is_about_key(message->cause) ? "key" : "value"));
    print_member(out, "topic", bytes_of(message->topic));
}

static void print_undecoded(Buffer *out, const ProcessingMessage *message, bool includes_rows)
{
    Bytes part = is_about_key(message->cause) ? message->record->key : message->record->value;
    bool shown = includes_rows && part.data != NULL && part.length <= LONGEST_ROW_BYTES;
    Buffer text = {0};
    if (shown)
        base64_encode(&text, part);
    print_member(out, "recordB64", shown ? buffer_bytes(&text) : BYTES_ABSENT);
    buffer_free(&text);
}

static void print_row(Buffer *out, const ProcessingMessage *message, bool includes_rows)
{
    Buffer text = {0};
    bool shown = includes_rows && message->columns != NULL;
    buffer_append_byte(&text, '[');
    for (size_t i = 0; shown && i < message->schema.count; i++) {
        buffer_append_text(&text, i > 0 ? "," : "");
        client_json_value(&text, message->schema.columns[i].type, message->columns[i]);
        shown = text.length <= LONGEST_ROW_BYTES;
    }
    buffer_append_byte(&text, ']');
    print_member(out, "record", shown ? buffer_bytes(&text) : BYTES_ABSENT);
    buffer_free(&text);
}

static void print_details(Buffer *out, const ProcessingMessage *message, bool includes_rows)
{
    buffer_append_text(out, "{\"errorMessage\":");
    client_json_string(out, bytes_of(message->text));
    if (message->type != PROCESSING_PRODUCTION_ERROR)
        print_cause(out, message->cause);
    switch (message->type) {
    case PROCESSING_DESERIALIZATION_ERROR:
        print_target(out, message);
        print_undecoded(out, message, includes_rows);
        break;
    case PROCESSING_RECORD_ERROR:
        print_row(out, message, includes_rows);
        break;
    case PROCESSING_SERIALIZATION_ERROR:
        print_target(out, message);
        print_row(out, message, includes_rows);
        break;
    case PROCESSING_QUERY_ERROR:
        print_member(out, "threadName", bytes_of(message->query_id));
        break;
    case PROCESSING_PRODUCTION_ERROR:
        break;
    }
    buffer_append_byte(out, '}');
}

static void print_message(Buffer *out, const ProcessingMessage *message, bool includes_rows,
                          int64_t time_ms)
{
    static const char *const members[] = {
        [PROCESSING_DESERIALIZATION_ERROR] = "deserializationError",
        [PROCESSING_RECORD_ERROR] = "recordProcessingError",
        [PROCESSING_PRODUCTION_ERROR] = "productionError",
        [PROCESSING_SERIALIZATION_ERROR] = "serializationError",
        [PROCESSING_QUERY_ERROR] = "kafkaStreamsThreadError",
    };
    char *logger = memory_format("processing.%s.%s", message->query_id,
                                 message->step != NULL ? message->step : "query");
    buffer_append_text(out, "{\"level\":\"ERROR\"");
    print_member(out, "logger", bytes_of(logger));
    free(logger);
    buffer_append_format(out, ",\"time\":%" PRId64 ",\"message\":{\"type\":%d", time_ms,
                         (int)message->type);
    for (ProcessingType type = 0; type < COUNT_OF(members); type++) {
        buffer_append_format(out, ",\"%s\":", members[type]);
        if (type == message->type)
            print_details(out, message, includes_rows);
        else
            buffer_append_text(out, "null");
    }
    buffer_append_text(out, "}}");
}

bool processing_log_admit(const ProcessingLog *log, ProcessingRate *rate)
{
    if (log == NULL)
        return false;
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms >= rate->period_end_ms)
        *rate = (ProcessingRate){.period_end_ms = now_ms + SECOND_MS};
    return rate->count++ < MESSAGES_PER_SECOND;
}

void processing_log_report(ProcessingLog *log, const ProcessingMessage *message)
{
    Buffer text = {0};
    int64_t time_ms = clock_wall_ms();
    print_message(&text, message, log->options.includes_rows, time_ms);
    LogRecord record = {.value = buffer_bytes(&text), .timestamp_ms = time_ms};
    monitor_lock(&log->monitor);
    if (log->queued.encoded.length + text.length <= MOST_QUEUED_BYTES) {
        log_batch_append(&log->queued, &record, NULL, 0);
        monitor_wake_one(&log->monitor);
    }
    monitor_unlock(&log->monitor);
    buffer_free(&text);
}

/* Writing */

ProcessingLog *processing_log_new(const ProcessingLogOptions *options)
{
    ProcessingLog *log = MEMORY_NEW(ProcessingLog);
    log->options = *options;
    log->queued.topic = options->topic;
    monitor_init(&log->monitor);
    return log;
}

const char *processing_log_topic(const ProcessingLog *log)
{
    return log->options.topic;
}

static void write_queued(ProcessingLog *log)
{
    monitor_lock(&log->monitor);
    LogBatch batch = log->queued;
    log->queued = (LogBatch){.topic = batch.topic};
    monitor_unlock(&log->monitor);
    Error err;
    if (batch.record_count > 0 && log_append(log->options.log, &batch, 1, &err) != STATUS_OK &&
        logging_throttle_admit(&log->throttle))
        LOG_WARNING("the processing log drops %zu messages: %s", batch.record_count, err.message);
    log_batch_free(&batch);
}

/* Sleeps for a moment, so that messages gather, and then until there are any if `needs_messages`.
 * False once the log is stopping. */
static bool rest(ProcessingLog *log, bool needs_messages)
{
    int64_t deadline_ms = clock_monotonic_ms() + PAUSE_MS;
    monitor_lock(&log->monitor);
    while (!log->stopping && monitor_wait(&log->monitor, deadline_ms))
        continue;
    while (!log->stopping && needs_messages && log->queued.record_count == 0)
        monitor_wait(&log->monitor, CLOCK_NEVER);
    bool goes_on = !log->stopping;
    monitor_unlock(&log->monitor);
    return goes_on;
}

static void *run(void *context)
{
    ProcessingLog *log = context;
    Error err;
    while (log->set_up(log->set_up_context, &err) != STATUS_OK) {
        if (err.kind != ERROR_UNAVAILABLE) {
            LOG_WARNING("cannot set up the processing log: %s", error_line(&err).text);
            break;
        }
        if (!rest(log, false))
            return NULL;
    }
    for (bool goes_on = true; goes_on;) {
        goes_on = rest(log, true);
        write_queued(log);
    }
    return NULL;
}

Status processing_log_start(ProcessingLog *log, Status (*set_up)(void *context, Error *err),
                            void *context, Error *err)
{
    log->set_up = set_up;
    log->set_up_context = context;
    TRY(thread_start(&log->thread, "weir-log", run, log, err));
    log->has_thread = true;
    return STATUS_OK;
}

void processing_log_stop(ProcessingLog *log)
{
    monitor_lock(&log->monitor);
    log->stopping = true;
    monitor_wake_all(&log->monitor);
    monitor_unlock(&log->monitor);
    if (log->has_thread)
        thread_join(log->thread);
    log->has_thread = false;
}

void processing_log_free(ProcessingLog *log)
{
    log_batch_free(&log->queued);
    monitor_destroy(&log->monitor);
    free(log);
}
