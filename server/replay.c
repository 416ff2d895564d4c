#include "server/replay.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/logging.h"

static void resume_from(Replay *replay, Snapshot *snapshot, CatalogPosition position)
{
    snapshot_release(replay->snapshot);
    replay->snapshot = snapshot;
    replay->last_offset = position.last_offset;
    replay->last_checksum = position.last_checksum;
    replay->saved_offset = position.last_offset;
}

static Status discard_catalog(Replay *replay, const char *reason, Error *err)
{
    LOG_WARNING("the catalog %s is set aside and rebuilt from the topic %s: %s",
                replay->options.catalog_path, replay->options.topic, reason);
    TRY(catalog_set_aside(replay->options.catalog_path, err));
    resume_from(replay, snapshot_new(), CATALOG_START);
    return STATUS_OK;
}

static Status load_catalog(Replay *replay, Arena *arena, Error *err)
{
    Catalog catalog;
    TRY(catalog_load(replay->options.catalog_path, arena, &catalog, err));
    Snapshot *snapshot;
    Error damage;
    if (snapshot_from_catalog(&catalog, &snapshot, &damage) == STATUS_OK) {
        resume_from(replay, snapshot, catalog.position);
        return STATUS_OK;
    }
    if (damage.kind != ERROR_UNAVAILABLE)
        return discard_catalog(replay, damage.message, err);
    *err = damage;
    return error_wrap(err, "cannot use a command in the catalog %s", replay->options.catalog_path);
}

Status replay_open(Replay *replay, const ReplayOptions *options, Error *err)
{
    *replay = (Replay){.options = *options};
    Arena arena = {0};
    Status status = load_catalog(replay, &arena, err);
    arena_free(&arena);
    return status;
}

static void disconnect(Replay *replay)
{
    if (replay->cursor != NULL)
        log_cursor_close(replay->cursor);
    replay->cursor = NULL;
}

void replay_close(Replay *replay)
{
    disconnect(replay);
    snapshot_release(replay->snapshot);
}

void replay_save(Replay *replay)
{
    if (replay->saved_offset == replay->last_offset)
        return;
    replay->saved_offset = replay->last_offset;
    Arena arena = {0};
    Catalog catalog = {
        .position = {replay->last_offset, replay->last_checksum, replay->snapshot->accepted_offset},
    };
    catalog.rows = snapshot_to_rows(replay->snapshot, &arena, &catalog.row_count);
    Error err;
    if (catalog_save(replay->options.catalog_path, &catalog, replay->options.throwaway, &err) !=
        STATUS_OK)
        LOG_WARNING("%s", err.message);
    arena_free(&arena);
}

static Status create_topic(const Replay *replay, Error *err)
{
    static const LogSetting keep_everything[] = {
        {"cleanup.policy", "delete"},
        {"retention.ms", "-1"},
        {"retention.bytes", "-1"},
        {"unclean.leader.election.enable", "false"},
    };
    LogTopic topic = {replay->options.topic, .partitions = 1, .replicas = replay->options.replicas};
    Status status = log_create_topic(replay->options.log, &topic, keep_everything,
                                     COUNT_OF(keep_everything), err);
    bool another_server_did = status != STATUS_OK && err->kind == ERROR_EXISTS;
    return another_server_did ? STATUS_OK : status;
}

static Status ensure_topic(Replay *replay, Error *err)
{
    LogTopic topic;
    if (log_describe_topic(replay->options.log, replay->options.topic, &topic, err) != STATUS_OK) {
        /* Under a running server, an empty topic would be no substitute for the one that went. */
        if (err->kind == ERROR_NOT_FOUND && !replay->reached_end)
            return create_topic(replay, err);
        return STATUS_ERROR;
    }
    if (topic.partitions == 1)
        return STATUS_OK;
    replay->halted = true;
    return error_set(err, ERROR_INTERNAL, "it has %" PRId32 " partitions, and must have one",
                     topic.partitions);
}

static Status find_edge(const Replay *replay, LogEdge edge, int64_t *offset, Error *err)
{
    Arena arena = {0};
    LogPosition *positions;
    size_t count;
    Status status = log_topic_edges(replay->options.log, replay->options.topic, edge, &arena,
                                    &positions, &count, err);
    if (status == STATUS_OK)
        *offset = positions[0].offset;
    arena_free(&arena);
    return status;
}

static Status handle_other_topic(Replay *replay, Error *err)
{
    disconnect(replay);
    if (!replay->reached_end)
        return discard_catalog(replay, "the topic is not the one that it was built from", err);
    replay->halted = true;
    error_fill(err, ERROR_INTERNAL, (Span){0}, "it was replaced while this server was running");
    return error_hint(err, "Restart the server to adopt what the new topic declares.");
}

/* Reading resumes at the last record that was applied, to see that it is still the same one. */
static Status connect_cursor(Replay *replay, Error *err)
{
    TRY(ensure_topic(replay, err));
    int64_t first_offset;
    int64_t end_offset;
    TRY(find_edge(replay, LOG_START, &first_offset, err));
    TRY(find_edge(replay, LOG_COMMITTED_END, &end_offset, err));
    if (replay->last_offset >= end_offset)
        TRY(handle_other_topic(replay, err));

    LogPosition start = {.offset = replay->last_offset >= 0 ? replay->last_offset : 0};
    if (start.offset < first_offset) {
        replay->halted = true;
        return error_set(err, ERROR_INTERNAL,
                         "its records before offset %" PRId64 " were deleted, and are needed",
                         first_offset);
    }
    LogCursorOptions options = {
        .topic = replay->options.topic,
        .starts = &start,
        .start_count = 1,
        .follow = true,
        .strict = true,
        .waker = replay->options.waker,
    };
    LogCursor *cursor;
    TRY(log_cursor_open(replay->options.log, &options, &cursor, err));
    replay->cursor = cursor;
    replay->verified = replay->last_offset < 0;
    return STATUS_OK;
}

static uint64_t checksum_of(const LogRecord *record)
{
    return XXH64(record->value.data, record->value.length, 0);
}

static bool is_last_applied(const Replay *replay, const LogCursorItem *item)
{
    return item->step == LOG_CURSOR_RECORD && item->record.offset == replay->last_offset &&
           checksum_of(&item->record) == replay->last_checksum;
}

/* The next item that has not been applied yet. */
static Status next_item(Replay *replay, int64_t deadline_ms, LogCursorItem *item, Error *err)
{
    for (;;) {
        if (replay->cursor == NULL)
            TRY(connect_cursor(replay, err));
        TRY(log_cursor_next(replay->cursor, deadline_ms, item, err));
        if (replay->verified || item->step == LOG_CURSOR_IDLE)
            return STATUS_OK;
        if (is_last_applied(replay, item))
            replay->verified = true;
        else
            TRY(handle_other_topic(replay, err));
    }
}

static Status apply_command(Replay *replay, const LogRecord *record, Arena *arena, ReplayStep *step,
                            Error *err)
{
    Command command;
    if (command_decode(record->value, arena, &command, err) != STATUS_OK) {
        if (err->kind != ERROR_RECORD)
            return STATUS_ERROR;
        LOG_WARNING("the record at offset %" PRId64 " of %s is no command, and is skipped: %s",
                    record->offset, replay->options.topic, err->message);
        return STATUS_OK;
    }
    step->command_id = command.id;
    if (!snapshot_accepts(replay->snapshot, &command))
        return STATUS_OK;
    step->kind = REPLAY_ACCEPTED;
    return snapshot_apply(&replay->snapshot, &command, record->offset, err);
}

/* Going on past a command that other servers accept would split the cluster, so that halts. */
static Status apply_record(Replay *replay, const LogRecord *record, ReplayStep *step, Error *err)
{
    *step = (ReplayStep){.kind = REPLAY_SKIPPED};
    Arena arena = {0};
    Status status = apply_command(replay, record, &arena, step, err);
    arena_free(&arena);
    if (status != STATUS_OK) {
        replay->halted = true;
        return error_wrap(err, "the command at offset %" PRId64 " cannot be applied",
                          record->offset);
    }
    replay->last_offset = record->offset;
    replay->last_checksum = checksum_of(record);
    return STATUS_OK;
}

static Status take_step(Replay *replay, int64_t deadline_ms, ReplayStep *step, Error *err)
{
    LogCursorItem item;
    TRY(next_item(replay, deadline_ms, &item, err));
    if (item.step == LOG_CURSOR_RECORD)
        return apply_record(replay, &item.record, step, err);
    *step = (ReplayStep){.kind = item.step == LOG_CURSOR_END ? REPLAY_END : REPLAY_IDLE};
    if (item.step == LOG_CURSOR_END)
        replay->reached_end = true;
    return STATUS_OK;
}

Status replay_step(Replay *replay, int64_t deadline_ms, ReplayStep *step, Error *err)
{
    if (take_step(replay, deadline_ms, step, err) == STATUS_OK)
        return STATUS_OK;
    disconnect(replay);
    return error_wrap(err, "cannot read the command topic %s", replay->options.topic);
}
