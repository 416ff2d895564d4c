-- STATE_STORE='memory'.

--@test: an aggregate in memory is rebuilt from its changelog
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t WITH (state_store='memory') AS SELECT k, SUM(v) AS total FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 1), ('b', 2);
--@restart
INSERT INTO s VALUES ('a', 10);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 11), ('b', 2);

--@test: windows in memory close and expire
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t WITH (state_store='memory') AS SELECT k, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k, v) VALUES (100, 'a', 1), (200, 'a', 1);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (1100, 'a', 1), (5000, 'a', 1);
ASSERT VALUES t (k, windowstart, n) VALUES ('a', 0, 2);
ASSERT VALUES t (k, windowstart, n) VALUES ('a', 1000, 1);
--@restart
ASSERT QUERY (SELECT windowstart FROM t) VALUES (5000);

--@test: an upgrade moves state into memory and back
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE t AS SELECT k, SUM(v) AS total FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 1);
CREATE OR REPLACE TABLE t WITH (state_store='memory') AS SELECT k, SUM(v) AS total FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 10);
CREATE OR REPLACE TABLE t WITH (state_store='disk') AS SELECT k, SUM(v) AS total FROM s GROUP BY k;
INSERT INTO s VALUES ('a', 100);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 111);

--@test: a global table and a SOURCE table may be in memory
CREATE GLOBAL TABLE g (k INT PRIMARY KEY, v INT) WITH (kafka_topic='g', format='JSON', state_store='memory');
CREATE SOURCE TABLE r (k INT PRIMARY KEY, v INT) WITH (kafka_topic='g', format='JSON', state_store='MEMORY');
CREATE STREAM s (id INT KEY, ref INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM j AS SELECT id, v FROM s JOIN g ON ref = k;
INSERT INTO g VALUES (1, 10);
--@restart
INSERT INTO s VALUES (7, 1);
ASSERT VALUES j (id, v) VALUES (7, 10);
ASSERT QUERY (SELECT * FROM r) VALUES (1, 10);

--@test: there are two kinds of store
--@expected.message: STATE_STORE must be 'disk' or 'memory'
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', format='JSON', state_store='rocksdb');
