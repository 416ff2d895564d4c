-- The changes that CREATE OR REPLACE and ALTER refuse, each with its reason.

--@test: a stream stays one
--@expected.message: cannot change S: it is a stream, not a table
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE TABLE s (k INT PRIMARY KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');

--@test: the key stays
--@expected.message: its key would change from (`K` INTEGER) to (`K` BIGINT)
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k BIGINT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');

--@test: columns stay
--@expected.message: the column B would be removed
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a INT) WITH (kafka_topic='s', format='JSON');

--@test: new columns go last
--@expected.message: the column B would move
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a INT, c INT, b INT) WITH (kafka_topic='s', format='JSON');

--@test: types stay
--@expected.message: the column A would change from INTEGER to BIGINT
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a BIGINT, b INT) WITH (kafka_topic='s', format='JSON');

--@test: the topic stays
--@expected.message: would now be WITH (KAFKA_TOPIC='other')
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='other', format='JSON');

--@test: formats stay
--@expected.message: would now be WITH (KEY_FORMAT='KAFKA')
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', value_format='JSON');

--@test: event time stays
--@expected.message: would now be WITH (TIMESTAMP=
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (k INT KEY, a INT, b INT, c BIGINT) WITH (kafka_topic='s', format='JSON', timestamp='c');

--@test: a header column keeps its header
--@expected.message: would show the header 'b' in place of 'a'
CREATE STREAM s (v INT, h BYTES HEADER('a')) WITH (kafka_topic='s', format='JSON');
CREATE OR REPLACE STREAM s (v INT, h BYTES HEADER('b')) WITH (kafka_topic='s', format='JSON');

--@test: a bare value has no room for another
--@expected.message: its records hold a bare value
CREATE STREAM s (a INT) WITH (kafka_topic='s', format='JSON', wrap_single_value=false);
ALTER STREAM s ADD COLUMN b INT;

--@test: ALTER adds no key
--@expected.message: its key would change
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
ALTER STREAM s ADD COLUMN j INT KEY;

--@test: ALTER adds no column twice
--@expected.message: S already has a column named A
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
ALTER STREAM s ADD COLUMN a INT;

--@test: ALTER names the right kind
--@expected.message: S is a stream
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
ALTER TABLE s ADD COLUMN c INT;

--@test: a SOURCE is not altered
--@expected.message: which is read-only
CREATE SOURCE TABLE t (id INT PRIMARY KEY, x INT) WITH (kafka_topic='t', format='JSON');
ALTER TABLE t ADD COLUMN y INT;

--@test: a query's sink is not altered
--@expected.message: its columns come from the query CSAS_O_1
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT * FROM s;
ALTER STREAM o ADD COLUMN c INT;

--@test: a DELIMITED sink does not outgrow its readers
--@expected.message: more fields than the query CSAS_P_2 knows
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='DELIMITED');
CREATE STREAM o AS SELECT k, a FROM s;
CREATE STREAM p AS SELECT * FROM o;
CREATE OR REPLACE STREAM o AS SELECT k, a, b FROM s;

--@test: a query keeps its source
--@expected.message: it would read R in place of S
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM r (k INT KEY, c INT, d INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT k, a FROM s;
CREATE OR REPLACE STREAM o AS SELECT k, c AS a FROM r;

--@test: a query gains no join
--@expected.message: it would add a join with T
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT k, a FROM s;
CREATE OR REPLACE STREAM o AS SELECT k, a FROM s JOIN t ON k = id;

--@test: a query loses no join
--@expected.message: it would lose its join with T
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT k, a FROM s JOIN t ON k = id;
CREATE OR REPLACE STREAM o AS SELECT k, a FROM s;

--@test: a key of the same name must be the same key
--@expected.message: keyed by A, and would be keyed by B
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT a AS p, k FROM s PARTITION BY a;
CREATE OR REPLACE STREAM o AS SELECT b AS p, k FROM s PARTITION BY b;

--@test: groups stay
--@expected.message: keyed by A % 2, and would be keyed by A % 3
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT a % 2 AS g, COUNT(*) AS n FROM s GROUP BY a % 2;
CREATE OR REPLACE TABLE o AS SELECT a % 3 AS g, COUNT(*) AS n FROM s GROUP BY a % 3;

--@test: a table gains no GROUP BY
--@expected.message: it would gain a GROUP BY
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT id, x FROM t;
CREATE OR REPLACE TABLE o AS SELECT id, SUM(x) AS x FROM t GROUP BY id;

--@test: a new aggregate would miss the rows so far
--@expected.message: its store has no state for SUM(A)
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n, SUM(a) AS total FROM s GROUP BY k;

--@test: an aggregate keeps its argument
--@expected.message: its store has no state for SUM(B)
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, SUM(a) AS total FROM s GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, SUM(b) AS total FROM s GROUP BY k;

--@test: swapped aliases do not pass for the same aggregate
--@expected.message: its store holds SUM(P.K)
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM r (k INT KEY, c INT, d INT) WITH (kafka_topic='r', format='JSON');
CREATE TABLE o AS SELECT a, SUM(p.k) AS n FROM s p LEFT JOIN r q WITHIN 1 HOUR ON p.k = q.k GROUP BY a;
CREATE OR REPLACE TABLE o AS SELECT a, SUM(p.k) AS n FROM s q LEFT JOIN r p WITHIN 1 HOUR ON p.k = q.k GROUP BY a;

--@test: windows keep their bounds
--@expected.message: its WINDOW would change
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 10 MINUTES) GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 20 MINUTES) GROUP BY k;

--@test: windows keep their grace
--@expected.message: its GRACE PERIOD would change
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 1 HOUR) GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 2 HOURS) GROUP BY k;

--@test: windows are emitted as before
--@expected.message: between EMIT CHANGES and EMIT FINAL
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 1 HOUR) GROUP BY k;
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR, GRACE PERIOD 1 HOUR) GROUP BY k EMIT FINAL;

--@test: an aggregate of a table keeps its WHERE
--@expected.message: it aggregates a table
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE TABLE o AS SELECT x, SUM(y) AS n FROM t GROUP BY x;
CREATE OR REPLACE TABLE o AS SELECT x, SUM(y) AS n FROM t WHERE y > 0 GROUP BY x;

--@test: a join keeps its kind
--@expected.message: its join would change from "inner
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT k, x FROM s JOIN t ON k = id;
CREATE OR REPLACE STREAM o AS SELECT k, x FROM s LEFT JOIN t ON k = id;

--@test: a join keeps its condition
--@expected.message: keyed by A, and would be keyed by B
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT id, x FROM s JOIN t ON a = id;
CREATE OR REPLACE STREAM o AS SELECT id, x FROM s JOIN t ON b = id;

--@test: a join keeps its foreign key
--@expected.message: its foreign key would change from X to Y
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE TABLE u (id INT PRIMARY KEY, z INT) WITH (kafka_topic='u', format='JSON');
CREATE TABLE o AS SELECT t.id, z FROM t JOIN u ON x = u.id;
CREATE OR REPLACE TABLE o AS SELECT t.id, z FROM t JOIN u ON y = u.id;

--@test: a join keeps its WITHIN
--@expected.message: its WITHIN or GRACE PERIOD would change
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM r (k INT KEY, c INT, d INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT s.k, a FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k;
CREATE OR REPLACE STREAM o AS SELECT s.k, a FROM s JOIN r WITHIN 2 HOURS ON s.k = r.k;

--@test: a join of streams selects no column that it has not kept
--@expected.message: its join has stored lack R.D
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM r (k INT KEY, c INT, d INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT s.k, c FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k;
CREATE OR REPLACE STREAM o AS SELECT s.k, c, d FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k;

--@test: nor does it filter on one, behind a repartition
--@expected.message: its join has stored lack R.D
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM r (k INT KEY, c INT, d INT) WITH (kafka_topic='r', format='JSON');
CREATE STREAM o AS SELECT s.k, a FROM s JOIN r WITHIN 1 HOUR ON s.k = r.c;
CREATE OR REPLACE STREAM o AS SELECT s.k, a FROM s JOIN r WITHIN 1 HOUR ON s.k = r.c WHERE d > 0;

--@test: a join reads no column that its table gained later
--@expected.message: its join has stored lack T.W
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT k, x FROM s JOIN t ON k = id;
ALTER TABLE t ADD COLUMN w INT;
CREATE OR REPLACE STREAM o AS SELECT k, x, w FROM s JOIN t ON k = id;

--@test: a paused query cannot finish the rows that lack a column
--@expected.message: unread rows in its repartition topic may lack S.B
CREATE STREAM s (k INT KEY, a INT, b INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, x INT, y INT) WITH (kafka_topic='t', format='JSON');
CREATE STREAM o AS SELECT a, x FROM s JOIN t ON a = id;
PAUSE ALL;
CREATE OR REPLACE STREAM o AS SELECT a, x, b FROM s JOIN t ON a = id;
