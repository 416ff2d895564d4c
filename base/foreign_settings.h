/* foreign_settings.h: settings of ksqlDB that weir does not have, but that existing clients and
 * scripts send, and that it can take without changing any answer. Safe on any thread. */
#pragma once

#include "base/settings.h"

/* `name` has no "ksql.streams." in front. A request may give those that only tune ksqlDB or its
 * Kafka clients, and anyone may give a switch the value that weir behaves by. */
bool foreign_setting_is_known(SettingLevel level, const char *name);

/* For one that is known. */
Status foreign_setting_check(const char *name, const char *value, Error *err);
