/* show_groups.c: SHOW CONSUMER GROUPS and SHOW LAG. */
#include "base/hash_index.h"
#include "server/document.h"
#include "server/lag.h"
#include "server/statements/description.h"
#include "server/statements/handlers.h"

/* NULL if the group is someone else's. */
static const char *query_of_group(Execution *execution, const char *group)
{
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        if (strcmp(description_group_id(execution, queries->items[i]), group) == 0)
            return entry_query_id(queries->items[i]);
    }
    return NULL;
}

static void describe_group(Execution *execution, json_object *description, const LogGroup *group)
{
    document_put_text(description, "groupId", group->name);
    document_put_text(description, "state", group->state);
    document_put_text(description, "queryId", query_of_group(execution, group->name));
    document_put_number(description, "memberCount", (int64_t)group->members.count);
    json_object *topics = document_put_array(description, "topics");
    NameIndex seen = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        const LogMember *member = &group->members.items[i];
        for (size_t j = 0; j < member->assignment.count; j++) {
            const char *topic = member->assignment.items[j].topic;
            if (name_index_add_new(&execution->arena, &seen, topic))
                document_append(topics, document_text(topic));
        }
    }
}

Status run_show_consumer_groups(Execution *execution, Error *err)
{
    LogGroups groups;
    TRY(log_list_groups(execution->engine->log, &execution->arena, &groups, err));
    json_object *list =
        document_put_array(execution_answer(execution, "consumer_groups"), "groups");
    for (size_t i = 0; i < groups.count; i++)
        describe_group(execution, document_append_object(list), &groups.items[i]);
    return STATUS_OK;
}

/* Its advertised address, or else the one that the broker sees. */
static void put_owner(json_object *row, const LogMember *owner, PeerList servers)
{
    const char *instance_id = owner != NULL ? log_member_instance_id(owner) : NULL;
    const char *host = owner != NULL ? owner->host : NULL;
    for (size_t i = 0; instance_id != NULL && i < servers.count; i++) {
        if (strcmp(servers.items[i].instance_id, instance_id) == 0)
            host = peer_host(&servers.items[i]);
    }
    document_put_text(row, "owner",
                      instance_id == NULL && owner != NULL ? owner->name : instance_id);
    document_put_text(row, "ownerHost", host);
}

static void describe_lag(json_object *row, const Entry *query, const PartitionLag *partition,
                         PeerList servers)
{
    bool has_committed = partition->committed_offset != LOG_NO_OFFSET;
    document_put_text(row, "queryId", entry_query_id(query));
    document_put_text(row, "topic", partition->topic);
    document_put_number(row, "partition", partition->partition);
    document_put(row, "committedOffset",
                 has_committed ? document_number(partition->committed_offset) : NULL);
    document_put_number(row, "endOffset", partition->end_offset);
    document_put_number(row, "lag", partition->lag);
    put_owner(row, partition->owner, servers);
}

Status run_show_lag(Execution *execution, Error *err)
{
    const AstName *id = &execution->statement->name;
    Entry *only = NULL;
    if (id->text != NULL)
        TRY(snapshot_require_query(execution->snapshot, id, &only, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    json_object *rows = document_put_array(execution_answer(execution, "query_lag"), "partitions");
    Cluster *cluster = execution->engine->cluster;
    PeerList servers = cluster_peers(cluster, &execution->arena);
    VECTOR_PUSH_IN(&execution->arena, &servers, *cluster_self(cluster));
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        if (only != NULL && query != only)
            continue;
        QueryLag lag;
        TRY(lag_measure(execution->engine, query, &execution->arena, &lag, err));
        for (size_t j = 0; j < lag.partitions.count; j++)
            describe_lag(document_append_object(rows), query, &lag.partitions.items[j], servers);
    }
    return STATUS_OK;
}
