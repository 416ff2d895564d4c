--@test: several queries write one stream, across a restart
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
CREATE STREAM rides AS SELECT * FROM north;
CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;
INSERT INTO rides SELECT bike, km * 10 AS km FROM south;
INSERT INTO north VALUES ('a', 1);
INSERT INTO south VALUES ('a', 2);
--@restart
INSERT INTO south VALUES ('a', 3);
ASSERT VALUES rides VALUES ('a', 1);
ASSERT VALUES rides VALUES ('a', 20);
ASSERT VALUES rides VALUES ('a', 30);
ASSERT QUERY (SELECT * FROM totals) VALUES ('a', 51);

--@test: a query id that is used again starts afresh
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north WITH (query_id='copy') SELECT * FROM south;
INSERT INTO south VALUES ('a', 1);
TERMINATE copy;
INSERT INTO south VALUES ('b', 2);
--@restart
ASSERT QUERY (SELECT * FROM north) VALUES ('a', 1);
SET 'auto.offset.reset' = 'earliest';
INSERT INTO north WITH (query_id='COPY') SELECT bike, -km AS km FROM south;
ASSERT QUERY (SELECT * FROM north) VALUES ('a', 1), ('a', -1), ('b', -2);

--@test: rows take the formats of the stream, and keep their own timestamps
CREATE STREAM rides (bike STRING, km BIGINT)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE STREAM lines (bike STRING KEY, km BIGINT)
  WITH (kafka_topic='lines', format='DELIMITED', timestamp='km');
CREATE STREAM raw (k STRING KEY, line STRING) WITH (kafka_topic='lines', format='KAFKA');
INSERT INTO lines SELECT bike, km FROM rides PARTITION BY bike;
INSERT INTO rides (rowtime, bike, km) VALUES (5, 'a', 77);
ASSERT VALUES raw (rowtime, k, line) VALUES (5, 'a', '77');

--@test: narrower decimals and whole literals are widened
CREATE STREAM fares (price DECIMAL(3, 1))
  WITH (kafka_topic='fares', value_format='JSON');
CREATE STREAM ledger (price DECIMAL(6, 2), fee DECIMAL(4, 2))
  WITH (kafka_topic='ledger', value_format='JSON');
INSERT INTO ledger SELECT price, 12 AS fee FROM fares;
--@restart
INSERT INTO fares VALUES (1.5);
ASSERT VALUES ledger VALUES (1.50, 12.00);

--@test: a decimal is never narrowed
--@expected.message: has `PRICE` DECIMAL(6, 2) where FARES has `PRICE` DECIMAL(5, 2)
CREATE STREAM fares (price DECIMAL(5, 2))
  WITH (kafka_topic='fares', value_format='JSON');
CREATE STREAM ledger (price DECIMAL(6, 2))
  WITH (kafka_topic='ledger', value_format='JSON');
INSERT INTO fares SELECT * FROM ledger;

--@test: columns must have the names of the stream's
--@expected.message: has `MILES` INTEGER where NORTH has `KM` INTEGER
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north SELECT bike, km AS miles FROM south;

--@test: there can be no column too many
--@expected.message: has `N` INTEGER where NORTH has nothing
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north SELECT bike, km, 1 AS n FROM south;

--@test: an aggregate cannot be inserted
--@expected.message: result is a table
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north SELECT bike, SUM(km) AS km FROM south GROUP BY bike;

--@test: a query cannot feed itself
--@expected.message: which it also reads
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north SELECT * FROM north;

--@test: a running query keeps its id
--@expected.message: a query with the id COPY already exists
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north WITH (query_id='copy') SELECT * FROM south;
INSERT INTO north WITH (query_id='Copy') SELECT * FROM south;

--@test: an id cannot look like one that weir makes up
--@expected.message: cannot start with CSAS_
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north WITH (query_id='csas_x') SELECT * FROM south;

--@test: the stream has settled its other properties
--@expected.message: PARTITIONS cannot be set here
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north WITH (partitions=2) SELECT * FROM south;

--@test: a stream that is inserted into cannot be dropped
--@expected.message: written by query COPY
CREATE STREAM north (bike STRING KEY, km INT)
  WITH (kafka_topic='north', value_format='JSON');
CREATE STREAM south (bike STRING KEY, km INT)
  WITH (kafka_topic='south', value_format='JSON');
INSERT INTO north WITH (query_id='copy') SELECT * FROM south;
--@restart
DROP STREAM north;
