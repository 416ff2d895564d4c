/* meta.h: the named numbers that a State's files keep beside its stores. Private to storage/state.
 *
 * They are big-endian, in the database "meta". Functions return LMDB's codes. */
#pragma once

#include <stdint.h>

#include "storage/lmdb/environment.h"

#define META_DATABASE "meta"

typedef struct Meta {
    MDB_txn *txn;
    MDB_dbi database;
} Meta;

/* A missing number reads as 0. */
int meta_get(Meta meta, const char *name, uint64_t *number);

/* Keeps the number "digest" that of all the others. */
int meta_put(Meta meta, const char *name, uint64_t number);

/* Under lmdb_guard, with a new cursor on the database. */
int meta_check(Meta meta, MDB_cursor *cursor);
