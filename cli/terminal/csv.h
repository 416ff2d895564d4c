/* csv.h: writes cells as RFC 4180 has them, and so that a spreadsheet runs none as a formula. */
#pragma once

#include "base/buffer.h"

/* Absent text is NULL, which leaves the cell empty; an empty string is quoted. For a terminal,
 * control characters are escaped. */
void csv_append_cell(Buffer *out, Bytes text, bool is_for_terminal);
