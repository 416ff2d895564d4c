#include "base/settings.h"

#include <inttypes.h>
#include <sched.h>
#include <strings.h>

#include "base/check.h"
#include "base/foreign_settings.h"
#include "base/setting_table.h"
#include "base/text_number.h"
#include "base/utf8.h"
#include "base/vector.h"

typedef struct SettingValue {
    char *text;
    int64_t number;
    bool is_set;
} SettingValue;

typedef struct NamedText {
    char *name;
    char *value;
} NamedText;

typedef VECTOR(NamedText) NamedTexts;

struct Settings {
    SettingValue values[SETTING_COUNT];
    NamedTexts client;
    NamedTexts variables;
    char *reader;
    char *credentials;
    bool is_forwarded;
};

static Status unknown_setting(const char *name, Error *err)
{
    error_fill(err, ERROR_REQUEST, (Span){0}, "there is no setting named '%s'",
               utf8_excerpt(bytes_of(name)).text);
    const char *meant = setting_table_suggest(name);
    if (meant != NULL)
        return error_hint(err, "Did you mean %s?", meant);
    return error_hint(err, "`weir server --show-settings` lists the settings.");
}

static Status bad_value(const SettingDef *def, const char *text, Error *err)
{
    return error_set(err, ERROR_REQUEST, "weir does not accept '%s' for %s",
                     utf8_excerpt(bytes_of(text)).text, def->name);
}

static Status check_choice(const SettingDef *def, const char **text, Error *err)
{
    Buffer listed = {0};
    for (size_t i = 0; def->choices[i] != NULL; i++) {
        if (strcasecmp(def->choices[i], *text) == 0) {
            *text = def->choices[i];
            buffer_free(&listed);
            return STATUS_OK;
        }
        buffer_append_format(&listed, "%s%s", i > 0 ? " or " : "", def->choices[i]);
    }
    bad_value(def, *text, err);
    error_fill_hint(err, "Use %s.", buffer_text(&listed));
    buffer_free(&listed);
    return STATUS_ERROR;
}

static Status check_number(const SettingDef *def, const char *text, int64_t *number, Error *err)
{
    static const char units[] = "kKmMgG";
    Bytes digits = bytes_of(text);
    int64_t scale = 1;
    const char *unit = digits.length > 0 ? strchr(units, text[digits.length - 1]) : NULL;
    if (def->kind == SETTING_KIND_BYTES && unit != NULL) {
        scale = INT64_C(1024) << (10 * ((unit - units) / 2));
        digits.length--;
    }
    if (text_integer_parse(digits, 0, def->maximum / scale, number) &&
        *number * scale >= def->minimum) {
        *number *= scale;
        return STATUS_OK;
    }
    bad_value(def, text, err);
    if (def->kind == SETTING_KIND_BYTES)
        return error_hint(err, "Give at least %" PRId64 " bytes; k, m or g may follow the number.",
                          def->minimum);
    return error_hint(err, "Give a whole number from %" PRId64 " to %" PRId64 ".", def->minimum,
                      def->maximum);
}

static Status check_name(const SettingDef *def, const char *text, Error *err)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789._-";
    if (text[strspn(text, allowed)] == '\0')
        return STATUS_OK;
    bad_value(def, text, err);
    return error_hint(err, "As in a topic's name, use only letters, digits, '.', '_' and '-'.");
}

static void replace_value(SettingValue *value, const SettingValue *replacement)
{
    char *text = memory_copy_text(replacement->text);
    free(value->text);
    *value = (SettingValue){text, replacement->number, replacement->is_set};
}

static Status assign(SettingValue *value, const SettingDef *def, const char *text, Error *err)
{
    int64_t number = 0;
    if (def->kind == SETTING_KIND_NAME)
        TRY(check_name(def, text, err));
    else if (def->kind == SETTING_KIND_CHOICE && strcmp(text, def->initial) != 0)
        TRY(check_choice(def, &text, err));
    else if (def->kind == SETTING_KIND_NUMBER || def->kind == SETTING_KIND_BYTES)
        TRY(check_number(def, text, &number, err));
    replace_value(value, &(SettingValue){(char *)text, number, true});
    return STATUS_OK;
}

static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Settings *settings_new(void)
{
    Settings *settings = MEMORY_NEW(Settings);
    char *cores = memory_format("%d", usable_cores());
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *initial = id == SETTING_WORKERS ? cores : setting_table[id].initial;
        Error err;
        CHECK(assign(&settings->values[id], &setting_table[id], initial, &err) == STATUS_OK);
        settings->values[id].is_set = false;
    }
    free(cores);
    return settings;
}

static void add_text(NamedTexts *texts, const char *name, const char *value)
{
    VECTOR_PUSH(texts, (NamedText){memory_copy_text(name), memory_copy_text(value)});
}

static void copy_texts(NamedTexts *copy, const NamedTexts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        add_text(copy, texts->items[i].name, texts->items[i].value);
}

static void free_texts(NamedTexts *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        free(texts->items[i].name);
        free(texts->items[i].value);
    }
    VECTOR_FREE(texts);
}

static void set_for_clients(Settings *settings, const char *name, const char *value)
{
    for (size_t i = 0; i < settings->client.count; i++) {
        NamedText *setting = &settings->client.items[i];
        if (strcmp(setting->name, name) == 0) {
            free(setting->value);
            setting->value = memory_copy_text(value);
            return;
        }
    }
    add_text(&settings->client, name, value);
}

Settings *settings_copy(const Settings *settings)
{
    Settings *copy = MEMORY_NEW(Settings);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        replace_value(&copy->values[id], &settings->values[id]);
    copy_texts(&copy->client, &settings->client);
    copy_texts(&copy->variables, &settings->variables);
    settings_set_reader(copy, settings->reader);
    settings_set_sender(copy, settings->credentials, settings->is_forwarded);
    return copy;
}

void settings_free(Settings *settings)
{
    if (settings == NULL)
        return;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        free(settings->values[id].text);
    free_texts(&settings->client);
    free_texts(&settings->variables);
    free(settings->reader);
    free(settings->credentials);
    free(settings);
}

bool settings_name_is_known(const char *name)
{
    return setting_table_find(name) != NULL || setting_is_for_clients(name) ||
           foreign_setting_is_known(SETTING_LEVEL_SERVER, setting_bare_name(name));
}

/* Sets *def to NULL for a Kafka client's setting. */
static Status find_settable(const char *name, SettingLevel level, const SettingDef **def,
                            Error *err)
{
    *def = setting_table_find(name);
    if (*def == NULL && !setting_is_for_clients(name))
        return unknown_setting(name, err);
    if (level == SETTING_LEVEL_QUERY && (*def == NULL || (*def)->level != SETTING_LEVEL_QUERY)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s is a setting of the server, not of a query",
                   utf8_excerpt(bytes_of(name)).text);
        return error_hint(err, "Give it to weir server with --set or --config.");
    }
    return STATUS_OK;
}

static bool is_foreign(SettingLevel level, const char *name)
{
    const SettingDef *def = setting_table_find(name);
    return (def == NULL || def->level < level) &&
           foreign_setting_is_known(level, setting_bare_name(name));
}

static bool is_denied(const Settings *settings, const char *name)
{
    const SettingDef *def = setting_table_find(name);
    char *list = memory_copy_text(settings_text(settings, SETTING_DENIED_OVERRIDES));
    bool is_listed = false;
    for (char *rest = list; rest != NULL && !is_listed;) {
        const char *item = strsep(&rest, ", ");
        is_listed = def != NULL ? setting_table_find(item) == def : strcmp(item, name) == 0;
    }
    free(list);
    return is_listed;
}

Status settings_check_override(const Settings *settings, const char *name, Error *err)
{
    const SettingDef *def;
    if (!is_foreign(SETTING_LEVEL_QUERY, name))
        TRY(find_settable(name, SETTING_LEVEL_QUERY, &def, err));
    if (!is_denied(settings, name))
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST, "this server lets no request set %s: it is in %s", name,
                     setting_name(SETTING_DENIED_OVERRIDES));
}

Status settings_set(Settings *settings, SettingLevel level, const char *name, const char *value,
                    Error *err)
{
    if (is_foreign(level, name))
        return foreign_setting_check(setting_bare_name(name), value, err);
    const SettingDef *def;
    TRY(find_settable(name, level, &def, err));
    if (def != NULL)
        return assign(&settings->values[def - setting_table], def, value, err);
    set_for_clients(settings, setting_bare_name(name), value);
    return STATUS_OK;
}

Status settings_unset(Settings *settings, const Settings *base, const char *name, Error *err)
{
    if (is_foreign(SETTING_LEVEL_QUERY, name))
        return STATUS_OK;
    const SettingDef *def;
    TRY(find_settable(name, SETTING_LEVEL_QUERY, &def, err));
    replace_value(&settings->values[def - setting_table], &base->values[def - setting_table]);
    return STATUS_OK;
}

const char *settings_text(const Settings *settings, SettingId id)
{
    return settings->values[id].text;
}

int64_t settings_number(const Settings *settings, SettingId id)
{
    return settings->values[id].number;
}

bool settings_flag(const Settings *settings, SettingId id)
{
    return strcmp(settings->values[id].text, "true") == 0;
}

bool settings_is_secret(const Settings *settings, SettingId id)
{
    const char *text = settings->values[id].text;
    if (id == SETTING_REGISTRY_URL)
        return strchr(text, '@') != NULL;
    return setting_table[id].is_secret && text[0] != '\0';
}

const char *setting_name(SettingId id)
{
    return setting_table[id].name;
}

SettingLevel setting_level(SettingId id)
{
    return setting_table[id].level;
}

bool setting_shapes_plans(SettingId id)
{
    return setting_table[id].shapes_plans;
}

bool settings_is_set(const Settings *settings, SettingId id)
{
    return settings->values[id].is_set;
}

size_t settings_client_count(const Settings *settings)
{
    return settings->client.count;
}

const char *settings_client_name(const Settings *settings, size_t index)
{
    return settings->client.items[index].name;
}

const char *settings_client_value(const Settings *settings, size_t index)
{
    return settings->client.items[index].value;
}

bool settings_client_is_secret(const Settings *settings, size_t index)
{
    static const char *const signs[] = {"sasl.", "password", "secret", "key", "token"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(settings->client.items[index].name, signs[i]) != NULL)
            return true;
    }
    return false;
}

void settings_set_reader(Settings *settings, const char *user)
{
    free(settings->reader);
    settings->reader = user != NULL ? memory_copy_text(user) : NULL;
}

void settings_set_sender(Settings *settings, const char *credentials, bool is_forwarded)
{
    free(settings->credentials);
    settings->credentials = credentials != NULL ? memory_copy_text(credentials) : NULL;
    settings->is_forwarded = is_forwarded;
}

const char *settings_credentials(const Settings *settings)
{
    return settings->credentials;
}

bool settings_are_forwarded(const Settings *settings)
{
    return settings->is_forwarded;
}

const char *settings_reader(const Settings *settings)
{
    return settings->reader;
}

static NamedText *find_variable(const Settings *settings, Bytes name)
{
    for (size_t i = 0; i < settings->variables.count; i++) {
        NamedText *variable = &settings->variables.items[i];
        if (strlen(variable->name) == name.length &&
            strncasecmp(variable->name, name.data, name.length) == 0)
            return variable;
    }
    return NULL;
}

void settings_define(Settings *settings, const char *name, const char *value)
{
    settings_undefine(settings, name);
    add_text(&settings->variables, name, value);
}

bool settings_undefine(Settings *settings, const char *name)
{
    NamedText *variable = find_variable(settings, bytes_of(name));
    if (variable == NULL)
        return false;
    free(variable->name);
    free(variable->value);
    *variable = settings->variables.items[--settings->variables.count];
    return true;
}

const char *settings_find_variable(const Settings *settings, Bytes name)
{
    const NamedText *variable = find_variable(settings, name);
    return variable != NULL ? variable->value : NULL;
}

size_t settings_variable_count(const Settings *settings)
{
    return settings->variables.count;
}

const char *settings_variable_name(const Settings *settings, size_t index)
{
    return settings->variables.items[index].name;
}

const char *settings_variable_value(const Settings *settings, size_t index)
{
    return settings->variables.items[index].value;
}
