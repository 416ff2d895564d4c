--@test: a STRING gives the event time, and a record with a bad one is set aside
CREATE STREAM rides (km INT, at STRING)
  WITH (kafka_topic='rides', value_format='JSON', timestamp='at',
        timestamp_format='yyyy-MM-dd HH:mmXXX');
CREATE STREAM copy AS SELECT km FROM rides;
--@restart
INSERT INTO rides VALUES (1, '1970-01-02 01:00+01:00'), (2, 'noon'), (3, NULL),
  (4, '1969-12-31 23:59Z'), (5, '1970-01-01 00:01Z');
ASSERT VALUES copy (rowtime, km) VALUES (86400000, 1);
ASSERT VALUES copy (rowtime, km) VALUES (60000, 5);

--@test: a sink skips the rows that have no valid time
CREATE STREAM rides (km INT, at STRING)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE STREAM timed WITH (timestamp='at', timestamp_format='yyyy') AS SELECT * FROM rides;
CREATE STREAM raw (km INT) WITH (kafka_topic='TIMED', value_format='JSON');
--@restart
INSERT INTO rides VALUES (1, 'soon'), (2, NULL), (3, '1969'), (4, '1971');
ASSERT VALUES raw (rowtime, km) VALUES (31536000000, 4);

--@test: a query that was asked to fail on a bad time still does after a restart
--@expected.message: offset 0: timestamp column AT is negative
CREATE STREAM rides (at BIGINT)
  WITH (kafka_topic='rides', value_format='JSON', timestamp='at');
SET 'ksql.timestamp.throw.on.invalid' = 'true';
CREATE STREAM copy AS SELECT * FROM rides;
UNSET 'ksql.timestamp.throw.on.invalid';
--@restart
INSERT INTO rides VALUES (-1);

--@test: a STRING time needs a format
--@expected.message: needs a TIMESTAMP_FORMAT
CREATE STREAM rides (at STRING)
  WITH (kafka_topic='rides', value_format='JSON', timestamp='at');

--@test: only a STRING time has a format
--@expected.message: TIMESTAMP_FORMAT is for a STRING
CREATE STREAM rides (at BIGINT)
  WITH (kafka_topic='rides', value_format='JSON', timestamp='at',
        timestamp_format='yyyy-MM-dd HH:mmXXX');

--@test: a format must be a pattern
--@expected.message: TIMESTAMP_FORMAT: 
CREATE STREAM rides (at STRING)
  WITH (kafka_topic='rides', value_format='JSON', timestamp='at', timestamp_format='b');

--@test: header columns follow the values, and are ordinary ones downstream
CREATE STREAM rides (trace BYTES HEADER('it''s'), bike STRING KEY, km INT)
  WITH (kafka_topic='rides', value_format='JSON', wrap_single_value=false);
CREATE STREAM copy AS SELECT * FROM rides;
--@restart
ASSERT STREAM rides (bike STRING KEY, km INT, trace BYTES HEADER('it''s'));
ASSERT STREAM copy (bike STRING KEY, km INT, trace BYTES);
INSERT INTO rides VALUES ('a', 1);
ASSERT VALUES copy VALUES ('a', 1, NULL);

--@test: HEADERS has one type
--@expected.message: must be ARRAY<STRUCT<`KEY` STRING, `VALUE` BYTES>>
CREATE STREAM rides (km INT, h MAP<STRING, BYTES> HEADERS)
  WITH (kafka_topic='rides', value_format='JSON');

--@test: a header has one column
--@expected.message: the header 'a' already has the column X
CREATE STREAM rides (km INT, x BYTES HEADER('a'), y BYTES HEADER('a'))
  WITH (kafka_topic='rides', value_format='JSON');

--@test: a header column takes no value
--@expected.message: the header column X cannot be given a value
CREATE STREAM rides (km INT, x BYTES HEADER('a'))
  WITH (kafka_topic='rides', value_format='JSON');
INSERT INTO rides (km, x) VALUES (1, NULL);

--@test: a key that is made from none takes the default format
CREATE STREAM rides (bike STRING, km INT)
  WITH (kafka_topic='rides', value_format='JSON', key_format='NONE');
SET 'ksql.persistence.default.format.key' = 'JSON';
CREATE STREAM keyed AS SELECT * FROM rides PARTITION BY bike;
CREATE STREAM unkeyed AS SELECT * FROM keyed PARTITION BY NULL;
--@restart
ASSERT STREAM keyed WITH (key_format='JSON');
ASSERT STREAM unkeyed WITH (key_format='NONE');
INSERT INTO rides VALUES ('a', 1);
ASSERT VALUES unkeyed (bike, km) VALUES ('a', 1);

--@test: NONE carries no column
--@expected.message: the NONE format cannot carry a column
CREATE STREAM rides (bike STRING KEY, km INT)
  WITH (kafka_topic='rides', value_format='JSON', key_format='NONE');

--@test: a setting unwraps single values, unless the statement says otherwise
SET 'ksql.persistence.wrap.single.values' = 'false';
CREATE STREAM rides (bike STRING, km INT)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE STREAM bare AS SELECT km FROM rides;
CREATE STREAM wrapped WITH (wrap_single_value=true) AS SELECT km FROM rides;
CREATE STREAM bare_text (text STRING) WITH (kafka_topic='BARE', format='KAFKA');
CREATE STREAM wrapped_text (text STRING) WITH (kafka_topic='WRAPPED', format='KAFKA');
--@restart
INSERT INTO rides VALUES ('a', 7);
ASSERT VALUES bare_text VALUES ('7');
ASSERT VALUES wrapped_text VALUES ('{"KM":7}');

--@test: a retention cannot be set on a topic that exists
--@expected.message: applies only to a new topic, and 's' exists
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', retention_ms=-1);
CREATE STREAM again (v INT) WITH (kafka_topic='s', value_format='JSON', retention_ms=1000);

--@test: a compacted table has no retention
--@expected.message: does not apply to a table without windows
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON', retention_ms=1000);

--@test: a retention is positive or -1
--@expected.message: RETENTION_MS must be a positive integer, or -1
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', retention_ms=-2);
