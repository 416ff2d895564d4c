/* recognize.h: tells from a key's or a value's bytes alone what format they look like. It is a
 * guess, for messages and for PRINT, and never decides how a query reads a record. Safe on any
 * thread. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

enum {
    RECOGNIZE_FRAME_BYTES = 5 /* A zero, and then a schema's id. */
};

/* Whether the bytes start as those of AVRO, PROTOBUF and JSON_SR do. */
static inline bool recognize_frame(Bytes bytes)
{
    return bytes.length >= RECOGNIZE_FRAME_BYTES && bytes.data[0] == '\0';
}

/* The name of the registry format that framed bytes look like. */
const char *recognize_framed_format(Bytes bytes);

/* Whether the bytes are one JSON value. */
bool recognize_json(Bytes bytes);

/* Whether the bytes are the fields of a Protobuf message. */
bool recognize_protobuf(Bytes bytes);

/* For a format of UTF-8 text: refuses bytes that are framed or are UTF-16, and says which. */
Status recognize_refuse_other_than_text(Bytes bytes, const char *format_name, Error *err);
