/* digest.h: finds damage in a State's files, which LMDB does not check. Private to storage/state.
 *
 * A database's digest is the sum of a hash of each record, so a write can keep it up to date.
 * Functions return LMDB's codes. */
#pragma once

#include <stdint.h>

#include "storage/lmdb/environment.h"

uint64_t digest_record(MDB_val key, MDB_val value);

/* Reads the whole database, and fails with MDB_CORRUPTED unless its records are in order and can be
 * found by key. The record with the key `except`, which may be absent, is left out of the sum.
 * Damage can make it fault: call it under lmdb_guard, which is why the caller opens the cursor. */
int digest_database(MDB_cursor *cursor, Bytes except, uint64_t *digest);

/* The same care for LMDB's list of free pages, which has no digest. */
int digest_check_free_pages(MDB_cursor *cursor);

/* The database that holds that list. */
#define DIGEST_FREE_PAGES ((MDB_dbi)0)
