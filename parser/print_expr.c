#include <inttypes.h>

#include "parser/lexer.h"
#include "parser/print.h"

/* How tightly a kind of expression binds, as in grammar.y. */
typedef enum Level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_PREDICATE,
    LEVEL_CONCAT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_FACTOR,
    LEVEL_PRIMARY,
} Level;

typedef struct Printer {
    Buffer *out;
    void (*print_name)(Buffer *out, const char *name);
} Printer;

static const char *const infixes[] = {
    [AST_ADD] = " + ",         [AST_SUBTRACT] = " - ",   [AST_MULTIPLY] = " * ",
    [AST_DIVIDE] = " / ",      [AST_MODULO] = " % ",     [AST_CONCAT] = " || ",
    [AST_EQUAL] = " = ",       [AST_NOT_EQUAL] = " <> ", [AST_LESS] = " < ",
    [AST_LESS_EQUAL] = " <= ", [AST_GREATER] = " > ",    [AST_GREATER_EQUAL] = " >= ",
    [AST_AND] = " AND ",       [AST_OR] = " OR ",
};

static Level level_of(const AstExpr *expr)
{
    switch (expr->kind) {
    case AST_OR:
        return LEVEL_OR;
    case AST_AND:
        return LEVEL_AND;
    case AST_NOT:
        return LEVEL_NOT;
    case AST_EQUAL:
    case AST_NOT_EQUAL:
    case AST_LESS:
    case AST_LESS_EQUAL:
    case AST_GREATER:
    case AST_GREATER_EQUAL:
    case AST_IS_NULL:
    case AST_IS_DISTINCT:
    case AST_BETWEEN:
    case AST_IN:
    case AST_LIKE:
        return LEVEL_PREDICATE;
    case AST_CONCAT:
        return LEVEL_CONCAT;
    case AST_ADD:
    case AST_SUBTRACT:
        return LEVEL_SUM;
    case AST_MULTIPLY:
    case AST_DIVIDE:
    case AST_MODULO:
        return LEVEL_PRODUCT;
    case AST_NEGATE:
    case AST_PLUS:
    case AST_INTEGER:
    case AST_DECIMAL:
    case AST_DOUBLE:
        return LEVEL_FACTOR;
    default:
        return LEVEL_PRIMARY;
    }
}

void ast_print_string(Buffer *out, const char *text)
{
    buffer_append_byte(out, '\'');
    for (; *text != '\0'; text++) {
        if (*text == '\'')
            buffer_append_byte(out, '\'');
        buffer_append_byte(out, (uint8_t)*text);
    }
    buffer_append_byte(out, '\'');
}

void ast_print_name(Buffer *out, const char *name)
{
    if (name_is_plain(name))
        buffer_append_text(out, name);
    else
        name_print_quoted(out, name);
}

static void put(const Printer *printer, const char *text)
{
    buffer_append_text(printer->out, text);
}

static void print_type(const Printer *printer, const AstType *type)
{
    put(printer, type_kind_name(type->kind));
    if (type->kind == TYPE_DECIMAL)
        buffer_append_format(printer->out, "(%d, %d)", type->precision, type->scale);
    if (type->element == NULL && type->kind != TYPE_STRUCT)
        return;
    put(printer, "<");
    if (type->key != NULL) {
        print_type(printer, type->key);
        put(printer, ", ");
    }
    if (type->element != NULL)
        print_type(printer, type->element);
    for (size_t i = 0; i < type->fields.count; i++) {
        put(printer, i > 0 ? ", " : "");
        printer->print_name(printer->out, type->fields.items[i].name.text);
        put(printer, " ");
        print_type(printer, type->fields.items[i].type);
    }
    put(printer, ">");
}

static void print_bare(const Printer *printer, const AstExpr *expr);

/* In parentheses if it binds less tightly than `least`. */
static void print_at(const Printer *printer, const AstExpr *expr, Level least)
{
    bool wrapped = level_of(expr) < least;
    put(printer, wrapped ? "(" : "");
    print_bare(printer, expr);
    put(printer, wrapped ? ")" : "");
}

static void print_operand(const Printer *printer, const char *before, const AstExpr *expr,
                          size_t index, Level least)
{
    put(printer, before);
    print_at(printer, expr->operands.items[index], least);
}

/* The operands from `first` on, between `open` and `close`. */
static void print_list(const Printer *printer, const char *open, const AstExpr *expr, size_t first,
                       const char *close)
{
    put(printer, open);
    for (size_t i = first; i < expr->operands.count; i++) {
        put(printer, i == first ? "" : expr->kind == AST_MAP && i % 2 == 1 ? " := " : ", ");
        if (expr->kind == AST_STRUCT) {
            printer->print_name(printer->out, expr->field_names.items[i].text);
            put(printer, " := ");
        }
        print_bare(printer, expr->operands.items[i]);
    }
    put(printer, close);
}

static void print_infix(const Printer *printer, const AstExpr *expr)
{
    Level level = level_of(expr);
    Level tighter = level + 1;
    print_operand(printer, "", expr, 0, level == LEVEL_PREDICATE ? tighter : level);
    for (size_t i = 1; i < expr->operands.count; i++)
        print_operand(printer, infixes[expr->kind], expr, i, tighter);
}

static void print_predicate(const Printer *printer, const AstExpr *expr)
{
    print_operand(printer, "", expr, 0, LEVEL_CONCAT);
    put(printer, expr->kind == AST_IS_NULL || expr->kind == AST_IS_DISTINCT ? " IS" : "");
    put(printer, expr->negated ? " NOT" : "");
    if (expr->kind == AST_IS_NULL) {
        put(printer, " NULL");
    } else if (expr->kind == AST_IS_DISTINCT) {
        print_operand(printer, " DISTINCT FROM ", expr, 1, LEVEL_CONCAT);
    } else if (expr->kind == AST_BETWEEN) {
        print_operand(printer, " BETWEEN ", expr, 1, LEVEL_CONCAT);
        print_operand(printer, " AND ", expr, 2, LEVEL_CONCAT);
    } else if (expr->kind == AST_IN) {
        print_list(printer, " IN (", expr, 1, ")");
    } else {
        print_operand(printer, " LIKE ", expr, 1, LEVEL_CONCAT);
        if (expr->text != NULL) {
            put(printer, " ESCAPE ");
            ast_print_string(printer->out, expr->text);
        }
    }
}

static void print_case(const Printer *printer, const AstExpr *expr)
{
    size_t next = 0;
    put(printer, "CASE");
    if (expr->kind == AST_SIMPLE_CASE)
        print_operand(printer, " ", expr, next++, LEVEL_OR);
    for (; next + 1 < expr->operands.count; next += 2) {
        print_operand(printer, " WHEN ", expr, next, LEVEL_OR);
        print_operand(printer, " THEN ", expr, next + 1, LEVEL_OR);
    }
    if (expr->has_else)
        print_operand(printer, " ELSE ", expr, next, LEVEL_OR);
    put(printer, " END");
}

static void print_lambda(const Printer *printer, const AstExpr *expr)
{
    for (size_t i = 0; i < expr->field_names.count; i++) {
        put(printer, i == 0 ? "(" : ", ");
        printer->print_name(printer->out, expr->field_names.items[i].text);
    }
    print_operand(printer, ") => ", expr, 0, LEVEL_OR);
}

static void print_bare(const Printer *printer, const AstExpr *expr)
{
    switch (expr->kind) {
    case AST_NULL:
        put(printer, "NULL");
        break;
    case AST_BOOLEAN:
        put(printer, expr->integer != 0 ? "TRUE" : "FALSE");
        break;
    case AST_INTEGER:
        buffer_append_format(printer->out, "%" PRId64, expr->integer);
        break;
    case AST_DECIMAL:
    case AST_DOUBLE:
        put(printer, expr->text);
        break;
    case AST_STRING:
        ast_print_string(printer->out, expr->text);
        break;
    case AST_COLUMN:
        if (expr->qualifier.text != NULL) {
            printer->print_name(printer->out, expr->qualifier.text);
            put(printer, ".");
        }
        printer->print_name(printer->out, expr->name.text);
        break;
    case AST_NEGATE: /* Without parentheses, a number would absorb the sign, and -- is a comment. */
        print_operand(printer, "-", expr, 0, LEVEL_PRIMARY);
        break;
    case AST_PLUS:
        print_operand(printer, "+", expr, 0, LEVEL_FACTOR);
        break;
    case AST_NOT:
        print_operand(printer, "NOT ", expr, 0, LEVEL_NOT);
        break;
    case AST_IS_NULL:
    case AST_IS_DISTINCT:
    case AST_BETWEEN:
    case AST_IN:
    case AST_LIKE:
        print_predicate(printer, expr);
        break;
    case AST_SEARCHED_CASE:
    case AST_SIMPLE_CASE:
        print_case(printer, expr);
        break;
    case AST_CAST:
        print_list(printer, "CAST(", expr, 0, " AS ");
        print_type(printer, expr->type);
        put(printer, ")");
        break;
    case AST_CALL:
        ast_print_name(printer->out, expr->name.text);
        put(printer, expr->distinct ? "(DISTINCT " : "(");
        print_list(printer, expr->star ? "*" : "", expr, 0, ")");
        break;
    case AST_SUBSCRIPT:
        print_operand(printer, "", expr, 0, LEVEL_PRIMARY);
        print_list(printer, "[", expr, 1, "]");
        break;
    case AST_FIELD:
        print_operand(printer, "", expr, 0, LEVEL_PRIMARY);
        put(printer, "->");
        printer->print_name(printer->out, expr->name.text);
        break;
    case AST_ARRAY:
        print_list(printer, "ARRAY[", expr, 0, "]");
        break;
    case AST_MAP:
        print_list(printer, "MAP(", expr, 0, ")");
        break;
    case AST_STRUCT:
        print_list(printer, "STRUCT(", expr, 0, ")");
        break;
    case AST_LAMBDA:
        print_lambda(printer, expr);
        break;
    default:
        print_infix(printer, expr);
    }
}

void ast_print_type(Buffer *out, const AstType *type)
{
    print_type(&(Printer){out, name_print_quoted}, type);
}

void ast_print_expr(Buffer *out, const AstExpr *expr)
{
    print_bare(&(Printer){out, name_print_quoted}, expr);
}

void ast_print_item(Buffer *out, const AstSelectItem *item)
{
    if (item->kind == AST_ITEM_ALL_COLUMNS) {
        if (item->qualifier.text != NULL)
            name_print_quoted(out, item->qualifier.text);
        buffer_append_text(out, item->qualifier.text != NULL ? ".*" : "*");
    } else if (item->kind == AST_ITEM_ALL_FIELDS) {
        print_at(&(Printer){out, name_print_quoted}, item->expr, LEVEL_PRIMARY);
        buffer_append_text(out, "->*");
    } else {
        ast_print_expr(out, item->expr);
    }
    if (item->alias.text != NULL) {
        buffer_append_text(out, " AS ");
        name_print_quoted(out, item->alias.text);
    }
}

const char *ast_expr_text(Arena *arena, const AstExpr *expr)
{
    Buffer printed = {0};
    print_bare(&(Printer){&printed, ast_print_name}, expr);
    const char *text = arena_copy_bytes(arena, buffer_bytes(&printed)).data;
    buffer_free(&printed);
    return text;
}
