/* replay.h: reads the command topic, in order, into snapshots of the catalog, and keeps the catalog
 * file in step so that the next start can resume where this one left off.
 *
 * Threading: one thread at a time. */
#pragma once

#include "server/entries.h"
#include "storage/log/cursor.h"

typedef struct ReplayOptions {
    Log *log;
    const char *topic;
    int32_t replicas; /* For creating the topic. */
    const char *catalog_path;
    bool throwaway; /* Skips syncing the catalog to disk. */
    Waker waker;    /* Woken when a step that was idle is worth repeating. */
} ReplayOptions;

/* Callers may read the members, and only replay.c writes them. */
typedef struct Replay {
    ReplayOptions options;
    Snapshot *snapshot;
    int64_t last_offset; /* Of the last record, accepted or skipped; -1 if there was none. */
    uint64_t last_checksum;
    int64_t saved_offset;
    LogCursor *cursor; /* NULL while not connected. */
    bool verified;     /* The cursor's topic is known to be the one that `snapshot` came from. */
    bool reached_end;  /* At least once. From then on `snapshot` is never discarded. */
    bool halted;       /* The latest failure is one that trying again cannot mend. */
} Replay;

/* Loads the catalog file, and does not touch the log. What `options` points to is borrowed. */
Status replay_open(Replay *replay, const ReplayOptions *options, Error *err);
void replay_close(Replay *replay);

typedef enum ReplayStepKind {
    REPLAY_ACCEPTED,
    REPLAY_SKIPPED, /* It lost to another command, or is no command at all. */
    REPLAY_END,     /* All that the topic held on connecting has been read. */
    REPLAY_IDLE,
} ReplayStepKind;

typedef struct ReplayStep {
    ReplayStepKind kind;
    uint64_t command_id; /* Of the command that was accepted or skipped. */
} ReplayStep;

/* Takes one record, connecting first if need be, and creating the topic at the first start. Until
 * the end is first reached, a catalog that came from another topic is discarded and rebuilt. After
 * a failure that is not `halted`, call it again to reconnect. */
Status replay_step(Replay *replay, int64_t deadline_ms, ReplayStep *step, Error *err);

/* Brings the catalog file up to date. A failure costs only a longer replay, and is logged. */
void replay_save(Replay *replay);
