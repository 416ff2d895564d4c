/* sandbox.h: the engine of one test, on a temporary directory, with a copy of every record that
 * its statements and queries write to the topic of a stream or table. Each call returns with the
 * queries caught up, unless they are paused.
 *
 * Threading: one thread, which also runs the queries. */
#pragma once

#include "server/engine.h"

typedef struct CapturedRecord {
    LogRecord record;
    const LogHeader *headers;
    size_t header_count;
} CapturedRecord;

typedef struct CapturedTopic {
    const char *name;
    VECTOR(CapturedRecord) records;
    size_t asserted_count; /* How many records the test's expectations have taken. */
    LogPosition *unread;   /* One for each partition. */
    size_t partition_count;
} CapturedTopic;

typedef struct Sandbox {
    Arena arena;
    char *directory;
    Engine *engine;
    Settings *engine_settings;
    Settings *settings; /* As the test's properties, SET and DEFINE have left them. */
    Snapshot *catalog;  /* Replaced by each statement, and by a restart. */
    VECTOR(CapturedTopic *) topics;
    int64_t wall_lead_ms;
} Sandbox;

/* Where a new query starts to read, unless the test sets auto.offset.reset. */
typedef enum SandboxStart {
    SANDBOX_FROM_EARLIEST,
    SANDBOX_AS_A_SERVER, /* Streams at their end, and tables at their start. */
} SandboxStart;

/* Close it even if this fails. */
Status sandbox_open(Sandbox *sandbox, SandboxStart start, Error *err);
void sandbox_close(Sandbox *sandbox);

/* Stops the engine and recovers it from its files. */
Status sandbox_restart(Sandbox *sandbox, Error *err);

/* Moves the wall clock on, until the sandbox closes. */
Status sandbox_advance(Sandbox *sandbox, int64_t duration_ms, Error *err);

/* With the variables and types that the test has defined so far. */
Status sandbox_parse(Sandbox *sandbox, SqlPiece piece, const AstStatement **statement, Error *err);

/* The rows of an INSERT are processed one at a time, as inputs are. */
Status sandbox_execute(Sandbox *sandbox, const AstStatement *statement, Error *err);

/* Appends a record, given as for record_json_read, to partition 0. Only this call leaves the
 * queries behind, so that a bad record can be told from a failed query: sandbox_settle follows. */
Status sandbox_feed(Sandbox *sandbox, const char *topic, json_object *document, Error *err);
Status sandbox_settle(Sandbox *sandbox, Error *err);

/* Fails if no stream or table is declared on the topic. */
Status sandbox_find_topic(const Sandbox *sandbox, const char *name, CapturedTopic **topic,
                          Error *err);

/* Over the catalog as it is now. */
Planner sandbox_planner(Sandbox *sandbox);

/* Appends the record as a JSON object, in the form of a test's `outputs`. */
void sandbox_print_record(Buffer *out, const Sandbox *sandbox, const CapturedTopic *topic,
                          const CapturedRecord *captured);
