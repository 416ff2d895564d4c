/* text_time.h: DATE, TIME and TIMESTAMP values as ISO 8601 text, in UTC and the Gregorian
 * calendar. Parsers take the whole text, and return false if it has another form or names a day or
 * a time that does not exist. Safe on any thread. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* "2026", "2026-01" or "2026-01-31". A year outside 0000 to 9999 has a sign. */
bool text_date_parse(Bytes text, int64_t *days);

/* "09:30", "09:30:15" or "09:30:15.250". Up to six more fraction digits are dropped. */
bool text_time_parse(Bytes text, int64_t *time_ms);

/* A date as above; or a whole date, "T", as much of "09:30:15.250" as is known, and optionally "Z"
 * or an offset such as "+02", "-0500" or "+05:30". "T24:00" is the end of the day. */
bool text_timestamp_parse(Bytes text, int64_t *timestamp_ms);

/* A timestamp as other programs write it in records: a whole date, and optionally a time of at
 * least hours and minutes, after "T" or a space. Its fraction may have nine digits, of which three
 * are kept. A space may precede the zone, which may also be "UTC". Letters may be in lower case. */
bool text_timestamp_parse_foreign(Bytes text, int64_t *timestamp_ms);

/* "2026-01-31". `days` fits 32 bits, as every DATE does. */
void text_date_print(Buffer *out, int64_t days);

/* "09:30:15", or "09:30" on the minute. As in ksqlDB, milliseconds are dropped. */
void text_time_print(Buffer *out, int64_t time_ms);

/* "2026-01-31T09:30:15.250". */
void text_timestamp_print(Buffer *out, int64_t timestamp_ms);
