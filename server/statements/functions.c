/* functions.c: creating, dropping, listing and describing functions. A query carries the
 * definitions that it was created with, so only other functions depend on one in the catalog. */
#include <strings.h>

#include "planner/refusal.h"
#include "planner/typing.h"
#include "runtime/plugins/plugins.h"
#include "server/document.h"
#include "server/statements/handlers.h"

static bool is_sql(const FunctionDef *function)
{
    return function->declared != NULL && function->declared->body != NULL;
}

static const char *origin_of(const FunctionDef *function, Arena *arena)
{
    if (function->declared == NULL)
        return "is built in";
    return arena_format(arena, "comes from the plug-in '%s'",
                        function->declared->declaration.plugin);
}

static const char *create_statement(const FunctionDef *function, Arena *arena)
{
    const FunctionDeclaration *declaration = &function->declared->declaration;
    return arena_format(arena, "CREATE FUNCTION %s AS %s;", declaration->signature,
                        declaration->body);
}

/* The functions as they would be without `old`, and with `next`. Either may be NULL. */
static FunctionTable functions_after(Execution *execution, const FunctionDef *old,
                                     const FunctionDef *next)
{
    FunctionTable table = *execution_planner(execution).functions;
    FunctionList before = table.declared;
    table.declared = (FunctionList){0};
    for (size_t i = 0; i < before.count; i++) {
        if (before.items[i] != old)
            VECTOR_PUSH_IN(&execution->arena, &table.declared, before.items[i]);
    }
    if (next != NULL)
        VECTOR_PUSH_IN(&execution->arena, &table.declared, next);
    return table;
}

static Status check_body(FunctionTable table, const FunctionDef *function, Error *err)
{
    Arena arena = {0};
    table.uses = &(FunctionUses){.arena = &arena};
    const Expr *body;
    Status status =
        typer_check_body(&(Typer){.arena = &arena, .functions = &table}, function, &body, err);
    arena_free(&arena);
    return status;
}

static bool calls(const AstExpr *node, const char *name)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        if (calls(node->operands.items[i], name))
            return true;
    }
    return node->kind == AST_CALL && strcasecmp(node->name.text, name) == 0;
}

/* `table` is as the statement would leave it. */
static Status check_callers(const Execution *execution, FunctionTable table, const char *verb,
                            Error *err)
{
    AstName name = execution->statement->name;
    for (size_t i = 0; i < table.declared.count; i++) {
        const FunctionDef *caller = table.declared.items[i];
        if (!is_sql(caller) || !calls(caller->declared->body, name.text) ||
            check_body(table, caller, err) == STATUS_OK)
            continue;
        err->span = name.span;
        error_fill_context(err, "cannot %s %s, because that would break the function %s", verb,
                           name.text, caller->name);
        return error_hint(err, "Replace or drop %s first.", caller->name);
    }
    return STATUS_OK;
}

static void warn_of_queries(Execution *execution, const char *name)
{
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        const FunctionDef *pinned = function_table_find(query->functions, name);
        if (pinned != NULL && is_sql(pinned))
            execution_warn(execution,
                           arena_format(&execution->arena,
                                        "Query %s keeps the definition of %s that it was created "
                                        "with, until the query itself is replaced.",
                                        entry_query_id(query), pinned->name));
    }
}

static Status answer_name_taken(Execution *execution, const FunctionDef *holder, Error *err)
{
    const AstStatement *statement = execution->statement;
    if (!is_sql(holder))
        return refuse(err, statement->name.span, "Choose another name.",
                      "a function named %s already exists, and %s", holder->name,
                      origin_of(holder, &execution->arena));
    if (!statement->if_not_exists)
        return refuse(err, statement->name.span,
                      "DROP it first, choose another name, or add OR REPLACE or IF NOT EXISTS.",
                      "a function named %s already exists", holder->name);
    execution_answer_warning(
        execution,
        arena_format(&execution->arena,
                     "Cannot add function `%s`: A function with the same name already exists.",
                     holder->name));
    return STATUS_OK;
}

Status run_create_function(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    Arena *arena = &execution->arena;
    const char *name = statement->name.text;
    const FunctionDef *holder = function_table_find(execution_planner(execution).functions, name);
    if (holder != NULL && (!is_sql(holder) || !statement->or_replace || statement->if_not_exists))
        return answer_name_taken(execution, holder, err);

    const FunctionDef *function;
    TRY(declared_function_from_statement(statement, arena, &function, err));
    FunctionTable table = functions_after(execution, holder, function);
    TRY(check_body(table, function, err));
    TRY(check_callers(execution, table, "replace", err));
    if (holder != NULL)
        warn_of_queries(execution, name);
    Command command = {
        .kind = COMMAND_CREATE_FUNCTION,
        .statement = statement->text,
        .sql = create_statement(function, arena),
        .name = name,
    };
    CommandStatus answer = {
        .command_id = arena_format(arena, "function/%s/create", name),
        .message = holder != NULL ? "Function replaced" : "Function created",
    };
    return execution_submit_and_answer(execution, &command, answer, err);
}

Status run_drop_function(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    Arena *arena = &execution->arena;
    AstName name = statement->name;
    const FunctionTable *table = execution_planner(execution).functions;
    CommandStatus answer = {.command_id = arena_format(arena, "function/%s/drop", name.text)};
    if (statement->if_exists && function_table_find(table, name.text) == NULL) {
        answer.message = arena_format(arena, "Function `%s` does not exist.", name.text);
        answer.sequence_number = execution->snapshot->accepted_offset;
        execution_answer_status(execution, &answer);
        return STATUS_OK;
    }
    const FunctionDef *function;
    TRY(function_table_require(table, name.text, name.span, &function, err));
    if (!is_sql(function))
        return refuse(err, name.span, "Only a function of CREATE FUNCTION can be dropped.",
                      "cannot drop %s, which %s", function->name, origin_of(function, arena));
    TRY(check_callers(execution, functions_after(execution, function, NULL), "drop", err));
    warn_of_queries(execution, name.text);
    Command command = {
        .kind = COMMAND_DROP_FUNCTION, .statement = statement->text, .name = name.text};
    answer.message = arena_format(arena, "Function `%s` was dropped.", function->name);
    return execution_submit_and_answer(execution, &command, answer, err);
}

/* ksqlDB's clients know three types, so a processor is told from a table function by its category.
 */
static const char *type_for_clients(const FunctionDef *function)
{
    return function_kind_name(function->kind == FUNCTION_PROCESSOR ? FUNCTION_TABLE
                                                                   : function->kind);
}

Status run_show_functions(Execution *execution, Error *err)
{
    (void)err;
    size_t count;
    const FunctionDef *const *functions =
        function_table_list(execution_planner(execution).functions, &execution->arena, &count);
    json_object *list =
        document_put_array(execution_answer(execution, "function_names"), "functions");
    for (size_t i = 0; i < count; i++) {
        json_object *function = document_append_object(list);
        document_put_text(function, "name", functions[i]->name);
        document_put_text(function, "type", type_for_clients(functions[i]));
        document_put_text(function, "category", functions[i]->category);
    }
    return STATUS_OK;
}

static void describe_variant(json_object *variants, const FunctionParameter *parameters,
                             size_t count, const char *result)
{
    json_object *variant = document_append_object(variants);
    json_object *arguments = document_put_array(variant, "arguments");
    json_object *types = document_put_array(variant, "argumentTypes");
    for (size_t i = 0; i < count; i++) {
        json_object *argument = document_append_object(arguments);
        document_put_text(argument, "name", parameters[i].name);
        document_put_text(argument, "type", parameters[i].type);
        document_put_text(argument, "description", "");
        document_put_flag(argument, "isVariadic", parameters[i].variadic);
        document_append(types, document_text(parameters[i].type));
    }
    document_put_text(variant, "returnType", result);
    document_put_text(variant, "description", "");
}

static void describe_signature(json_object *variants, const FunctionDef *function, Arena *arena)
{
    Schema declared = function->declared->parameters;
    VECTOR(FunctionParameter) parameters = {0};
    if (function->kind == FUNCTION_PROCESSOR)
        VECTOR_PUSH_IN(arena, &parameters, (FunctionParameter){"SOURCE", "STREAM"});
    for (size_t i = 0; i < declared.count; i++) {
        Column column = declared.columns[i];
        VECTOR_PUSH_IN(arena, &parameters,
                       (FunctionParameter){column.name, type_text(arena, column.type)});
    }
    describe_variant(variants, parameters.items, parameters.count,
                     type_text(arena, function->declared->result));
}

static void describe_origin(json_object *entity, const char *description, const char *author,
                            const char *version, const char *path)
{
    document_put_text(entity, "description", description);
    document_put_text(entity, "author", author);
    document_put_text(entity, "version", version);
    document_put_text(entity, "path", path);
}

Status run_describe_function(Execution *execution, Error *err)
{
    Arena *arena = &execution->arena;
    AstName name = execution->statement->name;
    const FunctionDef *function;
    TRY(function_table_require(execution_planner(execution).functions, name.text, name.span,
                               &function, err));
    json_object *entity = execution_answer(execution, "describe_function");
    document_put_text(entity, "name", function->name);
    if (function->declared == NULL) {
        describe_origin(entity,
                        arena_format(arena, "%s Example: %s gives %s.", function->description,
                                     function->example.call, function->example.result),
                        "weir", "", "internal");
    } else if (is_sql(function)) {
        describe_origin(entity, create_statement(function, arena), "", "", "catalog");
    } else {
        const Plugin *plugin = plugins_supplier(function);
        describe_origin(entity, function->description, plugin->name, plugin->release,
                        plugin->file_name);
    }
    document_put_text(entity, "type", type_for_clients(function));
    json_object *variants = document_put_array(entity, "functions");
    if (function->declared != NULL)
        describe_signature(variants, function, arena);
    for (const FunctionOverload *each = function->overloads; each != NULL && each->result != NULL;
         each++)
        describe_variant(variants, each->parameters, function_parameter_count(each), each->result);
    return STATUS_OK;
}
