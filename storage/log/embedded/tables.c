#include "storage/log/embedded/tables.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <xxhash.h>

#include "base/wire.h"

enum {
    FORMAT_VERSION = 1,
    DATABASE_COUNT = 5,
};

/* A row's value is some numbers, then some text. */
static int put_row(MDB_txn *txn, MDB_dbi database, Bytes key, const int64_t *numbers, size_t count,
                   const char *text)
{
    Buffer row = {0};
    for (size_t i = 0; i < count; i++)
        wire_put_signed(&row, numbers[i]);
    buffer_append_text(&row, text);
    MDB_val row_key = lmdb_value(key);
    MDB_val value = lmdb_value(buffer_bytes(&row));
    int code = mdb_put(txn, database, &row_key, &value, 0);
    buffer_free(&row);
    return code;
}

static int parse_row(MDB_val value, int64_t *numbers, size_t count, Bytes *text)
{
    *text = lmdb_bytes(value);
    for (size_t i = 0; i < count; i++) {
        if (!wire_get_signed(text, &numbers[i]))
            return MDB_CORRUPTED;
    }
    return MDB_SUCCESS;
}

static int get_row(MDB_txn *txn, MDB_dbi database, Bytes key, int64_t *numbers, size_t count,
                   Bytes *text)
{
    MDB_val row_key = lmdb_value(key);
    MDB_val value;
    TRY_LMDB(mdb_get(txn, database, &row_key, &value));
    return parse_row(value, numbers, count, text);
}

static int write_identity(const Tables *tables, MDB_txn *txn)
{
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return errno;
    char id[sizeof tables->cluster_id];
    snprintf(id, sizeof id, "embedded-%016" PRIx64, random);
    TRY_LMDB(put_row(txn, tables->meta, bytes_of("cluster id"), NULL, 0, id));
    TRY_LMDB(put_row(txn, tables->meta, bytes_of("last topic id"), &(int64_t){0}, 1, ""));
    return put_row(txn, tables->meta, bytes_of("version"), &(int64_t){FORMAT_VERSION}, 1, "");
}

typedef struct Opening {
    Tables *tables;
    const char *directory;
} Opening;

static int open_databases(void *context, MDB_txn *txn, Error *err)
{
    const Opening *opening = context;
    Tables *tables = opening->tables;
    TRY_LMDB(mdb_dbi_open(txn, "meta", MDB_CREATE, &tables->meta));
    int64_t version = FORMAT_VERSION;
    Bytes text;
    int code = get_row(txn, tables->meta, bytes_of("version"), &version, 1, &text);
    TRY_LMDB(code == MDB_NOTFOUND ? write_identity(tables, txn) : code);
    if (version != FORMAT_VERSION) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "the log in %s has format version %" PRId64 ", and this weir knows version %d",
                   opening->directory, version, FORMAT_VERSION);
        return WORK_FAILED(error_hint(err, "Use the newer weir that wrote it."));
    }

    TRY_LMDB(get_row(txn, tables->meta, bytes_of("cluster id"), NULL, 0, &text));
    snprintf(tables->cluster_id, sizeof tables->cluster_id, "%.*s", (int)text.length, text.data);
    TRY_LMDB(mdb_dbi_open(txn, "topics", MDB_CREATE, &tables->topics));
    TRY_LMDB(mdb_dbi_open(txn, "partitions", MDB_CREATE, &tables->partitions));
    TRY_LMDB(mdb_dbi_open(txn, "chunks", MDB_CREATE, &tables->chunks));
    return mdb_dbi_open(txn, "offsets", MDB_CREATE, &tables->offsets);
}

Status tables_open(Tables *tables, const EmbeddedLogOptions *options, Error *err)
{
    LmdbOptions lmdb = {.directory = options->directory,
                        .named_databases = DATABASE_COUNT,
                        .unsynced = options->throwaway};
    TRY(lmdb_open(&lmdb, &tables->lmdb, err));
    return lmdb_write(tables->lmdb, open_databases, &(Opening){tables, options->directory}, err);
}

void tables_close(Tables *tables)
{
    lmdb_close(tables->lmdb);
}

Status tables_read(const Tables *tables, LmdbWork work, void *context, Error *err)
{
    MDB_txn *txn;
    TRY(lmdb_begin_read(tables->lmdb, &txn, err));
    int code = work(context, txn, err);
    lmdb_end_read(tables->lmdb, txn);
    return code == LMDB_WORK_FAILED ? STATUS_ERROR : lmdb_check(tables->lmdb, code, "read", err);
}

enum {
    TOPIC_ROW_NUMBERS = 2 + TOPIC_SETTING_COUNT
};

/* Kafka allows no two names that differ only in '.' against '_', so such names share a key. */
static Bytes topic_key(const char *name, char key[LOG_TOPIC_NAME_MAX_BYTES])
{
    size_t length = strnlen(name, LOG_TOPIC_NAME_MAX_BYTES);
    for (size_t i = 0; i < length; i++)
        key[i] = (char)(name[i] == '.' ? '_' : name[i]);
    return (Bytes){key, length};
}

static int parse_topic(MDB_val value, Topic *topic)
{
    int64_t numbers[TOPIC_ROW_NUMBERS];
    Bytes name;
    TRY_LMDB(parse_row(value, numbers, COUNT_OF(numbers), &name));
    if (name.length >= sizeof topic->name)
        return MDB_CORRUPTED;
    *topic = (Topic){.id = numbers[0], .partition_count = (int32_t)numbers[1]};
    memcpy(topic->settings, &numbers[2], sizeof topic->settings);
    memcpy(topic->name, name.data, name.length);
    return MDB_SUCCESS;
}

static int get_colliding_topic(const Tables *tables, MDB_txn *txn, const char *name, Topic *topic)
{
    char key_text[LOG_TOPIC_NAME_MAX_BYTES];
    MDB_val key = lmdb_value(topic_key(name, key_text));
    MDB_val value;
    TRY_LMDB(mdb_get(txn, tables->topics, &key, &value));
    return parse_topic(value, topic);
}

int tables_get_topic(const Tables *tables, MDB_txn *txn, const char *name, Topic *topic, Error *err)
{
    int code = get_colliding_topic(tables, txn, name, topic);
    if (code == MDB_NOTFOUND || (code == MDB_SUCCESS && strcmp(topic->name, name) != 0))
        return WORK_FAILED(log_error_no_topic(err, name));
    return code;
}

static int check_name_is_free(const Tables *tables, MDB_txn *txn, const char *name, Error *err)
{
    Topic other;
    int code = get_colliding_topic(tables, txn, name, &other);
    if (code != MDB_SUCCESS)
        return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
    if (strcmp(other.name, name) == 0)
        return WORK_FAILED(log_error_topic_exists(err, name));
    error_fill(err, ERROR_REQUEST, (Span){0}, "topic '%s' collides with topic '%s'", name,
               other.name);
    return WORK_FAILED(error_hint(err, "Names must differ by more than '.' against '_'."));
}

int tables_add_topic(const Tables *tables, MDB_txn *txn, Topic *topic, Error *err)
{
    TRY_LMDB(check_name_is_free(tables, txn, topic->name, err));
    Bytes text;
    TRY_LMDB(get_row(txn, tables->meta, bytes_of("last topic id"), &topic->id, 1, &text));
    topic->id++;
    TRY_LMDB(put_row(txn, tables->meta, bytes_of("last topic id"), &topic->id, 1, ""));
    return tables_put_topic(tables, txn, topic, 0);
}

int tables_put_topic(const Tables *tables, MDB_txn *txn, const Topic *topic, int32_t first_new)
{
    for (int32_t i = first_new; i < topic->partition_count; i++) {
        Partition empty = {.id = tables_partition_id(topic, i)};
        TRY_LMDB(tables_put_partition(tables, txn, &empty));
    }
    int64_t numbers[TOPIC_ROW_NUMBERS] = {topic->id, topic->partition_count};
    memcpy(&numbers[2], topic->settings, sizeof topic->settings);
    char key[LOG_TOPIC_NAME_MAX_BYTES];
    return put_row(txn, tables->topics, topic_key(topic->name, key), numbers, COUNT_OF(numbers),
                   topic->name);
}

int tables_get_topics(const Tables *tables, MDB_txn *txn, Topics *topics)
{
    MDB_cursor *cursor;
    TRY_LMDB(mdb_cursor_open(txn, tables->topics, &cursor));
    topics->count = 0;
    MDB_val key;
    MDB_val value;
    Topic topic;
    int code;
    while ((code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS &&
           (code = parse_topic(value, &topic)) == MDB_SUCCESS)
        VECTOR_PUSH(topics, topic);
    mdb_cursor_close(cursor);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* Removes the rows whose keys start with `prefix` and end with `suffix`. */
static int remove_rows(MDB_txn *txn, MDB_dbi database, Bytes prefix, Bytes suffix)
{
    MDB_cursor *cursor;
    TRY_LMDB(mdb_cursor_open(txn, database, &cursor));
    MDB_val key = lmdb_value(prefix);
    MDB_val value;
    int code = mdb_cursor_get(cursor, &key, &value, prefix.length > 0 ? MDB_SET_RANGE : MDB_FIRST);
    while (code == MDB_SUCCESS && key.mv_size >= prefix.length + suffix.length &&
           bytes_equal((Bytes){key.mv_data, prefix.length}, prefix)) {
        if (bytes_equal(bytes_after(lmdb_bytes(key), key.mv_size - suffix.length), suffix))
            code = mdb_cursor_del(cursor, 0);
        if (code == MDB_SUCCESS)
            code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
    }
    mdb_cursor_close(cursor);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

int tables_remove_topic(const Tables *tables, MDB_txn *txn, const Topic *topic)
{
    uint32_t id = htobe32((uint32_t)topic->id);
    Bytes prefix = {(const char *)&id, sizeof id};
    TRY_LMDB(remove_rows(txn, tables->partitions, prefix, BYTES_ABSENT));
    TRY_LMDB(remove_rows(txn, tables->chunks, prefix, BYTES_ABSENT));
    TRY_LMDB(remove_rows(txn, tables->offsets, prefix, BYTES_ABSENT));
    char key_text[LOG_TOPIC_NAME_MAX_BYTES];
    MDB_val key = lmdb_value(topic_key(topic->name, key_text));
    return mdb_del(txn, tables->topics, &key, NULL);
}

#define BYTES_OF_OBJECT(object) ((Bytes){(const char *)&(object), sizeof(object)})

int tables_get_partition(const Tables *tables, MDB_txn *txn, uint64_t id, Partition *partition)
{
    uint64_t key = htobe64(id);
    int64_t numbers[5];
    Bytes text;
    TRY_LMDB(
        get_row(txn, tables->partitions, BYTES_OF_OBJECT(key), numbers, COUNT_OF(numbers), &text));
    *partition = (Partition){id, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    return MDB_SUCCESS;
}

int tables_put_partition(const Tables *tables, MDB_txn *txn, const Partition *partition)
{
    uint64_t key = htobe64(partition->id);
    int64_t numbers[] = {partition->start_offset, partition->end_offset, partition->bytes,
                         partition->dirty_offset, partition->dirty_bytes};
    return put_row(txn, tables->partitions, BYTES_OF_OBJECT(key), numbers, COUNT_OF(numbers), "");
}

int tables_find_partition(const Tables *tables, MDB_txn *txn, const char *name, int32_t number,
                          Topic *topic, Partition *partition, Error *err)
{
    TRY_LMDB(tables_get_topic(tables, txn, name, topic, err));
    if (number < 0 || number >= topic->partition_count)
        return WORK_FAILED(log_error_no_partition(err, name, number));
    return tables_get_partition(tables, txn, tables_partition_id(topic, number), partition);
}

/* A group's name may be longer than LMDB's keys. */
typedef struct OffsetKey {
    uint64_t partition_id;
    XXH128_canonical_t group;
} OffsetKey;

static OffsetKey offset_key(const char *group, uint64_t partition_id)
{
    OffsetKey key = {.partition_id = htobe64(partition_id)};
    XXH128_canonicalFromHash(&key.group, XXH3_128bits(group, strlen(group)));
    return key;
}

int tables_get_offset(const Tables *tables, MDB_txn *txn, const char *group, uint64_t partition_id,
                      Arena *arena, LogPosition *position)
{
    OffsetKey key = offset_key(group, partition_id);
    Bytes metadata = BYTES_ABSENT;
    position->offset = LOG_NO_OFFSET;
    int code = get_row(txn, tables->offsets, BYTES_OF_OBJECT(key), &position->offset, 1, &metadata);
    position->metadata = metadata.length > 0 ? arena_copy_bytes(arena, metadata).data : NULL;
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

int tables_put_offset(const Tables *tables, MDB_txn *txn, const char *group, uint64_t partition_id,
                      const LogPosition *position)
{
    OffsetKey key = offset_key(group, partition_id);
    return put_row(txn, tables->offsets, BYTES_OF_OBJECT(key), &position->offset, 1,
                   position->metadata != NULL ? position->metadata : "");
}

int tables_remove_group(const Tables *tables, MDB_txn *txn, const char *group)
{
    OffsetKey key = offset_key(group, 0);
    return remove_rows(txn, tables->offsets, BYTES_ABSENT, BYTES_OF_OBJECT(key.group));
}
