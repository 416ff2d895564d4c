#include "parser/ast.h"

#include "base/hash.h"

static bool text_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool ast_type_equal(const AstType *a, const AstType *b)
{
    if (a == NULL || b == NULL)
        return a == b;
    if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->fields.count != b->fields.count)
        return false;
    for (size_t i = 0; i < a->fields.count; i++) {
        if (!text_equal(a->fields.items[i].name.text, b->fields.items[i].name.text) ||
            !ast_type_equal(a->fields.items[i].type, b->fields.items[i].type))
            return false;
    }
    return ast_type_equal(a->key, b->key) && ast_type_equal(a->element, b->element);
}

/* All but the operands. A kind leaves the members that it does not use zeroed. */
static bool node_equal(const AstExpr *a, const AstExpr *b)
{
    return a->kind == b->kind && a->integer == b->integer && a->negated == b->negated &&
           a->has_else == b->has_else && a->star == b->star && a->distinct == b->distinct &&
           text_equal(a->text, b->text) && text_equal(a->qualifier.text, b->qualifier.text) &&
           text_equal(a->name.text, b->name.text) && ast_type_equal(a->type, b->type);
}

bool ast_expr_equal(const AstExpr *a, const AstExpr *b)
{
    if (!node_equal(a, b) || a->operands.count != b->operands.count ||
        a->field_names.count != b->field_names.count)
        return false;
    for (size_t i = 0; i < a->field_names.count; i++) {
        if (!text_equal(a->field_names.items[i].text, b->field_names.items[i].text))
            return false;
    }
    for (size_t i = 0; i < a->operands.count; i++) {
        if (!ast_expr_equal(a->operands.items[i], b->operands.items[i]))
            return false;
    }
    return true;
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text != NULL ? hash_bytes(bytes_of(text), seed) : seed;
}

static uint64_t hash_tree(const AstExpr *expr, uint64_t seed)
{
    const int64_t numbers[] = {expr->kind, expr->integer, (int64_t)expr->operands.count};
    uint64_t hash = hash_bytes((Bytes){(const char *)numbers, sizeof numbers}, seed);
    hash = hash_text(expr->name.text, hash_text(expr->text, hash));
    for (size_t i = 0; i < expr->operands.count; i++)
        hash = hash_tree(expr->operands.items[i], hash);
    return hash;
}

uint64_t ast_expr_hash(const AstExpr *expr)
{
    return hash_tree(expr, 0);
}
