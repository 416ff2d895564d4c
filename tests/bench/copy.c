/* copy.c: the benchmark's floor. It reads topics with librdkafka and copies a given share of the
 * records to another, at least once, without looking inside them. Given a rate, it also serves as a
 * steady producer.
 *
 * Threading: each thread has its own partitions, consumer and producer. */
#include <librdkafka/rdkafka.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BATCH_RECORDS = 4096,
    MAX_INPUTS = 2,
    MAX_THREADS = 64,
    POLL_TIMEOUT_MS = 10,
    REQUEST_TIMEOUT_MS = 60000,
    PREFETCH_LOW_RECORDS = 70000, /* 70% of queued.min.messages. */
};

typedef struct Job {
    const char *bootstrap;
    const char *inputs[MAX_INPUTS];
    int32_t input_count;
    const char *sink;
    int32_t partitions;
    int32_t threads;
    int64_t commit_interval_ms;
    int64_t input_records;
    int64_t output_records;
    int64_t records_per_s; /* 0 for no limit. */
} Job;

typedef struct Copier {
    const Job *job;
    int32_t first_partition;
    int32_t unfinished_partitions;
    rd_kafka_t *consumer;
    rd_kafka_queue_t *fetched;
    rd_kafka_t *producer;
    rd_kafka_topic_t *sink;
    int64_t started_ms;
    int64_t taken_records;
    int64_t output_credit; /* A record is written each time this reaches input_records. */
    bool fetcher_stalls;   /* Before 2.2, a full prefetch queue pauses fetching for a second. */
    bool prefetch_was_high;
} Copier;

static _Noreturn void fail(const char *action, const char *cause)
{
    (void)fprintf(stderr, "copy: cannot %s: %s\n", action, cause);
    exit(EXIT_FAILURE);
}

static void require(rd_kafka_resp_err_t code, const char *action)
{
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        fail(action, rd_kafka_err2str(code));
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void configure(rd_kafka_conf_t *conf, const char *name, const char *value)
{
    char cause[256];
    if (rd_kafka_conf_set(conf, name, value, cause, sizeof cause) != RD_KAFKA_CONF_OK)
        fail("configure a client", cause);
}

static rd_kafka_t *open_client(rd_kafka_type_t type, rd_kafka_conf_t *conf, const Job *job)
{
    configure(conf, "bootstrap.servers", job->bootstrap);
    configure(conf, "socket.nagle.disable", "true");
    char cause[256];
    rd_kafka_t *client = rd_kafka_new(type, conf, cause, sizeof cause);
    if (!client)
        fail("open a client", cause);
    return client;
}

static void open_consumer(Copier *copier)
{
    const Job *job = copier->job;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    configure(conf, "group.id", job->sink);
    configure(conf, "enable.auto.commit", "false");
    configure(conf, "enable.partition.eof", "true");
    copier->fetcher_stalls =
        rd_kafka_conf_set(conf, "fetch.queue.backoff.ms", "10", NULL, 0) != RD_KAFKA_CONF_OK;
    copier->consumer = open_client(RD_KAFKA_CONSUMER, conf, job);
    require(rd_kafka_poll_set_consumer(copier->consumer), "merge the consumer's queues");
    copier->fetched = rd_kafka_queue_get_consumer(copier->consumer);

    rd_kafka_topic_partition_list_t *share = rd_kafka_topic_partition_list_new(job->partitions);
    for (int32_t i = 0; i < job->input_count; i++) {
        for (int32_t p = copier->first_partition; p < job->partitions; p += job->threads)
            rd_kafka_topic_partition_list_add(share, job->inputs[i], p)->offset = 0;
    }
    copier->unfinished_partitions = share->cnt;
    require(rd_kafka_assign(copier->consumer, share), "assign partitions");
    rd_kafka_topic_partition_list_destroy(share);
}

static void on_failed_delivery(rd_kafka_t *producer, const rd_kafka_message_t *message, void *user)
{
    (void)producer;
    (void)user;
    require(message->err, "deliver a record");
}

static void open_producer(Copier *copier)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    configure(conf, "enable.idempotence", "true");
    configure(conf, "delivery.report.only.error", "true");
    rd_kafka_conf_set_dr_msg_cb(conf, on_failed_delivery);
    copier->producer = open_client(RD_KAFKA_PRODUCER, conf, copier->job);
    copier->sink = rd_kafka_topic_new(copier->producer, copier->job->sink, NULL);
    if (!copier->sink)
        fail("open the sink", rd_kafka_err2str(rd_kafka_last_error()));

    /* Unasked, librdkafka before 2.10.1 may take a second to look the topic up. */
    const struct rd_kafka_metadata *metadata;
    require(rd_kafka_metadata(copier->producer, 0, copier->sink, &metadata, REQUEST_TIMEOUT_MS),
            "look up the sink");
    rd_kafka_metadata_destroy(metadata);
}

static void produce(Copier *copier, const rd_kafka_message_t *message)
{
    for (;;) {
        rd_kafka_resp_err_t code = rd_kafka_producev(
            copier->producer, RD_KAFKA_V_RKT(copier->sink),
            RD_KAFKA_V_PARTITION(message->partition), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
            RD_KAFKA_V_VALUE(message->payload, message->len),
            RD_KAFKA_V_TIMESTAMP(rd_kafka_message_timestamp(message, NULL)), RD_KAFKA_V_END);
        if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
            require(code, "produce a record");
            return;
        }
        rd_kafka_poll(copier->producer, POLL_TIMEOUT_MS);
    }
}

static void take_message(Copier *copier, const rd_kafka_message_t *message)
{
    if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        copier->unfinished_partitions--;
        return;
    }
    require(message->err, "fetch records");
    copier->output_credit += copier->job->output_records;
    while (copier->output_credit >= copier->job->input_records) {
        copier->output_credit -= copier->job->input_records;
        produce(copier, message);
    }
}

/* Any request wakes the broker's thread, which then sees that the queue has room. The answer is
 * not needed, so a timeout is no failure. The benchmark's cluster has one leader. */
static void keep_fetcher_awake(Copier *copier, bool batch_was_empty)
{
    bool high = rd_kafka_queue_length(copier->fetched) >= PREFETCH_LOW_RECORDS;
    if (batch_was_empty || (copier->prefetch_was_high && !high)) {
        int64_t first_offset;
        int64_t end_offset;
        (void)rd_kafka_query_watermark_offsets(copier->consumer, copier->job->inputs[0],
                                               copier->first_partition, &first_offset, &end_offset,
                                               1);
    }
    copier->prefetch_was_high = high;
}

static void copy_batch(Copier *copier)
{
    rd_kafka_message_t *batch[BATCH_RECORDS];
    ssize_t count =
        rd_kafka_consume_batch_queue(copier->fetched, POLL_TIMEOUT_MS, batch, BATCH_RECORDS);
    if (count < 0)
        fail("fetch records", rd_kafka_err2str(rd_kafka_last_error()));
    for (ssize_t i = 0; i < count; i++) {
        take_message(copier, batch[i]);
        rd_kafka_message_destroy(batch[i]);
    }
    copier->taken_records += count;
    if (copier->fetcher_stalls)
        keep_fetcher_awake(copier, count == 0);
}

static void keep_pace(const Copier *copier)
{
    const Job *job = copier->job;
    int64_t due_ms =
        copier->started_ms + copier->taken_records * job->threads * 1000 / job->records_per_s;
    for (int64_t now = now_ms(); now < due_ms; now = now_ms())
        rd_kafka_poll(copier->producer, (int)(due_ms - now));
}

static void commit(Copier *copier)
{
    require(rd_kafka_flush(copier->producer, REQUEST_TIMEOUT_MS), "flush the output");
    rd_kafka_resp_err_t code = rd_kafka_commit(copier->consumer, NULL, 0);
    if (code != RD_KAFKA_RESP_ERR__NO_OFFSET)
        require(code, "commit offsets");
}

static void *run_copier(void *argument)
{
    Copier *copier = argument;
    open_producer(copier);
    open_consumer(copier);
    copier->started_ms = now_ms();
    int64_t committed_at_ms = copier->started_ms;
    while (copier->unfinished_partitions > 0) {
        copy_batch(copier);
        if (copier->job->records_per_s > 0)
            keep_pace(copier);
        if (now_ms() - committed_at_ms >= copier->job->commit_interval_ms) {
            commit(copier);
            committed_at_ms = now_ms();
        }
    }
    commit(copier);

    rd_kafka_topic_destroy(copier->sink);
    rd_kafka_destroy(copier->producer);
    require(rd_kafka_consumer_close(copier->consumer), "close the consumer");
    rd_kafka_queue_destroy(copier->fetched);
    rd_kafka_destroy(copier->consumer);
    return NULL;
}

static int64_t parse_count(const char *text, int64_t most)
{
    char *end;
    int64_t count = strtoll(text, &end, 10);
    if (*end != '\0' || count < 1 || count > most)
        fail("use this count", text);
    return count;
}

static void parse_inputs(Job *job, char *list)
{
    while (list) {
        if (job->input_count == MAX_INPUTS)
            fail("read another topic", list);
        job->inputs[job->input_count++] = strsep(&list, ",");
    }
}

int main(int argc, char **argv)
{
    if (argc != 9 && argc != 10) {
        (void)fputs(
            "Usage: copy BOOTSTRAP INPUT[,INPUT] SINK PARTITIONS THREADS COMMIT_INTERVAL_MS "
            "INPUT_RECORDS OUTPUT_RECORDS [RECORDS_PER_SECOND]\n",
            stderr);
        return 2;
    }
    Job job = {
        .bootstrap = argv[1],
        .sink = argv[3],
        .partitions = (int32_t)parse_count(argv[4], INT32_MAX),
        .threads = (int32_t)parse_count(argv[5], MAX_THREADS),
        .commit_interval_ms = parse_count(argv[6], INT32_MAX),
        .input_records = parse_count(argv[7], INT32_MAX),
        .output_records = parse_count(argv[8], INT32_MAX),
        .records_per_s = argc == 10 ? parse_count(argv[9], INT32_MAX) : 0,
    };
    parse_inputs(&job, argv[2]);

    Copier copiers[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    for (int32_t i = 0; i < job.threads; i++) {
        /* Staggered credit makes the threads' rounding cancel out. */
        copiers[i] = (Copier){
            .job = &job,
            .first_partition = i,
            .output_credit = job.input_records * i / job.threads,
        };
        if (pthread_create(&threads[i], NULL, run_copier, &copiers[i]) != 0)
            fail("start a thread", "out of resources");
    }
    for (int32_t i = 0; i < job.threads; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
