/* show.c: the statements that list functions and settings. */
#include "runtime/functions/functions.h"
#include "server/document.h"
#include "server/query_options.h"
#include "server/statements/handlers.h"

Status run_show_functions(Execution *execution, Error *err)
{
    (void)err;
    size_t count;
    const FunctionDef *const *functions =
        function_table_list(functions_built_in(), &execution->arena, &count);
    json_object *list =
        document_put_array(execution_answer(execution, "function_names"), "functions");
    for (size_t i = 0; i < count; i++) {
        json_object *function = document_append_object(list);
        document_put_text(function, "name", functions[i]->name);
        document_put_text(function, "type", function_kind_name(functions[i]->kind));
        document_put_text(function, "category", functions[i]->category);
    }
    return STATUS_OK;
}

static void describe_overload(json_object *variant, const FunctionOverload *overload)
{
    json_object *arguments = document_put_array(variant, "arguments");
    json_object *types = document_put_array(variant, "argumentTypes");
    for (size_t i = 0; i < function_parameter_count(overload); i++) {
        const FunctionParameter *parameter = &overload->parameters[i];
        json_object *argument = document_append_object(arguments);
        document_put_text(argument, "name", parameter->name);
        document_put_text(argument, "type", parameter->type);
        document_put_text(argument, "description", "");
        document_put_flag(argument, "isVariadic", parameter->variadic);
        document_append(types, document_text(parameter->type));
    }
    document_put_text(variant, "returnType", overload->result);
    document_put_text(variant, "description", "");
}

Status run_describe_function(Execution *execution, Error *err)
{
    AstName name = execution->statement->name;
    const FunctionDef *function;
    TRY(function_table_require(functions_built_in(), name.text, name.span, &function, err));
    json_object *entity = execution_answer(execution, "describe_function");
    document_put_text(entity, "name", function->name);
    document_put_text(entity, "description",
                      arena_format(&execution->arena, "%s Example: %s gives %s.",
                                   function->description, function->example.call,
                                   function->example.result));
    document_put_text(entity, "author", "weir");
    document_put_text(entity, "version", "");
    document_put_text(entity, "path", "internal");
    document_put_text(entity, "type", function_kind_name(function->kind));
    json_object *variants = document_put_array(entity, "functions");
    for (const FunctionOverload *overload = function->overloads; overload->result != NULL;
         overload++)
        describe_overload(document_append_object(variants), overload);
    return STATUS_OK;
}

static void add_property(json_object *list, const char *name, const char *value, SettingLevel level)
{
    json_object *property = document_append_object(list);
    document_put_text(property, "name", name);
    document_put_text(property, "scope", "KSQL");
    document_put_text(property, "value", value);
    document_put_flag(property, "editable", level == SETTING_LEVEL_QUERY);
    document_put_text(property, "level", level == SETTING_LEVEL_QUERY ? "QUERY" : "SERVER");
}

static bool may_be_secret(const char *name)
{
    static const char *const signs[] = {"sasl.", "password", "secret", "key", "token"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(name, signs[i]) != NULL)
            return true;
    }
    return false;
}

Status run_show_properties(Execution *execution, Error *err)
{
    (void)err;
    const Settings *settings = execution->settings;
    json_object *entity = execution_answer(execution, "properties");
    json_object *list = document_put_array(entity, "properties");
    json_object *overwritten = document_put_array(entity, "overwrittenProperties");
    json_object *defaults = document_put_array(entity, "defaultProperties");
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *value =
            settings_is_secret(settings, id) ? "[hidden]" : settings_text(settings, id);
        add_property(list, setting_name(id), value, setting_level(id));
        if (query_setting_is_overridden(settings, execution->engine->settings, id))
            document_append(overwritten, document_text(setting_name(id)));
        else if (!settings_is_set(settings, id))
            document_append(defaults, document_text(setting_name(id)));
    }
    for (size_t i = 0; i < settings_client_count(settings); i++) {
        const char *name = settings_client_name(settings, i);
        const char *value = may_be_secret(name) ? "[hidden]" : settings_client_value(settings, i);
        add_property(list, name, value, SETTING_LEVEL_SERVER);
    }
    return STATUS_OK;
}
