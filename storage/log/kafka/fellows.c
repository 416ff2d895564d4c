#include "storage/log/kafka/fellows.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/logging.h"

enum {
    HASH_DIGITS = 8,
    FENCE_PATIENCE_MS = 3000,
};

const char *fellows_member_name(const char *instance_id, const char *group, uint32_t subscription,
                                Arena *arena)
{
    uint32_t seed = XXH32(group, strlen(group), subscription);
    return arena_format(arena, "%0*" PRIx32 "-%s", HASH_DIGITS,
                        XXH32(instance_id, strlen(instance_id), seed), instance_id);
}

const char *log_member_instance_id(const LogMember *member)
{
    bool is_hashed =
        strspn(member->name, "0123456789abcdef") == HASH_DIGITS && member->name[HASH_DIGITS] == '-';
    return is_hashed ? member->name + HASH_DIGITS + 1 : NULL;
}

const char *fellows_transactional_id(const char *instance_id, const char *group, Arena *arena)
{
    return arena_format(arena, "%s-%s", group, instance_id);
}

static const LogMember *find_member(const LogGroup *group, const char *id)
{
    for (size_t i = 0; id != NULL && i < group->members.count; i++) {
        if (strcmp(group->members.items[i].id, id) == 0)
            return &group->members.items[i];
    }
    return NULL;
}

static Status rank(const KafkaLog *log, const LogGroup *group, const LogMember *own,
                   LogPlace *place, Error *err)
{
    if (own == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "this server is not yet in group '%s'",
                         group->name);
    bool by_name = !log->options.broker_assigns && log->options.instance_id != NULL;
    *place = (LogPlace){.member_count = group->members.count};
    for (size_t i = 0; i < group->members.count; i++) {
        const LogMember *other = &group->members.items[i];
        place->rank += (by_name ? strcmp(other->name, own->name) : strcmp(other->id, own->id)) < 0;
    }
    return STATUS_OK;
}

Status fellows_find_place(KafkaLog *log, KafkaClient *consumer, const char *group, LogPlace *place,
                          Error *err)
{
    Arena arena = {0};
    LogGroup described;
    Status status = log_describe_group(&log->base, group, &arena, &described, err);
    if (status == STATUS_OK) {
        char *id = rd_kafka_memberid(consumer->handle);
        status = rank(log, &described, find_member(&described, id), place, err);
        rd_kafka_mem_free(consumer->handle, id);
    }
    arena_free(&arena);
    return status;
}

static bool has_instance(const LogGroup *group, const char *instance_id)
{
    for (size_t i = 0; i < group->members.count; i++) {
        const char *other = log_member_instance_id(&group->members.items[i]);
        if (other != NULL && strcmp(other, instance_id) == 0)
            return true;
    }
    return false;
}

static bool had_any_of(const LogMember *member, const rd_kafka_topic_partition_list_t *partitions)
{
    for (size_t i = 0; i < member->assignment.count; i++) {
        const LogPosition *had = &member->assignment.items[i];
        if (rd_kafka_topic_partition_list_find(partitions, had->topic, had->partition) != NULL)
            return true;
    }
    return false;
}

/* A new producer with its id settles what the old one left. */
static Status fence(KafkaLog *log, const char *transactional_id, Error *err)
{
    LogSetting settings[] = {{"transactional.id", transactional_id}, {"retry.backoff.ms", "10"}};
    KafkaRole role = {RD_KAFKA_PRODUCER, settings, COUNT_OF(settings), 0};
    KafkaClient *producer;
    TRY(kafka_client_open(&log->options, &role, (Waker){0}, &producer, err));
    Status status = kafka_client_ping(producer, err);
    rd_kafka_error_t *failure =
        status == STATUS_OK ? rd_kafka_init_transactions(producer->handle, FENCE_PATIENCE_MS)
                            : NULL;
    if (failure != NULL) {
        status = kafka_error(producer, rd_kafka_error_code(failure), rd_kafka_error_string(failure),
                             err, "cannot end the transaction '%s'", transactional_id);
        rd_kafka_error_destroy(failure);
    }
    kafka_clients_close(&producer, 1);
    return status;
}

void fellows_fence_departed(Fellows *fellows, KafkaLog *log, const char *group,
                            const rd_kafka_topic_partition_list_t *offered, bool is_shared)
{
    if (!is_shared && fellows->group.members.count <= 1)
        return;
    Fellows now = {0};
    Error err;
    Status status = log_describe_group(&log->base, group, &now.arena, &now.group, &err);
    for (size_t i = 0; status == STATUS_OK && i < fellows->group.members.count; i++) {
        const LogMember *member = &fellows->group.members.items[i];
        const char *instance_id = log_member_instance_id(member);
        if (instance_id != NULL && !has_instance(&now.group, instance_id) &&
            had_any_of(member, offered))
            status = fence(log, fellows_transactional_id(instance_id, group, &now.arena), &err);
    }
    if (status != STATUS_OK)
        LOG_WARNING("a server that left group '%s' may hold it up until its transaction times "
                    "out: %s",
                    group, err.message);
    fellows_free(fellows);
    *fellows = now;
}

void fellows_free(Fellows *fellows)
{
    arena_free(&fellows->arena);
}
