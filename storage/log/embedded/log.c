/* Opens the embedded log, administers its topics, and writes to them. */
#include <inttypes.h>
#include <stdio.h>

#include "base/check.h"
#include "base/clock.h"
#include "storage/log/embedded/chunks.h"
#include "storage/log/embedded/embedded.h"

enum {
    MOST_PARTITIONS = 10000 /* What Kafka creates at once. */
};

static const Tables *tables_of(Log *log)
{
    return &((EmbeddedLog *)log)->tables;
}

static Status cluster_id(Log *log, Arena *arena, const char **id, Error *err)
{
    (void)err;
    *id = arena_copy_text(arena, tables_of(log)->cluster_id);
    return STATUS_OK;
}

typedef struct TopicWork {
    const Tables *tables;
    const char *name;
    Topic topic;
} TopicWork;

static int add_topic(void *context, MDB_txn *txn, Error *err)
{
    TopicWork *work = context;
    return tables_add_topic(work->tables, txn, &work->topic, err);
}

Status embedded_check_partitions(int32_t count, Error *err)
{
    if (count > MOST_PARTITIONS)
        return error_set(err, ERROR_REQUEST, "a topic can have at most %d partitions",
                         MOST_PARTITIONS);
    return STATUS_OK;
}

static Status check_shape(const LogTopic *topic, Error *err)
{
    TRY(embedded_check_partitions(topic->partitions, err));
    if (topic->replicas > 1) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "the embedded log keeps 1 replica, not %" PRId32,
                   topic->replicas);
        return error_hint(err, "Ask for 1 replica, or use Kafka.");
    }
    return STATUS_OK;
}

static Status create_topic(Log *log, const LogTopic *topic, const LogSetting *settings,
                           size_t setting_count, Error *err)
{
    TopicWork work = {.tables = tables_of(log), .topic.partition_count = topic->partitions};
    snprintf(work.topic.name, sizeof work.topic.name, "%s", topic->name);
    if (check_shape(topic, err) != STATUS_OK ||
        topic_settings_parse(settings, setting_count, work.topic.settings, err) != STATUS_OK)
        return error_wrap(err, "cannot create topic '%s'", topic->name);
    return lmdb_write(work.tables->lmdb, add_topic, &work, err);
}

static Status describe_topic(Log *log, const char *name, LogTopic *topic, Error *err)
{
    *topic = (LogTopic){.name = name, .replicas = 1};
    return embedded_count_partitions(log, name, 0, &topic->partitions, err);
}

static Status size_limit(Log *log, const char *name, LogSizeLimit *limit, Error *err)
{
    Topic topic;
    TRY(embedded_read_topic(log, name, &topic, err));
    limit->bytes = (uint32_t)topic.settings[TOPIC_MAX_MESSAGE_BYTES];
    return STATUS_OK;
}

static int remove_topic(void *context, MDB_txn *txn, Error *err)
{
    TopicWork *work = context;
    TRY_LMDB(tables_get_topic(work->tables, txn, work->name, &work->topic, err));
    return tables_remove_topic(work->tables, txn, &work->topic);
}

static Status delete_topic(Log *log, const char *name, Error *err)
{
    TopicWork work = {.tables = tables_of(log), .name = name};
    TRY(lmdb_write(work.tables->lmdb, remove_topic, &work, err));
    embedded_wake_readers((EmbeddedLog *)log, name, EMBEDDED_EVERY_PARTITION);
    return STATUS_OK;
}

typedef struct Listing {
    const Tables *tables;
    Topics topics;
} Listing;

static int get_topics(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Listing *listing = context;
    return tables_get_topics(listing->tables, txn, &listing->topics);
}

static Status list_topics(Log *log, Arena *arena, LogTopic **topics, size_t *count, Error *err)
{
    Listing listing = {.tables = tables_of(log)};
    Status status = tables_read(listing.tables, get_topics, &listing, err);
    *count = listing.topics.count;
    *topics = ARENA_ARRAY(arena, LogTopic, *count);
    for (size_t i = 0; i < *count; i++) {
        const Topic *topic = &listing.topics.items[i];
        (*topics)[i] = (LogTopic){arena_copy_text(arena, topic->name), topic->partition_count, 1};
    }
    VECTOR_FREE(&listing.topics);
    return status;
}

typedef struct EdgeWork {
    const Tables *tables;
    const char *name;
    LogEdge edge;
    Arena *arena;
    VECTOR(LogPosition) positions;
} EdgeWork;

static int get_edges(void *context, MDB_txn *txn, Error *err)
{
    EdgeWork *work = context;
    Topic topic;
    TRY_LMDB(tables_get_topic(work->tables, txn, work->name, &topic, err));
    for (int32_t i = 0; i < topic.partition_count; i++) {
        Partition partition;
        TRY_LMDB(
            tables_get_partition(work->tables, txn, tables_partition_id(&topic, i), &partition));
        int64_t offset = work->edge == LOG_START ? partition.start_offset : partition.end_offset;
        VECTOR_PUSH_IN(work->arena, &work->positions, (LogPosition){work->name, i, offset, NULL});
    }
    return MDB_SUCCESS;
}

static Status topic_edges(Log *log, const char *topic, LogEdge edge, Arena *arena,
                          LogPosition **positions, size_t *count, Error *err)
{
    EdgeWork work = {.tables = tables_of(log), .name = topic, .edge = edge, .arena = arena};
    TRY(tables_read(work.tables, get_edges, &work, err));
    *positions = work.positions.items;
    *count = work.positions.count;
    return STATUS_OK;
}

typedef struct Write {
    const Tables *tables;
    LogBatch *const *batches;
    size_t batch_count;
    const char *group;
    const LogPosition *positions;
    size_t position_count;
} Write;

static int write_all(void *context, MDB_txn *txn, Error *err)
{
    const Write *write = context;
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < write->batch_count; i++)
        TRY_LMDB(chunks_append(write->tables, txn, write->batches[i], now_ms, err));
    for (size_t i = 0; i < write->position_count; i++) {
        const LogPosition *position = &write->positions[i];
        Topic topic;
        Partition partition;
        TRY_LMDB(tables_find_partition(write->tables, txn, position->topic, position->partition,
                                       &topic, &partition, err));
        if (position->offset != LOG_NO_OFFSET)
            TRY_LMDB(tables_put_offset(write->tables, txn, write->group, partition.id, position));
    }
    return MDB_SUCCESS;
}

Status embedded_write(EmbeddedLog *log, LogBatch *const *batches, size_t batch_count,
                      const char *group, const LogPosition *positions, size_t position_count,
                      Error *err)
{
    Write write = {&log->tables, batches, batch_count, group, positions, position_count};
    TRY(lmdb_write(log->tables.lmdb, write_all, &write, err));
    size_t bytes = 0;
    for (size_t i = 0; i < batch_count; i++) {
        embedded_wake_readers(log, batches[i]->topic, batches[i]->partition);
        bytes += batches[i]->encoded.length;
    }
    cleaner_note_append(log->cleaner, bytes);
    return STATUS_OK;
}

static Status append(Log *log, LogBatch *batches, size_t count, Error *err)
{
    LogBatch **pointers = MEMORY_ARRAY(LogBatch *, count);
    for (size_t i = 0; i < count; i++)
        pointers[i] = &batches[i];
    Status status = embedded_write((EmbeddedLog *)log, pointers, count, NULL, NULL, 0, err);
    free((void *)pointers);
    return status;
}

typedef struct Purge {
    const Tables *tables;
    const LogPosition *positions;
    size_t count;
} Purge;

static int purge_partition(const Tables *tables, MDB_txn *txn, LogPosition position, Error *err)
{
    Topic topic;
    Partition partition;
    TRY_LMDB(tables_find_partition(tables, txn, position.topic, position.partition, &topic,
                                   &partition, err));
    if ((topic.settings[TOPIC_CLEANUP_POLICY] & TOPIC_DELETES) == 0)
        return WORK_FAILED(error_set(err, ERROR_REQUEST,
                                     "cannot purge topic '%s': its cleanup.policy lacks 'delete'",
                                     topic.name));
    if (position.offset > partition.end_offset)
        return WORK_FAILED(error_set(err, ERROR_REQUEST,
                                     "cannot purge topic '%s': offset %" PRId64 " is past the end",
                                     topic.name, position.offset));
    if (position.offset <= partition.start_offset)
        return MDB_SUCCESS;
    TRY_LMDB(chunks_trim(tables, txn, &partition, position.offset));
    return tables_put_partition(tables, txn, &partition);
}

static int purge_partitions(void *context, MDB_txn *txn, Error *err)
{
    const Purge *work = context;
    for (size_t i = 0; i < work->count; i++)
        TRY_LMDB(purge_partition(work->tables, txn, work->positions[i], err));
    return MDB_SUCCESS;
}

static Status purge(Log *log, const LogPosition *positions, size_t count, Error *err)
{
    Purge work = {tables_of(log), positions, count};
    return lmdb_write(work.tables->lmdb, purge_partitions, &work, err);
}

static void close_log(Log *base)
{
    EmbeddedLog *log = (EmbeddedLog *)base;
    CHECK(log->readers.count == 0 && log->groups.count == 0);
    if (log->cleaner != NULL)
        cleaner_stop(log->cleaner);
    tables_close(&log->tables);
    VECTOR_FREE(&log->readers);
    VECTOR_FREE(&log->groups);
    monitor_destroy(&log->monitor);
    free(log);
}

static const LogOps embedded_ops = {
    .close = close_log,
    .cluster_id = cluster_id,
    .create_topic = create_topic,
    .describe_topic = describe_topic,
    .size_limit = size_limit,
    .delete_topic = delete_topic,
    .list_topics = list_topics,
    .topic_edges = topic_edges,
    .offsets_at = embedded_offsets_at,
    .append = append,
    .purge = purge,
    .delete_group = embedded_delete_group,
    .describe_partitions = embedded_describe_partitions,
    .count_partitions = embedded_count_partitions,
    .topic_settings = embedded_topic_settings,
    .alter_topic = embedded_alter_topic,
    .list_groups = embedded_list_groups,
    .describe_group = embedded_describe_group,
    .group_offsets = embedded_group_offsets,
    .session_open = embedded_session_open,
    .session_close = embedded_session_close,
    .poll = embedded_poll,
    .start_reading = embedded_start_reading,
    .stop_reading = embedded_stop_reading,
    .send = embedded_send,
    .congested = embedded_congested,
    .begin_commit = embedded_begin_commit,
    .fetch = embedded_fetch,
    .headers = embedded_headers,
};

Status log_open_embedded(const EmbeddedLogOptions *options, Log **log, Error *err)
{
    EmbeddedLog *opened = MEMORY_NEW(EmbeddedLog);
    opened->base.ops = &embedded_ops;
    monitor_init(&opened->monitor);
    if (tables_open(&opened->tables, options, err) != STATUS_OK ||
        cleaner_start(&opened->tables, !options->throwaway, &opened->cleaner, err) != STATUS_OK) {
        close_log(&opened->base);
        return STATUS_ERROR;
    }
    *log = &opened->base;
    return STATUS_OK;
}
