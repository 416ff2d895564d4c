-- UNION ALL.

--@test: the first branch names the columns, types widen, and a common key stays
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE STREAM o AS SELECT id, n AS amount, NULL AS note FROM s
  UNION ALL SELECT id, n, k FROM u
  UNION ALL SELECT id, -1, 'again' FROM s WHERE n > 1;
ASSERT STREAM o (id INT KEY, amount BIGINT, note STRING) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 1);
--@restart
INSERT INTO u VALUES (2, 'b', 5000000000);
INSERT INTO s VALUES (3, 'c', 2);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, NULL), (2, 5000000000, 'b'), (3, 2, NULL), (3, -1, 'again');

--@test: a column that is not the key of every branch is a value
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, k FROM s UNION ALL SELECT n, k FROM s;
ASSERT STREAM o (id INT, k STRING) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES o VALUES (1, 'a');
ASSERT VALUES o VALUES (2, 'a');

--@test: keys and nested values widen too
CREATE STREAM a (id INT KEY, v ARRAY<INT>, d DECIMAL(3, 2)) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM b (id BIGINT KEY, v ARRAY<DOUBLE>, d INT) WITH (kafka_topic='b', value_format='JSON');
CREATE STREAM o AS SELECT * FROM a UNION ALL SELECT * FROM b;
ASSERT STREAM o (id BIGINT KEY, v ARRAY<DOUBLE>, d DECIMAL(12, 2)) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO a VALUES (1, ARRAY[2], 1.25);
INSERT INTO b VALUES (1, ARRAY[0.5], 7);
ASSERT VALUES o VALUES (1, ARRAY[2.0], 1.25);
ASSERT VALUES o VALUES (1, ARRAY[0.5], 7.00);

--@test: merged rows are aggregated in windows, across a restart
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE TABLE o AS SELECT k, SUM(n) AS total, MAX(ROWTIME) AS latest
  FROM (SELECT k, n FROM s UNION ALL SELECT k, -n FROM u) WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, n) VALUES (1000, 'a', 10);
--@restart
INSERT INTO u (rowtime, k, n) VALUES (2000, 'a', 3), (12000, 'a', 1);
ASSERT QUERY (SELECT k, total, latest FROM o) VALUES ('a', 7, 2000), ('a', -1, 12000);

--@test: a replacement adds a column to every branch
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON');
CREATE STREAM o AS SELECT id, k FROM s UNION ALL SELECT id, k FROM u;
INSERT INTO s VALUES (1, 'a', 1);
CREATE OR REPLACE STREAM o AS SELECT id, k, n FROM s UNION ALL SELECT id, k, n FROM u;
--@restart
INSERT INTO s VALUES (2, 'b', 2);
INSERT INTO u VALUES (3, 'c', 3);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'a', NULL), (2, 'b', 2), (3, 'c', 3);

--@test: a branch that is repartitioned selects a column before the query can read it
--@expected.message: does not select that column yet
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE STREAM o AS SELECT id, k FROM s UNION ALL SELECT id, k FROM u;
CREATE OR REPLACE STREAM o AS SELECT id, k, n FROM s UNION ALL SELECT id, k, n FROM u;

--@test: such a branch gains a column in two replacements
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
CREATE STREAM o AS SELECT id, k FROM s UNION ALL SELECT id, k FROM u;
INSERT INTO s VALUES (1, 'a', 1);
CREATE OR REPLACE STREAM o AS SELECT id, k FROM (SELECT id, k, n FROM s UNION ALL SELECT id, k, n FROM u);
CREATE OR REPLACE STREAM o AS SELECT id, k, n FROM s UNION ALL SELECT id, k, n FROM u;
--@restart
INSERT INTO s VALUES (2, 'b', 2);
INSERT INTO u VALUES (3, 'c', 3);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'a', NULL), (2, 'b', 2), (3, 'c', 3);

--@test: INSERT INTO takes a union
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM u (id INT KEY, k STRING, n BIGINT) WITH (kafka_topic='u', value_format='JSON', partitions=3);
INSERT INTO u SELECT id, k, CAST(n AS BIGINT) AS n FROM s UNION ALL SELECT id, 'copy', n FROM s;
--@restart
INSERT INTO s VALUES (1, 'a', 2);
ASSERT QUERY (SELECT * FROM u) VALUES (1, 'a', 2), (1, 'copy', 2);

--@test: a record that fails in one branch leaves nothing in the other, and is replayed to both
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='dead_letter') AS
  SELECT id, n FROM s UNION ALL SELECT id, 10 / n FROM s;
INSERT INTO s VALUES (1, 'a', 0), (2, 'b', 5);
ASSERT QUERY (SELECT * FROM o) VALUES (2, 5), (2, 2);
CREATE OR REPLACE STREAM o WITH (on_processing_error='dead_letter') AS
  SELECT id, n FROM s UNION ALL SELECT id, 10 / (n + 1) FROM s;
REPLAY DEAD LETTERS FOR CSAS_O_1;
ASSERT QUERY (SELECT * FROM o) VALUES (2, 5), (2, 2), (1, 0), (1, 10);

--@test: branches have as many columns
--@expected.message: this SELECT has 1 column, but the first of its UNION ALL has 2
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, n FROM s UNION ALL SELECT id FROM s;

--@test: a column has one type
--@expected.message: the column N of a UNION ALL is STRING here, but INT
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, n FROM s UNION ALL SELECT id, k FROM s;

--@test: some branch gives a column its type
--@expected.message: the column X has no type
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, NULL AS x FROM s UNION ALL SELECT id, NULL FROM s;

--@test: tables do not merge
--@expected.message: UNION ALL merges streams
CREATE STREAM s (id INT KEY, k STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='t', format='KAFKA');
CREATE STREAM o AS SELECT id, k FROM s UNION ALL SELECT * FROM t;

--@test: a branch or a whole query may be in parentheses, across a restart
CREATE STREAM s (id INT KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS (SELECT id, n FROM s WHERE n > 1) UNION ALL
  (WITH w AS (SELECT id, -n AS m FROM s) SELECT * FROM w UNION ALL (SELECT id, 0 FROM s)) EMIT CHANGES;
ASSERT STREAM o (id INT KEY, n INT) WITH (kafka_topic='O', value_format='JSON');
CREATE STREAM copy AS (SELECT * FROM s);
INSERT INTO copy (SELECT id, n * 10 AS n FROM s);
--@restart
INSERT INTO s VALUES (1, 2);
ASSERT QUERY (SELECT n FROM o) VALUES (2), (-2), (0);
ASSERT QUERY (SELECT * FROM copy) VALUES (1, 2), (1, 20);
