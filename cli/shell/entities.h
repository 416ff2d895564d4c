/* entities.h: shows the entities that POST /ksql answers with. */
#pragma once

#include <json-c/json.h>

#include "cli/terminal/output.h"

/* Fails if the entity says that its command failed. */
Status entity_show(Output *output, json_object *entity, Error *err);
