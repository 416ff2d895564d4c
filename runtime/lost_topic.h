/* lost_topic.h: has a query let go of a topic that its pattern matched, and that was deleted.
 *
 * Kafka's clients know a topic only by its name. One that missed the deletion would go on from its
 * old offsets in a new topic of that name. Threading: any thread but the query's own. */
#pragma once

#include "runtime/query.h"

/* Returns once no session of the persistent query has a place in the topic. */
Status lost_topic_await(Query *query, const char *topic, int64_t deadline_ms, Error *err);
