/* join_row.h: what every join operator needs: room for its row, filled a side at a time, and a way
 * in for the right side's rows.
 *
 * Ownership: the columns live in the context's arena, and their values are borrowed. */
#pragma once

#include "runtime/operators/operators.h"

typedef struct JoinRow {
    Value *columns; /* The key, and then the sides. */
    size_t key_count;
    Value *sides[JOIN_SIDE_COUNT];
    size_t counts[JOIN_SIDE_COUNT];
    const Eval *filter; /* NULL if equal keys are enough. */
} JoinRow;

JoinRow join_row_new(const PlanNode *node, Arena *arena);

static inline JoinSide join_other_side(JoinSide side)
{
    return side == JOIN_LEFT ? JOIN_RIGHT : JOIN_LEFT;
}

static inline void join_row_set_key(const JoinRow *row, const Value *key)
{
    memcpy(row->columns, key, row->key_count * sizeof(Value));
}

static inline void join_row_set_side(const JoinRow *row, JoinSide side, const Value *columns)
{
    memcpy(row->sides[side], columns, row->counts[side] * sizeof(Value));
}

static inline void join_row_clear_side(const JoinRow *row, JoinSide side)
{
    memset(row->sides[side], 0, row->counts[side] * sizeof(Value));
}

bool join_row_run_filter(const JoinRow *row, Operator *join);

/* Whether the sides, both filled, meet the rest of the join's condition. */
static inline bool join_row_passes(const JoinRow *row, Operator *join)
{
    return row->filter == NULL || join_row_run_filter(row, join);
}

typedef struct JoinMatch {
    bool found;
    int64_t timestamp_ms; /* The later of the two rows'. */
} JoinMatch;

/* Fills a side with the table's row for the key of `probe`, or clears it. */
Status join_row_look_up(const JoinRow *row, JoinSide side, StoredTable *table, const Row *probe,
                        JoinMatch *match, Error *err);

/* The join takes the left rows itself. The right ones go to `right_ops`, with an operator whose
 * `next` is the join. */
JoinPorts join_ports_new(Operator *join, const OperatorOps *right_ops);

Status join_store_damaged(const Operator *op, Error *err);
