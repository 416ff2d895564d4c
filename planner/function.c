#include "planner/function.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "base/suggest.h"

Value eval_fail(EvalContext *context, const char *format, ...)
{
    context->contained = false;
    /* Later failures tend to follow from the first. */
    if (context->failed)
        return VALUE_NULL;

    char message[sizeof context->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_fill(&context->error, ERROR_RECORD, (Span){0}, "%s", message);
    context->failed = true;
    return VALUE_NULL;
}

const FunctionDef *function_list_find(FunctionList list, const char *name)
{
    for (size_t i = list.count; i-- > 0;) {
        if (strcasecmp(list.items[i]->name, name) == 0)
            return list.items[i];
    }
    return NULL;
}

const FunctionDef *function_table_find(const FunctionTable *table, const char *name)
{
    const FunctionDef *declared = function_list_find(table->declared, name);
    if (declared != NULL)
        return declared;
    for (const FunctionDef *const *family = table->families; *family != NULL; family++) {
        for (const FunctionDef *function = *family; function->name != NULL; function++) {
            if (strcasecmp(function->name, name) == 0)
                return function;
        }
    }
    return NULL;
}

Status function_table_require(const FunctionTable *table, const char *name, Span span,
                              const FunctionDef **function, Error *err)
{
    *function = function_table_find(table, name);
    if (*function != NULL)
        return STATUS_OK;

    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < table->declared.count; i++)
        suggestion_offer(&suggestion, table->declared.items[i]->name);
    for (const FunctionDef *const *family = table->families; *family != NULL; family++) {
        for (const FunctionDef *known = *family; known->name != NULL; known++)
            suggestion_offer(&suggestion, known->name);
    }
    error_fill(err, ERROR_STATEMENT, span, "there is no function named %s", name);
    error_fill_hint(err, "SHOW FUNCTIONS lists them all.");
    return suggestion_hint(&suggestion, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const FunctionDef *const *)a)->name, (*(const FunctionDef *const *)b)->name);
}

const FunctionDef *const *function_table_list(const FunctionTable *table, Arena *arena,
                                              size_t *count)
{
    FunctionList list = {0};
    for (size_t i = 0; i < table->declared.count; i++) {
        const FunctionDef *function = table->declared.items[i];
        if (function_list_find(table->declared, function->name) == function)
            VECTOR_PUSH_IN(arena, &list, function);
    }
    for (const FunctionDef *const *family = table->families; *family != NULL; family++) {
        for (const FunctionDef *function = *family; function->name != NULL; function++) {
            if (function_list_find(table->declared, function->name) == NULL)
                VECTOR_PUSH_IN(arena, &list, function);
        }
    }
    if (list.count > 0)
        qsort((void *)list.items, list.count, sizeof *list.items, compare_names);
    *count = list.count;
    return list.items;
}

const char *function_kind_name(FunctionKind kind)
{
    static const char *const names[] = {
        [FUNCTION_SCALAR] = "SCALAR",
        [FUNCTION_AGGREGATE] = "AGGREGATE",
        [FUNCTION_TABLE] = "TABLE",
        [FUNCTION_PROCESSOR] = "PROCESSOR",
    };
    return names[kind];
}

size_t function_parameter_count(const FunctionOverload *overload)
{
    size_t count = 0;
    while (count < FUNCTION_MAX_PARAMETERS && overload->parameters[count].name != NULL)
        count++;
    return count;
}

void function_print_overload(Buffer *out, const FunctionDef *function,
                             const FunctionOverload *overload)
{
    buffer_append_format(out, "%s(", function->name);
    for (size_t i = 0; i < function_parameter_count(overload); i++) {
        const FunctionParameter *parameter = &overload->parameters[i];
        buffer_append_format(out, "%s%s %s%s", i > 0 ? ", " : "", parameter->name, parameter->type,
                             parameter->variadic ? "..." : "");
    }
    buffer_append_byte(out, ')');
}
