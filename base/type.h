/* type.h: SQL's types. A Type is immutable, and lives in static memory or in an arena. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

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
};

/* For the kinds that take no parameters. */
const Type *type_simple(TypeKind kind);

/* These borrow the types and fields that they are given. */
const Type *type_decimal(Arena *arena, int precision, int scale);
const Type *type_array(Arena *arena, const Type *element);
const Type *type_map(Arena *arena, const Type *key, const Type *value);
const Type *type_struct(Arena *arena, const TypeField *fields, size_t field_count);

const Type *type_copy(Arena *arena, const Type *type);
bool type_equal(const Type *a, const Type *b);

/* "INTEGER", "DECIMAL", "ARRAY". */
const char *type_kind_name(TypeKind kind);

/* As ksqlDB prints it: "DECIMAL(6, 2)", "STRUCT<`A` ARRAY<STRING>>". It parses back. */
void type_print(Buffer *out, const Type *type);
const char *type_text(Arena *arena, const Type *type);

/* A column's, field's or source's name in backticks. */
void name_print_quoted(Buffer *out, const char *name);
