#include "planner/declared.h"

#include "parser/parser.h"
#include "parser/print.h"
#include "planner/limits.h"
#include "planner/typing.h"

static Value fail_as_missing(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)arguments;
    return eval_fail(context, "the plug-in that supplies %s is not loaded", call->function->name);
}

static void start_as_null(const BoundCall *call, Value *state)
{
    (void)call;
    *state = VALUE_NULL;
}

static void step_as_missing(const BoundCall *call, Value *state, const Value *values,
                            EvalContext *context)
{
    *state = fail_as_missing(call, values, context);
}

static const char *take_text(Arena *arena, Buffer *text)
{
    const char *copy = arena_copy_text(arena, buffer_text(text));
    buffer_free(text);
    return copy;
}

static Status read_parameters(AstColumnList written, Arena *arena, Schema *parameters, Error *err)
{
    Column *columns = ARENA_ARRAY(arena, Column, written.count);
    NameIndex names = {0};
    *parameters = (Schema){columns, written.count};
    for (size_t i = 0; i < written.count; i++) {
        AstName name = written.items[i].name;
        columns[i].name = arena_copy_text(arena, name.text);
        if (!name_index_add_new(arena, &names, columns[i].name))
            return error_at(err, name.span, "the function has two parameters named %s", name.text);
        TRY(typer_resolve_type(arena, written.items[i].type, &columns[i].type, err));
    }
    return limits_check_row(*parameters, (Span){0}, err);
}

static const char *signature_text(const char *name, const DeclaredFunction *declared, Arena *arena)
{
    Buffer text = {0};
    name_print_quoted(&text, name);
    buffer_append_byte(&text, '(');
    schema_print(&text, declared->parameters, NULL);
    buffer_append_text(&text, ") RETURNS ");
    type_print(&text, declared->result);
    return take_text(arena, &text);
}

static Status read_signature(const AstStatement *statement, Arena *arena, FunctionDef **function,
                             DeclaredFunction **declared, Error *err)
{
    *declared = ARENA_NEW(arena, DeclaredFunction);
    *function = ARENA_NEW(arena, FunctionDef);
    **function = (FunctionDef){
        .name = arena_copy_text(arena, statement->name.text),
        .category = "SQL",
        .description = "",
        .declared = *declared,
    };
    TRY(read_parameters(statement->columns, arena, &(*declared)->parameters, err));
    TRY(typer_resolve_type(arena, statement->type, &(*declared)->result, err));
    (*declared)->declaration.signature = signature_text((*function)->name, *declared, arena);
    return STATUS_OK;
}

static void set_body(DeclaredFunction *declared, const AstExpr *body, Arena *arena)
{
    Buffer text = {0};
    ast_print_expr(&text, body);
    declared->declaration.body = take_text(arena, &text);
    declared->body = body;
}

Status declared_function_from_statement(const AstStatement *statement, Arena *arena,
                                        const FunctionDef **function, Error *err)
{
    FunctionDef *made;
    DeclaredFunction *declared;
    TRY(read_signature(statement, arena, &made, &declared, err));
    set_body(declared, statement->expr, arena);
    *function = made;
    return STATUS_OK;
}

static Status read_state_type(const char *text, Arena *arena, DeclaredFunction *declared,
                              Error *err)
{
    const char *sql = arena_format(arena, "CREATE TYPE STATE AS %s;", text);
    const AstStatement *statement;
    if (parse_statement(bytes_of(sql), arena, &statement, err) != STATUS_OK ||
        typer_resolve_type(arena, statement->type, &declared->state_type, err) != STATUS_OK)
        return error_wrap(err, "the type of its state");
    declared->declaration.state_type = type_text(arena, declared->state_type);
    return STATUS_OK;
}

static Status declare_native(const FunctionDeclaration *declaration, Arena *arena,
                             DeclaredFunction *declared, Error *err)
{
    declared->declaration.kind = declaration->kind;
    declared->declaration.plugin = arena_copy_text(arena, declaration->plugin);
    declared->declaration.retracts = declaration->retracts;
    declared->declaration.merges = declaration->merges;
    declared->evaluate = fail_as_missing;
    declared->aggregate = (AggregateOps){
        .start = start_as_null,
        .add = step_as_missing,
        .remove = declaration->retracts ? step_as_missing : NULL,
        .merge = declaration->merges ? step_as_missing : NULL,
        .result = fail_as_missing,
    };
    if (declaration->kind == FUNCTION_PROCESSOR &&
        (declared->result->kind != TYPE_STRUCT || declared->result->field_count == 0))
        return error_set(err, ERROR_STATEMENT,
                         "a processor must return a STRUCT, with a field for each of its columns");
    if (declaration->kind != FUNCTION_AGGREGATE)
        return STATUS_OK;
    if (declaration->state_type == NULL)
        return error_set(err, ERROR_STATEMENT, "an aggregate needs a type for its state");
    return read_state_type(declaration->state_type, arena, declared, err);
}

Status declared_function_new(const FunctionDeclaration *declaration, Arena *arena,
                             FunctionDef **function, DeclaredFunction **declared, Error *err)
{
    const char *sql = arena_format(arena, "CREATE FUNCTION %s AS %s;", declaration->signature,
                                   declaration->body != NULL ? declaration->body : "NULL");
    const AstStatement *statement;
    TRY(parse_statement(bytes_of(sql), arena, &statement, err));
    TRY(read_signature(statement, arena, function, declared, err));
    if (declaration->body != NULL) {
        set_body(*declared, statement->expr, arena);
        return STATUS_OK;
    }
    (*function)->kind = declaration->kind;
    (*function)->category = declaration->kind == FUNCTION_PROCESSOR ? "PROCESSOR" : "PLUG-IN";
    return declare_native(declaration, arena, *declared, err);
}

bool declared_function_serves(const FunctionDef *offered, const FunctionDef *pinned)
{
    const DeclaredFunction *now = offered->declared;
    const DeclaredFunction *then = pinned->declared;
    if (offered->kind != pinned->kind || now->parameters.count != then->parameters.count ||
        !type_equal(now->result, then->result))
        return false;
    for (size_t i = 0; i < now->parameters.count; i++) {
        if (!type_equal(now->parameters.columns[i].type, then->parameters.columns[i].type))
            return false;
    }
    return offered->kind != FUNCTION_AGGREGATE ||
           (type_equal(now->state_type, then->state_type) &&
            now->declaration.retracts >= then->declaration.retracts &&
            now->declaration.merges >= then->declaration.merges);
}

void function_table_note_use(const FunctionTable *table, const FunctionDef *function)
{
    FunctionUses *uses = table->uses;
    if (uses == NULL)
        return;
    for (size_t i = 0; i < uses->functions.count; i++) {
        if (uses->functions.items[i] == function)
            return;
    }
    VECTOR_PUSH_IN(uses->arena, &uses->functions, function);
}
