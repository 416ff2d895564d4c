#include "runtime/letters/walk.h"

#include <inttypes.h>

#include "base/clock.h"
#include "runtime/query_internal.h"

enum {
    READ_TIMEOUT_MS = 30000,
    ASSIGNMENT_TIMEOUT_MS = 30000,
};

static Log *log_of(const LetterWalk *walk)
{
    return walk->query->shared.runtime->log;
}

/* Only a query that has been given its partitions knows how far it has replayed. */
static Status copy_progress(LetterWalk *walk, Error *err)
{
    QueryShared *shared = &walk->query->shared;
    LetterDesk *desk = &shared->desk;
    if (shared->options.obstacle != NULL) {
        *err = *shared->options.obstacle;
        return error_wrap(err, "query %s cannot run", shared->options.id);
    }
    bool in_time = !shared->runtime->single_threaded;
    if (shared->runtime->single_threaded)
        query_run_until_idle(walk->query);
    int64_t deadline_ms = clock_monotonic_ms() + ASSIGNMENT_TIMEOUT_MS;
    monitor_lock(&desk->monitor);
    while (desk->progress.task_counts.count == 0 && in_time &&
           !atomic_load(&walk->query->stop_requested)) {
        monitor_wait(&desk->monitor, clock_monotonic_ms() + SECOND_MS);
        in_time = clock_monotonic_ms() < deadline_ms;
    }
    walk->progress = replay_progress_copy(&desk->progress);
    monitor_unlock(&desk->monitor);
    if (walk->progress.task_counts.count > 0)
        return STATUS_OK;
    error_fill(err, ERROR_UNAVAILABLE, (Span){0}, "query %s has not been given its partitions",
               shared->options.id);
    return error_hint(err, "If it has failed, EXPLAIN %s says why.", shared->options.id);
}

static Status find_edges(LetterWalk *walk, Error *err)
{
    size_t start_count;
    size_t end_count;
    TRY(log_topic_edges(log_of(walk), walk->topic, LOG_COMMITTED_END, &walk->arena, &walk->ends,
                        &end_count, err));
    TRY(log_topic_edges(log_of(walk), walk->topic, LOG_START, &walk->arena, &walk->starts,
                        &start_count, err));
    walk->partition_count = start_count < end_count ? start_count : end_count;
    return STATUS_OK;
}

Status letter_walk_open(LetterWalk *walk, Query *query, const char *topic, Error *err)
{
    const char *own_topic = query->shared.topology.dead_letter_topic;
    *walk = (LetterWalk){.query = query, .topic = topic != NULL ? topic : own_topic};
    TRY(copy_progress(walk, err));
    if (find_edges(walk, err) != STATUS_OK && (topic != NULL || err->kind != ERROR_NOT_FOUND))
        return STATUS_ERROR;
    return STATUS_OK;
}

static void close_cursor(LetterWalk *walk)
{
    if (walk->cursor != NULL)
        log_cursor_close(walk->cursor);
    walk->cursor = NULL;
}

void letter_walk_close(LetterWalk *walk)
{
    close_cursor(walk);
    replay_progress_free(&walk->progress);
    arena_free(&walk->arena);
}

static Status open_cursor(const LetterWalk *walk, LogPosition start, LogCursor **cursor, Error *err)
{
    LogCursorOptions options = {.topic = start.topic, .starts = &start, .start_count = 1};
    return log_cursor_open(log_of(walk), &options, cursor, err);
}

static Status read_item(LogCursor *cursor, const char *topic, LogCursorItem *item, Error *err)
{
    TRY(log_cursor_next(cursor, clock_monotonic_ms() + READ_TIMEOUT_MS, item, err));
    if (item->step == LOG_CURSOR_IDLE)
        return error_set(err, ERROR_UNAVAILABLE, "timed out reading topic %s", topic);
    return STATUS_OK;
}

static Status read_headers(LogCursor *cursor, Arena *arena, const LogHeader **headers,
                           size_t *count, Error *err)
{
    if (log_cursor_headers(cursor, arena, headers, count, err) == STATUS_OK)
        return STATUS_OK;
    *count = 0;
    return err->kind == ERROR_RECORD ? STATUS_OK : STATUS_ERROR;
}

/* Reads the first record at or after `place` into the letter, and leaves its notes alone. */
static Status read_one(const LetterWalk *walk, LogPosition place, Arena *arena, Letter *letter,
                       bool *is_exact, Error *err)
{
    LogCursor *cursor;
    TRY(open_cursor(walk, place, &cursor, err));
    LogCursorItem item;
    Status status = read_item(cursor, place.topic, &item, err);
    *is_exact = false;
    if (status == STATUS_OK && item.step == LOG_CURSOR_RECORD) {
        const LogHeader *headers = NULL;
        size_t header_count;
        status = read_headers(cursor, arena, &headers, &header_count, err);
        letter_set_record(letter, &item.record, headers, header_count, arena);
        *is_exact = item.record.offset == place.offset;
    }
    log_cursor_close(cursor);
    return status;
}

static Status hash_first_record(LetterWalk *walk, Error *err)
{
    Letter first;
    bool is_exact;
    LogPosition place = {walk->topic, walk->current.partition, 0, NULL};
    TRY(read_one(walk, place, &walk->arena, &first, &is_exact, err));
    if (is_exact) {
        const char *summary = arena_format(&walk->arena, "%" PRId64 " %" PRIu32 " %" PRIu32,
                                           first.record.timestamp_ms, letter_hash(first.record.key),
                                           letter_hash(first.record.value));
        walk->current.first_hash = letter_hash(bytes_of(summary));
    }
    return STATUS_OK;
}

/* The least mark of this server's tasks. */
static int64_t first_unreplayed(const LetterWalk *walk)
{
    int64_t least = walk->progress.tasks.count > 0 ? INT64_MAX : 0;
    for (size_t i = 0; i < walk->progress.tasks.count; i++) {
        int64_t next = replay_marks_next(&walk->progress.tasks.items[i].marks, &walk->current);
        least = next < least ? next : least;
    }
    return least;
}

Status letter_walk_enter(LetterWalk *walk, int32_t partition, Error *err)
{
    close_cursor(walk);
    int64_t start_offset = walk->starts[partition].offset;
    walk->current = (LetterPartition){
        .topic_hash = letter_hash(bytes_of(walk->topic)),
        .partition = partition,
        .end_offset = walk->ends[partition].offset,
    };
    if (start_offset == 0 && walk->current.end_offset > 0)
        TRY(hash_first_record(walk, err));
    walk->next_offset = first_unreplayed(walk);
    if (walk->next_offset < start_offset)
        walk->next_offset = start_offset;
    if (walk->next_offset >= walk->current.end_offset)
        return STATUS_OK;
    return open_cursor(walk, (LogPosition){walk->topic, partition, walk->next_offset, NULL},
                       &walk->cursor, err);
}

/* Queries may share a topic, and a query may have the id of an earlier one. A letter that was
 * copied to another topic is meant for whichever query has its id now. */
static bool is_foreign(const LetterWalk *walk, const Letter *letter)
{
    const QueryShared *query = &walk->query->shared;
    int64_t incarnation = (int64_t)query->options.incarnation;
    const char *id = letter->notes[NOTE_QUERY];
    if (id != NULL && strcmp(id, query->options.id) != 0)
        return true;
    return strcmp(walk->topic, query->topology.dead_letter_topic) == 0 &&
           letter_number(letter, NOTE_INCARNATION, incarnation) != incarnation;
}

/* WALK_END stands for a letter that is not to be given. */
static WalkStep classify(LetterWalk *walk, AddressedLetter *letter, Error *err)
{
    if (is_foreign(walk, &letter->letter)) {
        walk->foreign_count++;
        return WALK_END;
    }
    if (letter_address(&letter->letter, &walk->query->shared.topology,
                       walk->progress.task_counts.items, &letter->address, err) != STATUS_OK)
        return WALK_MISFIT;
    const ReplayMarks *marks = replay_progress_find(&walk->progress, &letter->address);
    if (marks == NULL)
        return WALK_ELSEWHERE;
    return letter->offset < replay_marks_next(marks, &walk->current) ? WALK_END : WALK_LETTER;
}

/* Tries the letter out in `scratch`, so that those which are passed take no memory. */
static Status take_record(LetterWalk *walk, const LogRecord *record, Arena *scratch, Arena *arena,
                          WalkStep *step, AddressedLetter *letter, Error *err)
{
    const LogHeader *headers = NULL;
    size_t header_count;
    TRY(read_headers(walk->cursor, scratch, &headers, &header_count, err));
    *letter =
        (AddressedLetter){letter_read(record, headers, header_count, scratch), record->offset, {0}};
    *step = classify(walk, letter, err);
    if (*step != WALK_END)
        letter->letter = letter_read(record, headers, header_count, arena);
    walk->next_offset = record->offset + 1;
    return STATUS_OK;
}

Status letter_walk_next(LetterWalk *walk, Arena *arena, WalkStep *step, AddressedLetter *letter,
                        Error *err)
{
    Arena scratch = {0};
    Status status = STATUS_OK;
    *step = WALK_END;
    while (status == STATUS_OK && *step == WALK_END &&
           walk->next_offset < walk->current.end_offset) {
        LogCursorItem item;
        status = read_item(walk->cursor, walk->topic, &item, err);
        if (status != STATUS_OK)
            break;
        if (item.step == LOG_CURSOR_END || item.record.offset >= walk->current.end_offset)
            walk->next_offset = walk->current.end_offset;
        else
            status = take_record(walk, &item.record, &scratch, arena, step, letter, err);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return status;
}

Status letter_walk_fetch_omitted(LetterWalk *walk, AddressedLetter *letter, Arena *arena,
                                 Error *err)
{
    Letter *pointer = &letter->letter;
    if (pointer->notes[NOTE_OMITTED_BYTES] == NULL || pointer->record.value.data != NULL)
        return STATUS_OK;
    LogPosition place = {letter->address.topic, letter->address.partition,
                         letter_number(pointer, NOTE_OFFSET, -1), NULL};
    bool is_exact = false;
    if (place.offset >= 0)
        TRY(read_one(walk, place, arena, pointer, &is_exact, err));
    if (is_exact)
        return STATUS_OK;
    return error_set(err, ERROR_RECORD,
                     "its record was too large to copy, and is no longer in topic %s", place.topic);
}
