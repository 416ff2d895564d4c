/* logical.h: between a time or a decimal and the fields of the message that stands for it. `parts`
 * has a value for each field, in order: BYTES for a decimal's digits, and otherwise BIGINT.
 * Failures are ERROR_RECORD. Safe on any thread. */
#pragma once

#include "base/decimal.h"
#include "runtime/formats/protobuf/descriptor.h"

enum {
    PROTO_PARTS_MAX = 4
};

/* For any meaning but PROTO_PLAIN and PROTO_WRAPPER. */
TypeKind proto_meaning_kind(ProtoMeaning meaning);

/* A fraction of a millisecond is dropped. */
Status proto_time_from_parts(ProtoMeaning meaning, const Value *parts, Value *value, Error *err);
Status proto_time_to_parts(ProtoMeaning meaning, Value value, Value *parts, Error *err);

/* The number borrows from the parts or the arena, and its scale is not negative. */
Status proto_decimal_from_parts(const Value *parts, Arena *scratch, Decimal *number, Error *err);

typedef struct ProtoDigits {
    uint64_t big_endian;
} ProtoDigits;

/* The parts borrow from the number or from `room`. `work` is left as it was. */
void proto_decimal_to_parts(Decimal number, ProtoDigits *room, Buffer *work, Value *parts);
