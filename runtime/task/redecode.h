/* redecode.h: serves a second source on a topic that the task already reads for another. It takes
 * the first one's row only as a cue, and decodes the record in hand its own way. The guard must be
 * up, so that a record that fails here is undone for the other source too. */
#pragma once

#include "runtime/formats/schema_cache.h"
#include "runtime/operators/operator.h"

Operator *redecode_new(const PlanNode *node, SchemaCache *schemas, Operator *next,
                       OperatorContext *context);
