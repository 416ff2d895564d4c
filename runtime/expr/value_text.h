/* value_text.h: a value as CAST to STRING shows it, which is as Java prints ksqlDB's objects. */
#pragma once

#include "base/value.h"

/* The text is borrowed until this thread next calls it, or text_begin. */
Bytes value_text(const Type *type, Value value);
