/* row_letter.h: an intermediate row as a letter that people can read and correct. Its key and its
 * value are JSON objects with a member for each column.
 *
 * Ownership: results live in the arena, and borrow from the node and the letter. */
#pragma once

#include "planner/plan.h"
#include "runtime/letters/letter.h"
#include "runtime/row.h"

/* Sets the letter's record, and the notes that hold the rest of a row that `node` gave. */
void row_letter_write(Letter *letter, const PlanNode *node, const Row *row, Arena *arena);

/* Failures are ERROR_RECORD. */
Status row_letter_read(const Letter *letter, const PlanNode *node, Arena *arena, Row *row,
                       Error *err);
