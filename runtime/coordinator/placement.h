/* placement.h: where a task goes when servers fail, worked out as the group's assignor would. Every
 * server comes to the same answer by itself. */
#pragma once

#include "storage/log/session.h"

/* Whether this member owns the partition now, or would after up to `failure_count` others had
 * failed. That is so of `failure_count` + 1 members, if the group has as many. */
bool placement_may_inherit(LogPlace place, size_t partition, size_t partition_count,
                           size_t failure_count);
