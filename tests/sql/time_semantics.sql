--@test: processing time is the wall clock as a record is read, and ingestion time as it was appended
SET 'auto.offset.reset' = 'earliest';
CREATE STREAM appended (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', time_semantics='ingestion');
CREATE STREAM processed (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', time_semantics='PROCESSING');
INSERT INTO appended (rowtime, k) VALUES (1000, 'a');
--@advance 2 DAYS
--@restart
ASSERT QUERY (SELECT (UNIX_TIMESTAMP() - rowtime) / 3600000 FROM appended) VALUES (48);
ASSERT QUERY (SELECT (UNIX_TIMESTAMP() - rowtime) / 3600000 FROM processed) VALUES (0);

--@test: a query may read its sources in another time, also after a restart
CREATE STREAM s (k STRING KEY, at_ms BIGINT) WITH (kafka_topic='s', value_format='JSON', timestamp='at_ms');
CREATE TABLE o WITH (time_semantics='processing') AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SESSION (1 HOUR, RETENTION 1 DAY) GROUP BY k EMIT FINAL;
INSERT INTO s (k, at_ms) VALUES ('a', 1000);
--@restart
INSERT INTO s (k, at_ms) VALUES ('a', 999999999);
--@advance 2 HOURS
INSERT INTO s (k, at_ms) VALUES ('b', 0);
ASSERT VALUES o (k, n) VALUES ('a', 2);
ASSERT QUERY (SELECT (UNIX_TIMESTAMP() - rowtime) / 3600000 FROM o WHERE k = 'a') VALUES (2);

--@test: event time is the default, and a query may go back to it
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON', time_semantics='processing');
CREATE STREAM o WITH (time_semantics='event') AS SELECT * FROM s;
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
ASSERT VALUES o (k, rowtime) VALUES ('a', 1000);

--@test: ingestion time needs a topic that the log stamps
--@expected.message: ALTER TOPIC 's' SET ('message.timestamp.type'='LogAppendTime')
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (time_semantics='ingestion') AS SELECT * FROM s;

--@test: and the topic can be made one
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
ALTER TOPIC 's' SET ('message.timestamp.type'='LogAppendTime', 'cleanup.policy'='compact');
CREATE STREAM o WITH (time_semantics='ingestion') AS SELECT * FROM s;
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
ASSERT QUERY (SELECT (UNIX_TIMESTAMP() - rowtime) / 3600000 FROM o) VALUES (0);

--@test: but not go back while a source needs it
--@expected.message: S reads it with TIME_SEMANTICS='ingestion'
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='times', value_format='JSON', time_semantics='ingestion');
ALTER TOPIC 'times' SET ('message.timestamp.type'='CreateTime');

--@test: or a query
--@expected.message: CSAS_O_1 reads it with TIME_SEMANTICS='ingestion'
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
ALTER TOPIC 's' SET ('message.timestamp.type'='LogAppendTime');
CREATE STREAM o WITH (time_semantics='ingestion') AS SELECT * FROM s;
ALTER TOPIC 's' SET ('message.timestamp.type'='CreateTime');

--@test: a TIMESTAMP column is event time
--@expected.message: TIME_SEMANTICS must be 'event'
CREATE STREAM s (at_ms BIGINT) WITH (kafka_topic='s', value_format='JSON', timestamp='at_ms', time_semantics='processing');

--@test: another word is refused
--@expected.message: TIME_SEMANTICS must be 'event', 'ingestion' or 'processing'
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', time_semantics='wall');

--@test: an upgrade cannot change a query's time
--@expected.message: it would read S with other TIME_SEMANTICS
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s;
CREATE OR REPLACE STREAM o WITH (time_semantics='processing') AS SELECT * FROM s;
