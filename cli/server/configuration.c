#include "cli/server/configuration.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/logging.h"
#include "base/properties.h"

static Status take_setting(void *settings, const char *name, const char *value, Error *err)
{
    return settings_set(settings, SETTING_LEVEL_SERVER, name, value, err);
}

Status configuration_read_file(Settings *settings, const char *path, Error *err)
{
    return properties_read_file(path, take_setting, settings, err);
}

/* NULL if the variable stands for no setting. */
static const char *setting_for_variable(Bytes variable, Arena *arena)
{
    char *dotted = arena_allocate_zeroed(arena, variable.length + 1, 1);
    for (size_t i = 0; i < variable.length; i++)
        dotted[i] =
            (char)(variable.data[i] == '_' ? '.' : tolower((unsigned char)variable.data[i]));
    const char *unprefixed = strchr(dotted, '.') + 1;
    if (settings_name_is_known(unprefixed))
        return unprefixed;
    return settings_name_is_known(dotted) ? dotted : NULL;
}

static Status read_variables(Settings *settings, char *const *environment, const char *prefix,
                             Arena *arena, Error *err)
{
    for (; *environment != NULL; environment++) {
        const char *equals = strchr(*environment, '=');
        if (equals == NULL || strncmp(*environment, prefix, strlen(prefix)) != 0)
            continue;
        Bytes variable =
            arena_copy_bytes(arena, (Bytes){*environment, (size_t)(equals - *environment)});
        const char *name = setting_for_variable(variable, arena);
        if (name == NULL)
            LOG_WARNING("the environment variable %s names no setting, and has no effect",
                        variable.data);
        else if (settings_set(settings, SETTING_LEVEL_SERVER, name, equals + 1, err) != STATUS_OK)
            return error_wrap(err, "environment variable %s", variable.data);
    }
    return STATUS_OK;
}

Status configuration_read_environment(Settings *settings, char *const *environment, Error *err)
{
    Arena arena = {0};
    Status status = read_variables(settings, environment, "KSQL_", &arena, err);
    if (status == STATUS_OK)
        status = read_variables(settings, environment, "WEIR_", &arena, err);
    arena_free(&arena);
    return status;
}
