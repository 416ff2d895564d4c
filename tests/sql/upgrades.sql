-- CREATE OR REPLACE and ALTER, of sources and of queries without joins. In the KAFKA format, a NULL
-- value is a deletion.

--@test: ALTER adds columns, and a query that was there keeps its plan, across restarts
CREATE STREAM rides (bike STRING KEY, km INT) WITH (kafka_topic='rides', value_format='JSON');
CREATE STREAM narrow AS SELECT * FROM rides;
ALTER STREAM rides ADD COLUMN city STRING, ADD stops ARRAY<INT>, ADD COLUMN trace BYTES HEADER('t');
ASSERT STREAM rides (bike STRING KEY, km INT, city STRING, stops ARRAY<INT>, trace BYTES HEADER('t'));
CREATE STREAM wide AS SELECT bike, city, stops FROM rides;
--@restart
ALTER STREAM rides ADD COLUMN wet BOOLEAN;
--@restart
INSERT INTO rides (bike, km, city, stops) VALUES ('a', 3, 'Oslo', ARRAY[1]);
ASSERT STREAM narrow (bike STRING KEY, km INT);
ASSERT VALUES narrow VALUES ('a', 3);
ASSERT VALUES wide VALUES ('a', 'Oslo', ARRAY[1]);

--@test: a query keeps its meaning when a new column would make one of its names ambiguous
CREATE STREAM rides (bike INT KEY, km INT) WITH (kafka_topic='rides', format='JSON');
CREATE TABLE bikes (id INT PRIMARY KEY, model STRING) WITH (kafka_topic='bikes', format='JSON');
CREATE STREAM o AS SELECT bike, km, model FROM rides JOIN bikes ON bike = id;
INSERT INTO bikes VALUES (1, 'city');
ALTER TABLE bikes ADD COLUMN km INT;
--@restart
INSERT INTO rides VALUES (1, 7);
ASSERT VALUES o VALUES (1, 7, 'city');

--@test: a query on a table that has grown still reads its store, and INSERT INTO its old sink
CREATE TABLE t (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT id, a, rowtime AS seen FROM t;
CREATE STREAM s (n INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM all_s (n INT) WITH (kafka_topic='all_s', format='JSON');
INSERT INTO all_s SELECT * FROM s;
INSERT INTO t (rowtime, id, a) VALUES (5, 1, 'x');
CREATE OR REPLACE TABLE t (id INT PRIMARY KEY, a STRING, b STRING) WITH (kafka_topic='t', format='JSON');
ALTER STREAM all_s ADD COLUMN m INT;
--@restart
INSERT INTO s VALUES (4);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'x', 5);
ASSERT VALUES all_s VALUES (4, NULL);

--@test: a declared table is loaded again with its new column
CREATE TABLE full_t (id INT PRIMARY KEY, a INT, b INT) WITH (kafka_topic='t', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, a INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO full_t VALUES (1, 2, 3);
ASSERT QUERY (SELECT * FROM t) VALUES (1, 2);
ALTER TABLE t ADD COLUMN b INT;
ASSERT QUERY (SELECT * FROM t) VALUES (1, 2, 3);

--@test: a stream goes on from its offsets, with a new filter and a new column
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT k, a FROM s WHERE a > 0;
CREATE STREAM downstream AS SELECT * FROM o;
INSERT INTO s VALUES (1, 1, 1), (2, 0, 2);
CREATE OR REPLACE STREAM o AS SELECT k, a, a + b AS total FROM s WHERE b > 2;
INSERT INTO s VALUES (3, 1, 2), (4, 0, 3);
--@restart
INSERT INTO s VALUES (5, 5, 5);
ASSERT VALUES o VALUES (1, 1, NULL);
ASSERT VALUES o VALUES (4, 0, 3);
ASSERT VALUES o VALUES (5, 5, 10);
ASSERT STREAM downstream (k INT KEY, a INT);
ASSERT QUERY (SELECT * FROM downstream) VALUES (1, 1), (4, 0), (5, 5);

--@test: a paused query stays paused, under its id, and its new form takes the backlog
CREATE STREAM s (a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT a FROM s;
PAUSE CSAS_O_1;
INSERT INTO s VALUES (1, 2);
CREATE OR REPLACE STREAM o AS SELECT a, b FROM s;
ASSERT QUERY (SELECT * FROM o);
--@restart
ASSERT QUERY (SELECT * FROM o);
RESUME CSAS_O_1;
ASSERT QUERY (SELECT * FROM o) VALUES (1, 2);

--@test: a query takes over a declared stream, or one whose query was terminated
CREATE STREAM o (a INT) WITH (kafka_topic='O', format='JSON');
CREATE STREAM s (a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM o AS SELECT a FROM s;
--@restart
INSERT INTO s VALUES (1, 2);
TERMINATE ALL;
CREATE OR REPLACE STREAM o AS SELECT a, b FROM s;
--@restart
INSERT INTO s VALUES (3, 4);
ASSERT QUERY (SELECT * FROM o) VALUES (1, NULL), (3, 4);

--@test: a regrouped count keeps its state as filters come and go
CREATE STREAM s (page STRING, ms INT, bot BOOLEAN) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT page, COUNT(*) AS n, SUM(ms) AS total FROM s GROUP BY page;
INSERT INTO s VALUES ('a', 10, true);
CREATE OR REPLACE TABLE o AS SELECT page, COUNT(*) AS n, SUM(ms) AS total,
  SUM(ms) / COUNT(*) AS mean FROM s x WHERE NOT x.bot GROUP BY page;
INSERT INTO s VALUES ('a', 1000, true), ('a', 20, false);
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 2, 30, 15);
CREATE OR REPLACE TABLE o AS SELECT page, COUNT(*) AS n, SUM(s.ms) AS total,
  SUM(s.ms) / COUNT(*) AS mean FROM s GROUP BY page;
INSERT INTO s VALUES ('a', 30, true);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 3, 60, 20);

--@test: an aggregate that only HAVING read is kept up, and can be selected later
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s GROUP BY k HAVING MIN(v) > 0 AND MAX(v) > 5;
INSERT INTO s VALUES (1, 3), (2, 9);
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n FROM s GROUP BY k HAVING MAX(v) > 2;
--@restart
INSERT INTO s VALUES (2, -4);
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n, MAX(v) AS high, MIN(v) AS low FROM s GROUP BY k;
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, 3, 3), (2, 2, 9, -4);

--@test: open windows carry over, and closed ones are not emitted again
CREATE STREAM s (page STRING, ms INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT page, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY page EMIT FINAL;
INSERT INTO s (rowtime, page, ms) VALUES (1000, 'a', 1), (11000, 'a', 1);
CREATE OR REPLACE TABLE o AS SELECT page, COUNT(*) AS n, windowend AS until FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, RETENTION 2 DAYS, GRACE PERIOD 0 SECONDS)
  WHERE ms > 5 GROUP BY page EMIT FINAL;
INSERT INTO s (rowtime, page, ms) VALUES (2000, 'a', 9), (12000, 'a', 1), (13000, 'a', 9);
--@restart
INSERT INTO s (rowtime, page, ms) VALUES (20000, 'a', 9);
ASSERT VALUES o (page, windowstart, n, until) VALUES ('a', 0, 1, NULL);
ASSERT VALUES o (page, windowstart, n, until) VALUES ('a', 10000, 2, 20000);

--@test: sessions from before and after an upgrade merge
CREATE STREAM s (who STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT who, SUM(v) AS total FROM s WINDOW SESSION (10 SECONDS) GROUP BY who;
INSERT INTO s (rowtime, who, v) VALUES (1000, 'a', 1);
CREATE OR REPLACE TABLE o AS SELECT who, SUM(v) AS total, windowend - windowstart AS span FROM s
  WINDOW SESSION (10 SECONDS) WHERE v < 100 GROUP BY who;
INSERT INTO s (rowtime, who, v) VALUES (19000, 'a', 2), (10000, 'a', 100), (10000, 'a', 4);
ASSERT QUERY (SELECT who, total, span FROM o) VALUES ('a', 7, 18000);

--@test: pull queries see a table's rows through its new filter and columns at once
CREATE TABLE t (id INT PRIMARY KEY, a INT, b STRING) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT id, a FROM t WHERE a > 0;
INSERT INTO t VALUES (1, 1, 'x'), (2, -1, 'y');
CREATE OR REPLACE TABLE o AS SELECT id, a, b FROM t WHERE b = 'y';
ASSERT QUERY (SELECT * FROM o) VALUES (2, -1, 'y');
INSERT INTO t VALUES (3, 3, 'y');
ASSERT VALUES o VALUES (1, 1, NULL);
ASSERT VALUES o VALUES (3, 3, 'y');

--@test: a deletion reaches a row that only an earlier filter let through
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT * FROM t;
INSERT INTO t VALUES (1, 1);
CREATE OR REPLACE TABLE o WITH (value_format='JSON') AS SELECT * FROM t WHERE qty > 5;
CREATE OR REPLACE TABLE o WITH (value_format='JSON') AS SELECT id, qty, -qty AS debt FROM t WHERE qty > 5;
--@restart
INSERT INTO t VALUES (1, 2), (7, NULL), (1, NULL);
ASSERT VALUES o VALUES (1, 1, NULL);
ASSERT NULL VALUES o (id) KEY (1);

--@test: an aggregate of a table takes a new HAVING, and still takes back only what it counted
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o WITH (format='JSON') AS SELECT 1 AS k, SUM(qty) AS total FROM t WHERE qty > 5 GROUP BY 1;
INSERT INTO t VALUES (1, 2), (2, 10), (3, 20);
CREATE OR REPLACE TABLE o WITH (format='JSON') AS SELECT 1 AS k, SUM(qty) AS total, -SUM(qty) AS debt
  FROM t WHERE t.qty > 5 GROUP BY 1 HAVING SUM(qty) > 0;
INSERT INTO t VALUES (1, NULL), (2, NULL);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 20, -20);

--@test: a table's store takes the columns that its source gains, and still reads its old rows
CREATE TABLE t (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT id, rowtime AS seen, a FROM t;
INSERT INTO t (rowtime, id, a) VALUES (10, 1, 'x');
ALTER TABLE t ADD COLUMN b STRING, ADD COLUMN c DOUBLE;
CREATE OR REPLACE TABLE o AS SELECT id, rowtime AS seen, a, c FROM t;
INSERT INTO t (rowtime, id, a, b, c) VALUES (20, 2, 'y', 'unread', 2.5);
--@restart
CREATE OR REPLACE TABLE o AS SELECT id, rowtime AS seen, a, c, b FROM t WHERE a <> '';
INSERT INTO t (rowtime, id, a, b, c) VALUES (30, 3, 'z', 'read', 3.5);
--@restart
ASSERT QUERY (SELECT * FROM o)
  VALUES (1, 10, 'x', NULL, NULL), (2, 20, 'y', 2.5, NULL), (3, 30, 'z', 3.5, 'read');

--@test: a setting that is given to the replacement takes effect
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON');
SET 'ksql.functions.collect_list.limit' = '1';
CREATE TABLE o AS SELECT k, COLLECT_LIST(v) AS vs FROM s GROUP BY k;
INSERT INTO s VALUES (1, 1), (1, 2);
SET 'ksql.functions.collect_list.limit' = '2';
CREATE OR REPLACE TABLE o AS SELECT k, COLLECT_LIST(v) AS vs FROM s GROUP BY k;
INSERT INTO s VALUES (1, 3), (1, 4);
ASSERT QUERY (SELECT * FROM o) VALUES (1, ARRAY[1, 3]);

--@test: the words of ALTER are still names
CREATE STREAM alter (add INT, column INT) WITH (kafka_topic='s', format='JSON');
ALTER STREAM alter ADD COLUMN alter INT;
ASSERT STREAM alter (add INT, column INT, alter INT);

--@test: with schemas, a source and a sink gain a version, and readers of the old one go on
CREATE STREAM s (k INT KEY, a INT) WITH (kafka_topic='s', format='AVRO');
CREATE TABLE o AS SELECT k, SUM(a) AS total FROM s GROUP BY k;
CREATE TABLE downstream AS SELECT * FROM o;
INSERT INTO s VALUES (1, 5);
ALTER STREAM s ADD COLUMN b STRING;
CREATE OR REPLACE TABLE o AS SELECT k, SUM(a) AS total, -SUM(a) AS debt FROM s WHERE b = 'x' GROUP BY k;
INSERT INTO s VALUES (1, 1, 'x'), (1, 100, 'y');
--@restart
INSERT INTO s VALUES (1, 2, 'x');
ASSERT VALUES o VALUES (1, 5, NULL);
ASSERT VALUES o VALUES (1, 6, -6);
ASSERT VALUES o VALUES (1, 8, -8);
ASSERT QUERY (SELECT * FROM downstream) VALUES (1, 8);
ASSERT QUERY (SELECT * FROM s) VALUES (1, 5, NULL), (1, 1, 'x'), (1, 100, 'y'), (1, 2, 'x');
