/* schema_cache.h: the schemas that records name, by id. An id always means the same schema, so each
 * is fetched once and kept. A failure is kept only for a while.
 *
 * Ownership: schemas last as long as the cache. Threading: safe on many threads at once. */
#pragma once

#include "runtime/formats/loaded_schema.h"

/* The registry is borrowed, and must be safe on many threads. If `single_threaded`, it must not
 * block either: there is then no thread to fetch in the background. */
Status schema_cache_start(Registry *registry, bool single_threaded, SchemaCache **cache,
                          Error *err);

/* Ends the fetching, and with it the use of the registry, unless schema_cache_await is called. */
void schema_cache_stop(SchemaCache *cache);
void schema_cache_free(SchemaCache *cache);

/* Never blocks. It fails with ERROR_UNAVAILABLE while the schema is being fetched or the registry
 * is away, and with ERROR_RECORD if there is no such schema or it cannot be used. */
Status schema_cache_find(SchemaCache *cache, int32_t id, const LoadedSchema **schema, Error *err);

/* The same, but it asks the registry itself and waits for the answer. Not for workers. */
Status schema_cache_await(SchemaCache *cache, int32_t id, const LoadedSchema **schema, Error *err);
