/* commit.h: a session's at-least-once commit, as steps that never wait.
 *
 * It awaits the output, then writes and awaits the changelogs, then stores the offsets. In any
 * other order, state could remember a record whose output a crash then lost, and swallow it on
 * replay.
 *
 * Threading: the session's owner, except for kafka_commit_receipt. */
#pragma once

#include "storage/log/kafka/producer.h"
#include "storage/log/session.h"

typedef enum CommitStep {
    COMMIT_IDLE,
    COMMIT_AWAITING_OUTPUT,
    COMMIT_AWAITING_CHANGELOGS,
    COMMIT_SENDING_OFFSETS,
    COMMIT_AWAITING_OFFSETS,
    COMMIT_DONE,
} CommitStep;

/* Start with the three pointers. */
typedef struct KafkaCommit {
    KafkaClient *consumer;
    KafkaClient *producer;
    atomic_size_t *held_bytes;

    CommitStep step;
    LogCommit request;
    /* One takes what is being sent, while the other's records are awaited. */
    Receipt outputs[2];
    atomic_uint epoch;
    Receipt *changelogs;
    int64_t retry_ms; /* When offsets that could not be stored are sent again. */
} KafkaCommit;

/* After the producer has been closed. */
void kafka_commit_free(KafkaCommit *commit);

/* Any thread. The receipt for output that the next commit covers. */
Receipt *kafka_commit_receipt(KafkaCommit *commit);

void kafka_commit_begin(KafkaCommit *commit, const LogCommit *request);

/* Takes every step that it can. It never passes a record that was refused. */
Status kafka_commit_advance(KafkaCommit *commit, bool *finished, Error *err);

/* Takes the consumer's RD_KAFKA_EVENT_OFFSET_COMMIT. */
Status kafka_commit_take_answer(KafkaCommit *commit, rd_kafka_event_t *answer, Error *err);
