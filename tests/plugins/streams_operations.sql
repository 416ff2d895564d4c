-- The rows of "From Kafka Streams" in docs/compatibility.md that need a plug-in.

--@test: Aggregator, Merger
CREATE STREAM s (k INT KEY, price BIGINT, items INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, WEIGHTED_AVG(price, items) AS mean FROM s WINDOW SESSION (5 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, price, items) VALUES (1000, 1, 10, 1), (9000, 1, 40, 2), (5000, 1, 10, 1);
ASSERT QUERY (SELECT windowstart, windowend, mean FROM t) VALUES (1000, 9000, 25);

--@test: process, processValues, addProcessor, forward, withTimestamp, addStateStore, KeyValueStore, STREAM_TIME
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM tidy AS SELECT k, reading FROM REORDER(s, v, 5000);
INSERT INTO s (rowtime, k, v) VALUES (2000, 'a', 'second'), (1000, 'a', 'first');
--@restart
INSERT INTO s (rowtime, k, v) VALUES (9000, 'a', 'third');
ASSERT VALUES tidy (rowtime, reading) VALUES (1000, 'first');
ASSERT VALUES tidy (rowtime, reading) VALUES (2000, 'second');

--@test: schedule, WALL_CLOCK_TIME
CREATE STREAM s (k STRING KEY, v STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM gone AS SELECT k, heard FROM SILENCE(s, 60000);
INSERT INTO s VALUES ('a', 'x'), ('a', 'y');
--@advance 2 MINUTES
ASSERT VALUES gone (k, heard) VALUES ('a', 2);
