/* engine.h: a weir server without its transport: it runs statements, opens queries and moves
 * records in and out of topics. The HTTP routes and `weir test` are both its clients.
 *
 * Threading: every call is safe on many threads at once. Calls block, for a bounded time, unless
 * they say otherwise. Until the engine is ready, and once it is shutting down, they fail with
 * ERROR_UNAVAILABLE and the cause; during a healthy start-up they first wait for it briefly. */
#pragma once

#include <json-c/json.h>

#include "base/settings.h"
#include "parser/ast.h"
#include "runtime/formats/loaded_schema.h"
#include "server/pull_origin.h"
#include "server/result.h"
#include "server/snapshot.h"
#include "storage/log/log.h"

typedef struct Engine Engine;

typedef struct EngineOptions {
    const Settings *settings; /* Copied. */
    const char *listener_url; /* Borrowed. Where others can reach it; NULL if it has no listener. */
    /* For SQL tests, on the embedded log and one calling thread: the engine starts no thread,
     * queries move only when flushed or read, nothing is synced to disk, any number of replicas
     * stands for one, and a CREATE on a missing topic creates it with four partitions. */
    bool single_threaded;
} EngineOptions;

/* Creates and locks the data directory. On the embedded log the engine is ready on return. Kafka
 * is not waited for: the engine keeps trying it in the background. */
Status engine_open(const EngineOptions *options, Engine **engine, Error *err);

/* Returns at once. Blocked calls return soon after, and every open push query fails. */
void engine_begin_shutdown(Engine *engine);

/* Stops the queries and unlocks the directory. No other call may be under way, and every Result,
 * TopicReader and Snapshot must have been given back. */
void engine_close(Engine *engine);

/* The server's own settings. A request copies them and applies its overrides. */
const Settings *engine_settings(const Engine *engine);
const char *engine_instance_id(const Engine *engine);
Log *engine_log(const Engine *engine);
SchemaCache *engine_schema_cache(const Engine *engine);

/* For SQL tests, before any statement: puts schemas in the built-in registry just as they are. */
Status engine_preset_schemas(Engine *engine, RegistrySchemas schemas, Error *err);

typedef enum EnginePhase {
    ENGINE_STARTING, /* It has yet to load the catalog. */
    ENGINE_SERVING,
    ENGINE_STOPPING,
} EnginePhase;

/* It takes no lock. */
EnginePhase engine_phase(const Engine *engine);

/* Succeeds if the catalog is loaded and the engine is not shutting down. It does not block. */
Status engine_check_ready(Engine *engine, Error *err);

/* Succeeds if the engine is ready and is following the command log. It does not block. */
Status engine_check_commands(Engine *engine, Error *err);

/* Succeeds if the log answers within two seconds, or did within the last one. */
Status engine_check_log(Engine *engine, Error *err);

/* As learnt at start-up; empty until then. It does not block, and lasts as long as the engine. */
const char *engine_cluster_id(Engine *engine);

/* Statements */

typedef struct StatementFailure {
    Error error;
    /* The statement at fault, as it was written. Borrowed from the text. */
    Bytes statement;
    bool is_query; /* It is a SELECT or a PRINT, which have routes of their own. */
    bool is_unmet; /* It is an ASSERT that did not come to hold. */
} StatementFailure;

/* Parses all of `sql`, tries it against a scratch catalog, and then runs it. A failure while it
 * runs keeps the effects of earlier statements. *entities is the array that POST /ksql answers
 * with; release it with json_object_put. */
Status engine_execute(Engine *engine, Bytes sql, const Settings *settings, json_object **entities,
                      StatementFailure *failure);

/* Runs one statement. SET, UNSET, DEFINE and UNDEFINE change `settings`. *entity is NULL if the
 * statement has none; pass NULL for `entity` to discard it. */
Status engine_execute_statement(Engine *engine, const AstStatement *statement, Settings *settings,
                                json_object **entity, Error *err);

typedef enum DeclarationScope {
    DECLARE_SOME,
    DECLARE_ALL_QUERIES, /* A query that the text lacks is a failure. */
} DeclarationScope;

/* As engine_execute, for the server's own statements: what they created before is left as it is.
 * statements/manifest.h says which it takes. */
Status engine_declare(Engine *engine, Bytes sql, DeclarationScope scope, Error *err);

/* Declares the text of the queries file. After ERROR_UNAVAILABLE it may be called again. */
Status engine_run_queries_file(Engine *engine, Bytes sql, Error *err);

/* Whether the settings name a queries file that has yet to be run to its end. */
bool engine_awaits_queries_file(Engine *engine);

/* Waits until the command with this commandSequenceNumber is applied. `deadline_ms` is on the
 * monotonic clock; missing it is ERROR_UNAVAILABLE. */
Status engine_await_command(Engine *engine, int64_t sequence_number, int64_t deadline_ms,
                            Error *err);

/* As command_statuses_list. */
Status engine_command_statuses(Engine *engine, json_object **statuses, Error *err);

/* As the FLUSH statement, but passes over paused queries. */
Status engine_flush(Engine *engine, int64_t deadline_ms, Error *err);

/* The catalog as it is now. Give it back with snapshot_release. */
Status engine_snapshot(Engine *engine, Snapshot **snapshot, Error *err);

/* Queries */

/* `sql` is exactly one SELECT. A push query sees every record written after this returns. */
Status engine_open_query(Engine *engine, Bytes sql, const Settings *settings, Result **result,
                         Error *err);

/* The Result borrows nothing from the statement or the settings. */
Status engine_open_select(Engine *engine, const AstStatement *select, const Settings *settings,
                          Result **result, Error *err);

typedef struct KeyLookup {
    Result *result;
    bool is_windowed;  /* It has a row for each of the key's windows. */
    int32_t partition; /* Of the table's topic, or -1 if that is not known. */
} KeyLookup;

/* As SELECT * for one key, which is written as table_key.h says. A table that has no such name is
 * sought in upper case, and then is ERROR_NOT_FOUND. */
Status engine_open_lookup(Engine *engine, const char *table, Bytes key, const char *credentials,
                          KeyLookup *lookup, Error *err);

/* This server's share of a table pull that another has forwarded. The origin's claim is left with
 * the partitions that it did not take. */
Status engine_open_share(Engine *engine, const PullOrigin *origin, Result **result, Error *err);

/* Makes the Result of a push query or a stream pull complete, on whichever server it is open.
 * ERROR_NOT_FOUND if there is none. A user who may only read can end only their own. */
Status engine_end_query(Engine *engine, const char *query_id, const Settings *settings, Error *err);

/* Records, as JSON Lines, in the formats of the source declared on the topic, or else as text. */

/* What record_json_read needs: a copy of the source, or NULL, whose writers are its current
 * registered schemas. */
Status engine_source_for_documents(Engine *engine, const Source *source, Arena *arena,
                                   const Source **writable, Error *err);

/* Checks every line before it writes any, and returns once the records are durable. A bad line is
 * ERROR_RECORD, with its number; a missing topic is ERROR_NOT_FOUND. */
Status engine_append_records(Engine *engine, const char *topic, Bytes lines, size_t *record_count,
                             Error *err);

/* Reads what a topic held when it was opened. One thread at a time. */
typedef struct TopicReader TopicReader;

Status engine_read_topic(Engine *engine, const char *topic, TopicReader **reader, Error *err);

/* Appends the next lines to `out`: at least one, unless it sets *done. */
Status topic_reader_next(TopicReader *reader, Buffer *out, bool *done, Error *err);
void topic_reader_close(TopicReader *reader);
