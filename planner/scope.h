/* scope.h: what the names in a query mean at one step of its plan.
 *
 * Ownership: a scope lives in the planning arena, borrows from the syntax tree, and is of no use
 * once the plan is made. */
#pragma once

#include "planner/source.h"
#include "planner/typing.h"

/* Whether the row still holds a column, and if not, why. */
typedef enum ScopeAccess {
    SCOPE_READABLE,
    SCOPE_NOT_GROUPED,
    SCOPE_NOT_AGGREGATED, /* The same, in a query with no GROUP BY. */
    SCOPE_NOT_IN_VIEW,
} ScopeAccess;

/* The qualifier of the key that a join makes up when no source's column can stand for it. */
#define SCOPE_SYNTHETIC ""

typedef struct ScopeColumn {
    const char *qualifier; /* Its source's alias, or else its name. */
    Column column;         /* As its source has it. */
    ScopeAccess access;
    size_t index; /* In the row. */
} ScopeColumn;

/* An expression that an earlier step has computed: a grouping, an aggregate, a table function. */
typedef struct ScopeResult {
    const AstExpr *written;
    const Expr *column;
} ScopeResult;

typedef struct Scope {
    Arena *arena;
    const FunctionTable *functions;
    VECTOR(const char *) qualifiers; /* One for each source, leftmost first. */
    VECTOR(ScopeColumn) columns;     /* Source by source. */
    VECTOR(ScopeResult) results;
    NameIndex column_index;
    HashIndex result_index;
} Scope;

/* These keep the indexes true. */
void scope_add_column(Scope *scope, ScopeColumn column);
void scope_remove_column(Scope *scope, size_t position);
void scope_add_result(Scope *scope, const AstExpr *written, const Expr *column);

bool scope_has_qualifier(const Scope *scope, const char *qualifier);
Status scope_check_qualifier(const Scope *scope, AstName qualifier, Error *err);

/* The column that an AST_COLUMN names, or NULL if there is none or several. */
const ScopeColumn *scope_find(const Scope *scope, const AstExpr *reference);

/* How many sources have a column of this name. */
size_t scope_count_sources_with(const Scope *scope, const char *name);

/* An AST_COLUMN for the column, qualified only if there are several sources. */
const AstExpr *scope_reference(const Scope *scope, const ScopeColumn *column, Span span);

/* One that keeps its meaning when other sources join the scope. */
const AstExpr *scope_qualified_reference(const Scope *scope, const ScopeColumn *column);

/* As ast_expr_equal, but two references to one column are the same however they are qualified. */
bool scope_same_expr(const Scope *scope, const AstExpr *a, const AstExpr *b);
bool scope_list_contains(const Scope *scope, AstExprList list, const AstExpr *expr);

/* Checks expressions against the row. `clause` says where they stand, for messages. */
Typer scope_typer(const Scope *scope, const char *clause);

/* The outermost calls of functions of this kind, each listed once. An expression may be NULL. */
AstExprList scope_calls_in(const Scope *scope, AstExprList expressions, FunctionKind kind);

/* The same, for the select list and then, for aggregates, HAVING and ORDER BY. */
AstExprList scope_selected_calls(const Scope *scope, const AstSelect *select, FunctionKind kind);

/* Chooses each call's overload. */
Status scope_bind_calls(const Scope *scope, AstExprList calls, const BoundCall **bound, Error *err);
