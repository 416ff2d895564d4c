#include "server/cluster/roster.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/logging.h"
#include "base/text_number.h"
#include "storage/log/admin.h"
#include "storage/log/roll.h"

enum {
    /* A change is heard of sooner, unless a failed member holds up the group's rebalance. */
    ASK_INTERVAL_MS = 3000,
    /* A group drops no member sooner: 6 seconds is the least session that brokers allow. */
    ABSENCE_MS = 4500,
    DOUBT_MS = 10000, /* For every query to find out whether it was dropped. */
    /* Servers often start together, and would share tasks before they had heard of each other. */
    EARLY_ASK_INTERVAL_MS = 200,
    EARLY_MS = 3000,
    REFRESH_PATIENCE_MS = 500,
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 60000,
};

/* What a member shows: "<instance id>@<start time>@<URL>". */
typedef struct Card {
    Peer peer;
    int64_t started_ms;
} Card;

typedef VECTOR(Card) CardList;

struct Roster {
    RosterOptions options;
    char *card;
    pthread_t thread;
    Doorbell doorbell;
    atomic_bool is_enrolled;
    atomic_bool stopping;
    atomic_bool has_peers;
    atomic_bool has_had_peers;
    atomic_bool is_current;
    _Atomic int64_t present_ms; /* When the thread last showed that the process runs. */
    _Atomic int64_t doubt_ends_ms;

    Monitor monitor; /* Guards the rest. */
    Arena arena;
    CardList cards;
    uint64_t refreshes_wanted;
    uint64_t refreshes_done;
};

const char *peer_host(const Peer *peer)
{
    return strstr(peer->url, "://") + strlen("://");
}

static bool read_card(const char *text, Arena *arena, Card *card)
{
    const char *started = strchr(text, '@');
    const char *url = started != NULL ? strchr(started + 1, '@') : NULL;
    if (url == NULL || strstr(url, "://") == NULL)
        return false;
    card->peer =
        (Peer){arena_copy_bytes(arena, (Bytes){text, (size_t)(started - text)}).data, url + 1};
    return text_integer_parse((Bytes){started + 1, (size_t)(url - started - 1)}, 0, INT64_MAX,
                              &card->started_ms);
}

/* A server that was killed and started again is in the group twice for a while. */
static void keep_latest(CardList *cards, Card card, Arena *arena)
{
    for (size_t i = 0; i < cards->count; i++) {
        Card *kept = &cards->items[i];
        if (strcmp(kept->peer.instance_id, card.peer.instance_id) != 0)
            continue;
        if (card.started_ms > kept->started_ms)
            *kept = card;
        return;
    }
    VECTOR_PUSH_IN(arena, cards, card);
}

static CardList read_cards(const Roster *roster, const LogGroup *group, Arena *arena)
{
    CardList cards = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        Card card;
        if (read_card(group->members.items[i].name, arena, &card) &&
            strcmp(card.peer.instance_id, roster->options.self.instance_id) != 0)
            keep_latest(&cards, card, arena);
    }
    return cards;
}

static uint64_t refreshes_owed(Roster *roster)
{
    monitor_lock(&roster->monitor);
    uint64_t owed = roster->refreshes_wanted - roster->refreshes_done;
    monitor_unlock(&roster->monitor);
    return owed;
}

/* While Kafka is away the old list stands, so that pull queries are still forwarded. */
static void ask_kafka(Roster *roster)
{
    uint64_t owed = refreshes_owed(roster);
    Arena arena = {0};
    LogGroup group;
    Error err;
    bool has_answer = log_describe_group(roster->options.log, roster->options.group, &arena, &group,
                                         &err) == STATUS_OK;
    if (!has_answer)
        LOG_DEBUG("cannot list the servers: %s", err.message);
    monitor_lock(&roster->monitor);
    if (has_answer) {
        roster->cards = read_cards(roster, &group, &arena);
        Arena outdated = roster->arena;
        roster->arena = arena;
        arena = outdated;
    }
    atomic_store(&roster->is_current, has_answer);
    atomic_store(&roster->has_peers, roster->cards.count > 0);
    if (roster->cards.count > 0)
        atomic_store(&roster->has_had_peers, true);
    roster->refreshes_done += owed;
    monitor_wake_all(&roster->monitor);
    monitor_unlock(&roster->monitor);
    arena_free(&arena);
}

static void note_presence(Roster *roster)
{
    int64_t now_ms = clock_monotonic_ms();
    int64_t present_ms = atomic_load(&roster->present_ms);
    if (present_ms > 0 && now_ms - present_ms > ABSENCE_MS)
        atomic_store(&roster->doubt_ends_ms, now_ms + DOUBT_MS);
    atomic_store(&roster->present_ms, now_ms);
}

/* Keeps the list until `until_ms`, and the membership too unless `roll` is NULL. */
static Status attend(Roster *roster, LogRoll *roll, int64_t until_ms, Error *err)
{
    int64_t ask_ms = 0;
    int64_t early_until_ms = roll != NULL ? clock_monotonic_ms() + EARLY_MS : 0;
    while (!atomic_load(&roster->stopping) && clock_monotonic_ms() < until_ms) {
        note_presence(roster);
        bool changed = false;
        if (roll != NULL)
            TRY(log_roll_poll(roll, &changed, err));
        if (changed || refreshes_owed(roster) > 0 || clock_monotonic_ms() >= ask_ms) {
            ask_kafka(roster);
            int64_t now_ms = clock_monotonic_ms();
            ask_ms = now_ms + (now_ms < early_until_ms ? EARLY_ASK_INTERVAL_MS : ASK_INTERVAL_MS);
        }
        doorbell_wait(&roster->doorbell, ask_ms < until_ms ? ask_ms : until_ms);
    }
    return STATUS_OK;
}

static Status take_part(Roster *roster, Error *err)
{
    LogRollOptions options = {roster->options.group, roster->options.command_topic, roster->card,
                              doorbell_waker(&roster->doorbell)};
    LogRoll *roll;
    TRY(log_roll_join(roster->options.log, &options, &roll, err));
    Status status = attend(roster, roll, CLOCK_NEVER, err);
    log_roll_leave(roll);
    return status;
}

static void *run(void *context)
{
    Roster *roster = context;
    while (!atomic_load(&roster->is_enrolled) && !atomic_load(&roster->stopping))
        doorbell_wait(&roster->doorbell, CLOCK_NEVER);
    int64_t pause_ms = FIRST_PAUSE_MS;
    Error err;
    while (!atomic_load(&roster->stopping) && take_part(roster, &err) != STATUS_OK) {
        LOG_WARNING("other servers cannot find this one until it is back in group '%s': %s",
                    roster->options.group, error_line(&err).text);
        attend(roster, NULL, clock_monotonic_ms() + pause_ms, &err);
        pause_ms = pause_ms < LONGEST_PAUSE_MS / 2 ? pause_ms * 2 : LONGEST_PAUSE_MS;
    }
    return NULL;
}

static void free_parts(Roster *roster)
{
    monitor_destroy(&roster->monitor);
    doorbell_destroy(&roster->doorbell);
    arena_free(&roster->arena);
    free(roster->card);
    free(roster);
}

Status roster_start(const RosterOptions *options, Roster **started, Error *err)
{
    Roster *roster = MEMORY_NEW(Roster);
    roster->options = *options;
    roster->card = memory_format("%s@%" PRId64 "@%s", options->self.instance_id, clock_wall_ms(),
                                 options->self.url);
    atomic_init(&roster->is_current, true);
    doorbell_init(&roster->doorbell);
    monitor_init(&roster->monitor);
    if (thread_start(&roster->thread, "weir-roster", run, roster, err) != STATUS_OK) {
        free_parts(roster);
        return STATUS_ERROR;
    }
    *started = roster;
    return STATUS_OK;
}

void roster_enrol(Roster *roster)
{
    if (!atomic_exchange(&roster->is_enrolled, true))
        doorbell_ring(&roster->doorbell);
}

void roster_begin_shutdown(Roster *roster)
{
    atomic_store(&roster->stopping, true);
    doorbell_ring(&roster->doorbell);
}

void roster_free(Roster *roster)
{
    roster_begin_shutdown(roster);
    thread_join(roster->thread);
    free_parts(roster);
}

void roster_refresh(Roster *roster)
{
    int64_t deadline_ms = clock_monotonic_ms() + REFRESH_PATIENCE_MS;
    monitor_lock(&roster->monitor);
    uint64_t ticket = ++roster->refreshes_wanted;
    doorbell_ring(&roster->doorbell);
    while (roster->refreshes_done < ticket && roster_is_current(roster) &&
           monitor_wait(&roster->monitor, deadline_ms))
        continue;
    monitor_unlock(&roster->monitor);
}

PeerList roster_peers(Roster *roster, Arena *arena)
{
    PeerList peers = {0};
    monitor_lock(&roster->monitor);
    for (size_t i = 0; i < roster->cards.count; i++) {
        const Peer *peer = &roster->cards.items[i].peer;
        VECTOR_PUSH_IN(
            arena, &peers,
            (Peer){arena_copy_text(arena, peer->instance_id), arena_copy_text(arena, peer->url)});
    }
    monitor_unlock(&roster->monitor);
    return peers;
}

bool roster_has_peers(const Roster *roster)
{
    return atomic_load(&roster->has_peers);
}

bool roster_has_had_peers(const Roster *roster)
{
    return atomic_load(&roster->has_had_peers);
}

bool roster_was_away(const Roster *roster)
{
    int64_t present_ms = atomic_load(&roster->present_ms);
    int64_t now_ms = clock_monotonic_ms();
    return now_ms - present_ms > ABSENCE_MS || now_ms < atomic_load(&roster->doubt_ends_ms);
}

bool roster_is_current(const Roster *roster)
{
    return atomic_load(&roster->is_current);
}
