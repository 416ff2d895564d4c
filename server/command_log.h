/* command_log.h: the catalog that all servers of one service id share. A thread follows the command
 * topic and publishes a snapshot after each command; any thread may submit a command and learn
 * whether it was accepted.
 *
 * Threading: every call is safe on any thread until command_log_close. Failures are
 * ERROR_UNAVAILABLE with their cause, unless the log refuses a command. */
#pragma once

#include "server/entries.h"

typedef struct CommandLog CommandLog;

typedef struct CommandLogOptions {
    Log *log; /* Borrowed, as is the text. */
    const char *topic;
    int32_t replicas;
    const char *catalog_path;
    /* Replay before command_log_open returns, and fail if that does. */
    bool replay_at_open;
    /* Start no thread: commands are applied as they are submitted. Needs `replay_at_open`. */
    bool single_threaded;
    /* Given each snapshot before anyone else sees it, from the end of the first replay on, and by
     * one thread at a time. If it fails it is offered the latest snapshot again later. */
    Status (*adopt)(void *context, Snapshot *snapshot, Error *err);
    void *context;
} CommandLogOptions;

Status command_log_open(const CommandLogOptions *options, CommandLog **commands, Error *err);

/* Returns at once. Calls that wait, and all later ones, fail. */
void command_log_begin_shutdown(CommandLog *commands);
void command_log_close(CommandLog *commands);

/* Empty until the log has answered. */
const char *command_log_cluster_id(CommandLog *commands);

/* The latest snapshot, to be released. While the first replay is going well, it waits for that
 * until `deadline_ms`. */
Status command_log_snapshot(CommandLog *commands, int64_t deadline_ms, Snapshot **snapshot,
                            Error *err);

/* Succeeds if the first replay has ended and new commands are being applied. */
Status command_log_check(CommandLog *commands, Error *err);

/* Waits until the record at `offset` has been applied or skipped. */
Status command_log_await(CommandLog *commands, int64_t offset, int64_t deadline_ms, Error *err);

/* Waits briefly for whatever other servers have appended by now. */
void command_log_catch_up(CommandLog *commands);

#define COMMAND_OUTDATED INT64_C(-1)

/* Appends the command and waits for its outcome. *offset is where it was accepted, or
 * COMMAND_OUTDATED if another command came first and the statement must be validated again. */
Status command_log_submit(CommandLog *commands, const Command *command, int64_t deadline_ms,
                          int64_t *offset, Error *err);
