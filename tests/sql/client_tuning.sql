--@test: the query's own setting settles a conflict between its sources, across a restart
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.fetch.min.bytes'=100);
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON',
  'kafka.fetch.min.bytes'='200', 'kafka.check.crcs'=true);
CREATE STREAM o WITH ('kafka.fetch.min.bytes'='1', 'kafka.compression.type'='LZ4') AS
  SELECT s.k, v, w FROM s JOIN t ON s.k = t.k;
INSERT INTO t VALUES (1, 2);
--@restart
INSERT INTO s VALUES (1, 1);
ASSERT VALUES o (s_k, v, w) VALUES (1, 1, 2);

--@test: sources that disagree are refused, even after a restart and under another name
--@expected.message: S and T set 'kafka.fetch.wait.max.ms' differently
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.fetch.wait.max.ms'='1');
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON', 'kafka.fetch.max.wait.ms'='2');
--@restart
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.k = t.k;

--@test: a query's consumer settings do not pass to the readers of its sink
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.fetch.min.bytes'='1');
CREATE TABLE t WITH ('kafka.fetch.min.bytes'='2') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;
CREATE STREAM l (k INT KEY, v INT) WITH (kafka_topic='l', value_format='JSON', 'kafka.fetch.min.bytes'='3');
CREATE STREAM o AS SELECT l.k, n FROM l JOIN t ON l.k = t.k;
INSERT INTO s VALUES (1, 1);
INSERT INTO l VALUES (1, 1);
ASSERT VALUES o (l_k, n) VALUES (1, 1);

--@test: an address is not a tuning setting
--@expected.message: a statement cannot set 'kafka.bootstrap.servers'; it can tune only fetch.min.bytes,
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.bootstrap.servers'='127.0.0.1:1');

--@test: nor is a setting that the guarantees rest on
--@expected.message: a statement cannot set 'kafka.acks'
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH ('kafka.acks'='0') AS SELECT * FROM s;

--@test: a misspelt setting gets a suggestion
--@expected.message: Did you mean linger.ms?
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.lingr.ms'='5');

--@test: a number has limits
--@expected.message: 'kafka.linger.ms' must be an integer from 0 to 1000
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.linger.ms'='60000');

--@test: a codec is one of a few
--@expected.message: 'kafka.compression.type' must be 'none', 'gzip', 'snappy', 'lz4' or 'zstd'
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', 'kafka.compression.type'='zip');

--@test: a setting is given once, under either name
--@expected.message: the property 'kafka.compression.type' is given twice
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON',
  'kafka.compression.type'='lz4', 'kafka.compression.codec'='gzip');
