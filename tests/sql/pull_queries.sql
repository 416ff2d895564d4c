-- Pull queries on tables and streams.

--@test: a table on a topic is queryable, across a restart
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 10), (2, 20);
ASSERT QUERY (SELECT * FROM t WHERE id = 1) VALUES (1, 10);
--@restart
INSERT INTO t VALUES (1, 11);
ASSERT QUERY (SELECT qty + 1, id FROM t) VALUES (12, 1), (21, 2);
ASSERT QUERY (SELECT * FROM t WHERE id = 3);

--@test: a key that is asked for twice gives one row
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
ASSERT QUERY (SELECT qty FROM t WHERE id IN (2, 1, 2, 9)) VALUES (10), (20);
ASSERT QUERY (SELECT qty FROM t WHERE id = 2 OR 1 + 1 = id) VALUES (20);
ASSERT QUERY (SELECT qty FROM t WHERE id IN (3, NULL)) VALUES (30);

--@test: the rest of WHERE still applies to a row that is looked up
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
ASSERT QUERY (SELECT id FROM t WHERE id IN (1, 2) AND qty > 10) VALUES (2);
ASSERT QUERY (SELECT id FROM t WHERE id IN (1, 2) AND id IN (2, 3)) VALUES (2);
ASSERT QUERY (SELECT id FROM t WHERE id = 1 AND id = 2);

--@test: any other condition scans
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 10), (2, 20), (30, 30);
ASSERT QUERY (SELECT id FROM t WHERE id = 1 OR qty = 20) VALUES (1), (2);
ASSERT QUERY (SELECT id FROM t WHERE id NOT IN (1, 2)) VALUES (30);
ASSERT QUERY (SELECT id FROM t WHERE id = qty) VALUES (30);
ASSERT QUERY (SELECT id FROM t WHERE id = 2.0) VALUES (2);
ASSERT QUERY (SELECT id FROM t WHERE id = 1.5);

--@test: a key of several columns is looked up whole, or scanned by part
CREATE TABLE t (a STRING PRIMARY KEY, b INT PRIMARY KEY, v INT)
  WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES ('x', 1, 1), ('x', 2, 2), ('y', 1, 3), ('y', 2, 4);
ASSERT QUERY (SELECT v FROM t WHERE b = 2 AND a IN ('x', 'y')) VALUES (2), (4);
ASSERT QUERY (SELECT v FROM t WHERE a = 'x' AND b = 1 OR a = 'y' AND b = 2) VALUES (1), (4);
ASSERT QUERY (SELECT v FROM t WHERE a = 'y') VALUES (3), (4);

--@test: windows are chosen by their bounds
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id;
INSERT INTO s (rowtime, id) VALUES (500, 1), (1500, 1), (1600, 1), (1700, 2), (2500, 1);
ASSERT QUERY (SELECT *, rowtime FROM o WHERE id = 1 AND windowstart = 1000)
  VALUES (1, 1000, 2000, 2, 1600);
ASSERT QUERY (SELECT id, n FROM o WHERE windowend <= 2000) VALUES (1, 1), (1, 2), (2, 1);

--@test: LIMIT counts the rows that match
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 5), (2, 7), (3, 7), (4, 7);
ASSERT QUERY (SELECT qty FROM t WHERE qty > 5 LIMIT 2) VALUES (7), (7);
ASSERT QUERY (SELECT qty FROM t LIMIT 0);

--@test: a pull on a stream reads all that it holds
CREATE STREAM s (id INT KEY, a ARRAY<INT>) WITH (kafka_topic='s', format='JSON');
ASSERT QUERY (SELECT * FROM s);
INSERT INTO s VALUES (1, ARRAY[1, 2]), (2, ARRAY[3]), (1, ARRAY[4]);
ASSERT QUERY (SELECT EXPLODE(a) FROM s WHERE id = 1) VALUES (1), (2), (4);

--@test: a table's rows have no offset
--@expected.message: ROWOFFSET is not available in a pull query on a table
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
ASSERT QUERY (SELECT id FROM t WHERE rowoffset > 0);

--@test: a pull does not join
--@expected.message: JOIN in pull queries
CREATE TABLE t (id BIGINT PRIMARY KEY, qty INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id BIGINT KEY, v INT) WITH (kafka_topic='s', format='JSON');
ASSERT QUERY (SELECT * FROM s JOIN t ON s.id = t.id);
