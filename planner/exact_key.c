#include "planner/exact_key.h"

typedef struct Search {
    const char *qualifier;
    Schema columns;
    Value *key;
    size_t found_count;
} Search;

static bool read_literal(const AstExpr *literal, const Type *type, Value *value)
{
    if (literal->kind == AST_STRING) {
        *value = value_from_bytes(bytes_of(literal->text));
        return type->kind == TYPE_STRING;
    }
    *value = value_integer(literal->integer);
    bool fits_int = literal->integer >= INT32_MIN && literal->integer <= INT32_MAX;
    return literal->kind == AST_INTEGER &&
           (type->kind == TYPE_BIGINT || (type->kind == TYPE_INT && fits_int));
}

static bool take_equality(Search *search, const AstExpr *column, const AstExpr *literal)
{
    const char *qualifier = column->qualifier.text;
    if (column->kind != AST_COLUMN ||
        (qualifier != NULL && strcmp(qualifier, search->qualifier) != 0))
        return false;
    for (size_t i = 0; i < search->columns.count; i++) {
        const Column *candidate = &search->columns.columns[i];
        if (strcmp(candidate->name, column->name.text) == 0 && !search->key[i].present) {
            search->found_count++;
            return read_literal(literal, candidate->type, &search->key[i]);
        }
    }
    return false;
}

static bool take_condition(Search *search, const AstExpr *condition)
{
    const AstExpr *const *operands = condition->operands.items;
    if (condition->kind == AST_EQUAL) {
        bool is_reversed = operands[0]->kind != AST_COLUMN;
        return take_equality(search, operands[is_reversed], operands[!is_reversed]);
    }
    bool is_taken = condition->kind == AST_AND;
    for (size_t i = 0; i < condition->operands.count && is_taken; i++)
        is_taken = take_condition(search, operands[i]);
    return is_taken;
}

bool exact_key_find(const AstSelect *select, const Source *table, Value *key)
{
    const char *alias = select->from.alias.text;
    Search search = {alias != NULL ? alias : table->name, source_part(table, COLUMN_KEY), key, 0};
    for (size_t i = 0; i < search.columns.count; i++)
        key[i] = VALUE_NULL;
    return select->where != NULL && take_condition(&search, select->where) &&
           search.found_count == search.columns.count;
}
