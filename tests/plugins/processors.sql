--@test: each key has a store of its own, in order, across a restart
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM OBEY(s, a, t, x);
INSERT INTO s (k, a, t) VALUES ('k', 'put', 'b'), ('k', 'put', 'é'), ('k', 'put', ''), ('kk', 'put', 'z');
--@restart
INSERT INTO s (k, a, t) VALUES ('k', 'put', 'ab'), ('k', 'put', 'a'), (NULL, 'put', 'n'), ('j', 'put', 'y');
INSERT INTO s (k, a, t) VALUES ('k', 'list', ''), ('k', 'delete', 'b'), ('k', 'list', 'ab');
INSERT INTO s (k, a, t) VALUES ('kk', 'list', ''), (NULL, 'list', ''), ('i', 'list', '');
ASSERT VALUES o (k, said, n) VALUES ('k', '[][a][ab][b][é]', 5);
ASSERT VALUES o (k, said, n) VALUES ('k', '[ab][é]', 2);
ASSERT VALUES o (k, said, n) VALUES ('kk', '[z]', 1);
ASSERT VALUES o (k, said, n) VALUES (NULL, '[n]', 1);
ASSERT VALUES o (k, said, n) VALUES ('i', '', 0);

--@test: timers fire once, in order, before the row that makes them due
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, said, n, ROWTIME AS at FROM OBEY(s, a, t, x);
INSERT INTO s (rowtime, k, a, x) VALUES (0, 'a', 'timer', 300), (0, 'b', 'timer', 200),
  (0, 'b', 'timer', 200), (0, 'c', 'timer', 100), (0, 'd', 'timer', 301), (0, 'a', 'cancel', 200);
--@restart
INSERT INTO s (rowtime, k, a, x) VALUES (0, 'c', 'cancel', 100), (300, 'z', 'now', 0);
ASSERT VALUES o (k, said, at) VALUES ('b', 'timer', 200);
ASSERT VALUES o (k, said, at) VALUES ('a', 'timer', 300);
ASSERT VALUES o (k, said, n) VALUES ('z', 'now', 300);
--@restart
INSERT INTO s (rowtime, k, a, x) VALUES (5, 'z', 'now', 0), (6, 'e', 'timer', 7);
ASSERT VALUES o (k, said, n) VALUES ('z', 'now', 300);
ASSERT VALUES o (k, said, at) VALUES ('e', 'timer', 7);

--@test: what a timer emits is not late for the window after it
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM OBEY(s, a, t, x)
  WINDOW TUMBLING (SIZE 2 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, a, t, x) VALUES (0, 'a', 'put', 'repeat', 0), (0, 'a', 'timer', '', 1000),
  (6500, 'b', 'nothing', '', 0);
ASSERT VALUES o (windowstart, n) VALUES (0, 1);
ASSERT VALUES o (windowstart, n) VALUES (2000, 2);
ASSERT VALUES o (windowstart, n) VALUES (4000, 2);

--@test: a timer that sets itself again at once is stopped
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='fail') AS SELECT * FROM OBEY(s, a, t, x);
--@expected.message: OBEY: its timers keep setting timers that are already due
INSERT INTO s (rowtime, k, a, t, x) VALUES (9, 'a', 'put', 'spin', 0), (9, 'a', 'timer', '', 1);

--@test: wall-clock timers wait while the query is paused
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, said FROM OBEY(s, a, t, x);
INSERT INTO s (k, a, x) VALUES ('a', 'alarm', 60000);
PAUSE ALL;
--@advance 2 MINUTES
--@restart
ASSERT QUERY (SELECT * FROM o);
RESUME ALL;
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 'alarm');

--@test: a call that fails leaves no row, entry or timer, under the default policy too
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM lax AS SELECT * FROM OBEY(s, a, t, x);
CREATE STREAM strict WITH (on_processing_error='skip') AS SELECT * FROM OBEY(s, a, t, x);
INSERT INTO s (rowtime, k, a, t, x) VALUES (0, 'a', 'put', 'kept', 0), (0, 'a', 'put and fail', 'lost', 5),
  (0, 'a', 'put and fail', 'kept', 6), (0, 'a', 'timer', '', -1), (10, 'a', 'list', '', 0);
ASSERT QUERY (SELECT said FROM lax) VALUES ('[kept]');
ASSERT QUERY (SELECT said FROM strict) VALUES ('[kept]');

--@test: a record that fails further on is taken out of the store, and comes back in a replay
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='dead_letter', dead_letter_topic='dlt') AS
  SELECT k, said, 6 / n AS r FROM OBEY(s, a, t, x);
INSERT INTO s (rowtime, k, a, t, x) VALUES (0, 'a', 'timer', '', 3), (5, 'a', 'put and say', 'zero', 0),
  (1, 'a', 'put and say', 'two', 2), (2, 'a', 'list', '', 0), (4, 'a', 'nothing', '', 0);
ASSERT VALUES o (said, r) VALUES ('two', 3);
ASSERT VALUES o (said, r) VALUES ('[two]', 6);
ASSERT VALUES o (said, r) VALUES ('timer', 2);
CREATE OR REPLACE STREAM o WITH (on_processing_error='dead_letter', dead_letter_topic='dlt') AS
  SELECT k, said, 6 / GREATEST(n, 1) AS r FROM OBEY(s, a, t, x);
REPLAY DEAD LETTERS FOR CSAS_O_1;
INSERT INTO s (k, a, t) VALUES ('a', 'list', '');
ASSERT VALUES o (said, r) VALUES ('zero', 6);
ASSERT VALUES o (said, r) VALUES ('[two][zero]', 3);

--@test: a timer that fails becomes a letter, spares the record in hand, and fires again in a replay
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='dead_letter') AS SELECT k, said FROM OBEY(s, a, t, x);
INSERT INTO s (rowtime, k, a, t, x) VALUES (0, 'a', 'put', 'poison', 0), (0, 'a', 'timer', '', 3),
  (0, 'a', 'alarm', '', 60000), (5, 'a', 'list', '', 0);
--@advance 2 MINUTES
--@restart
INSERT INTO s (rowtime, k, a, t) VALUES (6, 'a', 'delete', 'poison'), (6, 'a', 'list', '');
REPLAY DEAD LETTERS FOR CSAS_O_1;
ASSERT VALUES o (said) VALUES ('[poison]');
ASSERT VALUES o (said) VALUES ('');
ASSERT VALUES o (rowtime, k, said) VALUES (3, 'a', 'timer');
ASSERT VALUES o (k, said) VALUES ('a', 'alarm');

--@test: a processor takes a subquery with a new key, and its result joins a table
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE names (id STRING PRIMARY KEY, name STRING) WITH (kafka_topic='n', value_format='JSON');
CREATE STREAM o AS SELECT p.t, p.said, name
  FROM OBEY((SELECT t, a, k FROM s PARTITION BY t), a, k, 0) p JOIN names ON p.t = names.id;
INSERT INTO names (rowtime, id, name) VALUES (0, 'x', 'Xu');
INSERT INTO s (rowtime, k, a, t) VALUES (1, 'k1', 'put', 'x'), (2, 'k2', 'put', 'x'), (3, 'k3', 'put', 'y');
--@restart
INSERT INTO s (rowtime, k, a, t) VALUES (4, '', 'list', 'x');
ASSERT VALUES o (t, said, name) VALUES ('x', '[k1][k2]', 'Xu');

--@test: processors nest, and take a table's changes or a stream with no key
CREATE TABLE t (k STRING PRIMARY KEY, v STRING) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM keyless (v STRING) WITH (kafka_topic='keyless', value_format='JSON');
CREATE STREAM o AS SELECT * FROM REORDER(REORDER(CHANGES(t), v, 10), UCASE(reading), 0);
INSERT INTO o SELECT reading AS k, AS_VALUE(reading) AS reading FROM REORDER(keyless, v, 0) PARTITION BY reading;
INSERT INTO t (rowtime, k, v) VALUES (5, 'a', 'x'), (3, 'a', 'y'), (20, 'b', 'z');
INSERT INTO keyless (v) VALUES ('w');
ASSERT VALUES o (rowtime, k, reading) VALUES (3, 'a', 'Y');
ASSERT VALUES o (rowtime, k, reading) VALUES (5, 'a', 'X');
ASSERT VALUES o (k, reading) VALUES ('w', 'w');

--@test: the end of a batch fires the timers on stream time, which can set no more
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (rowtime, k, a, t, x) VALUES (0, 'a', 'put', 'repeat', 0), (0, 'a', 'timer', '', 500),
  (0, 'a', 'alarm', '', 60000);
CREATE STREAM o WITH (end_offset='latest') AS SELECT * FROM OBEY(s, a, t, x);
--@restart
--@advance 2 MINUTES
ASSERT QUERY (SELECT said, n FROM o) VALUES ('timer', 500);

--@test: another processor cannot take over the store
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, 1 AS one FROM OBEY(s, a, t, x);
--@expected.message: REORDER would inherit the store and timers of OBEY
CREATE OR REPLACE STREAM o AS SELECT k, 1 AS one FROM REORDER(s, a, x);

--@test: the stream's other columns do not pass through
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: unknown column X
CREATE STREAM o AS SELECT k, x FROM OBEY(s, a, t, x);

--@test: a processor takes no table
CREATE TABLE t (k STRING PRIMARY KEY, v STRING) WITH (kafka_topic='t', value_format='JSON');
--@expected.message: CHANGES(table) gives its updates as a stream
CREATE STREAM o AS SELECT * FROM REORDER(t, v, 1);

--@test: nor keys with windows
CREATE STREAM w (k STRING KEY, v STRING)
  WITH (kafka_topic='w', value_format='JSON', window_type='SESSION');
--@expected.message: REORDER cannot take a stream whose keys carry a window
CREATE STREAM o AS SELECT * FROM REORDER(w, v, 1);

--@test: a field cannot have the name of the key
CREATE STREAM s (reading STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: which is also the name of the stream's key
CREATE STREAM o AS SELECT * FROM REORDER(s, v, 1);

--@test: a processor's arguments are counted after its stream
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: REORDER takes 2 arguments after its stream
CREATE STREAM o AS SELECT * FROM REORDER(s, t);

--@test: a processor is not called in SELECT
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: Write FROM REORDER(stream, ...)
CREATE STREAM o AS SELECT k, REORDER(t, 1) FROM s;

--@test: a function is not called in FROM
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: LUHN_VALID is a function, but no processor
CREATE STREAM o AS SELECT * FROM LUHN_VALID(s);

--@test: a misspelt processor gets a suggestion
CREATE STREAM s (k STRING KEY, a STRING, t STRING, x BIGINT) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: Did you mean REORDER?
CREATE STREAM o AS SELECT * FROM REORDR(s, t, 1);
