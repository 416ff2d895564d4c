-- The rows of "From Kafka Streams" in docs/compatibility.md. Each test is named for the operations
-- that it stands for.

--@test: stream, table, globalTable, to, GlobalKTable
CREATE STREAM s (k INT KEY, code STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, v STRING) WITH (kafka_topic='t', value_format='JSON');
CREATE GLOBAL TABLE g (code STRING PRIMARY KEY, name STRING) WITH (kafka_topic='g', value_format='JSON');
INSERT INTO g VALUES ('PT', 'Portugal');
CREATE STREAM named WITH (kafka_topic='out') AS SELECT k, name FROM s LEFT JOIN g ON UCASE(s.code) = g.code;
CREATE STREAM written (k INT KEY, name STRING) WITH (kafka_topic='out', value_format='JSON');
INSERT INTO s VALUES (1, 'pt'), (1, 'xx');
INSERT INTO t VALUES (1, 'old'), (1, 'new');
ASSERT QUERY (SELECT * FROM written) VALUES (1, 'Portugal'), (1, NULL);
ASSERT QUERY (SELECT * FROM t) VALUES (1, 'new');

--@test: Pattern, TimestampExtractor, Serde, TopicNameExtractor
CREATE STREAM a (v INT, at BIGINT) WITH (kafka_topic='in_a', value_format='DELIMITED');
CREATE STREAM big (v INT) WITH (kafka_topic='big', value_format='JSON');
CREATE STREAM s (v INT, at BIGINT) WITH (kafka_topic_pattern='in_.*', value_format='DELIMITED', timestamp='at');
CREATE STREAM small WITH (value_format='JSON', route_by='topic') AS
  SELECT v, CASE WHEN v > 9 THEN 'big' END AS topic FROM s;
INSERT INTO a VALUES (1, 500), (10, 600);
ASSERT QUERY (SELECT rowtime, v FROM small) VALUES (500, 1);
ASSERT QUERY (SELECT rowtime, v FROM big) VALUES (600, 10);

--@test: filter, filterNot, mapValues
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM odd AS SELECT k, v * 10 AS v FROM s WHERE NOT v % 2 = 0;
CREATE TABLE positive AS SELECT k, v FROM t WHERE v > 0;
INSERT INTO s VALUES (1, 2), (1, 3);
INSERT INTO t VALUES (1, 5), (1, -5);
ASSERT QUERY (SELECT * FROM odd) VALUES (1, 30);
ASSERT VALUES positive (k, v) VALUES (1, 5);
ASSERT NULL VALUES positive (k) KEY (1);

--@test: map, selectKey, flatMap, flatMapValues, repartition
CREATE STREAM s (k INT KEY, line STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM lines WITH (partitions=8) AS SELECT line, k + 1 AS next FROM s PARTITION BY line;
CREATE STREAM words AS
  SELECT word, k FROM (SELECT k, EXPLODE(SPLIT(line, ' ')) AS word FROM s) PARTITION BY word;
INSERT INTO s VALUES (1, 'a b');
ASSERT STREAM lines (line STRING KEY, next INT) WITH (kafka_topic='LINES', value_format='JSON');
ASSERT TOPIC 'LINES' WITH (partitions=8);
ASSERT STREAM words (word STRING KEY, k INT) WITH (kafka_topic='WORDS', value_format='JSON');
ASSERT QUERY (SELECT * FROM lines) VALUES ('a b', 2);
ASSERT QUERY (SELECT * FROM words) VALUES ('a', 1), ('b', 1);

--@test: split, branch, merge
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM low AS SELECT * FROM s WHERE v < 10;
CREATE STREAM high AS SELECT * FROM s WHERE v >= 10;
CREATE STREAM merged AS SELECT k, -v AS v FROM low UNION ALL SELECT k, v FROM high;
INSERT INTO s VALUES (1, 2), (2, 30);
ASSERT QUERY (SELECT * FROM merged) VALUES (1, -2), (2, 30);

--@test: toTable, toStream
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE latest AS SELECT k, LATEST_BY_OFFSET(v, false) AS v FROM s GROUP BY k;
CREATE TABLE declared (k INT PRIMARY KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM updates AS SELECT * FROM CHANGES(declared);
INSERT INTO s VALUES (1, 2), (1, 3);
DELETE FROM declared WHERE k = 1;
ASSERT QUERY (SELECT * FROM latest) VALUES (1, 3);
ASSERT QUERY (SELECT * FROM updates) VALUES (1, 2), (1, 3), (1, NULL);

--@test: peek, foreach, print
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES (1, 2);
ASSERT QUERY (SELECT k, v FROM s) VALUES (1, 2);

--@test: groupBy, groupByKey, count, reduce, aggregate
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE by_key AS SELECT k, COUNT(*) AS n, SUM(v) AS total, MAX(v) AS most FROM s GROUP BY k;
CREATE TABLE by_count AS SELECT n, COUNT(*) AS owners FROM by_key GROUP BY n;
INSERT INTO s VALUES (1, 2), (2, 7), (1, 3);
ASSERT QUERY (SELECT * FROM by_key) VALUES (1, 2, 5, 3), (2, 1, 7, 7);
ASSERT QUERY (SELECT * FROM by_count) VALUES (1, 1), (2, 1);

--@test: cogroup
CREATE STREAM sales (k INT KEY, v INT) WITH (kafka_topic='sales', value_format='JSON');
CREATE STREAM refunds (k INT KEY, v INT) WITH (kafka_topic='refunds', value_format='JSON');
CREATE TABLE net AS SELECT k, SUM(sold) AS sold, SUM(refunded) AS refunded FROM (
  SELECT k, v AS sold, 0 AS refunded FROM sales UNION ALL SELECT k, 0, v FROM refunds) GROUP BY k;
INSERT INTO sales VALUES (1, 10), (1, 5);
INSERT INTO refunds VALUES (1, 4);
ASSERT QUERY (SELECT * FROM net) VALUES (1, 15, 4);

--@test: TimeWindows, SlidingWindows, SessionWindows
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE hops AS SELECT k, COUNT(*) AS n FROM s WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 5 SECONDS) GROUP BY k;
CREATE TABLE slides AS SELECT k, COUNT(*) AS n FROM s WINDOW SLIDING (SIZE 5 SECONDS) GROUP BY k;
CREATE TABLE visits AS SELECT k, COUNT(*) AS n FROM s WINDOW SESSION (5 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (8000, 1, 0), (11000, 1, 0);
ASSERT QUERY (SELECT windowstart, n FROM hops) VALUES (0, 1), (5000, 2), (10000, 1);
ASSERT QUERY (SELECT windowstart, n FROM slides) VALUES (3000, 1), (6000, 2), (8001, 1);
ASSERT QUERY (SELECT windowstart, windowend, n FROM visits) VALUES (8000, 11000, 2);

--@test: untilWindowCloses, onWindowClose
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE finals AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, v) VALUES (1000, 1, 0), (2000, 1, 0), (10000, 1, 0);
ASSERT VALUES finals (k, windowstart, n) VALUES (1, 0, 2);

--@test: join, leftJoin, outerJoin, JoinWindows
CREATE STREAM a (k INT KEY, x INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM b (k INT KEY, y INT) WITH (kafka_topic='b', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, other INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE u (k INT PRIMARY KEY, z INT) WITH (kafka_topic='u', value_format='JSON');
CREATE STREAM pairs AS SELECT rowkey, x, y FROM a FULL JOIN b WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON a.k = b.k;
CREATE STREAM looked_up AS SELECT a.k, other FROM a LEFT JOIN t ON a.k = t.k;
CREATE TABLE by_key AS SELECT rowkey, other, z FROM t FULL JOIN u ON t.k = u.k;
CREATE TABLE by_foreign_key AS SELECT t.k, z FROM t JOIN u ON t.other = u.k;
INSERT INTO t (rowtime, k, other) VALUES (1, 1, 2);
INSERT INTO u (rowtime, k, z) VALUES (2, 2, 9);
INSERT INTO b (rowtime, k, y) VALUES (1000, 1, 5), (1000, 3, 6);
INSERT INTO a (rowtime, k, x) VALUES (1500, 1, 4), (9000, 7, 0);
ASSERT QUERY (SELECT * FROM pairs) VALUES (1, 4, 5), (3, NULL, 6);
ASSERT QUERY (SELECT * FROM looked_up) VALUES (1, 2), (7, NULL);
ASSERT QUERY (SELECT * FROM by_key) VALUES (1, 2, NULL), (2, NULL, 9);
ASSERT QUERY (SELECT * FROM by_foreign_key) VALUES (1, 9);

--@test: Materialized, inMemoryKeyValueStore, KafkaStreams.store
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t WITH (state_store='memory') AS SELECT k, SUM(v) AS total FROM s GROUP BY k;
INSERT INTO s VALUES (1, 10), (2, 20), (3, 30);
--@restart
ASSERT QUERY (SELECT total FROM t WHERE k = 1) VALUES (10);
ASSERT QUERY (SELECT total FROM t WHERE k BETWEEN 2 AND 3) VALUES (20), (30);

--@test: recordMetadata, headers, withHeaders
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM tagged WITH (headers_from='tags') AS
  SELECT k, ARRAY[STRUCT(key := 'from', value := TO_BYTES(ROWTOPIC, 'utf8'))] AS tags FROM s;
CREATE STREAM seen (k INT KEY, v INT, origin BYTES HEADER('from')) WITH (kafka_topic='TAGGED', value_format='JSON');
INSERT INTO s VALUES (1, 0), (2, 0);
ASSERT QUERY (SELECT rowpartition, rowoffset, FROM_BYTES(origin, 'utf8') FROM seen) VALUES (0, 0, 's'), (0, 1, 's');

--@test: DeserializationExceptionHandler, ProcessingExceptionHandler, ProductionExceptionHandler
CREATE STREAM raw (v STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM shares WITH (on_deserialization_error='skip', on_processing_error='skip', on_production_error='skip',
  route_by='topic') AS SELECT 12 / v AS share, CASE WHEN v = 6 THEN 'missing' END AS topic FROM s;
INSERT INTO raw VALUES ('many');
INSERT INTO s VALUES (0), (6), (4);
ASSERT QUERY (SELECT share FROM shares) VALUES (3);

--@test: pause, resume, Topology.describe, processing.guarantee
SET 'processing.guarantee' = 'exactly_once_v2';
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM copy AS SELECT * FROM s;
EXPLAIN CSAS_COPY_1;
PAUSE CSAS_COPY_1;
INSERT INTO s VALUES (1);
RESUME CSAS_COPY_1;
ASSERT QUERY (SELECT * FROM copy) VALUES (1);

--@test: a source cannot name another cluster
--@expected.message: bootstrap.servers
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.bootstrap.servers'='127.0.0.1:1');

--@test: a table with no window has no final result to wait for
--@expected.message: EMIT FINAL
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t AS SELECT k, COUNT(*) AS n FROM s GROUP BY k EMIT FINAL;

--@test: a join of a stream and a table has no grace period
--@expected.message: WITHIN
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM j AS SELECT * FROM s JOIN t WITHIN 1 SECOND GRACE PERIOD 1 SECOND ON s.k = t.k;

--@test: a value in a format of its own can be read as bytes
CREATE STREAM text (v STRING) WITH (kafka_topic='s', value_format='KAFKA');
CREATE STREAM s (v BYTES) WITH (kafka_topic='s', value_format='KAFKA');
INSERT INTO text VALUES ('AB');
ASSERT QUERY (SELECT FROM_BYTES(v, 'hex') FROM s) VALUES ('4142');
