#include "storage/state/meta.h"

#include "base/wire.h"
#include "storage/state/digest.h"

#define DIGEST_NAME "digest"

int meta_get(Meta meta, const char *name, uint64_t *number)
{
    MDB_val key = lmdb_value(bytes_of(name));
    MDB_val value;
    *number = 0;
    int code = mdb_get(meta.txn, meta.database, &key, &value);
    if (code != MDB_SUCCESS)
        return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
    Bytes bytes = lmdb_bytes(value);
    return wire_get_u64(&bytes, number) ? MDB_SUCCESS : MDB_CORRUPTED;
}

/* Adds to *digest the difference that this makes. */
static int replace(Meta meta, const char *name, uint64_t number, uint64_t *digest)
{
    MDB_val key = lmdb_value(bytes_of(name));
    MDB_val value;
    int code = mdb_get(meta.txn, meta.database, &key, &value);
    if (code == MDB_SUCCESS)
        *digest -= digest_record(key, value);
    else if (code != MDB_NOTFOUND)
        return code;
    uint64_t big_endian = htobe64(number);
    value = (MDB_val){sizeof big_endian, &big_endian};
    *digest += digest_record(key, value);
    return mdb_put(meta.txn, meta.database, &key, &value, 0);
}

int meta_put(Meta meta, const char *name, uint64_t number)
{
    uint64_t digest;
    int code = meta_get(meta, DIGEST_NAME, &digest);
    if (code == MDB_SUCCESS)
        code = replace(meta, name, number, &digest);
    return code == MDB_SUCCESS ? replace(meta, DIGEST_NAME, digest, &(uint64_t){0}) : code;
}

int meta_check(Meta meta, MDB_cursor *cursor)
{
    uint64_t expected;
    uint64_t found = 0;
    int code = meta_get(meta, DIGEST_NAME, &expected);
    if (code == MDB_SUCCESS)
        code = digest_database(cursor, bytes_of(DIGEST_NAME), &found);
    return code == MDB_SUCCESS && found != expected ? MDB_CORRUPTED : code;
}
