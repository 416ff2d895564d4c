/* query_options.h: what settings mean for a query that is about to start. */
#pragma once

#include "base/settings.h"
#include "runtime/query.h"

/* Everything that does not depend on the kind of query. It borrows `id` and `plan`. */
QueryOptions query_options_from(const Settings *settings, const char *id, const Plan *plan);

/* Whether a request gave the setting a value that the server's own settings do not. */
bool query_setting_is_overridden(const Settings *settings, const Settings *server, SettingId id);

/* All such settings, and any that shapes plans and has been set at all, since the query must be
 * planned alike whatever a server's settings are later. They borrow from `settings`. */
const LogSetting *query_overrides(const Settings *settings, const Settings *server, Arena *arena,
                                  size_t *count);

Status query_apply_overrides(Settings *settings, const LogSetting *overrides, size_t count,
                             Error *err);
