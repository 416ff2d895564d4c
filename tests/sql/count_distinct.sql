-- COUNT(DISTINCT x), and aggregates with no GROUP BY.

--@test: each value counts once in its group and NULL never, across a restart
CREATE STREAM s (k STRING KEY, v INT, w STRING) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, COUNT(DISTINCT v) AS vs, COUNT(v) AS n, COUNT(DISTINCT w) AS ws
  FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 1, 'x'), ('a', 1, ''), ('b', 1, NULL), ('a', NULL, 'x');
--@restart
INSERT INTO s VALUES ('a', 1, 'y'), ('a', 2, ''), ('c', NULL, NULL);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2, 4, 3), ('b', 1, 1, 0), ('c', 0, 0, 0);
ASSERT QUERY (SELECT k FROM t WHERE k < 'b') VALUES ('a');

--@test: it is exact for thousands of values
CREATE STREAM s (first INT, last INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM numbers AS SELECT EXPLODE(GENERATE_SERIES(first, last)) AS n FROM s;
CREATE TABLE t AS SELECT COUNT(DISTINCT n) AS n FROM numbers;
INSERT INTO s VALUES (1, 2000), (1500, 3001);
ASSERT QUERY (SELECT n FROM t) VALUES (3001);

--@test: a table's value counts until its last row has gone, across a restart
CREATE TABLE people (id INT PRIMARY KEY, land STRING, city STRING) WITH (kafka_topic='p', format='JSON');
CREATE TABLE t AS SELECT land, COUNT(DISTINCT city) AS n FROM people GROUP BY land;
INSERT INTO people VALUES (1, 'PT', 'Porto'), (2, 'PT', 'Porto'), (3, 'PT', 'Faro');
INSERT INTO people VALUES (1, 'PT', 'Faro');
ASSERT QUERY (SELECT * FROM t) VALUES ('PT', 2);
--@restart
INSERT INTO people VALUES (2, 'JP', 'Nara'), (3, 'PT', 'Faro');
ASSERT QUERY (SELECT * FROM t) VALUES ('PT', 1), ('JP', 1);
INSERT INTO people VALUES (2, 'PT', 'Porto');
ASSERT QUERY (SELECT * FROM t) VALUES ('PT', 2), ('JP', 0);

--@test: each hopping window has its own values
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, COUNT(DISTINCT v) AS n FROM s
  WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, v) VALUES (500, 'a', 1), (1500, 'a', 1), (1600, 'a', 2);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (2500, 'a', 2), (2600, 'a', 3), (9000, 'a', 1);
ASSERT VALUES t (k, windowstart, n) VALUES ('a', 0, 2);
ASSERT VALUES t (k, windowstart, n) VALUES ('a', 1000, 3);
ASSERT VALUES t (k, windowstart, n) VALUES ('a', 2000, 2);
ASSERT QUERY (SELECT windowstart, n FROM t) VALUES (8000, 1), (9000, 1);

--@test: sessions that merge count what they share once, across a restart
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, COUNT(DISTINCT v) AS n FROM s WINDOW SESSION (1 SECOND) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (100, 'a', 1), (100, 'a', 2);
INSERT INTO s (rowtime, k, v) VALUES (2000, 'a', 2), (2100, 'a', 3), (2200, 'a', 4), (4000, 'a', NULL);
ASSERT QUERY (SELECT windowstart, n FROM t) VALUES (100, 2), (2000, 3), (4000, 0);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (1050, 'a', 5), (3100, 'a', 1), (4100, 'a', 6);
ASSERT QUERY (SELECT windowstart, windowend, n FROM t) VALUES (100, 4100, 6);

--@test: a row that fails leaves no value behind
CREATE STREAM s (k STRING KEY, v INT, d INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t WITH (on_processing_error='skip') AS
  SELECT k, COUNT(DISTINCT v) AS n, 10 / MIN(d) AS q FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 1, 5), ('a', 2, 0), ('a', 2, 5);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2, 2);

--@test: an upgrade cannot turn a count into a distinct one
--@expected.message: its store has no state for COUNT(DISTINCT V)
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, COUNT(v) AS n FROM s GROUP BY k;
CREATE OR REPLACE TABLE t AS SELECT k, COUNT(DISTINCT v) AS n FROM s GROUP BY k;

--@test: only COUNT takes DISTINCT
--@expected.message: does not support DISTINCT in SUM
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, SUM(DISTINCT v) AS n FROM s GROUP BY k;

--@test: with no GROUP BY there is one row, under ROWKEY, across a restart and an upgrade
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT COUNT(*) AS n, MAX(v) AS most FROM s;
INSERT INTO s VALUES ('a', 1), (NULL, 7);
--@restart
CREATE OR REPLACE TABLE t AS SELECT COUNT(*) AS n, MAX(v) AS most, COUNT(*) * 2 AS twice FROM s;
INSERT INTO s VALUES ('b', 2);
ASSERT QUERY (SELECT rowkey, n, most, twice FROM t) VALUES (1, 3, 7, 6);

--@test: a total of a table follows its updates, and HAVING applies
CREATE TABLE stock (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='stock', format='JSON');
CREATE TABLE t AS SELECT SUM(qty) AS total FROM stock HAVING COUNT(*) > 1;
INSERT INTO stock VALUES (1, 10);
ASSERT QUERY (SELECT total FROM t);
INSERT INTO stock VALUES (2, 20), (1, 5);
ASSERT QUERY (SELECT total FROM t) VALUES (25);

--@test: a total has a row for each window, also through a subquery
CREATE STREAM s (v INT) WITH (kafka_topic='s', key_format='NONE', value_format='JSON');
CREATE TABLE t AS SELECT n + 100 AS m
  FROM (SELECT COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND)) x;
INSERT INTO s (rowtime, v) VALUES (100, 1), (200, 1), (1100, 1);
ASSERT QUERY (SELECT windowstart, m FROM t) VALUES (0, 102), (1000, 101);

--@test: beside a total, a plain column is refused without blaming a GROUP BY that is not there
--@expected.message: the column K in SELECT has no one value: with no GROUP BY, all rows are one group
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
ASSERT QUERY (SELECT k, COUNT(*) FROM t) VALUES ('a', 0);
