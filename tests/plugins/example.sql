--@test: LUHN_VALID checks the last digit, and a failure is NULL
CREATE STREAM cards (number STRING) WITH (kafka_topic='cards', value_format='JSON');
CREATE STREAM checked AS SELECT number, LUHN_VALID(number) AS ok FROM cards;
INSERT INTO cards (number) VALUES ('79927398713'), ('79927398714'), ('7992-7398713'), (NULL);
ASSERT VALUES checked (ok) VALUES (true);
ASSERT VALUES checked (ok) VALUES (false);
ASSERT VALUES checked (number, ok) VALUES ('7992-7398713', NULL);
ASSERT VALUES checked (number, ok) VALUES (NULL, NULL);

--@test: INSTALMENTS gives a row for each part, and none if it fails
CREATE STREAM loans (id STRING KEY, cents INT, parts INT) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM dues AS SELECT id, INSTALMENTS(cents, parts) AS cents FROM loans;
INSERT INTO loans (id, cents, parts) VALUES ('x', 5, 0), ('y', NULL, 2), ('a', 1001, 3);
ASSERT VALUES dues (id, cents) VALUES ('a', 334);
ASSERT VALUES dues (id, cents) VALUES ('a', 334);
ASSERT VALUES dues (id, cents) VALUES ('a', 333);

--@test: WEIGHTED_AVG keeps its state across a restart
CREATE STREAM trades (k STRING KEY, price INT, amount INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE vwap AS SELECT k, WEIGHTED_AVG(price, amount) AS price FROM trades GROUP BY k;
INSERT INTO trades (k, price, amount) VALUES ('a', 10, 1), ('a', NULL, 9), ('b', NULL, 1);
--@restart
INSERT INTO trades (k, price, amount) VALUES ('a', 20, 3);
ASSERT QUERY (SELECT k, price FROM vwap) VALUES ('a', 17.5), ('b', NULL);

--@test: WEIGHTED_AVG takes back a table's old rows
CREATE TABLE stock (id INT PRIMARY KEY, shop STRING, price INT, amount INT)
  WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE prices AS SELECT shop, WEIGHTED_AVG(price, amount) AS price FROM stock GROUP BY shop;
INSERT INTO stock (id, shop, price, amount) VALUES (1, 'a', 10, 1), (2, 'a', 100, 5);
--@restart
INSERT INTO stock (id, shop, price, amount) VALUES (2, 'a', 20, 3);
ASSERT QUERY (SELECT price FROM prices) VALUES (17.5);

--@test: WEIGHTED_AVG merges two sessions that meet
CREATE STREAM trades (k STRING KEY, price INT, amount INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE vwap AS SELECT k, WEIGHTED_AVG(price, amount) AS price FROM trades
  WINDOW SESSION (5 SECONDS) GROUP BY k;
INSERT INTO trades (rowtime, k, price, amount) VALUES (1000, 'a', 10, 1), (9000, 'a', 20, 2);
--@restart
INSERT INTO trades (rowtime, k, price, amount) VALUES (5000, 'a', 30, 1);
ASSERT QUERY (SELECT windowstart, windowend, price FROM vwap) VALUES (1000, 9000, 20);

--@test: REORDER lets rows go in the order of their timestamps, across a restart
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='raw', value_format='JSON');
CREATE STREAM tidy AS SELECT * FROM REORDER(raw, v, 5000);
ASSERT STREAM tidy (k STRING KEY, reading STRING) WITH (kafka_topic='TIDY', value_format='JSON');
INSERT INTO raw (rowtime, k, v) VALUES (3000, 'a', 'third'), (1000, 'a', 'first');
--@restart
INSERT INTO raw (rowtime, k, v) VALUES (1000, 'a', 'second'), (2000, 'b', 'other'), (8000, 'c', 'x');
ASSERT VALUES tidy (rowtime, k, reading) VALUES (1000, 'a', 'first');
ASSERT VALUES tidy (rowtime, k, reading) VALUES (1000, 'a', 'second');
ASSERT VALUES tidy (rowtime, k, reading) VALUES (2000, 'b', 'other');
ASSERT VALUES tidy (rowtime, k, reading) VALUES (3000, 'a', 'third');
ASSERT QUERY (SELECT reading FROM tidy) VALUES ('first'), ('second'), ('other'), ('third');

--@test: SILENCE fires by the wall clock, once, across a restart
CREATE STREAM beats (k STRING KEY, v INT) WITH (kafka_topic='beats', value_format='JSON');
CREATE STREAM gone AS SELECT k, heard FROM SILENCE(beats, 3600000);
INSERT INTO beats (k, v) VALUES ('a', 1), ('b', 1);
--@advance 40 MINUTES
INSERT INTO beats (k, v) VALUES ('b', 2);
--@restart
--@advance 40 MINUTES
ASSERT QUERY (SELECT k, heard FROM gone) VALUES ('a', 1);
--@advance 40 MINUTES
--@restart
--@advance 2 HOURS
ASSERT QUERY (SELECT k, heard FROM gone) VALUES ('a', 1), ('b', 2);
