/* inserter.h: an INSERT that stays open, and takes a client's rows as JSON, a batch at a time.
 *
 * Ownership: close it before its engine. Threading: one thread at a time. */
#pragma once

#include "server/engine.h"

typedef struct Inserter Inserter;

/* `target` is a stream or a table, named as in SQL. The settings are copied. */
Status inserter_open(Engine *engine, Bytes target, const Settings *settings, Inserter **opened,
                     Error *err);
void inserter_close(Inserter *inserter);

/* Adds a row to the batch. A row that is at fault is ERROR_RECORD, and the batch stays as it was.
 */
Status inserter_add(Inserter *inserter, Bytes json, Error *err);

/* Returns once the batch is durable. After a failure, any of its rows may have been written. */
Status inserter_write(Inserter *inserter, Error *err);
