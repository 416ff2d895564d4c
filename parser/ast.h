/* ast.h: the syntax tree of a statement. It says what was written; the planner says what it means.
 *
 * Unquoted names are in upper case, and quoted ones as written. All text is valid UTF-8 with no NUL
 * inside. No tree is deeper than AST_MAX_DEPTH, so it may be walked by recursion. An optional part
 * that was left out is zeroed. A list has `items` and `count`.
 *
 * Ownership: a tree lives in the arena that it was parsed into, and borrows nothing else.
 * Threading: it is immutable, so any thread may read it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/type.h"
#include "base/vector.h"

enum {
    AST_MAX_DEPTH = 2000,
    /* Once a chain of AND or of OR is this deep, its top node takes each further operand. */
    AST_MAX_CHAIN_DEPTH = 100,
    AST_MAX_NESTING = 32, /* Of subqueries and of calls in FROM. */
};

typedef struct AstName {
    const char *text; /* NULL if the name was left out. */
    Span span;
} AstName;

typedef VECTOR(AstName) AstNameList;

/* Types */

typedef struct AstType AstType;

typedef struct AstTypeField {
    AstName name;
    const AstType *type;
} AstTypeField;

typedef VECTOR(AstTypeField) AstTypeFieldList;

/* The parser resolves spellings (VARCHAR, INTEGER), writes custom types out, and refuses unknown
 * ones. It does not check precision, scale, a map's key type or repeated fields. */
struct AstType {
    TypeKind kind; /* Never TYPE_NULL. */
    Span span;
    int depth;               /* 1 for a type with none inside it. */
    int precision;           /* DECIMAL */
    int scale;               /* DECIMAL */
    const AstType *key;      /* MAP */
    const AstType *element;  /* An ARRAY's element, or a MAP's value. */
    AstTypeFieldList fields; /* STRUCT; may be empty. */
};

/* Expressions */

typedef struct AstExpr AstExpr;
typedef VECTOR(const AstExpr *) AstExprList;

/* Every subexpression is in `operands`, in the order written, so one loop walks any kind. A minus
 * sign before a number is part of the literal. */
typedef enum AstExprKind {
    AST_NULL,
    AST_BOOLEAN, /* `integer`, 0 or 1 */
    AST_INTEGER, /* `integer` */
    AST_DECIMAL, /* `text`, with a point and no exponent: "-1.50", ".5", "1." */
    AST_DOUBLE,  /* `real`, finite, and `text` with its exponent: "1.5E3" */
    AST_STRING,  /* `text`, without its quotes */
    AST_COLUMN,  /* `qualifier`.`name`. A call's time unit, such as DAYS, arrives as one too. */

    AST_NEGATE, /* -a */
    AST_PLUS,   /* +a */
    AST_NOT,    /* NOT a */

    AST_ADD,
    AST_SUBTRACT,
    AST_MULTIPLY,
    AST_DIVIDE,
    AST_MODULO,
    AST_CONCAT, /* a || b */
    AST_EQUAL,
    AST_NOT_EQUAL,
    AST_LESS,
    AST_LESS_EQUAL,
    AST_GREATER,
    AST_GREATER_EQUAL,
    AST_AND, /* These two may have more than two operands. */
    AST_OR,

    /* These five have `negated`. */
    AST_IS_NULL,     /* a IS [NOT] NULL */
    AST_IS_DISTINCT, /* a IS [NOT] DISTINCT FROM b */
    AST_BETWEEN,     /* a [NOT] BETWEEN b AND c */
    AST_IN,          /* a [NOT] IN (b, ...) */
    AST_LIKE,        /* a [NOT] LIKE b [ESCAPE `text`]; `text` is NULL without ESCAPE. */

    AST_SEARCHED_CASE, /* when, then, when, then, ... and the ELSE result if `has_else` */
    AST_SIMPLE_CASE,   /* The subject, and then as AST_SEARCHED_CASE. */
    AST_CAST,          /* CAST(a AS `type`) */
    AST_CALL,          /* `name`([`distinct`] a, ...); with `star` and no operands for `name`(*) */
    AST_SUBSCRIPT,     /* a[b] */
    AST_FIELD,         /* a->`name` */
    AST_ARRAY,         /* ARRAY[a, ...]; may be empty, as may the next two. */
    AST_MAP,           /* key, value, key, value, ... */
    AST_STRUCT,        /* STRUCT(f := a, ...), with a name in `field_names` for each operand */
    AST_LAMBDA,        /* (`field_names`) => a; only as an operand of AST_CALL */
} AstExprKind;

struct AstExpr {
    AstExprKind kind;
    Span span; /* The whole expression. */
    int depth; /* 1 for a leaf. */
    AstExprList operands;
    AstName qualifier;
    AstName name;
    AstNameList field_names;
    const AstType *type;
    const char *text;
    int64_t integer;
    double real;
    bool negated;
    bool has_else;
    bool star;
    bool distinct;
};

/* Queries */

/* "10 SECONDS". Never negative. */
typedef struct AstDuration {
    bool present;
    int64_t ms;
    Span span;
} AstDuration;

typedef enum AstItemKind {
    AST_ITEM_EXPRESSION,  /* `expr` [AS `alias`] */
    AST_ITEM_ALL_COLUMNS, /* [`qualifier`.]* */
    AST_ITEM_ALL_FIELDS,  /* `expr`->* */
} AstItemKind;

typedef struct AstSelectItem {
    AstItemKind kind;
    Span span;
    const AstExpr *expr;
    AstName alias;
    AstName qualifier;
} AstSelectItem;

typedef VECTOR(AstSelectItem) AstSelectItemList;

typedef struct AstSelect AstSelect;
typedef struct AstRelation AstRelation;

typedef enum AstRelationKind {
    AST_RELATION_NAME,     /* `name`: a stream, a table, or a query that WITH has named. */
    AST_RELATION_SUBQUERY, /* (`select`) */
    AST_RELATION_CALL,     /* `name`(`input`, `arguments`): CHANGES, or a plug-in's processor. */
} AstRelationKind;

struct AstRelation {
    AstRelationKind kind;
    Span span; /* Without the alias. */
    AstName name;
    AstName alias;
    const AstSelect *select;
    const AstRelation *input; /* It has no alias. */
    AstExprList arguments;
};

typedef enum AstJoinKind {
    AST_JOIN_INNER,
    AST_JOIN_LEFT,
    AST_JOIN_RIGHT,
    AST_JOIN_FULL,
} AstJoinKind;

/* WITHIN (before, after) [GRACE PERIOD grace]. A single duration sets both bounds. */
typedef struct AstWithin {
    bool present;
    Span span;
    AstDuration before;
    AstDuration after;
    AstDuration grace;
} AstWithin;

typedef struct AstJoin {
    AstJoinKind kind;
    Span span;
    AstRelation right;
    AstWithin within;
    const AstExpr *condition;
} AstJoin;

typedef VECTOR(AstJoin) AstJoinList;

typedef enum AstWindowKind {
    AST_WINDOW_NONE,
    AST_WINDOW_TUMBLING,
    AST_WINDOW_HOPPING,
    AST_WINDOW_SESSION,
    AST_WINDOW_SLIDING,
} AstWindowKind;

typedef struct AstWindow {
    AstWindowKind kind;
    Span span;
    AstDuration size;    /* A session's gap. */
    AstDuration advance; /* HOPPING */
    AstDuration retention;
    AstDuration grace;
    AstDuration idle_timeout;
} AstWindow;

typedef enum AstEmit {
    AST_EMIT_NONE,
    AST_EMIT_CHANGES,
    AST_EMIT_FINAL,
} AstEmit;

typedef struct AstLimit {
    bool present;
    int64_t rows; /* Never negative. */
    Span span;
} AstLimit;

typedef enum AstNulls {
    AST_NULLS_DEFAULT,
    AST_NULLS_FIRST,
    AST_NULLS_LAST,
} AstNulls;

/* One entry of ORDER BY. */
typedef struct AstOrder {
    const AstExpr *expr;
    bool descending;
    AstNulls nulls;
} AstOrder;

typedef VECTOR(AstOrder) AstOrderList;

/* `name` AS (`select`), after WITH. The parser does not look for repeats. */
typedef struct AstNamedSelect {
    AstName name;
    const AstSelect *select;
} AstNamedSelect;

typedef VECTOR(AstNamedSelect) AstNamedSelectList;
typedef VECTOR(const AstSelect *) AstSelectList;

/* A query, which is also the first of its branches if it has a UNION ALL. */
struct AstSelect {
    Span span;

    /* Of this branch. */
    AstExprList distinct_on;
    AstSelectItemList items;
    AstRelation from;
    AstJoinList joins;           /* Each joins all that comes before it. */
    AstDuration distinct_within; /* The parser takes it without DISTINCT ON, and the reverse. */
    AstWindow window;
    const AstExpr *where;
    AstExprList group_by;
    AstExprList partition_by;
    const AstExpr *having;

    /* Of the whole query, so they are zeroed in the further branches. */
    AstNamedSelectList with;
    AstSelectList union_all; /* The further branches. */
    AstOrderList order_by;
    AstEmit emit;
    Span emit_span;
    AstLimit limit;
};

/* Statements */

typedef enum AstColumnRole {
    AST_COLUMN_VALUE,
    AST_COLUMN_KEY,
    AST_COLUMN_PRIMARY_KEY,
    AST_COLUMN_HEADERS, /* HEADERS */
    AST_COLUMN_HEADER,  /* HEADER('`header_key`') */
} AstColumnRole;

typedef struct AstColumn {
    Span span;
    AstName name;
    const AstType *type;
    AstColumnRole role;
    const char *header_key;
} AstColumn;

typedef VECTOR(AstColumn) AstColumnList;

/* One entry of WITH (...). The parser does not look for repeats. */
typedef struct AstProperty {
    AstName name; /* As written if it is a string: 'retention.ms'. */
    bool name_is_string;
    const AstExpr *value; /* A literal: AST_NULL to AST_STRING. */
} AstProperty;

typedef VECTOR(AstProperty) AstPropertyList;

/* One (...) of VALUES. */
typedef struct AstRow {
    Span span;
    AstExprList values;
} AstRow;

typedef VECTOR(AstRow) AstRowList;

typedef enum AstSourceKind {
    AST_STREAM,
    AST_TABLE,
} AstSourceKind;

/* Each kind lists the members of AstStatement that it uses. */
typedef enum AstStatementKind {
    /* source_kind, or_replace, read_only, global, if_not_exists, name, columns, properties */
    AST_CREATE_SOURCE,
    AST_CREATE_AS_SELECT, /* source_kind, or_replace, if_not_exists, name, properties, select */
    AST_CREATE_TYPE,      /* if_not_exists, name, type */
    AST_CREATE_TOPIC,     /* if_not_exists, name (in the case written), properties */
    /* or_replace, if_not_exists, name, columns (the parameters), type (the result's), expr */
    AST_CREATE_FUNCTION,
    AST_ALTER_TOPIC,   /* name (in the case written), properties */
    AST_ALTER_SOURCE,  /* source_kind, name, columns (those to add) */
    AST_SELECT,        /* select */
    AST_PRINT,         /* name (in the case written), from_beginning, interval, limit */
    AST_INSERT_VALUES, /* name, column_names (may be empty), rows */
    AST_INSERT_SELECT, /* name, properties, select */
    AST_DELETE,        /* name, expr (the WHERE, which may be left out) */
    AST_DROP_TOPIC,    /* if_exists, name (in the case written), cascade */
    AST_DROP_FUNCTION, /* if_exists, name */
    AST_DROP_TYPE,     /* if_exists, name */
    AST_DROP_SOURCE,   /* source_kind, if_exists, name, delete_topic */
    AST_TERMINATE,     /* name: the query's id, or left out for ALL */
    AST_PAUSE,         /* name: the same */
    AST_RESUME,        /* name: the same */
    AST_DEFINE,        /* name (in the case written), value */
    AST_UNDEFINE,      /* name (in the case written) */
    AST_FLUSH,         /* timeout */
    AST_SET,           /* name (in the case written), value */
    AST_UNSET,         /* name (in the case written) */

    AST_SHOW_SOURCES, /* source_kind, extended */
    AST_SHOW_QUERIES, /* extended */
    AST_SHOW_TOPICS,  /* all, extended */
    AST_SHOW_FUNCTIONS,
    AST_SHOW_PROPERTIES,
    AST_SHOW_TYPES,
    AST_SHOW_VARIABLES,
    AST_SHOW_CONSUMER_GROUPS,
    AST_SHOW_LAG,            /* name: the query's id, or left out for all */
    AST_SHOW_DEAD_LETTERS,   /* name, limit */
    AST_REPLAY_DEAD_LETTERS, /* name; value is the topic after FROM, or NULL */
    AST_DESCRIBE_SOURCE,     /* name, extended */
    AST_DESCRIBE_SOURCES,    /* source_kind, extended */
    AST_DESCRIBE_TOPIC,      /* name (in the case written) */
    AST_DESCRIBE_FUNCTION,   /* name */
    AST_EXPLAIN_QUERY,       /* name: the query's id */
    AST_EXPLAIN_STATEMENT,   /* explained: a statement that has a `select` */
    AST_ASSERT_TOPIC,        /* negated, name (in the case written), properties, timeout */
    AST_ASSERT_SCHEMA, /* negated, name (the subject, in the case written), schema_id, timeout */

    AST_ASSERT_VALUES,      /* name, column_names, rows (exactly one) */
    AST_ASSERT_NULL_VALUES, /* name, column_names, rows (exactly one, of the key) */
    AST_ASSERT_SOURCE,      /* source_kind, name, columns, properties */
    AST_ASSERT_QUERY,       /* select, rows (none if there is no VALUES) */
} AstStatementKind;

typedef struct AstStatement AstStatement;

struct AstStatement {
    AstStatementKind kind;
    Span span;
    const char *text; /* As written, from its first word through its semicolon. */
    AstSourceKind source_kind;
    AstName name;
    AstColumnList columns;
    AstPropertyList properties;
    const AstSelect *select;
    AstNameList column_names;
    AstRowList rows;
    const AstStatement *explained;
    const AstType *type;
    const AstExpr *expr;
    const char *value;
    AstLimit limit;
    AstDuration timeout;
    int64_t interval;  /* 0 if it was left out. */
    int32_t schema_id; /* 0 if it was left out. */
    bool negated;      /* NOT EXISTS */
    bool from_beginning;
    bool or_replace;
    bool read_only; /* CREATE SOURCE */
    bool global;    /* CREATE GLOBAL TABLE */
    bool cascade;
    bool if_not_exists;
    bool if_exists;
    bool delete_topic;
    bool extended;
    bool all;
};

/* The same shape, names and literals, wherever and however they were written. A qualified column
 * differs from an unqualified one. */
bool ast_expr_equal(const AstExpr *a, const AstExpr *b);

/* The same for two expressions that are equal but for their columns' qualifiers. */
uint64_t ast_expr_hash(const AstExpr *expr);
