/* summary_result.h: the Result of a pull query that groups or sorts. It reads another Result, of
 * the plan's scan, to its end, and only then has rows of its own. */
#pragma once

#include "server/result_parts.h"

/* Takes over `scan`, even if it fails. That must have a `summary_plan`. */
Status summary_result_open(Runtime *runtime, Result *scan, size_t limit_bytes, Result **opened,
                           Error *err);
