#include "storage/state/tree.h"

#include "base/wire.h"
#include "storage/state/digest.h"

enum {
    ROOT_NODE = 0,
    CHUNK_BYTES = LMDB_KEY_MAX_BYTES - WIRE_VARINT_MAX_BYTES - 1,
    RECORD_OVERHEAD_BYTES = 10, /* In a page. */
};

/* Room for an LMDB key. A Buffer wants one byte to spare. */
typedef struct KeySpace {
    char bytes[LMDB_KEY_MAX_BYTES + 1];
} KeySpace;

/* The LMDB key in `node` for a key of which `rest` remains: a link if that is over a chunk. */
static MDB_val node_key(KeySpace *space, uint64_t node, Bytes rest)
{
    Buffer key = {.data = space->bytes, .capacity = sizeof space->bytes};
    wire_put_varint(&key, node);
    if (rest.length > CHUNK_BYTES) {
        buffer_append(&key, rest.data, CHUNK_BYTES);
        buffer_append_byte(&key, 0);
    } else {
        buffer_append_bytes(&key, rest);
    }
    return (MDB_val){key.length, space->bytes};
}

static int read_link(MDB_val value, uint64_t *child)
{
    Bytes bytes = lmdb_bytes(value);
    return wire_get_u64(&bytes, child) ? MDB_SUCCESS : MDB_CORRUPTED;
}

static int follow_link(MDB_txn *txn, MDB_dbi database, uint64_t node, Bytes rest, uint64_t *child)
{
    KeySpace space;
    MDB_val key = node_key(&space, node, rest);
    MDB_val value;
    int code = mdb_get(txn, database, &key, &value);
    return code == MDB_SUCCESS ? read_link(value, child) : code;
}

/* Whether an LMDB key is in `node`, and if so what follows the node's number. */
static bool chunk_in_node(MDB_val key, uint64_t node, Bytes *chunk)
{
    uint64_t found = 0;
    *chunk = lmdb_bytes(key);
    return wire_get_varint(chunk, &found) && found == node;
}

int tree_get(MDB_txn *txn, MDB_dbi database, Bytes key, Bytes *value)
{
    uint64_t node = ROOT_NODE;
    int code = MDB_SUCCESS;
    for (; key.length > CHUNK_BYTES && code == MDB_SUCCESS; key = bytes_after(key, CHUNK_BYTES))
        code = follow_link(txn, database, node, key, &node);
    *value = BYTES_ABSENT;
    if (code == MDB_SUCCESS) {
        KeySpace space;
        MDB_val leaf = node_key(&space, node, key);
        MDB_val found;
        code = mdb_get(txn, database, &leaf, &found);
        if (code == MDB_SUCCESS)
            *value = lmdb_bytes(found);
    }
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* LMDB does not tell how many pages it has copied, but the cursor shows when it is on another. */
static void note_page(TreeWriter *writer)
{
    MDB_val key;
    if (mdb_cursor_get(writer->cursor, &key, NULL, MDB_GET_CURRENT) != MDB_SUCCESS)
        return;
    if (((uintptr_t)key.mv_data ^ writer->last_page) >= writer->page_bytes)
        writer->dirty_bytes += writer->page_bytes;
    writer->last_page = (uintptr_t)key.mv_data;
}

static void note_turnover(TreeWriter *writer, MDB_val key, MDB_val value)
{
    writer->turnover_bytes += RECORD_OVERHEAD_BYTES + key.mv_size + value.mv_size;
}

static int put_in_node(TreeWriter *writer, uint64_t node, Bytes rest, Bytes value)
{
    KeySpace space;
    MDB_val key = node_key(&space, node, rest);
    MDB_val data = lmdb_value(value);
    /* A large value may get pages of its own. */
    size_t own_bytes =
        value.length >= writer->page_bytes / 4 ? value.length + writer->page_bytes : 0;
    /* If the key is there, this moves to it and gives its value. */
    MDB_val old = data;
    int code = mdb_cursor_put(writer->cursor, &key, &old, MDB_NOOVERWRITE);
    if (code == MDB_KEYEXIST) {
        writer->digest -= digest_record(key, old);
        code = mdb_cursor_put(writer->cursor, &key, &data, MDB_CURRENT);
    } else {
        note_turnover(writer, key, data);
        writer->turnover_bytes += own_bytes;
    }
    if (code != MDB_SUCCESS)
        return code;
    writer->digest += digest_record(key, data);
    writer->dirty_bytes += own_bytes;
    note_page(writer);
    return MDB_SUCCESS;
}

static int delete_record(TreeWriter *writer, MDB_val key)
{
    MDB_val old;
    int code = mdb_cursor_get(writer->cursor, &key, &old, MDB_SET);
    if (code != MDB_SUCCESS)
        return code;
    writer->digest -= digest_record(key, old);
    note_turnover(writer, key, old);
    code = mdb_cursor_del(writer->cursor, 0);
    if (code == MDB_SUCCESS)
        note_page(writer);
    return code;
}

static int put_key(TreeWriter *writer, Bytes key, Bytes value)
{
    MDB_cursor *cursor = writer->cursor;
    uint64_t node = ROOT_NODE;
    for (; key.length > CHUNK_BYTES; key = bytes_after(key, CHUNK_BYTES)) {
        uint64_t child;
        int code = follow_link(mdb_cursor_txn(cursor), mdb_cursor_dbi(cursor), node, key, &child);
        if (code == MDB_NOTFOUND) {
            child = ++writer->last_node;
            uint64_t link = htobe64(child);
            code = put_in_node(writer, node, key, (Bytes){(const char *)&link, sizeof link});
        }
        if (code != MDB_SUCCESS)
            return code;
        node = child;
    }
    return put_in_node(writer, node, key, value);
}

static int check_node_is_empty(MDB_cursor *cursor, uint64_t node, bool *empty)
{
    KeySpace space;
    MDB_val key = node_key(&space, node, BYTES_ABSENT);
    MDB_val value;
    Bytes chunk;
    int code = mdb_cursor_get(cursor, &key, &value, MDB_SET_RANGE);
    *empty = code != MDB_SUCCESS || !chunk_in_node(key, node, &chunk);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* Deletes the key's record, and then the link to each node that this leaves empty. */
static int delete_key(TreeWriter *writer, Bytes key)
{
    MDB_cursor *cursor = writer->cursor;
    MDB_txn *txn = mdb_cursor_txn(cursor);
    MDB_dbi database = mdb_cursor_dbi(cursor);
    VECTOR(uint64_t) parents = {0};
    uint64_t node = ROOT_NODE;
    int code = MDB_SUCCESS;
    while (code == MDB_SUCCESS && key.length > (parents.count + 1) * CHUNK_BYTES) {
        Bytes rest = bytes_after(key, parents.count * CHUNK_BYTES);
        VECTOR_PUSH(&parents, node);
        code = follow_link(txn, database, node, rest, &node);
    }
    for (bool emptied = true; emptied && code == MDB_SUCCESS;) {
        KeySpace space;
        MDB_val record = node_key(&space, node, bytes_after(key, parents.count * CHUNK_BYTES));
        code = delete_record(writer, record);
        if (code != MDB_SUCCESS || parents.count == 0)
            break;
        code = check_node_is_empty(cursor, node, &emptied);
        node = parents.items[--parents.count];
    }
    VECTOR_FREE(&parents);
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

int tree_write(TreeWriter *writer, Bytes key, Bytes value)
{
    return value.data != NULL ? put_key(writer, key, value) : delete_key(writer, key);
}

/* A page that splits is left half full. */
size_t tree_rewritten_bytes(const TreeWriter *writer)
{
    size_t unavoidable_bytes = 2 * writer->turnover_bytes;
    return writer->dirty_bytes > unavoidable_bytes ? writer->dirty_bytes - unavoidable_bytes : 0;
}

int tree_cursor_open(TreeCursor *cursor, MDB_txn *txn, MDB_dbi database)
{
    return mdb_cursor_open(txn, database, &cursor->position);
}

void tree_cursor_close(TreeCursor *cursor)
{
    if (cursor->position != NULL)
        mdb_cursor_close(cursor->position);
    VECTOR_FREE(&cursor->path);
    buffer_free(&cursor->long_key);
    *cursor = (TreeCursor){0};
}

static uint64_t current_node(const TreeCursor *cursor)
{
    return cursor->path.count > 0 ? cursor->path.items[cursor->path.count - 1] : ROOT_NODE;
}

static void append_chunk(TreeCursor *cursor, Bytes chunk)
{
    cursor->long_key.length = cursor->path.count * CHUNK_BYTES;
    buffer_append_bytes(&cursor->long_key, chunk);
}

static void enter_node(TreeCursor *cursor, Bytes rest, uint64_t child)
{
    append_chunk(cursor, (Bytes){rest.data, CHUNK_BYTES});
    VECTOR_PUSH(&cursor->path, child);
}

/* Moves LMDB's cursor to the first record at or after `rest` in the current node. */
static int seek_record(TreeCursor *cursor, Bytes rest)
{
    KeySpace space;
    MDB_val key = node_key(&space, current_node(cursor), rest);
    MDB_val value;
    return mdb_cursor_get(cursor->position, &key, &value, MDB_SET_RANGE);
}

static int next_record(TreeCursor *cursor)
{
    MDB_val key;
    MDB_val value;
    return mdb_cursor_get(cursor->position, &key, &value, MDB_NEXT);
}

/* Goes up to the record after the link to the current node. */
static int leave_node(TreeCursor *cursor)
{
    cursor->path.count--;
    Bytes link = {cursor->long_key.data + cursor->path.count * CHUNK_BYTES, CHUNK_BYTES + 1};
    int code = seek_record(cursor, link);
    return code == MDB_SUCCESS ? next_record(cursor) : code;
}

static void arrive(TreeCursor *cursor, Bytes chunk, MDB_val value)
{
    cursor->key = chunk;
    cursor->value = lmdb_bytes(value);
    if (cursor->path.count > 0) {
        append_chunk(cursor, chunk);
        cursor->key = buffer_bytes(&cursor->long_key);
    }
}

/* After a move of LMDB's cursor that gave `code`, goes down links and up out of finished nodes
 * until it is at a key or at the end. */
static int settle(TreeCursor *cursor, int code)
{
    cursor->key = BYTES_ABSENT;
    for (;;) {
        MDB_val key = {0};
        MDB_val value = {0};
        if (code == MDB_SUCCESS)
            code = mdb_cursor_get(cursor->position, &key, &value, MDB_GET_CURRENT);
        if (code != MDB_SUCCESS && code != MDB_NOTFOUND)
            return code;

        Bytes chunk;
        if (code == MDB_NOTFOUND || !chunk_in_node(key, current_node(cursor), &chunk)) {
            if (cursor->path.count == 0)
                return MDB_SUCCESS;
            code = leave_node(cursor);
        } else if (chunk.length > CHUNK_BYTES) {
            uint64_t child;
            if (read_link(value, &child) != MDB_SUCCESS)
                return MDB_CORRUPTED;
            enter_node(cursor, chunk, child);
            code = seek_record(cursor, BYTES_ABSENT);
        } else {
            arrive(cursor, chunk, value);
            return MDB_SUCCESS;
        }
    }
}

int tree_cursor_seek(TreeCursor *cursor, Bytes key)
{
    cursor->path.count = 0;
    for (; key.length > CHUNK_BYTES; key = bytes_after(key, CHUNK_BYTES)) {
        uint64_t child;
        int code = follow_link(mdb_cursor_txn(cursor->position), mdb_cursor_dbi(cursor->position),
                               current_node(cursor), key, &child);
        if (code == MDB_NOTFOUND)
            break;
        if (code != MDB_SUCCESS)
            return code;
        enter_node(cursor, key, child);
    }
    return settle(cursor, seek_record(cursor, key));
}

int tree_cursor_next(TreeCursor *cursor)
{
    return settle(cursor, next_record(cursor));
}
