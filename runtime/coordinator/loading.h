/* loading.h: the wait for global tables, with which an attempt begins. A query that joins some
 * takes no record until they have all that their topics held when it began. The query that holds
 * one shows it to nobody until then.
 *
 * A zeroed Loading waits for nothing. Threading: the coordinator's. */
#pragma once

#include "runtime/coordinator/coordinator.h"

typedef struct TableLoad {
    const char *name;
    Query *holder; /* NULL if it is the query itself. */
    LogPosition *ends;
    size_t end_count;
} TableLoad;

typedef struct Loading {
    Arena arena;
    VECTOR(TableLoad) awaited;
} Loading;

Status loading_begin(Loading *loading, QueryShared *query, Error *err);

/* Fails if a table's holder has. Nothing tells of a table's progress, so it lowers *next_ms. */
Status loading_poll(Loading *loading, QueryShared *query, int64_t *next_ms, Error *err);

static inline bool loading_is_done(const Loading *loading)
{
    return loading->awaited.count == 0;
}

void loading_free(Loading *loading);
