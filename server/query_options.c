#include "server/query_options.h"

#include "server/error_settings.h"

QueryOptions query_options_from(const Settings *settings, const char *id, const Plan *plan)
{
    return (QueryOptions){
        .id = id,
        .plan = plan,
        .exactly_once =
            strcmp(settings_text(settings, SETTING_PROCESSING_GUARANTEE), "at_least_once") != 0,
        .commit_interval_ms = settings_number(settings, SETTING_COMMIT_INTERVAL_MS),
        .standby_replicas = (size_t)settings_number(settings, SETTING_STANDBY_REPLICAS),
        .thin_table_updates = settings_number(settings, SETTING_CACHE_BYTES) > 0,
        .errors = error_settings_read(settings),
    };
}

bool query_setting_is_overridden(const Settings *settings, const Settings *server, SettingId id)
{
    return setting_level(id) == SETTING_LEVEL_QUERY &&
           strcmp(settings_text(settings, id), settings_text(server, id)) != 0;
}

const LogSetting *query_overrides(const Settings *settings, const Settings *server, Arena *arena,
                                  size_t *count)
{
    LogSetting *overrides = ARENA_ARRAY(arena, LogSetting, SETTING_COUNT);
    *count = 0;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (query_setting_is_overridden(settings, server, id) ||
            (setting_shapes_plans(id) && settings_is_set(settings, id)))
            overrides[(*count)++] = (LogSetting){setting_name(id), settings_text(settings, id)};
    }
    return overrides;
}

Status query_apply_overrides(Settings *settings, const LogSetting *overrides, size_t count,
                             Error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(settings_set(settings, SETTING_LEVEL_QUERY, overrides[i].name, overrides[i].value,
                         err));
    return STATUS_OK;
}
