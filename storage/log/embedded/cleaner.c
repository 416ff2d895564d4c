#include "storage/log/embedded/cleaner.h"

#include "base/clock.h"
#include "base/logging.h"
#include "storage/log/embedded/chunks.h"
#include "storage/log/embedded/compaction.h"

enum {
    SWEEP_AFTER_BYTES = 1 << 20,
    SWEEP_INTERVAL_MS = 10000,
};

typedef struct DuePartition {
    const Topic *topic;
    Partition partition;
} DuePartition;

struct Cleaner {
    const Tables *tables;
    bool own_thread;
    pthread_t thread;
    atomic_bool stopping;

    Monitor monitor; /* Guards the next three. */
    size_t appended_bytes;
    int64_t next_sweep_ms;
    bool sweeping; /* Whoever sets it owns what follows. */

    Topics topics;
    VECTOR(DuePartition) due;
    LoggingThrottle throttle;
};

static bool has_expired(const Topic *topic, const Partition *partition, const Chunk *oldest,
                        int64_t now_ms)
{
    int64_t retention_ms = topic->settings[TOPIC_RETENTION_MS];
    int64_t retention_bytes = topic->settings[TOPIC_RETENTION_BYTES];
    return (retention_ms >= 0 && now_ms - oldest->appended_ms > retention_ms) ||
           (retention_bytes >= 0 && partition->bytes - oldest->stored_bytes >= retention_bytes);
}

static int apply_retention(const Tables *tables, MDB_txn *txn, const Topic *topic,
                           Partition *partition)
{
    int64_t now_ms = clock_wall_ms();
    int64_t bytes_before = partition->bytes;
    Chunk oldest;
    int code;
    while ((code = chunks_find(tables, txn, partition->id, 0, &oldest)) == MDB_SUCCESS &&
           has_expired(topic, partition, &oldest, now_ms))
        TRY_LMDB(chunks_trim(tables, txn, partition, oldest.last_offset + 1));
    if (code != MDB_NOTFOUND)
        TRY_LMDB(code);
    /* A transaction that changes nothing costs no write to disk. */
    if (partition->bytes == bytes_before)
        return MDB_SUCCESS;
    return tables_put_partition(tables, txn, partition);
}

/* Applies retention, and lists the partitions to compact. */
static int survey(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Cleaner *cleaner = context;
    const Tables *tables = cleaner->tables;
    cleaner->due.count = 0;
    TRY_LMDB(tables_get_topics(tables, txn, &cleaner->topics));
    for (size_t i = 0; i < cleaner->topics.count; i++) {
        const Topic *topic = &cleaner->topics.items[i];
        for (int32_t number = 0; number < topic->partition_count; number++) {
            uint64_t id = tables_partition_id(topic, number);
            Partition partition;
            TRY_LMDB(tables_get_partition(tables, txn, id, &partition));
            if ((topic->settings[TOPIC_CLEANUP_POLICY] & TOPIC_DELETES) != 0)
                TRY_LMDB(apply_retention(tables, txn, topic, &partition));
            if (compaction_is_due(topic, &partition))
                VECTOR_PUSH(&cleaner->due, (DuePartition){topic, partition});
        }
    }
    return MDB_SUCCESS;
}

static Status sweep(Cleaner *cleaner, Error *err)
{
    TRY(lmdb_write(cleaner->tables->lmdb, survey, cleaner, err));
    for (size_t i = 0; i < cleaner->due.count; i++) {
        const DuePartition *due = &cleaner->due.items[i];
        TRY(compaction_run(cleaner->tables, due->topic, &due->partition, &cleaner->stopping, err));
    }
    return STATUS_OK;
}

static bool sweep_is_due(const Cleaner *cleaner)
{
    return !cleaner->sweeping && (cleaner->appended_bytes >= SWEEP_AFTER_BYTES ||
                                  clock_monotonic_ms() >= cleaner->next_sweep_ms);
}

/* Called with the lock, which it lets go meanwhile. */
static void run_sweep(Cleaner *cleaner)
{
    cleaner->sweeping = true;
    cleaner->appended_bytes = 0;
    monitor_unlock(&cleaner->monitor);

    Error err;
    if (sweep(cleaner, &err) != STATUS_OK && logging_throttle_admit(&cleaner->throttle))
        LOG_WARNING("cannot clean the embedded log: %s", error_line(&err).text);

    monitor_lock(&cleaner->monitor);
    cleaner->sweeping = false;
    cleaner->next_sweep_ms = clock_monotonic_ms() + SWEEP_INTERVAL_MS;
}

static void *run_cleaner(void *context)
{
    Cleaner *cleaner = context;
    monitor_lock(&cleaner->monitor);
    while (!cleaner->stopping) {
        if (sweep_is_due(cleaner))
            run_sweep(cleaner);
        else
            monitor_wait(&cleaner->monitor, cleaner->next_sweep_ms);
    }
    monitor_unlock(&cleaner->monitor);
    return NULL;
}

Status cleaner_start(const Tables *tables, bool own_thread, Cleaner **cleaner, Error *err)
{
    Cleaner *started = MEMORY_NEW(Cleaner);
    started->tables = tables;
    started->next_sweep_ms = clock_monotonic_ms() + SWEEP_INTERVAL_MS;
    monitor_init(&started->monitor);
    if (own_thread &&
        thread_start(&started->thread, "weir-cleaner", run_cleaner, started, err) != STATUS_OK) {
        cleaner_stop(started);
        return STATUS_ERROR;
    }
    started->own_thread = own_thread;
    *cleaner = started;
    return STATUS_OK;
}

void cleaner_stop(Cleaner *cleaner)
{
    monitor_lock(&cleaner->monitor);
    cleaner->stopping = true;
    monitor_wake_all(&cleaner->monitor);
    monitor_unlock(&cleaner->monitor);
    if (cleaner->own_thread)
        thread_join(cleaner->thread);
    VECTOR_FREE(&cleaner->topics);
    VECTOR_FREE(&cleaner->due);
    monitor_destroy(&cleaner->monitor);
    free(cleaner);
}

void cleaner_note_append(Cleaner *cleaner, size_t bytes)
{
    monitor_lock(&cleaner->monitor);
    cleaner->appended_bytes += bytes;
    if (sweep_is_due(cleaner)) {
        if (cleaner->own_thread)
            monitor_wake_all(&cleaner->monitor);
        else
            run_sweep(cleaner);
    }
    monitor_unlock(&cleaner->monitor);
}

void cleaner_hurry(Cleaner *cleaner)
{
    cleaner_note_append(cleaner, SWEEP_AFTER_BYTES);
}
