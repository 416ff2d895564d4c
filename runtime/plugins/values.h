/* values.h: turns weir's values into a plug-in's, and back. The two are kept apart so that Value
 * may change while built plug-ins go on working. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "runtime/plugins/weir_plugin.h"

/* The result borrows from `value` and the arena. */
WeirValue plugin_value_export(const Type *type, Value value, Arena *arena);

/* The result borrows from the arena alone. A value that does not fit its type is ERROR_RECORD. */
Status plugin_value_import(const Type *type, const WeirValue *given, Arena *arena, Value *value,
                           Error *err);
