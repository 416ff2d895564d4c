#include "storage/registry/registry.h"

RegistrySchema registry_schema_copy(Arena *arena, const RegistrySchema *schema)
{
    RegistryReference *references = ARENA_ARRAY(arena, RegistryReference, schema->reference_count);
    for (size_t i = 0; i < schema->reference_count; i++) {
        references[i] = schema->references[i];
        references[i].name = arena_copy_text(arena, references[i].name);
        references[i].subject = arena_copy_text(arena, references[i].subject);
    }
    RegistrySchema copy = *schema;
    copy.subject = arena_copy_text(arena, schema->subject);
    copy.type = arena_copy_text(arena, schema->type);
    copy.text = arena_copy_text(arena, schema->text);
    copy.references = references;
    return copy;
}
