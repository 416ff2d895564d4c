-- Filters and projections of tables. In the KAFKA format, a NULL value is a deletion.

--@test: a projection passes on updates and deletions, and keeps its rows across a restart
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT id AS code, qty * 10 AS tens FROM t;
INSERT INTO t VALUES (1, 1), (2, 2), (1, 3);
ASSERT VALUES o VALUES (1, 10);
ASSERT VALUES o VALUES (2, 20);
ASSERT VALUES o VALUES (1, 30);
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES (1, 30), (2, 20);
INSERT INTO t VALUES (2, NULL);
ASSERT NULL VALUES o (code) KEY (2);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 30);

--@test: a filter deletes only the rows that it let through, even before a restart
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o AS SELECT * FROM t WHERE qty >= 10;
INSERT INTO t VALUES (1, 10), (2, 5), (3, 30);
ASSERT VALUES o VALUES (1, 10);
ASSERT VALUES o VALUES (3, 30);
--@restart
INSERT INTO t VALUES (2, 6), (2, NULL), (1, 9), (2, 20);
ASSERT NULL VALUES o (id) KEY (1);
ASSERT VALUES o VALUES (2, 20);
ASSERT QUERY (SELECT * FROM o) VALUES (2, 20), (3, 30);

--@test: a row keeps its time and offset in the store
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, rowtime AS seen, rowoffset AS place FROM t;
INSERT INTO t (rowtime, id, qty) VALUES (100, 1, 0), (200, 2, 0);
--@restart
ASSERT QUERY (SELECT id, seen, place, rowtime FROM o) VALUES (1, 100, 0, 100), (2, 200, 1, 200);

--@test: the columns of a key keep their order
CREATE TABLE t (a STRING PRIMARY KEY, b INT PRIMARY KEY, v INT)
  WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT v, b, a FROM t;
ASSERT TABLE o (a STRING PRIMARY KEY, b INT PRIMARY KEY, v INT);
INSERT INTO t VALUES ('x', 1, 1), ('x', 2, 2), ('x', 1, 3);
ASSERT QUERY (SELECT * FROM o) VALUES ('x', 1, 3), ('x', 2, 2);

--@test: a table's projection is no stream
--@expected.message: is a table, not a stream
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT * FROM t;

--@test: a table keeps its key
--@expected.message: PARTITION BY applies only to streams
CREATE TABLE t (id INT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='KAFKA');
CREATE TABLE o AS SELECT * FROM t PARTITION BY qty;
