/* exact_key.h: recognises a WHERE that names one key of a table and says nothing else. A pull query
 * with such a WHERE needs no filter, so its plan is the same for every key. */
#pragma once

#include "base/value.h"
#include "parser/ast.h"
#include "planner/source.h"

/* `select` reads `table`, by name and with no join. Fills a value for each key column, which may
 * borrow from the tree. Only literals that need no conversion count. */
bool exact_key_find(const AstSelect *select, const Source *table, Value *key);
