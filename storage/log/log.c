/* The public functions: what holds for either log is checked here, and the rest is passed on. */
#include <inttypes.h>

#include "base/check.h"
#include "base/logging.h"
#include "storage/log/backend.h"

bool log_topic_name_is_valid(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789._-";
    size_t length = strlen(name);
    return length > 0 && length <= LOG_TOPIC_NAME_MAX_BYTES && strspn(name, allowed) == length &&
           strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

/* No topic has an invalid name, so there is no need to ask. */
static Status check_may_exist(const char *topic, Error *err)
{
    return log_topic_name_is_valid(topic) ? STATUS_OK : log_error_no_topic(err, topic);
}

Status log_report_out_of_range(LogPosition wanted, bool strict, Error *err)
{
    error_fill(err, ERROR_INTERNAL, (Span){0},
               "offset %" PRId64 " is outside partition %" PRId32 " of topic '%s'", wanted.offset,
               wanted.partition, wanted.topic);
    if (strict)
        return error_hint(err, "Its records expired or were deleted, or the topic was recreated.");
    LOG_WARNING("%s; reading goes on from the partition's first record", err->message);
    return STATUS_OK;
}

void log_close(Log *log)
{
    log->ops->close(log);
}

Status log_cluster_id(Log *log, Arena *arena, const char **id, Error *err)
{
    return log->ops->cluster_id(log, arena, id, err);
}

Status log_create_topic(Log *log, const LogTopic *topic, const LogSetting *settings,
                        size_t setting_count, Error *err)
{
    if (!log_topic_name_is_valid(topic->name)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "'%s' is not a valid topic name", topic->name);
        return error_hint(err, "Use 1 to %d ASCII letters, digits, '.', '_' and '-'.",
                          LOG_TOPIC_NAME_MAX_BYTES);
    }
    if (topic->partitions < 1)
        return error_set(err, ERROR_REQUEST, "topic '%s' needs at least 1 partition", topic->name);
    if (topic->replicas < 0)
        return error_set(err, ERROR_REQUEST, "topic '%s' needs at least 1 replica", topic->name);
    TRY(log->ops->create_topic(log, topic, settings, setting_count, err));
    atomic_fetch_add(&log->topic_creations, 1);
    return STATUS_OK;
}

Status log_describe_topic(Log *log, const char *name, LogTopic *topic, Error *err)
{
    TRY(check_may_exist(name, err));
    return log->ops->describe_topic(log, name, topic, err);
}

Status log_topic_size_limit(Log *log, const char *name, LogSizeLimit *limit, Error *err)
{
    *limit = (LogSizeLimit){.bytes = INT32_MAX};
    TRY(check_may_exist(name, err));
    return log->ops->size_limit(log, name, limit, err);
}

Status log_delete_topic(Log *log, const char *name, Error *err)
{
    TRY(check_may_exist(name, err));
    return log->ops->delete_topic(log, name, err);
}

static int compare_topics(const void *a, const void *b)
{
    return strcmp(((const LogTopic *)a)->name, ((const LogTopic *)b)->name);
}

Status log_list_topics(Log *log, Arena *arena, const LogTopic **topics, size_t *count, Error *err)
{
    LogTopic *listed;
    TRY(log->ops->list_topics(log, arena, &listed, count, err));
    if (*count > 0)
        qsort(listed, *count, sizeof *listed, compare_topics);
    *topics = listed;
    return STATUS_OK;
}

Status log_topic_edges(Log *log, const char *topic, LogEdge edge, Arena *arena,
                       LogPosition **positions, size_t *count, Error *err)
{
    TRY(check_may_exist(topic, err));
    return log->ops->topic_edges(log, arena_copy_text(arena, topic), edge, arena, positions, count,
                                 err);
}

Status log_topic_offsets_at(Log *log, const char *topic, int64_t timestamp_ms, Arena *arena,
                            LogPosition **positions, size_t *count, Error *err)
{
    TRY(check_may_exist(topic, err));
    /* To Kafka, a negative time would mean an edge. */
    return log->ops->offsets_at(log, arena_copy_text(arena, topic),
                                timestamp_ms > 0 ? timestamp_ms : 0, arena, positions, count, err);
}

Status log_append(Log *log, LogBatch *batches, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(check_may_exist(batches[i].topic, err));
    return count > 0 ? log->ops->append(log, batches, count, err) : STATUS_OK;
}

Status log_purge(Log *log, const LogPosition *positions, size_t count, Error *err)
{
    /* To Kafka, -1 would mean every record. */
    for (size_t i = 0; i < count; i++)
        CHECK(positions[i].offset >= 0);
    return count > 0 ? log->ops->purge(log, positions, count, err) : STATUS_OK;
}

Status log_delete_group(Log *log, const char *group, Error *err)
{
    return log->ops->delete_group(log, group, err);
}

Status log_describe_partitions(Log *log, const char *topic, Arena *arena, LogPartitions *partitions,
                               Error *err)
{
    *partitions = (LogPartitions){0};
    TRY(check_may_exist(topic, err));
    return log->ops->describe_partitions(log, topic, arena, partitions, err);
}

Status log_count_partitions(Log *log, const char *topic, int64_t max_age_ms, int32_t *count,
                            Error *err)
{
    TRY(check_may_exist(topic, err));
    return log->ops->count_partitions(log, topic, max_age_ms, count, err);
}

uint64_t log_topic_creations(Log *log)
{
    return atomic_load(&log->topic_creations);
}

static int compare_settings(const void *a, const void *b)
{
    return strcmp(((const LogTopicSetting *)a)->name, ((const LogTopicSetting *)b)->name);
}

Status log_topic_settings(Log *log, const char *topic, Arena *arena, LogTopicSettings *settings,
                          Error *err)
{
    *settings = (LogTopicSettings){0};
    TRY(check_may_exist(topic, err));
    TRY(log->ops->topic_settings(log, topic, arena, settings, err));
    if (settings->count > 0)
        qsort(settings->items, settings->count, sizeof *settings->items, compare_settings);
    return STATUS_OK;
}

const LogTopicSetting *log_topic_settings_find(LogTopicSettings settings, const char *name)
{
    for (size_t i = 0; i < settings.count; i++) {
        if (strcmp(settings.items[i].name, name) == 0)
            return &settings.items[i];
    }
    return NULL;
}

Status log_alter_topic(Log *log, const LogTopicChange *change, Error *err)
{
    TRY(check_may_exist(change->topic, err));
    return log->ops->alter_topic(log, change, err);
}

static int compare_groups(const void *a, const void *b)
{
    return strcmp(((const LogGroup *)a)->name, ((const LogGroup *)b)->name);
}

Status log_list_groups(Log *log, Arena *arena, LogGroups *groups, Error *err)
{
    *groups = (LogGroups){0};
    TRY(log->ops->list_groups(log, arena, groups, err));
    if (groups->count > 0)
        qsort(groups->items, groups->count, sizeof *groups->items, compare_groups);
    return STATUS_OK;
}

Status log_describe_group(Log *log, const char *name, Arena *arena, LogGroup *group, Error *err)
{
    *group = (LogGroup){.name = arena_copy_text(arena, name), .state = "Empty"};
    return log->ops->describe_group(log, arena, group, err);
}

Status log_group_offsets(Log *log, const char *group, LogPosition *positions, size_t count,
                         Error *err)
{
    for (size_t i = 0; i < count; i++)
        positions[i].offset = LOG_NO_OFFSET;
    return count > 0 ? log->ops->group_offsets(log, group, positions, count, err) : STATUS_OK;
}

Status log_session_open(Log *log, const LogSessionOptions *options, LogSession **session,
                        Error *err)
{
    for (size_t i = 0; i < options->topic_count; i++)
        TRY(check_may_exist(options->topics[i], err));
    return log->ops->session_open(log, options, session, err);
}

void log_session_close(LogSession *session)
{
    session->ops->session_close(session);
}

Status log_session_poll(LogSession *session, LogEvent *event, Error *err)
{
    *event = (LogEvent){.kind = LOG_EVENT_NONE};
    return session->ops->poll(session, event, err);
}

Status log_session_start_reading(LogSession *session, const LogReaderOptions *options, size_t count,
                                 LogReader **readers, Error *err)
{
    return session->ops->start_reading(session, options, count, readers, err);
}

Status log_session_stop_reading(LogSession *session, Error *err)
{
    return session->ops->stop_reading(session, err);
}

Status log_session_find_place(LogSession *session, LogPlace *place, Error *err)
{
    *place = (LogPlace){.member_count = 1};
    return session->ops->find_place != NULL ? session->ops->find_place(session, place, err)
                                            : STATUS_OK;
}

Status log_reader_fetch(LogReader *reader, LogFetch *fetch, Error *err)
{
    return reader->ops->fetch(reader, fetch, err);
}

Status log_reader_headers(LogReader *reader, size_t index, Arena *arena, const LogHeader **headers,
                          size_t *count, Error *err)
{
    return reader->ops->headers(reader, index, arena, headers, count, err);
}

Status log_session_send(LogSession *session, const LogBatch *batch, Error *err)
{
    return batch->record_count > 0 ? session->ops->send(session, batch, err) : STATUS_OK;
}

bool log_session_congested(LogSession *session)
{
    return session->ops->congested(session);
}

Status log_session_begin_commit(LogSession *session, const LogCommit *commit, Error *err)
{
    return session->ops->begin_commit(session, commit, err);
}
