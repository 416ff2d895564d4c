#include <stdatomic.h>

#include "base/logging.h"
#include "storage/log/backend.h"
#include "storage/log/shared.h"
#include "storage/log/shared/tail.h"

typedef struct SharedTail {
    Tail *tail;
    int64_t version;
    size_t session_count;
} SharedTail;

struct LogSharing {
    Log *log;
    Monitor monitor;            /* Guards the tails, and is held while one opens. */
    VECTOR(SharedTail *) tails; /* Those that take newcomers. */
};

typedef struct SharedSession SharedSession;

typedef struct SharedReader {
    LogReader base;
    SharedSession *session;
    LogReaderOptions options;
    TailReader shared;        /* Has no tail if it never shared. */
    atomic_bool is_left_out;  /* It waits for the session's owner to open `own`. */
    _Atomic(LogReader *) own; /* Set once. */
    bool fetched_own;
} SharedReader;

struct SharedSession {
    LogSession base;
    LogSharing *sharing;
    int64_t version;
    size_t buffer_bytes;
    Waker waker;
    Arena arena;
    VECTOR(SharedTail *) tails;
    VECTOR(SharedReader *) readers;
    LogSession *own; /* NULL until a reader needs it. */
};

LogSharing *log_sharing_new(Log *log)
{
    LogSharing *sharing = MEMORY_NEW(LogSharing);
    sharing->log = log;
    monitor_init(&sharing->monitor);
    return sharing;
}

void log_sharing_free(LogSharing *sharing)
{
    VECTOR_FREE(&sharing->tails);
    monitor_destroy(&sharing->monitor);
    free(sharing);
}

static int64_t furthest_read(LogSharing *sharing, LogPosition place)
{
    int64_t furthest = 0;
    monitor_lock(&sharing->monitor);
    for (size_t i = 0; i < sharing->tails.count; i++) {
        Tail *tail = sharing->tails.items[i]->tail;
        int64_t end =
            strcmp(tail_topic(tail), place.topic) == 0 ? tail_end(tail, place.partition) : 0;
        furthest = end > furthest ? end : furthest;
    }
    monitor_unlock(&sharing->monitor);
    return furthest;
}

static void retire_tails_of(LogSharing *sharing, const char *topic)
{
    monitor_lock(&sharing->monitor);
    for (size_t i = sharing->tails.count; i-- > 0;) {
        SharedTail *shared = sharing->tails.items[i];
        if (strcmp(tail_topic(shared->tail), topic) == 0)
            VECTOR_REMOVE(&sharing->tails, shared);
    }
    monitor_unlock(&sharing->monitor);
}

/* The log is asked after the tails, so that records which arrive meanwhile cannot mislead. */
Status log_sharing_retire_outdated(LogSharing *sharing, const char *topic, const LogPosition *ends,
                                   size_t count, bool *was_replaced, Error *err)
{
    Arena arena = {0};
    VECTOR(LogPosition) ahead = {0};
    for (size_t i = 0; i < count; i++) {
        LogPosition read = ends[i];
        read.offset = strcmp(read.topic, topic) == 0 ? furthest_read(sharing, read) : 0;
        if (read.offset > ends[i].offset)
            VECTOR_PUSH_IN(&arena, &ahead, read);
    }
    LogPosition *present = NULL;
    size_t present_count = 0;
    Status status = STATUS_OK;
    if (ahead.count > 0)
        status = log_topic_edges(sharing->log, topic, LOG_WRITTEN_END, &arena, &present,
                                 &present_count, err);
    *was_replaced = false;
    for (size_t i = 0; i < ahead.count && status == STATUS_OK; i++) {
        size_t partition = (size_t)ahead.items[i].partition;
        *was_replaced |=
            partition >= present_count || ahead.items[i].offset > present[partition].offset;
    }
    if (*was_replaced)
        retire_tails_of(sharing, topic);
    arena_free(&arena);
    return status;
}

/* Called with the lock held. */
static Status find_or_open_tail(const SharedSession *session, const LogPosition *starts,
                                size_t count, SharedTail **found, Error *err)
{
    LogSharing *sharing = session->sharing;
    for (size_t i = 0; i < sharing->tails.count; i++) {
        *found = sharing->tails.items[i];
        if ((*found)->version == session->version && tail_serves((*found)->tail, starts, count))
            return STATUS_OK;
    }
    Tail *tail;
    TRY(tail_open(sharing->log, starts, count, session->buffer_bytes, &tail, err));
    *found = MEMORY_NEW(SharedTail);
    **found = (SharedTail){tail, session->version};
    VECTOR_PUSH(&sharing->tails, *found);
    return STATUS_OK;
}

static Status join_tail(SharedSession *session, const LogPosition *starts, size_t count,
                        Tail **tail, Error *err)
{
    SharedTail *shared;
    monitor_lock(&session->sharing->monitor);
    Status status = find_or_open_tail(session, starts, count, &shared, err);
    if (status == STATUS_OK) {
        shared->session_count++;
        VECTOR_PUSH_IN(&session->arena, &session->tails, shared);
        *tail = shared->tail;
    }
    monitor_unlock(&session->sharing->monitor);
    return status;
}

static void leave_tail(LogSharing *sharing, SharedTail *shared)
{
    monitor_lock(&sharing->monitor);
    bool was_last = --shared->session_count == 0;
    if (was_last)
        VECTOR_REMOVE(&sharing->tails, shared);
    monitor_unlock(&sharing->monitor);
    if (was_last) {
        tail_close(shared->tail);
        free(shared);
    }
}

static bool is_unplaced(const SharedReader *reader)
{
    return reader->shared.tail == NULL && !atomic_load(&reader->is_left_out);
}

/* Attaches every reader of the topic that has no place yet. */
static Status share_topic(SharedSession *session, const char *topic, Error *err)
{
    VECTOR(SharedReader *) readers = {0};
    VECTOR(LogPosition) starts = {0};
    for (size_t i = 0; i < session->readers.count; i++) {
        SharedReader *reader = session->readers.items[i];
        if (is_unplaced(reader) && strcmp(reader->options.start.topic, topic) == 0) {
            VECTOR_PUSH_IN(&session->arena, &readers, reader);
            VECTOR_PUSH_IN(&session->arena, &starts, reader->options.start);
        }
    }
    Tail *tail;
    TRY(join_tail(session, starts.items, starts.count, &tail, err));
    for (size_t i = 0; i < readers.count; i++) {
        readers.items[i]->shared.tail = tail;
        tail_attach(&readers.items[i]->shared);
    }
    return STATUS_OK;
}

static Status open_own_readers(SharedSession *session, Error *err)
{
    VECTOR(SharedReader *) readers = {0};
    VECTOR(LogReaderOptions) options = {0};
    for (size_t i = 0; i < session->readers.count; i++) {
        SharedReader *reader = session->readers.items[i];
        if (atomic_load(&reader->is_left_out) && atomic_load(&reader->own) == NULL) {
            reader->options.start.offset = reader->shared.next_offset;
            VECTOR_PUSH_IN(&session->arena, &readers, reader);
            VECTOR_PUSH_IN(&session->arena, &options, reader->options);
        }
    }
    if (readers.count == 0)
        return STATUS_OK;
    /* The first readers set each one's share, and the rest may follow. */
    LogSessionOptions own = {.buffer_bytes =
                                 session->buffer_bytes / session->readers.count * readers.count,
                             .waker = session->waker};
    if (session->own == NULL)
        TRY(log_session_open(session->sharing->log, &own, &session->own, err));
    LogReader **opened = ARENA_ARRAY(&session->arena, LogReader *, readers.count);
    TRY(log_session_start_reading(session->own, options.items, options.count, opened, err));
    for (size_t i = 0; i < readers.count; i++) {
        atomic_store(&readers.items[i]->own, opened[i]);
        waker_wake(options.items[i].waker);
    }
    return STATUS_OK;
}

static SharedReader *add_reader(SharedSession *session, const LogReaderOptions *options)
{
    SharedReader *reader = ARENA_NEW(&session->arena, SharedReader);
    LogPosition start = options->start;
    reader->base.ops = session->base.ops;
    reader->session = session;
    reader->options = *options;
    reader->options.start.topic = arena_copy_text(&session->arena, start.topic);
    reader->shared = (TailReader){
        .partition = start.partition, .next_offset = start.offset, .waker = options->waker};
    atomic_init(&reader->is_left_out, start.offset == LOG_NO_OFFSET);
    VECTOR_PUSH_IN(&session->arena, &session->readers, reader);
    return reader;
}

static Status start_reading(LogSession *base, const LogReaderOptions *options, size_t count,
                            LogReader **readers, Error *err)
{
    SharedSession *session = (SharedSession *)base;
    for (size_t i = 0; i < count; i++)
        readers[i] = &add_reader(session, &options[i])->base;
    for (size_t i = 0; i < count; i++) {
        if (is_unplaced((SharedReader *)readers[i]))
            TRY(share_topic(session, options[i].start.topic, err));
    }
    return open_own_readers(session, err);
}

static Status poll_session(LogSession *base, LogEvent *event, Error *err)
{
    SharedSession *session = (SharedSession *)base;
    for (size_t i = 0; i < session->tails.count; i++)
        tail_poll(session->tails.items[i]->tail);
    TRY(open_own_readers(session, err));
    return session->own != NULL ? log_session_poll(session->own, event, err) : STATUS_OK;
}

static Status stop_reading(LogSession *base, Error *err)
{
    (void)err;
    SharedSession *session = (SharedSession *)base;
    for (size_t i = 0; i < session->readers.count; i++) {
        if (session->readers.items[i]->shared.tail != NULL)
            tail_detach(&session->readers.items[i]->shared);
    }
    for (size_t i = 0; i < session->tails.count; i++)
        leave_tail(session->sharing, session->tails.items[i]);
    if (session->own != NULL)
        log_session_close(session->own);
    session->own = NULL;
    session->readers.count = 0;
    session->tails.count = 0;
    return STATUS_OK;
}

static void close_session(LogSession *base)
{
    SharedSession *session = (SharedSession *)base;
    stop_reading(base, NULL);
    arena_free(&session->arena);
    free(session);
}

static bool never_congested(LogSession *session)
{
    (void)session;
    return false;
}

static Status fetch_records(LogReader *base, LogFetch *fetch, Error *err)
{
    SharedReader *reader = (SharedReader *)base;
    LogReader *own = atomic_load(&reader->own);
    reader->fetched_own = own != NULL;
    if (own != NULL)
        return log_reader_fetch(own, fetch, err);
    if (!atomic_load(&reader->is_left_out) && tail_fetch(&reader->shared, fetch))
        return STATUS_OK;
    *fetch = (LogFetch){.next_offset = reader->shared.next_offset};
    if (!atomic_exchange(&reader->is_left_out, true)) {
        LOG_INFO(
            "a reader of topic %s, partition %d, has lost touch with the others, and goes on alone",
            reader->options.start.topic, reader->shared.partition);
        waker_wake(reader->session->waker);
    }
    return STATUS_OK;
}

static Status read_headers(LogReader *base, size_t index, Arena *arena, const LogHeader **headers,
                           size_t *count, Error *err)
{
    SharedReader *reader = (SharedReader *)base;
    if (reader->fetched_own)
        return log_reader_headers(atomic_load(&reader->own), index, arena, headers, count, err);
    *headers = tail_headers(&reader->shared, index, count);
    return STATUS_OK;
}

LogSession *log_sharing_open_session(LogSharing *sharing, const LogSessionOptions *options,
                                     int64_t version)
{
    static const LogOps ops = {
        .session_close = close_session,
        .poll = poll_session,
        .start_reading = start_reading,
        .stop_reading = stop_reading,
        .congested = never_congested,
        .fetch = fetch_records,
        .headers = read_headers,
    };
    SharedSession *session = MEMORY_NEW(SharedSession);
    session->base.ops = &ops;
    session->sharing = sharing;
    session->version = version;
    session->buffer_bytes = options->buffer_bytes;
    session->waker = options->waker;
    return &session->base;
}
