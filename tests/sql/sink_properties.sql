-- ROUTE_BY, HEADERS_FROM, OUTPUT_MODE, DESCRIPTION and CLEANUP_POLICY.

--@test: the first match wins, and NULL stays with the sink
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='JSON');
CREATE STREAM low (k STRING KEY, v INT) WITH (kafka_topic='low', value_format='JSON');
CREATE STREAM rest WITH (ROUTE_BY='branch') AS
  SELECT k, v, CASE WHEN v > 100 THEN 'high' WHEN v > 10 THEN 'low' WHEN v = 0 THEN 'REST' END AS branch FROM s;
CREATE TABLE high_total AS SELECT k, SUM(v) AS total FROM high GROUP BY k;
INSERT INTO s (k, v) VALUES ('a', 500), ('b', 50), ('c', 5);
--@restart
INSERT INTO s (k, v) VALUES ('a', 101), ('d', 0);
ASSERT QUERY (SELECT k, v FROM high) VALUES ('a', 500), ('a', 101);
ASSERT QUERY (SELECT k, v FROM low) VALUES ('b', 50);
ASSERT QUERY (SELECT k, v FROM rest) VALUES ('c', 5), ('d', 0);
ASSERT QUERY (SELECT * FROM high_total) VALUES ('a', 601);

--@test: an older query sees what is routed to it
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='JSON');
CREATE STREAM after_high AS SELECT * FROM high;
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'high');
ASSERT VALUES after_high (k, v) VALUES ('a', 1);

--@test: INSERT INTO routes too
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='JSON');
CREATE STREAM rest (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='rest', value_format='JSON');
INSERT INTO rest WITH (ROUTE_BY='dest') SELECT * FROM s;
--@restart
INSERT INTO s VALUES ('a', 1, 'high'), ('b', 2, NULL);
ASSERT QUERY (SELECT k FROM high) VALUES ('a');
ASSERT QUERY (SELECT k FROM rest) VALUES ('b');

--@test: a routed record carries the id of the sink's schema, which outlives its subject
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='AVRO');
CREATE STREAM rest WITH (ROUTE_BY='dest', VALUE_FORMAT='AVRO') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'high');
ASSERT VALUES high (k, v) VALUES ('a', 1);
DROP STREAM rest DELETE TOPIC;
--@restart
ASSERT QUERY (SELECT k, v FROM high) VALUES ('a', 1);

--@test: an upgrade can stop routing
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='JSON');
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'high');
CREATE OR REPLACE STREAM rest AS SELECT * FROM s;
INSERT INTO s VALUES ('b', 2, 'high');
ASSERT QUERY (SELECT k FROM high) VALUES ('a');
ASSERT QUERY (SELECT k FROM rest) VALUES ('b');

--@test: a routed stream outlives its query
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
TERMINATE ALL;
--@restart
INSERT INTO rest VALUES ('a', 1, 'nowhere');
ASSERT VALUES rest (k, v) VALUES ('a', 1);

--@test: a missing topic fails the query
--@expected.message: cannot route to topic 'nowhere': it does not exist
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'nowhere');

--@test: a letter for a missing topic is replayed once that exists
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='rest', value_format='JSON');
INSERT INTO rest WITH (QUERY_ID='q', ROUTE_BY='dest', ON_PRODUCTION_ERROR='dead_letter') SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'late'), ('b', 2, NULL);
ASSERT QUERY (SELECT k FROM rest) VALUES ('b');
CREATE STREAM late (k STRING KEY, v INT) WITH (kafka_topic='late', value_format='JSON');
REPLAY DEAD LETTERS FOR q;
ASSERT QUERY (SELECT k FROM late) VALUES ('a');

--@test: a skipped record leaves nothing in any branch
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM high (k STRING KEY, v INT) WITH (kafka_topic='high', value_format='JSON');
CREATE STREAM rest WITH (ROUTE_BY='branch', ON_PRODUCTION_ERROR='skip') AS
  SELECT k, v, EXPLODE(SPLIT(dest, '+')) AS branch FROM s;
INSERT INTO s VALUES ('a', 1, 'high'), ('b', 2, 'high+REST+nowhere'), ('c', 3, 'high+REST');
ASSERT QUERY (SELECT k FROM high) VALUES ('a'), ('c');
ASSERT QUERY (SELECT k FROM rest) VALUES ('c');

--@test: a query cannot route to its own source
--@expected.message: the query reads it
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 's');

--@test: nor to an internal topic
--@expected.message: reserved for internal use
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, '_weir-default__command_topic');

--@test: nor to its dead letters
--@expected.message: it holds the query's dead letters
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TOPIC 'bad';
CREATE STREAM rest WITH (ROUTE_BY='dest', DEAD_LETTER_TOPIC='bad') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'bad');

--@test: nor to what is no name
--@expected.message: no topic can have that name
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, '');

--@test: a branch has its own size limit
--@expected.message: too large for topic tiny
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TOPIC 'tiny' WITH ('max.message.bytes'=50);
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'tiny');

--@test: ROUTE_BY needs a STRING
--@expected.message: the ROUTE_BY column V must be STRING, not INT
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (ROUTE_BY='v') AS SELECT * FROM s;

--@test: ROUTE_BY needs a column of the result
--@expected.message: ROUTE_BY names DEST, which is not a column of O
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (ROUTE_BY='dest') AS SELECT k, v FROM s;

--@test: a table is not routed
--@expected.message: ROUTE_BY does not apply to a table
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE o WITH (ROUTE_BY='k') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;

--@test: a declaration is not routed
--@expected.message: ROUTE_BY belongs to a query
CREATE STREAM s (dest STRING) WITH (kafka_topic='s', value_format='JSON', ROUTE_BY='dest');

--@test: headers keep their order, repeats and NULL values
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (HEADERS_FROM='tags') AS SELECT k, v,
  CASE WHEN v > 0 THEN ARRAY[STRUCT(key := 'x', value := TO_BYTES(dest, 'utf8')),
                             STRUCT(key := 'x', value := CAST(NULL AS BYTES))] END AS tags FROM s;
CREATE STREAM shown (k STRING KEY, v INT, h ARRAY<STRUCT<key STRING, value BYTES>> HEADERS) WITH (kafka_topic='O', value_format='JSON');
--@restart
INSERT INTO s VALUES ('a', 1, 'one'), ('b', 0, 'two');
ASSERT QUERY (SELECT k, ARRAY_LENGTH(h), h[1]->key, FROM_BYTES(h[1]->value, 'utf8'), h[2]->value IS NULL FROM shown)
  VALUES ('a', 2, 'x', 'one', TRUE), ('b', 0, NULL, NULL, TRUE);

--@test: a table's rows have headers, and its tombstones none
CREATE TABLE stock (id INT PRIMARY KEY, n INT) WITH (kafka_topic='stock', value_format='JSON');
CREATE TABLE o WITH (HEADERS_FROM='tags') AS
  SELECT id, ARRAY[STRUCT(key := CAST(n AS STRING), value := CAST(NULL AS BYTES))] AS tags FROM stock;
CREATE STREAM shown (id INT KEY, n INT, h ARRAY<STRUCT<key STRING, value BYTES>> HEADERS) WITH (kafka_topic='O', value_format='JSON');
INSERT INTO stock VALUES (1, 7);
DELETE FROM stock WHERE id = 1;
ASSERT QUERY (SELECT h[1]->key FROM shown WHERE ARRAY_LENGTH(h) > 0) VALUES ('7');
ASSERT VALUES o (id) VALUES (1);
ASSERT NULL VALUES o (id) KEY (1);

--@test: a header needs a key
--@expected.message: header 1 in TAGS has no key
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (HEADERS_FROM='tags') AS SELECT k, ARRAY[STRUCT(key := dest, value := TO_BYTES(k, 'utf8'))] AS tags FROM s;
INSERT INTO s VALUES ('a', 1, NULL);

--@test: HEADERS_FROM needs the type of headers
--@expected.message: the HEADERS_FROM column DEST must be ARRAY<STRUCT<
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (HEADERS_FROM='dest') AS SELECT * FROM s;

--@test: append adds to a topic, and every mode creates a missing one
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM old (k STRING KEY, v INT) WITH (kafka_topic='old', value_format='JSON');
INSERT INTO old VALUES ('z', 0);
CREATE STREAM a WITH (kafka_topic='old', OUTPUT_MODE='append') AS SELECT k, v FROM s;
CREATE STREAM b WITH (OUTPUT_MODE='error_if_exists') AS SELECT k, v FROM s;
CREATE STREAM c WITH (OUTPUT_MODE='IGNORE_IF_EXISTS') AS SELECT k, v FROM s;
--@restart
INSERT INTO s VALUES ('a', 1, NULL);
ASSERT QUERY (SELECT k FROM old) VALUES ('z'), ('a');
ASSERT VALUES b (k) VALUES ('a');
ASSERT VALUES c (k) VALUES ('a');

--@test: error_if_exists
--@expected.message: the topic 'O' exists, and OUTPUT_MODE is 'error_if_exists'
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TOPIC 'O';
CREATE STREAM o WITH (OUTPUT_MODE='error_if_exists') AS SELECT * FROM s;

--@test: ignore_if_exists does nothing, so a script can be run again
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM old (k STRING KEY, v INT) WITH (kafka_topic='old', value_format='JSON');
CREATE STREAM a WITH (kafka_topic='old', OUTPUT_MODE='ignore_if_exists') AS SELECT k, v FROM s;
CREATE STREAM a WITH (OUTPUT_MODE='ignore_if_exists') AS SELECT k, v FROM s;
CREATE STREAM a WITH (OUTPUT_MODE='ignore_if_exists') AS SELECT k, v FROM s;
INSERT INTO old VALUES ('z', 0);
INSERT INTO s VALUES ('a', 1, NULL);
ASSERT QUERY (SELECT k FROM old) VALUES ('z');
ASSERT QUERY (SELECT k FROM a) VALUES ('a');

--@test: overwrite is refused
--@expected.message: OUTPUT_MODE='overwrite' does not apply to a topic
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (OUTPUT_MODE='overwrite') AS SELECT * FROM s;

--@test: overwrite_dynamic is refused
--@expected.message: OUTPUT_MODE='overwrite_dynamic' does not apply to a topic
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (OUTPUT_MODE='overwrite_dynamic') AS SELECT * FROM s;

--@test: update is refused
--@expected.message: OUTPUT_MODE='update' does not apply to a topic
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (OUTPUT_MODE='update') AS SELECT * FROM s;

--@test: complete is refused
--@expected.message: OUTPUT_MODE='complete' does not apply to a topic
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (OUTPUT_MODE='complete') AS SELECT * FROM s;

--@test: an unknown mode is refused
--@expected.message: OUTPUT_MODE must be 'append', 'error_if_exists' or 'ignore_if_exists'
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o WITH (OUTPUT_MODE='merge') AS SELECT * FROM s;

--@test: a declaration has no mode
--@expected.message: OUTPUT_MODE belongs to a query
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', OUTPUT_MODE='append');

--@test: INSERT INTO always appends
--@expected.message: OUTPUT_MODE cannot be set here
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM o (k STRING KEY, v INT) WITH (kafka_topic='o', value_format='JSON');
INSERT INTO o WITH (OUTPUT_MODE='error_if_exists') SELECT k, v FROM s;

--@test: a description survives a restart and ALTER, and can be replaced
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', DESCRIPTION='It''s first');
CREATE OR REPLACE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', DESCRIPTION='It''s second');
ALTER STREAM s ADD COLUMN w INT;
--@restart
ASSERT STREAM s (v INT, w INT) WITH (kafka_topic='s', value_format='JSON', DESCRIPTION='It''s second');

--@test: CLEANUP_POLICY may repeat what a topic has
CREATE TOPIC 's' WITH ('cleanup.policy'='delete,compact');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', CLEANUP_POLICY='compact,delete');
ASSERT TOPIC 's';

--@test: CLEANUP_POLICY is given to a new topic, and cannot contradict an old one
--@expected.message: exists with CLEANUP_POLICY='compact', not 'delete'
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', CLEANUP_POLICY='compact');
CREATE STREAM t (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', CLEANUP_POLICY='delete');

--@test: a topic with no keys cannot be compacted
--@expected.message: compaction needs a key
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', CLEANUP_POLICY='compact');

--@test: rows go on by the policy once their branch is dropped
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TOPIC 'high';
CREATE STREAM rest WITH (ROUTE_BY='dest', ON_PRODUCTION_ERROR='skip') AS SELECT * FROM s;
INSERT INTO s VALUES ('a', 1, 'high');
DROP TOPIC 'high';
INSERT INTO s VALUES ('b', 2, 'high'), ('c', 3, NULL);
ASSERT QUERY (SELECT k FROM rest) VALUES ('c');

--@test: EXPLAIN refuses what CREATE would
--@expected.message: OUTPUT_MODE='update' does not apply to a topic
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
EXPLAIN CREATE STREAM o WITH (OUTPUT_MODE='update') AS SELECT * FROM s;

--@test: a query cannot route to a topic that its source's pattern matches
--@expected.message: the query reads it
CREATE STREAM one (k STRING KEY, dest STRING) WITH (kafka_topic='in_1', value_format='JSON');
CREATE TOPIC 'in_2';
CREATE STREAM s (k STRING KEY, dest STRING) WITH (kafka_topic_pattern='in_.*', value_format='JSON');
CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM s;
INSERT INTO one VALUES ('a', 'in_2');

--@test: the windows that a batch closes at its end are routed
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM busy (k STRING KEY, n BIGINT)
  WITH (kafka_topic='busy', value_format='JSON', window_type='TUMBLING', window_size='1 HOUR');
INSERT INTO s (rowtime, k, v) VALUES (1, 'a', 0), (2, 'a', 0), (3, 'b', 0);
CREATE STREAM rest WITH (ROUTE_BY='branch', END_OFFSET='latest') AS
  WITH counts AS (SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k EMIT FINAL)
  SELECT k, n, CASE WHEN n > 1 THEN 'busy' END AS branch FROM CHANGES(counts);
ASSERT VALUES busy (k, n) VALUES ('a', 2);
ASSERT VALUES rest (k, n) VALUES ('b', 1);
