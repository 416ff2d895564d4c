#include "server/cluster/gather.h"

#include "base/clock.h"
#include "server/cluster/share_request.h"

enum {
    RETRY_PAUSE_MS = 50,
    /* While no server is known to be down, an owner is worth this wait before a standby. */
    OWNER_PATIENCE_MS = 1000,
    /* For some server to hear of a hand-over. While one expects partitions, the wait goes on. */
    HAND_OVER_PATIENCE_MS = 3000,
};

/* One try at finding every partition. */
typedef struct Round {
    const Gathering *gathering;
    Arena arena;
    PeerList peers;
    PullShare share;
    PartList *parts;
    bool has_refusal;
    bool has_found_one_down;
    Error refusal; /* The latest. */
} Round;

static size_t count_unmet(const PullClaim *claim)
{
    size_t count = 0;
    for (size_t i = 0; i < claim->partition_count; i++)
        count += claim->unmet[i];
    return count;
}

static Status take_own(Round *round, Error *err)
{
    const Gathering *gathering = round->gathering;
    Part part = {0};
    Query *query = gathering->query;
    round->share.expects_more |= pull_is_expected(query);
    TRY(pull_open_share(gathering->result->plan, query, &round->share.claim, &part.pull, err));
    if (part.pull != NULL)
        VECTOR_PUSH_IN(&gathering->result->arena, round->parts, part);
    return STATUS_OK;
}

static Status call_peer(Round *round, const Peer *peer, Part *part, PeerFailure *failure)
{
    const Gathering *gathering = round->gathering;
    const Engine *engine = gathering->engine;
    PeerRequest request = {
        .path = SHARE_PATH,
        .body = share_request_write(gathering->origin, &round->share, engine->settings,
                                    gathering->snapshot->accepted_offset),
        .credentials = gathering->origin->credentials,
    };
    Status status =
        peer_call_open(cluster_dialer(engine->cluster), peer, &request, &part->call, failure);
    json_object_put(request.body);
    TRY(status);
    return part_read_claim(part, &round->share, &failure->error);
}

static void note_holder(const Round *round, const Peer *peer, const bool *were_unmet)
{
    const Gathering *gathering = round->gathering;
    const PullClaim *claim = &round->share.claim;
    for (size_t i = 0; i < claim->partition_count && !claim->takes_standbys; i++) {
        if (were_unmet[i] && !claim->unmet[i])
            cluster_note_holder(gathering->engine->cluster, gathering->table->command.incarnation,
                                i, peer);
    }
}

static bool *copy_flags(const bool *flags, size_t count, Arena *arena)
{
    return memcpy(ARENA_ARRAY(arena, bool, count), flags, count * sizeof *flags);
}

static void ask(Round *round, const Peer *peer)
{
    Arena *arena = &round->gathering->result->arena;
    const PullClaim *claim = &round->share.claim;
    size_t unmet_count = count_unmet(claim);
    const bool *were_unmet = copy_flags(claim->unmet, claim->partition_count, &round->arena);
    Part part = {.url = peer->url};
    PeerFailure failure;
    if (call_peer(round, peer, &part, &failure) != STATUS_OK) {
        round->has_refusal = true;
        round->has_found_one_down |= failure.is_down;
        round->refusal = failure.error;
    }
    if (count_unmet(claim) == unmet_count) {
        part_close(&part);
        return;
    }
    note_holder(round, peer, were_unmet);
    part.url = arena_copy_text(arena, peer->url);
    VECTOR_PUSH_IN(arena, round->parts, part);
}

static bool had_any_unmet(const Round *round, const Peer *peer)
{
    const Gathering *gathering = round->gathering;
    for (size_t i = 0; i < gathering->partition_count; i++) {
        if (round->share.claim.unmet[i] &&
            cluster_was_holder(gathering->engine->cluster, gathering->table->command.incarnation, i,
                               peer))
            return true;
    }
    return false;
}

/* Those that had a wanted partition the last time go first. */
static void ask_all(Round *round)
{
    bool *is_likely = ARENA_ARRAY(&round->arena, bool, round->peers.count);
    for (size_t i = 0; i < round->peers.count; i++)
        is_likely[i] = had_any_unmet(round, &round->peers.items[i]);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < round->peers.count && count_unmet(&round->share.claim) > 0; i++) {
            if (is_likely[i] == (pass == 0))
                ask(round, &round->peers.items[i]);
        }
    }
}

/* A server that has been away believes its own stores only if no other claims their partitions. */
static Status take_all(Round *round, Error *err)
{
    bool others_go_first = cluster_may_have_moved_on(round->gathering->engine->cluster);
    if (others_go_first)
        ask_all(round);
    TRY(take_own(round, err));
    if (!others_go_first)
        ask_all(round);
    return STATUS_OK;
}

static int64_t waited_ms(const Gathering *gathering)
{
    return clock_monotonic_ms() - gathering->started_ms;
}

static Status play(Round *round, Error *err)
{
    const Settings *settings = round->gathering->origin->settings;
    PullClaim *claim = &round->share.claim;
    TRY(take_all(round, err));
    if (count_unmet(claim) == 0 || !settings_flag(settings, SETTING_STANDBY_READS) ||
        (!round->has_found_one_down && waited_ms(round->gathering) < OWNER_PATIENCE_MS))
        return STATUS_OK;
    claim->takes_standbys = true;
    claim->most_lag = settings_number(settings, SETTING_STANDBY_LAG);
    return take_all(round, err);
}

static Status report_unmet(const Round *round, Error *err)
{
    const PullClaim *claim = &round->share.claim;
    size_t first = 0;
    while (!claim->unmet[first])
        first++;
    if (round->has_refusal)
        *err = round->refusal;
    else
        error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "it is being handed over or restored");
    if (err->kind == ERROR_UNAVAILABLE && claim->takes_standbys && claim->most_lag < INT64_MAX)
        error_fill_hint(err, "Try again shortly, or allow a standby more lag with %s.",
                        setting_name(SETTING_STANDBY_LAG));
    else if (err->kind == ERROR_UNAVAILABLE)
        error_fill_hint(err, "Try again shortly.");
    return error_wrap(err, "no server can answer for partition %zu of %s", first,
                      round->gathering->table->source->name);
}

/* Succeeds if another round is worth the wait. */
static Status check_prospects(const Round *round, Gathering *gathering, Error *err)
{
    int64_t now_ms = clock_monotonic_ms();
    if (round->share.expects_more || gathering->hopeful_ms == 0)
        gathering->hopeful_ms = now_ms;
    if (round->has_refusal && round->refusal.kind == ERROR_FORBIDDEN)
        return report_unmet(round, err);
    if (now_ms - gathering->hopeful_ms < HAND_OVER_PATIENCE_MS &&
        waited_ms(gathering) < TABLE_WAIT_MS)
        return STATUS_OK;
    if (!round->has_refusal) /* Then it has most likely failed everywhere, and this says why. */
        TRY(pull_await_query(gathering->query, now_ms, err));
    return report_unmet(round, err);
}

/* The others would refuse this version of the table from now on. */
static Status check_still_current(const Gathering *gathering, Error *err)
{
    const char *name = gathering->table->source->name;
    Snapshot *snapshot;
    TRY(engine_snapshot(gathering->engine, &snapshot, err));
    bool is_current = snapshot_source_entry(snapshot, name) == gathering->table;
    snapshot_release(snapshot);
    if (is_current)
        return STATUS_OK;
    return error_set(err, ERROR_STATEMENT, "%s has just been dropped or replaced", name);
}

/* What a round has found is not kept for the next, by which time it may have moved. */
static Status try_round(Gathering *gathering, const bool *wanted, bool is_first, PartList *parts,
                        bool *is_met, Error *err)
{
    Cluster *cluster = gathering->engine->cluster;
    Round round = {.gathering = gathering, .parts = parts};
    round.peers = (is_first ? cluster_peers : cluster_current_peers)(cluster, &round.arena);
    round.share = (PullShare){
        .table_version = gathering->table->command_offset,
        .columns = share_describe_columns(result_schema(gathering->result), &round.arena),
        .claim = {copy_flags(wanted, gathering->partition_count, &round.arena),
                  gathering->partition_count},
    };
    size_t earlier_count = parts->count;
    Status status = play(&round, err);
    *is_met = status == STATUS_OK && count_unmet(&round.share.claim) == 0;
    while (!*is_met && parts->count > earlier_count)
        part_close(&parts->items[--parts->count]);
    if (status == STATUS_OK && !*is_met)
        status = check_prospects(&round, gathering, err);
    arena_free(&round.arena);
    return status;
}

Status gather(Gathering *gathering, const bool *wanted, PartList *parts, Error *err)
{
    bool is_met;
    TRY(try_round(gathering, wanted, true, parts, &is_met, err));
    while (!is_met) {
        clock_sleep_ms(RETRY_PAUSE_MS);
        TRY(check_still_current(gathering, err));
        TRY(try_round(gathering, wanted, false, parts, &is_met, err));
    }
    return STATUS_OK;
}
