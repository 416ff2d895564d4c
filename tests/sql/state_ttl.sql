--@test: a group expires once it has had no row for the TTL, and then starts over
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (state_ttl='10 SECONDS') AS SELECT k, COUNT(*) AS n, COUNT(DISTINCT v) AS kinds FROM s GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (1000, 'a', 1), (5000, 'a', 2), (14999, 'b', 1);
ASSERT QUERY (SELECT k, n FROM o) VALUES ('a', 2), ('b', 1);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (15000, 'a', 1);
ASSERT VALUES o (k, n) VALUES ('a', 1);
ASSERT VALUES o (k, n) VALUES ('a', 2);
ASSERT VALUES o (k, n) VALUES ('b', 1);
ASSERT NULL VALUES o (k, rowtime) KEY ('a', 15000);
ASSERT VALUES o (k, n, kinds) VALUES ('a', 1, 1);

--@test: behind a repartition, and a row that is too old on arrival leaves at once, also after a restart
CREATE STREAM s (id INT KEY, k STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (state_ttl='10 SECONDS') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (1000, 'a'), (50000, 'b');
--@restart
INSERT INTO s (rowtime, k) VALUES (2000, 'c'), (2000, 'b');
ASSERT QUERY (SELECT k, n FROM o) VALUES ('b', 2);

--@test: a declared table's rows expire in pull queries and in the tables made from it
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON', state_ttl='10 SECONDS');
CREATE TABLE copied AS SELECT * FROM t;
CREATE TABLE sums AS SELECT v % 2 AS odd, SUM(v) AS total FROM t GROUP BY v % 2;
CREATE STREAM history AS SELECT * FROM CHANGES(t);
INSERT INTO t (rowtime, k, v) VALUES (1000, 'a', 1), (2000, 'b', 3);
--@restart
INSERT INTO t (rowtime, k, v) VALUES (11500, 'c', 5);
ASSERT QUERY (SELECT k FROM t) VALUES ('b'), ('c');
ASSERT QUERY (SELECT k FROM copied) VALUES ('b'), ('c');
ASSERT QUERY (SELECT * FROM sums) VALUES (1, 8);
ASSERT QUERY (SELECT k, v FROM history) VALUES ('a', 1), ('b', 3), ('a', NULL), ('c', 5);

--@test: a table's row goes by its latest update, even one with an earlier time, and a deleted row leaves once
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o WITH (state_ttl='10 SECONDS') AS SELECT * FROM t WHERE v > 0;
CREATE STREAM history AS SELECT * FROM CHANGES(o);
INSERT INTO t (rowtime, k, v) VALUES (9000, 'a', 1), (1000, 'a', 2), (1000, 'b', 3), (2000, 'b', 0), (11000, 'c', 4);
ASSERT QUERY (SELECT k FROM o) VALUES ('c');
INSERT INTO t (rowtime, k, v) VALUES (20000, 'c', 5);
ASSERT QUERY (SELECT k FROM history WHERE v IS NULL) VALUES ('b'), ('a');

--@test: a stream's time expires the table that it joins
CREATE TABLE t (k STRING PRIMARY KEY, name STRING) WITH (kafka_topic='t', value_format='JSON', state_ttl='10 SECONDS');
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT s.k, v, name FROM s LEFT JOIN t ON s.k = t.k;
INSERT INTO t (rowtime, k, name) VALUES (1000, 'a', 'Ana');
INSERT INTO s (rowtime, k, v) VALUES (10999, 'a', 1), (11000, 'a', 2);
ASSERT QUERY (SELECT v, name FROM o) VALUES (1, 'Ana'), (2, NULL);

--@test: a table's time does not make the joined stream's rows late
CREATE TABLE t (k STRING PRIMARY KEY, name STRING) WITH (kafka_topic='t', value_format='JSON', state_ttl='1 DAY');
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT s.k, COUNT(*) AS n FROM s JOIN t ON s.k = t.k
  WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY s.k;
INSERT INTO t (rowtime, k, name) VALUES (900000, 'a', 'Ana');
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
ASSERT VALUES o (s_k, n) VALUES ('a', 1);

--@test: an expired row leaves the joins of tables, from either side
CREATE TABLE t (k INT PRIMARY KEY, ref INT) WITH (kafka_topic='t', value_format='JSON', state_ttl='10 SECONDS');
CREATE TABLE u (k INT PRIMARY KEY, ref INT) WITH (kafka_topic='u', value_format='JSON');
CREATE TABLE on_key AS SELECT u.k AS k, t.ref AS ref FROM u LEFT JOIN t ON u.k = t.k;
CREATE TABLE from_t AS SELECT t.k AS k, u.ref AS ref FROM t JOIN u ON t.ref = u.k;
CREATE TABLE to_t AS SELECT u.k AS k, t.ref AS ref FROM u JOIN t ON u.ref = t.k;
INSERT INTO u (rowtime, k, ref) VALUES (1000, 1, 1);
INSERT INTO t (rowtime, k, ref) VALUES (1000, 1, 1);
ASSERT QUERY (SELECT * FROM from_t) VALUES (1, 1);
ASSERT QUERY (SELECT * FROM to_t) VALUES (1, 1);
INSERT INTO t (rowtime, k, ref) VALUES (11000, 2, 1);
ASSERT QUERY (SELECT * FROM on_key) VALUES (1, NULL);
ASSERT QUERY (SELECT * FROM from_t) VALUES (2, 1);
ASSERT QUERY (SELECT COUNT(*) FROM to_t) VALUES (0);

--@test: a record that is set aside expires nothing, and the next one does
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (state_ttl='10 SECONDS', on_processing_error='skip') AS SELECT k, SUM(10 / v) AS q FROM s GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (1000, 'a', 1), (50000, 'b', 0);
ASSERT QUERY (SELECT k FROM o) VALUES ('a');
INSERT INTO s (rowtime, k, v) VALUES (11000, 'b', 1);
ASSERT QUERY (SELECT k FROM o) VALUES ('b');

--@test: an upgrade may change the TTL
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (state_ttl='1 HOUR') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (1000, 'a'), (20000, 'b');
CREATE OR REPLACE TABLE o WITH (state_ttl='10 SECONDS') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (21000, 'c');
ASSERT QUERY (SELECT k FROM o) VALUES ('b'), ('c');

--@test: a declared table's new TTL reaches a running query once that is replaced
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_ttl='1 SECOND');
CREATE TABLE kept AS SELECT * FROM t;
CREATE TABLE replaced AS SELECT * FROM t;
INSERT INTO t (rowtime, k, v) VALUES (1, 1, 1);
CREATE OR REPLACE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_ttl='1 DAY');
CREATE OR REPLACE TABLE replaced AS SELECT * FROM t;
--@restart
INSERT INTO t (rowtime, k, v) VALUES (5000, 2, 2);
ASSERT QUERY (SELECT k FROM kept) VALUES (2);
ASSERT QUERY (SELECT k FROM replaced) VALUES (1), (2);
ASSERT QUERY (SELECT k FROM t) VALUES (1), (2);

--@test: an upgrade cannot add a TTL
--@expected.message: it would gain a STATE_TTL
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
CREATE OR REPLACE TABLE o WITH (state_ttl='1 HOUR') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;

--@test: a stream is refused
--@expected.message: set RETENTION_MS
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', state_ttl='1 DAY');

--@test: a global table is refused
--@expected.message: the rows of a global table cannot expire
CREATE GLOBAL TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON', state_ttl='1 DAY');

--@test: a windowed aggregate is refused
--@expected.message: Windows expire by the RETENTION
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (state_ttl='1 DAY') AS SELECT k, COUNT(*) FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k;

--@test: an aggregate of a table is refused
--@expected.message: Give STATE_TTL to the table that it reads
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o WITH (state_ttl='1 DAY') AS SELECT v, COUNT(*) FROM t GROUP BY v;

--@test: a SOURCE table, a self-join and subqueries see the expiry, with keys that name a schema
CREATE SOURCE TABLE kept (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', format='AVRO', state_ttl='1 SECOND');
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', format='AVRO', state_ttl='1 SECOND');
CREATE TABLE pairs AS SELECT a.k, a.v, b.v FROM t a JOIN t b ON a.k = b.k;
CREATE TABLE counts AS SELECT w, COUNT(*) AS n FROM (SELECT v + 1 AS w FROM t) x GROUP BY w;
INSERT INTO t (rowtime, k, v) VALUES (1, 'a', 1);
ALTER TABLE t ADD COLUMN z INT;
--@restart
INSERT INTO t (rowtime, k, v) VALUES (2000, 'b', 1);
ASSERT QUERY (SELECT k FROM kept) VALUES ('b');
ASSERT QUERY (SELECT a_k FROM pairs) VALUES ('b');
ASSERT QUERY (SELECT * FROM counts) VALUES (2, 1);

--@test: the copy of a windowed table expires window by window
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;
CREATE TABLE recent WITH (state_ttl='2 SECONDS') AS SELECT * FROM o;
INSERT INTO s (rowtime, k) VALUES (100, 'a'), (1100, 'a'), (2200, 'a');
ASSERT QUERY (SELECT windowstart FROM recent) VALUES (1000), (2000);

--@test: a deletion that fails is not blamed on the record that moved the time
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_ttl='1 SECOND');
CREATE STREAM o WITH (on_processing_error='dead_letter') AS SELECT k, 1 / COALESCE(v, 0) AS q FROM CHANGES(t);
INSERT INTO t (rowtime, k, v) VALUES (1, 1, 1), (2000, 2, 1), (4000, 3, 1);
ASSERT QUERY (SELECT k FROM o) VALUES (1), (2), (3);

--@test: the letter of such a deletion takes its row out in a replay, unless the row was renewed
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_ttl='1 SECOND');
CREATE STREAM o WITH (on_processing_error='dead_letter') AS SELECT k, 6 / COALESCE(v, 0) AS q FROM CHANGES(t);
INSERT INTO t (rowtime, k, v) VALUES (1, 1, 1), (2, 2, 1), (1500, 2, 2);
CREATE OR REPLACE STREAM o WITH (on_processing_error='dead_letter') AS SELECT k, 6 / COALESCE(v, -1) AS q FROM CHANGES(t);
--@restart
REPLAY DEAD LETTERS FOR CSAS_O_1;
ASSERT QUERY (SELECT rowtime, k, q FROM o) VALUES (1, 1, 6), (2, 2, 6), (1500, 2, 3), (1001, 1, -6);

--@test: a deletion that stops its query is called an expiry
--@expected.message: the expiry of a row of step table-1
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_ttl='1 SECOND');
CREATE STREAM o WITH (on_processing_error='fail') AS SELECT k, 1 / COALESCE(v, 0) AS q FROM CHANGES(t);
INSERT INTO t (rowtime, k, v) VALUES (1, 1, 1), (2000, 2, 1);

--@test: an expired group's distinct values count again, and a live one's do not
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (state_ttl='1 SECOND') AS SELECT k, COUNT(DISTINCT v) AS n FROM s GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (1, 'a', 1), (2, 'a', 2), (3, 'a', 3), (4, 'b', NULL), (900, 'b', 1);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (1500, 'b', 1), (1501, 'a', 2), (1502, 'a', 2), (1503, 'a', 1), (1504, 'b', 2);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2), ('b', 2);
