--@test: a source's bounds in each spelling, which later records and a restart do not move
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (rowtime, v) VALUES (1000, 0), (2000, 1), (3000, 2), (4000, 3);
CREATE STREAM so_far (v INT) WITH (kafka_topic='s', value_format='JSON', end_offset='latest');
CREATE STREAM from_now (v INT) WITH (kafka_topic='s', value_format='JSON', start_offset='LATEST');
CREATE STREAM nothing (v INT) WITH (kafka_topic='s', value_format='JSON', end_offset='earliest');
CREATE STREAM by_time (v INT) WITH (kafka_topic='s', value_format='JSON',
  start_offset='1970-01-01T00:00:01.500Z', end_offset='1970-01-01T01:00:04+01:00');
CREATE STREAM by_offset (v INT) WITH (kafka_topic='s', value_format='JSON',
  start_offset='{"s":{"0":2}}', end_offset='{"s": {"0": 3}}');
INSERT INTO s (rowtime, v) VALUES (2500, 4);
--@restart
CREATE STREAM empty AS SELECT * FROM nothing;
ASSERT QUERY (SELECT COUNT(*) FROM empty) VALUES (0);
ASSERT QUERY (SELECT v FROM so_far) VALUES (0), (1), (2), (3);
ASSERT QUERY (SELECT v FROM from_now) VALUES (4);
ASSERT QUERY (SELECT v FROM by_time) VALUES (1), (2);
ASSERT QUERY (SELECT v FROM by_offset) VALUES (2);

--@test: a query's bounds in each spelling; with an end and no start, it starts at the earliest
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM inserted (v INT) WITH (kafka_topic='inserted', value_format='JSON');
INSERT INTO s (rowtime, v) VALUES (1000, 0), (2000, 1), (3000, 2);
CREATE STREAM so_far WITH (end_offset='latest') AS SELECT * FROM s;
CREATE STREAM whole WITH (start_offset='earliest') AS SELECT * FROM s;
CREATE STREAM by_time WITH (start_offset='1970-01-01T00:00:02') AS SELECT * FROM s;
INSERT INTO inserted WITH (start_offset='{"s":{"0":1}}', end_offset='{"s":{"0":2}}') SELECT * FROM s;
--@restart
INSERT INTO s VALUES (3);
ASSERT QUERY (SELECT v FROM so_far) VALUES (0), (1), (2);
ASSERT QUERY (SELECT v FROM whole) VALUES (0), (1), (2), (3);
ASSERT QUERY (SELECT v FROM by_time) VALUES (1), (2), (3);
ASSERT QUERY (SELECT v FROM inserted) VALUES (1);

--@test: a query's bounds narrow those of its source
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (0), (1), (2), (3), (4);
CREATE STREAM part (v INT) WITH (kafka_topic='s', value_format='JSON',
  start_offset='{"s":{"0":1}}', end_offset='{"s":{"0":4}}');
CREATE STREAM wide WITH (start_offset='earliest', end_offset='latest') AS SELECT * FROM part;
CREATE STREAM narrow WITH (start_offset='{"s":{"0":2}}', end_offset='{"s":{"0":3}}') AS SELECT * FROM part;
ASSERT QUERY (SELECT v FROM wide) VALUES (1), (2), (3);
ASSERT QUERY (SELECT v FROM narrow) VALUES (2);

--@test: offsets that are yet to be written are waited for, across a restart
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (start_offset='{"s":{"0":2}}', end_offset='{"s":{"0":4}}') AS
  SELECT k, SUM(v) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, v) VALUES (1, 1, 1);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (2, 1, 2), (3, 1, 4);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (4, 1, 8), (5, 1, 16);
ASSERT VALUES t (k, n) VALUES (1, 12);

--@test: a batch closes every kind of window, once, and its table stays
CREATE STREAM s (k STRING KEY, g STRING) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (rowtime, k, g) VALUES (1000, 'a', 'x'), (2000, 'a', 'x'), (11000, 'a', 'x');
CREATE TABLE tumbled WITH (end_offset='latest') AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 MINUTE) GROUP BY k EMIT FINAL;
CREATE TABLE sessions WITH (end_offset='latest') AS SELECT g, COUNT(*) AS n FROM s
  WINDOW SESSION (5 SECONDS, GRACE PERIOD 1 MINUTE) GROUP BY g EMIT FINAL;
CREATE TABLE slid WITH (end_offset='latest') AS SELECT g, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 500 MILLISECONDS, GRACE PERIOD 1 MINUTE) GROUP BY g EMIT FINAL;
--@restart
INSERT INTO s (rowtime, k, g) VALUES (12000, 'a', 'x');
--@restart
CREATE STREAM tumbled_log (k STRING KEY, n BIGINT) WITH (kafka_topic='TUMBLED', value_format='JSON',
  window_type='TUMBLING', window_size='10 SECONDS');
CREATE STREAM sessions_log (g STRING KEY, n BIGINT) WITH (kafka_topic='SESSIONS', value_format='JSON',
  window_type='SESSION');
CREATE STREAM slid_log (g STRING KEY, n BIGINT) WITH (kafka_topic='SLID', value_format='JSON',
  window_type='SLIDING', window_size='500 MILLISECONDS');
ASSERT QUERY (SELECT windowstart, n FROM tumbled_log) VALUES (0, 2), (10000, 1);
ASSERT QUERY (SELECT windowstart, windowend, n FROM sessions_log) VALUES (1000, 2000, 2), (11000, 11000, 1);
ASSERT QUERY (SELECT windowend, n FROM slid_log) VALUES (1000, 1), (2000, 1), (11000, 1);
ASSERT QUERY (SELECT windowstart, n FROM tumbled WHERE k = 'a') VALUES (0, 2), (10000, 1);

--@test: a batch releases an outer join's waiting rows, once, into a window past a repartition
CREATE STREAM l (k INT KEY, g STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (k INT KEY, w INT) WITH (kafka_topic='r', value_format='JSON');
INSERT INTO l (rowtime, k, g) VALUES (1000, 1, 'x'), (2000, 2, 'x');
INSERT INTO r (rowtime, k, w) VALUES (1500, 1, 10), (2500, 3, 30);
CREATE STREAM pairs WITH (end_offset='latest') AS SELECT ROWKEY AS k, g, w
  FROM l FULL JOIN r WITHIN 1 MINUTE GRACE PERIOD 1 MINUTE ON l.k = r.k;
CREATE TABLE counts WITH (end_offset='latest') AS SELECT g, COUNT(*) AS n, COUNT(w) AS matched
  FROM l LEFT JOIN r WITHIN 1 MINUTE GRACE PERIOD 1 MINUTE ON l.k = r.k
  WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY g EMIT FINAL;
--@restart
ASSERT QUERY (SELECT * FROM pairs) VALUES (1, 'x', 10), (2, 'x', NULL), (3, NULL, 30);
ASSERT VALUES counts (g, n, matched) VALUES ('x', 2, 1);

--@test: a join's released rows reach a window in the same task before that closes
CREATE STREAM l (k INT KEY, v INT) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (k INT KEY, w INT) WITH (kafka_topic='r', value_format='JSON');
INSERT INTO l (rowtime, k, v) VALUES (1000, 1, 1), (2000, 1, 2);
CREATE TABLE t WITH (end_offset='latest') AS SELECT l.k, SUM(v) AS n
  FROM l LEFT JOIN r WITHIN 1 MINUTE GRACE PERIOD 1 MINUTE ON l.k = r.k
  WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY l.k EMIT FINAL;
ASSERT VALUES t (l_k, n) VALUES (1, 3);

--@test: a query goes on while one of its inputs has no end
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON');
INSERT INTO t (rowtime, k, w) VALUES (1, 1, 10);
CREATE TABLE frozen (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON', end_offset='latest');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT s.k, v, w FROM s JOIN frozen f ON s.k = f.k;
INSERT INTO t (rowtime, k, w) VALUES (2, 1, 20);
--@restart
INSERT INTO s VALUES (1, 1);
ASSERT VALUES o (s_k, v, w) VALUES (1, 1, 10);
ASSERT QUERY (SELECT * FROM frozen) VALUES (1, 10);

--@test: a query's start leaves a joined table whole
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON');
CREATE GLOBAL TABLE g (k INT PRIMARY KEY, x INT) WITH (kafka_topic='g', value_format='JSON');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO t (rowtime, k, w) VALUES (1000, 1, 10);
INSERT INTO g (rowtime, k, x) VALUES (1000, 1, 100);
INSERT INTO s (rowtime, k, v) VALUES (2000, 1, 1), (3000, 1, 2);
CREATE TABLE o WITH (start_offset='1970-01-01T00:00:03Z', end_offset='latest') AS
  SELECT s.k, SUM(v + w + x) AS n FROM s JOIN t ON s.k = t.k JOIN g ON s.k = g.k
  WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY s.k EMIT FINAL;
ASSERT VALUES o (s_k, n) VALUES (1, 112);

--@test: tables have bounds too
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
INSERT INTO t VALUES (1, 1), (2, 2), (2, 3);
CREATE TABLE part (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON',
  start_offset='{"t":{"0":1}}', end_offset='{"t":{"0":2}}');
CREATE SOURCE TABLE kept (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON',
  end_offset='{"t":{"0":2}}');
--@restart
ASSERT QUERY (SELECT * FROM part) VALUES (2, 2);
ASSERT QUERY (SELECT * FROM kept) VALUES (1, 1), (2, 2);

--@test: a batch on a pattern keeps to the topics that it began with
CREATE STREAM a (k INT KEY, v INT) WITH (kafka_topic='e_b', value_format='JSON');
INSERT INTO a VALUES (1, 1);
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON', end_offset='latest');
CREATE STREAM none (k INT KEY, v INT) WITH (kafka_topic_pattern='f_.', value_format='JSON', end_offset='latest');
CREATE TABLE early AS SELECT k, SUM(v) AS n FROM s GROUP BY k;
CREATE TABLE empty AS SELECT k, SUM(v) AS n FROM none GROUP BY k;
CREATE STREAM b (k INT KEY, v INT) WITH (kafka_topic='e_a', value_format='JSON');
INSERT INTO b VALUES (1, 10);
--@restart
CREATE TABLE late AS SELECT k, SUM(v) AS n FROM s GROUP BY k;
ASSERT QUERY (SELECT * FROM early) VALUES (1, 1);
ASSERT QUERY (SELECT * FROM late) VALUES (1, 1);
ASSERT QUERY (SELECT COUNT(*) FROM empty) VALUES (0);

--@test: a batch keeps the topics of its pattern from being dropped
--@expected.message: because query BATCH has an END_OFFSET in it
CREATE TOPIC 'e_a';
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON');
CREATE STREAM o (v INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o WITH (QUERY_ID='batch', END_OFFSET='latest') SELECT * FROM s;
CREATE TOPIC 'e_later';
DROP TOPIC 'e_later';
DROP TOPIC 'e_a';

--@test: or deleted with a source
--@expected.message: has an END_OFFSET in it
CREATE STREAM a (v INT) WITH (kafka_topic='e_a', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON');
CREATE STREAM o WITH (END_OFFSET='latest') AS SELECT * FROM s;
DROP STREAM a DELETE TOPIC;

--@test: CASCADE takes such a batch, and leaves the pattern
CREATE TOPIC 'e_a';
CREATE STREAM b (v INT) WITH (kafka_topic='e_b', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON');
CREATE STREAM o WITH (END_OFFSET='latest') AS SELECT * FROM s;
DROP TOPIC 'e_a' CASCADE;
--@restart
INSERT INTO b VALUES (1);
CREATE STREAM o WITH (END_OFFSET='latest') AS SELECT * FROM s;
ASSERT QUERY (SELECT v FROM o) VALUES (1);

--@test: ALTER keeps a source's bounds, and OR REPLACE settles them anew
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (0);
CREATE STREAM b (v INT) WITH (kafka_topic='s', value_format='JSON', end_offset='latest');
INSERT INTO s VALUES (1);
ALTER STREAM b ADD COLUMN w INT;
ASSERT QUERY (SELECT v FROM b) VALUES (0);
CREATE OR REPLACE STREAM b (v INT, w INT) WITH (kafka_topic='s', value_format='JSON', end_offset='latest');
ASSERT QUERY (SELECT v FROM b) VALUES (0), (1);

--@test: a batch is not upgraded in place
--@expected.message: To run it anew, TERMINATE CSAS_O_1 first, or DROP O.
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (end_offset='latest') AS SELECT * FROM s;
CREATE OR REPLACE STREAM o WITH (end_offset='latest') AS SELECT * FROM s;

--@test: an end before the start is refused, by offsets
--@expected.message: partition 0 of the topic 's' would start at 5 and end at 2
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON',
  start_offset='{"s":{"0":5}}', end_offset='{"s":{"0":2}}');

--@test: an end before the start is refused, by times, even with no records between
--@expected.message: Move the end after the start.
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON',
  start_offset='2026-02-01', end_offset='2026-01-01');

--@test: a query cannot start after its source has ended
--@expected.message: END_OFFSET is before START_OFFSET
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', end_offset='latest');
INSERT INTO s VALUES (1);
CREATE STREAM o WITH (start_offset='latest') AS SELECT * FROM s;

--@test: EXPLAIN refuses a bad bound too
--@expected.message: END_OFFSET must be 'earliest', 'latest'
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
EXPLAIN CREATE STREAM o WITH (END_OFFSET='soon') AS SELECT * FROM s;

--@test: a bare number is no bound
--@expected.message: START_OFFSET must be 'earliest', 'latest', a timestamp such as
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', start_offset='2000');

--@test: an offset is not negative
--@expected.message: or offsets from 0 up
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', end_offset='{"s":{"0":-1}}');

--@test: offsets name a topic that is read
--@expected.message: END_OFFSET names the topic 'S', which is not read here
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (end_offset='{"S":{"0":1}}') AS SELECT * FROM s;

--@test: offsets name a partition that exists
--@expected.message: START_OFFSET names partition 2 of the topic 's', which has 2
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', partitions=2, start_offset='{"s":{"2":1}}');

--@test: a global table has no bounds
--@expected.message: END_OFFSET does not apply to a global table
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON', end_offset='latest');
