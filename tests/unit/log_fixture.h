/* log_fixture.h: an open log for each test, and short ways to fill and read it. Every function
 * fails the test rather than return an error. */
#pragma once

#include "storage/log/cursor.h"
#include "tests/unit/unit.h"

typedef struct LogFixture {
    Log *log;
    char *directory; /* The embedded log's. */
    Arena arena;
    Doorbell doorbell; /* Rung by every session and reader opened here. */
    Error err;
} LogFixture;

extern LogFixture log_test;

/* Check fixtures. Kafka is the cluster that WEIR_TEST_KAFKA names. */
void fixture_open_embedded(void);
void fixture_open_kafka(void);
void fixture_close(void);

#define MUST(call) ASSERT_OK(call, &log_test.err)

const char *fixture_kafka_address(void);

/* A name that no other test, or run, has used. */
const char *fixture_name(const char *stem);
const char *fixture_topic(int32_t partitions, const LogSetting *settings, size_t setting_count);

/* A NULL key or value is absent. */
void fixture_add(LogBatch *batch, const char *key, const char *value);
/* Appends the records "k<n>" = "v<n>", for n from `first`, and returns the end offset. */
int64_t fixture_append(const char *topic, int32_t partition, int first, int count);

int64_t fixture_edge(const char *topic, int32_t partition, LogEdge edge);

/* The topic's committed records, each as "<partition>@<offset> <key>=<value>;". */
const char *fixture_dump(const char *topic);

/* Sleeps until a waker is called. Waiting for one that never comes fails the test. */
void fixture_await_waker(void);

LogSession *fixture_session(const char *group, const char *topic, size_t buffer_bytes);
/* Polls until there is an event, which must be of this kind. */
LogEvent fixture_await_event(LogSession *session, LogEventKind kind);
/* Polls until the session fails. */
Status fixture_await_failure(LogSession *session);
/* Answers an assignment from where it says. The readers are in its order. */
LogReader **fixture_accept(LogSession *session, LogEvent assigned);
void fixture_commit(LogSession *session, const LogCommit *commit);

LogReader *fixture_reader(LogSession *session, LogPosition start, bool strict);
/* Fetches until there are records, the end is reached or it fails. */
Status fixture_fetch(LogReader *reader, LogFetch *fetch);
