/* summary.h: the part of a pull query that needs all of its rows: GROUP BY, the aggregates, and
 * ORDER BY. It takes the rows of the plan's `scanned` step, and then gives the client's.
 *
 * Ownership: it borrows the plan. Threading: one thread at a time. */
#pragma once

#include "runtime/query.h"

typedef struct Summary Summary;

/* Its groups and sorted rows may take `limit_bytes` together. Past that, its calls fail. */
Status summary_open(Runtime *runtime, const Plan *plan, size_t limit_bytes, Summary **opened,
                    Error *err);

Status summary_add(Summary *summary, const Value *columns, Error *err);

/* After the last row: hands the next chunk, which may be empty, to receiver->row. The caller
 * applies the LIMIT. */
Status summary_next(Summary *summary, const RowReceiver *receiver, bool *done, Error *err);

void summary_close(Summary *summary);
