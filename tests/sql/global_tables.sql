-- Global tables, and the joins of streams with them.

--@test: a stream joins on any expression and keeps its key, across a restart
CREATE GLOBAL TABLE products (code STRING PRIMARY KEY, price INT)
  WITH (kafka_topic='products', partitions=3, format='JSON');
CREATE STREAM orders (id INT KEY, item STRING) WITH (kafka_topic='orders', format='JSON');
INSERT INTO products VALUES ('TEA', 3), ('JAM', 5);
CREATE STREAM priced AS SELECT id, code, price FROM orders JOIN products ON UCASE(item) = code;
INSERT INTO orders VALUES (1, 'tea'), (2, 'oil'), (3, NULL);
--@restart
INSERT INTO orders VALUES (4, 'jam');
INSERT INTO products VALUES ('TEA', 4);
INSERT INTO orders VALUES (NULL, 'tea');
ASSERT VALUES priced (id, code, price) VALUES (1, 'TEA', 3);
ASSERT VALUES priced (id, code, price) VALUES (4, 'JAM', 5);
ASSERT VALUES priced (id, code, price) VALUES (NULL, 'TEA', 4);

--@test: a row meets the table's latest row whatever their times, and keeps its own
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v STRING) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (k INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT v, t.rowtime AS since FROM s JOIN t ON s.k = t.k;
INSERT INTO t (rowtime, k, v) VALUES (9000, 1, 'old'), (8000, 1, 'new');
INSERT INTO s (rowtime, k) VALUES (100, 1);
ASSERT VALUES j (rowtime, v, since) VALUES (100, 'new', 8000);

--@test: a left join keeps rows with no match, a NULL key, or a match that fails the rest of ON
CREATE GLOBAL TABLE rates (country STRING PRIMARY KEY, band INT PRIMARY KEY, least INT, rate INT)
  WITH (kafka_topic='rates', format='JSON');
CREATE STREAM s (id INT KEY, unused STRING, land STRING, amount INT)
  WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, country, rate FROM s
  LEFT JOIN rates ON band = amount / 100 AND amount >= least AND land = country;
INSERT INTO rates VALUES ('PT', 1, 150, 23);
INSERT INTO s (id, land, amount) VALUES (1, 'PT', 160), (2, 'PT', 140), (3, 'JP', 160), (4, NULL, 1);
ASSERT QUERY (SELECT * FROM j)
  VALUES (1, 'PT', 23), (2, NULL, NULL), (3, NULL, NULL), (4, NULL, NULL);

--@test: one global table gives the key of the next, and the stream's key still groups
CREATE GLOBAL TABLE cities (city STRING PRIMARY KEY, land STRING) WITH (kafka_topic='c', format='JSON');
CREATE GLOBAL TABLE lands (code STRING PRIMARY KEY, tax INT) WITH (kafka_topic='l', format='JSON');
CREATE STREAM s (who STRING KEY, place STRING) WITH (kafka_topic='s', format='JSON');
CREATE TABLE owed AS SELECT who, SUM(tax) AS total FROM s
  JOIN cities ON place = city JOIN lands ON land = code WHERE tax > 0 GROUP BY who;
INSERT INTO cities VALUES ('Porto', 'PT'), ('Nara', 'JP');
INSERT INTO lands VALUES ('PT', 23), ('JP', 10);
INSERT INTO s VALUES ('ana', 'Porto'), ('ana', 'Nara'), ('ana', 'Oslo');
ASSERT QUERY (SELECT * FROM owed) VALUES ('ana', 33);

--@test: one query joins it twice, and with a table's changes
CREATE GLOBAL TABLE ports (code STRING PRIMARY KEY, city STRING) WITH (kafka_topic='p', format='JSON');
CREATE TABLE trips (id INT PRIMARY KEY, a STRING, b STRING) WITH (kafka_topic='t', format='JSON');
CREATE STREAM j AS SELECT id, x.city AS origin, y.city AS goal FROM CHANGES(trips)
  JOIN ports x ON a = x.code LEFT JOIN ports y ON b = y.code;
INSERT INTO ports VALUES ('OPO', 'Porto'), ('OSL', 'Oslo');
INSERT INTO trips VALUES (1, 'OPO', 'OSL'), (1, 'OSL', 'XXX');
ASSERT QUERY (SELECT * FROM j) VALUES (1, 'Porto', 'Oslo'), (1, 'Oslo', NULL);

--@test: it follows the query that writes its topic, deletions too
CREATE TABLE raw (k INT PRIMARY KEY, v INT) WITH (kafka_topic='raw', format='JSON');
CREATE TABLE kept WITH (kafka_topic='kept') AS SELECT * FROM raw WHERE v > 0;
CREATE GLOBAL TABLE g (k INT PRIMARY KEY, v INT) WITH (kafka_topic='kept', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s LEFT JOIN g ON ref = k;
INSERT INTO raw VALUES (1, 10);
INSERT INTO s VALUES (1, 1);
INSERT INTO raw VALUES (1, -1);
INSERT INTO s VALUES (2, 1);
ASSERT QUERY (SELECT * FROM j) VALUES (1, 10), (2, NULL);

--@test: it is queryable, and can be dropped and made again with other columns
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t VALUES (1, 10), (2, 20);
ASSERT QUERY (SELECT v FROM t WHERE k = 2) VALUES (20);
DROP TABLE t;
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, w STRING, v BIGINT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT * FROM s JOIN t ON ref = k;
INSERT INTO s VALUES (7, 1);
ASSERT VALUES j (s_id, s_ref, t_k, t_w, t_v) VALUES (7, 1, 1, NULL, 10);

--@test: to a table it is an ordinary table
CREATE GLOBAL TABLE g (k INT PRIMARY KEY, v INT) WITH (kafka_topic='g', format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', format='JSON');
CREATE TABLE j AS SELECT t.k AS k, v + w AS total FROM t JOIN g ON t.k = g.k;
INSERT INTO t VALUES (1, 1);
INSERT INTO g VALUES (1, 10);
ASSERT VALUES j (k, total) VALUES (1, 11);

--@test: an upgrade may read more of the table
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT, w INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s JOIN t ON ref = k;
INSERT INTO t VALUES (1, 10, 100);
CREATE OR REPLACE GLOBAL TABLE t (k INT PRIMARY KEY, v INT, w INT)
  WITH (kafka_topic='t', format='JSON');
CREATE OR REPLACE STREAM j AS SELECT id, v, w FROM s JOIN t ON ref = k;
INSERT INTO s VALUES (7, 1);
ASSERT VALUES j (id, v, w) VALUES (7, 10, 100);

--@test: it cannot be dropped while a query joins it
--@expected.message: cannot drop T, because it is read by J
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s JOIN t ON ref = k;
DROP TABLE t;

--@test: it cannot be altered
--@expected.message: it is a global table
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
ALTER TABLE t ADD COLUMN w INT;

--@test: the join needs the whole key
--@expected.message: Set T.B equal to an expression of the stream's row
CREATE GLOBAL TABLE t (a INT PRIMARY KEY, b INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s JOIN t ON ref = a AND b = v;

--@test: the key's type must match
--@expected.message: Write CAST(REF AS INTEGER)
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s JOIN t ON ref = k;

--@test: the join is inner or left
--@expected.message: only by INNER or LEFT JOIN
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s FULL JOIN t ON ref = k;

--@test: it has no windows
--@expected.message: a global table cannot have windows
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT)
  WITH (kafka_topic='t', format='JSON', window_type='SESSION');
