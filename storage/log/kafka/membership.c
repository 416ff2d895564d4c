#include "storage/log/kafka/membership.h"

#include "base/clock.h"

enum {
    JOIN_PATIENCE_MS = 2000, /* The others hear of a rebalance within a heartbeat. */
    LEAVE_PATIENCE_MS = 500,
    LEAVE_SLICE_MS = 2,
};

typedef rd_kafka_topic_partition_list_t Partitions;

static void replace(Partitions **list, Partitions *next)
{
    if (*list != NULL)
        rd_kafka_topic_partition_list_destroy(*list);
    *list = next;
}

static bool has(const Partitions *list, const rd_kafka_topic_partition_t *entry)
{
    return list != NULL &&
           rd_kafka_topic_partition_list_find(list, entry->topic, entry->partition) != NULL;
}

/* Adds those of `from` for which being in `other` is `is_in_other`. Either may be NULL. */
static Partitions *add_where(Partitions *list, const Partitions *from, const Partitions *other,
                             bool is_in_other)
{
    for (int i = 0; from != NULL && i < from->cnt; i++) {
        const rd_kafka_topic_partition_t *entry = &from->elems[i];
        if (has(other, entry) == is_in_other)
            rd_kafka_topic_partition_list_add(list, entry->topic, entry->partition)->offset =
                entry->offset;
    }
    return list;
}

static Partitions *without(const Partitions *from, const Partitions *other)
{
    return add_where(rd_kafka_topic_partition_list_new(0), from, other, false);
}

static Partitions *within(const Partitions *from, const Partitions *other)
{
    return add_where(rd_kafka_topic_partition_list_new(0), from, other, true);
}

static void offer(Membership *membership, Partitions *partitions)
{
    replace(&membership->offered, partitions);
    membership->step = MEMBER_OFFERED;
    waker_wake(membership->consumer->waker);
}

static Status check(const Membership *membership, rd_kafka_resp_err_t code, const char *action,
                    Error *err)
{
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
        return STATUS_OK;
    return kafka_error(membership->consumer, code, NULL, err, "cannot %s group '%s'", action,
                       membership->group);
}

static rd_kafka_resp_err_t code_of(rd_kafka_error_t *failure)
{
    rd_kafka_resp_err_t code = rd_kafka_error_code(failure);
    rd_kafka_error_destroy(failure);
    return code;
}

Status membership_join(Membership *membership, const char *const *topics, size_t count, Error *err)
{
    Partitions *list = rd_kafka_topic_partition_list_new((int)count);
    /* Kafka cannot be asked for nothing, so the empty assignment is made up here. */
    if (count == 0) {
        offer(membership, list);
        return STATUS_OK;
    }
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, topics[i], RD_KAFKA_PARTITION_UA);
    rd_kafka_resp_err_t code = rd_kafka_subscribe(membership->consumer->handle, list);
    rd_kafka_topic_partition_list_destroy(list);
    TRY(check(membership, code, "join", err));
    membership->step = MEMBER_JOINING;
    return STATUS_OK;
}

static rd_kafka_resp_err_t follow_change(Membership *membership)
{
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (membership->removed != NULL) {
        code = code_of(
            rd_kafka_incremental_unassign(membership->consumer->handle, membership->removed));
        replace(&membership->held, without(membership->held, membership->removed));
        replace(&membership->removed, NULL);
    }
    offer(membership,
          add_where(without(membership->held, NULL), membership->added, membership->held, false));
    return code;
}

void membership_interrupt(Membership *membership)
{
    membership->step = MEMBER_AWAITING_STOP;
}

Status membership_release(Membership *membership, Error *err)
{
    if (membership->step != MEMBER_AWAITING_STOP)
        return STATUS_OK;
    membership->step = MEMBER_JOINING;
    rd_kafka_resp_err_t code = membership->is_incremental
                                   ? follow_change(membership)
                                   : rd_kafka_assign(membership->consumer->handle, NULL);
    return check(membership, code, "give partitions back to", err);
}

Status membership_rebalance(Membership *membership, rd_kafka_event_t *rebalance, LogEvent *event,
                            Error *err)
{
    const Partitions *named = rd_kafka_event_topic_partition_list(rebalance);
    bool assigns = rd_kafka_event_error(rebalance) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    if (assigns && !membership->is_incremental) {
        offer(membership, without(named, NULL));
        return STATUS_OK;
    }
    if (membership->is_incremental) {
        replace(&membership->added, assigns ? without(named, NULL) : NULL);
        replace(&membership->removed, assigns ? NULL : without(named, NULL));
    }
    bool was_reading =
        membership->step == MEMBER_READING || membership->step == MEMBER_AWAITING_STOP;
    membership->step = MEMBER_AWAITING_STOP;
    if (!assigns && rd_kafka_assignment_lost(membership->consumer->handle))
        return error_set(err, ERROR_UNAVAILABLE,
                         "group '%s' lost touch with this member and took its partitions away",
                         membership->group);
    if (!was_reading)
        return membership_release(membership, err);
    event->kind = LOG_EVENT_REVOKED;
    return STATUS_OK;
}

/* What it keeps has been fetched ahead of what was committed. */
static rd_kafka_resp_err_t rewind_kept(Membership *membership, const Partitions *starts)
{
    Partitions *kept = within(starts, membership->held);
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (kept->cnt > 0)
        code = code_of(
            rd_kafka_seek_partitions(membership->consumer->handle, kept, KAFKA_LOOKUP_TIMEOUT_MS));
    for (int i = 0; i < kept->cnt && code == RD_KAFKA_RESP_ERR_NO_ERROR; i++)
        code = kept->elems[i].err;
    rd_kafka_topic_partition_list_destroy(kept);
    return code;
}

static rd_kafka_resp_err_t accept_change(Membership *membership, const Partitions *starts)
{
    rd_kafka_resp_err_t code = rewind_kept(membership, starts);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR || membership->added == NULL)
        return code;
    Partitions *gained = without(starts, membership->held);
    code = code_of(rd_kafka_incremental_assign(membership->consumer->handle, gained));
    rd_kafka_topic_partition_list_destroy(gained);
    replace(&membership->held, without(starts, NULL));
    replace(&membership->added, NULL);
    return code;
}

Status membership_accept(Membership *membership, Partitions *starts, Error *err)
{
    rd_kafka_resp_err_t code = membership->is_incremental
                                   ? accept_change(membership, starts)
                                   : rd_kafka_assign(membership->consumer->handle, starts);
    TRY(check(membership, code, "take the partitions from", err));
    membership->step = MEMBER_READING;
    return STATUS_OK;
}

/* librdkafka does nothing more for the group until its latest rebalance has an answer. A failure
 * here and below only makes the group wait out its timeout. */
static void decline_change(Membership *membership)
{
    rd_kafka_t *handle = membership->consumer->handle;
    Partitions *none = rd_kafka_topic_partition_list_new(0);
    if (membership->removed != NULL)
        code_of(rd_kafka_incremental_unassign(handle, membership->removed));
    if (membership->added != NULL)
        code_of(rd_kafka_incremental_assign(handle, none));
    rd_kafka_topic_partition_list_destroy(none);
}

/* An offer is taken as empty. To refuse it would be to join again. */
static void decline(Membership *membership, bool is_offer)
{
    Partitions *none = rd_kafka_topic_partition_list_new(0);
    rd_kafka_assign(membership->consumer->handle, is_offer ? none : NULL);
    rd_kafka_topic_partition_list_destroy(none);
}

/* True if there was one. */
static bool decline_next_rebalance(Membership *membership)
{
    rd_kafka_event_t *event = rd_kafka_queue_poll(membership->consumer->events, LEAVE_SLICE_MS);
    bool is_rebalance = rd_kafka_event_type(event) == RD_KAFKA_EVENT_REBALANCE;
    if (is_rebalance)
        decline(membership, rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS);
    rd_kafka_event_destroy(event);
    return is_rebalance;
}

static bool is_member(const Membership *membership)
{
    char *id = rd_kafka_memberid(membership->consumer->handle);
    bool has_id = id != NULL && id[0] != '\0';
    rd_kafka_mem_free(membership->consumer->handle, id);
    return has_id;
}

/* It cannot leave while it is joining, though the group already counts on it. */
static void unsubscribe(Membership *membership)
{
    int64_t deadline_ms = clock_monotonic_ms() + JOIN_PATIENCE_MS;
    while (membership->step == MEMBER_JOINING && !decline_next_rebalance(membership) &&
           clock_monotonic_ms() < deadline_ms)
        continue;
    if (membership->step == MEMBER_OFFERED)
        decline(membership, true);
    rd_kafka_unsubscribe(membership->consumer->handle);
    if (membership->step == MEMBER_AWAITING_STOP)
        decline(membership, false);
    deadline_ms = clock_monotonic_ms() + LEAVE_PATIENCE_MS;
    while (is_member(membership) && clock_monotonic_ms() < deadline_ms)
        decline_next_rebalance(membership);
}

void membership_leave(Membership *membership)
{
    if (membership->is_incremental)
        decline_change(membership);
    else if (membership->step != MEMBER_OUTSIDE)
        unsubscribe(membership);
    replace(&membership->offered, NULL);
    replace(&membership->held, NULL);
    replace(&membership->added, NULL);
    replace(&membership->removed, NULL);
}
