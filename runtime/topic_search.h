/* topic_search.h: asks the log which topics a source stands for at present. Safe on any thread. */
#pragma once

#include "base/vector.h"
#include "planner/source.h"
#include "storage/log/log.h"

typedef VECTOR(LogTopic) FoundTopics;

/* Appends those that the source names, which must exist, and then those that its pattern matches,
 * by name. A pattern passes over the topic of `sink`, which may be NULL. */
Status topic_search(Log *log, const Source *source, const Source *sink, Arena *arena,
                    FoundTopics *found, Error *err);
