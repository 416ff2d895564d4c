-- ALTER TOPIC and DROP TOPIC. tests/system/test_topics.py has what needs several partitions.

--@test: partitions can be added under queries that keep no state by them
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM copy AS SELECT * FROM s;
CREATE TABLE by_value AS SELECT v, COUNT(*) AS n FROM s GROUP BY v;
INSERT INTO s VALUES ('a', 1, NULL);
ALTER TOPIC 's' SET (PARTITIONS=5, 'retention.ms'='1000000');
--@restart
ASSERT TOPIC 's' WITH (PARTITIONS=5);
INSERT INTO s VALUES ('b', 1, NULL);
ASSERT QUERY (SELECT * FROM by_value) VALUES (1, 2);

--@test: a later query goes by the new count, also after a restart and an upgrade
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
ALTER TOPIC 's' SET (PARTITIONS=5);
CREATE TABLE c AS SELECT v, COUNT(*) AS n FROM s GROUP BY v;
ASSERT TOPIC 'C' WITH (PARTITIONS=5);
INSERT INTO s VALUES ('a', 1, NULL);
--@restart
CREATE OR REPLACE TABLE c AS SELECT v, COUNT(*) AS n FROM s WHERE v > 0 GROUP BY v;
INSERT INTO s VALUES ('b', 1, NULL);
ASSERT QUERY (SELECT * FROM c) VALUES (1, 2);

--@test: fewer partitions are refused
--@expected.message: has 2 partitions, and cannot have fewer
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
ALTER TOPIC 's' SET (PARTITIONS=1);

--@test: the same count changes nothing, whatever relies on it
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
ALTER TOPIC 's' SET (PARTITIONS=2, 'retention.bytes'=1000000);
ASSERT TOPIC 's' WITH (PARTITIONS=2);

--@test: an aggregate on the key relies on the partitions
--@expected.message: moves keys, and query CTAS_C_
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
ALTER TOPIC 's' SET (PARTITIONS=3);

--@test: so does a paused one
--@expected.message: moves keys, and query CTAS_C_
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
PAUSE ALL;
ALTER TOPIC 's' SET (PARTITIONS=3);

--@test: a terminated one does not
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
TERMINATE ALL;
ALTER TOPIC 's' SET (PARTITIONS=3);
ASSERT TOPIC 's' WITH (PARTITIONS=3);

--@test: the stream of a join relies on them
--@expected.message: moves keys, and query CSAS_J_
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE t (k STRING PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON', partitions=2);
CREATE STREAM j AS SELECT s.k, w FROM s JOIN t ON s.k = t.k;
ALTER TOPIC 's' SET (PARTITIONS=3);

--@test: the topic that a table is written to keeps its partitions
--@expected.message: moves keys, and query CTAS_C_
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
ALTER TOPIC 'C' SET (PARTITIONS=3);

--@test: replicas cannot change
--@expected.message: cannot change REPLICAS
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
ALTER TOPIC 's' SET (REPLICAS=3);

--@test: a bad setting is refused
--@expected.message: retention.ms must be a whole number
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
ALTER TOPIC 's' SET ('retention.ms'='soon');

--@test: a missing topic cannot be altered
--@expected.message: the topic 'nowhere' does not exist
ALTER TOPIC 'nowhere' SET (PARTITIONS=3);

--@test: the command topic cannot be altered
--@expected.message: reserved for internal use
ALTER TOPIC '_weir-default__command_topic' SET ('retention.ms'='1');

--@test: nor dropped
--@expected.message: reserved for internal use
DROP TOPIC IF EXISTS '_weir-default__command_topic' CASCADE;

--@test: an unused topic is dropped
CREATE TOPIC 'spare';
DROP TOPIC 'spare';
DROP TOPIC IF EXISTS 'spare';
ASSERT NOT EXISTS TOPIC 'spare';

--@test: a missing topic cannot be dropped
--@expected.message: the topic 'nowhere' does not exist
DROP TOPIC 'nowhere';

--@test: a topic in use is not dropped
--@expected.message: because the stream S uses it
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
DROP TOPIC 's';

--@test: a query's dead-letter topic is not dropped
--@expected.message: puts its dead letters there
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE TOPIC 'bad';
CREATE STREAM o WITH (DEAD_LETTER_TOPIC='bad') AS SELECT * FROM s;
DROP TOPIC 'bad' CASCADE;

--@test: CASCADE removes what follows from the topic, and keeps the rest
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM twin (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM other (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='other', value_format='JSON');
CREATE STREAM copy AS SELECT * FROM s;
CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM copy GROUP BY k;
INSERT INTO other SELECT * FROM copy;
CREATE STREAM bystander AS SELECT * FROM other;
DROP TOPIC 's' CASCADE;
--@restart
ASSERT NOT EXISTS TOPIC 's';
ASSERT TOPIC 'COPY';
-- The names are free again.
CREATE STREAM s AS SELECT * FROM other;
CREATE STREAM twin AS SELECT * FROM other;
CREATE STREAM copy WITH (kafka_topic='copy2') AS SELECT * FROM other;
CREATE STREAM c WITH (kafka_topic='c2') AS SELECT * FROM other;
INSERT INTO other VALUES ('a', 1, NULL);
ASSERT VALUES bystander (k, v) VALUES ('a', 1);

--@test: CASCADE takes a sink's own query, a SOURCE table's and a paused one, and leaves what fed them
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM copy AS SELECT * FROM s;
CREATE SOURCE TABLE latest (k STRING PRIMARY KEY, v INT) WITH (kafka_topic='COPY', value_format='JSON');
INSERT INTO s WITH (QUERY_ID='back') SELECT * FROM copy WHERE v < 0;
PAUSE back;
DROP TOPIC 'COPY' CASCADE;
--@restart
INSERT INTO s VALUES ('a', 1);
FLUSH;
ASSERT NOT EXISTS TOPIC 'COPY';
CREATE TABLE latest AS SELECT k, SUM(v) AS v FROM s GROUP BY k;
INSERT INTO s VALUES ('b', 2);
ASSERT QUERY (SELECT v FROM latest WHERE k = 'b') VALUES (2);

--@test: CASCADE ends a loop of queries
CREATE STREAM s (k STRING KEY, v INT, dest STRING) WITH (kafka_topic='s', value_format='JSON', partitions=2);
CREATE STREAM back AS SELECT k, v - 1 AS v, dest FROM s WHERE v > 0;
INSERT INTO s SELECT * FROM back;
DROP TOPIC 's' CASCADE;
ASSERT NOT EXISTS TOPIC 's';

--@test: a list of topics keeps each from being dropped, and a pattern does not
--@expected.message: because the stream LISTED uses it
CREATE TOPIC 'a';
CREATE TOPIC 'b';
CREATE TOPIC 'c';
CREATE STREAM matched (v INT) WITH (kafka_topic_pattern='[abc]', value_format='JSON');
CREATE STREAM listed (v INT) WITH (kafka_topic='a,b', value_format='JSON');
DROP TOPIC 'c';
DROP TOPIC 'b';
