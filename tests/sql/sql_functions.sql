--@test: a SQL function converts its arguments and its result, and survives a restart
CREATE FUNCTION twice(x BIGINT) RETURNS DOUBLE AS x * 2;
CREATE FUNCTION greeting() RETURNS STRING AS 'hello';
CREATE FUNCTION or_zero(x INT) RETURNS INT AS COALESCE(x, 0);
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
--@restart
CREATE STREAM o AS SELECT k, twice(x) AS t, greeting() AS g, or_zero(x) AS z FROM s;
ASSERT STREAM o (k STRING KEY, t DOUBLE, g STRING, z INT) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO s (k, x) VALUES ('a', 2000000000), ('b', NULL), ('c', or_zero(7));
ASSERT VALUES o (k, t, g, z) VALUES ('a', 4E9, 'hello', 2000000000);
ASSERT VALUES o (k, t, g, z) VALUES ('b', NULL, 'hello', 0);
ASSERT VALUES o (k, t, g, z) VALUES ('c', 14E0, 'hello', 7);

--@test: an argument is evaluated once, and a volatile body for every row
CREATE FUNCTION same(x STRING) RETURNS BOOLEAN AS x = x;
CREATE FUNCTION fresh() RETURNS STRING AS UUID();
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, same(UUID()) AS once FROM s;
CREATE TABLE t AS SELECT k, ARRAY_LENGTH(COLLECT_SET(fresh())) AS n FROM s GROUP BY k;
INSERT INTO s (k, x) VALUES ('a', 1), ('a', 2);
ASSERT VALUES o (once) VALUES (true);
ASSERT QUERY (SELECT n FROM t) VALUES (2);

--@test: a function's lambdas leave those of its caller alone
CREATE FUNCTION total(xs ARRAY<INT>, start INT) RETURNS INT AS REDUCE(xs, start, (s, x) => s + x);
CREATE STREAM s (a ARRAY<INT>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT TRANSFORM(a, x => total(a, x) * 100 + x) AS b FROM s;
INSERT INTO s (a) VALUES (ARRAY[1, 2]);
ASSERT VALUES o (b) VALUES (ARRAY[401, 502]);

--@test: functions take and give structs, in groupings, aggregates and pull queries
CREATE TYPE point AS STRUCT<x INT, y INT>;
CREATE FUNCTION flip(p point) RETURNS point AS STRUCT(x := p->y, y := p->x);
CREATE FUNCTION parity(n BIGINT) RETURNS STRING AS CASE WHEN n % 2 = 0 THEN 'even' ELSE 'odd' END;
CREATE STREAM s (p point) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT parity(p->x) AS k, SUM(flip(p)->x) AS ys, parity(COUNT(*)) AS n
  FROM s GROUP BY parity(p->x);
INSERT INTO s (p) VALUES (STRUCT(x := 1, y := 10)), (STRUCT(x := 2, y := 20));
DROP TYPE point;
--@restart
INSERT INTO s (p) VALUES (STRUCT(x := 3, y := 30));
ASSERT QUERY (SELECT ys, n FROM t WHERE k = parity(5)) VALUES (40, 'even');

--@test: a query keeps its definitions when they are replaced or dropped, even across a restart
CREATE FUNCTION rate() RETURNS INT AS 2;
CREATE FUNCTION price(x INT) RETURNS INT AS x * rate();
CREATE STREAM s (x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM early AS SELECT price(x) AS p FROM s;
CREATE OR REPLACE FUNCTION rate() RETURNS INT AS 3;
--@restart
CREATE STREAM late AS SELECT price(x) AS p FROM s;
INSERT INTO s (x) VALUES (10);
ASSERT VALUES early (p) VALUES (20);
ASSERT VALUES late (p) VALUES (30);
DROP FUNCTION price;
DROP FUNCTION rate;
DROP FUNCTION IF EXISTS rate;
--@restart
INSERT INTO s (x) VALUES (100);
ASSERT VALUES early (p) VALUES (200);
ASSERT VALUES late (p) VALUES (300);

--@test: INSERT INTO keeps its definitions too
CREATE FUNCTION f(x INT) RETURNS INT AS x + 1;
CREATE STREAM s (x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o (x INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o SELECT f(x) AS x FROM s;
DROP FUNCTION f;
--@restart
INSERT INTO s (x) VALUES (1);
ASSERT VALUES o (x) VALUES (2);

--@test: replacing the query takes up the new definition, which may call a later function
CREATE FUNCTION f(x BIGINT) RETURNS BIGINT AS x + 1;
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, f(SUM(x)) AS n FROM s GROUP BY k;
INSERT INTO s (k, x) VALUES ('a', 1);
CREATE FUNCTION g(x BIGINT) RETURNS BIGINT AS x * 10;
CREATE OR REPLACE FUNCTION f(x BIGINT) RETURNS BIGINT AS g(x);
CREATE FUNCTION IF NOT EXISTS g(x BIGINT) RETURNS BIGINT AS 0;
CREATE OR REPLACE TABLE t AS SELECT k, f(SUM(x)) AS n FROM s GROUP BY k;
--@restart
INSERT INTO s (k, x) VALUES ('a', 2);
ASSERT QUERY (SELECT n FROM t) VALUES (30);

--@test: a query with state is upgraded while its functions mean the same
CREATE FUNCTION f(x INT) RETURNS INT AS x + 1;
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, SUM(f(x)) AS n FROM s GROUP BY k;
INSERT INTO s (k, x) VALUES ('a', 1);
CREATE OR REPLACE TABLE t AS SELECT k, SUM(f(x)) AS n FROM s WHERE x > 0 GROUP BY k;
INSERT INTO s (k, x) VALUES ('a', 0), ('a', 5);
ASSERT QUERY (SELECT n FROM t) VALUES (8);

--@test: an upgrade may not change what its state was computed with
CREATE FUNCTION f(x INT) RETURNS INT AS x + 1;
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, SUM(f(x)) AS n FROM s GROUP BY k;
CREATE OR REPLACE FUNCTION f(x INT) RETURNS INT AS x + 2;
--@expected.message: its store holds SUM(F(X))
CREATE OR REPLACE TABLE t AS SELECT k, SUM(f(x)) AS n FROM s GROUP BY k;

--@test: a failure in a body makes that call NULL, or follows the error policy
CREATE FUNCTION ratio(a INT, b INT) RETURNS INT AS a / b;
CREATE STREAM s (x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM nulls AS SELECT COALESCE(ratio(6, x), -1) AS r FROM s;
CREATE STREAM skips WITH (on_processing_error='skip') AS SELECT ratio(6, x) AS r FROM s;
INSERT INTO s (x) VALUES (0), (3);
ASSERT VALUES nulls (r) VALUES (-1);
ASSERT VALUES skips (r) VALUES (2);

--@test: a dropped function is gone
CREATE FUNCTION f() RETURNS INT AS 1;
DROP FUNCTION f;
--@restart
--@expected.message: there is no function named F
DROP FUNCTION f;

--@test: a function cannot call itself
--@expected.message: the function F would call itself
CREATE FUNCTION f(x INT) RETURNS INT AS f(x - 1);

--@test: nor can it through another
CREATE FUNCTION f(x INT) RETURNS INT AS x;
CREATE FUNCTION g(x INT) RETURNS INT AS f(x);
--@expected.message: the function F would call itself
CREATE OR REPLACE FUNCTION f(x INT) RETURNS INT AS g(x);

--@test: expansion is bounded
CREATE FUNCTION a(x INT) RETURNS INT AS x + x + x + x + x + x + x + x + x + x;
CREATE FUNCTION b(x INT) RETURNS INT AS a(x)+a(x)+a(x)+a(x)+a(x)+a(x)+a(x)+a(x)+a(x)+a(x);
CREATE FUNCTION c(x INT) RETURNS INT AS b(x)+b(x)+b(x)+b(x)+b(x)+b(x)+b(x)+b(x)+b(x)+b(x);
CREATE FUNCTION d(x INT) RETURNS INT AS c(x)+c(x)+c(x)+c(x)+c(x)+c(x)+c(x)+c(x)+c(x)+c(x);
--@expected.message: limited to 100000 terms
CREATE FUNCTION e(x INT) RETURNS INT AS d(x)+d(x)+d(x)+d(x)+d(x)+d(x)+d(x)+d(x)+d(x)+d(x);

--@test: a function that another calls cannot be dropped
CREATE FUNCTION f(x INT) RETURNS INT AS x;
CREATE FUNCTION g(x INT) RETURNS INT AS f(x);
--@expected.message: cannot drop F, because that would break the function G
DROP FUNCTION f;

--@test: nor replaced by one that does not fit the caller
CREATE FUNCTION f(x INT) RETURNS INT AS x;
CREATE FUNCTION g(x INT) RETURNS INT AS f(x);
--@expected.message: cannot replace F, because that would break the function G
CREATE OR REPLACE FUNCTION f(x INT) RETURNS STRING AS 'x';

--@test: a name is taken once
CREATE FUNCTION f() RETURNS INT AS 1;
--@expected.message: a function named F already exists
CREATE FUNCTION f(x INT) RETURNS INT AS 1;

--@test: a built-in function cannot be replaced
--@expected.message: a function named ABS already exists, and is built in
CREATE OR REPLACE FUNCTION abs(x INT) RETURNS INT AS x;

--@test: nor dropped
--@expected.message: cannot drop ABS, which is built in
DROP FUNCTION abs;

--@test: a body reads only its parameters
--@expected.message: F has no parameter named ROWTIME
CREATE FUNCTION f(x INT) RETURNS BIGINT AS ROWTIME;

--@test: a body must have the declared type
--@expected.message: Use CAST to convert it
CREATE FUNCTION f(x BIGINT) RETURNS INT AS x;

--@test: a body has no aggregate
--@expected.message: the aggregate SUM cannot be used in a SQL function
CREATE FUNCTION f(x INT) RETURNS INT AS SUM(x);

--@test: parameters have different names
--@expected.message: two parameters named X
CREATE FUNCTION f(x INT, x INT) RETURNS INT AS x;

--@test: a call has as many arguments as parameters
CREATE FUNCTION f(x INT) RETURNS INT AS x;
--@expected.message: F takes 1 argument
CREATE FUNCTION g() RETURNS INT AS f(1, 2);

--@test: an argument must fit its parameter
CREATE FUNCTION f(x INT) RETURNS INT AS x;
CREATE STREAM s (x STRING) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: the argument X of F: expected INTEGER, not X (STRING)
CREATE STREAM o AS SELECT f(x) AS y FROM s;
