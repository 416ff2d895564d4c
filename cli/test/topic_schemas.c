#include "cli/test/topic_schemas.h"

#include <inttypes.h>
#include <strings.h>

#include "runtime/formats/schema_language.h"
#include "server/subjects.h"

typedef struct Gathered {
    Arena *arena;
    RegistrySchemas of_topics;
    RegistrySchemas referred_to;
} Gathered;

/* `format` is SQL's name for it, or the registry's. */
static Status read_type(json_object *object, const char *member, const char **type, Error *err)
{
    const char *format;
    TRY(member_text(object, member, &format, err));
    for (const SchemaLanguage *const *language = schema_languages(); *language != NULL;
         language++) {
        *type = (*language)->schema_type;
        if (strcasecmp(format, *type) == 0 || strcasecmp(format, (*language)->format_name) == 0)
            return STATUS_OK;
    }
    return error_set(err, ERROR_REQUEST, "\"%s\" is %s, which has no registered schemas", member,
                     format);
}

/* A Protobuf schema is the text in a string. The others are JSON, in which "int" is a schema. */
static Status read_text(json_object *document, Arena *arena, RegistrySchema *schema, Error *err)
{
    if (document == NULL)
        return error_set(err, ERROR_REQUEST, "a reference has no \"schema\"");
    Buffer text = {0};
    if (strcmp(schema->type, "PROTOBUF") == 0)
        json_document_print_unquoted(&text, document);
    else
        json_document_print(&text, document);
    schema->text = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return STATUS_OK;
}

static Status read_references(Gathered *gathered, json_object *object, const char *member,
                              RegistrySchema *schema, Error *err);

/* Each becomes the next version of the subject that has its name. */
static Status read_reference(Gathered *gathered, json_object *entry, RegistryReference *reference,
                             Error *err)
{
    static const char *const known[] = {"name", "format", "schema", "references", NULL};
    RegistrySchema schema = {.version = 1};
    TRY(members_check(entry, known, err));
    TRY(member_text(entry, "name", &schema.subject, err));
    TRY(read_type(entry, "format", &schema.type, err));
    TRY(read_text(json_object_object_get(entry, "schema"), gathered->arena, &schema, err));
    TRY(read_references(gathered, entry, "references", &schema, err));
    for (size_t i = 0; i < gathered->referred_to.count; i++)
        schema.version += strcmp(gathered->referred_to.items[i].subject, schema.subject) == 0;
    VECTOR_PUSH_IN(gathered->arena, &gathered->referred_to, schema);
    *reference = (RegistryReference){schema.subject, schema.subject, schema.version};
    return STATUS_OK;
}

static Status read_references(Gathered *gathered, json_object *object, const char *member,
                              RegistrySchema *schema, Error *err)
{
    json_object *array;
    TRY(member_optional(object, member, json_type_array, &array, err));
    size_t count = element_count(array);
    RegistryReference *references = ARENA_ARRAY(gathered->arena, RegistryReference, count);
    for (size_t i = 0; i < count; i++)
        TRY(read_reference(gathered, json_object_array_get_idx(array, i), &references[i], err));
    schema->references = references;
    schema->reference_count = count;
    return STATUS_OK;
}

static const RegistrySchema *with_id(const RegistrySchemas *schemas, int32_t id)
{
    for (size_t i = 0; i < schemas->count; i++) {
        if (schemas->items[i].id == id)
            return &schemas->items[i];
    }
    return NULL;
}

static Status read_id(const Gathered *gathered, json_object *topic, const char *member,
                      RegistrySchema *schema, Error *err)
{
    json_object *id;
    TRY(member_optional(topic, member, json_type_int, &id, err));
    if (id == NULL)
        return STATUS_OK;
    schema->id = json_object_get_int(id);
    if (schema->id < 1)
        return error_set(err, ERROR_REQUEST, "\"%s\" must be at least 1", member);
    const RegistrySchema *holder = with_id(&gathered->of_topics, schema->id);
    if (holder != NULL && strcmp(holder->text, schema->text) != 0)
        return error_set(err, ERROR_REQUEST, "the id %" PRId32 " is given to two different schemas",
                         schema->id);
    return STATUS_OK;
}

static Status read_part(Gathered *gathered, json_object *topic, ColumnRole role, Error *err)
{
    Arena *arena = gathered->arena;
    const char *part = role == COLUMN_KEY ? "key" : "value";
    json_object *document = json_object_object_get(topic, arena_format(arena, "%sSchema", part));
    if (document == NULL)
        return STATUS_OK;
    const char *name;
    TRY(member_text(topic, "name", &name, err));
    RegistrySchema schema = {.subject = subject_name(arena, name, role), .version = 1};
    TRY(read_type(topic, arena_format(arena, "%sFormat", part), &schema.type, err));
    TRY(read_text(document, arena, &schema, err));
    TRY(read_id(gathered, topic, arena_format(arena, "%sSchemaId", part), &schema, err));
    TRY(read_references(gathered, topic, arena_format(arena, "%sSchemaReferences", part), &schema,
                        err));
    VECTOR_PUSH_IN(arena, &gathered->of_topics, schema);
    return STATUS_OK;
}

static RegistrySchemas with_every_id(const Gathered *gathered)
{
    RegistrySchemas all = gathered->of_topics;
    for (size_t i = 0; i < gathered->referred_to.count; i++)
        VECTOR_PUSH_IN(gathered->arena, &all, gathered->referred_to.items[i]);
    int32_t lowest_free = 1;
    for (size_t i = 0; i < all.count; i++) {
        while (with_id(&all, lowest_free) != NULL)
            lowest_free++;
        if (all.items[i].id == 0)
            all.items[i].id = lowest_free;
    }
    return all;
}

Status topic_schemas_register(Sandbox *sandbox, const Document *document, Failure *failure)
{
    Error *err = &failure->error;
    Gathered gathered = {.arena = &sandbox->arena};
    json_object *topics = json_object_object_get(document->root, "topics");
    for (size_t i = 0; i < element_count(topics); i++) {
        json_object *topic = json_object_array_get_idx(topics, i);
        if (read_part(&gathered, topic, COLUMN_KEY, err) != STATUS_OK ||
            read_part(&gathered, topic, COLUMN_VALUE, err) != STATUS_OK)
            return document_blame_element(document, "topics", i, failure);
    }
    RegistrySchemas all = with_every_id(&gathered);
    if (all.count > 0 && engine_preset_schemas(sandbox->engine, all, err) != STATUS_OK)
        return document_blame(document, "topics", failure);
    return STATUS_OK;
}
