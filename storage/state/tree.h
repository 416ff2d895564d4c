/* tree.h: keys of any length, in order, in an LMDB database. Private to storage/state.
 *
 * LMDB takes keys of 1 to 511 bytes, so a key is cut into chunks of 500 that form a trie. An LMDB
 * key is a node's number as a varint, 0 for the root, followed by either:
 *   - the last chunk of a key, which may be empty; the LMDB value is the key's value; or
 *   - a whole chunk and a zero byte; the LMDB value is the number of the node that holds the rest
 *     of every key that goes on from there.
 * A key of up to 500 bytes is thus one LMDB record, and long keys that start alike cost no more to
 * find than others.
 *
 * Functions return LMDB's codes. Threading: that of the transaction. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "storage/lmdb/environment.h"

/* `value` is absent if the key is not there, and otherwise borrowed from the transaction. */
int tree_get(MDB_txn *txn, MDB_dbi database, Bytes key, Bytes *value);

typedef struct TreeWriter {
    MDB_cursor *cursor;
    size_t page_bytes;
    uint64_t last_node;    /* The highest node number that the database has used. */
    uint64_t digest;       /* The database's; see digest.h. */
    size_t dirty_bytes;    /* About how much memory the pages that it has changed take. */
    size_t turnover_bytes; /* What the records that it has added and deleted take in those. */
    uintptr_t last_page;
} TreeWriter;

/* Fastest with keys in order. An absent value deletes. */
int tree_write(TreeWriter *writer, Bytes key, Bytes value);

/* About how much it has written to records that were there and still are, whether they changed or
 * only share a page with one that did. */
size_t tree_rewritten_bytes(const TreeWriter *writer);

/* Zeroed is closed. */
typedef struct TreeCursor {
    Bytes key; /* Absent at the end. Both are borrowed until the cursor next moves. */
    Bytes value;

    MDB_cursor *position;
    VECTOR(uint64_t) path; /* The nodes entered below the root. */
    Buffer long_key;       /* Starts with the chunks that lead along `path`. */
} TreeCursor;

int tree_cursor_open(TreeCursor *cursor, MDB_txn *txn, MDB_dbi database);
void tree_cursor_close(TreeCursor *cursor);

/* Moves to the first key at or after `key`. */
int tree_cursor_seek(TreeCursor *cursor, Bytes key);
int tree_cursor_next(TreeCursor *cursor);
