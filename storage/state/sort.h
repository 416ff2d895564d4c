/* sort.h: puts entries in key order. Private to storage/state. */
#pragma once

#include "storage/state/entry.h"

/* Their keys are all different. */
void entries_sort(StoreEntry **entries, size_t count);
