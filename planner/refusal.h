/* refusal.h: the shorthand with which the planner refuses a statement. */
#pragma once

#include "base/error.h"

/* As error_at, with a fixed remedy. */
#define refuse(err, span, hint, ...) \
    (error_fill(err, ERROR_STATEMENT, span, __VA_ARGS__), error_hint(err, "%s", hint))

/* For what ksqlDB or standard SQL would accept. */
#define refuse_unsupported(err, span, what) error_at(err, span, "weir does not support %s", what)
