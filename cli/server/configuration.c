#include "cli/server/configuration.h"

#include <stdio.h>

#include "base/foreign_settings.h"
#include "base/properties.h"
#include "base/setting_table.h"
#include "cli/server/ksqldb_settings.h"

bool configuration_knows(const char *name)
{
    const char *bare = setting_bare_name(name);
    return settings_name_is_known(name) || ksqldb_settings_find(bare) != NULL ||
           ksqldb_setting_is_for_producers(bare) ||
           foreign_setting_is_known(SETTING_LEVEL_QUERY, bare);
}

void configuration_note(Configuration *configuration, const char *name, const char *reason)
{
    Arena *arena = configuration->arena;
    VECTOR_PUSH_IN(arena, &configuration->notes,
                   arena_format(arena, "%s has no effect: %s", name, reason));
}

/* NULL if the name is weir's, its Kafka clients' or nobody's. */
static const char *reason_for_no_effect(const char *bare)
{
    if (foreign_setting_is_known(SETTING_LEVEL_SERVER, bare))
        return "weir always behaves so";
    if (!settings_name_is_known(bare) && foreign_setting_is_known(SETTING_LEVEL_QUERY, bare))
        return "it tunes ksqlDB or its Java clients";
    return NULL;
}

Status configuration_set(Configuration *configuration, const char *name, const char *value,
                         Error *err)
{
    Settings *settings = configuration->settings;
    const char *bare = setting_bare_name(name);
    if (setting_table_find(name) != NULL)
        return settings_set(settings, SETTING_LEVEL_SERVER, name, value, err);
    if (ksqldb_setting_is_for_producers(bare))
        return settings_set(settings, SETTING_LEVEL_SERVER,
                            arena_format(configuration->arena, "producer.%s", bare), value, err);

    const KsqldbSettings *group = ksqldb_settings_find(bare);
    if (group != NULL && ksqldb_settings_refuse(group, value)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s cannot be honoured: %s", name, group->reason);
        return error_hint(err, "%s Then remove the setting.", group->remedy);
    }
    const char *reason = group != NULL ? group->reason : reason_for_no_effect(bare);
    if (reason == NULL)
        return settings_set(settings, SETTING_LEVEL_SERVER, name, value, err);
    if (group == NULL)
        TRY(foreign_setting_check(bare, value, err));
    configuration_note(configuration, name, reason);
    return STATUS_OK;
}

static Status take_property(void *configuration, const char *name, const char *value, Error *err)
{
    return configuration_set(configuration, name, value, err);
}

Status configuration_read_file(Configuration *configuration, const char *path, Error *err)
{
    return properties_read_file(path, take_property, configuration, err);
}

void configuration_finish(Configuration *configuration)
{
    const Settings *settings = configuration->settings;
    if (settings_text(settings, SETTING_BOOTSTRAP_SERVERS)[0] != '\0')
        return;
    for (size_t i = 0; i < settings_client_count(settings); i++)
        configuration_note(configuration, settings_client_name(settings, i),
                           "it is for Kafka's clients, and bootstrap.servers is not set");
}

static void print_setting(const char *name, const char *value, bool is_secret)
{
    printf("%s=", name);
    for (const char *at = is_secret ? "[hidden]" : value; *at != '\0'; at++) {
        if (*at == '\\' || *at == '\n')
            putchar('\\');
        putchar(*at == '\n' ? 'n' : *at);
    }
    putchar('\n');
}

void configuration_print(const Configuration *configuration)
{
    const Settings *settings = configuration->settings;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        printf("# %s\n", setting_table[id].description);
        print_setting(setting_name(id), settings_text(settings, id),
                      settings_is_secret(settings, id));
    }
    puts(
        "# Names that start with consumer., producer., security., sasl. or ssl. go to librdkafka.");
    for (size_t i = 0; i < settings_client_count(settings); i++)
        print_setting(settings_client_name(settings, i), settings_client_value(settings, i),
                      settings_client_is_secret(settings, i));
}
