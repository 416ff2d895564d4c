--@test: columns come from the subjects that another source registered, even after a restart
CREATE STREAM made (id BIGINT KEY, `Total` DECIMAL(6, 2), lines ARRAY<STRUCT<`sku` STRING>>)
  WITH (kafka_topic='orders', format='AVRO');
--@restart
CREATE STREAM found WITH (kafka_topic='orders', format='AVRO');
ASSERT STREAM found (rowkey BIGINT KEY, total DECIMAL(6, 2), lines ARRAY<STRUCT<sku STRING>>)
  WITH (kafka_topic='orders', format='AVRO');
INSERT INTO made VALUES (1, 2.50, ARRAY[STRUCT(`sku` := 'oar')]);
ASSERT QUERY (SELECT rowkey, total, lines[1]->sku FROM found) VALUES (1, 2.50, 'oar');

--@test: a key may be declared and the value inferred, or the other way round
CREATE TABLE made (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='users', format='JSON_SR');
CREATE TABLE by_key (uid INT PRIMARY KEY) WITH (kafka_topic='users', format='JSON_SR');
CREATE TABLE by_value (name STRING) WITH (kafka_topic='users', format='JSON_SR');
INSERT INTO made VALUES (1, 'ana');
ASSERT QUERY (SELECT uid, name FROM by_key WHERE uid = 1) VALUES (1, 'ana');
ASSERT QUERY (SELECT rowkey, name FROM by_value) VALUES (1, 'ana');

--@test: each field of a Protobuf key is a column
CREATE STREAM made (a INT KEY, b STRING KEY, v INT) WITH (kafka_topic='t', format='PROTOBUF');
CREATE STREAM found WITH (kafka_topic='t', format='PROTOBUF');
ASSERT STREAM found (a INT KEY, b STRING KEY, v INT) WITH (kafka_topic='t', format='PROTOBUF');

--@test: several Avro key columns are inferred as one struct
CREATE STREAM made (a INT KEY, b STRING KEY, v INT) WITH (kafka_topic='t', format='AVRO');
CREATE STREAM found WITH (kafka_topic='t', format='AVRO');
INSERT INTO made VALUES (1, 'x', 2);
ASSERT QUERY (SELECT rowkey->a, rowkey->b, v FROM found) VALUES (1, 'x', 2);

--@test: an unwrapped value is inferred as ROWVAL
CREATE STREAM made (n INT) WITH (kafka_topic='t', value_format='AVRO', wrap_single_value=false);
CREATE STREAM found WITH (kafka_topic='t', value_format='AVRO', wrap_single_value=false);
INSERT INTO made VALUES (4);
ASSERT QUERY (SELECT rowval FROM found) VALUES (4);

--@test: a bare schema is no record
--@expected.message: its schema is a bare INTEGER, and not a record
CREATE STREAM made (n INT) WITH (kafka_topic='t', value_format='AVRO', wrap_single_value=false);
CREATE STREAM found WITH (kafka_topic='t', value_format='AVRO');

--@test: a missing subject is named
--@expected.message: the schema registry has no subject 't-key'
CREATE STREAM found (v INT) WITH (kafka_topic='t', format='AVRO');

--@test: a subject of another format is refused
--@expected.message: PROTOBUF
CREATE STREAM made (n INT) WITH (kafka_topic='t', value_format='PROTOBUF');
CREATE STREAM found WITH (kafka_topic='t', value_format='AVRO');

--@test: inferred names must differ in more than case
--@expected.message: the fields n and N differ only in case
CREATE STREAM made (`n` INT, n INT) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM found WITH (kafka_topic='t', value_format='AVRO');

--@test: a schema's id keeps its spelling, and a sink may leave its last fields out
CREATE STREAM made (`name` STRING, `age` INT) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM found WITH (kafka_topic='t', value_format='AVRO', value_schema_id=2000000001);
CREATE STREAM names WITH (value_schema_id=2000000001) AS SELECT `name` FROM found;
CREATE STREAM whole WITH (kafka_topic='NAMES', value_format='AVRO');
ASSERT SCHEMA SUBJECT 'NAMES-value' ID 2000000001;
--@restart
INSERT INTO found VALUES ('ana', 30);
ASSERT QUERY (SELECT name, age FROM whole) VALUES ('ana', NULL);

--@test: a sink must match the schema that it names
--@expected.message: the query has `AGE` INTEGER where the schema has `NAME` STRING
CREATE STREAM made (name STRING, age INT) WITH (kafka_topic='t', value_format='AVRO');
CREATE STREAM ages WITH (value_schema_id=2000000001) AS SELECT age FROM made;

--@test: an id and columns cannot both be given
--@expected.message: VALUE_SCHEMA_ID gives the value columns
CREATE STREAM made (n INT) WITH (kafka_topic='t', value_format='AVRO', value_schema_id=1);

--@test: an unknown id is named
--@expected.message: schema 7
CREATE STREAM made WITH (kafka_topic='t', value_format='AVRO', value_schema_id=7);

--@test: a format with no schemas takes no id
--@expected.message: VALUE_SCHEMA_ID does not apply to the PROTOBUF_NOSR format
CREATE STREAM made WITH (kafka_topic='t', value_format='PROTOBUF_NOSR', value_schema_id=1);

--@test: a full name makes another schema, and equal schemas share an id
CREATE STREAM a (n INT) WITH (kafka_topic='a', value_format='PROTOBUF');
CREATE STREAM b WITH (value_schema_full_name='shop.Order') AS SELECT * FROM a;
CREATE STREAM c AS SELECT * FROM a;
ASSERT SCHEMA SUBJECT 'B-value' ID 2000000002;
ASSERT SCHEMA SUBJECT 'C-value' ID 2000000001;
CREATE STREAM found WITH (kafka_topic='B', value_format='PROTOBUF',
                          value_schema_full_name='shop.Order');
INSERT INTO a VALUES (3);
ASSERT QUERY (SELECT n FROM found) VALUES (3);

--@test: a full name must be a message of the schema
--@expected.message: shop.Refund
CREATE STREAM a (n INT) WITH (kafka_topic='a', value_format='PROTOBUF');
CREATE STREAM found WITH (kafka_topic='a', value_format='PROTOBUF',
                          value_schema_full_name='shop.Refund');

--@test: CREATE OR REPLACE takes up a new field, which is NULL in older records
CREATE STREAM input (a INT, b STRING) WITH (kafka_topic='input', value_format='JSON');
CREATE STREAM made WITH (value_format='AVRO') AS SELECT a FROM input;
CREATE STREAM found WITH (kafka_topic='MADE', value_format='AVRO');
INSERT INTO input VALUES (1, 'old');
CREATE OR REPLACE STREAM made WITH (value_format='AVRO') AS SELECT a, b FROM input;
INSERT INTO input VALUES (2, 'new');
--@restart
ASSERT QUERY (SELECT * FROM found) VALUES (1), (2);
CREATE OR REPLACE STREAM found WITH (kafka_topic='MADE', value_format='AVRO');
ASSERT QUERY (SELECT * FROM found) VALUES (1, NULL), (2, 'new');

--@test: an insert registers a schema for a column that ALTER added
CREATE STREAM s (a INT) WITH (kafka_topic='s', value_format='AVRO');
INSERT INTO s VALUES (1);
ALTER STREAM s ADD COLUMN b STRING;
INSERT INTO s VALUES (2, 'new');
--@restart
ASSERT QUERY (SELECT * FROM s) VALUES (1, NULL), (2, 'new');

--@test: a version that cannot read the last is refused
--@expected.message: it cannot read what was written with version 1
CREATE STREAM a (n STRING) WITH (kafka_topic='a', value_format='AVRO');
CREATE STREAM b (n INT) WITH (kafka_topic='b', value_format='AVRO');
CREATE STREAM c WITH (kafka_topic='b') AS SELECT * FROM a;

--@test: unless compatibility is not asked for
CREATE STREAM a (n STRING) WITH (kafka_topic='a', value_format='AVRO');
CREATE STREAM b (n INT) WITH (kafka_topic='b', value_format='AVRO');
SET 'weir.schema.compatibility' = 'none';
CREATE STREAM c WITH (kafka_topic='b') AS SELECT * FROM a;
ASSERT SCHEMA SUBJECT 'b-value' ID 2000000001;

--@test: deleting a topic deletes its subjects, and their schemas keep their ids
CREATE STREAM a (k INT KEY, n INT) WITH (kafka_topic='a', format='AVRO');
CREATE STREAM b (n STRING) WITH (kafka_topic='b', value_format='AVRO');
DROP STREAM a DELETE TOPIC;
DROP STREAM b;
--@restart
ASSERT NOT EXISTS SCHEMA SUBJECT 'a-key';
ASSERT NOT EXISTS SCHEMA SUBJECT 'a-value';
ASSERT SCHEMA ID 2000000002;
ASSERT SCHEMA SUBJECT 'b-value';

--@test: a failed assertion names the subject
--@expected.message: the subject 'a-value' does not exist
ASSERT SCHEMA SUBJECT 'a-value';

--@test: a windowed key keeps its window after its schema's bytes
CREATE STREAM clicks (page STRING KEY, n INT) WITH (kafka_topic='clicks', format='AVRO');
CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks
  WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY page;
CREATE STREAM found WITH (kafka_topic='HITS', format='AVRO', window_type='TUMBLING',
                          window_size='1 SECOND');
CREATE STREAM starts AS SELECT rowkey, windowstart AS since, n FROM found;
INSERT INTO clicks (rowtime, page, n) VALUES (1500, 'home', 0);
ASSERT VALUES starts (rowkey, since, n) VALUES ('home', 1000, 1);

--@test: statements for a cluster run with their replicas
CREATE TOPIC 'a' WITH (partitions=2, replicas=3);
CREATE STREAM a (n INT) WITH (kafka_topic='a', value_format='AVRO', replicas=3);
CREATE STREAM b WITH (replicas=2) AS SELECT * FROM a;
--@restart
INSERT INTO a VALUES (1);
ASSERT VALUES b (n) VALUES (1);
