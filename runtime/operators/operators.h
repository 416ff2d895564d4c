/* operators.h: a constructor for each kind of plan node. plan.h says what each one does. */
#pragma once

#include "runtime/operators/join_clock.h"
#include "runtime/operators/operator.h"
#include "runtime/operators/stored_table.h"
#include "runtime/outbox.h"
#include "runtime/router.h"

Operator *filter_new(const PlanNode *node, Operator *next, OperatorContext *context);
Operator *project_new(const PlanNode *node, Operator *next, OperatorContext *context);
Operator *tee_new(const PlanNode *node, Operator *first, Operator *second,
                  OperatorContext *context);
Operator *changes_new(const PlanNode *node, Operator *next, OperatorContext *context);
Operator *explode_new(const PlanNode *node, Operator *next, OperatorContext *context);
Operator *global_join_new(const PlanNode *node, Operator *next, OperatorContext *context);

/* `next` is NULL if only a join or pull queries read the table. `store` is NULL in a pull query,
 * which fetches the stored rows itself. */
StoredTable *table_new(const PlanNode *node, Store *store, Operator *next,
                       OperatorContext *context);
StoredTable *aggregate_new(const PlanNode *node, Store *store, Operator *next,
                           OperatorContext *context);

Operator *distinct_new(const PlanNode *node, Store *store, Operator *next,
                       OperatorContext *context);

/* Goes before the repartition that feeds `aggregate`, which is of a table. */
Operator *argument_check_new(const PlanNode *aggregate, Operator *next, OperatorContext *context);

/* Goes before a repartition that takes partial rows. Its memory comes out of *spare_bytes. */
Operator *combiner_new(const PlanNode *aggregate, _Atomic int64_t *spare_bytes,
                       Operator *repartition, OperatorContext *context);

Operator *stream_table_join_new(const PlanNode *node, StoredTable *table, Operator *next,
                                OperatorContext *context);

/* Where the rows of a join's inputs are pushed. */
typedef struct JoinPorts {
    Operator *sides[JOIN_SIDE_COUNT];
} JoinPorts;

/* These joins write their tables themselves, so the tables have no `next` and nothing feeds them.
 */
JoinPorts stream_join_new(const PlanNode *node, Store *store, InputProgress progress,
                          Operator *next, OperatorContext *context);
JoinPorts table_join_new(const PlanNode *node, StoredTable *left, StoredTable *right,
                         Operator *next, OperatorContext *context);
JoinPorts foreign_key_join_new(const PlanNode *node, Store *store, StoredTable *right,
                               Operator *next, OperatorContext *context);

Operator *processor_new(const PlanNode *node, Store *store, InputProgress progress, Operator *next,
                        OperatorContext *context);

/* The steps before and after a foreign-key join. */
Operator *subscribe_new(const PlanNode *node, Store *store, Operator *next,
                        OperatorContext *context);
Operator *latest_answer_new(const PlanNode *node, Store *store, Operator *next,
                            OperatorContext *context);

/* With `sends_marks`, it keeps every downstream task told of its stream time and pace. */
Operator *repartition_new(const PlanNode *node, PackSender sender, bool sends_marks, Outbox *outbox,
                          OutboxTopic topic, OperatorContext *context);
Operator *sink_new(const PlanNode *node, Outbox *outbox, Router *router, OperatorContext *context);
Operator *output_new(const PlanNode *node, const RowReceiver *receiver, OperatorContext *context);

/* Whichever of the constructors above fits a node that has one input and no store. */
Operator *stateless_operator_new(const PlanNode *node, Operator *next, OperatorContext *context);

/* Whichever fits a node whose store holds a table. */
StoredTable *stored_operator_new(const PlanNode *node, Store *store, Operator *next,
                                 OperatorContext *context);
