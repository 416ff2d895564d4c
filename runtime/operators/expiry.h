/* expiry.h: STATE_TTL. It stands before a stored table, and sends it a deletion for each row that
 * has gone unchanged for that long.
 *
 * An index, in a store of its own, files each key under a time no later than its row's. An update
 * leaves the entry alone. When the entry falls due, the row is deleted or filed anew.
 *
 * Its time is the highest timestamp among the task's inputs. That is kept apart from the windows'
 * stream time, since a table's rows must not make a stream's late.
 *
 * At least once, the index's changelog is written before the table's, and what is deleted from it
 * or said of the time is a commit old. So a crash leaves no row unfiled, and expires none early. */
#pragma once

#include "runtime/operators/stored_table.h"

/* `next` takes the rows that `table` stores: it is the table, or the join that writes it. */
Operator *expiry_new(StoredTable *table, Store *index, Operator *next, OperatorContext *context);

/* Takes the dead letter of an expiry in that step, and deletes its row if that is still due. */
Operator *expiry_find_letter_port(const OperatorContext *context, const PlanNode *node);

/* Goes after each input of a task that has such tables, and lets their time pass. */
Operator *expiry_ticker_new(const PlanNode *input, Operator *next, OperatorContext *context);
