--@test: a paused query answers pulls, stays paused over a restart, and then catches up
CREATE STREAM rides (bike STRING KEY, km INT)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;
CREATE STREAM copy AS SELECT * FROM rides;
INSERT INTO rides VALUES ('a', 1);
PAUSE CTAS_TOTALS_1;
INSERT INTO rides VALUES ('a', 2);
ASSERT QUERY (SELECT * FROM totals) VALUES ('a', 1);
--@restart
ASSERT QUERY (SELECT * FROM totals) VALUES ('a', 1);
ASSERT QUERY (SELECT * FROM copy) VALUES ('a', 1), ('a', 2);
RESUME ALL;
ASSERT QUERY (SELECT * FROM totals) VALUES ('a', 3);

--@test: FLUSH names a paused query
--@expected.message: query CSAS_COPY_1 is paused
CREATE STREAM rides (bike STRING KEY, km INT)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE STREAM copy AS SELECT * FROM rides;
PAUSE ALL;
FLUSH;

--@test: a SOURCE table holds its whole topic, and outlasts TERMINATE ALL
CREATE TABLE docks (id INT PRIMARY KEY, free INT)
  WITH (kafka_topic='docks', value_format='JSON');
INSERT INTO docks VALUES (1, 5), (2, 6);
SET 'auto.offset.reset' = 'latest';
CREATE SOURCE TABLE seen (id INT PRIMARY KEY, free INT)
  WITH (kafka_topic='docks', value_format='JSON');
TERMINATE ALL;
--@restart
INSERT INTO docks VALUES (1, 4);
ASSERT QUERY (SELECT * FROM seen) VALUES (1, 4), (2, 6);
EXPLAIN CST_SEEN_1;
DROP TABLE seen;

--@test: a SOURCE table's query ends only with the table
--@expected.message: DROP the table
CREATE SOURCE TABLE docks (id INT PRIMARY KEY, free INT)
  WITH (kafka_topic='docks', value_format='JSON');
TERMINATE CST_DOCKS_0;

--@test: a SOURCE stream is still read-only after a restart
--@expected.message: read-only stream RIDES
CREATE SOURCE STREAM rides (km INT)
  WITH (kafka_topic='rides', value_format='JSON');
--@restart
INSERT INTO rides VALUES (1);

--@test: the topic of a SOURCE is never deleted
--@expected.message: cannot delete the topic
CREATE SOURCE STREAM rides (km INT)
  WITH (kafka_topic='rides', value_format='JSON');
DROP STREAM rides DELETE TOPIC;

--@test: custom types stand in columns, types and casts, and nothing needs them afterwards
CREATE TYPE money AS DECIMAL(6, 2);
CREATE TYPE fare AS STRUCT<price money, `note` STRING>;
CREATE TYPE IF NOT EXISTS money AS STRING;
--@restart
CREATE STREAM fares (km INT, fares ARRAY<fare>)
  WITH (kafka_topic='fares', value_format='JSON');
CREATE STREAM prices AS SELECT CAST(km AS money) + fares[1]->price AS total FROM fares;
DROP TYPE money;
DROP TYPE fare;
DROP TYPE IF EXISTS fare;
--@restart
ASSERT STREAM fares (km INT, fares ARRAY<STRUCT<price DECIMAL(6, 2), `note` STRING>>);
INSERT INTO fares VALUES (2, ARRAY[STRUCT(price := 1.25, `note` := 'x')]);
ASSERT VALUES prices VALUES (3.25);

--@test: a dropped type is unknown
--@expected.message: unknown type MONEY
CREATE TYPE money AS INT;
DROP TYPE money;
--@restart
CREATE TYPE prices AS ARRAY<money>;

--@test: a type is defined once
--@expected.message: a type named MONEY already exists
CREATE TYPE money AS INT;
CREATE TYPE `money` AS INT;

--@test: a misspelt type gets a suggestion
--@expected.message: Did you mean MONEY?
CREATE TYPE money AS INT;
CREATE TYPE prices AS ARRAY<monye>;

--@test: variables stand for names, literals and parts of strings
DEFINE city = 'oslo';
DEFINE least = '-5';
DEFINE note = 'it''s ${City}; -- ${unknown} $${city}';
CREATE STREAM ${city}_rides (km INT) WITH (kafka_topic='${city}', value_format='JSON');
CREATE STREAM notes AS SELECT 1-${least} + km AS `${city}`, '${note}' AS note -- ${unknown}
  FROM oslo_rides;
UNDEFINE city;
--@restart
INSERT INTO oslo_rides VALUES (${least});
ASSERT STREAM oslo_rides WITH (kafka_topic='oslo');
ASSERT VALUES notes (`oslo`, note) VALUES (1, 'it''s oslo; -- $' || '{unknown} $' || '{city}');

--@test: a variable cannot change the shape of a statement
--@expected.message: is not one name or literal
CREATE STREAM rides (bike STRING KEY, km INT)
  WITH (kafka_topic='rides', value_format='JSON');
DEFINE km = '1 OR TRUE';
CREATE STREAM far AS SELECT * FROM rides WHERE km > ${km};

--@test: an undefined variable is refused outside a string
--@expected.message: the variable name is not defined
DEFINE name = 'rides';
UNDEFINE NAME;
DESCRIBE ${name};

--@test: OR REPLACE takes a free name, or a definition that changes nothing
CREATE OR REPLACE STREAM rides (km INT)
  WITH (kafka_topic='rides', value_format='JSON');
CREATE OR REPLACE STREAM copy AS SELECT * FROM rides;
CREATE OR REPLACE STREAM rides (km INTEGER)
  WITH (kafka_topic='rides', value_format='JSON');
INSERT INTO rides VALUES (1);
ASSERT VALUES copy VALUES (1);

--@test: the words of these statements are still names
CREATE STREAM source (type STRING, pause INT)
  WITH (kafka_topic='source', value_format='JSON');
CREATE STREAM types AS SELECT type replace, pause AS define FROM source resume;
INSERT INTO source VALUES ('a', 1);
ASSERT VALUES types (replace, define) VALUES ('a', 1);

--@test: rows with no ROWTIME take the wall clock, which a script can move on
CREATE STREAM ticks (k INT KEY, n INT) WITH (kafka_topic='ticks', value_format='JSON');
CREATE TABLE spans AS SELECT k, (MAX(ROWTIME) - MIN(ROWTIME)) / 3600000 AS hours FROM ticks
  GROUP BY k;
INSERT INTO ticks VALUES (1, 1);
--@advance 2 HOURS
--@restart
--@advance 90 MINUTES
INSERT INTO ticks VALUES (1, 2);
ASSERT QUERY (SELECT hours FROM spans) VALUES (3);
