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

/* Remembers a statement's entity, which may be NULL, if it is a `currentStatus`. */
void command_statuses_note(CommandStatuses *statuses, json_object *entity);

/* An object that has a `commandStatus` for each command id. Release it with json_object_put. */
json_object *command_statuses_list(CommandStatuses *statuses, const Snapshot *snapshot);
