/* appender.h: gathers a client's records for one topic, and writes them together.
 * Threading: one thread at a time. */
#pragma once

#include "runtime/formats/record_json.h"
#include "server/engine.h"

typedef struct Appender {
    Engine *engine;
    LogBatch *batches; /* One for each partition. */
    int32_t partition_count;
} Appender;

/* Borrows `topic`. */
Appender appender_new(Engine *engine, const char *topic, int32_t partition_count);
void appender_free(Appender *appender);

/* Copies the record. A key is placed as Java's client does it, and other records are spread. */
void appender_add(Appender *appender, const JsonRecord *record);

/* Returns once the records are durable. Call it once. */
Status appender_write(Appender *appender, Error *err);
