-- Joins on several conditions, and self-joins. In the KAFKA format, a NULL value is a deletion.

--@test: a stream looks up a key of two columns, and a match that fails the rest is no match
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE prices (shop STRING PRIMARY KEY, item INT PRIMARY KEY, price INT)
  WITH (kafka_topic='prices', format='JSON');
CREATE STREAM o WITH (key_format='JSON') AS SELECT k, id, n, price
  FROM s LEFT JOIN prices ON item = id AND price <= n AND k = shop;
ASSERT STREAM o (k STRING KEY, id INT KEY, n INT, price INT) WITH (kafka_topic='O', format='JSON');
INSERT INTO prices VALUES ('a', 1, 10), ('a', 2, 20), ('b', 1, 30);
--@restart
INSERT INTO s VALUES (1, 'a', 15), (2, 'a', 15), (2, 'b', 99), (1, NULL, 99);
ASSERT QUERY (SELECT * FROM o)
  VALUES ('a', 1, 15, 10), ('a', 2, 15, NULL), ('b', 2, 99, NULL), (NULL, 1, 99, NULL);

--@test: a constant fixes a column of a table's key
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE prices (shop STRING PRIMARY KEY, item INT PRIMARY KEY, price INT)
  WITH (kafka_topic='prices', format='JSON');
CREATE STREAM o AS SELECT id, price FROM s JOIN prices ON shop = 'b' AND item = id PARTITION BY id;
INSERT INTO prices VALUES ('a', 1, 10), ('b', 1, 30);
INSERT INTO s VALUES (1, 'a', 0);
ASSERT VALUES o VALUES (1, 30);

--@test: a stream's row that fails the rest of the condition goes on waiting, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM v (id INT KEY, k STRING, n INT) WITH (kafka_topic='v', value_format='JSON');
CREATE STREAM o WITH (key_format='JSON') AS SELECT rowkey, rowkey_1, s.n, v.n
  FROM s FULL JOIN v WITHIN 1 SECOND GRACE PERIOD 0 SECONDS
  ON s.id = v.id AND s.k = v.k AND s.n < v.n;
INSERT INTO s (rowtime, id, k, n) VALUES (100, 1, 'a', 5), (100, 2, 'a', 5);
INSERT INTO v (rowtime, id, k, n) VALUES (200, 1, 'a', 4), (200, 2, 'a', 3), (200, 1, 'b', 9);
--@restart
INSERT INTO v (rowtime, id, k, n) VALUES (300, 1, 'a', 6), (9000, 7, 'z', 0);
INSERT INTO s (rowtime, id, k, n) VALUES (9000, 8, 'z', 0);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'a', 5, 6), (2, 'a', 5, NULL), (1, 'a', NULL, 4),
  (2, 'a', NULL, 3), (1, 'b', NULL, 9);

--@test: a pair of tables' rows comes and goes with the rest of the condition, across a restart
CREATE TABLE l (id INT PRIMARY KEY, a INT) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b INT) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT l.id AS id, a, b FROM l JOIN r ON l.id = r.id AND a < b;
INSERT INTO l VALUES (1, 5);
INSERT INTO r VALUES (1, 4), (1, 3), (1, 6);
--@restart
INSERT INTO l VALUES (1, 7), (1, NULL), (1, 2);
ASSERT VALUES o VALUES (1, 5, 6);
ASSERT NULL VALUES o (id) KEY (1);
ASSERT VALUES o VALUES (1, 2, 6);

--@test: an outer join of tables keeps its side of a pair that fails
CREATE TABLE l (id INT PRIMARY KEY, a INT) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b INT) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE lefts WITH (value_format='JSON') AS SELECT l.id, a, b FROM l LEFT JOIN r ON l.id = r.id AND a < b;
CREATE TABLE rights WITH (value_format='JSON') AS SELECT r.id, a, b FROM l RIGHT JOIN r ON l.id = r.id AND a < b;
INSERT INTO l VALUES (1, 5), (2, 5);
INSERT INTO r VALUES (1, 6), (2, 6), (2, 4);
ASSERT QUERY (SELECT * FROM lefts) VALUES (1, 5, 6), (2, 5, NULL);
ASSERT QUERY (SELECT * FROM rights) VALUES (1, 5, 6), (2, NULL, 4);

--@test: a foreign key has two columns, and each subscriber is judged by itself, across a restart
CREATE TABLE prices (shop STRING PRIMARY KEY, item INT PRIMARY KEY, price INT)
  WITH (kafka_topic='prices', format='JSON');
CREATE TABLE bids (id INT PRIMARY KEY, at STRING, what INT, most INT) WITH (kafka_topic='bids', format='JSON');
CREATE TABLE o AS SELECT id, price FROM bids LEFT JOIN prices ON what = item AND at = shop AND price <= most;
INSERT INTO bids VALUES (1, 'a', 1, 5), (2, 'a', 1, 50), (3, 'a', 2, 50), (4, NULL, 1, 50);
--@restart
INSERT INTO prices VALUES ('a', 1, 10), ('b', 1, 20);
ASSERT QUERY (SELECT * FROM o) VALUES (1, NULL), (2, 10), (3, NULL), (4, NULL);
INSERT INTO bids VALUES (2, 'b', 1, 50);
INSERT INTO prices VALUES ('a', 1, 4);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 4), (2, 20), (3, NULL), (4, NULL);

--@test: a condition that fails to evaluate is no match
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, name FROM s LEFT JOIN t ON s.id = t.id AND 10 / n > 1;
INSERT INTO t VALUES (1, 'x');
INSERT INTO s VALUES (1, 'a', 0), (1, 'a', 2);
ASSERT VALUES o VALUES (1, NULL);
ASSERT VALUES o VALUES (1, 'x');

--@test: a stream joins itself on its key, and each pair comes once, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT a.id, a.n, b.n FROM s a JOIN s b WITHIN 1 HOUR ON a.id = b.id AND a.n <= b.n;
INSERT INTO s VALUES (1, 'a', 1);
--@restart
INSERT INTO s VALUES (1, 'a', 2);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, 1), (1, 1, 2), (1, 2, 2);

--@test: a stream joins itself with only one side moved, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT parent.id, parent.k, child.k
  FROM s parent JOIN s child WITHIN 1 HOUR ON parent.id = child.n;
INSERT INTO s VALUES (1, 'root', NULL), (2, 'branch', 1);
--@restart
INSERT INTO s VALUES (3, 'leaf', 2);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'root', 'branch'), (2, 'branch', 'leaf');

--@test: a table joins itself by a foreign key, across a restart
CREATE TABLE staff (id INT PRIMARY KEY, name STRING, boss INT) WITH (kafka_topic='staff', value_format='JSON');
CREATE TABLE o AS SELECT e.id, e.name, b.name FROM staff e LEFT JOIN staff b ON e.boss = b.id;
INSERT INTO staff VALUES (2, 'bo', 1), (1, 'al', NULL);
--@restart
INSERT INTO staff VALUES (1, 'alma', 1);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'alma', 'alma'), (2, 'bo', 'alma');

--@test: two streams on one topic join, each with its own columns and time, across a restart
CREATE STREAM raw (id INT KEY, opened BIGINT, closed BIGINT, ticket INT) WITH (kafka_topic='log', value_format='JSON');
CREATE STREAM opens (id INT KEY, opened BIGINT) WITH (kafka_topic='log', value_format='JSON');
CREATE STREAM closes (ticket INT, closed BIGINT) WITH (kafka_topic='log', value_format='JSON', timestamp='closed');
CREATE STREAM o AS SELECT id, closes.ROWTIME - opened AS took, closes.ROWOFFSET AS place
  FROM opens JOIN closes WITHIN 1 HOUR ON id = ticket;
INSERT INTO raw (rowtime, id, opened, closed) VALUES (100, 1, 100, 0);
--@restart
INSERT INTO raw (rowtime, id, ticket, closed) VALUES (200, 2, 1, 350);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 250, 1);

--@test: a record that one of two streams on a topic cannot take is set aside, and replayed, for both
CREATE STREAM texts (id INT KEY, v STRING) WITH (kafka_topic='log', value_format='JSON');
CREATE STREAM numbers (id INT KEY, v INT) WITH (kafka_topic='log', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='dead_letter') AS
  SELECT id, LEN(v) AS v FROM texts UNION ALL SELECT id, 100 / v FROM numbers;
INSERT INTO texts VALUES (1, 'many'), (2, '25'), (3, '0');
ASSERT QUERY (SELECT * FROM o) VALUES (2, 2), (2, 4);
CREATE OR REPLACE STREAM o AS SELECT id, LEN(v) AS v FROM texts UNION ALL SELECT id, v FROM numbers;
REPLAY DEAD LETTERS FOR CSAS_O_2;
ASSERT QUERY (SELECT * FROM o) VALUES (2, 2), (2, 4), (3, 1), (3, 0);

--@test: a table that joins itself is read from its start
SET 'auto.offset.reset' = 'latest';
CREATE TABLE t (id INT PRIMARY KEY, ref INT) WITH (kafka_topic='t', value_format='JSON');
INSERT INTO t VALUES (1, 9);
CREATE TABLE o AS SELECT a.id, b.ref FROM t a JOIN t b ON a.ref = b.id;
INSERT INTO t VALUES (2, 1);
ASSERT QUERY (SELECT * FROM o) VALUES (2, 9);

--@test: a stream looks one table up twice, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT n, a.name, b.name FROM s JOIN t a ON s.id = a.id JOIN t b ON n = b.id;
INSERT INTO t (rowtime, id, name) VALUES (1, 1, 'x'), (1, 2, 'y');
--@restart
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES o VALUES (2, 'x', 'y');

--@test: a stream looks one global table up twice
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE GLOBAL TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
INSERT INTO t VALUES (1, 'x'), (2, 'y');
CREATE STREAM o AS SELECT s.id, a.name, b.name FROM s JOIN t a ON s.id = a.id JOIN t b ON n = b.id;
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES o VALUES (1, 'x', 'y');

--@test: a row meets its own stream's total as of that row, though tables are thinned
SET 'cache.max.bytes.buffering' = '1000000';
SET 'auto.offset.reset' = 'earliest';
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 1), (1, 'a', 2);
CREATE STREAM o AS SELECT s.id, total FROM s JOIN (SELECT id, SUM(n) AS total FROM s GROUP BY id) x ON s.id = x.id;
ASSERT VALUES o VALUES (1, 1);
ASSERT VALUES o VALUES (1, 3);

--@test: a replacement keeps a self-join's rows, and changes a lookup's condition
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT a.id, a.n, b.n FROM s a JOIN s b WITHIN 1 HOUR ON a.id = b.id AND a.k < b.k
  JOIN t ON a.id = t.id AND name = 'no';
INSERT INTO t VALUES (1, 'yes');
INSERT INTO s VALUES (1, 'a', 1);
CREATE OR REPLACE STREAM o AS SELECT a.id, a.n, b.n FROM s a JOIN s b WITHIN 1 HOUR ON a.id = b.id AND a.k < b.k
  JOIN t ON a.id = t.id AND name = 'yes';
--@restart
INSERT INTO s VALUES (1, 'b', 2);
ASSERT VALUES o VALUES (1, 1, 2);

--@test: a replacement tells the sides of a self-join apart
--@expected.message: lack S(2).N
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT a.id, a.n AS n FROM s a JOIN s b WITHIN 1 HOUR ON a.id = b.id;
CREATE OR REPLACE STREAM o AS SELECT a.id, b.n AS n FROM s a JOIN s b WITHIN 1 HOUR ON a.id = b.id;

--@test: a replacement cannot change the condition of a join that has state
--@expected.message: its join would change
CREATE TABLE l (id INT PRIMARY KEY, a INT) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b INT) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o AS SELECT l.id, a FROM l JOIN r ON l.id = r.id AND a < b;
CREATE OR REPLACE TABLE o AS SELECT l.id, a FROM l JOIN r ON l.id = r.id AND a > b;

--@test: a table is joined on all of its key
--@expected.message: Join on PRICES.SHOP, PRICES.ITEM
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE prices (shop STRING PRIMARY KEY, item INT PRIMARY KEY, price INT)
  WITH (kafka_topic='prices', format='JSON');
CREATE STREAM o AS SELECT * FROM s JOIN prices ON id = item AND n = price;

--@test: a full join of tables has one row for a key
--@expected.message: a FULL JOIN of tables takes no condition beside their keys
CREATE TABLE l (id INT PRIMARY KEY, a INT) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b INT) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o AS SELECT * FROM l FULL JOIN r ON l.id = r.id AND a < b;

--@test: a key of two columns needs a format that holds them
--@expected.message: KEY_FORMAT
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM v (id INT KEY, k STRING, n INT) WITH (kafka_topic='v', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s JOIN v WITHIN 1 HOUR ON s.id = v.id AND s.k = v.k;

--@test: the sides of a self-join have names of their own
--@expected.message: Give each its own alias
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s JOIN s WITHIN 1 HOUR ON s.id = s.id;

--@test: a lambda's variable is not the other side's column of that name
CREATE STREAM s (id INT KEY, a ARRAY<INT>) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE GLOBAL TABLE g (k INT PRIMARY KEY, v INT) WITH (kafka_topic='g', value_format='JSON');
CREATE STREAM o AS SELECT k, v FROM s JOIN t ON REDUCE(a, 0, (v, x) => v + x) = k;
CREATE STREAM p AS SELECT id, v FROM s JOIN g ON REDUCE(a, 0, (v, x) => v + x) = k;
INSERT INTO t VALUES (3, 9);
INSERT INTO g VALUES (3, 8);
INSERT INTO s VALUES (1, ARRAY[1, 2]);
ASSERT VALUES o VALUES (3, 9);
ASSERT VALUES p VALUES (1, 8);

--@test: an outer join by part of a key says what it needs
--@expected.message: must be on the whole primary key of both tables
CREATE TABLE l (a INT PRIMARY KEY, b INT PRIMARY KEY, v INT) WITH (kafka_topic='l', format='JSON');
CREATE TABLE r (a INT PRIMARY KEY, v INT) WITH (kafka_topic='r', format='JSON');
CREATE TABLE o AS SELECT * FROM l FULL JOIN r ON l.a = r.a;
