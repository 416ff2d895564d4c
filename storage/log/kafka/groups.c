/* Consumer groups: their members and their offsets. */
#include "storage/log/kafka/admin_call.h"

static void take_names(AdminCall *call, Arena *arena, LogGroups *groups)
{
    const rd_kafka_ListConsumerGroups_result_t *result =
        rd_kafka_event_ListConsumerGroups_result(call->result);
    size_t count;
    const rd_kafka_error_t **errors = rd_kafka_ListConsumerGroups_result_errors(result, &count);
    if (count > 0) /* Each broker answers for some groups, so the list would be short. */
        admin_call_take_error(call, errors[0]);
    const rd_kafka_ConsumerGroupListing_t **listed =
        rd_kafka_ListConsumerGroups_result_valid(result, &count);
    for (size_t i = 0; i < count; i++) {
        LogGroup group = {
            .name = arena_copy_text(arena, rd_kafka_ConsumerGroupListing_group_id(listed[i])),
            .state =
                rd_kafka_consumer_group_state_name(rd_kafka_ConsumerGroupListing_state(listed[i])),
        };
        VECTOR_PUSH_IN(arena, groups, group);
    }
}

static LogMember copy_member(const rd_kafka_MemberDescription_t *description, Arena *arena)
{
    const char *host = rd_kafka_MemberDescription_host(description);
    const char *name = rd_kafka_MemberDescription_group_instance_id(description);
    if (name == NULL)
        name = rd_kafka_MemberDescription_client_id(description);
    LogMember member = {
        .name = arena_copy_text(arena, name),
        .id = arena_copy_text(arena, rd_kafka_MemberDescription_consumer_id(description)),
        .host = arena_copy_text(arena, host + (host[0] == '/')), /* As Java prints an address. */
    };
    const rd_kafka_topic_partition_list_t *partitions =
        rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(description));
    for (int i = 0; partitions != NULL && i < partitions->cnt; i++) {
        LogPosition position = {arena_copy_text(arena, partitions->elems[i].topic),
                                partitions->elems[i].partition, LOG_NO_OFFSET, NULL};
        VECTOR_PUSH_IN(arena, &member.assignment, position);
    }
    return member;
}

/* A group is left as it was listed if it has gone, uses a protocol that this request does not
 * cover, or is not this client's to see. */
static void take_description(AdminCall *call, const rd_kafka_ConsumerGroupDescription_t *described,
                             Arena *arena, LogGroup *group)
{
    const rd_kafka_error_t *error = rd_kafka_ConsumerGroupDescription_error(described);
    rd_kafka_consumer_group_state_t state = rd_kafka_ConsumerGroupDescription_state(described);
    if (error != NULL && rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND &&
        rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
        admin_call_take_error(call, error);
    if (error != NULL || state == RD_KAFKA_CONSUMER_GROUP_STATE_DEAD)
        return;
    group->state = rd_kafka_consumer_group_state_name(state);
    for (size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(described); i++) {
        LogMember member =
            copy_member(rd_kafka_ConsumerGroupDescription_member(described, i), arena);
        VECTOR_PUSH_IN(arena, &group->members, member);
    }
}

/* Each of `groups` has its name. They are asked about side by side, and answered in their order. */
static Status describe(KafkaLog *log, LogGroup *groups, size_t count, Arena *arena, Error *err)
{
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = groups[i].name;
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_DescribeConsumerGroups(call.client->handle, names, count, call.options, call.queue);
    const char *name = names[0];
    if (admin_call_await(&call)) {
        size_t answered;
        const rd_kafka_ConsumerGroupDescription_t **described =
            rd_kafka_DescribeConsumerGroups_result_groups(
                rd_kafka_event_DescribeConsumerGroups_result(call.result), &answered);
        if (answered != count)
            call.code = RD_KAFKA_RESP_ERR__BAD_MSG;
        for (size_t i = 0; i < count && call.code == RD_KAFKA_RESP_ERR_NO_ERROR; i++) {
            name = names[i];
            take_description(&call, described[i], arena, &groups[i]);
        }
    }
    return admin_call_end(&call, "describe group", name, err);
}

Status kafka_list_groups(Log *base, Arena *arena, LogGroups *groups, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_ListConsumerGroups(call.client->handle, call.options, call.queue);
    if (admin_call_await(&call))
        take_names(&call, arena, groups);
    TRY(admin_call_end(&call, "list the groups at", log->options.bootstrap_servers, err));
    return groups->count > 0 ? describe(log, groups->items, groups->count, arena, err) : STATUS_OK;
}

Status kafka_describe_group(Log *base, Arena *arena, LogGroup *group, Error *err)
{
    return describe((KafkaLog *)base, group, 1, arena, err);
}

static void take_offsets(AdminCall *call, LogPosition *positions, size_t count)
{
    size_t group_count;
    const rd_kafka_group_result_t **groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
        rd_kafka_event_ListConsumerGroupOffsets_result(call->result), &group_count);
    if (group_count != 1) {
        call->code = RD_KAFKA_RESP_ERR__BAD_MSG;
        return;
    }
    admin_call_take_error(call, rd_kafka_group_result_error(groups[0]));
    const rd_kafka_topic_partition_list_t *list = rd_kafka_group_result_partitions(groups[0]);
    for (size_t i = 0; i < count && list != NULL && call->code == RD_KAFKA_RESP_ERR_NO_ERROR; i++) {
        const rd_kafka_topic_partition_t *found =
            rd_kafka_topic_partition_list_find(list, positions[i].topic, positions[i].partition);
        if (found == NULL)
            continue;
        call->code = found->err;
        if (found->offset >= 0)
            positions[i].offset = found->offset;
    }
}

Status kafka_group_offsets(Log *base, const char *group, LogPosition *positions, size_t count,
                           Error *err)
{
    AdminCall call;
    TRY(admin_call_begin(&call, (KafkaLog *)base, err));
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, positions[i].topic, positions[i].partition);
    rd_kafka_ListConsumerGroupOffsets_t *request =
        rd_kafka_ListConsumerGroupOffsets_new(group, list);
    rd_kafka_ListConsumerGroupOffsets(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_ListConsumerGroupOffsets_destroy(request);
    rd_kafka_topic_partition_list_destroy(list);
    if (admin_call_await(&call))
        take_offsets(&call, positions, count);
    return admin_call_end(&call, "get the offsets of group", group, err);
}
