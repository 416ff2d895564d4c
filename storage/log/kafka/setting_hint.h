/* setting_hint.h: the remedy for a client setting that librdkafka does not know. */
#pragma once

#include "base/error.h"

/* Suggests one of librdkafka's names, or of the Java names that weir translates. Always returns
 * STATUS_ERROR. */
Status setting_hint_for_unknown(const char *name, Error *err);
