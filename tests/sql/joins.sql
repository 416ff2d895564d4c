-- Stream-table joins. In the KAFKA format, a NULL value is a deletion.

--@test: a row meets the table as it is then, across a restart
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, qty, name FROM s JOIN t ON s.id = t.id;
ASSERT STREAM o (s_id INT KEY, qty INT, name STRING);
INSERT INTO s (id, qty) VALUES (1, 1);
INSERT INTO t VALUES (1, 'ann'), (2, 'bob');
INSERT INTO s (id, qty) VALUES (1, 2);
--@restart
INSERT INTO t VALUES (1, NULL);
INSERT INTO s (id, qty) VALUES (1, 3), (2, 4);
INSERT INTO t VALUES (2, 'rob');
INSERT INTO s (id, qty) VALUES (2, 5);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 2, 'ann'), (2, 4, 'bob'), (2, 5, 'rob');

--@test: a LEFT JOIN on a value keeps rows that match nothing, across a restart
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s LEFT JOIN t ON t.id = buyer;
ASSERT STREAM o (s_buyer INT KEY, s_id INT, s_qty INT, t_id INT, t_name STRING);
INSERT INTO t VALUES (7, 'ann');
--@restart
INSERT INTO s VALUES (1, 7, 10), (2, 8, 20), (3, NULL, 30);
ASSERT VALUES o VALUES (7, 1, 10, 7, 'ann');
ASSERT VALUES o VALUES (8, 2, 20, NULL, NULL);
ASSERT VALUES o VALUES (NULL, 3, 30, NULL, NULL);

--@test: the table's column names a computed key, even where nothing matches
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT t.id AS who, buyer + 1 AS computed, name
  FROM s LEFT JOIN t ON buyer + 1 = t.id;
ASSERT STREAM o (who INT KEY, computed INT, name STRING);
INSERT INTO t VALUES (7, 'ann');
INSERT INTO s (buyer) VALUES (6), (7);
ASSERT VALUES o VALUES (7, 7, 'ann');
ASSERT VALUES o VALUES (8, 8, NULL);

--@test: each side has its own time, and WHERE reads both
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, s.rowtime, t.rowtime FROM s JOIN t ON s.id = t.id
  WHERE name = 'ann' AND qty > 1;
INSERT INTO t (rowtime, id, name) VALUES (100, 1, 'ann'), (100, 2, 'bob');
INSERT INTO s (rowtime, id, qty) VALUES (200, 2, 5), (300, 1, 1), (400, 1, 2);
ASSERT VALUES o (rowtime, s_id, s_rowtime, t_rowtime) VALUES (400, 1, 400, 100);

--@test: joins chain through tables of other formats and sizes, across a restart
CREATE STREAM orders (buyer STRING, qty INT) WITH (kafka_topic='o', format='JSON', partitions=3);
CREATE TABLE people (name STRING PRIMARY KEY, city INT)
  WITH (kafka_topic='p', value_format='JSON', partitions=2);
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='DELIMITED', partitions=5);
CREATE STREAM placed AS SELECT city, buyer, qty, title FROM orders
  JOIN people ON buyer = name LEFT JOIN cities ON city = code;
ASSERT STREAM placed (city INT KEY, buyer STRING, qty INT, title STRING) WITH (format='JSON');
INSERT INTO people VALUES ('ann', 1), ('bob', 2);
INSERT INTO cities VALUES (1, 'Oslo');
--@restart
INSERT INTO orders VALUES ('ann', 1), ('eve', 2), ('bob', 3);
ASSERT QUERY (SELECT * FROM placed) VALUES (1, 'ann', 1, 'Oslo'), (2, 'bob', 3, NULL);

--@test: a join's rows can be grouped, across a restart
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o AS SELECT name, SUM(qty) AS total FROM s JOIN t ON buyer = t.id GROUP BY name;
INSERT INTO t VALUES (1, 'ann'), (2, 'ann'), (3, 'bob');
INSERT INTO s (buyer, qty) VALUES (1, 10), (3, 5);
--@restart
INSERT INTO s (buyer, qty) VALUES (2, 1), (4, 100);
ASSERT QUERY (SELECT * FROM o) VALUES ('ann', 11), ('bob', 5);

--@test: a join's rows can get a new key
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, name FROM s JOIN t ON buyer = t.id PARTITION BY name;
INSERT INTO t VALUES (7, 'ann');
INSERT INTO s VALUES (1, 7, 0);
ASSERT STREAM o (name STRING KEY, s_id INT);
ASSERT VALUES o VALUES ('ann', 1);

--@test: a shared name needs its source
--@expected.message: Write S.ID or T.ID
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT id, name FROM s JOIN t ON s.id = t.id;

--@test: the join's key must be selected
--@expected.message: Add one of S.BUYER, T.ID
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT s.id, name FROM s JOIN t ON buyer = t.id;

--@test: a table is joined on its key
--@expected.message: Join on T.ID
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t ON CAST(buyer AS STRING) = name;

--@test: both sides have one type
--@expected.message: compares BIGINT with INTEGER
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.rowtime = t.id;

--@test: the condition reads the stream
--@expected.message: must compare T with a source before it
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t ON 1 = t.id;

--@test: the condition reads the joined table
--@expected.message: must compare T with a source before it
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.id = buyer;

--@test: the condition has an equality
--@expected.message: by an equality
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.id = t.id OR qty > 1;

--@test: a table's rows do not drive the join
--@expected.message: only by INNER or LEFT JOIN
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s FULL JOIN t ON s.id = t.id;

--@test: a table has no window to join within
--@expected.message: WITHIN does not apply
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s JOIN t WITHIN 1 HOUR ON s.id = t.id;

--@test: the stream comes first
--@expected.message: Put the stream first
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM t JOIN s ON s.id = t.id;

--@test: aliases differ
--@expected.message: two sources in this query are called X
CREATE STREAM s (id INT KEY, buyer INT, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM s x JOIN t x ON buyer = x.id;

--@test: a stream and a table on one topic are not read together
--@expected.message: the stream S and the table T are both on the topic 's'
CREATE STREAM s (id INT KEY, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.id = t.id;
