-- Pull queries that group and sort, and those that read a range. ASSERT QUERY takes rows in any
-- order, so a LIMIT shows which come first.

--@test: aggregates of a table see its present rows
CREATE TABLE t (id INT PRIMARY KEY, land STRING, qty INT) WITH (kafka_topic='t', format='JSON');
ASSERT QUERY (SELECT COUNT(*), MAX(qty) FROM t) VALUES (0, NULL);
ASSERT QUERY (SELECT land, COUNT(*) FROM t GROUP BY land);
INSERT INTO t VALUES (1, 'PT', 99), (2, 'PT', 20), (3, NULL, 30), (4, 'JP', 20), (1, 'PT', 10);
ASSERT QUERY (SELECT COUNT(*), MAX(qty), COUNT(DISTINCT qty) FROM t) VALUES (4, 30, 3);
ASSERT QUERY (SELECT land, SUM(qty), COUNT(DISTINCT qty) FROM t GROUP BY land)
  VALUES ('PT', 30, 2), (NULL, 30, 1), ('JP', 20, 1);
ASSERT QUERY (SELECT land FROM t WHERE id < 5 GROUP BY land HAVING COUNT(*) > 1) VALUES ('PT');
ASSERT QUERY (SELECT qty FROM t GROUP BY qty) VALUES (10), (20), (30);
ASSERT QUERY (SELECT COUNT(*) FROM t WHERE id = 2) VALUES (1);
ASSERT QUERY (SELECT COUNT(*) FROM t WHERE id = 9) VALUES (0);
ASSERT QUERY (SELECT COUNT(*) FROM t HAVING COUNT(*) > 9);

--@test: aggregates of a stream see all of its rows, and those of a table function
CREATE STREAM s (k STRING KEY, tags ARRAY<STRING>) WITH (kafka_topic='s', format='JSON');
ASSERT QUERY (SELECT COUNT(*) FROM s) VALUES (0);
INSERT INTO s VALUES ('a', ARRAY['x', 'y']), (NULL, ARRAY['z']), ('a', ARRAY['w']);
ASSERT QUERY (SELECT k, COUNT(*) FROM s GROUP BY k) VALUES ('a', 2), (NULL, 1);
ASSERT QUERY (SELECT EXPLODE(tags) AS tag FROM s ORDER BY tag LIMIT 2) VALUES ('w'), ('x');

--@test: ORDER BY takes a name, a place, or an expression that is not selected
CREATE TABLE t (id INT PRIMARY KEY, name STRING, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 'ab', 5), (2, 'a', -3), (3, NULL, 5), (4, 'b', NULL);
ASSERT QUERY (SELECT id FROM t ORDER BY qty LIMIT 1) VALUES (2);
ASSERT QUERY (SELECT id, -qty AS qty FROM t ORDER BY qty, 1 DESC LIMIT 1) VALUES (3, -5);
ASSERT QUERY (SELECT id FROM t ORDER BY qty DESC LIMIT 1) VALUES (4);
ASSERT QUERY (SELECT id FROM t ORDER BY name DESC NULLS LAST LIMIT 2) VALUES (4), (1);
ASSERT QUERY (SELECT id FROM t ORDER BY LEN(name) NULLS FIRST LIMIT 1) VALUES (3);
ASSERT QUERY (SELECT id FROM t ORDER BY name LIMIT 0);
ASSERT QUERY (SELECT qty FROM t GROUP BY qty ORDER BY COUNT(*) DESC LIMIT 1) VALUES (5);

--@test: the first few of many rows and groups
CREATE STREAM s (last INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM numbers AS SELECT EXPLODE(GENERATE_SERIES(1, last)) AS n FROM s;
INSERT INTO s VALUES (2000);
ASSERT QUERY (SELECT n FROM numbers ORDER BY ABS(n - 1500), n LIMIT 2) VALUES (1500), (1499);
ASSERT QUERY (SELECT n % 1999 AS r FROM numbers GROUP BY n % 1999 ORDER BY SUM(n) DESC LIMIT 2)
  VALUES (1), (0);

--@test: ranges of keys, which may overlap
CREATE TABLE t (a STRING PRIMARY KEY, b INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES ('x', -1, 1), ('x', 255, 2), ('x', 256, 3), ('xy', 0, 4), ('y', 0, 5);
ASSERT QUERY (SELECT v FROM t WHERE a = 'x' AND b <= 255) VALUES (1), (2);
ASSERT QUERY (SELECT v FROM t WHERE 255 < b AND a = 'x') VALUES (3);
ASSERT QUERY (SELECT v FROM t WHERE a > 'x') VALUES (4), (5);
ASSERT QUERY (SELECT v FROM t WHERE a BETWEEN 'xa' AND 'z' OR a >= 'y' OR a = 'x' AND b = -1)
  VALUES (1), (4), (5);
ASSERT QUERY (SELECT v FROM t WHERE a = 'x' AND b < 255.5 AND b > -5000000000) VALUES (1), (2);
ASSERT QUERY (SELECT v FROM t WHERE a BETWEEN 'y' AND 'x');
ASSERT QUERY (SELECT v FROM t WHERE a = 'x' AND b > 1 / 0);

--@test: bounds on windows, and windows as groups
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, SUM(v) AS v FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k;
CREATE TABLE u AS SELECT k, SUM(v) AS v FROM s WINDOW SESSION (1 SECOND) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (500, 1, 1), (500, 2, 2), (500, 3, 4), (1200, 2, 8), (2500, 2, 16);
ASSERT QUERY (SELECT v FROM t WHERE windowstart = 1000) VALUES (8);
ASSERT QUERY (SELECT v FROM t WHERE k >= 2 AND windowend <= 2000) VALUES (2), (4), (8);
ASSERT QUERY (SELECT v FROM t WHERE k IN (1, 2) AND windowstart BETWEEN 1 AND 2000) VALUES (8), (16);
ASSERT QUERY (SELECT v FROM t WHERE windowstart > 1000 OR k = 1) VALUES (1), (16);
ASSERT QUERY (SELECT v FROM u WHERE k = 2 AND windowstart <= 500) VALUES (10);
ASSERT QUERY (SELECT windowstart, SUM(v) FROM t GROUP BY windowstart)
  VALUES (0, 7), (1000, 8), (2000, 16);

--@test: a place must be in the select list
--@expected.message: ORDER BY 2 names no column
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
ASSERT QUERY (SELECT id FROM t ORDER BY 2);

--@test: groups are not sorted by what they lack
--@expected.message: the column ID in ORDER BY is not part of GROUP BY
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
ASSERT QUERY (SELECT qty FROM t GROUP BY qty ORDER BY id);

--@test: a persistent query does not sort
--@expected.message: it never has all of its rows
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM t AS SELECT v FROM s ORDER BY v;
