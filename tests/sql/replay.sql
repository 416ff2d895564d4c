--@test: a replay feeds the mended query alone, and takes no letter twice
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_error='dead_letter') AS SELECT k, 10 / d AS q FROM s;
CREATE STREAM bystander AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 0), ('b', 5);
CREATE OR REPLACE STREAM o WITH (on_error='dead_letter')
  AS SELECT k, 10 / GREATEST(d, 1) AS q FROM s;
REPLAY DEAD LETTERS FOR CSAS_O_1;
REPLAY DEAD LETTERS FOR CSAS_O_1;
--@restart
REPLAY DEAD LETTERS FOR CSAS_O_1;
ASSERT QUERY (SELECT * FROM o) VALUES ('b', 2), ('a', 10);
ASSERT QUERY (SELECT * FROM bystander) VALUES ('a', 0), ('b', 5);

--@test: a letter that fails again returns once, with a higher count and its first place
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (on_error='dead_letter', dead_letter_topic='letters')
  AS SELECT k, 10 / d AS q FROM s;
CREATE STREAM letters (k STRING KEY, d INT, place BYTES HEADER('__streams.errors.offset'),
    attempts BYTES HEADER('__weir.errors.attempts'))
  WITH (kafka_topic='letters', value_format='JSON');
INSERT INTO s VALUES ('a', 5), ('b', 0);
REPLAY DEAD LETTERS FOR CSAS_O_1;
REPLAY DEAD LETTERS FOR CSAS_O_1;
ASSERT QUERY (SELECT k, FROM_BYTES(place, 'utf8'), FROM_BYTES(attempts, 'utf8') FROM letters)
  VALUES ('b', '1', '1'), ('b', '1', '2'), ('b', '1', '3');
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 2);

--@test: a replayed record keeps its time and offset
CREATE STREAM e (k STRING KEY, v INT) WITH (kafka_topic='e', value_format='JSON');
CREATE TABLE rates (k STRING PRIMARY KEY, d INT) WITH (kafka_topic='rates', value_format='JSON');
CREATE STREAM o (k STRING KEY, place BIGINT, q INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o WITH (query_id='priced', on_error='dead_letter')
  SELECT e.k AS k, e.ROWOFFSET AS place, v / d AS q FROM e JOIN rates ON e.k = rates.k;
INSERT INTO rates (rowtime, k, d) VALUES (1, 'a', 0);
INSERT INTO e (rowtime, k, v) VALUES (10, 'other', 1), (20, 'a', 12);
INSERT INTO rates (rowtime, k, d) VALUES (30, 'a', 4);
REPLAY DEAD LETTERS FOR priced;
ASSERT VALUES o (rowtime, k, place, q) VALUES (20, 'a', 1, 3);

--@test: past a repartition the letter holds the row as JSON, and is replayed from there
CREATE STREAM s (k STRING KEY, g STRING, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='dead_letter', dead_letter_topic='letters')
  AS SELECT g, COUNT(*) AS n, 60 / SUM(d) AS q FROM s GROUP BY g;
CREATE STREAM letters (k STRING KEY, v STRING, source BYTES HEADER('__weir.errors.source.topic'),
    place BYTES HEADER('__weir.errors.source.offset'))
  WITH (kafka_topic='letters', value_format='KAFKA');
INSERT INTO s VALUES ('a', 'x', 3), ('b', 'x', -3), ('c', 'x', 2);
ASSERT QUERY (SELECT k, v, FROM_BYTES(source, 'utf8'), FROM_BYTES(place, 'utf8') FROM letters)
  VALUES ('{"G":"x"}', '{"D":-3}', 's', '1');
ASSERT QUERY (SELECT * FROM t) VALUES ('x', 2, 12);
REPLAY DEAD LETTERS FOR CTAS_T_1;
ASSERT QUERY (SELECT * FROM t) VALUES ('x', 3, 30);

--@test: a table's update past a repartition still takes back the row before it
CREATE TABLE s (k STRING PRIMARY KEY, g STRING, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='dead_letter') AS SELECT g, SUM(d) AS total, 60 / SUM(d) AS q
  FROM s GROUP BY g;
INSERT INTO s VALUES ('a', 'x', 3), ('b', 'x', 2), ('b', 'x', -3), ('c', 'x', 1);
REPLAY DEAD LETTERS FOR CTAS_T_1;
ASSERT QUERY (SELECT * FROM t) VALUES ('x', 1, 60);

--@test: a final window that was set aside is replayed with its bounds
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='dead_letter') AS SELECT k, 60 / SUM(d) AS q FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, d) VALUES (11000, 'a', 0), (20000, 'b', 2);
CREATE OR REPLACE TABLE t WITH (on_error='dead_letter')
  AS SELECT k, 60 / GREATEST(SUM(d), 1) AS q FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
REPLAY DEAD LETTERS FOR CTAS_T_1;
ASSERT VALUES t (k, windowstart, windowend, q) VALUES ('a', 10000, 20000, 60);

--@test: an outer join's unmatched row that was set aside is replayed without joining again
CREATE STREAM l (k STRING KEY, a INT) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (k STRING KEY, d INT) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o WITH (on_error='dead_letter') AS SELECT l.k, a / COALESCE(d, 0) AS q
  FROM l LEFT JOIN r WITHIN 10 SECONDS GRACE PERIOD 0 SECONDS ON l.k = r.k;
INSERT INTO l (rowtime, k, a) VALUES (1000, 'a', 6), (60000, 'z', 1);
ASSERT QUERY (SELECT * FROM o);
CREATE OR REPLACE STREAM o WITH (on_error='dead_letter') AS SELECT l.k, a / COALESCE(d, 2) AS q
  FROM l LEFT JOIN r WITHIN 10 SECONDS GRACE PERIOD 0 SECONDS ON l.k = r.k;
REPLAY DEAD LETTERS FOR CSAS_O_2;
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 3);

--@test: letters that a query has corrected are replayed from its topic, each once
CREATE STREAM raw (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='KAFKA');
CREATE STREAM s (k STRING KEY, n INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (dead_letter_topic='letters') AS SELECT * FROM s;
CREATE STREAM letters (k STRING KEY, v STRING) WITH (kafka_topic='letters', value_format='KAFKA');
CREATE STREAM mended AS SELECT k, REPLACE(v, 'one', '1') AS v FROM letters;
INSERT INTO raw VALUES ('a', '{"n":one}');
REPLAY DEAD LETTERS FOR CSAS_O_2 FROM 'MENDED';
INSERT INTO raw VALUES ('b', '{"n":oneone}');
REPLAY DEAD LETTERS FOR CSAS_O_2 FROM 'MENDED';
ASSERT QUERY (SELECT * FROM o) VALUES ('a', 1), ('b', 11);

--@test: queries that share a topic of letters each take their own
SET 'errors.dead.letter.queue.topic.name'='letters';
SET 'weir.on.error'='dead_letter';
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM one AS SELECT k, 10 / d AS q FROM s;
CREATE STREAM two AS SELECT k, 10 / (d - 1) AS q FROM s;
INSERT INTO s VALUES ('a', 0), ('b', 1);
CREATE OR REPLACE STREAM one AS SELECT k, d AS q FROM s;
REPLAY DEAD LETTERS FOR CSAS_ONE_1;
ASSERT QUERY (SELECT * FROM one) VALUES ('b', 10), ('a', 0);

--@test: the new words are still names
CREATE STREAM dead (letters STRING KEY, for INT, replay INT)
  WITH (kafka_topic='s', value_format='JSON');
INSERT INTO dead VALUES ('a', 1, 2);
ASSERT QUERY (SELECT letters, for + replay dead FROM dead) VALUES ('a', 3);

--@test: a replay needs a query
--@expected.message: NOTHING
REPLAY DEAD LETTERS FOR nothing;

--@test: a replay does not take the query's own input for letters
--@expected.message: holds query CSAS_O_1's input
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
REPLAY DEAD LETTERS FOR CSAS_O_1 FROM 's';

--@test: a replay's topic must exist
--@expected.message: topic 'typo' does not exist
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
REPLAY DEAD LETTERS FOR CSAS_O_1 FROM 'typo';

--@test: a paused query replays nothing
--@expected.message: is paused
CREATE STREAM s (k STRING KEY, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
PAUSE CSAS_O_1;
REPLAY DEAD LETTERS FOR CSAS_O_1;

--@test: a row of every type comes back from its letter as it was
CREATE STREAM s (k STRING KEY, g DECIMAL(6, 2), d INT, b BIGINT, x DOUBLE, y DOUBLE, t STRING,
    raw BYTES, flag BOOLEAN, moment TIMESTAMP, day DATE, clock TIME, list ARRAY<STRING>,
    pairs MAP<STRING, INT>, nested STRUCT<`a` INT, `A` INT>)
  WITH (kafka_topic='s', format='JSON');
CREATE TABLE u (g DECIMAL(6, 2) PRIMARY KEY, w INT) WITH (kafka_topic='u', format='JSON');
CREATE STREAM o WITH (on_error='dead_letter') AS SELECT s.g, d / w AS q, b, x, y, t, raw, flag,
    moment, day, clock, list, pairs, nested FROM s JOIN u ON s.g = u.g;
INSERT INTO u VALUES (10.50, 0);
INSERT INTO s VALUES ('k', 10.50, 6, 9007199254740993, 0.1e0, CAST('-Infinity' AS DOUBLE), 'rí"o',
  TO_BYTES('00ff', 'hex'), TRUE, '2024-02-29T01:02:03.456', '1969-12-31', '23:59:59.999',
  ARRAY['a', NULL], MAP('m' := CAST(NULL AS INT)), STRUCT(`a` := 1, `A` := 2));
INSERT INTO u VALUES (10.50, 2);
ASSERT QUERY (SELECT q FROM o);
REPLAY DEAD LETTERS FOR CSAS_O_2;
ASSERT VALUES o VALUES (10.50, 3, 9007199254740993, 0.1e0, CAST('-Infinity' AS DOUBLE), 'rí"o',
  TO_BYTES('00ff', 'hex'), TRUE, '2024-02-29T01:02:03.456', '1969-12-31', '23:59:59.999',
  ARRAY['a', NULL], MAP('m' := CAST(NULL AS INT)), STRUCT(`a` := 1, `A` := 2));

--@test: a foreign-key join's answer that was set aside does not overwrite a later one
CREATE TABLE l (id INT PRIMARY KEY, ref INT, a INT) WITH (kafka_topic='l', format='JSON');
CREATE TABLE r (ref INT PRIMARY KEY, d INT) WITH (kafka_topic='r', format='JSON');
CREATE TABLE o WITH (on_error='dead_letter') AS SELECT id, a / d AS q FROM l JOIN r ON l.ref = r.ref;
INSERT INTO r VALUES (1, 0), (2, 2);
INSERT INTO l VALUES (7, 1, 10), (8, 1, 12), (7, 2, 20);
CREATE OR REPLACE TABLE o WITH (on_error='dead_letter')
  AS SELECT id, a / GREATEST(d, 1) AS q FROM l JOIN r ON l.ref = r.ref;
REPLAY DEAD LETTERS FOR CTAS_O_2;
ASSERT QUERY (SELECT * FROM o) VALUES (7, 10), (8, 12);

--@test: a group's first row is counted once, though it is replayed after the update that replaced it
CREATE TABLE s (k STRING PRIMARY KEY, g STRING, d INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (on_error='dead_letter')
  AS SELECT g, SUM(d) AS total, COUNT(*) AS n, 10 / (SUM(d) - 3) AS q FROM s GROUP BY g;
INSERT INTO s VALUES ('a', 'x', 3), ('a', 'x', 5);
REPLAY DEAD LETTERS FOR CTAS_T_1;
ASSERT QUERY (SELECT * FROM t) VALUES ('x', 5, 1, 5);
