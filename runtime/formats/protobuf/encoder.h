/* encoder.h: writes the fields of a STRUCT, which may be a row's columns, as a message. The bytes
 * are those of Google's libraries: fields in order of number, and defaults left out.
 *
 * Ownership: a writer lives in the arena it was made in, and borrows the schema and the type.
 * Threading: a writer is immutable. */
#pragma once

#include "base/value.h"
#include "runtime/formats/protobuf/descriptor.h"

typedef struct MessageWriter MessageWriter;

/* Fails if a column has no field that can hold its type, or a required field has no column. */
Status proto_writer_compile(const ProtoSchema *schema, const ProtoMessage *message,
                            const Type *type, Arena *arena, const MessageWriter **writer,
                            Error *err);

/* Appends to `out`, even if it fails. Failures are ERROR_RECORD. */
Status proto_write(const MessageWriter *writer, const Value *columns, Buffer *out, Error *err);
