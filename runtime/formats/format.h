/* format.h: turns the key or the value of a record into columns, and back. A codec is compiled
 * once for its columns, so a record costs no look-up by name and no allocation but scratch.
 *
 * Ownership: a codec lives in the arena it was made in, and borrows its columns.
 * Threading: one thread at a time, since a codec may learn from the records it sees. */
#pragma once

#include "base/value.h"
#include "planner/source.h"

typedef struct Codec Codec;
typedef struct SchemaCache SchemaCache;
struct json_object;

/* Every format's codec starts with this. Failures are ERROR_RECORD and name the column and the
 * value; the caller adds the record's position. */
struct Codec {
    /* Sets every column, to NULL if it is missing or not needed; what is not needed is still
     * checked. Values borrow from `bytes` and `scratch`. *is_null is set if the bytes spell a null
     * record, as the JSON text `null` does. `bytes` is never absent. */
    Status (*decode)(Codec *codec, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err);
    /* Appends to `out`. An unwrapped column is never NULL here: that is an absent key or value. */
    Status (*encode)(Codec *codec, const Value *columns, Buffer *out, Error *err);
};

struct FormatOps {
    /* `needed` has a flag for each column, or is NULL for all of them. */
    Codec *(*compile)(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena);

    /* The format's side of record_json.h, for one column or more. `read_document` appends the bytes
     * that a document other than `null` stands for. `print_document` appends the document, or
     * appends nothing and returns false if the bytes are not in the format. A format whose data is
     * shown as plain text leaves both NULL. */
    Status (*read_document)(const FormatSpec *spec, Schema columns, struct json_object *document,
                            Arena *scratch, Buffer *out, Error *err);
    bool (*print_document)(const FormatSpec *spec, Schema columns, Bytes bytes, Buffer *out);
};

extern const FormatDef format_delimited;
extern const FormatDef format_json;
extern const FormatDef format_kafka;
extern const FormatDef format_none;
extern const FormatDef format_protobuf_nosr;

/* Ends with NULL. */
const FormatDef *const *formats_built_in(void);
