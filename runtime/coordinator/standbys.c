#include "runtime/coordinator/standbys.h"

#include "base/clock.h"
#include "runtime/coordinator/placement.h"

enum {
    PLACE_INTERVAL_MS = 15000,
    PLACE_RETRY_MS = 1000,
    POLL_INTERVAL_MS = 1000,
    CHECKPOINT_INTERVAL_MS = 5000,
    FAILURE_PAUSE_MS = 10000,
};

typedef struct Standby {
    TaskState copy; /* It has no State until it is opened. */
    LogReader **readers;
    bool is_offered;
} Standby;

struct Standbys {
    const TaskEnvironment *environment;
    Holdings *holdings;
    LogPlace place; /* That `list` was made for; zeroed if there is none. */
    int64_t next_place_ms;
    Doorbell doorbell;
    atomic_bool stopping;
    bool has_thread;
    pthread_t thread;

    /* The thread's, while there is one. */
    VECTOR(Standby) list; /* Stage by stage. */
    Shelf unwanted;
    LogSession *session;
};

/* The thread */

static const char *query_id(const Standbys *standbys)
{
    return standbys->environment->options->id;
}

static Status open_copies(Standbys *standbys, Arena *arena, Error *err)
{
    const TaskEnvironment *environment = standbys->environment;
    Runtime *runtime = environment->runtime;
    TaskStateOptions options = {runtime, environment->options, environment->directory,
                                runtime->verifies_stores};
    ChangelogEdges edges = {0};
    for (size_t i = 0; i < standbys->list.count && !atomic_load(&standbys->stopping); i++) {
        TaskState *copy = &standbys->list.items[i].copy;
        if (i == 0 || copy->stage != standbys->list.items[i - 1].copy.stage)
            TRY(changelog_edges_fetch(&edges, copy->stage, runtime->log, arena, err));
        if (copy->state == NULL)
            TRY(task_state_open(&options, copy->stage, copy->partition, copy, err));
        TRY(restore_check(copy, &edges, err));
    }
    return STATUS_OK;
}

static Status open_readers(Standbys *standbys, Arena *arena, Error *err)
{
    Waker waker = doorbell_waker(&standbys->doorbell);
    VECTOR(LogReaderOptions) wanted = {0};
    for (size_t i = 0; i < standbys->list.count; i++) {
        const TaskState *copy = &standbys->list.items[i].copy;
        for (size_t store = 0; store < copy->stage->stores.count; store++)
            VECTOR_PUSH_IN(arena, &wanted,
                           (LogReaderOptions){restore_start(copy, store), true, waker});
    }
    LogReader **readers = ARENA_ARRAY(arena, LogReader *, wanted.count);
    LogSessionOptions options = {.buffer_bytes = standbys->environment->buffer_bytes,
                                 .waker = waker};
    TRY(log_session_open(standbys->environment->runtime->log, &options, &standbys->session, err));
    TRY(log_session_start_reading(standbys->session, wanted.items, wanted.count, readers, err));
    for (size_t i = 0; i < standbys->list.count; i++) {
        standbys->list.items[i].readers = readers;
        readers += standbys->list.items[i].copy.stage->stores.count;
    }
    return STATUS_OK;
}

static Status replay(Standby *standby, bool *progressed, Error *err)
{
    TaskState *copy = &standby->copy;
    bool at_end = true;
    for (size_t store = 0; store < copy->stage->stores.count; store++) {
        LogFetch fetch;
        TRY(log_reader_fetch(standby->readers[store], &fetch, err));
        if (fetch.next_offset > state_changelog_offset(copy->state, store))
            TRY(state_replay(copy->state, store, fetch.records, fetch.count, fetch.next_offset,
                             err));
        at_end &= fetch.at_end;
        *progressed |= fetch.count > 0;
    }
    if (at_end) {
        copy->caught_up_ms = clock_wall_ms();
        copy->is_complete = true;
    }
    return STATUS_OK;
}

static Status advance(Standbys *standbys, Standby *standby, bool checkpoints, bool *progressed,
                      Error *err)
{
    TaskState *copy = &standby->copy;
    TRY(replay(standby, progressed, err));
    bool is_short_of_memory = state_end_turn(copy->state);
    TRY(state_check_memory(copy->state, err));
    if ((checkpoints || is_short_of_memory) && state_needs_checkpoint(copy->state))
        TRY(state_checkpoint(copy->state, copy->caught_up_ms, err));
    /* Until then it lacks rows that are older than any lag would suggest. */
    if (copy->is_complete && !standby->is_offered)
        holdings_offer(standbys->holdings, HOLDING_STANDBY, copy->stage, copy->partition,
                       copy->state);
    standby->is_offered = copy->is_complete;
    return STATUS_OK;
}

static Status follow(Standbys *standbys, Arena *arena, Error *err)
{
    TRY(open_copies(standbys, arena, err));
    if (!atomic_load(&standbys->stopping))
        TRY(open_readers(standbys, arena, err));
    int64_t checkpoint_ms = clock_monotonic_ms() + CHECKPOINT_INTERVAL_MS;
    while (!atomic_load(&standbys->stopping)) {
        LogEvent event; /* A session with no group has no events, only housekeeping. */
        TRY(log_session_poll(standbys->session, &event, err));
        bool checkpoints = clock_monotonic_ms() >= checkpoint_ms;
        bool progressed = false;
        for (size_t i = 0; i < standbys->list.count; i++)
            TRY(advance(standbys, &standbys->list.items[i], checkpoints, &progressed, err));
        memory_ceiling_enforce(&standbys->environment->runtime->memory_ceiling);
        int64_t now_ms = clock_monotonic_ms();
        if (checkpoints)
            checkpoint_ms = now_ms + CHECKPOINT_INTERVAL_MS;
        if (!progressed)
            doorbell_wait(&standbys->doorbell, now_ms + POLL_INTERVAL_MS);
    }
    return STATUS_OK;
}

static void stop_following(Standbys *standbys, bool has_failed)
{
    holdings_withdraw(standbys->holdings, HOLDING_STANDBY);
    if (standbys->session != NULL)
        log_session_close(standbys->session);
    standbys->session = NULL;
    for (size_t i = 0; i < standbys->list.count; i++) {
        Standby *standby = &standbys->list.items[i];
        standby->is_offered = false;
        if (has_failed && standby->copy.state != NULL)
            task_state_put_away(&standby->copy, query_id(standbys));
    }
}

static void *run(void *context)
{
    Standbys *standbys = context;
    shelf_clear(&standbys->unwanted, query_id(standbys));
    while (standbys->list.count > 0 && !atomic_load(&standbys->stopping)) {
        Arena arena = {0};
        Error err;
        bool has_failed = follow(standbys, &arena, &err) != STATUS_OK;
        stop_following(standbys, has_failed);
        arena_free(&arena);
        if (has_failed)
            LOG_WARNING("the standbys of query %s will start again: %s", query_id(standbys),
                        error_line(&err).text);
        int64_t retry_ms = clock_monotonic_ms() + FAILURE_PAUSE_MS;
        while (!atomic_load(&standbys->stopping) && doorbell_wait(&standbys->doorbell, retry_ms))
            continue;
    }
    return NULL;
}

/* The coordinator */

Standbys *standbys_new(const TaskEnvironment *environment, Holdings *holdings)
{
    Standbys *standbys = MEMORY_NEW(Standbys);
    standbys->environment = environment;
    standbys->holdings = holdings;
    doorbell_init(&standbys->doorbell);
    return standbys;
}

void standbys_give_up(Standbys *standbys, Shelf *shelf)
{
    atomic_store(&standbys->stopping, true);
    doorbell_ring(&standbys->doorbell);
    if (standbys->has_thread)
        thread_join(standbys->thread);
    standbys->has_thread = false;
    for (size_t i = 0; i < standbys->list.count; i++) {
        if (standbys->list.items[i].copy.state != NULL)
            VECTOR_PUSH(shelf, standbys->list.items[i].copy);
    }
    VECTOR_FREE(&standbys->list);
    shelf_clear(&standbys->unwanted, query_id(standbys));
    standbys->place = (LogPlace){0};
    standbys->next_place_ms = 0;
}

static size_t count_replicas(const Standbys *standbys)
{
    const TaskEnvironment *environment = standbys->environment;
    return environment->is_shared ? environment->options->standby_replicas : 0;
}

static void choose(Standbys *standbys, const Stage *stage, const Assignment *assignment,
                   Shelf *shelf)
{
    size_t replicas = count_replicas(standbys);
    for (int32_t partition = 0; partition < stage->task_count; partition++) {
        if (replicas == 0 || assignment_has_task(assignment, stage, partition) ||
            !placement_may_inherit(standbys->place, (size_t)partition, (size_t)stage->task_count,
                                   replicas))
            continue;
        Standby standby = {.copy = {.stage = stage, .partition = partition}};
        shelf_take(shelf, stage, partition, &standby.copy);
        VECTOR_PUSH(&standbys->list, standby);
    }
}

static void start(Standbys *standbys, LogPlace place, const Assignment *assignment, Shelf *shelf)
{
    standbys_give_up(standbys, shelf);
    standbys->place = place;
    const Topology *topology = standbys->environment->topology;
    for (size_t i = 0; i < topology->stage_count; i++) {
        if (topology->stages[i].stores.count > 0)
            choose(standbys, &topology->stages[i], assignment, shelf);
    }
    standbys->unwanted = *shelf;
    *shelf = (Shelf){0};
    if (standbys->list.count == 0 && standbys->unwanted.count == 0)
        return;
    atomic_store(&standbys->stopping, false);
    Error err;
    standbys->has_thread =
        thread_start(&standbys->thread, "weir-standby", run, standbys, &err) == STATUS_OK;
    if (!standbys->has_thread)
        LOG_WARNING("query %s has no standbys: %s", query_id(standbys), err.message);
}

void standbys_tend(Standbys *standbys, const Assignment *assignment, Shelf *shelf)
{
    const TaskEnvironment *environment = standbys->environment;
    if (clock_monotonic_ms() < standbys->next_place_ms)
        return;
    LogPlace place = {.member_count = 1};
    Error err;
    if (count_replicas(standbys) > 0 &&
        log_session_find_place(environment->session, &place, &err) != STATUS_OK) {
        LOG_DEBUG("query %s cannot place its standbys yet: %s", query_id(standbys), err.message);
        standbys->next_place_ms = clock_monotonic_ms() + PLACE_RETRY_MS;
        return;
    }
    if (place.rank != standbys->place.rank || place.member_count != standbys->place.member_count)
        start(standbys, place, assignment, shelf);
    standbys->next_place_ms = clock_monotonic_ms() + PLACE_INTERVAL_MS;
}

void standbys_free(Standbys *standbys)
{
    Shelf shelf = {0};
    standbys_give_up(standbys, &shelf);
    shelf_clear(&shelf, query_id(standbys));
    doorbell_destroy(&standbys->doorbell);
    free(standbys);
}
