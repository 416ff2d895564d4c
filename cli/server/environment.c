#include "cli/server/environment.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/setting_table.h"

#define JAVA_OPTIONS "KSQL_OPTS"

static const struct {
    const char *pattern;
    const char *reason;
} other_variables[] = {
    {"KSQL_*_OPTS", "it is for the JVM; weir.memory.limit bounds memory"},
    {"KSQL_CLASSPATH", "it is for the JVM"},
    {"KSQL_LOG4J*", "weir logs by weir.log.level and weir.log.format"},
    {"KSQL_CUB_*", "weir waits for Kafka for as long as it takes"},
    {"KSQL_CONNECT_*", "weir has no connectors"},
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *dotted_name(const char *variable, Arena *arena)
{
    char *name = arena_allocate_zeroed(arena, strlen(variable) + 1, 1);
    for (char *end = name; *variable != '\0'; variable++) {
        if (starts_with(variable, "__"))
            *end++ = *variable++;
        else
            *end++ = (char)(*variable == '_' ? '.' : tolower((unsigned char)*variable));
    }
    return name;
}

/* The variable with that prefix that sets the name. */
static const char *variable_for(const char *prefix, const char *name, Arena *arena)
{
    char *letters = arena_allocate_zeroed(arena, strlen(name) + 1, 2);
    for (char *end = letters; *name != '\0'; name++) {
        if (*name == '_')
            *end++ = '_';
        *end++ = (char)(*name == '.' ? '_' : toupper((unsigned char)*name));
    }
    return starts_with(letters, prefix) ? letters : arena_format(arena, "%s%s", prefix, letters);
}

static const char *explain_unknown(const char *variable, const char *prefix, Arena *arena)
{
    const char *meant = setting_table_suggest(dotted_name(variable + strlen(prefix), arena));
    if (meant == NULL)
        meant = setting_table_suggest(dotted_name(variable, arena));
    if (meant == NULL)
        return "it names no setting";
    return arena_format(arena, "it names no setting. Did you mean %s?",
                        variable_for(prefix, meant, arena));
}

/* ksqlDB takes Java's system properties for settings, so one may turn authentication on. */
static Status read_java_options(Configuration *configuration, const char *options, Error *err)
{
    char *rest = (char *)arena_copy_text(configuration->arena, options);
    while (rest != NULL) {
        char *value = strsep(&rest, " \t\n");
        const char *option = strsep(&value, "=");
        if (starts_with(option, "-D") && value != NULL && configuration_knows(option + 2))
            TRY(configuration_set(configuration, option + 2, value, err));
        else if (option[0] == '-')
            configuration_note(configuration,
                               arena_format(configuration->arena, "%s in " JAVA_OPTIONS, option),
                               "it names no setting");
    }
    return STATUS_OK;
}

static Status read_variable(Configuration *configuration, const char *prefix, const char *variable,
                            const char *value, Error *err)
{
    if (strcmp(variable, JAVA_OPTIONS) == 0)
        return read_java_options(configuration, value, err);
    if (strcmp(variable, "WEIR_PASSWORD") == 0 || strcmp(variable, "WEIR_TOKEN") == 0 ||
        strcmp(variable, "WEIR_HISTORY") == 0)
        return STATUS_OK; /* The shell's. */
    for (size_t i = 0; i < COUNT_OF(other_variables); i++) {
        if (fnmatch(other_variables[i].pattern, variable, 0) == 0) {
            configuration_note(configuration, variable, other_variables[i].reason);
            return STATUS_OK;
        }
    }
    Arena *arena = configuration->arena;
    const char *name = dotted_name(variable + strlen(prefix), arena);
    if (!configuration_knows(name))
        name = dotted_name(variable, arena);
    if (configuration_knows(name))
        return configuration_set(configuration, name, value, err);
    configuration_note(configuration, variable, explain_unknown(variable, prefix, arena));
    return STATUS_OK;
}

static Status read_variables(Configuration *configuration, char *const *environment,
                             const char *prefix, Error *err)
{
    for (; *environment != NULL; environment++) {
        if (!starts_with(*environment, prefix))
            continue;
        char *value = (char *)arena_copy_text(configuration->arena, *environment);
        const char *variable = strsep(&value, "=");
        if (value != NULL &&
            read_variable(configuration, prefix, variable, value, err) != STATUS_OK)
            return error_wrap(err, "environment variable %s", variable);
    }
    return STATUS_OK;
}

Status environment_read(Configuration *configuration, char *const *environment, Error *err)
{
    TRY(read_variables(configuration, environment, "KSQL_", err));
    return read_variables(configuration, environment, "WEIR_", err);
}
