--@test: a row passes, and others with its id are dropped for the span, across a restart
CREATE STREAM s (id STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 10 SECONDS;
INSERT INTO s (rowtime, id, v) VALUES (9000, 'a', 1), (9000, 'a', 2), (9500, 'b', 3), (15000, 'a', 4);
--@restart
INSERT INTO s (rowtime, id, v) VALUES (19000, 'a', 5), (19001, 'a', 6), (19002, 'a', 7), (19400, 'b', 8);
ASSERT VALUES o (id, v, rowtime) VALUES ('a', 1, 9000);
ASSERT QUERY (SELECT v FROM o) VALUES (1), (3), (6);

--@test: the span reaches back from a row that passed, too
CREATE STREAM s (id STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 10 SECONDS;
INSERT INTO s (rowtime, id, v) VALUES (31000, 'a', 1), (21000, 'a', 2), (20999, 'a', 3), (11000, 'a', 4);
ASSERT QUERY (SELECT v FROM o) VALUES (1), (3);

--@test: a row is forgotten once stream time is more than twice the span past it
CREATE STREAM s (id STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 10 SECONDS;
INSERT INTO s (rowtime, id, v) VALUES (1000, 'a', 1), (21000, 'b', 2), (1000, 'a', 3), (21001, 'c', 4), (1000, 'a', 5);
ASSERT QUERY (SELECT v FROM o) VALUES (1), (2), (4), (5);

--@test: ids that are not the key are brought together, and the rows keep their key and position
CREATE STREAM s (k STRING KEY, id INT, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) k, id, v, rowoffset AS place FROM s WITHIN 1 HOUR WHERE v > 0;
INSERT INTO s (rowtime, k, id, v) VALUES (1, 'w', 1, 0), (2, 'x', 1, 1);
--@restart
INSERT INTO s (rowtime, k, id, v) VALUES (3, 'y', 1, 2), (4, NULL, 2, 3);
ASSERT STREAM o (k STRING KEY, id INT, v INT, place BIGINT) WITH (kafka_topic='O', value_format='JSON');
ASSERT VALUES o (k, id, v, place) VALUES ('x', 1, 1, 1);
ASSERT VALUES o (k, id, v, place) VALUES (NULL, 2, 3, 3);

--@test: a null key stays null, and a key of NULL columns stays that
CREATE STREAM raw (k STRING KEY, id INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM s (a INT KEY, b INT KEY, id INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 1 HOUR;
CREATE STREAM raw_o (k STRING KEY, id INT) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO raw VALUES (NULL, 1), ('{"A":null,"B":null}', 2), (NULL, 2);
ASSERT QUERY (SELECT * FROM raw_o) VALUES (NULL, 1), ('{"A":null,"B":null}', 2);

--@test: a row with no id passes, and a NULL in part of one equals another
CREATE STREAM s (a INT, b STRING, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (a, UCASE(b)) v FROM s WITHIN 1 HOUR;
INSERT INTO s (rowtime, a, b, v) VALUES (1, NULL, NULL, 1), (1, NULL, NULL, 2), (1, 1, NULL, 3), (1, 1, NULL, 4),
  (1, 1, 'x', 5), (1, 1, 'X', 6);
ASSERT QUERY (SELECT v FROM o) VALUES (1), (2), (3), (5);

--@test: a record with no value neither passes nor counts
CREATE TABLE t (id STRING PRIMARY KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM s (id STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 1 HOUR;
DELETE FROM t WHERE id = 'a';
INSERT INTO s (id, v) VALUES ('a', 1);
ASSERT VALUES o (id, v) VALUES ('a', 1);

--@test: a subquery's distinct rows are grouped by their own key, and joined
CREATE STREAM s (k STRING KEY, id INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k STRING PRIMARY KEY, name STRING) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE n AS SELECT k, COUNT(*) AS n FROM (SELECT DISTINCT ON (id) * FROM s WITHIN 1 HOUR) x GROUP BY k;
CREATE STREAM named AS SELECT DISTINCT ON (name) s.k, id FROM s JOIN t ON s.k = t.k WITHIN 1 HOUR;
INSERT INTO t (rowtime, k, name) VALUES (0, 'a', 'same'), (0, 'b', 'same');
INSERT INTO s (rowtime, k, id) VALUES (1, 'a', 1), (2, 'b', 1), (3, 'a', 2), (4, 'b', 3);
ASSERT QUERY (SELECT * FROM n) VALUES ('a', 2), ('b', 1);
ASSERT QUERY (SELECT * FROM named) VALUES ('a', 1);

--@test: it works in a pull query, in INSERT INTO, and before PARTITION BY and table functions
CREATE STREAM s (k STRING KEY, id INT, vs ARRAY<INT>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o (id INT KEY, v INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o SELECT DISTINCT ON (id) id, EXPLODE(vs) AS v FROM s WITHIN 1 HOUR PARTITION BY id;
INSERT INTO s (rowtime, k, id, vs) VALUES (1, 'a', 1, ARRAY[1, 2]), (2, 'b', 1, ARRAY[3]);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1), (1, 2);
ASSERT QUERY (SELECT DISTINCT ON (id) k FROM s WITHIN 1 HOUR) VALUES ('a');

--@test: a row that is set aside has not passed
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='skip') AS SELECT DISTINCT ON (k) k, 10 / v AS q FROM s WITHIN 1 HOUR;
INSERT INTO s (rowtime, k, v) VALUES (1, 'a', 0), (2, 'a', 5), (3, 'a', 1);
ASSERT QUERY (SELECT q FROM o) VALUES (2);

--@test: an upgrade keeps the ids that have passed
CREATE STREAM s (k STRING KEY, id INT, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (id) k, id FROM s WITHIN 1 HOUR;
INSERT INTO s (rowtime, k, id, v) VALUES (1, 'a', 1, 1);
CREATE OR REPLACE STREAM o AS SELECT DISTINCT ON (id) k, id, v FROM s WITHIN 1 HOUR;
INSERT INTO s (rowtime, k, id, v) VALUES (2, 'b', 1, 2), (3, 'c', 2, 3);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 1, NULL), ('c', 2, 3);

--@test: an upgrade cannot change the span
--@expected.message: the WITHIN of its DISTINCT ON would change
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (k) * FROM s WITHIN 1 HOUR;
CREATE OR REPLACE STREAM o AS SELECT DISTINCT ON (k) * FROM s WITHIN 2 HOURS;

--@test: nor the ids
--@expected.message: its rows are keyed by A, and would be keyed by B
CREATE STREAM s (a INT, b INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (a) * FROM s WITHIN 1 HOUR;
CREATE OR REPLACE STREAM o AS SELECT DISTINCT ON (b) * FROM s WITHIN 1 HOUR;

--@test: DISTINCT ON needs a WITHIN
--@expected.message: as in FROM s WITHIN 1 HOUR
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT DISTINCT ON (k) * FROM s;

--@test: and the reverse
--@expected.message: WITHIN needs a DISTINCT ON
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s WITHIN 1 HOUR;

--@test: a table is refused
--@expected.message: For its updates, read CHANGES(table)
CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o AS SELECT DISTINCT ON (v) * FROM t WITHIN 1 HOUR;

--@test: aggregates are refused
--@expected.message: write FROM (SELECT DISTINCT ON ...) x
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT DISTINCT ON (v) k, COUNT(*) FROM s WITHIN 1 HOUR GROUP BY k;
