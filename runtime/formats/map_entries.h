/* map_entries.h: makes a MAP of the entries that a record holds, in which a key may come twice. */
#pragma once

#include "base/value.h"

/* `items` are keys and values in turn; the keys are STRING, BYTES or NULL. Keeps the last value of
 * each key, in the place of the first. Returns how many entries are left. */
size_t map_drop_repeated_keys(Value *items, size_t entry_count, Arena *scratch);
