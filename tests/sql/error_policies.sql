-- A second stream in the KAFKA format writes what the first cannot read. Another reads the letters.

--@test: a record that does not decode becomes a letter, with its place in the headers
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='numbers', value_format='KAFKA');
CREATE STREAM numbers (k STRING KEY, n INT) WITH (kafka_topic='numbers', value_format='JSON');
CREATE STREAM letters (k STRING KEY, v STRING,
    exception BYTES HEADER('__streams.errors.exception'),
    source BYTES HEADER('__streams.errors.topic'), place BYTES HEADER('__streams.errors.offset'))
  WITH (kafka_topic='letters', value_format='KAFKA');
CREATE STREAM copies WITH (dead_letter_topic='letters') AS SELECT * FROM numbers;
INSERT INTO raw (rowtime, k, v) VALUES (10, 'a', '{"n":1}'), (20, 'b', '{oops'), (30, 'c', '{"n":3}');
ASSERT QUERY (SELECT * FROM copies) VALUES ('a', 1), ('c', 3);
ASSERT QUERY (SELECT ROWTIME, k, v, FROM_BYTES(exception, 'utf8'), FROM_BYTES(source, 'utf8'),
    FROM_BYTES(place, 'utf8') FROM letters)
  VALUES (20, 'b', '{oops', 'DeserializationError', 'numbers', '1');

--@test: 'skip' writes no letter
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='numbers', value_format='KAFKA');
CREATE STREAM numbers (k STRING KEY, n INT) WITH (kafka_topic='numbers', value_format='JSON');
CREATE STREAM letters (v STRING) WITH (kafka_topic='letters', value_format='KAFKA');
CREATE STREAM copies WITH (on_deserialization_error='SKIP', dead_letter_topic='letters')
  AS SELECT * FROM numbers;
INSERT INTO raw VALUES ('a', '{oops'), ('b', '{"n":2}');
ASSERT QUERY (SELECT * FROM copies) VALUES ('b', 2);
ASSERT QUERY (SELECT * FROM letters);

--@test: 'fail' names the record that does not decode
--@expected.message: cannot decode the record at topic numbers, partition 0, offset 1
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='numbers', value_format='KAFKA');
CREATE STREAM numbers (k STRING KEY, n INT) WITH (kafka_topic='numbers', value_format='JSON');
CREATE STREAM copies WITH (on_deserialization_error='fail') AS SELECT * FROM numbers;
INSERT INTO raw VALUES ('a', '{"n":1}'), ('b', '{oops');

--@test: an expression that fails is NULL by default, and after its retries
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM plain AS SELECT k, 10 / d AS q FROM s;
CREATE STREAM retried WITH (retry_attempts=2) AS SELECT k, 10 / d AS q FROM s;
INSERT INTO s VALUES ('a', 0), ('b', 5);
ASSERT QUERY (SELECT * FROM plain) VALUES ('a', NULL), ('b', 2);
ASSERT QUERY (SELECT * FROM retried) VALUES ('a', NULL), ('b', 2);

--@test: a letter says which step and expression failed, and after how many attempts
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM letters (k STRING KEY, d INT, exception BYTES HEADER('__streams.errors.exception'),
    message BYTES HEADER('__streams.errors.message'),
    step BYTES HEADER('__streams.errors.stacktrace'),
    attempts BYTES HEADER('__weir.errors.attempts'))
  WITH (kafka_topic='letters', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='dead_letter', dead_letter_topic='letters',
    retry_attempts=2, retry_backoff_ms=1) AS SELECT k, d + 1 AS e, 10 / d AS q FROM s;
INSERT INTO s VALUES ('a', 0), ('b', 5), ('c', 0);
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 6, 2);
ASSERT QUERY (SELECT k, d, FROM_BYTES(exception, 'utf8'), FROM_BYTES(message, 'utf8'),
    FROM_BYTES(step, 'utf8'), FROM_BYTES(attempts, 'utf8') FROM letters)
  VALUES ('a', 0, 'ProcessingError', 'division by zero', 'project-1: 10 / D', '3'),
         ('c', 0, 'ProcessingError', 'division by zero', 'project-1: 10 / D', '3');

--@test: 'fail' names the record and the expression
--@expected.message: cannot process the record at topic s, partition 0, offset 1: step project-1: 10 / D: division by zero
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_error='fail') AS SELECT k, 10 / d AS q FROM s;
INSERT INTO s VALUES ('a', 5), ('b', 0);

--@test: one kind's property wins over ON_ERROR, which wins over SET
SET 'weir.on.deserialization.error'='fail';
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='KAFKA');
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_processing_error='null', on_error='skip') AS SELECT k, 10 / d AS q FROM s;
INSERT INTO raw VALUES ('a', '{oops'), ('b', '{"d":0}');
ASSERT QUERY (SELECT * FROM o) VALUES ('b', NULL);

--@test: a policy holds across a restart, whether it was SET or a property of INSERT INTO
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
SET 'weir.on.error'='skip';
CREATE STREAM o AS SELECT k, 10 / d AS q FROM s;
UNSET 'weir.on.error';
INSERT INTO o WITH (on_error='skip') SELECT k, 20 / d AS q FROM s;
--@restart
INSERT INTO s VALUES ('a', 0), ('b', 5);
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 2), ('b', 4);

--@test: none of an exploded record's rows is written if one of them fails
CREATE STREAM s (k STRING KEY, ds ARRAY<INT>) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_error='skip') AS SELECT k, 10 / EXPLODE(ds) AS q FROM s;
INSERT INTO s VALUES ('a', ARRAY[1, 2, 0, 5]), ('b', ARRAY[10, 5]);
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 1), ('b', 2);

--@test: a record that fails after an aggregate is taken out of it again
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='skip')
  AS SELECT k, COUNT(*) AS n, 60 / SUM(d) AS q FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 3), ('a', -3), ('b', 0);
--@restart
INSERT INTO s VALUES ('a', 1);
ASSERT VALUES t (k, n, q) VALUES ('a', 1, 20);
ASSERT VALUES t (k, n, q) VALUES ('a', 2, 15);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2, 15);

--@test: a diverted record does not move stream time
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='skip') AS SELECT k, SUM(10 / d) AS total FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, d) VALUES (1000, 'a', 1), (99000, 'a', 0), (2000, 'a', 2), (10000, 'a', 5);
ASSERT VALUES t (k, windowstart, total) VALUES ('a', 0, 15);

--@test: a diverted record does not merge two sessions
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='skip') AS SELECT k, 60 / SUM(d) AS q FROM s
  WINDOW SESSION (10 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, d) VALUES (0, 'a', 1), (15000, 'a', 2), (7000, 'a', -3);
ASSERT QUERY (SELECT windowstart, windowend, q FROM t) VALUES (0, 0, 60), (15000, 15000, 30);

--@test: a diverted record is not kept for a stream join, and what it matched is still unmatched
CREATE STREAM l (k STRING KEY, a INT) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (k STRING KEY, d INT) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o WITH (on_error='skip') AS SELECT l.k, a, a / COALESCE(d, -1) AS q
  FROM l LEFT JOIN r WITHIN 10 SECONDS GRACE PERIOD 0 SECONDS ON l.k = r.k;
INSERT INTO l (rowtime, k, a) VALUES (1000, 'a', 6);
INSERT INTO r (rowtime, k, d) VALUES (2000, 'a', 0);
INSERT INTO l (rowtime, k, a) VALUES (3000, 'a', 8), (60000, 'z', 1);
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 6, -6), ('a', 8, -8);

--@test: a diverted update leaves a table's row as it was
CREATE TABLE l (k STRING PRIMARY KEY, a INT) WITH (kafka_topic='l', value_format='JSON');
CREATE TABLE r (k STRING PRIMARY KEY, d INT) WITH (kafka_topic='r', value_format='JSON');
CREATE TABLE o WITH (on_error='skip') AS SELECT l.k, a / d AS q FROM l JOIN r ON l.k = r.k;
INSERT INTO l VALUES ('a', 6);
INSERT INTO r VALUES ('a', 2), ('a', 0);
INSERT INTO l VALUES ('a', 8);
ASSERT VALUES o (l_k, q) VALUES ('a', 3);
ASSERT VALUES o (l_k, q) VALUES ('a', 4);

--@test: a window whose result fails is set aside itself, not the record that closed it
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM letters (k STRING KEY, v STRING) WITH (kafka_topic='letters', value_format='KAFKA');
CREATE TABLE t WITH (on_error='dead_letter', dead_letter_topic='letters')
  AS SELECT k, 60 / SUM(d) AS q FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, d) VALUES (1000, 'a', 0), (2000, 'b', 2), (10000, 'c', 3), (20000, 'd', 1);
ASSERT VALUES t (k, windowstart, q) VALUES ('b', 0, 30);
ASSERT VALUES t (k, windowstart, q) VALUES ('c', 10000, 20);
ASSERT QUERY (SELECT k FROM letters) VALUES ('{"K":"a"}');

--@test: a result that is too large fails the query by default, and says what to raise
--@expected.message: Raise the topic's max.message.bytes
CREATE TOPIC 'small' WITH (partitions=1, 'max.message.bytes'='500');
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (kafka_topic='small', partitions=1) AS SELECT k, RPAD(k, n, '.') AS t FROM s;
INSERT INTO s VALUES ('a', 3), ('b', 1000);

--@test: a table's update that is too large is traced to its record
--@expected.message: cannot write the result of the record at topic s, partition 0, offset 1
CREATE TOPIC 'small' WITH (partitions=1, 'max.message.bytes'='500');
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o WITH (kafka_topic='small', partitions=1)
  AS SELECT k, RPAD('', SUM(n), '.') AS t FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 300), ('a', 300);

--@test: a result that is too large can be set aside, and its state is undone
CREATE TOPIC 'small' WITH (partitions=1, 'max.message.bytes'='500');
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM letters (k STRING KEY, n INT, exception BYTES HEADER('__streams.errors.exception'))
  WITH (kafka_topic='letters', value_format='JSON');
CREATE TABLE o WITH (kafka_topic='small', partitions=1, on_production_error='dead_letter',
    dead_letter_topic='letters')
  AS SELECT k, RPAD('', SUM(n), '.') AS t FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 2), ('a', 1000), ('a', 1);
ASSERT VALUES o (k, t) VALUES ('a', '..');
ASSERT VALUES o (k, t) VALUES ('a', '...');
ASSERT QUERY (SELECT k, n, FROM_BYTES(exception, 'utf8') FROM letters)
  VALUES ('a', 1000, 'ProductionError');

--@test: a result that cannot be encoded is a production error
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM letters (k STRING KEY, exception BYTES HEADER('__streams.errors.exception'), n INT)
  WITH (kafka_topic='letters', value_format='JSON');
CREATE STREAM o WITH (value_format='PROTOBUF', on_production_error='dead_letter',
    dead_letter_topic='letters') AS SELECT k, ARRAY[n] AS ns FROM s;
INSERT INTO s VALUES ('a', NULL), ('b', 2);
ASSERT QUERY (SELECT * FROM o) VALUES ('b', ARRAY[2]);
ASSERT QUERY (SELECT k, FROM_BYTES(exception, 'utf8') FROM letters) VALUES ('a', 'ProductionError');

--@test: ksqlDB's setting for production errors chooses a policy
SET 'ksql.fail.on.production.error'='false';
CREATE TOPIC 'small' WITH (partitions=1, 'max.message.bytes'='500');
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (kafka_topic='small', partitions=1) AS SELECT k, RPAD(k, n, '.') AS t FROM s;
INSERT INTO s VALUES ('a', 1000), ('b', 3);
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 'b..');

--@test: and so does its setting for deserialization errors
--@expected.message: cannot decode the record at topic s
SET 'ksql.fail.on.deserialization.error'='true';
CREATE STREAM raw (v STRING) WITH (kafka_topic='s', value_format='KAFKA');
CREATE STREAM s (n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
INSERT INTO raw VALUES ('{oops');

--@test: a policy must be one of those that there are
--@expected.message: ON_PRODUCTION_ERROR must be 'dead_letter', 'skip' or 'fail'
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_production_error='null') AS SELECT * FROM s;

--@test: retries cannot be negative
--@expected.message: RETRY_ATTEMPTS must be an integer from 0
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (retry_attempts=-1) AS SELECT * FROM s;

--@test: a policy is a query's, not a source's
--@expected.message: ON_ERROR belongs to a query
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON', on_error='skip');

--@test: letters cannot go to a topic that the query reads
--@expected.message: dead letters cannot go to 's', which it reads
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (dead_letter_topic='s') AS SELECT * FROM s;

--@test: nor to the one that it writes, even by a setting
--@expected.message: dead letters cannot go to 'O', which it writes
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
SET 'errors.dead.letter.queue.topic.name'='O';
CREATE STREAM o AS SELECT * FROM s;

--@test: nor to one of weir's own
--@expected.message: reserved for internal use
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
SET 'errors.dead.letter.queue.topic.name'='_weir-default__command_topic';
CREATE STREAM o AS SELECT * FROM s;

--@test: an update is not blamed for the row that it replaces, which a new filter fails on
CREATE TABLE s (k STRING PRIMARY KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, d FROM s;
INSERT INTO s VALUES ('a', 0);
CREATE OR REPLACE TABLE t WITH (on_error='dead_letter') AS SELECT k, d FROM s WHERE 10 / d > 1;
INSERT INTO s VALUES ('a', 2);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2);

--@test: nor for a group's last result, which HAVING failed on under an earlier policy
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, SUM(d) AS n FROM s GROUP BY k HAVING 10 / SUM(d) > 1;
INSERT INTO s VALUES ('a', 0);
CREATE OR REPLACE TABLE t WITH (on_error='fail')
  AS SELECT k, SUM(d) AS n FROM s GROUP BY k HAVING 10 / SUM(d) > 1;
INSERT INTO s VALUES ('a', 2);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 2);

--@test: nor for a row whose group or argument was NULL under an earlier policy
CREATE TABLE s (k STRING PRIMARY KEY, g INT, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT 6 / g AS part, SUM(100 / d) AS total, COUNT(*) AS n FROM s GROUP BY 6 / g;
INSERT INTO s VALUES ('a', 0, 1), ('b', 2, 0);
CREATE OR REPLACE TABLE t WITH (on_error='fail')
  AS SELECT 6 / g AS part, SUM(100 / d) AS total, COUNT(*) AS n FROM s GROUP BY 6 / g;
INSERT INTO s VALUES ('a', 2, 1), ('b', 2, 5);
ASSERT QUERY (SELECT * FROM t) VALUES (3, 120, 2);

--@test: a table's update whose argument fails is not taken back from a group that never counted it
CREATE TABLE s (k STRING PRIMARY KEY, g STRING, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='skip')
  AS SELECT g, SUM(100 / d) AS total, COUNT(*) AS n FROM s GROUP BY g;
INSERT INTO s VALUES ('z', 'x', 1), ('a', 'x', 0), ('a', 'x', 5), ('a', 'y', 0), ('a', 'x', 10);
ASSERT QUERY (SELECT * FROM t) VALUES ('x', 110, 2);

--@test: an error and its hint are two sentences
--@expected.message: division by zero. To set such records aside
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_error='fail') AS SELECT k, 10 / d AS q FROM s;
INSERT INTO s VALUES ('a', 0);
