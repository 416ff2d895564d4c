#include "server/statements/topic_survey.h"

#include "base/clock.h"
#include "planner/refusal.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/json_shape.h"
#include "storage/log/cursor.h"

enum {
    SAMPLE_RECORDS = 1000,
    LEAST_RECORDS_PER_PARTITION = 10,
    MOST_VALUES_PER_RECORD = 100000,
    SAMPLE_TIMEOUT_MS = 30000,
};

static Status add_if_present(Execution *execution, const char *name, FoundTopics *found, Error *err)
{
    for (size_t i = 0; i < found->count; i++) {
        if (strcmp(found->items[i].name, name) == 0)
            return STATUS_OK;
    }
    TopicShape shape;
    TRY(execution_describe_topic(execution, name, &shape, err));
    if (shape.partitions > 0)
        VECTOR_PUSH_IN(&execution->arena, found,
                       (LogTopic){name, shape.partitions, shape.replicas});
    return STATUS_OK;
}

Status topic_survey_find(Execution *execution, const Source *source, FoundTopics *found, Error *err)
{
    TopicSet set = source_topics(source);
    *found = (FoundTopics){0};
    if (set.pattern != NULL) {
        Source matches = {.topic_set = {.pattern = set.pattern}};
        TRY(topic_search(execution->engine->log, &matches, NULL, &execution->arena, found, err));
    }
    for (size_t i = 0; i < set.name_count; i++)
        TRY(add_if_present(execution, set.names[i], found, err));
    const Rehearsal *rehearsal = execution->rehearsal;
    for (size_t i = 0; rehearsal != NULL && i < rehearsal->topics.count; i++) {
        if (topic_set_has(&set, rehearsal->topics.items[i].name))
            TRY(add_if_present(execution, rehearsal->topics.items[i].name, found, err));
    }
    return STATUS_OK;
}

Status topic_survey_widest_match(void *execution, const char *pattern, int32_t *partitions,
                                 Error *err)
{
    FoundTopics found;
    TRY(topic_survey_find(execution, &(Source){.topic_set = {.pattern = pattern}}, &found, err));
    *partitions = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i].partitions > *partitions)
            *partitions = found.items[i].partitions;
    }
    return STATUS_OK;
}

typedef struct Sample {
    Log *log;
    Arena *arena;
    bool takes_any_value; /* Rather than only objects. */
    int64_t records_per_partition;
    int64_t deadline_ms;
    JsonShape *shape;
    size_t count;
} Sample;

/* A record that is passed over here becomes a dead letter when a query reads it. */
static void add_record(Sample *sample, Bytes value)
{
    json_object *document;
    Error unused;
    if (value.data == NULL ||
        json_document_parse_bounded(value, MOST_VALUES_PER_RECORD, &document, &unused) != STATUS_OK)
        return;
    bool has_fields =
        json_object_is_type(document, json_type_object) && json_object_object_length(document) > 0;
    if (has_fields || (sample->takes_any_value && document != NULL)) {
        json_shape_add(sample->shape, document);
        sample->count++;
    }
    json_object_put(document);
}

static Status read_records(Sample *sample, const LogCursorOptions *options, size_t most, Error *err)
{
    LogCursor *cursor;
    TRY(log_cursor_open(sample->log, options, &cursor, err));
    LogCursorItem item = {.step = LOG_CURSOR_RECORD};
    Status status = STATUS_OK;
    for (size_t i = 0; i < most && status == STATUS_OK && item.step == LOG_CURSOR_RECORD; i++) {
        status = log_cursor_next(cursor, sample->deadline_ms, &item, err);
        if (status == STATUS_OK && item.step == LOG_CURSOR_RECORD)
            add_record(sample, item.record.value);
    }
    log_cursor_close(cursor);
    if (status == STATUS_OK && item.step == LOG_CURSOR_IDLE)
        return error_set(err, ERROR_UNAVAILABLE, "timed out reading the topic '%s'",
                         options->topic);
    return status;
}

/* If the newest offsets hold only tombstones or aborted records, the oldest must do. */
static Status sample_topic(Sample *sample, const char *topic, Error *err)
{
    LogPosition *starts;
    LogPosition *ends;
    size_t count;
    size_t end_count;
    if (log_topic_edges(sample->log, topic, LOG_START, sample->arena, &starts, &count, err) !=
        STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? STATUS_OK : STATUS_ERROR; /* It was rehearsed. */
    TRY(log_topic_edges(sample->log, topic, LOG_COMMITTED_END, sample->arena, &ends, &end_count,
                        err));
    bool has_older = false;
    for (size_t i = 0; i < count && i < end_count; i++) {
        int64_t offset = ends[i].offset - sample->records_per_partition;
        has_older |= offset > starts[i].offset;
        starts[i].offset = offset > starts[i].offset ? offset : LOG_NO_OFFSET;
    }
    size_t count_before = sample->count;
    LogCursorOptions newest = {.topic = topic, .starts = starts, .start_count = count};
    TRY(read_records(sample, &newest, SIZE_MAX, err));
    if (sample->count > count_before || !has_older)
        return STATUS_OK;
    return read_records(sample, &(LogCursorOptions){.topic = topic}, SAMPLE_RECORDS, err);
}

Status topic_survey_sample_type(void *context, const Source *source, bool unwrapped,
                                const Type **type, Error *err)
{
    Execution *execution = context;
    FoundTopics found;
    TRY(topic_survey_find(execution, source, &found, err));
    int64_t partitions = 0;
    for (size_t i = 0; i < found.count; i++)
        partitions += found.items[i].partitions;
    Sample sample = {
        .log = execution->engine->log,
        .arena = &execution->arena,
        .takes_any_value = unwrapped,
        .records_per_partition =
            LEAST_RECORDS_PER_PARTITION + SAMPLE_RECORDS / (partitions > 0 ? partitions : 1),
        .deadline_ms = clock_monotonic_ms() + SAMPLE_TIMEOUT_MS,
        .shape = json_shape_new(&execution->arena),
    };
    for (size_t i = 0; i < found.count; i++)
        TRY(sample_topic(&sample, found.items[i].name, err));
    if (sample.count == 0)
        return refuse(err, (Span){0},
                      "Write some records first, in an earlier request, or list the columns after "
                      "the name.",
                      "'%s' is empty, or holds no JSON %s to sample", source->topic,
                      unwrapped ? "values" : "objects");
    *type = json_shape_type(sample.shape);
    return STATUS_OK;
}
