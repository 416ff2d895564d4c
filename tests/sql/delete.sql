-- DELETE FROM a table, by key.

--@test: a deletion is a tombstone, and reaches what is computed from the table
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
CREATE TABLE sizes AS SELECT n, COUNT(*) AS c FROM stock GROUP BY n;
INSERT INTO stock VALUES (1, 5), (2, 5);
--@restart
DELETE FROM stock WHERE id = 1;
ASSERT VALUES stock (id, n) VALUES (1, 5);
ASSERT VALUES stock (id, n) VALUES (2, 5);
ASSERT NULL VALUES stock (id) KEY (1);
ASSERT QUERY (SELECT * FROM stock) VALUES (2, 5);
ASSERT QUERY (SELECT * FROM sizes) VALUES (5, 1);

--@test: IN, OR, either order and constant expressions
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
INSERT INTO stock VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0);
DELETE FROM stock WHERE id IN (1, 2, 99) OR 2 + 2 = stock.id;
ASSERT QUERY (SELECT id FROM stock) VALUES (3), (5);

--@test: a key of several columns takes every combination
CREATE TABLE bins (shop STRING PRIMARY KEY, id INT PRIMARY KEY, n INT) WITH (kafka_topic='bins', format='JSON');
INSERT INTO bins VALUES ('a', 1, 0), ('a', 2, 0), ('a', 3, 0), ('b', 1, 0), ('b', 2, 0), ('c', 1, 0), ('c', 2, 0);
DELETE FROM bins WHERE (id IN (1, 2) AND (shop = 'a' OR shop = 'b')) OR (shop = 'c' AND id = 2);
ASSERT QUERY (SELECT shop, id FROM bins) VALUES ('a', 3), ('c', 1);

--@test: a table with a registered key and a TIMESTAMP column
CREATE TABLE t (id STRING PRIMARY KEY, seen BIGINT) WITH (kafka_topic='t', format='AVRO', timestamp='seen');
INSERT INTO t VALUES ('a', 10), ('b', 20);
DELETE FROM t WHERE id = 'a';
ASSERT QUERY (SELECT * FROM t) VALUES ('b', 20);

--@test: a DECIMAL key is not rounded to another row's
--@expected.message: the value for ID
CREATE TABLE t (id DECIMAL(4, 1) PRIMARY KEY, n INT) WITH (kafka_topic='t', format='JSON');
DELETE FROM t WHERE id = 1.04;

--@test: a value column cannot choose rows
--@expected.message: this is not a key column
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock WHERE id = 1 AND n = 5;

--@test: a range cannot choose rows
--@expected.message: this is neither = nor IN
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock WHERE id > 1;

--@test: NOT IN cannot choose rows
--@expected.message: this is neither = nor IN
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock WHERE id NOT IN (1);

--@test: a key column cannot be given twice
--@expected.message: gives a key column again
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock WHERE id = 1 AND id = 2;

--@test: half a key is refused
--@expected.message: ID is left out
CREATE TABLE bins (shop STRING PRIMARY KEY, id INT PRIMARY KEY, n INT) WITH (kafka_topic='bins', format='JSON');
DELETE FROM bins WHERE shop = 'a';

--@test: there must be a WHERE
--@expected.message: it has no WHERE
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock;

--@test: NULL equals no key
--@expected.message: the value for ID is NULL
CREATE TABLE bins (shop STRING PRIMARY KEY, id INT PRIMARY KEY, n INT) WITH (kafka_topic='bins', format='JSON');
DELETE FROM bins WHERE shop = 'a' AND id = NULL;

--@test: a stream has no rows to delete
--@expected.message: only from a table
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
DELETE FROM s WHERE k = 'a';

--@test: a SOURCE table is read-only
--@expected.message: cannot delete from the read-only table STOCK
CREATE SOURCE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
DELETE FROM stock WHERE id = 1;

--@test: a table that a query computes would keep the row
--@expected.message: computes its rows
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
DELETE FROM c WHERE k = 'a';
