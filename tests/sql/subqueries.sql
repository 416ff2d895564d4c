-- Subqueries, WITH and CHANGES. In the KAFKA format, a NULL value is a deletion.

--@test: a selected key passes through under its new name, and so does ROWTIME
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT code, twice + 1 AS m, ROWTIME AS at
  FROM (SELECT n * 2 AS twice, id AS code FROM s WHERE n > 1) x WHERE x.twice < 10;
ASSERT STREAM o (code INT KEY, m INT, at BIGINT) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s (rowtime, id, n) VALUES (10, 1, 1), (20, 2, 5), (30, 3, 4);
ASSERT VALUES o VALUES (3, 9, 30);

--@test: a stream whose key is not selected has none
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM (SELECT n, k FROM s);
ASSERT STREAM o (n INT, k STRING) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 7);
ASSERT VALUES o VALUES (7, 'a');

--@test: a subquery's PARTITION BY gives the key
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM (SELECT UCASE(k) AS big, id FROM s PARTITION BY UCASE(k));
ASSERT STREAM o (big STRING KEY, id INT) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 7);
ASSERT VALUES o VALUES ('A', 1);

--@test: a table function's rows are aggregated, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT word, COUNT(*) AS c
  FROM (SELECT EXPLODE(SPLIT(k, ' ')) AS word FROM s) GROUP BY word;
INSERT INTO s VALUES (1, 'a b a', 0);
--@restart
INSERT INTO s VALUES (1, 'b a c', 0);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 3), ('b', 2), ('c', 1);

--@test: an aggregate of an aggregate takes back what has moved, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT c, COUNT(*) AS keys
  FROM (SELECT COUNT(*) AS c FROM s GROUP BY k) GROUP BY c;
INSERT INTO s (id, k) VALUES (1, 'a'), (1, 'b'), (1, 'c'), (1, 'a');
--@restart
INSERT INTO s (id, k) VALUES (1, 'a'), (1, 'b');
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1), (2, 1), (3, 1);

--@test: a filter on an aggregate deletes a row that stops matching, and pull queries agree
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, total * 10 AS tens
  FROM (SELECT k, SUM(n) AS total FROM s GROUP BY k) WHERE total < 5;
INSERT INTO s VALUES (1, 'a', 3), (1, 'b', 1);
--@restart
INSERT INTO s VALUES (1, 'a', 3);
ASSERT VALUES o VALUES ('a', 30);
ASSERT VALUES o VALUES ('b', 10);
ASSERT NULL VALUES o (k) KEY ('a');
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 10);
ASSERT QUERY (SELECT tens FROM o WHERE k = 'b') VALUES (10);

--@test: a stream joins a filtered table, and finds what is missing from it
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT id, n FROM (
  SELECT s.id AS id, n, named.id AS found
  FROM s LEFT JOIN (SELECT id FROM t WHERE name <> 'gone') named ON s.id = named.id
) WHERE found IS NULL;
INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, 'gone');
--@restart
INSERT INTO s VALUES (1, 'a', 10), (2, 'a', 20), (3, 'a', 30);
ASSERT VALUES o VALUES (2, 20);
ASSERT VALUES o VALUES (3, 30);

--@test: named queries read earlier ones, hide sources, and are read twice
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS
  WITH s AS (SELECT k, n FROM s WHERE n > 0),
       sums AS (SELECT k, SUM(n) AS total FROM s GROUP BY k),
       counts AS (SELECT k, COUNT(*) AS c FROM s GROUP BY k)
  SELECT sums.k AS k, total / c AS mean FROM sums JOIN counts ON sums.k = counts.k;
INSERT INTO s VALUES (1, 'a', 2), (2, 'a', -9), (3, 'b', 5);
--@restart
INSERT INTO s VALUES (4, 'a', 6);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 4), ('b', 5);

--@test: stars keep their meaning at every depth when a source gains a column
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE STREAM o AS WITH w AS (SELECT * FROM s)
  SELECT * FROM (SELECT * FROM w UNION ALL SELECT * FROM (SELECT * FROM u));
ALTER STREAM s ADD COLUMN extra STRING;
--@restart
ASSERT STREAM o (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 2, 'new');
ASSERT VALUES o VALUES (1, 'a', 2);

--@test: a named query that nothing reads does not tie its source down
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS WITH idle AS (SELECT * FROM t) SELECT * FROM s;
DROP TABLE t;
--@restart
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES o VALUES (1, 'a', 2);

--@test: INSERT INTO takes a subquery
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o (id INT KEY, m INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o SELECT * FROM (SELECT id, n + 1 AS m FROM s);
--@restart
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES o VALUES (1, 3);

--@test: CHANGES gives each update, and a deletion as a row of NULLs
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o WITH (value_format='JSON') AS
  SELECT id, name, name IS NULL AS deleted, ROWTIME AS at FROM CHANGES(t);
INSERT INTO t (rowtime, id, name) VALUES (10, 1, 'x'), (20, 1, 'y'), (30, 1, NULL);
ASSERT VALUES o VALUES (1, 'x', false, 10);
ASSERT VALUES o VALUES (1, 'y', false, 20);
ASSERT VALUES o VALUES (1, NULL, true, 30);

--@test: CHANGES of an aggregate misses no update to thinning
SET 'cache.max.bytes.buffering' = '1000000';
SET 'auto.offset.reset' = 'earliest';
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 1), (1, 'a', 2), (1, 'a', 3);
CREATE STREAM o AS WITH sums AS (SELECT k, SUM(n) AS total FROM s GROUP BY k HAVING SUM(n) < 5)
  SELECT * FROM CHANGES(sums);
ASSERT VALUES o VALUES ('a', 1);
ASSERT VALUES o VALUES ('a', 3);
ASSERT VALUES o VALUES ('a', NULL);

--@test: a windowed table is filtered and aggregated by further queries, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE w AS SELECT k, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k;
CREATE TABLE busy AS SELECT k, c, WINDOWEND AS until FROM w WHERE c > 1;
CREATE TABLE totals AS SELECT WINDOWSTART AS since, SUM(c) AS c FROM w GROUP BY WINDOWSTART;
INSERT INTO s (rowtime, k) VALUES (1000, 'a'), (2000, 'b'), (11000, 'a');
--@restart
INSERT INTO s (rowtime, k) VALUES (3000, 'a');
ASSERT VALUES busy (k, windowstart, c, until) VALUES ('a', 0, 2, 10000);
ASSERT QUERY (SELECT k, WINDOWSTART, c FROM busy) VALUES ('a', 0, 2);
ASSERT QUERY (SELECT * FROM totals) VALUES (0, 3), (10000, 1);

--@test: windowed subqueries join by key and window
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE TABLE o AS SELECT a.k AS k, c, total, a.WINDOWSTART AS since
  FROM (SELECT k, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k) a
  LEFT JOIN (SELECT k, SUM(n) AS total FROM u WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k) b
  ON a.k = b.k;
INSERT INTO s (rowtime, k) VALUES (1000, 'a'), (11000, 'a');
--@restart
INSERT INTO u (rowtime, id, k, n) VALUES (12000, 1, 'a', 7);
ASSERT QUERY (SELECT k, WINDOWSTART, c, total, since FROM o)
  VALUES ('a', 0, 1, NULL, 0), ('a', 10000, 1, 7, 10000);

--@test: sessions that merge are counted once
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS visits
  FROM (SELECT k, COUNT(*) AS c FROM s WINDOW SESSION (5 SECONDS) GROUP BY k) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (1000, 'a'), (9000, 'a'), (30000, 'a');
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 3);
--@restart
INSERT INTO s (rowtime, k) VALUES (5000, 'a');
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 2);

--@test: final windows roll up into longer ones, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS
  WITH short AS (SELECT k, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL)
  SELECT k, MAX(c) AS peak FROM CHANGES(short) WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (100, 'a'), (9100, 'a'), (9200, 'a');
--@restart
INSERT INTO s (rowtime, k) VALUES (15000, 'a'), (17000, 'a');
ASSERT VALUES o (k, windowstart, peak) VALUES ('a', 0, 2);

--@test: each window has a stream time of its own, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS
  WITH low AS (SELECT id, SUM(n) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) WHERE n < 5
               GROUP BY id EMIT FINAL),
       high AS (SELECT id, SUM(n) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) WHERE n >= 5
                GROUP BY id EMIT FINAL)
  SELECT id, c FROM CHANGES(low) UNION ALL SELECT id, c FROM CHANGES(high);
INSERT INTO s (rowtime, id, n) VALUES (100, 1, 1), (5000, 1, 9), (200, 1, 2);
--@restart
INSERT INTO s (rowtime, id, n) VALUES (300, 1, 4), (400, 1, 50), (1000, 1, 1), (6000, 1, 9);
ASSERT QUERY (SELECT id, WINDOWSTART, c FROM o) VALUES (1, 0, 7), (1, 5000, 9);

--@test: a side that lags keeps its rows in a join of windowed subqueries
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, n INT) WITH (kafka_topic='u', value_format='JSON');
CREATE TABLE o AS SELECT a.id AS id, a.c, b.c
  FROM (SELECT id, SUM(n) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id EMIT FINAL) a
  JOIN (SELECT id, SUM(n) AS c FROM u WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id EMIT FINAL) b
  ON a.id = b.id;
INSERT INTO s (rowtime, id, n) VALUES (100, 1, 1), (90000, 1, 2);
--@restart
INSERT INTO u (rowtime, id, n) VALUES (200, 1, 10), (300, 1, 20), (1000, 1, 40);
ASSERT VALUES o (id, windowstart, a_c, b_c) VALUES (1, 0, 1, 30);

--@test: DISTINCT ON does not move the time of a window after it
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT id, SUM(n) AS n FROM (SELECT DISTINCT ON (id) * FROM s WITHIN 1 HOUR)
  WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY id;
INSERT INTO s (rowtime, id, n) VALUES (100, 1, 1), (5000, 1, 2), (200, 2, 3);
ASSERT QUERY (SELECT id, n FROM o) VALUES (1, 1), (2, 3);

--@test: a replacement changes a subquery's filter, and keeps the state after it
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(m) AS total FROM (SELECT k, n * 2 AS m FROM s WHERE n > 5) GROUP BY k;
INSERT INTO s VALUES (1, 'a', 6), (1, 'a', 1);
CREATE OR REPLACE TABLE o AS SELECT k, SUM(m) AS total FROM (SELECT n * 2 AS m, k FROM s) GROUP BY k;
--@restart
INSERT INTO s VALUES (1, 'a', 1);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 14);

--@test: a replacement adds a filter after two aggregates
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT c, SUM(total) AS sums
  FROM (SELECT k, COUNT(*) AS c, SUM(n) AS total FROM s GROUP BY k HAVING SUM(n) > 0) GROUP BY c;
INSERT INTO s VALUES (1, 'a', 6), (1, 'b', 1);
CREATE OR REPLACE TABLE o AS SELECT c, SUM(total) AS sums
  FROM (SELECT k, COUNT(*) AS c, SUM(n) AS total FROM s GROUP BY k HAVING SUM(n) > 0) GROUP BY c
  HAVING SUM(total) > 1;
--@restart
INSERT INTO s VALUES (1, 'a', 1);
ASSERT QUERY (SELECT * FROM o) VALUES (2, 7);

--@test: a replacement compares a column once, though 3 to the 24th ways lead to it
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS WITH w0 AS (SELECT * FROM s WHERE n > 1),
  w1 AS (SELECT id, n + n - n AS n FROM w0), w2 AS (SELECT id, n + n - n AS n FROM w1),
  w3 AS (SELECT id, n + n - n AS n FROM w2), w4 AS (SELECT id, n + n - n AS n FROM w3),
  w5 AS (SELECT id, n + n - n AS n FROM w4), w6 AS (SELECT id, n + n - n AS n FROM w5),
  w7 AS (SELECT id, n + n - n AS n FROM w6), w8 AS (SELECT id, n + n - n AS n FROM w7),
  w9 AS (SELECT id, n + n - n AS n FROM w8), w10 AS (SELECT id, n + n - n AS n FROM w9),
  w11 AS (SELECT id, n + n - n AS n FROM w10), w12 AS (SELECT id, n + n - n AS n FROM w11),
  w13 AS (SELECT id, n + n - n AS n FROM w12), w14 AS (SELECT id, n + n - n AS n FROM w13),
  w15 AS (SELECT id, n + n - n AS n FROM w14), w16 AS (SELECT id, n + n - n AS n FROM w15),
  w17 AS (SELECT id, n + n - n AS n FROM w16), w18 AS (SELECT id, n + n - n AS n FROM w17),
  w19 AS (SELECT id, n + n - n AS n FROM w18), w20 AS (SELECT id, n + n - n AS n FROM w19),
  w21 AS (SELECT id, n + n - n AS n FROM w20), w22 AS (SELECT id, n + n - n AS n FROM w21),
  w23 AS (SELECT id, n + n - n AS n FROM w22), w24 AS (SELECT id, n + n - n AS n FROM w23)
  SELECT id, SUM(n) AS total FROM w24 GROUP BY id;
INSERT INTO s VALUES (1, 5), (1, 1);
CREATE OR REPLACE TABLE o AS WITH w0 AS (SELECT * FROM s),
  w1 AS (SELECT id, n + n - n AS n FROM w0), w2 AS (SELECT id, n + n - n AS n FROM w1),
  w3 AS (SELECT id, n + n - n AS n FROM w2), w4 AS (SELECT id, n + n - n AS n FROM w3),
  w5 AS (SELECT id, n + n - n AS n FROM w4), w6 AS (SELECT id, n + n - n AS n FROM w5),
  w7 AS (SELECT id, n + n - n AS n FROM w6), w8 AS (SELECT id, n + n - n AS n FROM w7),
  w9 AS (SELECT id, n + n - n AS n FROM w8), w10 AS (SELECT id, n + n - n AS n FROM w9),
  w11 AS (SELECT id, n + n - n AS n FROM w10), w12 AS (SELECT id, n + n - n AS n FROM w11),
  w13 AS (SELECT id, n + n - n AS n FROM w12), w14 AS (SELECT id, n + n - n AS n FROM w13),
  w15 AS (SELECT id, n + n - n AS n FROM w14), w16 AS (SELECT id, n + n - n AS n FROM w15),
  w17 AS (SELECT id, n + n - n AS n FROM w16), w18 AS (SELECT id, n + n - n AS n FROM w17),
  w19 AS (SELECT id, n + n - n AS n FROM w18), w20 AS (SELECT id, n + n - n AS n FROM w19),
  w21 AS (SELECT id, n + n - n AS n FROM w20), w22 AS (SELECT id, n + n - n AS n FROM w21),
  w23 AS (SELECT id, n + n - n AS n FROM w22), w24 AS (SELECT id, n + n - n AS n FROM w23)
  SELECT id, SUM(n) AS total FROM w24 GROUP BY id;
INSERT INTO s VALUES (1, 1);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 6);

--@test: a replacement cannot change what a subquery gives an aggregate
--@expected.message: its store holds SUM(M), which the new query does not compute
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(m) AS total FROM (SELECT k, n * 2 AS m FROM s) GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, SUM(m) AS total FROM (SELECT k, n * 3 AS m FROM s) GROUP BY k;

--@test: a replacement cannot change the filter of a joined table
--@expected.message: a subquery's filter would change
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, name FROM s JOIN (SELECT * FROM t WHERE name > 'a') x ON s.id = x.id;
CREATE OR REPLACE STREAM o AS
  SELECT s.id, name FROM s JOIN (SELECT * FROM t WHERE name > 'b') x ON s.id = x.id;

--@test: a table's key must come out of its subquery
--@expected.message: Select it in the subquery
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT * FROM (SELECT COUNT(*) AS c FROM s GROUP BY k);

--@test: a join needs the key of a table's subquery
--@expected.message: Select its key in the subquery
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN (SELECT name FROM t) x ON k = name;

--@test: a subquery shows only what it selects
--@expected.message: unknown column N
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT n FROM (SELECT k FROM s);

--@test: a subquery's columns have names of their own
--@expected.message: two columns of the result are named K
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM (SELECT k, n AS k FROM s);

--@test: a named query cannot read a later one
--@expected.message: B does not exist
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS WITH a AS (SELECT * FROM b), b AS (SELECT * FROM s) SELECT * FROM a;

--@test: a named query is checked though nothing reads it
--@expected.message: unknown column MISSING
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS WITH a AS (SELECT missing FROM s) SELECT * FROM s;

--@test: a name is given once
--@expected.message: WITH names two queries A
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS WITH a AS (SELECT * FROM s), a AS (SELECT * FROM s) SELECT * FROM a;

--@test: named queries cannot multiply without end
--@expected.message: limited to 200 sources and subqueries
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS WITH
  a AS (SELECT * FROM s UNION ALL SELECT * FROM s UNION ALL SELECT * FROM s UNION ALL SELECT * FROM s),
  b AS (SELECT * FROM a UNION ALL SELECT * FROM a UNION ALL SELECT * FROM a UNION ALL SELECT * FROM a),
  c AS (SELECT * FROM b UNION ALL SELECT * FROM b UNION ALL SELECT * FROM b UNION ALL SELECT * FROM b)
  SELECT * FROM c UNION ALL SELECT * FROM c UNION ALL SELECT * FROM c;

--@test: a subquery has no LIMIT
--@expected.message: a subquery cannot have a LIMIT
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM (SELECT * FROM s LIMIT 1);

--@test: CHANGES takes a table
--@expected.message: CHANGES takes a table, but this is a stream
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM CHANGES(s);

--@test: a join drops a window once both of its subqueries have, across a restart
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, n INT) WITH (kafka_topic='u', value_format='JSON');
CREATE TABLE o AS SELECT a.id AS id, a.c, b.c
  FROM (SELECT id, SUM(n) AS c FROM s WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 1 SECOND) GROUP BY id) a
  JOIN (SELECT id, SUM(n) AS c FROM u WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 5 SECONDS) GROUP BY id) b
  ON a.id = b.id;
CREATE STREAM updates AS SELECT * FROM CHANGES(o);
INSERT INTO s (rowtime, id, n) VALUES (100, 1, 1), (5500, 1, 2), (90000, 1, 4);
INSERT INTO u (rowtime, id, n) VALUES (5999, 1, 10);
--@restart
INSERT INTO u (rowtime, id, n) VALUES (200, 1, 20);
ASSERT QUERY (SELECT WINDOWSTART, a_c, b_c FROM o) VALUES (0, 1, 20), (5000, 2, 10);
INSERT INTO u (rowtime, id, n) VALUES (6000, 1, 40);
FLUSH;
ASSERT QUERY (SELECT WINDOWSTART, a_c, b_c FROM o) VALUES (5000, 2, 10);
ASSERT QUERY (SELECT WINDOWSTART, a_c FROM updates) VALUES (5000, 2), (0, 1);

--@test: two tables on one topic join, each with its own columns, across a restart
CREATE TABLE names (id INT PRIMARY KEY, name STRING, boss INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE bosses (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE same AS SELECT n.id AS id, boss, b.name AS name FROM names n JOIN bosses b ON n.id = b.id;
CREATE TABLE o AS SELECT n.id AS id, b.name AS name FROM names n JOIN bosses b ON n.boss = b.id;
INSERT INTO names VALUES (1, 'ana', 1), (2, 'ren', 1), (3, 'kim', 2);
--@restart
INSERT INTO names VALUES (1, 'eva', 1);
DELETE FROM bosses WHERE id = 2;
ASSERT QUERY (SELECT * FROM same) VALUES (1, 1, 'eva'), (3, 2, 'kim');
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'eva');

--@test: a pull query reads subqueries and named queries, of a table or a stream
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM s (id INT KEY, k STRING) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'a'), (4, 'c'), (4, NULL);
INSERT INTO s VALUES (1, 'x y'), (2, NULL), (3, 'y'), (4, NULL);
ASSERT QUERY (SELECT big FROM (SELECT UCASE(name) AS big FROM t WHERE id > 1) WHERE big > 'A') VALUES ('B');
ASSERT QUERY (SELECT * FROM (SELECT name, COUNT(*) AS c FROM t GROUP BY name) WHERE c > 1) VALUES ('a', 2);
ASSERT QUERY (SELECT c + 1 FROM (SELECT COUNT(*) AS c FROM t WHERE id > 9)) VALUES (1);
ASSERT QUERY (WITH t AS (SELECT k, COUNT(*) AS c FROM s GROUP BY k), idle AS (SELECT * FROM t)
              SELECT * FROM t WHERE c > 1) VALUES (NULL, 2);
ASSERT QUERY (WITH words AS (SELECT EXPLODE(SPLIT(k, ' ')) AS w FROM s)
              SELECT w, COUNT(*) AS c FROM words GROUP BY w ORDER BY c DESC LIMIT 1) VALUES ('y', 2);

--@test: a pull query looks up a key through a subquery
SET 'ksql.query.pull.table.scan.enabled' = 'false';
CREATE TABLE t (id INT PRIMARY KEY, n INT) WITH (kafka_topic='t', format='KAFKA');
INSERT INTO t VALUES (1, 2), (2, 1);
ASSERT QUERY (SELECT * FROM (SELECT n AS id, id AS code FROM t) WHERE code = 1) VALUES (2, 1);
ASSERT QUERY (SELECT * FROM (SELECT n AS id FROM t WHERE id = 2) WHERE id = 1) VALUES (1);

--@test: a pull query aggregates once
--@expected.message: can aggregate only once
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
ASSERT QUERY (SELECT MAX(c) FROM (SELECT COUNT(*) AS c FROM t GROUP BY name));

--@test: a pull query's subquery has no join
--@expected.message: JOIN in pull queries
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
ASSERT QUERY (SELECT * FROM (SELECT a.name FROM t a JOIN t b ON a.id = b.id));

--@test: a stage has room for the times of so many steps
--@expected.message: limited to 64 windows, DISTINCT ONs and repartitions
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS WITH
  a AS (SELECT DISTINCT ON (id) * FROM s WITHIN 1 HOUR),
  b AS (SELECT DISTINCT ON (id) * FROM a WITHIN 1 HOUR UNION ALL SELECT DISTINCT ON (id) * FROM a WITHIN 1 HOUR),
  c AS (SELECT * FROM b UNION ALL SELECT * FROM b UNION ALL SELECT * FROM b UNION ALL SELECT * FROM b),
  d AS (SELECT * FROM c UNION ALL SELECT * FROM c UNION ALL SELECT * FROM c UNION ALL SELECT * FROM c)
  SELECT DISTINCT ON (id) * FROM d WITHIN 1 HOUR;

--@test: EMIT in a subquery does not make a push query
--@expected.message: end the whole query with EMIT CHANGES
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
ASSERT QUERY (SELECT * FROM (SELECT * FROM t EMIT CHANGES));

--@test: a query in CHANGES needs parentheses of its own
--@expected.message: its own: CHANGES((SELECT ...))
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM CHANGES(SELECT * FROM t);
