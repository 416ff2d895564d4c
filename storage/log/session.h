/* session.h: one query's connection to the log: its readers, its output and its commits.
 *
 * The session keeps the processing guarantee, so its callers do the same things whichever it is.
 * Exactly once, a commit is one transaction. At least once, it awaits the output, then writes and
 * awaits the changelogs, then stores the offsets.
 *
 * Threading: one thread, the owner, calls the log_session_ functions, except where a function
 * says otherwise. A reader may be used on any thread, by one at a time, while the owner goes on.
 * After any failure, stop using the readers and close the session. */
#pragma once

#include "base/thread.h"
#include "storage/log/log.h"

typedef struct LogSession LogSession;
typedef struct LogReader LogReader;

typedef struct LogSessionOptions {
    /* The consumer group that shares out `topics`. Equal partition numbers of equally sized topics
     * go to one member; there may be none. With no group the session only reads, wherever it is
     * told to. */
    const char *group;
    const char *const *topics;
    size_t topic_count;
    size_t buffer_bytes; /* Roughly bounds what is prefetched. No more than that awaits sending. */
    Waker waker;         /* Woken when log_session_poll has something to do. */
    bool exactly_once;   /* The embedded log always is. */
    int64_t commit_interval_ms; /* How long a transaction may rightly stay open. */
    size_t most_batch_bytes; /* The least size limit of the topics that it writes; 0 if unknown. */
    /* As in KafkaLogOptions, and they go over those. The embedded log has no client to tune. */
    const LogSetting *client_settings;
    size_t client_setting_count;
} LogSessionOptions;

/* Options are copied. On Kafka it looks up `topics`, and so can block and fail as log.h's calls do.
 * On the embedded log a group has one session, and a second fails with ERROR_EXISTS. */
Status log_session_open(Log *log, const LogSessionOptions *options, LogSession **session,
                        Error *err);

/* Closes the readers and leaves the group. What is not committed may or may not be written. No
 * waker is called after it returns. */
void log_session_close(LogSession *session);

#define LOG_NO_OFFSET INT64_C(-1)

typedef enum LogEventKind {
    LOG_EVENT_NONE,     /* Nothing to do until the waker is called. */
    LOG_EVENT_ASSIGNED, /* Answer with log_session_start_reading, for exactly these partitions. */
    LOG_EVENT_REVOKED,  /* Commit if need be, then answer with log_session_stop_reading. */
    /* As REVOKED, but all since the last commit is void, and no more can be committed. */
    LOG_EVENT_ABORTED,
    LOG_EVENT_COMMITTED, /* The commit in progress is durable. */
} LogEventKind;

typedef struct LogEvent {
    LogEventKind kind;
    /* ASSIGNED: what the group last committed for each partition, or LOG_NO_OFFSET. Borrowed until
     * the next poll. */
    const LogPosition *positions;
    size_t position_count;
} LogEvent;

/* Does the session's own work, which may block: briefly, or while a transaction's broker is away.
 * Call it until LOG_EVENT_NONE whenever the waker was called, and at least once a second.
 *
 * A refused record and a failed commit are failures. So, as ERROR_UNAVAILABLE, are an assignment
 * that was lost rather than revoked and a transaction that was fenced or timed out. A broker that
 * is merely away is not. */
Status log_session_poll(LogSession *session, LogEvent *event, Error *err);

typedef struct LogReaderOptions {
    LogPosition start; /* LOG_NO_OFFSET is the partition's first record. */
    /* An offset outside the log is a failure, rather than a warning and a jump to its start. */
    bool strict;
    /* Woken when a fetch that came back empty is worth repeating. */
    Waker waker;
} LogReaderOptions;

/* Opens a reader for each of `options`, which sees committed records only. On Kafka it looks up
 * their topics. With no group it may be called again for other partitions, and the first call's
 * count decides each one's share of the buffer. */
Status log_session_start_reading(LogSession *session, const LogReaderOptions *options, size_t count,
                                 LogReader **readers, Error *err);

/* Closes every reader; none may be in use. Their wakers are not called after it returns. */
Status log_session_stop_reading(LogSession *session, Error *err);

/* The group deals each topic's partitions out in runs, to its members in order. Where they do not
 * divide evenly, the first members get one more. */
typedef struct LogPlace {
    size_t rank; /* In that order, from 0. */
    size_t member_count;
} LogPlace;

/* In a session with a group. It asks the log, and so blocks and fails as log.h's calls do; the
 * session is none the worse for that. */
Status log_session_find_place(LogSession *session, LogPlace *place, Error *err);

typedef struct LogFetch {
    const LogRecord *records; /* Borrowed until the reader's next fetch. */
    size_t count;
    /* Where reading resumes after these records. It can move without records, past transaction
     * markers and compacted gaps. LOG_NO_OFFSET while unknown. */
    int64_t next_offset;
    /* As far as the reader knows, the partition holds nothing after these records. */
    bool at_end;
} LogFetch;

/* Takes the records that are ready, up to about a thousand. It never waits for more. */
Status log_reader_fetch(LogReader *reader, LogFetch *fetch, Error *err);

/* The headers of records[index] in the latest fetch. They are parsed only on request. */
Status log_reader_headers(LogReader *reader, size_t index, Arena *arena, const LogHeader **headers,
                          size_t *count, Error *err);

/* Any thread, several at once, in a session with a group. Copies the batch and does not wait. A
 * thread's batches reach a partition in the order it sent them. */
Status log_session_send(LogSession *session, const LogBatch *batch, Error *err);

/* Any thread. True when senders should hold off. A commit clears it, and on Kafka so does time.
 * The session's waker is called when it clears. */
bool log_session_congested(LogSession *session);

typedef struct LogCommit {
    /* None is empty. Each gets its end_offset set. At least once, a run of batches for one topic is
     * durable before the next run is written. */
    LogBatch *const *changelogs;
    size_t changelog_count;
    const LogPosition *positions;
    size_t position_count;
} LogCommit;

/* Starts a commit of all that was sent so far; no send may be under way. It returns at once, and
 * later sends belong to the next commit. What `commit` points to is borrowed until
 * LOG_EVENT_COMMITTED or the session's close. One commit runs at a time. */
Status log_session_begin_commit(LogSession *session, const LogCommit *commit, Error *err);
