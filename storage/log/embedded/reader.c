/* Reads one partition. A fetch copies its records out, so no transaction outlasts it. */
#include "base/check.h"
#include "storage/log/embedded/chunks.h"
#include "storage/log/embedded/embedded.h"

enum {
    FETCH_BYTES = 256 << 10
};

struct EmbeddedReader {
    LogReader base;
    EmbeddedLog *log;
    Topic topic;
    int32_t partition;
    bool strict;
    Waker waker;

    int64_t next_offset;
    bool at_end;
    Arena copies;
    VECTOR(LogRecord) records;
    VECTOR(Bytes) headers; /* Encoded; one for each record. */
};

typedef struct Lookup {
    EmbeddedReader *reader;
    const char *topic;
} Lookup;

static int look_up(void *context, MDB_txn *txn, Error *err)
{
    const Lookup *lookup = context;
    EmbeddedReader *reader = lookup->reader;
    Partition partition;
    return tables_find_partition(&reader->log->tables, txn, lookup->topic, reader->partition,
                                 &reader->topic, &partition, err);
}

Status embedded_reader_open(EmbeddedLog *log, const LogReaderOptions *options, LogReader **reader,
                            Error *err)
{
    EmbeddedReader *opened = MEMORY_NEW(EmbeddedReader);
    *opened = (EmbeddedReader){.base.ops = log->base.ops,
                               .log = log,
                               .partition = options->start.partition,
                               .strict = options->strict,
                               .waker = options->waker,
                               .next_offset = options->start.offset};
    Lookup lookup = {opened, options->start.topic};
    if (tables_read(&log->tables, look_up, &lookup, err) != STATUS_OK) {
        free(opened);
        return STATUS_ERROR;
    }
    monitor_lock(&log->monitor);
    VECTOR_PUSH(&log->readers, opened);
    monitor_unlock(&log->monitor);
    *reader = &opened->base;
    return STATUS_OK;
}

void embedded_reader_close(LogReader *reader)
{
    EmbeddedReader *closing = (EmbeddedReader *)reader;
    EmbeddedLog *log = closing->log;
    monitor_lock(&log->monitor);
    size_t index = 0;
    while (log->readers.items[index] != closing)
        index++;
    log->readers.items[index] = log->readers.items[--log->readers.count];
    monitor_unlock(&log->monitor);

    arena_free(&closing->copies);
    VECTOR_FREE(&closing->records);
    VECTOR_FREE(&closing->headers);
    free(closing);
}

void embedded_wake_readers(EmbeddedLog *log, const char *topic, int32_t partition)
{
    monitor_lock(&log->monitor);
    for (size_t i = 0; i < log->readers.count; i++) {
        const EmbeddedReader *reader = log->readers.items[i];
        if ((partition == reader->partition || partition == EMBEDDED_EVERY_PARTITION) &&
            strcmp(topic, reader->topic.name) == 0)
            waker_wake(reader->waker);
    }
    monitor_unlock(&log->monitor);
}

static int copy_records(EmbeddedReader *reader, const Chunk *chunk)
{
    for (Bytes rest = arena_copy_bytes(&reader->copies, chunk->records); rest.length > 0;) {
        LogRecord record;
        Bytes headers;
        TRY_LMDB(chunks_take_record(&rest, &record, &headers));
        if (record.offset >= reader->next_offset) {
            VECTOR_PUSH(&reader->records, record);
            VECTOR_PUSH(&reader->headers, headers);
        }
    }
    reader->next_offset = chunk->last_offset + 1;
    return MDB_SUCCESS;
}

static Status settle_offset(EmbeddedReader *reader, const Partition *partition, Error *err)
{
    int64_t offset = reader->next_offset;
    if (offset >= partition->start_offset && offset <= partition->end_offset)
        return STATUS_OK;
    LogPosition wanted = {reader->topic.name, reader->partition, offset, NULL};
    if (offset != LOG_NO_OFFSET)
        TRY(log_report_out_of_range(wanted, reader->strict, err));
    reader->next_offset = partition->start_offset;
    return STATUS_OK;
}

static int read_chunks(void *context, MDB_txn *txn, Error *err)
{
    EmbeddedReader *reader = context;
    const Tables *tables = &reader->log->tables;
    uint64_t id = tables_partition_id(&reader->topic, reader->partition);
    Partition partition;
    int code = tables_get_partition(tables, txn, id, &partition);
    if (code == MDB_NOTFOUND)
        return WORK_FAILED(log_error_no_topic(err, reader->topic.name));
    TRY_LMDB(code);
    if (settle_offset(reader, &partition, err) != STATUS_OK)
        return LMDB_WORK_FAILED;

    /* An empty fetch has to mean the end, since nothing would wake the reader to try again. */
    int64_t bytes = 0;
    while (reader->next_offset < partition.end_offset &&
           reader->records.count < LOG_FETCH_RECORDS &&
           (bytes < FETCH_BYTES || reader->records.count == 0)) {
        Chunk chunk;
        code = chunks_find(tables, txn, id, reader->next_offset, &chunk);
        if (code == MDB_NOTFOUND) { /* Compaction removed the rest. */
            reader->next_offset = partition.end_offset;
            break;
        }
        TRY_LMDB(code);
        TRY_LMDB(copy_records(reader, &chunk));
        bytes += chunk.stored_bytes;
    }
    reader->at_end = reader->next_offset == partition.end_offset;
    return MDB_SUCCESS;
}

Status embedded_fetch(LogReader *base, LogFetch *fetch, Error *err)
{
    EmbeddedReader *reader = (EmbeddedReader *)base;
    arena_reset(&reader->copies);
    reader->records.count = 0;
    reader->headers.count = 0;
    TRY(tables_read(&reader->log->tables, read_chunks, reader, err));
    *fetch = (LogFetch){.records = reader->records.items,
                        .count = reader->records.count,
                        .next_offset = reader->next_offset,
                        .at_end = reader->at_end};
    return STATUS_OK;
}

Status embedded_headers(LogReader *base, size_t index, Arena *arena, const LogHeader **headers,
                        size_t *count, Error *err)
{
    (void)err;
    const EmbeddedReader *reader = (EmbeddedReader *)base;
    CHECK(index < reader->headers.count);
    VECTOR(LogHeader) parsed = {0};
    LogHeader header;
    for (Bytes rest = reader->headers.items[index]; log_header_next(&rest, &header);)
        VECTOR_PUSH_IN(arena, &parsed, header);
    *headers = parsed.items;
    *count = parsed.count;
    return STATUS_OK;
}
