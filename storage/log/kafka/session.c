/* A session has one consumer, and with a group also one producer. Its owner serves both clients'
 * events; records go straight to the readers' queues.
 *
 * With no group it starts partitions one by one, which needs no coordinator and no right to any
 * group. */
#include <inttypes.h>
#include <xxhash.h>

#include "base/check.h"
#include "base/clock.h"
#include "storage/log/kafka/allowance.h"
#include "storage/log/kafka/fellows.h"
#include "storage/log/kafka/guarantee.h"
#include "storage/log/kafka/membership.h"
#include "storage/log/kafka/reader.h"

enum {
    LEAST_PARTITION_BYTES = 512 << 10,
    MOST_PARTITION_BYTES = 16 << 20,
    MOST_FETCH_BYTES = 1 << 20,
    QUEUED_RECORD_BYTES = 512, /* What a small record costs in a prefetch queue. */
    LEAST_FETCH_WAIT_MS = 10,
    MOST_FETCH_WAIT_MS = 50,
    LONE_FETCH_WAIT_MS = 100,
    COMMITTED_TIMEOUT_MS = 1000,
    TRANSACTION_TIMEOUT_MS = 10000, /* Beyond the time between commits. */
};

typedef struct KafkaSession {
    LogSession base;
    KafkaLog *log;
    Arena arena;
    KafkaLogOptions client_options; /* The log's, and then its own settings. */
    char *group;
    const char *member_name; /* NULL if the server has no instance id. */
    size_t partition_count;  /* Of all the group's topics. */
    size_t buffer_bytes;
    Waker waker;

    KafkaClient *consumer; /* With no group, opened once the partitions to read are known. */
    Prefetch prefetch;
    VECTOR(KafkaReader *) readers;
    Membership membership;
    bool awaits_start; /* The owner has heard of the offer. */
    Fellows fellows;
    Arena event_arena;

    bool exactly_once;
    int64_t commit_interval_ms;
    size_t most_batch_bytes;
    KafkaClient *producer;
    Guarantee *guarantee;
    Allowance allowance;
    int64_t commit_began_ms;
    atomic_bool turned_away; /* Someone was told of congestion, and waits to be woken. */
} KafkaSession;

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* A broker holds a fetch that finds nothing, and a consumer has one fetch at a time with it. So
 * while idle partitions are waited on, a busy one whose queue was full cannot be refilled. With
 * several partitions the wait is therefore short. But each ends in another request, so it is longer
 * where there are many consumers already. A new record ends it at once in any case. */
static int64_t fetch_wait_ms(const KafkaSession *session, size_t partition_count)
{
    if (partition_count <= 1)
        return LONE_FETCH_WAIT_MS;
    return clamp(session->log->consumer_count * 3 / 2, LEAST_FETCH_WAIT_MS, MOST_FETCH_WAIT_MS);
}

/* librdkafka's limits apply to each partition's queue, which can hold them and one fetch more. */
static Status open_consumer(KafkaSession *session, size_t partition_count, Error *err)
{
    int64_t share = clamp((int64_t)(session->buffer_bytes / (partition_count + !partition_count)),
                          LEAST_PARTITION_BYTES, MOST_PARTITION_BYTES);
    session->prefetch = (Prefetch){.records = share / 2 / QUEUED_RECORD_BYTES, .bytes = share / 2};
    int64_t fetch_bytes = clamp(share / 6, 0, MOST_FETCH_BYTES);
    Arena *arena = &session->event_arena;
    LogSetting settings[] = {
        {"queued.min.messages", arena_format(arena, "%" PRId64, session->prefetch.records)},
        {"queued.max.messages.kbytes",
         arena_format(arena, "%" PRId64, session->prefetch.bytes >> 10)},
        {"max.partition.fetch.bytes", arena_format(arena, "%" PRId64, fetch_bytes)},
        {"fetch.max.bytes", "52428800"}, /* Left unset, it shrinks to one queue's limit. */
        {"fetch.wait.max.ms",
         arena_format(arena, "%" PRId64, fetch_wait_ms(session, partition_count))},
        {"fetch.error.backoff.ms", "100"},
        /* Until added partitions are noticed, keys that have moved are counted in two places. */
        {"topic.metadata.refresh.interval.ms", "5000"},
        {"metadata.max.age.ms", "900000"}, /* Left unset, it shrinks with that. */
        {"group.id", session->group},
        /* The broker would hold a named member's partitions for it, even after a clean stop. */
        {session->client_options.broker_assigns ? "client.id" : "group.instance.id",
         session->member_name},
    };
    size_t unset_count = (session->group == NULL) + (session->member_name == NULL);
    KafkaRole role = {RD_KAFKA_CONSUMER, settings, COUNT_OF(settings) - unset_count, 0};
    TRY(kafka_client_open(&session->client_options, &role, session->waker, &session->consumer,
                          err));
    session->log->consumer_count++;
    return STATUS_OK;
}

static Status open_producer(KafkaSession *session, Error *err)
{
    const KafkaLogOptions *log_options = &session->client_options;
    Arena *arena = &session->event_arena;
    if (!session->exactly_once) {
        /* Records wait for a broker that is away for as long as the group keeps this member. */
        LogSetting settings[] = {{"message.timeout.ms", "0"}};
        KafkaRole role = {RD_KAFKA_PRODUCER, settings, COUNT_OF(settings),
                          session->most_batch_bytes};
        return kafka_client_open(log_options, &role, session->waker, &session->producer, err);
    }
    CHECK(log_options->instance_id != NULL);
    LogSetting settings[] = {
        {"transactional.id",
         fellows_transactional_id(log_options->instance_id, session->group, arena)},
        {"transaction.timeout.ms",
         arena_format(arena, "%" PRId64, TRANSACTION_TIMEOUT_MS + session->commit_interval_ms)},
        /* A transaction that follows another at once is told to try again. */
        {"retry.backoff.ms", "10"},
    };
    KafkaRole role = {RD_KAFKA_PRODUCER, settings, COUNT_OF(settings), session->most_batch_bytes};
    TRY(kafka_client_open(log_options, &role, session->waker, &session->producer, err));
    /* With no connection yet, it would look for its coordinator only half a second later. */
    return kafka_client_ping(session->producer, err);
}

static Guarantee *new_guarantee(const KafkaSession *session)
{
    if (!session->exactly_once)
        return at_least_once_new(session->consumer, session->producer);
    return exactly_once_new(session->consumer, session->producer,
                            session->client_options.broker_assigns);
}

static Status join_group(KafkaSession *session, const LogSessionOptions *options, Error *err)
{
    KafkaLog *log = session->log;
    uint32_t subscription_hash = 0;
    for (size_t i = 0; i < options->topic_count; i++) {
        LogTopic topic;
        TRY(kafka_find_topic(log, log->admin, options->topics[i], &topic, err));
        session->partition_count += (size_t)topic.partitions;
        subscription_hash += XXH32(topic.name, strlen(topic.name), (uint32_t)topic.partitions);
    }
    if (log->options.instance_id != NULL)
        session->member_name = fellows_member_name(log->options.instance_id, session->group,
                                                   subscription_hash, &session->arena);

    TRY(open_producer(session, err));
    TRY(open_consumer(session, session->partition_count, err));
    session->guarantee = new_guarantee(session);
    session->membership = (Membership){.consumer = session->consumer,
                                       .group = session->group,
                                       .is_incremental = log->options.broker_assigns};
    return membership_join(&session->membership, options->topics, options->topic_count, err);
}

Status kafka_session_open(Log *base, const LogSessionOptions *options, LogSession **session,
                          Error *err)
{
    KafkaSession *opened = MEMORY_NEW(KafkaSession);
    opened->base.ops = base->ops;
    opened->log = (KafkaLog *)base;
    opened->client_options = kafka_options_with(opened->log->options, options->client_settings,
                                                options->client_setting_count, &opened->arena);
    opened->exactly_once = options->exactly_once;
    opened->commit_interval_ms = options->commit_interval_ms;
    opened->most_batch_bytes = options->most_batch_bytes;
    opened->buffer_bytes = options->buffer_bytes;
    opened->waker = options->waker;
    /* Records leave this queue all the time, whereas a fetch is held until its last is done. */
    allowance_init(&opened->allowance, options->buffer_bytes / 2, options->exactly_once);
    if (options->group != NULL) {
        opened->group = memory_copy_text(options->group);
        if (join_group(opened, options, err) != STATUS_OK) {
            kafka_session_close(&opened->base);
            return STATUS_ERROR;
        }
    }
    *session = &opened->base;
    return STATUS_OK;
}

static rd_kafka_resp_err_t close_readers(KafkaSession *session)
{
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (size_t i = 0; i < session->readers.count; i++) {
        KafkaReader *reader = session->readers.items[i];
        if (session->group == NULL && rd_kafka_consume_stop(reader->topic, reader->partition) != 0)
            code = rd_kafka_last_error();
        kafka_reader_close(reader);
    }
    VECTOR_FREE(&session->readers);
    return code;
}

/* Nothing should reach a partition once another member may own it. */
static void drop_output(KafkaSession *session)
{
    rd_kafka_purge(session->producer->handle,
                   RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_NON_BLOCKING);
    if (session->guarantee->ops->abandon != NULL)
        session->guarantee->ops->abandon(session->guarantee);
}

static bool is_aborted(const KafkaSession *session)
{
    return session->guarantee != NULL && session->guarantee->was_overtaken;
}

/* The member stays. Leaving would raise every other's epoch, and abort their transactions in turn.
 */
static Status replace_producer(KafkaSession *session, Error *err)
{
    drop_output(session);
    kafka_clients_close(&session->producer, 1);
    guarantee_free(session->guarantee);
    session->producer = NULL;
    session->guarantee = NULL;
    TRY(open_producer(session, err));
    session->guarantee = new_guarantee(session);
    return STATUS_OK;
}

Status kafka_stop_reading(LogSession *base, Error *err)
{
    KafkaSession *session = (KafkaSession *)base;
    rd_kafka_resp_err_t code = close_readers(session);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(session->consumer, code, NULL, err, "cannot stop reading");
    if (is_aborted(session))
        TRY(replace_producer(session, err));
    return membership_release(&session->membership, err);
}

void kafka_session_close(LogSession *base)
{
    KafkaSession *session = (KafkaSession *)base;
    close_readers(session); /* Closing the consumer stops whatever this could not. */
    if (session->guarantee != NULL)
        drop_output(session);
    membership_leave(&session->membership);
    session->log->consumer_count -= session->consumer != NULL;
    KafkaClient *clients[] = {session->producer, session->consumer};
    kafka_clients_close(clients, COUNT_OF(clients));
    guarantee_free(session->guarantee);
    arena_free(&session->event_arena);
    arena_free(&session->arena);
    free(session->group);
    fellows_free(&session->fellows);
    free(session);
}

static Status take_event(KafkaSession *session, KafkaClient *client, rd_kafka_event_t *taken,
                         LogEvent *event, Error *err)
{
    switch (rd_kafka_event_type(taken)) {
    case RD_KAFKA_EVENT_DR:
    case RD_KAFKA_EVENT_OFFSET_COMMIT:
        return session->guarantee->ops->take_answer(session->guarantee, taken, err);
    case RD_KAFKA_EVENT_REBALANCE:
        session->awaits_start = false;
        return membership_rebalance(&session->membership, taken, event, err);
    case RD_KAFKA_EVENT_ERROR:
        return kafka_check_error_event(client, taken, err);
    case RD_KAFKA_EVENT_FETCH:
        return error_set(err, ERROR_INTERNAL, "librdkafka delivered a record past its reader");
    default:
        return STATUS_OK;
    }
}

/* Serves the client's queue until it is empty or there is something to tell the owner. */
static Status serve(KafkaSession *session, KafkaClient *client, LogEvent *event, Error *err)
{
    while (client != NULL && event->kind == LOG_EVENT_NONE) {
        rd_kafka_event_t *taken = rd_kafka_queue_poll(client->events, 0);
        if (taken == NULL)
            break;
        Status status = take_event(session, client, taken, event, err);
        rd_kafka_event_destroy(taken);
        TRY(status);
    }
    return STATUS_OK;
}

static rd_kafka_resp_err_t fetch_committed(KafkaSession *session)
{
    rd_kafka_topic_partition_list_t *offered = session->membership.offered;
    if (offered->cnt == 0)
        return RD_KAFKA_RESP_ERR_NO_ERROR;
    rd_kafka_resp_err_t code =
        rd_kafka_committed(session->consumer->handle, offered, COMMITTED_TIMEOUT_MS);
    for (int i = 0; i < offered->cnt && code == RD_KAFKA_RESP_ERR_NO_ERROR; i++)
        code = offered->elems[i].err;
    return code;
}

/* If the coordinator is away, a later poll tries again. */
static Status announce_assignment(KafkaSession *session, LogEvent *event, Error *err)
{
    Guarantee *guarantee = session->guarantee;
    const rd_kafka_topic_partition_list_t *offered = session->membership.offered;
    size_t count = (size_t)offered->cnt;
    bool ready = true;
    if (guarantee->ops->prepare != NULL)
        TRY(guarantee->ops->prepare(guarantee, &ready, err));
    if (!ready)
        return STATUS_OK;
    if (session->exactly_once)
        fellows_fence_departed(&session->fellows, session->log, session->group, offered,
                               count < session->partition_count);
    rd_kafka_resp_err_t code = fetch_committed(session);
    if (kafka_is_transient(code))
        return STATUS_OK;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(session->consumer, code, NULL, err,
                           "cannot get the offsets of group '%s'", session->group);

    Arena *arena = &session->event_arena;
    arena_reset(arena);
    LogPosition *positions = ARENA_ARRAY(arena, LogPosition, count);
    for (size_t i = 0; i < count; i++) {
        const rd_kafka_topic_partition_t *entry = &offered->elems[i];
        Bytes metadata = {entry->metadata_size > 0 ? entry->metadata : NULL, entry->metadata_size};
        positions[i] = (LogPosition){.topic = arena_copy_text(arena, entry->topic),
                                     .partition = entry->partition,
                                     .offset = entry->offset >= 0 ? entry->offset : LOG_NO_OFFSET,
                                     .metadata = arena_copy_bytes(arena, metadata).data};
    }
    session->awaits_start = true;
    *event = (LogEvent){LOG_EVENT_ASSIGNED, positions, count};
    return STATUS_OK;
}

static bool holds_too_much(const KafkaSession *session)
{
    return session->guarantee != NULL && session->guarantee->held_bytes > session->allowance.bytes;
}

Status kafka_poll(LogSession *base, LogEvent *event, Error *err)
{
    KafkaSession *session = (KafkaSession *)base;
    if (is_aborted(session))
        return STATUS_OK;
    TRY(serve(session, session->producer, event, err));
    if (!holds_too_much(session) && atomic_exchange(&session->turned_away, false))
        waker_wake(session->waker);
    TRY(serve(session, session->consumer, event, err));
    if (event->kind != LOG_EVENT_NONE || session->group == NULL)
        return STATUS_OK;

    bool finished;
    if (session->guarantee->ops->advance(session->guarantee, &finished, err) != STATUS_OK) {
        if (!is_aborted(session))
            return STATUS_ERROR;
        membership_interrupt(&session->membership);
        event->kind = LOG_EVENT_ABORTED;
    } else if (finished) {
        allowance_follow_commit(&session->allowance,
                                clock_monotonic_ms() - session->commit_began_ms);
        event->kind = LOG_EVENT_COMMITTED;
    } else if (session->membership.step == MEMBER_OFFERED && !session->awaits_start) {
        return announce_assignment(session, event, err);
    }
    return STATUS_OK;
}

static int64_t start_offset(const LogReaderOptions *options)
{
    return options->start.offset == LOG_NO_OFFSET ? RD_KAFKA_OFFSET_BEGINNING
                                                  : options->start.offset;
}

static Status add_reader(KafkaSession *session, const LogReaderOptions *options, LogReader **reader,
                         Error *err)
{
    KafkaReader *opened;
    TRY(kafka_reader_open(session->base.ops, session->consumer, session->prefetch, options, &opened,
                          err));
    if (session->group == NULL &&
        rd_kafka_consume_start(opened->topic, opened->partition, start_offset(options)) != 0) {
        kafka_fill_error(session->consumer, rd_kafka_last_error(), NULL, err,
                         "cannot read topic '%s'", options->start.topic);
        kafka_reader_close(opened);
        return STATUS_ERROR;
    }
    VECTOR_PUSH(&session->readers, opened);
    *reader = &opened->base;
    return STATUS_OK;
}

static Status assign(KafkaSession *session, const LogReaderOptions *options, size_t count,
                     Error *err)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, options[i].start.topic, options[i].start.partition)
            ->offset = start_offset(&options[i]);
    Status status = membership_accept(&session->membership, list, err);
    rd_kafka_topic_partition_list_destroy(list);
    session->awaits_start = false;
    return status;
}

/* Asking through the consumer also teaches it the leaders, which it would otherwise take up to a
 * second to ask for. */
static Status check_partitions(KafkaSession *session, const LogReaderOptions *options, size_t count,
                               Error *err)
{
    LogTopic topic = {0};
    for (size_t i = 0; i < count; i++)
        TRY(kafka_find_partition(session->log, session->consumer, options[i].start.topic,
                                 options[i].start.partition, &topic, err));
    return STATUS_OK;
}

Status kafka_start_reading(LogSession *base, const LogReaderOptions *options, size_t count,
                           LogReader **readers, Error *err)
{
    KafkaSession *session = (KafkaSession *)base;
    CHECK(session->group == NULL || session->awaits_start);
    if (session->consumer == NULL)
        TRY(open_consumer(session, count, err));
    TRY(check_partitions(session, options, count, err));
    for (size_t i = 0; i < count; i++)
        TRY(add_reader(session, &options[i], &readers[i], err));
    return session->group != NULL ? assign(session, options, count, err) : STATUS_OK;
}

Status kafka_find_place(LogSession *base, LogPlace *place, Error *err)
{
    KafkaSession *session = (KafkaSession *)base;
    CHECK(session->group != NULL);
    return fellows_find_place(session->log, session->consumer, session->group, place, err);
}

Status kafka_send(LogSession *base, const LogBatch *batch, Error *err)
{
    KafkaSession *session = (KafkaSession *)base;
    CHECK(session->group != NULL);
    return session->guarantee->ops->send(session->guarantee, batch, err);
}

bool kafka_congested(LogSession *base)
{
    KafkaSession *session = (KafkaSession *)base;
    if (!holds_too_much(session))
        return false;
    session->allowance.was_reached = true;
    /* Looking again catches a poll that cleared it before the flag was up. */
    session->turned_away = true;
    return holds_too_much(session);
}

Status kafka_begin_commit(LogSession *base, const LogCommit *commit, Error *err)
{
    (void)err;
    KafkaSession *session = (KafkaSession *)base;
    CHECK(session->group != NULL);
    session->commit_began_ms = clock_monotonic_ms();
    session->guarantee->request = *commit;
    session->guarantee->ops->begin_commit(session->guarantee);
    waker_wake(session->waker);
    return STATUS_OK;
}
