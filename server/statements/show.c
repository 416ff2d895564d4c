/* show.c: the statements that list settings. */
#include "server/document.h"
#include "server/query_options.h"
#include "server/statements/handlers.h"

static void add_property(json_object *list, const char *name, const char *value, SettingLevel level)
{
    json_object *property = document_append_object(list);
    document_put_text(property, "name", name);
    document_put_text(property, "scope", "KSQL");
    document_put_text(property, "value", value);
    document_put_flag(property, "editable", level == SETTING_LEVEL_QUERY);
    document_put_text(property, "level", level == SETTING_LEVEL_QUERY ? "QUERY" : "SERVER");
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
        const char *value = settings_client_is_secret(settings, i)
                                ? "[hidden]"
                                : settings_client_value(settings, i);
        add_property(list, name, value, SETTING_LEVEL_SERVER);
    }
    return STATUS_OK;
}
