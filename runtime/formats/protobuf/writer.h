/* writer.h: the tables that encoder_compile.c builds and encoder.c follows. */
#pragma once

#include "runtime/formats/protobuf/binding.h"
#include "runtime/formats/protobuf/encoder.h"

/* How one value is written. The first three can neither fail nor need converting. */
typedef enum Writing {
    WRITE_VARINT,
    WRITE_DOUBLE,
    WRITE_BYTES,
    WRITE_CONVERTED,
    WRITE_STRUCT,
    WRITE_PARTS, /* A wrapper, or a MAP's entry. */
    WRITE_TIME,
    WRITE_DECIMAL,
} Writing;

typedef struct FieldWriter {
    Writing writing;
    bool is_simple; /* One of the first three, not repeated, in no oneof, and left out if NULL. */
    bool writes_default; /* Unless NULL, a value is written even if it is the type's default. */
    bool fills_null;     /* NULL is written as the field's default. */
    uint32_t tag;
    ProtoBinding binding;
    const Type *element;      /* The type of one value on the wire. For a MAP, the MAP. */
    const Type *decimal_type; /* What the field declares, if that has another scale. */
    const MessageWriter *message;
} FieldWriter;

struct MessageWriter {
    FieldWriter *fields; /* In order of number. */
    size_t field_count;
};
