/* configuration.h: reads the server's settings from a file and from the environment. */
#pragma once

#include "base/settings.h"

/* A Java .properties file, in UTF-8 or as Windows saves it. White space after a value is dropped.
 */
Status configuration_read_file(Settings *settings, const char *path, Error *err);

/* KSQL_KSQL_SERVICE_ID and WEIR_KSQL_SERVICE_ID set ksql.service.id, and WEIR_MEMORY_LIMIT sets
 * weir.memory.limit. Other programs use these prefixes too, so an unknown name is only a warning.
 */
Status configuration_read_environment(Settings *settings, char *const *environment, Error *err);
