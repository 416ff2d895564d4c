#include "storage/log/shared/tail.h"

#include <stdatomic.h>

enum {
    /* A newcomer gets nothing until the tail has passed its start. */
    MOST_BACKLOG_RECORDS = 50000
};

typedef struct HeaderList {
    const LogHeader *items;
    size_t count;
} HeaderList;

/* A copy of one fetch. */
struct TailChunk {
    atomic_size_t references;
    TailChunk *next;
    Arena arena;
    LogFetch fetch;
    HeaderList *headers;
};

typedef struct TailPartition {
    Monitor monitor; /* Guards all but the readers. */
    LogReader *source;
    int64_t kept_from;
    int64_t end;
    bool at_end;
    TailChunk *oldest;
    TailChunk *newest;
    size_t kept_bytes;

    Monitor waking; /* Guards the readers. Nothing else is taken under it. */
    VECTOR(TailReader *) readers;
} TailPartition;

struct Tail {
    char *topic;
    size_t partition_bytes;
    TailPartition *partitions; /* One that is not read has no `source`. */
    size_t partition_count;
    atomic_bool is_broken;
    Monitor polling; /* Its holder is the session's owner. */
    LogSession *session;
};

static void wake_readers(void *context)
{
    TailPartition *partition = context;
    monitor_lock(&partition->waking);
    for (size_t i = 0; i < partition->readers.count; i++)
        waker_wake(partition->readers.items[i]->waker);
    monitor_unlock(&partition->waking);
}

static void give_up(Tail *tail)
{
    atomic_store(&tail->is_broken, true);
    for (size_t i = 0; i < tail->partition_count; i++)
        wake_readers(&tail->partitions[i]);
}

static void release_chunk(TailChunk *chunk)
{
    if (chunk == NULL || atomic_fetch_sub(&chunk->references, 1) > 1)
        return;
    arena_free(&chunk->arena);
    free(chunk);
}

static void drop_oldest(TailPartition *partition)
{
    TailChunk *oldest = partition->oldest;
    partition->oldest = oldest->next;
    partition->kept_from = oldest->fetch.next_offset;
    partition->kept_bytes -= oldest->arena.held_bytes;
    release_chunk(oldest);
}

static Status start_reading(Tail *tail, const LogPosition *starts, size_t count, Arena *arena,
                            Error *err)
{
    LogReaderOptions *options = ARENA_ARRAY(arena, LogReaderOptions, count);
    LogReader **sources = ARENA_ARRAY(arena, LogReader *, count);
    for (size_t i = 0; i < count; i++) {
        TailPartition *partition = &tail->partitions[starts[i].partition];
        partition->kept_from = starts[i].offset;
        partition->end = starts[i].offset;
        /* Strict, since a jump is for each reader to make and to report. */
        options[i] = (LogReaderOptions){
            .start = starts[i], .strict = true, .waker = {wake_readers, partition}};
    }
    TRY(log_session_start_reading(tail->session, options, count, sources, err));
    for (size_t i = 0; i < count; i++)
        tail->partitions[starts[i].partition].source = sources[i];
    return STATUS_OK;
}

Status tail_open(Log *log, const LogPosition *starts, size_t count, size_t buffer_bytes,
                 Tail **opened, Error *err)
{
    Tail *tail = MEMORY_NEW(Tail);
    tail->topic = memory_copy_text(starts[0].topic);
    tail->partition_bytes = buffer_bytes / count;
    tail->partition_count = 1;
    for (size_t i = 0; i < count; i++) {
        if ((size_t)starts[i].partition >= tail->partition_count)
            tail->partition_count = (size_t)starts[i].partition + 1;
    }
    tail->partitions = MEMORY_ARRAY(TailPartition, tail->partition_count);
    for (size_t i = 0; i < tail->partition_count; i++) {
        monitor_init(&tail->partitions[i].monitor);
        monitor_init(&tail->partitions[i].waking);
    }
    monitor_init(&tail->polling);

    Arena arena = {0};
    Status status = log_session_open(log, &(LogSessionOptions){.buffer_bytes = buffer_bytes},
                                     &tail->session, err);
    if (status == STATUS_OK)
        status = start_reading(tail, starts, count, &arena, err);
    arena_free(&arena);
    if (status != STATUS_OK) {
        tail_close(tail);
        return STATUS_ERROR;
    }
    *opened = tail;
    return STATUS_OK;
}

void tail_close(Tail *tail)
{
    if (tail->session != NULL)
        log_session_close(tail->session);
    for (size_t i = 0; i < tail->partition_count; i++) {
        TailPartition *partition = &tail->partitions[i];
        while (partition->oldest != NULL)
            drop_oldest(partition);
        VECTOR_FREE(&partition->readers);
        monitor_destroy(&partition->monitor);
        monitor_destroy(&partition->waking);
    }
    monitor_destroy(&tail->polling);
    free(tail->partitions);
    free(tail->topic);
    free(tail);
}

static bool serves(Tail *tail, LogPosition start)
{
    if (strcmp(start.topic, tail->topic) != 0 || (size_t)start.partition >= tail->partition_count)
        return false;
    TailPartition *partition = &tail->partitions[start.partition];
    monitor_lock(&partition->monitor);
    bool is_near = partition->source != NULL && start.offset >= partition->kept_from &&
                   start.offset - partition->end <= MOST_BACKLOG_RECORDS;
    monitor_unlock(&partition->monitor);
    return is_near;
}

bool tail_serves(Tail *tail, const LogPosition *starts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!serves(tail, starts[i]))
            return false;
    }
    return !atomic_load(&tail->is_broken);
}

const char *tail_topic(const Tail *tail)
{
    return tail->topic;
}

int64_t tail_end(Tail *tail, int32_t partition)
{
    if ((size_t)partition >= tail->partition_count)
        return 0;
    monitor_lock(&tail->partitions[partition].monitor);
    int64_t end = tail->partitions[partition].end;
    monitor_unlock(&tail->partitions[partition].monitor);
    return end;
}

void tail_poll(Tail *tail)
{
    LogEvent event; /* A session with no group has no events, only housekeeping. */
    Error cause;
    monitor_lock(&tail->polling);
    if (!atomic_load(&tail->is_broken) &&
        log_session_poll(tail->session, &event, &cause) != STATUS_OK)
        give_up(tail);
    monitor_unlock(&tail->polling);
}

void tail_attach(TailReader *reader)
{
    TailPartition *partition = &reader->tail->partitions[reader->partition];
    monitor_lock(&partition->waking);
    VECTOR_PUSH(&partition->readers, reader);
    monitor_unlock(&partition->waking);
}

void tail_detach(TailReader *reader)
{
    TailPartition *partition = &reader->tail->partitions[reader->partition];
    monitor_lock(&partition->waking);
    VECTOR_REMOVE(&partition->readers, reader);
    monitor_unlock(&partition->waking);
    release_chunk(reader->chunk);
    reader->chunk = NULL;
}

static Status copy_headers(LogReader *source, size_t index, Arena *arena, HeaderList *list,
                           Error *err)
{
    const LogHeader *borrowed;
    TRY(log_reader_headers(source, index, arena, &borrowed, &list->count, err));
    LogHeader *copies = ARENA_ARRAY(arena, LogHeader, list->count);
    for (size_t i = 0; i < list->count; i++)
        copies[i] = (LogHeader){arena_copy_bytes(arena, borrowed[i].key),
                                arena_copy_bytes(arena, borrowed[i].value)};
    list->items = copies;
    return STATUS_OK;
}

static Status copy_fetch(LogReader *source, const LogFetch *fetch, TailChunk *chunk, Error *err)
{
    Arena *arena = &chunk->arena;
    LogRecord *records = ARENA_ARRAY(arena, LogRecord, fetch->count);
    chunk->headers = ARENA_ARRAY(arena, HeaderList, fetch->count);
    chunk->fetch = *fetch;
    chunk->fetch.records = records;
    for (size_t i = 0; i < fetch->count; i++) {
        records[i] = fetch->records[i];
        records[i].key = arena_copy_bytes(arena, records[i].key);
        records[i].value = arena_copy_bytes(arena, records[i].value);
        TRY(copy_headers(source, i, arena, &chunk->headers[i], err));
    }
    return STATUS_OK;
}

static void keep_chunk(const Tail *tail, TailPartition *partition, TailChunk *chunk)
{
    if (partition->oldest == NULL)
        partition->oldest = chunk;
    else
        partition->newest->next = chunk;
    partition->newest = chunk;
    partition->kept_bytes += chunk->arena.held_bytes;
    while (partition->kept_bytes > tail->partition_bytes && partition->oldest != chunk)
        drop_oldest(partition);
}

/* Called with the lock held. */
static Status fetch_more(const Tail *tail, TailPartition *partition, bool *was_empty, Error *err)
{
    LogFetch fetch;
    TRY(log_reader_fetch(partition->source, &fetch, err));
    *was_empty = fetch.count == 0;
    if (!*was_empty) {
        TailChunk *chunk = MEMORY_NEW(TailChunk);
        atomic_init(&chunk->references, 1);
        if (copy_fetch(partition->source, &fetch, chunk, err) != STATUS_OK) {
            release_chunk(chunk);
            return STATUS_ERROR;
        }
        keep_chunk(tail, partition, chunk);
    }
    partition->end = fetch.next_offset;
    partition->at_end = fetch.at_end;
    return STATUS_OK;
}

static bool reaches(const TailChunk *chunk, int64_t offset)
{
    return chunk != NULL && chunk->fetch.records[chunk->fetch.count - 1].offset >= offset;
}

static void lend(TailReader *reader, TailChunk *chunk, LogFetch *fetch)
{
    while (!reaches(chunk, reader->next_offset))
        chunk = chunk->next;
    size_t index = 0;
    while (chunk->fetch.records[index].offset < reader->next_offset)
        index++;
    atomic_fetch_add(&chunk->references, 1);
    reader->chunk = chunk;
    reader->first_index = index;
    *fetch = chunk->fetch;
    fetch->records += index;
    fetch->count -= index;
    fetch->at_end = fetch->at_end && chunk->next == NULL;
}

/* Called with the lock held. */
static bool fetch_locked(TailReader *reader, TailPartition *partition, LogFetch *fetch)
{
    int64_t offset = reader->next_offset;
    if (atomic_load(&reader->tail->is_broken) || offset < partition->kept_from)
        return false;
    bool was_empty = false;
    while (!reaches(partition->newest, offset) && !was_empty) {
        Error cause;
        if (fetch_more(reader->tail, partition, &was_empty, &cause) != STATUS_OK) {
            give_up(reader->tail);
            return false;
        }
    }
    if (was_empty)
        *fetch = (LogFetch){.next_offset = offset > partition->end ? offset : partition->end,
                            .at_end = partition->at_end};
    else
        lend(reader, partition->oldest, fetch);
    reader->next_offset = fetch->next_offset;
    return true;
}

bool tail_fetch(TailReader *reader, LogFetch *fetch)
{
    TailPartition *partition = &reader->tail->partitions[reader->partition];
    release_chunk(reader->chunk);
    reader->chunk = NULL;
    monitor_lock(&partition->monitor);
    bool has_more = fetch_locked(reader, partition, fetch);
    monitor_unlock(&partition->monitor);
    return has_more;
}

const LogHeader *tail_headers(const TailReader *reader, size_t index, size_t *count)
{
    HeaderList list = reader->chunk->headers[reader->first_index + index];
    *count = list.count;
    return list.items;
}
