/* times.h: dates and times as people and spreadsheets write them: "31/01/2026 9:30 PM",
 * "Sat, 31 Jan 2026", "2026-01-31T09:30:15+01:00".
 *
 * A value that is wrong is ERROR_RECORD, and one that needs a flag is ERROR_REQUEST. */
#pragma once

#include "base/value.h"
#include "cli/load/conventions.h"

/* Reads trimmed text as a DATE, TIME or TIMESTAMP. A bare number is taken in weir's own units if
 * `expects_number`, as for ROWTIME and JSON's numbers, unless its size suggests others. */
Status time_read(Conventions *conventions, Bytes text, TypeKind kind, bool expects_number,
                 Value *value, Error *err);
