#include "server/cluster/cluster.h"

#include <curl/curl.h>
#include <stdatomic.h>
#include <xxhash.h>

#include "base/check.h"
#include "server/names.h"

enum {
    HOLDER_SLOTS = 4096 /* Partitions that share a slot only cost each other a request. */
};

struct Cluster {
    Arena arena;
    Peer self;
    Roster *roster; /* NULL on the embedded log, as is the dialer. */
    Dialer *dialer;
    _Atomic uint32_t holders[HOLDER_SLOTS]; /* Hashes of instance ids. */
};

static bool has_part(CURLU *url, CURLUPart which)
{
    char *part;
    if (curl_url_get(url, which, &part, 0) != CURLUE_OK)
        return false;
    bool is_blank = strcmp(part, "/") == 0;
    curl_free(part);
    return !is_blank;
}

static bool is_bare_url(const char *text)
{
    CURLU *url = curl_url();
    CHECK(url != NULL);
    bool is_bare = (strncmp(text, "http://", strlen("http://")) == 0 ||
                    strncmp(text, "https://", strlen("https://")) == 0) &&
                   curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK &&
                   !has_part(url, CURLUPART_PATH) && strpbrk(text, "?#@") == NULL;
    curl_url_cleanup(url);
    return is_bare;
}

static Status choose_url(Cluster *cluster, const ClusterOptions *options, Error *err)
{
    const char *advertised = settings_text(options->settings, SETTING_ADVERTISED_LISTENER);
    size_t length = strlen(advertised);
    if (length == 0) {
        cluster->self.url = options->listener_url;
        return STATUS_OK;
    }
    if (!is_bare_url(advertised)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s must have only a scheme, a host and a port",
                   setting_name(SETTING_ADVERTISED_LISTENER));
        return error_hint(err, "Write it as in http://weir-1.example.com:8088.");
    }
    length -= advertised[length - 1] == '/';
    cluster->self.url = arena_copy_bytes(&cluster->arena, (Bytes){advertised, length}).data;
    return STATUS_OK;
}

static Status open_parts(Cluster *cluster, const ClusterOptions *options, Error *err)
{
    const Settings *settings = options->settings;
    TRY(choose_url(cluster, options, err));
    if (options->kafka_log == NULL)
        return STATUS_OK;
    DialerOptions dialer = {
        .authorities_path = settings_text(settings, SETTING_TLS_TRUSTSTORE),
        .insists_on_tls = strncmp(cluster->self.url, "https:", strlen("https:")) == 0,
        .timeout_ms = settings_number(settings, SETTING_PEER_TIMEOUT_MS),
    };
    TRY(dialer_open(&dialer, &cluster->dialer, err));
    const char *service_id = settings_text(settings, SETTING_SERVICE_ID);
    RosterOptions roster = {options->kafka_log, names_roster_group(&cluster->arena, service_id),
                            names_command_topic(&cluster->arena, service_id), cluster->self};
    return roster_start(&roster, &cluster->roster, err);
}

Status cluster_open(const ClusterOptions *options, Cluster **opened, Error *err)
{
    Cluster *cluster = MEMORY_NEW(Cluster);
    cluster->self.instance_id = options->instance_id;
    if (open_parts(cluster, options, err) != STATUS_OK) {
        cluster_close(cluster);
        return STATUS_ERROR;
    }
    *opened = cluster;
    return STATUS_OK;
}

void cluster_enrol(Cluster *cluster)
{
    if (cluster->roster != NULL)
        roster_enrol(cluster->roster);
}

void cluster_begin_shutdown(Cluster *cluster)
{
    if (cluster->roster == NULL)
        return;
    roster_begin_shutdown(cluster->roster);
    dialer_begin_shutdown(cluster->dialer);
}

void cluster_close(Cluster *cluster)
{
    if (cluster->roster != NULL)
        roster_free(cluster->roster);
    if (cluster->dialer != NULL)
        dialer_close(cluster->dialer);
    arena_free(&cluster->arena);
    free(cluster);
}

const Peer *cluster_self(const Cluster *cluster)
{
    return &cluster->self;
}

Dialer *cluster_dialer(const Cluster *cluster)
{
    return cluster->dialer;
}

bool cluster_has_peers(const Cluster *cluster)
{
    return cluster->roster != NULL && roster_has_peers(cluster->roster);
}

bool cluster_has_had_peers(const Cluster *cluster)
{
    return cluster->roster != NULL && roster_has_had_peers(cluster->roster);
}

bool cluster_hears_kafka(const Cluster *cluster)
{
    return cluster->roster != NULL && roster_is_current(cluster->roster);
}

bool cluster_may_have_moved_on(const Cluster *cluster)
{
    return cluster_has_peers(cluster) && roster_was_away(cluster->roster);
}

PeerList cluster_peers(Cluster *cluster, Arena *arena)
{
    return cluster->roster != NULL ? roster_peers(cluster->roster, arena) : (PeerList){0};
}

PeerList cluster_current_peers(Cluster *cluster, Arena *arena)
{
    if (cluster->roster != NULL)
        roster_refresh(cluster->roster);
    return cluster_peers(cluster, arena);
}

static _Atomic uint32_t *holder_slot(Cluster *cluster, uint64_t incarnation, size_t partition)
{
    return &cluster->holders[(incarnation + partition) % HOLDER_SLOTS];
}

static uint32_t hash_of(const Peer *peer)
{
    return XXH32(peer->instance_id, strlen(peer->instance_id), 0);
}

void cluster_note_holder(Cluster *cluster, uint64_t incarnation, size_t partition, const Peer *peer)
{
    atomic_store(holder_slot(cluster, incarnation, partition), hash_of(peer));
}

bool cluster_was_holder(Cluster *cluster, uint64_t incarnation, size_t partition, const Peer *peer)
{
    return atomic_load(holder_slot(cluster, incarnation, partition)) == hash_of(peer);
}

PeerAnswers cluster_ask_all(Cluster *cluster, const Settings *settings, PeerRequest request,
                            Arena *arena)
{
    PeerAnswers answers = {0};
    if (settings_are_forwarded(settings))
        return answers;
    request.credentials = settings_credentials(settings);
    PeerList peers = cluster_current_peers(cluster, arena);
    for (size_t i = 0; i < peers.count; i++) {
        PeerAnswer answer = {.peer = peers.items[i]};
        answer.has_answered = peer_ask(cluster->dialer, &answer.peer, &request, &answer.document,
                                       &answer.failure) == STATUS_OK;
        VECTOR_PUSH_IN(arena, &answers, answer);
    }
    return answers;
}

void peer_answers_free(PeerAnswers answers)
{
    for (size_t i = 0; i < answers.count; i++)
        json_object_put(answers.items[i].document);
}
