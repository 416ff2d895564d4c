/* topic_survey.h: what the log holds for a source that is being declared. The functions that take
 * the execution as a `void *` answer the Planner's questions. */
#pragma once

#include "runtime/topic_search.h"
#include "server/statements/execution.h"

/* Those of its topics that exist, as the execution sees them. */
Status topic_survey_find(Execution *execution, const Source *source, FoundTopics *found,
                         Error *err);

Status topic_survey_widest_match(void *execution, const char *pattern, int32_t *partitions,
                                 Error *err);

/* Reads the newest records of each partition, about a thousand in all. */
Status topic_survey_sample_type(void *context, const Source *source, bool unwrapped,
                                const Type **type, Error *err);
