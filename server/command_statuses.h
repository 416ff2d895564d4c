/* command_statuses.h: what GET /status tells: the outcomes of the latest statements that this
 * server answered with a `currentStatus`, and of those that made what is in the catalog.
 *
 * Threading: any thread. */
#pragma once

#include <json-c/json.h>

#include "server/snapshot.h"

typedef struct CommandStatuses CommandStatuses;

CommandStatuses *command_statuses_new(void);
void command_statuses_free(CommandStatuses *statuses);

/* Notes a success. The texts are copied, and `query_id` may be NULL. */
void command_statuses_note(CommandStatuses *statuses, const char *command_id, const char *message,
                           const char *query_id);

/* An object that has a `commandStatus` for each command id. Release it with json_object_put. */
json_object *command_statuses_list(CommandStatuses *statuses, const Snapshot *snapshot);
