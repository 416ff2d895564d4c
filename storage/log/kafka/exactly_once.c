/* exactly_once.c: each commit is one Kafka transaction, of output, changelogs and offsets.
 *
 * A producer takes no record while it commits. So that tasks need not stand still meanwhile, what
 * they send is kept here, and opens the next transaction.
 *
 * No failure is mended in place. The session closes, and the next producer with this transactional
 * id settles whatever this one left, before any offset is read. */
#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"
#include "storage/log/kafka/guarantee.h"

enum {
    /* With any other timeout, librdkafka warns, its state and the broker's may part ways. */
    TRANSACTION_TIMEOUT = -1,
    START_SLICE_MS = 200,
    START_PATIENCE_MS = 30000,
    ABORT_PATIENCE_MS = 500,
    DRAIN_SLICE_MS = 10,
};

typedef enum TransactionStep {
    TRANSACTION_NONE, /* The producer has yet to fence its predecessors. */
    TRANSACTION_OPEN,
    TRANSACTION_CLOSING,
    TRANSACTION_AWAITING_RECORDS,
} TransactionStep;

typedef VECTOR(LogBatch) BatchList;

typedef struct ExactlyOnce {
    Guarantee base;
    TransactionStep step;
    int64_t start_deadline_ms;
    Receipt output;
    /* As of the assignment. The consumer's own is blanked when it loses its place in the group, and
     * a transaction with that would not be fenced. */
    rd_kafka_consumer_group_metadata_t *membership;
    bool broker_assigns; /* A member's epoch then also rises while its assignment stays the same. */
    atomic_bool has_records;
    atomic_bool doomed; /* A record was turned away because the transaction had failed. */

    Monitor monitor; /* Guards what follows. */
    bool deferring;
    BatchList deferred; /* Each owns its topic's name too. */
} ExactlyOnce;

/* Takes over `failure`, which is NULL for success. */
static Status check(ExactlyOnce *transaction, rd_kafka_error_t *failure, const char *action,
                    Error *err)
{
    if (failure == NULL)
        return STATUS_OK;
    kafka_fill_error(transaction->base.producer, rd_kafka_error_code(failure),
                     rd_kafka_error_string(failure), err, "%s", action);
    rd_kafka_error_destroy(failure);
    /* Transactions fail in too many ways to list, and most are worth another producer's try. */
    bool is_specific = err->kind == ERROR_RECORD || err->kind == ERROR_NOT_FOUND;
    if (transaction->step != TRANSACTION_NONE && !is_specific)
        err->kind = ERROR_UNAVAILABLE;
    return STATUS_ERROR;
}

static Status open_transaction(ExactlyOnce *transaction, Error *err)
{
    TRY(check(transaction, rd_kafka_begin_transaction(transaction->base.producer->handle),
              "cannot begin a transaction", err));
    transaction->step = TRANSACTION_OPEN;
    transaction->has_records = false;
    return STATUS_OK;
}

static Status fence_predecessors(ExactlyOnce *transaction, Error *err)
{
    KafkaClient *producer = transaction->base.producer;
    if (transaction->start_deadline_ms == 0)
        transaction->start_deadline_ms = clock_monotonic_ms() + START_PATIENCE_MS;
    rd_kafka_error_t *failure = rd_kafka_init_transactions(producer->handle, START_SLICE_MS);
    if (!rd_kafka_error_is_retriable(failure)) {
        TRY(check(transaction, failure, "cannot start transactions", err));
        return open_transaction(transaction, err);
    }
    rd_kafka_error_destroy(failure);
    if (clock_monotonic_ms() < transaction->start_deadline_ms) { /* It goes on meanwhile. */
        waker_wake(producer->waker);
        return STATUS_OK;
    }
    error_fill(err, ERROR_UNAVAILABLE, (Span){0},
               "cannot start transactions: Kafka at %s has no transaction coordinator to offer",
               producer->bootstrap_servers);
    return error_hint(err, "With fewer than three brokers, lower their transaction.state.log."
                           "replication.factor and transaction.state.log.min.isr.");
}

static void forget_membership(ExactlyOnce *transaction)
{
    if (transaction->membership != NULL)
        rd_kafka_consumer_group_metadata_destroy(transaction->membership);
    transaction->membership = NULL;
}

static void note_membership(ExactlyOnce *transaction)
{
    forget_membership(transaction);
    transaction->membership = rd_kafka_consumer_group_metadata(transaction->base.consumer->handle);
    CHECK(transaction->membership != NULL);
}

static Status prepare(Guarantee *base, bool *ready, Error *err)
{
    ExactlyOnce *transaction = (ExactlyOnce *)base;
    note_membership(transaction);
    if (transaction->step == TRANSACTION_NONE)
        TRY(fence_predecessors(transaction, err));
    *ready = transaction->step != TRANSACTION_NONE;
    return STATUS_OK;
}

/* Sending */

static Status produce(ExactlyOnce *transaction, const LogBatch *batch, Error *err)
{
    Guarantee *base = &transaction->base;
    transaction->has_records = true;
    if (kafka_produce(base->producer, batch, &transaction->output, &base->held_bytes, err) ==
        STATUS_OK)
        return STATUS_OK;
    if (err->kind != ERROR_UNAVAILABLE)
        return STATUS_ERROR;
    /* This batch is not to blame, and the owner can find out what is. */
    transaction->doomed = true;
    waker_wake(base->producer->waker);
    return STATUS_OK;
}

static void defer(ExactlyOnce *transaction, const LogBatch *batch)
{
    LogBatch copy = {.topic = memory_copy_text(batch->topic),
                     .partition = batch->partition,
                     .record_count = batch->record_count};
    buffer_append_bytes(&copy.encoded, buffer_bytes(&batch->encoded));
    VECTOR_PUSH(&transaction->deferred, copy);
    transaction->base.held_bytes += kafka_batch_bytes(batch);
}

static void free_deferred(ExactlyOnce *transaction, LogBatch *batch)
{
    transaction->base.held_bytes -= kafka_batch_bytes(batch);
    free((void *)batch->topic);
    log_batch_free(batch);
}

static Status send_batch(Guarantee *base, const LogBatch *batch, Error *err)
{
    ExactlyOnce *transaction = (ExactlyOnce *)base;
    monitor_lock(&transaction->monitor);
    bool deferring = transaction->deferring;
    if (deferring)
        defer(transaction, batch);
    monitor_unlock(&transaction->monitor);
    return deferring ? STATUS_OK : produce(transaction, batch, err);
}

/* Later batches are deferred too until none is left, which keeps each thread's in order. */
static Status send_deferred(ExactlyOnce *transaction, Error *err)
{
    Status status = STATUS_OK;
    for (bool more = true; more && status == STATUS_OK;) {
        monitor_lock(&transaction->monitor);
        BatchList batches = transaction->deferred;
        transaction->deferred = (BatchList){0};
        more = transaction->deferring = batches.count > 0;
        monitor_unlock(&transaction->monitor);
        for (size_t i = 0; i < batches.count; i++) {
            if (status == STATUS_OK)
                status = produce(transaction, &batches.items[i], err);
            free_deferred(transaction, &batches.items[i]);
        }
        VECTOR_FREE(&batches);
    }
    return status;
}

/* Committing */

static void begin_commit(Guarantee *base)
{
    ExactlyOnce *transaction = (ExactlyOnce *)base;
    CHECK(transaction->step == TRANSACTION_OPEN);
    transaction->step = TRANSACTION_CLOSING;
    monitor_lock(&transaction->monitor);
    transaction->deferring = true;
    monitor_unlock(&transaction->monitor);
}

/* Beginning a transaction inside another always fails, with the reason why that one did. */
static Status explain_doom(ExactlyOnce *transaction, Error *err)
{
    rd_kafka_error_t *failure = rd_kafka_begin_transaction(transaction->base.producer->handle);
    CHECK(failure != NULL);
    return check(transaction, failure, "the transaction failed", err);
}

/* Offsets go with every transaction, moved or not: they are what the group fences. */
static Status send_offsets(ExactlyOnce *transaction, Error *err)
{
    if (transaction->broker_assigns) {
        note_membership(transaction);
        if (rd_kafka_assignment_lost(transaction->base.consumer->handle))
            return error_set(err, ERROR_UNAVAILABLE, "the group took the partitions away");
    }
    rd_kafka_topic_partition_list_t *list = guarantee_list_offsets(&transaction->base);
    rd_kafka_error_t *failure = rd_kafka_send_offsets_to_transaction(
        transaction->base.producer->handle, list, transaction->membership, TRANSACTION_TIMEOUT);
    rd_kafka_topic_partition_list_destroy(list);
    transaction->base.was_overtaken =
        transaction->broker_assigns &&
        rd_kafka_error_code(failure) == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
    if (rd_kafka_error_code(failure) != RD_KAFKA_RESP_ERR__STATE)
        return check(transaction, failure, "cannot add offsets to the transaction", err);
    rd_kafka_error_destroy(failure); /* Something else failed the transaction meanwhile. */
    return explain_doom(transaction, err);
}

static Status advance(Guarantee *base, bool *finished, Error *err)
{
    ExactlyOnce *transaction = (ExactlyOnce *)base;
    *finished = false;
    if (transaction->doomed)
        return explain_doom(transaction, err);
    if (transaction->step == TRANSACTION_CLOSING) {
        transaction->step = TRANSACTION_AWAITING_RECORDS;
        TRY(guarantee_send_changelogs(base, base->request.changelog_count, err));
        TRY(send_offsets(transaction, err));
    }
    /* The commit would wait for the reports, which only this thread takes. */
    if (transaction->step != TRANSACTION_AWAITING_RECORDS ||
        !receipt_is_delivered(&transaction->output) || !guarantee_changelogs_are_delivered(base))
        return STATUS_OK;
    guarantee_settle_changelogs(base);
    TRY(check(transaction, rd_kafka_commit_transaction(base->producer->handle, TRANSACTION_TIMEOUT),
              "cannot commit the transaction", err));
    TRY(open_transaction(transaction, err));
    *finished = true;
    return send_deferred(transaction, err);
}

static Status take_answer(Guarantee *base, rd_kafka_event_t *answer, Error *err)
{
    /* A failed transaction purges the queue, often before it reports the record that was at fault.
     */
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    if (code != RD_KAFKA_RESP_ERR__PURGE_QUEUE && code != RD_KAFKA_RESP_ERR__PURGE_INFLIGHT)
        return guarantee_take_report(base, answer, err);
    ((ExactlyOnce *)base)->doomed = true;
    return STATUS_OK;
}

/* Closing */

/* Until it is aborted, the transaction holds up everyone who reads its partitions. */
static void abort_briefly(KafkaClient *producer)
{
    int64_t deadline_ms = clock_monotonic_ms() + ABORT_PATIENCE_MS;
    while (rd_kafka_outq_len(producer->handle) > 0) {
        if (clock_monotonic_ms() >= deadline_ms)
            return;
        rd_kafka_event_destroy(rd_kafka_queue_poll(producer->events, DRAIN_SLICE_MS));
    }
    rd_kafka_error_t *failure = rd_kafka_abort_transaction(producer->handle, ABORT_PATIENCE_MS);
    if (failure != NULL) {
        LOG_DEBUG("a transaction is left to its successor or its timeout: %s",
                  rd_kafka_error_string(failure));
        rd_kafka_error_destroy(failure);
    }
}

static void abandon(Guarantee *base)
{
    ExactlyOnce *transaction = (ExactlyOnce *)base;
    if (transaction->has_records || transaction->step > TRANSACTION_OPEN)
        abort_briefly(base->producer);
    for (size_t i = 0; i < transaction->deferred.count; i++)
        free_deferred(transaction, &transaction->deferred.items[i]);
    VECTOR_FREE(&transaction->deferred);
    forget_membership(transaction);
    monitor_destroy(&transaction->monitor);
}

Guarantee *exactly_once_new(KafkaClient *consumer, KafkaClient *producer, bool broker_assigns)
{
    static const GuaranteeOps ops = {
        .prepare = prepare,
        .send = send_batch,
        .begin_commit = begin_commit,
        .advance = advance,
        .take_answer = take_answer,
        .abandon = abandon,
    };
    ExactlyOnce *transaction = MEMORY_NEW(ExactlyOnce);
    transaction->base = (Guarantee){.ops = &ops, .consumer = consumer, .producer = producer};
    transaction->broker_assigns = broker_assigns;
    monitor_init(&transaction->monitor);
    return &transaction->base;
}
