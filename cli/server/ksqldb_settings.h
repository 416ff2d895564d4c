/* ksqldb_settings.h: what becomes of the settings in a ksqlDB server's file that weir does not
 * have. The tables are constant. */
#pragma once

#include <stdbool.h>

/* Settings that share a fate. */
typedef struct KsqldbSettings {
    /* Between spaces, with no "ksql.streams." in front. '*' stands for any text. */
    const char *names;
    const char *reason;
    /* If there is one, they are refused: to ignore them would take away a protection. */
    const char *remedy;
    const char *harmless_values; /* Between spaces. They turn that protection off. */
} KsqldbSettings;

/* Ends with one that has no `names`. */
extern const KsqldbSettings ksqldb_settings[];

/* NULL if the name is in no group. */
const KsqldbSettings *ksqldb_settings_find(const char *name);

bool ksqldb_settings_refuse(const KsqldbSettings *group, const char *value);

/* Whether ksqlDB takes the name with no prefix for its producers, and librdkafka has it too. */
bool ksqldb_setting_is_for_producers(const char *name);
