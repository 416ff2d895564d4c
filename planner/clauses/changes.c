/* CHANGES(t): a table's updates as a stream. */
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

Status clause_changes(Relation *relation, const AstRelation *call, Error *err)
{
    if (call->arguments.count > 0)
        return refuse(err, call->arguments.items[0]->span, "Write CHANGES(table).",
                      "CHANGES takes a table and nothing else");
    if (!relation->node->is_table)
        return refuse(err, call->input->span, "Read the stream as it is.",
                      "CHANGES takes a table, but this is a stream");
    relation_expire_rows(relation);
    relation_add_step(relation, PLAN_CHANGES)->is_table = false;
    return STATUS_OK;
}
