/* teardown.h: takes a service apart, by the statements that a user would send. */
#pragma once

#include "server/engine.h"

/* Ends every persistent query, and drops every stream, table and type. The topic of a CREATE ... AS
 * SELECT goes too if one of `patterns`, an array of regular expressions or NULL, matches its whole
 * name. A bad pattern is ERROR_REQUEST, before anything has changed. *sequence_number is that of
 * the last command. */
Status teardown_service(Engine *engine, json_object *patterns, int64_t *sequence_number,
                        Error *err);
