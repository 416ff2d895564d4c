#include "server/error_settings.h"

#include <inttypes.h>

#include "planner/properties.h"
#include "planner/refusal.h"
#include "server/names.h"

static const struct {
    PropertyId property;
    SettingId setting;
} kinds[FAULT_KIND_COUNT] = {
    [FAULT_DESERIALIZATION] = {PROPERTY_ON_DESERIALIZATION_ERROR, SETTING_ON_DESERIALIZATION_ERROR},
    [FAULT_PROCESSING] = {PROPERTY_ON_PROCESSING_ERROR, SETTING_ON_PROCESSING_ERROR},
    [FAULT_PRODUCTION] = {PROPERTY_ON_PRODUCTION_ERROR, SETTING_ON_PRODUCTION_ERROR},
};

static ErrorPolicy default_policy(const Settings *settings, FaultKind kind)
{
    if (kind == FAULT_DESERIALIZATION)
        return settings_flag(settings, SETTING_FAIL_ON_DESERIALIZATION) ? POLICY_FAIL
                                                                        : POLICY_DEAD_LETTER;
    if (kind == FAULT_PRODUCTION)
        return settings_flag(settings, SETTING_FAIL_ON_PRODUCTION) ? POLICY_FAIL : POLICY_SKIP;
    return POLICY_NULL;
}

static ErrorPolicy read_policy(const Settings *settings, FaultKind kind)
{
    static const char *const names[] = {
        [POLICY_DEAD_LETTER] = "dead_letter",
        [POLICY_SKIP] = "skip",
        [POLICY_FAIL] = "fail",
        [POLICY_NULL] = "null",
    };
    const char *name = settings_text(settings, kinds[kind].setting);
    if (name[0] == '\0')
        name = settings_text(settings, SETTING_ON_ERROR);
    for (ErrorPolicy policy = 0; policy < COUNT_OF(names); policy++) {
        if (strcmp(name, names[policy]) == 0)
            return policy;
    }
    return default_policy(settings, kind);
}

ErrorPolicies error_settings_read(const Settings *settings)
{
    const char *topic = settings_text(settings, SETTING_DEAD_LETTER_TOPIC);
    ErrorPolicies policies = {
        .dead_letter_topic = topic[0] != '\0' ? topic : NULL,
        .retry_attempts = settings_number(settings, SETTING_RETRY_ATTEMPTS),
        .retry_backoff_ms = settings_number(settings, SETTING_RETRY_BACKOFF_MS),
    };
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        policies.on[kind] = read_policy(settings, kind);
    return policies;
}

typedef struct Overrides {
    Arena *arena;
    VECTOR(LogSetting) settings;
} Overrides;

static void override(Overrides *overrides, LogSetting setting)
{
    for (size_t i = 0; i < overrides->settings.count; i++) {
        if (strcmp(overrides->settings.items[i].name, setting.name) == 0) {
            overrides->settings.items[i] = setting;
            return;
        }
    }
    VECTOR_PUSH_IN(overrides->arena, &overrides->settings, setting);
}

static void override_with(Overrides *overrides, SettingId id, const Property *property)
{
    if (!property_is_set(property))
        return;
    const char *value = property->text != NULL
                            ? property->text
                            : arena_format(overrides->arena, "%" PRId64, property->number);
    override(overrides, (LogSetting){setting_name(id), value});
}

static Status check_topic(const char *topic, const Plan *plan, Error *err)
{
    if (!log_topic_name_is_valid(topic))
        return refuse(err, (Span){0}, "Use up to 249 letters, digits, '.', '_' and '-'.",
                      "'%s' cannot be the name of a topic", topic);
    if (plan_uses_topic(plan, topic))
        return refuse(err, (Span){0}, "Name another in DEAD_LETTER_TOPIC.",
                      "the query's dead letters cannot go to '%s', which it %s", topic,
                      plan_reads_topic(plan, topic) ? "reads" : "writes");
    return names_refuse_internal_topic(topic, "write dead letters to", err);
}

/* The server's own default may be a topic that this query reads, to correct the letters of others.
 * The query then keeps its letters apart, so only what was chosen for it is checked. */
static Status check_chosen_topic(const Overrides *overrides, Span span, const Plan *plan,
                                 Error *err)
{
    for (size_t i = 0; i < overrides->settings.count; i++) {
        LogSetting setting = overrides->settings.items[i];
        if (strcmp(setting.name, setting_name(SETTING_DEAD_LETTER_TOPIC)) != 0 ||
            setting.value[0] == '\0' || check_topic(setting.value, plan, err) == STATUS_OK)
            continue;
        err->span = span;
        return STATUS_ERROR;
    }
    return STATUS_OK;
}

Status error_settings_add_properties(const AstStatement *statement, const Plan *plan, Arena *arena,
                                     Command *command, Error *err)
{
    Properties properties;
    TRY(properties_read(statement, &properties, err));
    const Property *given = properties.of;

    Overrides overrides = {.arena = arena};
    for (size_t i = 0; i < command->setting_count; i++)
        override(&overrides, command->settings[i]);
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        override_with(&overrides, kinds[kind].setting, &given[PROPERTY_ON_ERROR]);
        override_with(&overrides, kinds[kind].setting, &given[kinds[kind].property]);
    }
    override_with(&overrides, SETTING_DEAD_LETTER_TOPIC, &given[PROPERTY_DEAD_LETTER_TOPIC]);
    override_with(&overrides, SETTING_RETRY_ATTEMPTS, &given[PROPERTY_RETRY_ATTEMPTS]);
    override_with(&overrides, SETTING_RETRY_BACKOFF_MS, &given[PROPERTY_RETRY_BACKOFF_MS]);
    command->settings = overrides.settings.items;
    command->setting_count = overrides.settings.count;
    return check_chosen_topic(&overrides, given[PROPERTY_DEAD_LETTER_TOPIC].span, plan, err);
}
