/* cluster.h: what a server knows of the others with its service id, and its way to them. On the
 * embedded log there are none.
 *
 * Threading: any thread, until cluster_close. */
#pragma once

#include "base/settings.h"
#include "server/cluster/peer_call.h"

typedef struct Cluster Cluster;

typedef struct ClusterOptions {
    const Settings *settings; /* Borrowed, as is the rest. */
    Log *kafka_log;           /* NULL on the embedded log. */
    const char *instance_id;
    const char *listener_url; /* For when none is advertised. */
} ClusterOptions;

Status cluster_open(const ClusterOptions *options, Cluster **opened, Error *err);

/* Lets the others find this server. Call it once it can serve them. */
void cluster_enrol(Cluster *cluster);
void cluster_begin_shutdown(Cluster *cluster);
void cluster_close(Cluster *cluster);

const Peer *cluster_self(const Cluster *cluster);
Dialer *cluster_dialer(const Cluster *cluster); /* Only for a cluster that has had peers. */

/* As roster.h says. */
bool cluster_has_peers(const Cluster *cluster);
bool cluster_has_had_peers(const Cluster *cluster);
bool cluster_hears_kafka(const Cluster *cluster);
PeerList cluster_peers(Cluster *cluster, Arena *arena);
PeerList cluster_current_peers(Cluster *cluster, Arena *arena); /* It asks Kafka first. */

/* Whether others may run tasks that this server still takes for its own. */
bool cluster_may_have_moved_on(const Cluster *cluster);

/* Where a partition of a query's table was last found. It is only a guess at whom to ask first. */
void cluster_note_holder(Cluster *cluster, uint64_t incarnation, size_t partition,
                         const Peer *peer);
bool cluster_was_holder(Cluster *cluster, uint64_t incarnation, size_t partition, const Peer *peer);

typedef struct PeerAnswer {
    Peer peer;
    bool has_answered;
    json_object *document;
    PeerFailure failure;
} PeerAnswer;

typedef VECTOR(PeerAnswer) PeerAnswers;

/* Puts a client's request, whose settings these are, to each of the other servers in turn; to none
 * if it was itself forwarded. */
PeerAnswers cluster_ask_all(Cluster *cluster, const Settings *settings, PeerRequest request,
                            Arena *arena);
void peer_answers_free(PeerAnswers answers);
