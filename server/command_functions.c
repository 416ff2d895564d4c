#include "server/command_functions.h"

#include "runtime/plugins/plugins.h"
#include "server/document.h"

CommandFunctions command_functions_used(const FunctionTable *table)
{
    const FunctionUses *uses = table->uses;
    CommandFunctions used = {0};
    for (size_t i = 0; i < uses->functions.count; i++)
        VECTOR_PUSH_IN(uses->arena, &used, uses->functions.items[i]->declared->declaration);
    return used;
}

static void encode_function(json_object *item, const FunctionDeclaration *function)
{
    document_put_text(item, "kind", function_kind_name(function->kind));
    document_put_text(item, "signature", function->signature);
    if (function->body != NULL)
        document_put_text(item, "body", function->body);
    else
        document_put_text(item, "plugin", function->plugin);
    if (function->kind != FUNCTION_AGGREGATE)
        return;
    document_put_text(item, "state_type", function->state_type);
    document_put_flag(item, "retracts", function->retracts);
    document_put_flag(item, "merges", function->merges);
}

void command_functions_encode(json_object *document, CommandFunctions functions)
{
    if (functions.count == 0)
        return;
    json_object *array = document_put_array(document, "functions");
    for (size_t i = 0; i < functions.count; i++)
        encode_function(document_append_object(array), &functions.items[i]);
}

/* NULL unless the member is a string. */
static const char *optional_text(json_object *item, const char *name, Arena *arena)
{
    json_object *member = json_object_object_get(item, name);
    bool is_text = json_object_is_type(member, json_type_string);
    return is_text ? arena_copy_text(arena, json_object_get_string(member)) : NULL;
}

static bool decode_function(json_object *item, Arena *arena, FunctionDeclaration *function)
{
    *function = (FunctionDeclaration){
        .signature = optional_text(item, "signature", arena),
        .body = optional_text(item, "body", arena),
        .plugin = optional_text(item, "plugin", arena),
        .state_type = optional_text(item, "state_type", arena),
        .retracts = json_object_get_boolean(json_object_object_get(item, "retracts")),
        .merges = json_object_get_boolean(json_object_object_get(item, "merges")),
    };
    const char *kind = optional_text(item, "kind", arena);
    if (kind == NULL || function->signature == NULL ||
        (function->body == NULL) == (function->plugin == NULL))
        return false;
    for (; function->kind <= FUNCTION_PROCESSOR; function->kind++) {
        if (strcmp(kind, function_kind_name(function->kind)) == 0)
            return true;
    }
    return false;
}

Status command_functions_decode(json_object *document, Arena *arena, CommandFunctions *functions,
                                Error *err)
{
    json_object *array;
    if (!json_object_object_get_ex(document, "functions", &array))
        return STATUS_OK;
    if (!json_object_is_type(array, json_type_array))
        return error_set(err, ERROR_RECORD, "its \"functions\" are not an array");
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        FunctionDeclaration function;
        if (!decode_function(json_object_array_get_idx(array, i), arena, &function))
            return error_set(err, ERROR_RECORD, "one of its \"functions\" is no declaration");
        VECTOR_PUSH_IN(arena, functions, function);
    }
    return STATUS_OK;
}

static const Error *describe_obstacle(const FunctionDef *pinned, const FunctionDef *offered,
                                      Arena *arena)
{
    const FunctionDeclaration *wanted = &pinned->declared->declaration;
    Error *obstacle = ARENA_NEW(arena, Error);
    if (offered == NULL)
        error_fill(obstacle, ERROR_NOT_FOUND, (Span){0},
                   "it calls %s, and this server has not loaded the plug-in '%s' that supplies it",
                   pinned->name, wanted->plugin);
    else
        error_fill(obstacle, ERROR_NOT_FOUND, (Span){0},
                   "%s has changed in the plug-in '%s': the query needs the %s function %s%s%s%s%s",
                   pinned->name, offered->declared->declaration.plugin,
                   function_kind_name(wanted->kind), wanted->signature,
                   wanted->state_type != NULL ? ", with a state of " : "",
                   wanted->state_type != NULL ? wanted->state_type : "",
                   wanted->retracts ? ", with retract" : "", wanted->merges ? ", with merge" : "");
    error_fill_hint(obstacle, "Restart with that function's plug-in in --extension-dir, and the "
                              "query goes on where it stopped. Or TERMINATE it.");
    return obstacle;
}

static const FunctionDef *find_implementation(const FunctionDef *pinned, Arena *arena,
                                              const Error **obstacle)
{
    const FunctionDef *offered = plugins_find_function(pinned->name);
    if (offered != NULL && declared_function_serves(offered, pinned))
        return offered;
    if (*obstacle == NULL)
        *obstacle = describe_obstacle(pinned, offered, arena);
    return pinned;
}

Status command_functions_pin(CommandFunctions functions, Arena *arena, const FunctionTable **table,
                             const Error **obstacle, Error *err)
{
    FunctionTable *copy = ARENA_NEW(arena, FunctionTable);
    *copy = **table;
    copy->declared = (FunctionList){0};
    copy->uses = NULL;
    *table = copy;
    *obstacle = NULL;
    for (size_t i = 0; i < functions.count; i++) {
        FunctionDef *pinned;
        DeclaredFunction *declared;
        TRY(declared_function_new(&functions.items[i], arena, &pinned, &declared, err));
        VECTOR_PUSH_IN(arena, &copy->declared,
                       declared->body != NULL ? pinned
                                              : find_implementation(pinned, arena, obstacle));
    }
    return STATUS_OK;
}
