#include "server/offset_bound.h"

#include <inttypes.h>
#include <strings.h>

#include "base/text_number.h"
#include "base/text_time.h"
#include "planner/refusal.h"
#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "storage/log/session.h"

typedef VECTOR(LogPosition) Positions;

static bool read_topic_offsets(const char *topic, json_object *partitions, Arena *arena,
                               Positions *positions)
{
    if (!json_object_is_type(partitions, json_type_object))
        return false;
    topic = arena_copy_text(arena, topic);
    JSON_DOCUMENT_EACH_MEMBER(partitions, member) {
        int64_t partition;
        int64_t offset = json_object_get_int64(member.val);
        if (!text_integer_parse(bytes_of(member.key), 0, INT32_MAX, &partition) ||
            !json_object_is_type(member.val, json_type_int) || offset < 0 ||
            offset == BOUNDS_NO_END)
            return false;
        VECTOR_PUSH_IN(arena, positions, (LogPosition){topic, (int32_t)partition, offset, NULL});
    }
    return true;
}

static bool read_offsets(const char *text, Arena *arena, PositionList *list)
{
    json_object *document;
    Error unused;
    if (json_document_parse(bytes_of(text), &document, &unused) != STATUS_OK)
        return false;
    Positions positions = {0};
    bool sound = json_object_is_type(document, json_type_object);
    if (sound) {
        JSON_DOCUMENT_EACH_MEMBER(document, member) {
            sound = sound && read_topic_offsets(member.key, member.val, arena, &positions);
        }
    }
    json_object_put(document);
    *list = (PositionList){positions.items, positions.count};
    return sound;
}

/* It takes a whole date at least, so that an offset such as '2000' is not read as a year. */
static Status read_bound(const char *name, const char *text, Arena *arena, OffsetBound *bound,
                         Error *err)
{
    if (text == NULL)
        bound->kind = BOUND_NONE;
    else if (strcasecmp(text, "earliest") == 0)
        bound->kind = BOUND_EARLIEST;
    else if (strcasecmp(text, "latest") == 0)
        bound->kind = BOUND_LATEST;
    else if (text_timestamp_parse_foreign(bytes_of(text), &bound->timestamp_ms))
        bound->kind = BOUND_TIMESTAMP;
    else if (read_offsets(text, arena, &bound->offsets))
        bound->kind = BOUND_OFFSETS;
    else
        return error_at(err, bound->span,
                        "%s must be 'earliest', 'latest', a timestamp such as "
                        "'2026-01-31T09:30:00Z', or offsets from 0 up, as in "
                        "'{\"orders\":{\"0\":42}}'",
                        name);
    return STATUS_OK;
}

static const char order_hint[] = "Move the end after the start. The end itself is not read.";

Status bound_pair_read(const char *start, const char *end, Arena *arena, BoundPair *pair,
                       Error *err)
{
    TRY(read_bound("START_OFFSET", start, arena, &pair->start, err));
    TRY(read_bound("END_OFFSET", end, arena, &pair->end, err));
    bool are_times = pair->start.kind == BOUND_TIMESTAMP && pair->end.kind == BOUND_TIMESTAMP;
    if ((are_times && pair->end.timestamp_ms < pair->start.timestamp_ms) ||
        (pair->start.kind == BOUND_LATEST && pair->end.kind == BOUND_EARLIEST))
        return refuse(err, pair->end.span, order_hint,
                      "END_OFFSET '%s' is before START_OFFSET '%s'", end, start);
    return STATUS_OK;
}

static Status check_partition(const char *name, const OffsetBound *bound, LogPosition place,
                              const FoundTopics *topics, Error *err)
{
    for (size_t i = 0; i < topics->count; i++) {
        const LogTopic *topic = &topics->items[i];
        if (strcmp(topic->name, place.topic) != 0)
            continue;
        if (place.partition < topic->partitions)
            return STATUS_OK;
        return refuse(err, bound->span, "Partitions are numbered from 0.",
                      "%s names partition %" PRId32 " of the topic '%s', which has %" PRId32, name,
                      place.partition, place.topic, topic->partitions);
    }
    return refuse(err, bound->span, "Name the topics of the sources, and mind their case.",
                  "%s names the topic '%s', which is not read here", name, place.topic);
}

Status bound_pair_check_partitions(const BoundPair *pair, const FoundTopics *topics, Error *err)
{
    for (size_t i = 0; i < pair->start.offsets.count; i++)
        TRY(check_partition("START_OFFSET", &pair->start, pair->start.offsets.items[i], topics,
                            err));
    for (size_t i = 0; i < pair->end.offsets.count; i++)
        TRY(check_partition("END_OFFSET", &pair->end, pair->end.offsets.items[i], topics, err));
    return STATUS_OK;
}

Status bound_pair_refuse_order(const BoundPair *pair, LogPosition start, int64_t end, Error *err)
{
    return refuse(err, pair->end.kind != BOUND_NONE ? pair->end.span : pair->start.span, order_hint,
                  "END_OFFSET is before START_OFFSET: partition %" PRId32
                  " of the topic '%s' would start at %" PRId64 " and end at %" PRId64,
                  start.partition, start.topic, start.offset, end);
}

Status topic_extent_find(Log *log, const char *topic, Arena *arena, TopicExtent *extent, Error *err)
{
    *extent = (TopicExtent){.log = log, .topic = topic};
    return log_topic_edges(log, topic, LOG_COMMITTED_END, arena, &extent->ends, &extent->count,
                           err);
}

TopicExtent topic_extent_of_new(const char *topic, int32_t partitions, Arena *arena)
{
    LogPosition *ends = ARENA_ARRAY(arena, LogPosition, (size_t)partitions);
    for (int32_t i = 0; i < partitions; i++)
        ends[i] = (LogPosition){.topic = topic, .partition = i};
    return (TopicExtent){.topic = topic, .ends = ends, .count = (size_t)partitions};
}

static LogPosition *copy_ends(const TopicExtent *extent, Arena *arena)
{
    LogPosition *positions = ARENA_ARRAY(arena, LogPosition, extent->count);
    memcpy(positions, extent->ends, extent->count * sizeof *positions);
    return positions;
}

/* `positions` start as the ends, and stay so where the log has nothing that early or late. */
static Status ask_log(const OffsetBound *bound, const TopicExtent *extent, Arena *arena,
                      LogPosition *positions, Error *err)
{
    LogPosition *found;
    size_t count;
    if (extent->log == NULL)
        return STATUS_OK;
    if (bound->kind == BOUND_EARLIEST)
        TRY(log_topic_edges(extent->log, extent->topic, LOG_START, arena, &found, &count, err));
    else
        TRY(log_topic_offsets_at(extent->log, extent->topic, bound->timestamp_ms, arena, &found,
                                 &count, err));
    for (size_t i = 0; i < count && i < extent->count; i++) {
        if (found[i].offset != LOG_NO_OFFSET && found[i].offset < positions[i].offset)
            positions[i].offset = found[i].offset;
    }
    return STATUS_OK;
}

static void take_given(const OffsetBound *bound, const TopicExtent *extent, LogPosition *positions)
{
    for (size_t i = 0; i < bound->offsets.count; i++) {
        LogPosition given = bound->offsets.items[i];
        if ((size_t)given.partition < extent->count && strcmp(given.topic, extent->topic) == 0)
            positions[given.partition].offset = given.offset;
    }
}

Status offset_bound_starts(const OffsetBound *start, const TopicExtent *extent, Arena *arena,
                           LogPosition **positions, Error *err)
{
    *positions = copy_ends(extent, arena);
    if (start->kind == BOUND_TIMESTAMP)
        return ask_log(start, extent, arena, *positions, err);
    for (size_t i = 0; start->kind != BOUND_LATEST && i < extent->count; i++)
        (*positions)[i].offset = LOG_NO_OFFSET;
    take_given(start, extent, *positions);
    return STATUS_OK;
}

Status offset_bound_ends(const OffsetBound *end, const TopicExtent *extent, Arena *arena,
                         LogPosition **positions, Error *err)
{
    *positions = copy_ends(extent, arena);
    if (end->kind == BOUND_TIMESTAMP || end->kind == BOUND_EARLIEST)
        return ask_log(end, extent, arena, *positions, err);
    take_given(end, extent, *positions);
    return STATUS_OK;
}

const char *offset_bound_print(PositionList positions, Arena *arena)
{
    json_object *document = document_object();
    for (size_t i = 0; i < positions.count; i++) {
        LogPosition place = positions.items[i];
        json_object *partitions = json_object_object_get(document, place.topic);
        if (partitions == NULL)
            partitions = document_put_object(document, place.topic);
        document_put_number(partitions, arena_format(arena, "%" PRId32, place.partition),
                            place.offset);
    }
    const char *text = arena_copy_text(arena, document_print(document));
    json_object_put(document);
    return text;
}
