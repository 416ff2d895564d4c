/* client.h: one librdkafka handle, with its logging, its errors and a close that cannot hang.
 *
 * Threading: as librdkafka's handles, any thread, except for opening and closing. */
#pragma once

#include "base/thread.h"
#include "storage/log/kafka/config.h"

enum {
    KAFKA_LOOKUP_TIMEOUT_MS = 5000,  /* For a question that any broker can answer. */
    KAFKA_CHANGE_TIMEOUT_MS = 30000, /* For a change, once a broker is known to answer. */
};

typedef struct KafkaClient {
    rd_kafka_t *handle;
    rd_kafka_queue_t *events; /* The handle's own queue, and its group's if it has one. */
    char *bootstrap_servers;
    Waker waker;
    /* What kafka_client_rouse needs; NULL where it has nothing to do. */
    char *sasl_username;
    char *sasl_password;

    Monitor monitor; /* Guards what follows. */
    char connection_failure[256];
    int64_t connection_failure_ms;
    bool destroyed;
    bool abandoned;
} KafkaClient;

/* `waker` is woken when `events` stops being empty. Opening waits for no broker. */
Status kafka_client_open(const KafkaLogOptions *options, const KafkaRole *role, Waker waker,
                         KafkaClient **client, Error *err);

/* Closes those that are not NULL, side by side; a consumer leaves its group. A client that takes
 * more than a moment finishes in the background. No waker is called after it returns. */
void kafka_clients_close(KafkaClient *const *clients, size_t count);

/* Makes a consumer look again at the partitions whose prefetch queues were full. It neither waits
 * nor sends anything. */
void kafka_client_rouse(KafkaClient *client);

/* Takes what a partition's queue holds, without waiting. The messages are the caller's to destroy
 * even if it returns an error. */
rd_kafka_resp_err_t kafka_consume(rd_kafka_queue_t *queue, rd_kafka_message_t **messages,
                                  size_t capacity, size_t *count);

/* Whether waiting may cure it. */
bool kafka_is_transient(rd_kafka_resp_err_t code);

/* Fills `err` with "<what the format says>: <why>", and a kind to suit the code. `detail` is the
 * broker's own account, or NULL. It is worth STATUS_ERROR. */
#define kafka_error(...) (kafka_fill_error(__VA_ARGS__), STATUS_ERROR)
void kafka_fill_error(KafkaClient *client, rd_kafka_resp_err_t code, const char *detail, Error *err,
                      const char *format, ...) PRINTF_LIKE(5, 6);

/* Fails if an RD_KAFKA_EVENT_ERROR is more than trouble with a connection. */
Status kafka_check_error_event(KafkaClient *client, rd_kafka_event_t *event, Error *err);

/* Asks a broker about one topic, which also brings this client's idea of it up to date. */
Status kafka_client_describe(KafkaClient *client, const char *name, LogTopic *topic, Error *err);

/* The same, with the whole answer, which has that one topic and is the caller's to destroy. */
Status kafka_client_metadata(KafkaClient *client, const char *name, int64_t timeout_ms,
                             const rd_kafka_metadata_t **found, Error *err);

/* Succeeds if a broker answers. */
Status kafka_client_ping(KafkaClient *client, Error *err);

/* Borrows the name. */
LogTopic kafka_topic_from_metadata(const rd_kafka_metadata_topic_t *metadata);
