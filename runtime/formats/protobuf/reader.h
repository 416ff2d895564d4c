/* reader.h: the tables that decoder_compile.c builds and decoder.c follows. */
#pragma once

#include "runtime/formats/field.h"
#include "runtime/formats/protobuf/binding.h"
#include "runtime/formats/protobuf/decoder.h"

/* The commonest lone fields are read without a call. */
typedef enum ShortCut {
    SHORT_CUT_NONE,
    SHORT_CUT_VARINT,
    SHORT_CUT_ZIGZAG,
    SHORT_CUT_BOOLEAN,
    SHORT_CUT_DOUBLE,
    SHORT_CUT_STRING,
    SHORT_CUT_BYTES,
} ShortCut;

typedef enum Collection {
    COLLECT_LAST,     /* Each value replaces the one before. */
    COLLECT_DEFERRED, /* A lone message or a oneof, which later bytes may add to or replace. */
    COLLECT_ARRAY,
    COLLECT_MAP,
} Collection;

typedef struct FieldReader {
    uint32_t tag;
    ShortCut short_cut;
    FieldRange range; /* What both the field's type and the SQL type can hold. */
    ProtoBinding binding;
    Collection collection;
    size_t deferral;     /* Its place among the message's deferrals. */
    const Type *element; /* The type of one value on the wire. For a MAP, the MAP. */
    const MessageReader *message;
} FieldReader;

/* What has been seen so far of a deferred field. */
typedef struct Deferral {
    const FieldReader *reader; /* NULL if nothing. */
    WireValue value;
    size_t capacity; /* Of value.bytes, once they are a copy in scratch. */
} Deferral;

struct MessageReader {
    const FieldReader **by_number; /* For the low numbers. NULL for a field that is skipped. */
    size_t by_number_count;
    VECTOR(const FieldReader *) high_numbered; /* Sorted. */
    Value *defaults;
    size_t slot_count;
    VECTOR(Deferral) deferrals;           /* As they start. */
    VECTOR(const FieldReader *) finished; /* Maps and required fields, which need a last look. */
};

/* Any value that is not a message. */
Status proto_convert_scalar(const FieldReader *reader, WireValue wire, Arena *scratch, Value *value,
                            Error *err);

/* Whether that can ever succeed. */
bool proto_scalar_converts(ProtoType from, TypeKind to);
