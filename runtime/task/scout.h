/* scout.h: reads a pack a few rows ahead of its task, and shows them to the operator that will take
 * them. A store's entry that is not in the CPU's cache costs more than reading a row twice.
 *
 * A zeroed Scout is ready. Threading: the task's worker. */
#pragma once

#include "runtime/operators/operator.h"

typedef struct Scout {
    PackReader reader; /* Has nothing left once it has stopped. */
    const PackLayout *layout;
    Operator *op;
    Value *columns;
    Arena scratch;
} Scout;

/* Starts where `pack` stands. All are borrowed until the next pack. */
void scout_enter_pack(Scout *scout, const PackReader *pack, const PackLayout *layout, Operator *op);

void scout_read_entry(Scout *scout);

/* Call for each entry that the task reads. */
static inline void scout_step(Scout *scout)
{
    if (scout->reader.rest.length > 0)
        scout_read_entry(scout);
}

void scout_free(Scout *scout);
