/* A session holds what it is sent in memory, and writes it with the changelogs and offsets in one
 * transaction. A group has one member, which is assigned every partition. */
#include <stdatomic.h>

#include "base/check.h"
#include "storage/log/embedded/embedded.h"

/* One batch for each partition that was sent to. */
typedef struct Outbox {
    Arena arena;
    VECTOR(LogBatch *) batches;
} Outbox;

typedef struct EmbeddedSession {
    LogSession base;
    EmbeddedLog *log;
    Arena arena;
    const char *group;
    const char **topics;
    size_t topic_count;
    size_t buffer_bytes;
    Waker waker;

    bool assigned;
    VECTOR(LogPosition) assignment;
    VECTOR(LogReader *) readers;

    Monitor monitor; /* Guards `sent`. */
    Outbox sent;
    atomic_size_t sent_bytes;

    bool committing;
    LogCommit commit;
    Outbox sealed; /* What the commit in progress writes. */
} EmbeddedSession;

static LogBatch *outbox_batch(Outbox *outbox, const char *topic, int32_t partition)
{
    for (size_t i = 0; i < outbox->batches.count; i++) {
        LogBatch *batch = outbox->batches.items[i];
        if (batch->partition == partition && strcmp(batch->topic, topic) == 0)
            return batch;
    }
    LogBatch *batch = ARENA_NEW(&outbox->arena, LogBatch);
    *batch = (LogBatch){.topic = arena_copy_text(&outbox->arena, topic), .partition = partition};
    VECTOR_PUSH_IN(&outbox->arena, &outbox->batches, batch);
    return batch;
}

static void outbox_free(Outbox *outbox)
{
    for (size_t i = 0; i < outbox->batches.count; i++)
        log_batch_free(outbox->batches.items[i]);
    arena_free(&outbox->arena);
    *outbox = (Outbox){0};
}

/* Call with the log's lock. The count of groups if this one has no session. */
static size_t find_group(const EmbeddedLog *log, const char *group)
{
    size_t index = 0;
    while (index < log->groups.count && strcmp(log->groups.items[index].name, group) != 0)
        index++;
    return index;
}

static Status claim_group(EmbeddedLog *log, EmbeddedGroup group, Error *err)
{
    monitor_lock(&log->monitor);
    bool taken = find_group(log, group.name) < log->groups.count;
    if (!taken)
        VECTOR_PUSH(&log->groups, group);
    monitor_unlock(&log->monitor);
    return taken ? error_set(err, ERROR_EXISTS, "group '%s' is in use", group.name) : STATUS_OK;
}

static void release_group(EmbeddedLog *log, const char *group)
{
    monitor_lock(&log->monitor);
    size_t index = find_group(log, group);
    log->groups.items[index] = log->groups.items[--log->groups.count];
    monitor_unlock(&log->monitor);
}

typedef struct GroupRemoval {
    const Tables *tables;
    const char *group;
} GroupRemoval;

static int remove_group(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    const GroupRemoval *removal = context;
    return tables_remove_group(removal->tables, txn, removal->group);
}

Status embedded_delete_group(Log *base, const char *group, Error *err)
{
    EmbeddedLog *log = (EmbeddedLog *)base;
    TRY(claim_group(log, (EmbeddedGroup){.name = group}, err));
    GroupRemoval removal = {&log->tables, group};
    Status status = lmdb_write(log->tables.lmdb, remove_group, &removal, err);
    release_group(log, group);
    return status;
}

Status embedded_session_open(Log *base, const LogSessionOptions *options, LogSession **session,
                             Error *err)
{
    EmbeddedSession *opened = MEMORY_NEW(EmbeddedSession);
    opened->base.ops = base->ops;
    opened->log = (EmbeddedLog *)base;
    opened->buffer_bytes = options->buffer_bytes;
    opened->waker = options->waker;
    monitor_init(&opened->monitor);
    opened->topics = ARENA_ARRAY(&opened->arena, const char *, options->topic_count);
    opened->topic_count = options->topic_count;
    for (size_t i = 0; i < options->topic_count; i++)
        opened->topics[i] = arena_copy_text(&opened->arena, options->topics[i]);

    const char *group = arena_copy_text(&opened->arena, options->group);
    EmbeddedGroup claim = {group, opened->topics, opened->topic_count};
    if (group != NULL && claim_group(opened->log, claim, err) != STATUS_OK) {
        embedded_session_close(&opened->base);
        return STATUS_ERROR;
    }
    opened->group = group;
    *session = &opened->base;
    if (group != NULL)
        waker_wake(opened->waker);
    return STATUS_OK;
}

static void close_readers(EmbeddedSession *session)
{
    for (size_t i = 0; i < session->readers.count; i++)
        embedded_reader_close(session->readers.items[i]);
    VECTOR_FREE(&session->readers);
}

void embedded_session_close(LogSession *base)
{
    EmbeddedSession *session = (EmbeddedSession *)base;
    close_readers(session);
    if (session->group != NULL)
        release_group(session->log, session->group);
    outbox_free(&session->sent);
    outbox_free(&session->sealed);
    monitor_destroy(&session->monitor);
    arena_free(&session->arena);
    free(session);
}

static int read_assignment(void *context, MDB_txn *txn, Error *err)
{
    EmbeddedSession *session = context;
    const Tables *tables = &session->log->tables;
    for (size_t i = 0; i < session->topic_count; i++) {
        Topic topic;
        TRY_LMDB(tables_get_topic(tables, txn, session->topics[i], &topic, err));
        for (int32_t number = 0; number < topic.partition_count; number++) {
            LogPosition position = {.topic = session->topics[i], .partition = number};
            TRY_LMDB(tables_get_offset(tables, txn, session->group,
                                       tables_partition_id(&topic, number), &session->arena,
                                       &position));
            VECTOR_PUSH_IN(&session->arena, &session->assignment, position);
        }
    }
    return MDB_SUCCESS;
}

static Status finish_commit(EmbeddedSession *session, Error *err)
{
    const LogCommit *commit = &session->commit;
    Outbox *sealed = &session->sealed;
    size_t output_count = sealed->batches.count;
    for (size_t i = 0; i < commit->changelog_count; i++)
        VECTOR_PUSH_IN(&sealed->arena, &sealed->batches, commit->changelogs[i]);
    Status status = embedded_write(session->log, sealed->batches.items, sealed->batches.count,
                                   session->group, commit->positions, commit->position_count, err);
    sealed->batches.count = output_count; /* The changelogs are the caller's. */
    outbox_free(sealed);
    session->committing = false;
    return status;
}

Status embedded_poll(LogSession *base, LogEvent *event, Error *err)
{
    EmbeddedSession *session = (EmbeddedSession *)base;
    if (session->committing) {
        TRY(finish_commit(session, err));
        event->kind = LOG_EVENT_COMMITTED;
    } else if (session->group != NULL && !session->assigned) {
        TRY(tables_read(&session->log->tables, read_assignment, session, err));
        session->assigned = true;
        *event =
            (LogEvent){LOG_EVENT_ASSIGNED, session->assignment.items, session->assignment.count};
    }
    return STATUS_OK;
}

Status embedded_start_reading(LogSession *base, const LogReaderOptions *options, size_t count,
                              LogReader **readers, Error *err)
{
    EmbeddedSession *session = (EmbeddedSession *)base;
    for (size_t i = 0; i < count; i++) {
        TRY(embedded_reader_open(session->log, &options[i], &readers[i], err));
        VECTOR_PUSH(&session->readers, readers[i]);
    }
    return STATUS_OK;
}

Status embedded_stop_reading(LogSession *base, Error *err)
{
    (void)err;
    close_readers((EmbeddedSession *)base);
    return STATUS_OK;
}

Status embedded_send(LogSession *base, const LogBatch *batch, Error *err)
{
    (void)err;
    EmbeddedSession *session = (EmbeddedSession *)base;
    CHECK(session->group != NULL);
    monitor_lock(&session->monitor);
    LogBatch *held = outbox_batch(&session->sent, batch->topic, batch->partition);
    buffer_append_bytes(&held->encoded, buffer_bytes(&batch->encoded));
    held->record_count += batch->record_count;
    size_t before = atomic_fetch_add(&session->sent_bytes, batch->encoded.length);
    monitor_unlock(&session->monitor);

    /* Only a commit clears congestion here, so the owner should hear that one is needed. */
    if (before <= session->buffer_bytes && embedded_congested(base))
        waker_wake(session->waker);
    return STATUS_OK;
}

bool embedded_congested(LogSession *base)
{
    EmbeddedSession *session = (EmbeddedSession *)base;
    return session->sent_bytes > session->buffer_bytes;
}

Status embedded_begin_commit(LogSession *base, const LogCommit *commit, Error *err)
{
    (void)err;
    EmbeddedSession *session = (EmbeddedSession *)base;
    CHECK(session->group != NULL && !session->committing);
    monitor_lock(&session->monitor);
    session->sealed = session->sent;
    session->sent = (Outbox){0};
    session->sent_bytes = 0;
    monitor_unlock(&session->monitor);
    session->commit = *commit;
    session->committing = true;
    waker_wake(session->waker);
    return STATUS_OK;
}
