#include "storage/state/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    HEADER_PAGES = 2
};

typedef struct Geometry {
    size_t page_bytes;
    size_t last_page;
} Geometry;

static int measure(MDB_cursor *cursor, Geometry *geometry)
{
    MDB_env *env = mdb_txn_env(mdb_cursor_txn(cursor));
    MDB_envinfo info;
    MDB_stat pages;
    if (mdb_env_info(env, &info) != MDB_SUCCESS || mdb_env_stat(env, &pages) != MDB_SUCCESS)
        return MDB_INVALID;
    *geometry = (Geometry){pages.ms_psize, info.me_last_pgno};
    return MDB_SUCCESS;
}

uint64_t digest_record(MDB_val key, MDB_val value)
{
    return XXH3_64bits_withSeed(value.mv_data, value.mv_size,
                                XXH3_64bits(key.mv_data, key.mv_size));
}

static int check_is_found(MDB_cursor *cursor, MDB_val key)
{
    MDB_val value;
    int code = mdb_get(mdb_cursor_txn(cursor), mdb_cursor_dbi(cursor), &key, &value);
    return code == MDB_NOTFOUND ? MDB_CORRUPTED : code;
}

/* A walk never looks at the keys that guide a search. If they lead to the first and the last key of
 * every page, they lead to all. */
static int check_neighbours(MDB_cursor *cursor, MDB_val before, MDB_val after, size_t page_bytes)
{
    if (bytes_compare(lmdb_bytes(before), lmdb_bytes(after)) >= 0)
        return MDB_CORRUPTED;
    if (((uintptr_t)before.mv_data ^ (uintptr_t)after.mv_data) < page_bytes)
        return MDB_SUCCESS;
    int code = check_is_found(cursor, before);
    return code == MDB_SUCCESS ? check_is_found(cursor, after) : code;
}

int digest_database(MDB_cursor *cursor, Bytes except, uint64_t *digest)
{
    Geometry geometry = {0};
    MDB_val previous = {0};
    MDB_val key;
    MDB_val value;
    *digest = 0;
    int code = measure(cursor, &geometry);
    while (code == MDB_SUCCESS &&
           (code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS) {
        if (key.mv_size > LMDB_KEY_MAX_BYTES ||
            value.mv_size > geometry.last_page * geometry.page_bytes)
            return MDB_CORRUPTED;
        if (previous.mv_data != NULL)
            code = check_neighbours(cursor, previous, key, geometry.page_bytes);
        if (except.data == NULL || !bytes_equal(lmdb_bytes(key), except))
            *digest += digest_record(key, value);
        previous = key;
    }
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

static size_t word_at(MDB_val words, size_t index)
{
    size_t word;
    memcpy(&word, (const char *)words.mv_data + index * sizeof word, sizeof word);
    return word;
}

/* A count, and then that many page numbers in falling order. */
static bool is_page_list(MDB_val list, Geometry geometry)
{
    size_t capacity = list.mv_size / sizeof(size_t);
    if (capacity == 0 || word_at(list, 0) >= capacity || word_at(list, 0) > geometry.last_page)
        return false;
    size_t above = geometry.last_page + 1;
    for (size_t i = 1; i <= word_at(list, 0); i++) {
        size_t page = word_at(list, i);
        if (page >= above || page < HEADER_PAGES)
            return false;
        above = page;
    }
    return true;
}

int digest_check_free_pages(MDB_cursor *cursor)
{
    Geometry geometry = {0};
    size_t previous_transaction = 0;
    MDB_val key;
    MDB_val list;
    int code = measure(cursor, &geometry);
    while (code == MDB_SUCCESS &&
           (code = mdb_cursor_get(cursor, &key, &list, MDB_NEXT)) == MDB_SUCCESS) {
        if (key.mv_size != sizeof(size_t) || word_at(key, 0) <= previous_transaction ||
            !is_page_list(list, geometry))
            return MDB_CORRUPTED;
        previous_transaction = word_at(key, 0);
    }
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}
