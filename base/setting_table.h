/* setting_table.h: declares each setting, with its type, default and description. Checking,
 * `weir server --show-settings` and docs/settings.md all read this table, which is constant. */
#pragma once

#include "base/settings.h"

typedef enum SettingKind {
    SETTING_KIND_TEXT,
    SETTING_KIND_NAME,   /* Letters, digits, '.', '_' and '-': it becomes part of topic names. */
    SETTING_KIND_CHOICE, /* In any letter case. */
    SETTING_KIND_NUMBER,
    SETTING_KIND_BYTES, /* A number that may end in k, m or g. */
} SettingKind;

typedef struct SettingDef {
    const char *name;
    const char *alias;
    SettingLevel level;
    SettingKind kind;
    const char *initial; /* NULL for the number of cores. */
    const char *choices[5];
    int64_t minimum;
    int64_t maximum;
    bool shapes_plans;
    bool is_secret;
    const char *description;
} SettingDef;

extern const SettingDef setting_table[SETTING_COUNT];

/* The name, with no "ksql.streams." in front. */
const char *setting_bare_name(const char *name);

/* By its name or its alias. NULL if there is none. */
const SettingDef *setting_table_find(const char *name);

/* Whether the name is one of those that go to the Kafka clients. */
bool setting_is_for_clients(const char *name);

/* The name that an unknown one was probably meant to be, or NULL. */
const char *setting_table_suggest(const char *name);
