#include "server/command_schemas.h"

#include "runtime/formats/loaded_schema.h"
#include "server/document.h"
#include "storage/registry/schema_json.h"

static void encode_list(json_object *document, const char *name, RegistrySchemas schemas)
{
    if (schemas.count == 0)
        return;
    json_object *array = document_put_array(document, name);
    for (size_t i = 0; i < schemas.count; i++)
        document_append(array, registry_schema_to_json(&schemas.items[i]));
}

void command_schemas_encode(json_object *document, const CommandSchemas *schemas)
{
    encode_list(document, "schema_changes", schemas->changes);
    encode_list(document, "key_writer", schemas->key_writer);
    encode_list(document, "value_writer", schemas->value_writer);
}

static Status decode_list(json_object *document, const char *name, bool are_changes, Arena *arena,
                          RegistrySchemas *schemas, Error *err)
{
    *schemas = (RegistrySchemas){0};
    json_object *array = json_object_object_get(document, name);
    if (array == NULL)
        return STATUS_OK;
    if (!json_object_is_type(array, json_type_array))
        return error_set(err, ERROR_RECORD, "its \"%s\" is no array", name);
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        RegistrySchema schema;
        TRY(registry_schema_from_json(json_object_array_get_idx(array, i), arena, &schema, err));
        if ((are_changes ? schema.subject : schema.text) == NULL)
            return error_set(err, ERROR_RECORD, "one of its \"%s\" is incomplete", name);
        VECTOR_PUSH_IN(arena, schemas, schema);
    }
    return STATUS_OK;
}

Status command_schemas_decode(json_object *document, Arena *arena, CommandSchemas *schemas,
                              Error *err)
{
    TRY(decode_list(document, "schema_changes", true, arena, &schemas->changes, err));
    TRY(decode_list(document, "key_writer", false, arena, &schemas->key_writer, err));
    return decode_list(document, "value_writer", false, arena, &schemas->value_writer, err);
}

Status command_schemas_lend_writers(const CommandSchemas *schemas, Arena *arena, Planner *planner,
                                    Error *err)
{
    if (schemas->key_writer.count > 0)
        TRY(schema_load_parts(schemas->key_writer, arena, &planner->key_writer, err));
    if (schemas->value_writer.count > 0)
        TRY(schema_load_parts(schemas->value_writer, arena, &planner->value_writer, err));
    return STATUS_OK;
}
