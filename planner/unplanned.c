#include "planner/unplanned.h"

#include "planner/refusal.h"

Status unplanned_check(const AstSelect *select, Error *err)
{
    bool nests = select->from.kind != AST_RELATION_NAME;
    for (size_t i = 0; i < select->joins.count; i++)
        nests |= select->joins.items[i].right.kind != AST_RELATION_NAME;
    if (nests || select->with.count > 0 || select->union_all.count > 0)
        return refuse_unsupported(err, select->span, "subqueries and UNION ALL");
    if (select->distinct_on.count > 0 || select->distinct_within.present)
        return refuse_unsupported(err, select->span, "DISTINCT ON");
    if (select->order_by.count > 0)
        return refuse_unsupported(err, select->span, "ORDER BY");
    return STATUS_OK;
}
