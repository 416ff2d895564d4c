-- Table functions, which make any number of rows from one.

--@test: each element makes a row, and an empty or NULL array makes none
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT id, EXPLODE(a) * 10 AS tens, text FROM s WHERE id <> 4;
INSERT INTO s VALUES (1, ARRAY[1, 2], 'x'), (2, NULL, 'y'), (4, ARRAY[4], 'z'), (5, ARRAY[5], 'w');
ASSERT VALUES o VALUES (1, 10, 'x');
ASSERT VALUES o VALUES (1, 20, 'x');
ASSERT VALUES o VALUES (5, 50, 'w');

--@test: several calls are zipped and padded with NULL
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT id, EXPLODE(a), EXPLODE(SPLIT(text, ' ')), EXPLODE(s.a) FROM s;
INSERT INTO s VALUES (1, ARRAY[7], 'x y');
ASSERT VALUES o (ksql_col_0, ksql_col_1, ksql_col_2) VALUES (7, 'x', 7);
ASSERT VALUES o (ksql_col_0, ksql_col_1, ksql_col_2) VALUES (NULL, 'y', NULL);

--@test: they apply after PARTITION BY
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT text, EXPLODE(a) AS n, id FROM s PARTITION BY text;
INSERT INTO s VALUES (1, ARRAY[7, 8], 'x');
ASSERT VALUES o VALUES ('x', 7, 1);
ASSERT VALUES o VALUES ('x', 8, 1);

--@test: words are counted across a restart
CREATE STREAM lines (line STRING) WITH (kafka_topic='lines', value_format='KAFKA');
CREATE STREAM words AS SELECT EXPLODE(SPLIT(LCASE(line), ' ')) AS word FROM lines;
CREATE TABLE counts AS SELECT word, COUNT(*) AS n FROM words GROUP BY word;
INSERT INTO lines VALUES ('Row row row');
--@restart
INSERT INTO lines VALUES ('your boat ROW');
ASSERT QUERY (SELECT * FROM counts) VALUES ('row', 4), ('your', 1), ('boat', 1);

--@test: they do not nest
--@expected.message: the arguments of EXPLODE
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT id, EXPLODE(SPLIT(EXPLODE(SPLIT(text, ' ')), '-')) FROM s;

--@test: they stand only in the select list
--@expected.message: WHERE
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT * FROM s WHERE EXPLODE(a) > 1;

--@test: they do not mix with aggregates
--@expected.message: cannot be combined with an aggregation
CREATE STREAM s (id INT KEY, a ARRAY<INT>, text STRING) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT id, EXPLODE(a), COUNT(*) FROM s GROUP BY id;

--@test: they do not apply to tables
--@expected.message: EXPLODE applies only to streams
CREATE TABLE t (id INT PRIMARY KEY, a ARRAY<INT>) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT id, EXPLODE(a) FROM t;
