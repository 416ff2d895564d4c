/* tables.h: the embedded log's databases, and the rows that describe topics, partitions and groups.
 *
 *   meta        "version", "cluster id", "last topic id"
 *   topics      name, with '_' for '.'          -> id, partition count, settings, name
 *   partitions  partition id                    -> Partition
 *   chunks      partition id, last offset       -> records (see chunks.h)
 *   offsets     partition id, hash of the group -> offset, metadata
 *
 * A partition id is the topic's id above the partition's number. Topic ids are never reused, so a
 * reader notices that its topic was deleted even if another has taken the name. Numbers are
 * big-endian in keys and varints in values.
 *
 * Functions that return int work inside the caller's transaction, and return what an LmdbWork does.
 */
#pragma once

#include "storage/lmdb/environment.h"
#include "storage/log/backend.h"
#include "storage/log/embedded/settings.h"

/* TRY for functions that return an LMDB code. */
#define TRY_LMDB(call)             \
    do {                           \
        int code_of_call = (call); \
        if (code_of_call != 0)     \
            return code_of_call;   \
    } while (0)

/* Turns error_set and its kin into an LmdbWork's result. */
#define WORK_FAILED(status) ((void)(status), LMDB_WORK_FAILED)

typedef struct Tables {
    Lmdb *lmdb;
    MDB_dbi meta;
    MDB_dbi topics;
    MDB_dbi partitions;
    MDB_dbi chunks;
    MDB_dbi offsets;
    char cluster_id[32];
} Tables;

/* Creates the log if the directory holds none. */
Status tables_open(Tables *tables, const EmbeddedLogOptions *options, Error *err);
void tables_close(Tables *tables);

/* As lmdb_write, in a read transaction. */
Status tables_read(const Tables *tables, LmdbWork work, void *context, Error *err);

typedef struct Topic {
    char name[LOG_TOPIC_NAME_MAX_BYTES + 1];
    int64_t id;
    int32_t partition_count;
    int64_t settings[TOPIC_SETTING_COUNT];
} Topic;

typedef VECTOR(Topic) Topics;

/* Gives the topic its id, and empty partitions. */
int tables_add_topic(const Tables *tables, MDB_txn *txn, Topic *topic, Error *err);
/* Its partitions from `first_new` on start empty. */
int tables_put_topic(const Tables *tables, MDB_txn *txn, const Topic *topic, int32_t first_new);
int tables_get_topic(const Tables *tables, MDB_txn *txn, const char *name, Topic *topic,
                     Error *err);
/* Replaces what `topics` holds. */
int tables_get_topics(const Tables *tables, MDB_txn *txn, Topics *topics);
/* With its records and every group's offsets in it. */
int tables_remove_topic(const Tables *tables, MDB_txn *txn, const Topic *topic);

typedef struct Partition {
    uint64_t id;
    int64_t start_offset;
    int64_t end_offset;
    int64_t bytes;
    int64_t dirty_offset; /* Compaction has not seen the records from here on. */
    int64_t dirty_bytes;
} Partition;

static inline uint64_t tables_partition_id(const Topic *topic, int32_t number)
{
    return (uint64_t)topic->id << 32 | (uint32_t)number;
}

/* MDB_NOTFOUND if its topic was deleted. */
int tables_get_partition(const Tables *tables, MDB_txn *txn, uint64_t id, Partition *partition);
int tables_put_partition(const Tables *tables, MDB_txn *txn, const Partition *partition);
/* Looks up both, and says which is missing. */
int tables_find_partition(const Tables *tables, MDB_txn *txn, const char *name, int32_t number,
                          Topic *topic, Partition *partition, Error *err);

/* Sets the position's offset, which is LOG_NO_OFFSET if the group has none, and its metadata. */
int tables_get_offset(const Tables *tables, MDB_txn *txn, const char *group, uint64_t partition_id,
                      Arena *arena, LogPosition *position);
int tables_put_offset(const Tables *tables, MDB_txn *txn, const char *group, uint64_t partition_id,
                      const LogPosition *position);
int tables_remove_group(const Tables *tables, MDB_txn *txn, const char *group);
