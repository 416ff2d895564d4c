/* schema.h: an Avro schema as a graph of nodes. A named type is one node however often it is used,
 * so the graph may have cycles and may be far smaller than the tree that it stands for. Whatever
 * walks it bounds its depth and its work.
 *
 * Ownership: nodes live in the arena that they were parsed into, and never change afterwards. */
#pragma once

#include "base/error.h"
#include "base/type.h"

enum {
    AVRO_DEPTH_MAX = 200, /* Of values inside each other. */
    AVRO_UUID_BYTES = 16,
    AVRO_FIXED_MAX_BYTES = 1 << 24,
};

typedef enum AvroKind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_FIXED,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} AvroKind;

/* A logical type that counts days or fractions of a second. */
typedef struct AvroTime {
    const char *name;
    AvroKind kind;
    TypeKind meaning; /* DATE, TIME or TIMESTAMP */
    int64_t ticks;    /* How many of its units make one of the SQL type's. */
    /* Kafka Connect's name for it. ksqlDB infers a plain number for those that have none. */
    const char *connect_name;
} AvroTime;

typedef struct AvroNames {
    const char **items;
    size_t count;
} AvroNames;

typedef struct AvroNode AvroNode;

/* A record's field, or a union's branch under the name that Kafka Connect gives it. */
typedef struct AvroField {
    const char *name;
    const AvroNode *node;
    AvroNames aliases;
    const char *default_json; /* NULL if there is no default. */
} AvroField;

struct AvroNode {
    AvroKind kind;
    bool is_empty;           /* Its values take no bytes. */
    const char *full_name;   /* RECORD, ENUM and FIXED */
    AvroNames aliases;       /* Full names. */
    const AvroField *fields; /* RECORD and UNION */
    size_t field_count;
    NameIndex field_names;   /* RECORD */
    bool is_map_entry;       /* A RECORD marked as an entry of one of Kafka Connect's maps. */
    const AvroNode *element; /* ARRAY and MAP */
    const Bytes *symbols;    /* ENUM */
    size_t symbol_count;
    bool has_default_symbol;
    size_t size;          /* FIXED */
    const Type *decimal;  /* BYTES and FIXED with that logical type; else NULL. */
    const AvroTime *time; /* INT and LONG with such a logical type; else NULL. */
    bool is_uuid;         /* STRING and FIXED */
};

/* "long", "record" or "union". */
const char *avro_kind_name(AvroKind kind);

/* For messages: the logical type, else the kind. */
const char *avro_node_name(const AvroNode *node);

/* What follows the last dot. */
const char *avro_short_name(const char *full_name);

/* The full name that `name` stands for inside `namespace`, which may be empty. */
const char *avro_qualify(const char *name, const char *namespace, Arena *arena);
const char *avro_namespace_of(const char *full_name, Arena *arena);

bool avro_name_is_valid(Bytes name);

/* Ends with a row that has no name. */
extern const AvroTime avro_times[];

/* The one that Kafka Connect writes for DATE, TIME or TIMESTAMP. */
const AvroTime *avro_time_for(TypeKind kind);

/* The SQL type that holds a value of the node as it is written, so a time is a plain number. NULL
 * for null, a record, an array, a map or a union. */
const Type *avro_scalar_type(const AvroNode *node);

/* The index of a union's null branch. -1 if it has none, or the node is no union. */
int avro_null_branch(const AvroNode *node);

/* The other branch of a union of null and one type; any other node is returned as it is. */
const AvroNode *avro_without_null(const AvroNode *node);

/* Whether the node is an array of records of a "key" and a "value". Kafka Connect writes a map so
 * unless its keys are strings that cannot be null, and ksqlDB writes every map so. */
bool avro_is_entry_array(const AvroNode *node);

/* Whether the node is a map, or an array of entries that is marked as one. */
bool avro_is_map(const AvroNode *node);

/* The node of a map's keys, or of the "key" in an array of entries; likewise for its values. */
const AvroNode *avro_map_key(const AvroNode *node);
const AvroNode *avro_map_value(const AvroNode *node);

/* The index of a symbol, or -1. */
int avro_find_symbol(const AvroNode *node, Bytes symbol);

/* Pairs the fields of a record, or the branches of a union, with those of a STRUCT: by the exact
 * name, else in any letter case, else by an alias. Returns an index into the STRUCT's fields, or
 * -1, for each of the node's. */
int *avro_match_fields(const AvroNode *node, const Type *type, Arena *arena);

/* The name of the field for a column: as in ksqlDB, dots and hyphens become underscores. */
const char *avro_field_name(const char *column_name, Arena *arena);

/* Whether a column's or a member's name gives the field's, in any letter case. */
bool avro_names_are_alike(const char *given, const char *field_name);
