/* type.h: SQL's types. A Type is immutable, and lives in static memory or in an arena. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/hash_index.h"

enum {
    TYPE_MAX_DEPTH = 500 /* The planner refuses a deeper type, so one may be walked by recursion. */
};

typedef enum TypeKind {
    TYPE_NULL, /* Of the bare NULL literal; never a column's type. */
    TYPE_BOOLEAN,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_BYTES,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
} TypeKind;

typedef struct Type Type;

typedef struct TypeField {
    const char *name;
    const Type *type;
} TypeField;

struct Type {
    TypeKind kind;
    int precision;           /* DECIMAL */
    int scale;               /* DECIMAL */
    const Type *key;         /* MAP */
    const Type *element;     /* An ARRAY's element, or a MAP's value. */
    const TypeField *fields; /* STRUCT */
    size_t field_count;

    /* The constructors work these out. One type may hold another many times over, so a walk can be
     * far longer than the text that made the type. */
    uint32_t parts_inside; /* The types at all levels below this one, up to UINT32_MAX. */
    int levels_inside;
    const NameIndex *field_index; /* NULL if the fields are few. */
};

/* For the kinds that take no parameters. */
const Type *type_simple(TypeKind kind);

/* These borrow the types and fields that they are given, which must be complete. */
const Type *type_decimal(Arena *arena, int precision, int scale);
const Type *type_array(Arena *arena, const Type *element);
const Type *type_map(Arena *arena, const Type *key, const Type *value);
const Type *type_struct(Arena *arena, const TypeField *fields, size_t field_count);

/* The index of a STRUCT's field with exactly this name, or -1. */
int type_find_field(const Type *type, const char *name);

const Type *type_copy(Arena *arena, const Type *type);
bool type_equal(const Type *a, const Type *b);

/* "INTEGER", "DECIMAL", "ARRAY". */
const char *type_kind_name(TypeKind kind);

/* As ksqlDB prints it: "DECIMAL(6, 2)", "STRUCT<`A` ARRAY<STRING>>". It parses back. */
void type_print(Buffer *out, const Type *type);
const char *type_text(Arena *arena, const Type *type);

/* A column's, field's or source's name in backticks. */
void name_print_quoted(Buffer *out, const char *name);
