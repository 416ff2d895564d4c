/* Expands stars and names columns, both as ksqlDB does it, since other queries and other programs
 * rely on the names and their order. */
#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/limits.h"
#include "planner/refusal.h"

typedef struct Expansion {
    const Relation *relation;
    const AstSelect *select;
    const Scope *scope;
    Arena *arena;
    bool joined;
    AstSelectItemList items;
    NameIndex invented_names;
    NameIndex field_names;          /* Those that a column was named after. */
    VECTOR(unsigned) last_suffixes; /* For each of those. */
    unsigned next_anonymous;
} Expansion;

static void add_item(Expansion *expansion, const AstExpr *expr, const char *name, Span span)
{
    VECTOR_PUSH_IN(expansion->arena, &expansion->items,
                   (AstSelectItem){
                       .kind = AST_ITEM_EXPRESSION,
                       .span = span,
                       .expr = expr,
                       .alias = {name, span},
                   });
}

static const char *prefixed_name(const Expansion *expansion, const ScopeColumn *column)
{
    return arena_format(expansion->arena, "%s_%s", column->qualifier, column->column.name);
}

static bool is_taken(const Expansion *expansion, const char *name)
{
    return name_index_find(&expansion->invented_names, name) >= 0 ||
           scope_count_sources_with(expansion->scope, name) > 0;
}

/* Where the search for a free suffix to this name left off. */
static unsigned *last_suffix(Expansion *expansion, const char *name)
{
    if (name_index_add_new(expansion->arena, &expansion->field_names, name))
        VECTOR_PUSH_IN(expansion->arena, &expansion->last_suffixes, 0);
    return &expansion->last_suffixes.items[name_index_find(&expansion->field_names, name)];
}

static const char *invent_name(Expansion *expansion, const AstExpr *expr)
{
    Arena *arena = expansion->arena;
    if (expr->kind == AST_COLUMN) {
        const ScopeColumn *column = scope_find(expansion->scope, expr);
        bool shared = scope_count_sources_with(expansion->scope, expr->name.text) > 1;
        return column != NULL && shared ? prefixed_name(expansion, column) : expr->name.text;
    }
    const char *name;
    if (expr->kind == AST_FIELD) {
        name = expr->name.text;
        for (unsigned *suffix = last_suffix(expansion, name); is_taken(expansion, name);)
            name = arena_format(arena, "%s_%u", expr->name.text, ++*suffix);
    } else {
        do {
            name = arena_format(arena, "KSQL_COL_%u", expansion->next_anonymous++);
        } while (is_taken(expansion, name));
    }
    name_index_add(arena, &expansion->invented_names, name);
    return name;
}

/* The groups in which a star lists one source's columns. */
typedef enum StarPart {
    STAR_KEYS,
    STAR_WINDOW_BOUNDS,
    STAR_VALUES,
    STAR_RECORD_POSITION, /* ROWTIME, ROWPARTITION and ROWOFFSET */
    STAR_UNLISTED,        /* ROWTOPIC, which ksqlDB does not have. */
} StarPart;

static StarPart star_part(Column column)
{
    if (column_is_topic(column))
        return STAR_UNLISTED;
    PseudoColumn pseudo;
    if (column.role == COLUMN_PSEUDO && pseudo_column_find(column.name, &pseudo))
        return pseudo >= PSEUDO_WINDOWSTART ? STAR_WINDOW_BOUNDS : STAR_RECORD_POSITION;
    return column.role == COLUMN_KEY ? STAR_KEYS : STAR_VALUES;
}

static void add_column(Expansion *expansion, const ScopeColumn *column, Span span)
{
    const AstExpr *reference = scope_reference(expansion->scope, column, span);
    bool prefixed = reference->qualifier.text != NULL;
    add_item(expansion, reference,
             prefixed ? prefixed_name(expansion, column) : column->column.name, span);
}

static void add_part(Expansion *expansion, const char *qualifier, StarPart part,
                     AstExprList skipped, Span span)
{
    const Scope *scope = expansion->scope;
    for (size_t i = 0; i < scope->columns.count; i++) {
        const ScopeColumn *column = &scope->columns.items[i];
        if (strcmp(column->qualifier, qualifier) == 0 && star_part(column->column) == part &&
            !scope_list_contains(scope, skipped, scope_reference(scope, column, span)))
            add_column(expansion, column, span);
    }
}

/* A sink keeps its window in the key, though a join lists each source's. An aggregation's window is
 * not its source's. */
static bool star_has_window_bounds(const Expansion *expansion)
{
    return (expansion->relation->builder->purpose != PLAN_PERSISTENT || expansion->joined) &&
           expansion->select->window.kind == AST_WINDOW_NONE;
}

static void expand_sources(Expansion *expansion, const char *only_qualifier, Span span)
{
    const AstExprList none = {0};
    if (only_qualifier == NULL)
        add_part(expansion, SCOPE_SYNTHETIC, STAR_KEYS, none, span);
    for (size_t i = 0; i < expansion->scope->qualifiers.count; i++) {
        const char *qualifier = expansion->scope->qualifiers.items[i];
        if (only_qualifier != NULL && strcmp(qualifier, only_qualifier) != 0)
            continue;
        add_part(expansion, qualifier, STAR_KEYS, none, span);
        if (star_has_window_bounds(expansion))
            add_part(expansion, qualifier, STAR_WINDOW_BOUNDS, none, span);
        add_part(expansion, qualifier, STAR_VALUES, none, span);
    }
}

/* After PARTITION BY the new key comes first, and each source's old key follows its values. */
static void expand_repartitioned(Expansion *expansion, Span span)
{
    AstExprList keys = expansion->select->partition_by;
    for (size_t i = 0; i < keys.count; i++) {
        const AstExpr *key = keys.items[i];
        const ScopeColumn *column =
            key->kind == AST_COLUMN ? scope_find(expansion->scope, key) : NULL;
        if (column != NULL)
            add_column(expansion, column, span);
        else if (key->kind != AST_NULL)
            add_item(expansion, key, NULL, span);
    }
    for (size_t i = 0; i < expansion->scope->qualifiers.count; i++) {
        const char *qualifier = expansion->scope->qualifiers.items[i];
        if (star_has_window_bounds(expansion))
            add_part(expansion, qualifier, STAR_WINDOW_BOUNDS, keys, span);
        add_part(expansion, qualifier, STAR_VALUES, keys, span);
        if (expansion->joined)
            add_part(expansion, qualifier, STAR_RECORD_POSITION, keys, span);
        add_part(expansion, qualifier, STAR_KEYS, keys, span);
    }
    add_part(expansion, SCOPE_SYNTHETIC, STAR_KEYS, keys, span);
}

static Status expand_columns(Expansion *expansion, const AstSelectItem *star, Error *err)
{
    TRY(scope_check_qualifier(expansion->scope, star->qualifier, err));
    bool whole_row = star->qualifier.text == NULL || !expansion->joined;
    if (whole_row && expansion->select->partition_by.count > 0)
        expand_repartitioned(expansion, star->span);
    else
        expand_sources(expansion, star->qualifier.text, star->span);
    return STATUS_OK;
}

static Status expand_fields(Expansion *expansion, const AstSelectItem *star, Error *err)
{
    Arena *arena = expansion->arena;
    Typer typer = scope_typer(expansion->scope, "SELECT");
    const Expr *checked;
    TRY(typer_check(&typer, star->expr, &checked, err));
    const Type *type = checked->type;
    if (type->kind != TYPE_STRUCT || type->field_count == 0)
        return error_at(err, star->span, "->* needs a STRUCT with fields, but %s is %s",
                        ast_expr_text(arena, star->expr), type_text(arena, type));
    if (star->expr->depth >= AST_MAX_DEPTH)
        return error_at(err, star->span, "the expression is nested too deeply");
    for (size_t i = 0; i < type->field_count; i++) {
        AstExpr *field = ARENA_NEW(arena, AstExpr);
        *field = (AstExpr){.kind = AST_FIELD,
                           .span = star->span,
                           .depth = star->expr->depth + 1,
                           .operands = expr_list_of(arena, star->expr),
                           .name = {type->fields[i].name, star->span}};
        add_item(expansion, field, field->name.text, star->span);
    }
    return STATUS_OK;
}

Status clause_select_list(const Relation *relation, const AstSelect *select,
                          AstSelectItemList *items, Error *err)
{
    Expansion expansion = {.relation = relation,
                           .select = select,
                           .scope = &relation->scope,
                           .arena = relation->builder->arena,
                           .joined = select->joins.count > 0};
    for (size_t i = 0; i < select->items.count; i++) {
        const AstSelectItem *item = &select->items.items[i];
        if (item->kind == AST_ITEM_ALL_COLUMNS)
            TRY(expand_columns(&expansion, item, err));
        else if (item->kind == AST_ITEM_ALL_FIELDS)
            TRY(expand_fields(&expansion, item, err));
        else
            add_item(&expansion, item->expr, item->alias.text, item->span);
        TRY(limits_check_parts(expansion.items.count, item->span, err));
    }
    for (size_t i = 0; i < expansion.items.count; i++) {
        AstSelectItem *item = &expansion.items.items[i];
        if (item->alias.text == NULL)
            item->alias.text = invent_name(&expansion, item->expr);
    }
    *items = expansion.items;
    return STATUS_OK;
}
