/* schema_json.h: a RegistrySchema as the JSON object of Confluent's REST API, which commands hold
 * too: {"id", "subject", "version", "schemaType", "schema", "references"}. */
#pragma once

#include <json-c/json.h>

#include "storage/registry/registry.h"

/* Leaves out what is 0 or NULL. Release it with json_object_put. */
json_object *registry_schema_to_json(const RegistrySchema *schema);

/* What is left out is 0 or NULL, but a text with no type is Avro. Failures are ERROR_RECORD. */
Status registry_schema_from_json(json_object *document, Arena *arena, RegistrySchema *schema,
                                 Error *err);
