-- SELECT and WHERE on streams: which columns a result has, and what they are called.

--@test: the key comes first wherever it is selected, and may be renamed
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT qty * 2 AS twice, x.id AS code, item FROM s x;
ASSERT STREAM o (code INT KEY, twice INT, item STRING);
INSERT INTO s (rowtime, id, item, qty) VALUES (70, 1, 'pen', 4);
ASSERT VALUES o (rowtime, code, twice, item) VALUES (70, 1, 8, 'pen');

--@test: a star stands for the declared columns
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT AS_VALUE(id) AS copy, s.* FROM s;
--@restart
ASSERT STREAM o (id INT KEY, copy INT, item STRING, qty INT);
INSERT INTO s VALUES (1, 'pen', 4);
ASSERT VALUES o VALUES (1, 1, 'pen', 4);

--@test: invented names avoid the source's columns and each other
CREATE STREAM s (ksql_col_1 INT, city STRING, home STRUCT<city STRING, zip INT>,
                 job STRUCT<city STRING>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT 1, 'x', home->zip, home->city, job->city FROM s;
ASSERT STREAM o (ksql_col_0 INT, ksql_col_2 STRING, zip INT, city_1 STRING, city_2 STRING);

--@test: a struct's star stands for its fields
CREATE STREAM s (home STRUCT<city STRING, `zip code` INT>) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT home->* FROM s;
INSERT INTO s VALUES (STRUCT(city := 'Oslo', `zip code` := 150));
ASSERT VALUES o (city, `zip code`) VALUES ('Oslo', 150);

--@test: pseudocolumns tell where a record came from
CREATE STREAM s (n INT) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE STREAM o AS SELECT rowtime AS t, rowpartition AS p, rowoffset AS f FROM s;
INSERT INTO s (rowtime, n) VALUES (30, 0), (20, 0);
ASSERT VALUES o (t, p, f) VALUES (30, 0, 0);
ASSERT VALUES o (t, p, f) VALUES (20, 0, 1);

--@test: WHERE reads columns that are not selected, and drops what is not true
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, item FROM s WHERE qty > 1 AND id <> 3;
INSERT INTO s VALUES (1, 'few', 1), (2, 'unknown', NULL), (3, 'barred', 5), (4, 'kept', 5);
ASSERT QUERY (SELECT * FROM o) VALUES (4, 'kept');

--@test: a record with no value passes a projection but not a filter
CREATE STREAM s (id INT KEY, item STRING) WITH (kafka_topic='s', format='KAFKA');
CREATE STREAM mapped WITH (value_format='JSON') AS SELECT id, 'x' AS tag FROM s;
CREATE STREAM filtered AS SELECT * FROM s WHERE id > 0;
INSERT INTO s VALUES (1, NULL), (2, 'pen');
ASSERT NULL VALUES mapped (id) KEY (1);
ASSERT VALUES mapped VALUES (2, 'x');
ASSERT VALUES filtered VALUES (2, 'pen');

--@test: a misspelt column gets a suggestion
--@expected.message: Did you mean ITEM?
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, itme FROM s;

--@test: WHERE cannot read an alias
--@expected.message: unknown column TWICE in WHERE
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, qty * 2 AS twice FROM s WHERE twice > 2;

--@test: an alias replaces the source's name
--@expected.message: S is not a source or an alias
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT s.* FROM s x;

--@test: a dot does not reach into a struct
--@expected.message: write -> in place of the dot
CREATE STREAM s (home STRUCT<city STRING>) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT home.city FROM s;

--@test: only a struct has fields
--@expected.message: ->* needs a STRUCT
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, item->* FROM s;

--@test: the key must be selected
--@expected.message: Add S.ID to the select list
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id + 0 AS id, item FROM s;

--@test: the key is selected once
--@expected.message: use AS_VALUE
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT *, id AS again FROM s;

--@test: a result needs a value
--@expected.message: no value columns
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id FROM s;

--@test: a result's columns have different names
--@expected.message: two columns of the result are named ID
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, qty AS id FROM s;

--@test: a pseudocolumn needs an alias
--@expected.message: ROWTIME is reserved
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, rowtime FROM s;

--@test: an alias cannot be a pseudocolumn's name
--@expected.message: ROWOFFSET is reserved
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id AS rowoffset, qty FROM s;

--@test: a bare NULL has no type
--@expected.message: CAST(NULL AS STRING)
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, NULL AS nothing FROM s;

--@test: a stream's projection is no table
--@expected.message: is a stream, not a table
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT * FROM s;

--@test: a persistent query has no LIMIT
--@expected.message: cannot have a LIMIT
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s LIMIT 1;

--@test: a call that fails is NULL by itself, and any other failure spoils its expression
CREATE STREAM s (day STRING, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM t AS SELECT ARRAY[PARSE_DATE(day, 'yyyy') IS NULL, ABS(n) = 0] AS kept,
  IFNULL(ABS(1 / n), 5) AS replaced, ARRAY[1 / n, ABS(n)] AS spoilt FROM s;
INSERT INTO s VALUES ('soon', 0);
ASSERT VALUES t VALUES (ARRAY[TRUE, TRUE], 5, NULL);
