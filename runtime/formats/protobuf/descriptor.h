/* descriptor.h: a Protobuf schema in memory. A parser fills in what a file says, and link.h fills
 * in the rest for the messages that a record can hold, after which nothing changes.
 *
 * Ownership: all of it lives in one arena. Threading: once linked, any thread may read it. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "runtime/formats/protobuf/wire.h"

enum {
    PROTO_NAME_MAX_BYTES = 1024,
    PROTO_DECLARATION_DEPTH_MAX = 100,
};

/* The messages that ksqlDB generates have this name and a number. */
#define PROTO_GENERATED_NAME "ConnectDefault"

/* Numbered as in FieldDescriptorProto. */
typedef enum ProtoType {
    PROTO_NAMED, /* Until linked: a message or an enum. */
    PROTO_DOUBLE,
    PROTO_FLOAT,
    PROTO_INT64,
    PROTO_UINT64,
    PROTO_INT32,
    PROTO_FIXED64,
    PROTO_FIXED32,
    PROTO_BOOL,
    PROTO_STRING,
    PROTO_GROUP,
    PROTO_MESSAGE,
    PROTO_BYTES,
    PROTO_UINT32,
    PROTO_ENUM,
    PROTO_SFIXED32,
    PROTO_SFIXED64,
    PROTO_SINT32,
    PROTO_SINT64,
    PROTO_TYPE_COUNT,
} ProtoType;

typedef struct ProtoTypeInfo {
    const char *keyword; /* NULL unless it is a scalar. */
    WireType wire_type;
    bool is_integer;
    bool is_zigzag;
    int64_t minimum;
    uint64_t maximum;
} ProtoTypeInfo;

extern const ProtoTypeInfo proto_types[PROTO_TYPE_COUNT];

/* Likewise. */
typedef enum ProtoLabel {
    PROTO_UNLABELLED,
    PROTO_OPTIONAL,
    PROTO_REQUIRED,
    PROTO_REPEATED,
} ProtoLabel;

/* The messages that stand for one SQL value. Their fields are numbered from 1, in order. */
typedef enum ProtoMeaning {
    PROTO_PLAIN,
    PROTO_WRAPPER,
    PROTO_TIMESTAMP,
    PROTO_DATE,
    PROTO_TIME_OF_DAY,
    PROTO_DECIMAL,
} ProtoMeaning;

typedef struct ProtoConstant {
    Bytes name;
    int32_t number;
} ProtoConstant;

typedef struct ProtoEnum {
    const char *name;
    VECTOR(ProtoConstant) constants; /* At least one, once linked. */
    Span span;

    /* Linked. */
    const char *full_name;
    size_t run_length; /* So many of the first constants count up by one. */
} ProtoEnum;

typedef struct ProtoMessage ProtoMessage;

typedef struct ProtoOneof {
    const char *name;
    size_t index; /* Linked. */
    size_t field_count;
} ProtoOneof;

typedef struct ProtoField {
    const char *name;
    uint32_t number;
    ProtoLabel label;
    ProtoType type;
    const char *type_name; /* As written, unless it is a scalar. */
    ProtoOneof *oneof;
    bool is_packed;     /* Linking clears it where it cannot apply. */
    Bytes default_text; /* Without quotes or escapes; may be absent. */
    Bytes precision;    /* The parameters of confluent.field_meta; may be absent. */
    Bytes scale;
    Span span;

    /* Linked. */
    const ProtoMessage *message;
    const ProtoEnum *enumeration;
    WireValue default_value;
} ProtoField;

/* What a file or a message declares. */
typedef struct ProtoScope {
    VECTOR(ProtoMessage *) messages;
    VECTOR(ProtoEnum *) enums;
} ProtoScope;

struct ProtoMessage {
    const char *name;
    VECTOR(ProtoField) fields;
    VECTOR(ProtoOneof *) oneofs;
    ProtoScope scope;
    bool is_map_entry;
    bool is_implied; /* By `map<,>` in a text. Such a message has no index. */
    Span span;

    /* Linked. */
    const char *full_name;
    const ProtoMessage *parent;
    size_t id;    /* Counts through the schema and its imports. */
    size_t index; /* In its scope, as a record's message indexes count. */
    ProtoMeaning meaning;
};

typedef struct ProtoFile {
    const char *package; /* May be empty. */
    bool is_proto3;
    VECTOR(const char *) imports;
    ProtoScope scope;
} ProtoFile;

typedef struct ProtoSchema {
    const ProtoFile *file;
    VECTOR(ProtoMessage *) messages; /* By id. The file's own come first, then its imports'. */
    size_t own_message_count;
} ProtoSchema;

/* A failure at a place in a .proto text, or at none if the line is 0. */
#define proto_error(err, span, ...) (proto_fill_error(err, span, __VA_ARGS__), STATUS_ERROR)
void proto_fill_error(Error *err, Span span, const char *format, ...) PRINTF_LIKE(3, 4);

bool proto_is_identifier(Bytes name);
/* Identifiers with dots between them. */
bool proto_is_dotted_name(Bytes name);

/* Notes one of confluent.field_meta's parameters, if it is one that matters. */
void proto_field_set_parameter(ProtoField *field, Bytes key, Bytes value);

/* A scalar's keyword, or the full name of a linked field's message or enum. */
const char *proto_field_type_name(const ProtoField *field);

static inline WireType proto_field_wire_type(const ProtoField *field)
{
    return proto_types[field->type].wire_type;
}

static inline bool proto_field_can_pack(const ProtoField *field)
{
    WireType type = proto_field_wire_type(field);
    return field->label == PROTO_REPEATED && type != WIRE_SIZED && type != WIRE_GROUP;
}

/* Whether a field that is not repeated can be told to be absent, and not just at its default. */
static inline bool proto_field_has_presence(const ProtoField *field)
{
    return field->label != PROTO_UNLABELLED || field->oneof != NULL || field->message != NULL;
}

/* Whether the field repeats a message of a `key` and a `value`, which are its fields in that order.
 * That is what `map<,>` stands for, and how ksqlDB writes a MAP. */
bool proto_field_has_entries(const ProtoField *field);

/* NULL if there is none. Of several names for a number, the first counts. */
const ProtoConstant *proto_constant_by_number(const ProtoEnum *enumeration, int64_t number);
const ProtoConstant *proto_constant_by_name(const ProtoEnum *enumeration, Bytes name);

/* What Confluent's readers call a number that the enum lacks, given the enum's name. The number
 * follows. */
#define PROTO_UNKNOWN_CONSTANT "UNKNOWN_ENUM_VALUE_%s_"

/* One of the file's own messages, named with or without the package. NULL picks the first. */
Status proto_find_message(const ProtoSchema *schema, const char *name, const ProtoMessage **message,
                          Error *err);
