/* command_schemas.h: the schemas that a command carries, so that neither applying it nor writing
 * its query's rows needs a registry. */
#pragma once

#include <json-c/json.h>

#include "planner/planner.h"
#include "storage/registry/registry.h"

typedef struct CommandSchemas {
    RegistrySchemas changes; /* To the built-in registry, as in book.h. */
    /* What a query writes with, as the `parts` of a LoadedSchema. Empty for other formats. */
    RegistrySchemas key_writer;
    RegistrySchemas value_writer;
} CommandSchemas;

/* These add members to the command's document, and read them, failing as command_decode does. */
void command_schemas_encode(json_object *document, const CommandSchemas *schemas);
Status command_schemas_decode(json_object *document, Arena *arena, CommandSchemas *schemas,
                              Error *err);

/* Parses the writers in `arena`, and lends them to the planner. */
Status command_schemas_lend_writers(const CommandSchemas *schemas, Arena *arena, Planner *planner,
                                    Error *err);
