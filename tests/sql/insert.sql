-- INSERT ... VALUES.

--@test: values go to the listed columns, and the rest are NULL
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (n, rowtime, k) VALUES (1, 500, 'a');
INSERT INTO s (n) VALUES (2), (1 + 2);
INSERT INTO s (k) VALUES ('b');
ASSERT VALUES s (rowtime, k, n) VALUES (500, 'a', 1);
ASSERT VALUES s (k, n) VALUES (NULL, 2);
ASSERT VALUES s (k, n) VALUES (NULL, 3);
ASSERT VALUES s (k, n) VALUES ('b', NULL);

--@test: with no list, keys come first
CREATE STREAM s (n DOUBLE, k STRING KEY) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES ('a', 2);
ASSERT VALUES s (n, k) VALUES (2.0, 'a');

--@test: a misspelt target gets a suggestion
--@expected.message: Did you mean ORDERS?
CREATE STREAM orders (n INT) WITH (kafka_topic='orders', format='JSON');
INSERT INTO order_s VALUES (1);

--@test: every column needs a value
--@expected.message: each of 2 columns, but found 1
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s VALUES ('a');

--@test: a column must exist
--@expected.message: S has no column TOTAL
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (total) VALUES (1);

--@test: a column is listed once
--@expected.message: N is listed twice
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (n, n) VALUES (1, 2);

--@test: a value must suit its column
--@expected.message: the value for N
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (n) VALUES (true);

--@test: the log chooses the offset
--@expected.message: ROWOFFSET cannot be given a value
CREATE STREAM s (k STRING KEY, n BIGINT) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (n, rowoffset) VALUES (1, 2);

--@test: a table's row needs its key
--@expected.message: needs a value for its primary key K
CREATE TABLE t (k INT PRIMARY KEY, n INT) WITH (kafka_topic='t', format='JSON');
INSERT INTO t (n) VALUES (1);

--@test: a windowed source takes no values
--@expected.message: cannot be inserted into the windowed stream W
CREATE STREAM w (k INT KEY, n INT) WITH (kafka_topic='w', format='JSON', window_type='session');
INSERT INTO w VALUES (1, 2);
