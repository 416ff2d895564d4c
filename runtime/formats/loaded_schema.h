/* loaded_schema.h: a registry's schema, gathered with all that it refers to and parsed.
 * Immutable; it lives in an arena, and borrows the schemas that it was made from. */
#pragma once

#include "runtime/formats/schema_language.h"
#include "storage/registry/registry.h"

struct LoadedSchema {
    int32_t id;
    const SchemaLanguage *language;
    const ParsedSchema *parsed;
    RegistrySchemas parts; /* The schema itself, and then those that it refers to. */
};

/* A failure of the registry keeps its kind. A schema that cannot be used is ERROR_STATEMENT. */
Status schema_load(Registry *registry, const RegistrySchema *schema, Arena *arena,
                   const LoadedSchema **loaded, Error *err);

/* From the `parts` of an earlier load, with no registry. */
Status schema_load_parts(RegistrySchemas parts, Arena *arena, const LoadedSchema **loaded,
                         Error *err);

/* Refuses a schema of another language than the format's, with ERROR_STATEMENT. */
Status schema_check_format(const LoadedSchema *schema, const FormatDef *format, Error *err);
