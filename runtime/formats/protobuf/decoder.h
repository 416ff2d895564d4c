/* decoder.h: reads a message into the fields of a STRUCT, which may be a row's columns.
 *
 * Ownership: a reader lives in the arena it was made in, and borrows the schema and the type.
 * Threading: a compiler is for one thread; a reader is immutable. */
#pragma once

#include "base/value.h"
#include "runtime/formats/protobuf/descriptor.h"

typedef struct MessageReader MessageReader;

/* Fails if a field can never be read as the type of the column that has its name. */
Status proto_reader_compile(const ProtoSchema *schema, const ProtoMessage *message,
                            const Type *type, Arena *arena, const MessageReader **reader,
                            Error *err);

/* Sets every column. Values borrow from `bytes` and `scratch`. Failures are ERROR_RECORD. */
Status proto_read(const MessageReader *reader, Bytes bytes, Arena *scratch, Value *columns,
                  Error *err);
