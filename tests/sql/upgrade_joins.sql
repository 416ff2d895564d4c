-- CREATE OR REPLACE of queries with joins.

--@test: a join with a table takes new columns of both sides and a filter, through a repartition
CREATE STREAM orders (id INT KEY, note STRING, buyer INT, qty INT, price INT)
  WITH (kafka_topic='orders', format='JSON');
CREATE TABLE buyers (id INT PRIMARY KEY, tier STRING, name STRING)
  WITH (kafka_topic='buyers', format='JSON');
CREATE STREAM o AS SELECT buyer, qty, name FROM orders x JOIN buyers b ON x.buyer = b.id;
INSERT INTO buyers VALUES (1, 'gold', 'Ann'), (2, 'tin', 'Bo');
INSERT INTO orders VALUES (10, 'first', 1, 5, 50);
CREATE OR REPLACE STREAM o AS SELECT buyer, qty, name, tier, note
  FROM orders JOIN buyers ON orders.buyer = buyers.id WHERE price > 10;
INSERT INTO orders VALUES (11, 'cheap', 1, 6, 1), (12, 'dear', 2, 7, 70);
--@restart
CREATE OR REPLACE STREAM o AS SELECT buyer, qty, name, tier, note, orders.id AS id
  FROM orders JOIN buyers ON orders.buyer = buyers.id;
--@restart
INSERT INTO orders VALUES (13, 'last', 1, 8, 1);
ASSERT VALUES o VALUES (1, 5, 'Ann', NULL, NULL, NULL);
ASSERT VALUES o VALUES (2, 7, 'Bo', 'tin', 'dear', NULL);
ASSERT VALUES o VALUES (1, 8, 'Ann', 'gold', 'last', 13);

--@test: a column is carried through two repartitions to a new filter before an aggregate
CREATE STREAM s (kind STRING, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE ta (id INT PRIMARY KEY, x STRING) WITH (kafka_topic='ta', format='JSON');
CREATE TABLE tb (id INT PRIMARY KEY, y INT) WITH (kafka_topic='tb', format='JSON');
CREATE TABLE o AS SELECT x, SUM(y) AS total
  FROM s JOIN ta ON a = ta.id JOIN tb ON b = tb.id GROUP BY x;
INSERT INTO ta VALUES (1, 'one');
INSERT INTO tb VALUES (2, 20);
INSERT INTO s VALUES ('test', 1, 2);
CREATE OR REPLACE TABLE o AS SELECT x, SUM(y) AS total
  FROM s JOIN ta ON a = ta.id JOIN tb ON b = tb.id WHERE kind = 'real' AND a > 0 GROUP BY x;
--@restart
INSERT INTO s VALUES ('test', 1, 2), ('real', 1, 2);
ASSERT QUERY (SELECT * FROM o) VALUES ('one', 40);

--@test: a join of streams goes on keeping a column that no filter reads any more
CREATE STREAM l (k INT KEY, gate STRING, a INT) WITH (kafka_topic='l', format='JSON');
CREATE STREAM r (k INT, b INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT l.k, a, b FROM l JOIN r WITHIN 1 MINUTE ON l.k = r.k WHERE gate = 'open';
INSERT INTO l (rowtime, k, gate, a) VALUES (1000, 1, 'shut', 10);
CREATE OR REPLACE STREAM o AS SELECT l.k, a, b, a + b AS total FROM l JOIN r WITHIN 1 MINUTE ON l.k = r.k;
INSERT INTO l (rowtime, k, gate, a) VALUES (2000, 2, 'ajar', 20);
--@restart
INSERT INTO r (rowtime, k, b) VALUES (3000, 1, 1);
CREATE OR REPLACE STREAM o AS SELECT l.k, a, b, a + b AS total, gate FROM l JOIN r WITHIN 1 MINUTE ON l.k = r.k;
INSERT INTO r (rowtime, k, b) VALUES (4000, 2, 2);
ASSERT VALUES o VALUES (1, 10, 1, 11, NULL);
ASSERT VALUES o VALUES (2, 20, 2, 22, 'ajar');

--@test: a row that was waiting for a match comes out in the new form
CREATE STREAM l (k INT KEY, a INT) WITH (kafka_topic='l', format='JSON');
CREATE STREAM r (k INT KEY, b INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT l.k, a, b FROM l LEFT JOIN r WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON l.k = r.k;
INSERT INTO l (rowtime, k, a) VALUES (1000, 1, 10);
CREATE OR REPLACE STREAM o AS SELECT l.k, a, b, b IS NULL AS alone
  FROM l LEFT JOIN r WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON l.k = r.k;
INSERT INTO r (rowtime, k, b) VALUES (9000, 2, 0);
ASSERT VALUES o VALUES (1, 10, NULL, true);

--@test: a join of tables shows columns that it never selected, for old rows too
CREATE TABLE l (id INT PRIMARY KEY, spare STRING, a INT) WITH (kafka_topic='l', format='JSON');
CREATE TABLE r (id INT PRIMARY KEY, extra DOUBLE, b INT) WITH (kafka_topic='r', format='JSON', partitions=2);
CREATE TABLE o AS SELECT l.id, a, b FROM l LEFT JOIN r ON l.id = r.id;
INSERT INTO l VALUES (1, 'x', 10), (2, 'y', 20), (3, 'z', 30);
INSERT INTO r VALUES (1, 0.5, 11);
ALTER TABLE r ADD COLUMN unread INT;
CREATE OR REPLACE TABLE o AS SELECT l.id, a, b, spare, extra, r.id AS matched
  FROM l LEFT JOIN r ON l.id = r.id WHERE spare <> 'z';
ASSERT QUERY (SELECT * FROM o) VALUES (1, 10, 11, 'x', 0.5, 1), (2, 20, NULL, 'y', NULL, NULL);
--@restart
INSERT INTO r VALUES (2, 1.5, 21, 0);
ASSERT QUERY (SELECT * FROM o WHERE l_id = 2) VALUES (2, 20, 21, 'y', 1.5, 2);

--@test: a foreign-key join answers its old subscribers with the new columns
CREATE TABLE pets (id INT PRIMARY KEY, species STRING, owner INT) WITH (kafka_topic='pets', format='JSON');
CREATE TABLE people (id INT PRIMARY KEY, city STRING, name STRING) WITH (kafka_topic='people', format='JSON');
CREATE TABLE o AS SELECT pets.id, name FROM pets JOIN people ON owner = people.id;
INSERT INTO people VALUES (7, 'Oslo', 'Ann');
INSERT INTO pets VALUES (1, 'cat', 7);
CREATE OR REPLACE TABLE o AS SELECT pets.id, name, species, city, owner FROM pets JOIN people ON owner = people.id;
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'Ann', 'cat', 'Oslo', 7);
--@restart
INSERT INTO people VALUES (7, 'Rome', 'Ann');
ASSERT VALUES o VALUES (1, 'Ann', NULL, NULL, NULL);
ASSERT VALUES o VALUES (1, 'Ann', 'cat', 'Rome', 7);

--@test: a dead letter from before an upgrade is replayed, however its key is now spelt
CREATE STREAM s (g STRING, d INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE u (id STRING PRIMARY KEY, w INT) WITH (kafka_topic='u', format='JSON');
CREATE STREAM o WITH (on_error='dead_letter') AS SELECT id, w / d AS q FROM s x JOIN u ON UCASE(x.g) = id;
INSERT INTO u VALUES ('X', 60);
INSERT INTO s VALUES ('x', 0);
CREATE OR REPLACE STREAM o WITH (on_error='dead_letter') AS SELECT id, w / (d + 1) AS q
  FROM s JOIN u ON UCASE(g) = id;
REPLAY DEAD LETTERS FOR CSAS_O_2;
ASSERT QUERY (SELECT * FROM o) VALUES ('X', 60);

--@test: a dead letter that lacks a column of the new form comes back, and can be mended
CREATE STREAM s (g STRING, d INT, note STRING) WITH (kafka_topic='s', format='JSON');
CREATE TABLE u (id STRING PRIMARY KEY, w INT) WITH (kafka_topic='u', format='JSON');
CREATE STREAM o WITH (on_error='dead_letter', dead_letter_topic='letters')
  AS SELECT id, w / d AS q FROM s JOIN u ON g = id;
CREATE STREAM letters (k STRING KEY, v STRING, why BYTES HEADER('__streams.errors.message'))
  WITH (kafka_topic='letters', format='KAFKA');
CREATE STREAM mended AS SELECT k, REPLACE(v, '}', ',"NOTE":"found"}') AS v FROM letters
  WHERE FROM_BYTES(why, 'utf8') LIKE '%it lacks NOTE%';
INSERT INTO u VALUES ('x', 60);
INSERT INTO s VALUES ('x', 0, 'lost');
CREATE OR REPLACE STREAM o WITH (on_error='dead_letter', dead_letter_topic='letters')
  AS SELECT id, w / (d + 1) AS q, note FROM s JOIN u ON g = id;
REPLAY DEAD LETTERS FOR CSAS_O_2;
ASSERT QUERY (SELECT * FROM o);
REPLAY DEAD LETTERS FOR CSAS_O_2 FROM 'MENDED';
ASSERT QUERY (SELECT * FROM o) VALUES ('x', 60, 'found');
