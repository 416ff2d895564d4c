#include "server/lag.h"

#include "base/hash_index.h"
#include "server/names.h"

typedef struct Gauge {
    Log *log;
    const Entry *query;
    LogGroup group;
    Arena *arena;
} Gauge;

static NameIndex input_topics(Engine *engine, const Gauge *gauge)
{
    Arena *arena = gauge->arena;
    NameIndex topics = {0};
    const Plan *plan = gauge->query->plan;
    for (size_t i = 0; i < plan->source_count; i++) {
        TopicSet set = source_topics(plan->sources[i]);
        /* No group reads a global table. */
        for (size_t j = 0; j < set.name_count && !plan->sources[i]->is_global; j++)
            name_index_add_new(arena, &topics, arena_copy_text(arena, set.names[j]));
    }
    for (size_t i = 0; i < gauge->group.members.count; i++) {
        const LogMember *member = &gauge->group.members.items[i];
        for (size_t j = 0; j < member->assignment.count; j++)
            name_index_add_new(arena, &topics, member->assignment.items[j].topic);
    }
    /* A query that has failed is no member, but remembers what it read. */
    RunningQuery *running = queries_find(engine->queries, gauge->query);
    if (running != NULL) {
        QueryStatus status;
        query_status(running_query_handle(running), arena, &status);
        running_query_release(running);
        for (size_t i = 0; i < status.committed_count; i++)
            name_index_add_new(arena, &topics, status.committed[i].topic);
    }
    return topics;
}

static const LogMember *find_owner(const LogGroup *group, const LogPosition *place)
{
    for (size_t i = 0; i < group->members.count; i++) {
        const LogMember *member = &group->members.items[i];
        if (positions_find(member->assignment.items, member->assignment.count, place->topic,
                           place->partition) != NULL)
            return member;
    }
    return NULL;
}

/* Records that have expired are no longer to be read. */
static int64_t next_offset(const Gauge *gauge, const LogPosition *committed, int64_t first_offset)
{
    const Command *command = &gauge->query->command;
    const LogPosition *next = committed;
    if (committed->offset == LOG_NO_OFFSET)
        next = positions_find(command->starts, command->start_count, committed->topic,
                              committed->partition);
    return next != NULL && next->offset > first_offset ? next->offset : first_offset;
}

/* What lies before START_OFFSET or after END_OFFSET is not the query's to read. */
static int64_t count_unread(const Gauge *gauge, const LogPosition *end, int64_t next)
{
    const Bounds *bounds = &gauge->query->command.bounds;
    const Plan *plan = gauge->query->plan;
    int64_t last = end->offset;
    for (size_t i = 0; i < plan->source_count; i++) {
        int64_t bound = bounds_end_offset(bounds, plan->sources[i], end->topic, end->partition);
        if (bound < last && source_reads_topic(plan->sources[i], end->topic))
            last = bound;
    }
    int64_t first = bounds_first_offset(bounds, end->topic, end->partition);
    if (next > first)
        first = next;
    return last > first ? last - first : 0;
}

/* The ends are asked for last, so that no commit is past them. */
static Status measure_topic(const Gauge *gauge, const char *topic, QueryLag *lag, Error *err)
{
    Arena *arena = gauge->arena;
    LogPosition *starts;
    size_t count;
    TRY(log_topic_edges(gauge->log, topic, LOG_START, arena, &starts, &count, err));
    LogPosition *committed = ARENA_ARRAY(arena, LogPosition, count);
    memcpy(committed, starts, count * sizeof *starts);
    TRY(log_group_offsets(gauge->log, gauge->group.name, committed, count, err));
    LogPosition *ends;
    size_t end_count;
    TRY(log_topic_edges(gauge->log, topic, LOG_COMMITTED_END, arena, &ends, &end_count, err));
    for (size_t i = 0; i < count && i < end_count; i++) {
        int64_t next = next_offset(gauge, &committed[i], starts[i].offset);
        PartitionLag partition = {
            .topic = topic,
            .partition = ends[i].partition,
            .committed_offset = committed[i].offset,
            .end_offset = ends[i].offset,
            .lag = count_unread(gauge, &ends[i], next),
            .owner = find_owner(&gauge->group, &ends[i]),
        };
        VECTOR_PUSH_IN(arena, &lag->partitions, partition);
        lag->total += partition.lag;
    }
    return STATUS_OK;
}

Status lag_measure(Engine *engine, const Entry *query, Arena *arena, QueryLag *lag, Error *err)
{
    *lag = (QueryLag){0};
    Gauge gauge = {engine->log, query, .arena = arena};
    const char *group = names_application_id(
        arena, settings_text(engine->settings, SETTING_SERVICE_ID), entry_query_id(query));
    TRY(log_describe_group(engine->log, group, arena, &gauge.group, err));
    NameIndex topics = input_topics(engine, &gauge);
    for (size_t i = 0; i < topics.names.count; i++) {
        if (measure_topic(&gauge, topics.names.items[i], lag, err) != STATUS_OK &&
            err->kind != ERROR_NOT_FOUND)
            return STATUS_ERROR;
    }
    return STATUS_OK;
}
