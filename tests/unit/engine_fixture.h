/* engine_fixture.h: an engine on the embedded log, in a directory of its own. Text that these
 * functions return lasts until the test ends. */
#pragma once

#include "server/engine.h"
#include "tests/unit/unit.h"

typedef struct EngineFixture {
    char *directory;
    Settings *settings; /* The server's at the next open, and every request's. */
    bool single_threaded;
    Engine *engine;
    json_object *answer; /* To the latest execute_sql. */
    Arena arena;
} EngineFixture;

extern EngineFixture fixture;

void engine_fixture_set_up(void);
void engine_fixture_tear_down(void);

void set_setting(const char *name, const char *value);
Status open_engine(Error *err);
void close_engine(void);
void restart_engine(void);

/* Of a file in the data directory. */
const char *data_path(const char *name);

void execute_sql(const char *sql);

/* Requires a failure whose text contains `part`. */
StatementFailure refuse_sql(const char *sql, const char *part);

/* The part of the answer at a JSON pointer: a string as it is, and anything else as JSON. */
const char *answer_at(const char *pointer);

/* One member of each object in an array of the answer, joined by spaces. */
const char *answer_members(const char *array_pointer, const char *member);

/* What SHOW STREAMS, SHOW TOPICS and SHOW QUERIES name, joined by spaces. */
const char *stream_names(void);
const char *topic_names(void);
const char *query_ids(void);

Result *open_query(const char *sql);

/* Reads until the Result ends, and gives how. Rows are "a,b" in JSON, sorted, joined by spaces. */
ResultState read_to_end(Result *result, const char **rows, Error *err);

/* The rows of a query that must end without failing. */
const char *query_rows(const char *sql);
