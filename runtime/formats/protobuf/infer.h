/* infer.h: the SQL type of a message. Types live in the arena and borrow from the schema. Safe on
 * any thread. */
#pragma once

#include "base/type.h"
#include "runtime/formats/protobuf/descriptor.h"

/* A STRUCT, as ksqlDB infers it: first a STRUCT for each oneof, and then the other fields. Fails
 * for a message that contains itself. */
Status proto_infer_type(const ProtoSchema *schema, const ProtoMessage *message, Arena *arena,
                        const Type **type, Error *err);

/* The same but able to hold any record: an unsigned 64-bit number is a DECIMAL, and a decimal with
 * no declared scale is a STRING. The type of a message that contains itself does so too, so nothing
 * may walk this type without a value or a memory of where it has been. */
Status proto_document_type(const ProtoSchema *schema, const ProtoMessage *message, Arena *arena,
                           const Type **type, Error *err);

/* The DECIMAL that a field's confluent.field_meta declares. */
Status proto_decimal_type(const ProtoField *field, Arena *arena, const Type **type, Error *err);

/* "payment_0", for the first oneof of a message if it is called "payment". */
const char *proto_oneof_column_name(const ProtoOneof *oneof, Arena *arena);

/* Whether this is that name, in any letter case and with any number. */
bool proto_is_oneof_column_name(const ProtoOneof *oneof, const char *name);
