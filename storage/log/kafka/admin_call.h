/* admin_call.h: one admin request, with a queue of its own for the result. Begin it, send the
 * request with its options and queue, await it, and end it. Threading: one thread. */
#pragma once

#include "storage/log/kafka/kafka.h"

typedef struct AdminCall {
    KafkaClient *client;
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *queue;
    rd_kafka_event_t *result;
    rd_kafka_resp_err_t code; /* Set it to what the result says of the topic or group. */
    const char *detail;       /* Borrowed from the result. */
} AdminCall;

/* Finds out first whether any broker answers, which is much quicker than a request timing out. */
Status admin_call_begin(AdminCall *call, KafkaLog *log, Error *err);

/* True if there is an answer to look into. A request that times out also gives a result. */
bool admin_call_await(AdminCall *call);

/* These take the outcome of a request about one topic, or one group. */
void admin_call_take_topic(AdminCall *call, const rd_kafka_topic_result_t **results, size_t count);
void admin_call_take_error(AdminCall *call, const rd_kafka_error_t *error);

/* Frees the result, and fails with "cannot <action> '<name>'" if `code` is set. */
Status admin_call_end(AdminCall *call, const char *action, const char *name, Error *err);
