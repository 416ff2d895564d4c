/* feedback.h: refuses a query whose rows would come back to it because a pattern happens to match
 * a sink. A loop whose topics are all named is taken to be meant. */
#pragma once

#include "server/statements/execution.h"

Status feedback_check(Execution *execution, const Plan *plan, Error *err);
