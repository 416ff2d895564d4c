/* address.h: works out which task of a query replays a letter, and from which step on. */
#pragma once

#include "runtime/letters/letter.h"
#include "runtime/topology.h"

typedef struct LetterAddress {
    const Stage *stage;
    const PlanNode *node; /* The letter holds a source's record, or a row that this step gave. */
    const char *topic;
    int32_t partition;
    int32_t task; /* Its number in the stage. */
} LetterAddress;

/* `task_counts` has one for each stage. Fails with ERROR_RECORD, saying why, if the query has no
 * place for the letter. */
Status letter_address(const Letter *letter, const Topology *topology, const int32_t *task_counts,
                      LetterAddress *address, Error *err);
