/* schemas.h: an engine's schemas: the external registry if it has one, the built-in one as the
 * latest command left it, and the cache over both that records are read with.
 *
 * Threading: safe on any thread, from schemas_open until schemas_stop. */
#pragma once

#include "runtime/formats/schema_cache.h"
#include "server/command_log.h"

typedef struct Schemas Schemas;

/* `log` is borrowed. Neither it nor a registry is contacted. */
Status schemas_open(const Settings *settings, Log *log, bool single_threaded, Schemas **schemas,
                    Error *err);

/* Call it with each snapshot, before any query of that snapshot starts. */
void schemas_adopt(Schemas *schemas, const Snapshot *snapshot);

/* Another server's record may name a built-in schema whose command has yet to arrive here. This
 * lends the means to wait for it, until schemas_stop. */
void schemas_follow(Schemas *schemas, CommandLog *commands, const char *command_topic);

/* Returns at once. Calls to the external registry fail soon after. */
void schemas_begin_shutdown(Schemas *schemas);

/* Ends the fetching. The cache keeps what it has until schemas_close. */
void schemas_stop(Schemas *schemas);
void schemas_close(Schemas *schemas);

SchemaCache *schemas_cache(Schemas *schemas);

/* NULL if the server was given no URL. */
Registry *schemas_external(Schemas *schemas);

/* Finds ids in both registries, and subjects in the one that is in use. It cannot be changed. */
Registry *schemas_reader(Schemas *schemas);
