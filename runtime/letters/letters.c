#include "runtime/letters/letters.h"

#include <inttypes.h>

#include "base/clock.h"
#include "runtime/letters/walk.h"
#include "runtime/query_internal.h"

enum {
    /* Each delivery waits for a commit, and is in memory until then. */
    DELIVERY_BYTES = 4 * 1024 * 1024,
    DELIVERY_LETTERS = 5000,
    LISTING_BYTES = 64 * 1024 * 1024,
    PICK_UP_TIMEOUT_MS = 30000,
    ALIVE_CHECK_INTERVAL_MS = 100,
};

const char *letters_topic(const Query *query)
{
    return query->shared.topology.dead_letter_topic;
}

static size_t letter_size(const Letter *letter)
{
    return sizeof *letter + log_record_size(&letter->record, letter->headers, letter->header_count);
}

/* Listing */

static Status list_all(LetterWalk *walk, size_t limit, Arena *arena, LetterList *list, Error *err)
{
    size_t bytes = 0;
    for (size_t partition = 0; partition < walk->partition_count; partition++) {
        TRY(letter_walk_enter(walk, (int32_t)partition, err));
        while (list->count < limit) {
            WalkStep step;
            AddressedLetter next;
            TRY(letter_walk_next(walk, arena, &step, &next, err));
            if (step == WALK_END)
                break;
            bytes += letter_size(&next.letter);
            if (bytes > LISTING_BYTES && list->count > 0)
                return error_set(err, ERROR_STATEMENT,
                                 "the letters are too large to show at once; use LIMIT %zu",
                                 list->count);
            bool has_source = step != WALK_MISFIT && next.address.node->kind == PLAN_SOURCE;
            VECTOR_PUSH_IN(arena, list,
                           (ListedLetter){next.letter, (int32_t)partition,
                                          has_source ? next.address.node->source.source : NULL});
        }
    }
    return STATUS_OK;
}

Status letters_list(Query *query, size_t limit, Arena *arena, LetterList *list, Error *err)
{
    *list = (LetterList){0};
    LetterWalk walk;
    Status status = letter_walk_open(&walk, query, NULL, err);
    if (status == STATUS_OK)
        status = list_all(&walk, limit, arena, list, err);
    letter_walk_close(&walk);
    return status;
}

/* Replaying */

static Status check_can_replay(Query *query, Error *err)
{
    QueryShared *shared = &query->shared;
    monitor_lock(&shared->bulletin.monitor);
    Status status = bulletin_check_alive(&shared->bulletin, shared->options.id, err);
    monitor_unlock(&shared->bulletin.monitor);
    TRY(status);
    if (!atomic_load(&shared->paused))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "query %s is paused", shared->options.id);
    return error_hint(err, "RESUME it first.");
}

/* With the desk's monitor held. Fails only while the tasks have not been given the delivery. */
static Status await_delivery(Query *query, Error *err)
{
    LetterDesk *desk = &query->shared.desk;
    int64_t deadline_ms = clock_monotonic_ms() + PICK_UP_TIMEOUT_MS;
    while (desk->state == DELIVERY_WAITING) {
        TRY(check_can_replay(query, err));
        int64_t now_ms = clock_monotonic_ms();
        if (now_ms >= deadline_ms || query->shared.runtime->single_threaded)
            return error_set(err, ERROR_UNAVAILABLE,
                             "query %s is waiting for its partitions or restoring its state",
                             query->shared.options.id);
        monitor_wait(&desk->monitor, now_ms + ALIVE_CHECK_INTERVAL_MS);
    }
    while (desk->state == DELIVERY_UNDER_WAY)
        monitor_wait(&desk->monitor, CLOCK_NEVER);
    return STATUS_OK;
}

static Status interrupted(Query *query, Error *err)
{
    TRY(check_can_replay(query, err));
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "query %s was restarted or rebalanced",
               query->shared.options.id);
    return error_hint(err, "Run the statement again, to go on where it stopped.");
}

static Status deliver(Query *query, Delivery *delivery, Error *err)
{
    LetterDesk *desk = &query->shared.desk;
    monitor_lock(&desk->monitor);
    desk->delivery = delivery;
    desk->state = DELIVERY_WAITING;
    monitor_unlock(&desk->monitor);
    doorbell_ring(&query->shared.doorbell);
    while (query->shared.runtime->single_threaded && !query->ended &&
           desk->state < DELIVERY_COMMITTED)
        query_run_until_idle(query);

    monitor_lock(&desk->monitor);
    Status status = await_delivery(query, err);
    bool committed = desk->state == DELIVERY_COMMITTED;
    desk->delivery = NULL;
    desk->state = DELIVERY_NONE;
    monitor_unlock(&desk->monitor);
    TRY(status);
    return committed ? STATUS_OK : interrupted(query, err);
}

static void note_misfit(const LetterWalk *walk, const AddressedLetter *letter, const Error *cause,
                        ReplayReport *report)
{
    if (report->misfits++ > 0)
        return;
    report->first_misfit = *cause;
    error_fill_context(&report->first_misfit, "partition %d, offset %" PRId64,
                       walk->current.partition, letter->offset);
}

static Status gather(LetterWalk *walk, Delivery *delivery, Arena *arena, ReplayReport *report,
                     Error *err)
{
    size_t bytes = 0;
    for (size_t count = 0; count < DELIVERY_LETTERS && bytes < DELIVERY_BYTES; count++) {
        WalkStep step;
        AddressedLetter letter;
        TRY(letter_walk_next(walk, arena, &step, &letter, err));
        if (step == WALK_END)
            break;
        if (step == WALK_LETTER &&
            letter_walk_fetch_omitted(walk, &letter, arena, err) != STATUS_OK) {
            if (err->kind != ERROR_RECORD)
                return STATUS_ERROR;
            step = WALK_MISFIT;
        }
        bytes += letter_size(&letter.letter);
        report->elsewhere += step == WALK_ELSEWHERE;
        if (step == WALK_MISFIT)
            note_misfit(walk, &letter, err, report);
        if (step == WALK_LETTER)
            VECTOR_PUSH_IN(arena, &delivery->letters, letter);
    }
    delivery->next_offset = walk->next_offset;
    return STATUS_OK;
}

static Status replay_stretch(LetterWalk *walk, Arena *arena, ReplayReport *report, Error *err)
{
    Delivery delivery = {.assignment_number = walk->progress.assignment_number,
                         .from = walk->current};
    TRY(gather(walk, &delivery, arena, report, err));
    TRY(deliver(walk->query, &delivery, err));
    report->taken += delivery.taken;
    report->returned += delivery.returned;
    report->late += delivery.late;
    return STATUS_OK;
}

/* The last place is kept for the query's own topic. */
static Status check_room(LetterWalk *walk, Error *err)
{
    const QueryShared *query = &walk->query->shared;
    size_t spare = strcmp(walk->topic, query->topology.dead_letter_topic) != 0;
    for (size_t i = 0; i < walk->progress.tasks.count; i++) {
        ReplayMarks *marks = &walk->progress.tasks.items[i].marks;
        if (replay_marks_reserve(marks, &walk->current) &&
            marks->count + spare > REPLAY_MOST_MARKS) {
            error_fill(err, ERROR_STATEMENT, (Span){0},
                       "query %s already keeps its place in %zu partitions of letters, and has no "
                       "room for more",
                       query->options.id, marks->count - 1);
            return error_hint(err, "Put the letters in a partition that it has replayed before.");
        }
    }
    return STATUS_OK;
}

static Status replay_all(LetterWalk *walk, Arena *arena, ReplayReport *report, Error *err)
{
    for (size_t partition = 0; partition < walk->partition_count; partition++) {
        TRY(letter_walk_enter(walk, (int32_t)partition, err));
        if (walk->next_offset < walk->current.end_offset)
            TRY(check_room(walk, err));
        while (walk->next_offset < walk->current.end_offset) {
            TRY(replay_stretch(walk, arena, report, err));
            arena_reset(arena);
        }
    }
    report->foreign = walk->foreign_count;
    return STATUS_OK;
}

/* Replays take turns, so that each finds the marks of the one before. */
static void set_occupied(LetterDesk *desk, bool occupied)
{
    monitor_lock(&desk->monitor);
    while (occupied && desk->occupied)
        monitor_wait(&desk->monitor, CLOCK_NEVER);
    desk->occupied = occupied;
    monitor_wake_all(&desk->monitor);
    monitor_unlock(&desk->monitor);
}

Status letters_replay(Query *query, const char *topic, ReplayReport *report, Error *err)
{
    *report = (ReplayReport){0};
    TRY(check_can_replay(query, err));
    set_occupied(&query->shared.desk, true);
    LetterWalk walk;
    Arena arena = {0};
    Status status = letter_walk_open(&walk, query, topic, err);
    if (status == STATUS_OK)
        status = replay_all(&walk, &arena, report, err);
    arena_free(&arena);
    letter_walk_close(&walk);
    set_occupied(&query->shared.desk, false);
    return status;
}
