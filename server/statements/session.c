/* session.c: the statements whose effect lasts only as long as their request or script. */
#include "server/document.h"
#include "server/statements/handlers.h"

static Status set_or_unset(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    if (statement->kind == AST_UNSET)
        return settings_unset(execution->settings, execution->engine->settings, name, err);
    TRY(settings_check_override(execution->settings, name, err));
    return settings_set(execution->settings, SETTING_LEVEL_QUERY, name, statement->value, err);
}

Status run_set(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    Status status = set_or_unset(execution, err);
    if (status != STATUS_OK) {
        err->kind = ERROR_STATEMENT;
        err->span = statement->name.span;
    }
    return status;
}

Status run_define(Execution *execution, Error *err)
{
    (void)err;
    const AstStatement *statement = execution->statement;
    settings_define(execution->settings, statement->name.text, statement->value);
    return STATUS_OK;
}

Status run_undefine(Execution *execution, Error *err)
{
    (void)err;
    const char *name = execution->statement->name.text;
    if (!settings_undefine(execution->settings, name))
        execution_answer_warning(
            execution, arena_format(&execution->arena, "The variable %s is not defined.", name));
    return STATUS_OK;
}

Status run_show_variables(Execution *execution, Error *err)
{
    (void)err;
    const Settings *settings = execution->settings;
    json_object *list = document_put_array(execution_answer(execution, "variables"), "variables");
    for (size_t i = 0; i < settings_variable_count(settings); i++) {
        json_object *variable = document_append_object(list);
        document_put_text(variable, "name", settings_variable_name(settings, i));
        document_put_text(variable, "value", settings_variable_value(settings, i));
    }
    return STATUS_OK;
}
