/* environment.h: reads the server's settings from environment variables. */
#pragma once

#include "cli/server/configuration.h"

/* KSQL_KSQL_SERVICE_ID and WEIR_KSQL_SERVICE_ID set ksql.service.id, and WEIR_MEMORY_LIMIT sets
 * weir.memory.limit. As in ksqlDB's image, "__" stands for '_', and KSQL_OPTS may hold
 * -DNAME=VALUE. Other programs use these prefixes too, so an unknown name is only noted. */
Status environment_read(Configuration *configuration, char *const *environment, Error *err);
