/* What admin.h asks of the embedded log's topics and groups. */
#include "storage/log/embedded/embedded.h"

typedef struct Lookup {
    const Tables *tables;
    const char *name;
    Topic *topic;
} Lookup;

static int get_topic(void *context, MDB_txn *txn, Error *err)
{
    const Lookup *lookup = context;
    return tables_get_topic(lookup->tables, txn, lookup->name, lookup->topic, err);
}

Status embedded_read_topic(Log *log, const char *name, Topic *topic, Error *err)
{
    const Tables *tables = &((EmbeddedLog *)log)->tables;
    return tables_read(tables, get_topic, &(Lookup){tables, name, topic}, err);
}

Status embedded_count_partitions(Log *log, const char *name, int64_t max_age_ms, int32_t *count,
                                 Error *err)
{
    (void)max_age_ms;
    Topic topic;
    TRY(embedded_read_topic(log, name, &topic, err));
    *count = topic.partition_count;
    return STATUS_OK;
}

Status embedded_describe_partitions(Log *log, const char *name, Arena *arena,
                                    LogPartitions *partitions, Error *err)
{
    int32_t count;
    TRY(embedded_count_partitions(log, name, 0, &count, err));
    LogBrokerIds itself = {0};
    VECTOR_PUSH_IN(arena, &itself, 0);
    for (int32_t i = 0; i < count; i++)
        VECTOR_PUSH_IN(arena, partitions, (LogPartition){0, itself, itself});
    return STATUS_OK;
}

Status embedded_topic_settings(Log *log, const char *name, Arena *arena, LogTopicSettings *settings,
                               Error *err)
{
    Topic topic;
    TRY(embedded_read_topic(log, name, &topic, err));
    topic_settings_list(topic.settings, arena, settings);
    return STATUS_OK;
}

typedef struct Alteration {
    const Tables *tables;
    const LogTopicChange *change;
} Alteration;

static int alter(void *context, MDB_txn *txn, Error *err)
{
    const Alteration *alteration = context;
    const LogTopicChange *change = alteration->change;
    Topic topic;
    TRY_LMDB(tables_get_topic(alteration->tables, txn, change->topic, &topic, err));
    int32_t had = topic.partition_count;
    if (change->partitions > 0 && change->partitions <= had)
        return WORK_FAILED(
            error_set(err, ERROR_REQUEST, "topic '%s' already has %d partitions", topic.name, had));
    if (change->partitions > 0)
        topic.partition_count = change->partitions;
    if (embedded_check_partitions(topic.partition_count, err) != STATUS_OK ||
        topic_settings_change(change->settings, change->setting_count, topic.settings, err) !=
            STATUS_OK)
        return WORK_FAILED(error_wrap(err, "cannot alter topic '%s'", topic.name));
    return tables_put_topic(alteration->tables, txn, &topic, had);
}

Status embedded_alter_topic(Log *base, const LogTopicChange *change, Error *err)
{
    EmbeddedLog *log = (EmbeddedLog *)base;
    TRY(lmdb_write(log->tables.lmdb, alter, &(Alteration){&log->tables, change}, err));
    cleaner_hurry(log->cleaner);
    return STATUS_OK;
}

static void add_member(Log *log, const EmbeddedGroup *claimed, Arena *arena, LogGroup *group)
{
    LogMember member = {.name = "weir", .id = "weir", .host = "localhost"};
    for (size_t i = 0; i < claimed->topic_count; i++) {
        const char *topic = claimed->topics[i];
        int32_t count;
        Error deleted;
        if (embedded_count_partitions(log, topic, 0, &count, &deleted) != STATUS_OK)
            continue;
        for (int32_t number = 0; number < count; number++)
            VECTOR_PUSH_IN(arena, &member.assignment,
                           (LogPosition){topic, number, LOG_NO_OFFSET, NULL});
    }
    group->state = "Stable";
    VECTOR_PUSH_IN(arena, &group->members, member);
}

static EmbeddedGroup copy_group(EmbeddedGroup group, Arena *arena)
{
    const char **topics = ARENA_ARRAY(arena, const char *, group.topic_count);
    for (size_t i = 0; i < group.topic_count; i++)
        topics[i] = arena_copy_text(arena, group.topics[i]);
    return (EmbeddedGroup){arena_copy_text(arena, group.name), topics, group.topic_count};
}

/* Those called `name`, or all if it is NULL. */
static LogGroups find_groups(EmbeddedLog *log, const char *name, Arena *arena)
{
    VECTOR(EmbeddedGroup) claimed = {0};
    monitor_lock(&log->monitor);
    for (size_t i = 0; i < log->groups.count; i++) {
        if (name == NULL || strcmp(log->groups.items[i].name, name) == 0)
            VECTOR_PUSH_IN(arena, &claimed, copy_group(log->groups.items[i], arena));
    }
    monitor_unlock(&log->monitor);

    LogGroups groups = {0};
    for (size_t i = 0; i < claimed.count; i++) {
        LogGroup group = {.name = claimed.items[i].name};
        add_member(&log->base, &claimed.items[i], arena, &group);
        VECTOR_PUSH_IN(arena, &groups, group);
    }
    return groups;
}

Status embedded_list_groups(Log *base, Arena *arena, LogGroups *groups, Error *err)
{
    (void)err;
    *groups = find_groups((EmbeddedLog *)base, NULL, arena);
    return STATUS_OK;
}

Status embedded_describe_group(Log *base, Arena *arena, LogGroup *group, Error *err)
{
    (void)err;
    LogGroups found = find_groups((EmbeddedLog *)base, group->name, arena);
    if (found.count > 0)
        *group = found.items[0];
    return STATUS_OK;
}

typedef struct OffsetLookup {
    const Tables *tables;
    const char *group;
    LogPosition *positions;
    size_t count;
    Arena metadata;
} OffsetLookup;

static int get_offsets(void *context, MDB_txn *txn, Error *err)
{
    OffsetLookup *lookup = context;
    for (size_t i = 0; i < lookup->count; i++) {
        LogPosition found = lookup->positions[i];
        Topic topic;
        TRY_LMDB(tables_get_topic(lookup->tables, txn, found.topic, &topic, err));
        TRY_LMDB(tables_get_offset(lookup->tables, txn, lookup->group,
                                   tables_partition_id(&topic, found.partition), &lookup->metadata,
                                   &found));
        lookup->positions[i].offset = found.offset;
    }
    return MDB_SUCCESS;
}

Status embedded_group_offsets(Log *log, const char *group, LogPosition *positions, size_t count,
                              Error *err)
{
    OffsetLookup lookup = {&((EmbeddedLog *)log)->tables, group, positions, .count = count};
    Status status = tables_read(lookup.tables, get_offsets, &lookup, err);
    arena_free(&lookup.metadata);
    return status;
}
