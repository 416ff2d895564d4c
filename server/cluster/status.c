#include "server/cluster/status.h"

#include "base/clock.h"
#include "base/hash_index.h"
#include "runtime/formats/json_document.h"
#include "runtime/inventory.h"
#include "server/document.h"
#include "server/engine_parts.h"
#include "server/entries.h"

enum {
    MEASURING_MS = 3000 /* For another server to ask Kafka how far behind its standbys are. */
};

typedef struct Report {
    Log *log;
    Arena *arena;
    json_object *queries;
    json_object *lags;
    /* Of the changelog that was last asked about. */
    LogPosition *ends;
    size_t end_count;
} Report;

static Report put_host(json_object *hosts, const Peer *server, bool is_alive)
{
    int64_t updated_ms = is_alive ? clock_wall_ms() : 0;
    json_object *host = document_put_object(hosts, peer_host(server));
    document_put_flag(host, "hostAlive", is_alive);
    document_put_number(host, "lastStatusUpdateMs", updated_ms);
    Report report = {.queries = document_put_object(host, "activeStandbyPerQuery")};
    json_object *lags = document_put_object(host, "hostStoreLags");
    report.lags = document_put_object(lags, "stateStoreLags");
    document_put_number(lags, "updateTimeMs", updated_ms);
    return report;
}

static void put_partitions(json_object *list, const LogPosition *partitions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_object *entry = document_append_object(list);
        document_put_text(entry, "topic", partitions[i].topic);
        document_put_number(entry, "partition", partitions[i].partition);
    }
}

static Status find_end(Report *report, const LogPosition *reached, int64_t *end, Error *err)
{
    if (report->end_count == 0 || strcmp(report->ends[0].topic, reached->topic) != 0)
        TRY(log_topic_edges(report->log, reached->topic, LOG_COMMITTED_END, report->arena,
                            &report->ends, &report->end_count, err));
    if ((size_t)reached->partition < report->end_count &&
        report->ends[reached->partition].offset > *end)
        *end = report->ends[reached->partition].offset;
    return STATUS_OK;
}

static void put_lag(Report *report, const char *query_id, const HeldStore *store, int64_t end)
{
    const char *name = arena_format(report->arena, "%s#%s", query_id, store->name);
    json_object *lags = json_object_object_get(report->lags, name);
    if (lags == NULL) {
        lags = document_put_object(report->lags, name);
        document_put_object(lags, "lagByPartition");
    }
    json_object *partitions = json_object_object_get(lags, "lagByPartition");
    json_object *lag = document_put_object(
        partitions, arena_format(report->arena, "%d", store->reached.partition));
    document_put_number(lag, "currentOffsetPosition", store->reached.offset);
    document_put_number(lag, "endOffsetPosition", end);
    document_put_number(lag, "offsetLag", end - store->reached.offset);
    document_put_number(lags, "size", json_object_object_length(partitions));
}

/* A task that runs here is what writes its changelogs, so only a standby can be behind them. */
static Status put_stores(Report *report, const char *query_id, const Inventory *inventory,
                         bool are_standbys, json_object *names, Error *err)
{
    NameIndex seen = {0};
    for (size_t i = 0; i < inventory->stores.count; i++) {
        const HeldStore *store = &inventory->stores.items[i];
        if (name_index_add_new(report->arena, &seen, store->name))
            document_append(names, document_text(store->name));
        int64_t end = store->reached.offset;
        if (are_standbys)
            TRY(find_end(report, &store->reached, &end, err));
        put_lag(report, query_id, store, end);
    }
    return STATUS_OK;
}

static Status put_query(Report *report, const char *id, Query *query, Error *err)
{
    Inventory active = query_inventory(query, false, report->arena);
    Inventory standbys = query_inventory(query, true, report->arena);
    json_object *entry = document_put_object(report->queries, id);
    report->end_count = 0;
    TRY(put_stores(report, id, &active, false, document_put_array(entry, "activeStores"), err));
    put_partitions(document_put_array(entry, "activePartitions"), active.inputs.items,
                   active.inputs.count);
    TRY(put_stores(report, id, &standbys, true, document_put_array(entry, "standByStores"), err));
    put_partitions(document_put_array(entry, "standByPartitions"), standbys.inputs.items,
                   standbys.inputs.count);
    return STATUS_OK;
}

static Status put_self(Engine *engine, json_object *hosts, Arena *arena, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    Report report = put_host(hosts, cluster_self(engine->cluster), true);
    report.log = engine->log;
    report.arena = arena;
    Status status = STATUS_OK;
    for (size_t i = 0; i < snapshot->queries.count && status == STATUS_OK; i++) {
        const Entry *entry = snapshot->queries.items[i];
        RunningQuery *running = queries_find(engine->queries, entry);
        if (running == NULL)
            continue;
        status = put_query(&report, entry_query_id(entry), running_query_handle(running), err);
        running_query_release(running);
    }
    snapshot_release(snapshot);
    return status;
}

static void put_peer(json_object *hosts, const PeerAnswer *answer)
{
    const char *name = peer_host(&answer->peer);
    json_object *own =
        json_object_object_get(json_object_object_get(answer->document, "clusterStatus"), name);
    if (json_object_object_get(hosts, name) != NULL) /* Its address is now another's. */
        return;
    if (own != NULL)
        document_put(hosts, name, json_object_get(own));
    else
        put_host(hosts, &answer->peer, false);
}

static bool is_turned_on(const Engine *engine, const Settings *settings)
{
    const char *choice = settings_text(settings, SETTING_CLUSTER_STATUS);
    if (settings_are_forwarded(settings) || strcmp(choice, "true") == 0)
        return true;
    Arena arena = {0};
    bool is_on = choice[0] == '\0' && (cluster_current_peers(engine->cluster, &arena).count > 0 ||
                                       cluster_has_had_peers(engine->cluster));
    arena_free(&arena);
    return is_on;
}

Status cluster_status(Engine *engine, const Settings *settings, json_object **status, Error *err)
{
    *status = NULL;
    if (!is_turned_on(engine, settings))
        return STATUS_OK;
    json_object *document = document_object();
    json_object *hosts = document_put_object(document, "clusterStatus");
    Arena arena = {0};
    if (put_self(engine, hosts, &arena, err) == STATUS_OK) {
        PeerRequest request = {.path = "/clusterStatus", .work_ms = MEASURING_MS};
        PeerAnswers answers = cluster_ask_all(engine->cluster, settings, request, &arena);
        for (size_t i = 0; i < answers.count; i++)
            put_peer(hosts, &answers.items[i]);
        peer_answers_free(answers);
        *status = json_object_get(document);
    }
    json_object_put(document);
    arena_free(&arena);
    return *status != NULL ? STATUS_OK : STATUS_ERROR;
}
