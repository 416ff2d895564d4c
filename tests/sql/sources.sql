-- CREATE STREAM and CREATE TABLE on a topic, and what a query's sink inherits from its source.

--@test: key columns come first, and the key format defaults to KAFKA
CREATE STREAM s (v STRING, k INT KEY) WITH (kafka_topic='s', value_format='json', partitions=3);
--@restart
ASSERT STREAM s (k INT KEY, v STRING)
  WITH (kafka_topic='s', key_format='KAFKA', value_format='JSON', partitions=3);

--@test: a sink inherits formats, delimiters and partitions
CREATE STREAM s (k INT KEY, v STRING, w INT)
  WITH (kafka_topic='s', format='DELIMITED', value_delimiter='|', partitions=3);
CREATE STREAM copy AS SELECT * FROM s;
CREATE STREAM lines (line STRING) WITH (kafka_topic='COPY', value_format='KAFKA');
ASSERT STREAM copy (k INT KEY, v STRING, w INT)
  WITH (kafka_topic='COPY', format='DELIMITED', value_delimiter='|', partitions=3);
INSERT INTO s VALUES (1, 'a,b', 2);
ASSERT VALUES lines (line) VALUES ('a,b|2');

--@test: a sink's own properties win
CREATE STREAM s (k INT KEY, v STRING, w INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM copy WITH (kafka_topic='out', value_format='DELIMITED', value_delimiter='SPACE')
  AS SELECT * FROM s;
CREATE STREAM lines (line STRING) WITH (kafka_topic='out', value_format='KAFKA');
INSERT INTO s VALUES (1, 'a', 2);
ASSERT VALUES lines (line) VALUES ('a 2');

--@test: a lone value is wrapped unless the statement itself says otherwise
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON', wrap_single_value=false);
CREATE STREAM copy AS SELECT * FROM s;
CREATE STREAM bare (line STRING) WITH (kafka_topic='s', value_format='KAFKA');
CREATE STREAM wrapped (line STRING) WITH (kafka_topic='COPY', value_format='KAFKA');
INSERT INTO s VALUES (7);
ASSERT VALUES bare (line) VALUES ('7');
ASSERT VALUES wrapped (line) VALUES ('{"V":7}');

--@test: a NULL in a one-column DELIMITED table is a row, not a deletion
CREATE TABLE t (k INT PRIMARY KEY, v STRING, w INT) WITH (kafka_topic='t', format='DELIMITED');
CREATE TABLE narrow AS SELECT k, w FROM t;
INSERT INTO t VALUES (1, 'a', NULL);
ASSERT VALUES narrow (k, w) VALUES (1, NULL);

--@test: a TIMESTAMP column is the row's time
CREATE STREAM s (seen BIGINT, v INT) WITH (kafka_topic='s', format='JSON', timestamp='seen');
CREATE STREAM o AS SELECT rowtime AS t, v FROM s;
INSERT INTO s (rowtime, seen, v) VALUES (1, 5000, 2);
ASSERT VALUES o (rowtime, t, v) VALUES (5000, 5000, 2);

--@test: a sink's TIMESTAMP column stamps its records
CREATE STREAM s (seen BIGINT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o WITH (timestamp='due') AS SELECT seen + 10 AS due FROM s;
CREATE STREAM raw (due BIGINT) WITH (kafka_topic='O', format='JSON');
INSERT INTO s (rowtime, seen) VALUES (1, 5000);
ASSERT VALUES raw (rowtime, due) VALUES (5010, 5010);

--@test: a misspelt property gets a suggestion
--@expected.message: Did you mean VALUE_FORMAT?
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_fromat='JSON');

--@test: a property that only ksqlDB has is refused
--@expected.message: VALUE_SCHEMA_ID does not apply to the JSON format
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', value_schema_id=1);

--@test: a property is given once
--@expected.message: KAFKA_TOPIC is given twice
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', KAFKA_TOPIC='t');

--@test: a partition count is positive
--@expected.message: PARTITIONS must be a positive integer
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', partitions=0);

--@test: a source needs a topic
--@expected.message: the topic of S is not given
CREATE STREAM s (v INT) WITH (format='JSON');

--@test: a topic's name must suit Kafka
--@expected.message: 'a b' is not a valid topic name
CREATE STREAM s (v INT) WITH (kafka_topic='a b', format='JSON');

--@test: a source's name must suit a query's id
--@expected.message: 'a/b' is not a valid name for a stream
CREATE STREAM `a/b` (v INT) WITH (kafka_topic='s', format='JSON');

--@test: a source needs a value format
--@expected.message: the value format of S is not given
CREATE STREAM s (v INT) WITH (kafka_topic='s');

--@test: a misspelt format gets a suggestion
--@expected.message: Did you mean JSON?
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSNO');

--@test: FORMAT stands alone
--@expected.message: KEY_FORMAT cannot be combined with FORMAT
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', key_format='KAFKA');

--@test: a delimiter needs a format that has one
--@expected.message: VALUE_DELIMITER does not apply to the JSON format
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', value_delimiter='|');

--@test: a delimiter is one character
--@expected.message: VALUE_DELIMITER must be
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='DELIMITED', value_delimiter='||');

--@test: only a lone value can be unwrapped
--@expected.message: needs exactly one value column
CREATE STREAM s (v INT, w INT) WITH (kafka_topic='s', format='JSON', wrap_single_value=false);

--@test: KAFKA cannot wrap
--@expected.message: does not allow WRAP_SINGLE_VALUE=true
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='KAFKA', wrap_single_value=true);

--@test: a format must be able to carry the columns
--@expected.message: the key of S
CREATE STREAM s (a INT KEY, b INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');

--@test: a key has no map in it
--@expected.message: K cannot be a key
CREATE STREAM s (k ARRAY<MAP<STRING, INT>> KEY, v INT) WITH (kafka_topic='s', format='JSON');

--@test: a table needs a primary key
--@expected.message: needs a PRIMARY KEY
CREATE TABLE t (v INT) WITH (kafka_topic='t', format='JSON');

--@test: a table's key is primary
--@expected.message: Write PRIMARY KEY
CREATE TABLE t (k INT KEY, v INT) WITH (kafka_topic='t', format='JSON');

--@test: a stream's key is not primary
--@expected.message: Write KEY
CREATE STREAM s (k INT PRIMARY KEY, v INT) WITH (kafka_topic='s', format='JSON');

--@test: columns have different names
--@expected.message: K is declared twice
CREATE STREAM s (k INT KEY, k INT) WITH (kafka_topic='s', format='JSON');

--@test: a column cannot take a pseudocolumn's name
--@expected.message: WINDOWEND is reserved
CREATE STREAM s (windowend BIGINT) WITH (kafka_topic='s', format='JSON');

--@test: a misspelt TIMESTAMP column gets a suggestion
--@expected.message: Did you mean SEEN?
CREATE STREAM s (seen BIGINT) WITH (kafka_topic='s', format='JSON', timestamp='sene');

--@test: a TIMESTAMP column holds a time
--@expected.message: must be BIGINT, TIMESTAMP or STRING, not INTEGER
CREATE STREAM s (seen INT) WITH (kafka_topic='s', format='JSON', timestamp='seen');

--@test: a time window needs its size
--@expected.message: need a WINDOW_SIZE
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON', window_type='tumbling');

--@test: a window size needs its type
--@expected.message: WINDOW_SIZE needs WINDOW_TYPE
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON', window_size='1 day');

--@test: a windowed source needs a key
--@expected.message: needs a key column
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON', window_type='session');

--@test: a sink's window comes from its query
--@expected.message: WINDOW_TYPE cannot be set here
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o WITH (window_type='session') AS SELECT * FROM s;

--@test: a query cannot feed itself
--@expected.message: which it also reads
CREATE STREAM s (v INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o WITH (kafka_topic='s') AS SELECT * FROM s;
