/* declare_time.h: the properties that say what time means to a source, and when its rows expire. */
#pragma once

#include "planner/properties.h"
#include "planner/relation.h"

/* These are for a declared source, whose topics and TIMESTAMP are settled. */
Status declare_time_semantics(const Properties *properties, Source *source, Error *err);
Status declare_state_ttl(const Properties *properties, Source *source, Error *err);

/* What a CREATE ... AS SELECT says of the sources that it reads. A fault in its WITH list is left
 * for declare_sink to report. */
TimeSemantics declare_query_time_semantics(const AstStatement *statement);

/* Changes a query's own copy of a source to that. A global table's rows are not read in time. */
void declare_override_time(Source *source, TimeSemantics semantics);

/* Gives such a statement's STATE_TTL to the step that stores its table. *ttl_ms is 0 for none. */
Status declare_expiring_result(const Relation *relation, const AstStatement *statement,
                               int64_t *ttl_ms, Error *err);
