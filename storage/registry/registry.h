/* registry.h: a schema registry. It gives each schema an id, which records carry, and keeps the
 * versions of each subject. It does not look inside a schema's text.
 *
 * Calls block for a bounded time. ERROR_NOT_FOUND is the registry's own word that there is no such
 * schema, and ERROR_STATEMENT that it refuses one. Whatever leaves the answer open, a refused
 * password included, is ERROR_UNAVAILABLE. Results live in the arena given. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

enum {
    REGISTRY_LATEST = -1
};

typedef struct RegistryReference {
    const char *name; /* What the schema that refers to it calls it. */
    const char *subject;
    int32_t version;
} RegistryReference;

typedef struct RegistrySchema {
    int32_t id;
    const char *subject; /* NULL, with no version, if it was looked up by its id. */
    int32_t version;
    const char *type; /* "AVRO", "JSON" or "PROTOBUF". */
    const char *text;
    const RegistryReference *references;
    size_t reference_count;
    bool demands_encryption; /* By one of its rules, of whoever writes with it. */
} RegistrySchema;

typedef VECTOR(RegistrySchema) RegistrySchemas;

typedef struct Registry Registry;

typedef struct RegistryOps {
    Status (*find_id)(Registry *registry, int32_t id, Arena *arena, RegistrySchema *schema,
                      Error *err);
    /* `version` may be REGISTRY_LATEST. Any other is found even after its subject was deleted. */
    Status (*find_version)(Registry *registry, const char *subject, int32_t version, Arena *arena,
                           RegistrySchema *schema, Error *err);
    /* Makes `schema` a version of its subject, unless it is one already. Its own id and version are
     * not read. */
    Status (*add)(Registry *registry, const RegistrySchema *schema, int32_t *id, Error *err);
    /* Its schemas keep their ids. A missing subject is no error. */
    Status (*delete_subject)(Registry *registry, const char *subject, Error *err);
} RegistryOps;

/* Every kind of registry starts with this. */
struct Registry {
    const RegistryOps *ops;
};

RegistrySchema registry_schema_copy(Arena *arena, const RegistrySchema *schema);
