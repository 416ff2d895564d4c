--@test: values of every type reach a plug-in and come back
CREATE STREAM s (b BOOLEAN, i INT, l BIGINT, d DOUBLE, n DECIMAL(30, 2), s STRING, y BYTES, da DATE,
  t TIME, ts TIMESTAMP, a ARRAY<INT>, m MAP<STRING, ARRAY<STRING>>)
  WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT ECHO(STRUCT(b := b, i := i, l := l, d := d, n := n, s := s, y := y,
  da := da, t := t, ts := ts, a := a, m := m))->*, DECIMAL_TEXT(n) AS nt, DAY_NUMBER(da) AS dn FROM s;
INSERT INTO s VALUES (true, -2147483648, 9223372036854775807, 1.5E300,
  -1234567890123456789012345678.90, 'río', TO_BYTES('00ff', 'hex'), '1970-02-01', '23:59:59',
  '2026-01-02T03:04:05.006', ARRAY[1, NULL], MAP('k' := ARRAY['', 'v']));
INSERT INTO s (n) VALUES (0.05);
ASSERT VALUES o (b, i, l, d, n, s, y, da, t, ts, a, m, nt, dn) VALUES (true, -2147483648,
  9223372036854775807, 1.5E300, -1234567890123456789012345678.90, 'río', TO_BYTES('00ff', 'hex'),
  '1970-02-01', '23:59:59', '2026-01-02T03:04:05.006', ARRAY[1, NULL], MAP('k' := ARRAY['', 'v']),
  '-1234567890123456789012345678.90', 31);
ASSERT VALUES o (b, s, a, m, nt) VALUES (NULL, NULL, NULL, NULL, '0.05');

--@test: flags let a function see NULL, and keep its calls from being folded
CREATE STREAM s (k STRING KEY, x INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT k, IS_MISSING(x) AS missing FROM s;
CREATE TABLE t AS SELECT k, ARRAY_LENGTH(COLLECT_SET(TICKET())) = 2 AS differ FROM s GROUP BY k;
INSERT INTO s (k, x) VALUES ('a', NULL), ('a', 0);
ASSERT VALUES o (missing) VALUES (true);
ASSERT VALUES o (missing) VALUES (false);
ASSERT QUERY (SELECT differ FROM t) VALUES (true);

--@test: a result that does not fit its type fails the call, as does a store outside a processor
CREATE STREAM s (which STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT which, MISTAKE(which)->n AS n FROM s WHERE MISTAKE(which) IS NOT NULL;
INSERT INTO s (which) VALUES ('int'), ('boolean'), ('time'), ('string'), ('decimal'), ('map'),
  ('struct'), ('store'), ('none');
ASSERT QUERY (SELECT * FROM o) VALUES ('none', 1.3);

--@test: a failure names the function and gives its message
CREATE STREAM s (n STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='fail') AS SELECT LUHN_VALID(n) AS ok FROM s;
--@expected.message: LUHN_VALID: a card's number has only digits
INSERT INTO s (n) VALUES ('x');

--@test: an aggregate's step that fails leaves its state alone, or diverts the row
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE lax AS SELECT k, CHAIN(v) AS c, COUNT(*) AS n FROM s GROUP BY k;
CREATE TABLE strict WITH (on_processing_error='skip') AS
  SELECT k, CHAIN(v) AS c, COUNT(*) AS n FROM s GROUP BY k;
INSERT INTO s (k, v) VALUES ('a', 'x'), ('a', '!'), ('a', 'y');
ASSERT QUERY (SELECT c, n FROM lax) VALUES ('xy', 3);
ASSERT QUERY (SELECT c, n FROM strict) VALUES ('xy', 2);

--@test: an aggregate with no merge works in sliding windows, and survives an upgrade
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, CHAIN(v) AS c FROM s WINDOW SLIDING (SIZE 5 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (8000, 'a', 'x');
CREATE OR REPLACE TABLE t AS SELECT k, CHAIN(v) AS c FROM s WINDOW SLIDING (SIZE 5 SECONDS)
  WHERE v <> 'no' GROUP BY k;
--@restart
INSERT INTO s (rowtime, k, v) VALUES (9000, 'a', 'no'), (9200, 'a', 'y');
ASSERT QUERY (SELECT windowstart, c FROM t) VALUES (3000, 'x'), (4200, 'xy'), (8001, 'y');

--@test: sessions need merge
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: CHAIN cannot aggregate a SESSION window
CREATE TABLE t AS SELECT k, CHAIN(v) AS c FROM s WINDOW SESSION (5 SECONDS) GROUP BY k;

--@test: DISTINCT is refused, not ignored
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: weir does not support DISTINCT in CHAIN
CREATE TABLE t AS SELECT k, CHAIN(DISTINCT v) AS c FROM s GROUP BY k;

--@test: an aggregate works in a pull query
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (k, v) VALUES ('a', 'x'), ('b', 'y'), ('a', 'z');
ASSERT QUERY (SELECT k, CHAIN(v) FROM s GROUP BY k) VALUES ('a', 'xz'), ('b', 'y');

--@test: tables need retract
CREATE TABLE s (k STRING PRIMARY KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
--@expected.message: CHAIN cannot aggregate a table
CREATE TABLE t AS SELECT v, CHAIN(k) AS c FROM s GROUP BY v;

--@test: a SQL function may call a plug-in's
CREATE FUNCTION card_ok(n STRING) RETURNS BOOLEAN AS LUHN_VALID(REPLACE(n, '-', ''));
CREATE STREAM s (n STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT card_ok(n) AS ok FROM s;
--@restart
INSERT INTO s (n) VALUES ('7992-7398713');
ASSERT VALUES o (ok) VALUES (true);

--@test: a SQL function cannot take the name of a plug-in's
--@expected.message: a function named LUHN_VALID already exists, and comes from the plug-in 'example'
CREATE OR REPLACE FUNCTION luhn_valid(n STRING) RETURNS BOOLEAN AS true;

--@test: a plug-in's function cannot be dropped
--@expected.message: cannot drop LUHN_VALID, which comes from the plug-in 'example'
DROP FUNCTION luhn_valid;
