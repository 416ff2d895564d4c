--@test: a quiet stream's window is emitted after the timeout, and is then closed
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 MINUTE, IDLE TIMEOUT 1 HOUR) GROUP BY k EMIT FINAL;
CREATE STREAM emitted AS SELECT * FROM CHANGES(o);
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
--@advance 40 MINUTES
INSERT INTO s (rowtime, k) VALUES (2000, 'a');
--@advance 40 MINUTES
ASSERT QUERY (SELECT COUNT(*) FROM emitted) VALUES (0);
--@advance 21 MINUTES
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 0, 2);
--@restart
INSERT INTO s (rowtime, k) VALUES (3000, 'a'), (60000, 'a');
--@advance 2 HOURS
ASSERT QUERY (SELECT windowstart, n FROM emitted) VALUES (0, 2), (60000, 1);

--@test: behind a repartition, and with the silence starting over at a restart
CREATE STREAM s (id INT KEY, k STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, IDLE TIMEOUT 1 HOUR) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (1500, 'a');
--@advance 40 MINUTES
--@restart
--@advance 40 MINUTES
INSERT INTO s (rowtime, k) VALUES (1600, 'a');
--@restart
--@advance 61 MINUTES
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 0, 2);
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 1000, 2);

--@test: a window stays open until the wall clock has passed it
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SESSION (1 DAY, IDLE TIMEOUT 1 MINUTE) GROUP BY k EMIT FINAL;
INSERT INTO s (k) VALUES ('a');
--@advance 23 HOURS
INSERT INTO s (k) VALUES ('a');
--@advance 25 HOURS
ASSERT VALUES o (k, n) VALUES ('a', 2);

--@test: sliding windows close too, and rows that WHERE drops do not break the silence
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 1 SECOND, IDLE TIMEOUT 1 HOUR) WHERE v > 0 GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, v) VALUES (5000, 'a', 1);
--@advance 40 MINUTES
INSERT INTO s (rowtime, k, v) VALUES (5000, 'a', 0);
--@advance 40 MINUTES
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 4000, 1);

--@test: with EMIT CHANGES the window closes to late rows
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 MINUTE, RETENTION 2 DAYS, IDLE TIMEOUT 1 HOUR) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
--@advance 2 HOURS
INSERT INTO s (rowtime, k) VALUES (2000, 'a');
ASSERT QUERY (SELECT n FROM o) VALUES (1);

--@test: a pause is not silence
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 MINUTE, IDLE TIMEOUT 1 HOUR) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
PAUSE ALL;
INSERT INTO s (rowtime, k) VALUES (2000, 'a');
--@advance 2 HOURS
RESUME ALL;
--@advance 2 HOURS
ASSERT VALUES o (k, n) VALUES ('a', 2);

--@test: an upgrade may add the timeout
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (1000, 'a');
CREATE OR REPLACE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 MINUTE, IDLE TIMEOUT 1 HOUR) GROUP BY k EMIT FINAL;
--@advance 2 HOURS
ASSERT VALUES o (k, n) VALUES ('a', 1);

--@test: the timeout cannot be zero
--@expected.message: the idle timeout must be more than zero
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 MINUTE, IDLE TIMEOUT 0 SECONDS) GROUP BY k EMIT FINAL;
