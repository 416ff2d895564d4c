/* roster.h: the other servers of the service, as Kafka knows them. Each is a member of one consumer
 * group, under a name that says where to reach it. A thread keeps the list up to date.
 *
 * Threading: any thread, until roster_free. */
#pragma once

#include "base/vector.h"
#include "storage/log/log.h"

typedef struct Roster Roster;

typedef struct Peer {
    const char *instance_id;
    const char *url; /* With no path. */
} Peer;

typedef VECTOR(Peer) PeerList;

/* "host:port", within the URL. */
const char *peer_host(const Peer *peer);

typedef struct RosterOptions {
    Log *log; /* Kafka. It is borrowed, as is the text. */
    const char *group;
    const char *command_topic;
    Peer self;
} RosterOptions;

Status roster_start(const RosterOptions *options, Roster **started, Error *err);

/* Joins the group. Call it once the command topic exists; further calls do nothing. */
void roster_enrol(Roster *roster);

/* Returns at once, and leaves the group. */
void roster_begin_shutdown(Roster *roster);
void roster_free(Roster *roster);

/* Asks Kafka again, and waits briefly for the answer. */
void roster_refresh(Roster *roster);

/* A server that has failed stays on it until its session times out. */
PeerList roster_peers(Roster *roster, Arena *arena);

/* These take no lock. */
bool roster_has_peers(const Roster *roster);
bool roster_has_had_peers(const Roster *roster);
bool roster_is_current(const Roster *roster); /* Kafka answered the last time that it was asked. */

/* This process has lately been frozen, or out of touch, for long enough that its tasks may have
 * gone to others without its knowing. */
bool roster_was_away(const Roster *roster);
