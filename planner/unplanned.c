#include "planner/unplanned.h"

#include "planner/refusal.h"

Status unplanned_check(const AstSelect *select, Error *err)
{
    if (select->distinct_on.count > 0 || select->distinct_within.present)
        return refuse_unsupported(err, select->span, "DISTINCT ON");
    return STATUS_OK;
}
