#include "storage/registry/schema_json.h"

#include "base/check.h"

static json_object *checked(json_object *made)
{
    CHECK(made != NULL);
    return made;
}

static void put(json_object *object, const char *name, json_object *member)
{
    CHECK(json_object_object_add(object, name, checked(member)) == 0);
}

static void put_text(json_object *object, const char *name, const char *text)
{
    if (text != NULL)
        put(object, name, json_object_new_string(text));
}

static void put_number(json_object *object, const char *name, int32_t number)
{
    if (number != 0)
        put(object, name, json_object_new_int(number));
}

json_object *registry_schema_to_json(const RegistrySchema *schema)
{
    json_object *document = checked(json_object_new_object());
    put_number(document, "id", schema->id);
    put_text(document, "subject", schema->subject);
    put_number(document, "version", schema->version);
    put_text(document, "schemaType", schema->type);
    put_text(document, "schema", schema->text);
    if (schema->reference_count == 0)
        return document;
    json_object *references = json_object_new_array();
    put(document, "references", references);
    for (size_t i = 0; i < schema->reference_count; i++) {
        json_object *reference = checked(json_object_new_object());
        put_text(reference, "name", schema->references[i].name);
        put_text(reference, "subject", schema->references[i].subject);
        put_number(reference, "version", schema->references[i].version);
        CHECK(json_object_array_add(references, reference) == 0);
    }
    return document;
}

/* *member is NULL if it is missing or null. */
static Status get(json_object *object, const char *name, json_type type, json_object **member,
                  Error *err)
{
    if (!json_object_is_type(object, json_type_object))
        return error_set(err, ERROR_RECORD, "an object with \"%s\" was expected", name);
    *member = json_object_object_get(object, name);
    if (*member == NULL || json_object_is_type(*member, type))
        return STATUS_OK;
    return error_set(err, ERROR_RECORD, "\"%s\" is no %s", name, json_type_to_name(type));
}

static Status get_text(json_object *object, const char *name, Arena *arena, const char **text,
                       Error *err)
{
    json_object *member;
    TRY(get(object, name, json_type_string, &member, err));
    *text = arena_copy_text(arena, json_object_get_string(member));
    return STATUS_OK;
}

static Status get_number(json_object *object, const char *name, int32_t *number, Error *err)
{
    json_object *member;
    TRY(get(object, name, json_type_int, &member, err));
    *number = json_object_get_int(member);
    if (*number != json_object_get_int64(member))
        return error_set(err, ERROR_RECORD, "\"%s\" is out of range", name);
    return STATUS_OK;
}

static Status get_reference(json_object *document, Arena *arena, RegistryReference *reference,
                            Error *err)
{
    TRY(get_text(document, "name", arena, &reference->name, err));
    TRY(get_text(document, "subject", arena, &reference->subject, err));
    TRY(get_number(document, "version", &reference->version, err));
    if (reference->name == NULL || reference->subject == NULL)
        return error_set(err, ERROR_RECORD, "a reference lacks its name or its subject");
    return STATUS_OK;
}

static bool is_encryption_rule(json_object *rule)
{
    const char *type = json_object_get_string(json_object_object_get(rule, "type"));
    return type != NULL && strncmp(type, "ENCRYPT", strlen("ENCRYPT")) == 0 &&
           !json_object_get_boolean(json_object_object_get(rule, "disabled"));
}

/* json-c finds no member in what is not an object, NULL included. */
static bool demands_encryption(json_object *document)
{
    static const char *const lists[] = {"domainRules", "encodingRules"};
    json_object *rule_set = json_object_object_get(document, "ruleSet");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_object *rules = json_object_object_get(rule_set, lists[i]);
        if (!json_object_is_type(rules, json_type_array))
            continue;
        for (size_t j = 0; j < json_object_array_length(rules); j++) {
            if (is_encryption_rule(json_object_array_get_idx(rules, j)))
                return true;
        }
    }
    return false;
}

Status registry_schema_from_json(json_object *document, Arena *arena, RegistrySchema *schema,
                                 Error *err)
{
    *schema = (RegistrySchema){.demands_encryption = demands_encryption(document)};
    TRY(get_number(document, "id", &schema->id, err));
    TRY(get_text(document, "subject", arena, &schema->subject, err));
    TRY(get_number(document, "version", &schema->version, err));
    TRY(get_text(document, "schemaType", arena, &schema->type, err));
    TRY(get_text(document, "schema", arena, &schema->text, err));
    if (schema->type == NULL && schema->text != NULL)
        schema->type = "AVRO";
    json_object *array;
    TRY(get(document, "references", json_type_array, &array, err));
    schema->reference_count = array != NULL ? json_object_array_length(array) : 0;
    RegistryReference *references = ARENA_ARRAY(arena, RegistryReference, schema->reference_count);
    schema->references = references;
    for (size_t i = 0; i < schema->reference_count; i++)
        TRY(get_reference(json_object_array_get_idx(array, i), arena, &references[i], err));
    return STATUS_OK;
}
