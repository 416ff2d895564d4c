--@test: a list of topics is read as one stream, and ROWTOPIC tells them apart
CREATE STREAM a (k STRING KEY, v INT) WITH (kafka_topic='a', value_format='JSON', partitions=2);
CREATE STREAM b (k STRING KEY, v INT) WITH (kafka_topic='b', value_format='JSON', partitions=3);
CREATE STREAM ab (k STRING KEY, v INT) WITH (kafka_topic='a, b', value_format='JSON');
CREATE STREAM o AS SELECT *, ROWTOPIC AS t FROM ab;
INSERT INTO b VALUES ('x', 1);
--@restart
INSERT INTO a VALUES ('y', 2);
ASSERT STREAM o (k STRING KEY, v INT, t STRING) WITH (kafka_topic='O', value_format='JSON');
ASSERT VALUES o (k, v, t) VALUES ('x', 1, 'b');
ASSERT VALUES o (k, v, t) VALUES ('y', 2, 'a');
ASSERT QUERY (SELECT ROWTOPIC, v FROM ab) VALUES ('a', 2), ('b', 1);
ASSERT QUERY (SELECT k FROM o) VALUES ('x'), ('y');

--@test: a pattern starts with no topic, and reads each later match from its start
CREATE STREAM events (k STRING KEY, v INT) WITH (kafka_topic_pattern='events_.*', value_format='JSON');
CREATE TABLE sums AS SELECT k, SUM(v) AS n, COLLECT_LIST(ROWTOPIC) AS seen FROM events GROUP BY k;
CREATE STREAM eu (k STRING KEY, v INT) WITH (kafka_topic='events_eu', value_format='JSON');
INSERT INTO eu VALUES ('x', 1);
--@restart
PAUSE ALL;
CREATE STREAM au (k STRING KEY, v INT) WITH (kafka_topic='events_au', value_format='JSON');
CREATE STREAM other (k STRING KEY, v INT) WITH (kafka_topic='old_events_eu', value_format='JSON');
INSERT INTO au VALUES ('x', 10);
INSERT INTO other VALUES ('x', 1000);
RESUME ALL;
--@restart
INSERT INTO eu VALUES ('x', 100);
ASSERT QUERY (SELECT * FROM sums) VALUES ('x', 111, ARRAY['events_eu', 'events_au', 'events_eu']);

--@test: a list and a pattern add up, and a topic in both is read once
CREATE STREAM a (v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM e1 (v INT) WITH (kafka_topic='e1', value_format='JSON');
CREATE STREAM e2 (v INT) WITH (kafka_topic='e2', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic='a,e1', kafka_topic_pattern='e\d', value_format='JSON');
INSERT INTO a VALUES (0);
INSERT INTO e1 VALUES (1);
INSERT INTO e2 VALUES (2);
--@restart
ASSERT QUERY (SELECT ROWTOPIC, v FROM s) VALUES ('a', 0), ('e1', 1), ('e2', 2);

--@test: a pattern matches neither internal topics nor the query's own sink
CREATE STREAM a (k STRING KEY, v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM everything (k STRING KEY, v INT) WITH (kafka_topic_pattern='a|T|_.*', value_format='JSON');
CREATE TABLE t AS SELECT ROWTOPIC AS topic, COUNT(*) AS v FROM everything GROUP BY ROWTOPIC;
INSERT INTO a VALUES ('x', 1), ('y', 2);
--@restart
INSERT INTO a VALUES ('z', 3);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 3);

--@test: a table on several topics has each key's latest row, for queries, joins and pulls
CREATE TABLE a (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='users_a', value_format='JSON', partitions=1);
CREATE TABLE users (id INT PRIMARY KEY, name STRING) WITH (kafka_topic_pattern='users_.', value_format='JSON');
CREATE SOURCE TABLE kept (id INT PRIMARY KEY, name STRING) WITH (kafka_topic_pattern='users_.', value_format='JSON');
CREATE STREAM clicks (id INT KEY, page STRING) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE names AS SELECT name, COUNT(*) AS n FROM users GROUP BY name;
CREATE TABLE places AS SELECT id, ROWTOPIC AS topic FROM users;
CREATE STREAM o AS SELECT c.id, name, c.ROWTOPIC, u.ROWTOPIC FROM clicks c LEFT JOIN users u ON c.id = u.id;
INSERT INTO a (rowtime, id, name) VALUES (1, 1, 'ann'), (2, 2, 'bob');
ASSERT QUERY (SELECT * FROM users) VALUES (1, 'ann'), (2, 'bob');
CREATE TABLE b (id INT PRIMARY KEY, name STRING) WITH (kafka_topic='users_b', value_format='JSON', partitions=3);
INSERT INTO b (rowtime, id, name) VALUES (3, 1, 'bob');
ASSERT QUERY (SELECT * FROM users) VALUES (1, 'bob'), (2, 'bob');
--@restart
INSERT INTO clicks VALUES (1, 'home'), (3, 'home');
ASSERT VALUES o (c_id, name, c_rowtopic, u_rowtopic) VALUES (1, 'bob', 'clicks', 'users_b');
ASSERT VALUES o (c_id, name, c_rowtopic, u_rowtopic) VALUES (3, NULL, 'clicks', NULL);
ASSERT QUERY (SELECT * FROM names) VALUES ('ann', 0), ('bob', 2);
ASSERT QUERY (SELECT * FROM places) VALUES (1, 'users_b'), (2, 'users_a');
ASSERT QUERY (SELECT * FROM users WHERE id = 1) VALUES (1, 'bob');
ASSERT QUERY (SELECT * FROM kept) VALUES (1, 'bob'), (2, 'bob');

--@test: a join does not wait for a pattern that matches nothing
CREATE STREAM s (id INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (id INT PRIMARY KEY, w INT) WITH (kafka_topic_pattern='none_.*', value_format='JSON');
CREATE STREAM o AS SELECT s.id, v, w FROM s LEFT JOIN t ON s.id = t.id;
INSERT INTO s VALUES (1, 2);
ASSERT VALUES o (s_id, v, w) VALUES (1, 2, NULL);

--@test: a list joins itself, and only one side reads ROWTOPIC
CREATE STREAM a (k INT KEY, v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM b (k INT KEY, v INT) WITH (kafka_topic='b', value_format='JSON');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='a,b', value_format='JSON');
CREATE STREAM o AS SELECT l.k, l.v, r.ROWTOPIC AS topic FROM s l JOIN s r WITHIN 1 HOUR ON l.k = r.k
  WHERE l.v < r.v;
INSERT INTO a VALUES (1, 1);
--@restart
INSERT INTO b VALUES (1, 2);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, 'b');

--@test: a list goes through a subquery and a union
CREATE STREAM a (k INT KEY, v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM c (k INT KEY, v INT) WITH (kafka_topic='c', value_format='JSON');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic='a,b', value_format='JSON');
CREATE TABLE t AS SELECT ROWTOPIC AS topic, SUM(v) AS n
  FROM (SELECT k, v FROM s UNION ALL SELECT k, v FROM c) x GROUP BY ROWTOPIC;
INSERT INTO a VALUES (1, 1), (2, 2);
INSERT INTO c VALUES (1, 10);
ASSERT QUERY (SELECT * FROM t) VALUES ('a', 3), ('c', 10);

--@test: a declared ROWTOPIC is an ordinary column, and the bare name means it in a join
CREATE STREAM s (k INT KEY, rowtopic INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM copy AS SELECT * FROM s;
CREATE STREAM o AS SELECT s.k, rowtopic, t.ROWTOPIC AS topic FROM s JOIN t ON s.k = t.k;
INSERT INTO t VALUES (1, 0);
--@restart
INSERT INTO s (k, rowtopic) VALUES (1, 7);
ASSERT VALUES copy (k, rowtopic) VALUES (1, 7);
ASSERT VALUES o (s_k, rowtopic, topic) VALUES (1, 7, 't');

--@test: an upgrade may start to read a table's ROWTOPIC, and stop again
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o AS SELECT k, v FROM t;
INSERT INTO t VALUES (1, 1);
CREATE OR REPLACE TABLE o AS SELECT k, v, ROWTOPIC AS topic FROM t;
INSERT INTO t VALUES (2, 2);
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, NULL), (2, 2, 't');
CREATE OR REPLACE TABLE o AS SELECT k, v, 'none' AS topic FROM t;
ASSERT QUERY (SELECT k, v FROM o) VALUES (1, 1), (2, 2);

--@test: a store that began with ROWTOPIC keeps it through an upgrade
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
CREATE TABLE o AS SELECT k, v, ROWTOPIC AS topic FROM t;
INSERT INTO t VALUES (1, 1);
ALTER TABLE t ADD COLUMN w INT;
CREATE OR REPLACE TABLE o AS SELECT k, v, ROWTOPIC AS topic, w FROM t;
INSERT INTO t VALUES (2, 2, 2);
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, 't', NULL), (2, 2, 't', 2);

--@test: a pattern source can be altered
CREATE STREAM a (v INT, w INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='a|b', value_format='JSON');
ALTER STREAM s ADD COLUMN w INT;
INSERT INTO a VALUES (1, 2);
ASSERT QUERY (SELECT * FROM s) VALUES (1, 2);

--@test: columns come from the registered schema of the first topic
CREATE STREAM a (k INT KEY, v INT) WITH (kafka_topic='e_a', value_format='AVRO');
CREATE STREAM b (k INT KEY, v INT, w INT) WITH (kafka_topic='e_b', value_format='AVRO');
CREATE STREAM s (k INT KEY) WITH (kafka_topic_pattern='e_.', value_format='AVRO');
INSERT INTO a VALUES (1, 1);
INSERT INTO b VALUES (2, 2, 2);
ASSERT QUERY (SELECT * FROM s) VALUES (1, 1), (2, 2);

--@test: a pattern cannot change in place
--@expected.message: it was made WITH (KAFKA_TOPIC_PATTERN='a.*')
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='a.*', value_format='JSON');
CREATE OR REPLACE STREAM s (v INT) WITH (kafka_topic_pattern='b.*', value_format='JSON');

--@test: values cannot be inserted into a pattern
--@expected.message: Declare a stream or table on one of its topics, and write to that.
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='e.*', value_format='JSON');
INSERT INTO s VALUES (1);

--@test: a query cannot insert into a list
--@expected.message: cannot insert into S, because it reads a list of topics or a pattern
CREATE STREAM s (v INT) WITH (kafka_topic='a,b', value_format='JSON');
CREATE STREAM c (v INT) WITH (kafka_topic='c', value_format='JSON');
INSERT INTO s SELECT * FROM c;

--@test: a sink has one topic
--@expected.message: a query cannot write to a list of topics or a pattern
CREATE STREAM c (v INT) WITH (kafka_topic='c', value_format='JSON');
CREATE STREAM s WITH (kafka_topic='a,b') AS SELECT * FROM c;

--@test: a query cannot write to a topic that its source lists
--@expected.message: the query would write to 'b', which it also reads
CREATE STREAM s (v INT) WITH (kafka_topic='a,b', value_format='JSON');
CREATE STREAM o WITH (kafka_topic='b') AS SELECT * FROM s;

--@test: DELETE TOPIC is refused for a list
--@expected.message: Leave out DELETE TOPIC, and use DROP TOPIC for each.
CREATE STREAM s (v INT) WITH (kafka_topic='a,b', value_format='JSON');
DROP STREAM s DELETE TOPIC;

--@test: a topic that a list names cannot be deleted with another source
--@expected.message: cannot delete the topic 'a', because the stream S uses it too
CREATE STREAM a (v INT) WITH (kafka_topic='a', value_format='JSON');
CREATE STREAM s (v INT) WITH (kafka_topic='a,b', value_format='JSON');
DROP STREAM a DELETE TOPIC;

--@test: a topic that only a pattern matches can be deleted, and the query goes on
CREATE STREAM a (k INT KEY, v INT) WITH (kafka_topic='e_a', value_format='JSON');
CREATE STREAM b (k INT KEY, v INT) WITH (kafka_topic='e_b', value_format='JSON');
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON');
CREATE TABLE t AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL;
INSERT INTO a (rowtime, k, v) VALUES (100, 1, 0);
INSERT INTO b (rowtime, k, v) VALUES (200, 1, 0);
DROP STREAM a DELETE TOPIC;
INSERT INTO b (rowtime, k, v) VALUES (1000, 1, 0);
ASSERT VALUES t (k, windowstart, n) VALUES (1, 0, 2);

--@test: two sources of one query cannot share a topic
--@expected.message: the stream S and the table T are both on the topic 'e_users'
CREATE STREAM s (k INT KEY, v INT) WITH (kafka_topic_pattern='e_.*', value_format='JSON');
CREATE TABLE t (k INT PRIMARY KEY, w INT) WITH (kafka_topic='e_users', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s JOIN t ON s.k = t.k;

--@test: a pattern is a regular expression
--@expected.message: For any characters write '.*'
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='*_events', value_format='JSON');

--@test: a list has no empty name
--@expected.message: '' is not a valid topic name
CREATE STREAM s (v INT) WITH (kafka_topic='a,', value_format='JSON');

--@test: a list names a topic once
--@expected.message: the topic 'a' is listed twice
CREATE STREAM s (v INT) WITH (kafka_topic='a,b,a', value_format='JSON');

--@test: a pattern creates no topic
--@expected.message: RETENTION_MS is for a new topic, and a pattern creates none
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='a.*', value_format='JSON', retention_ms=1000);

--@test: a global table has one topic
--@expected.message: a global table reads only one topic
CREATE GLOBAL TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='a,b', value_format='JSON');

--@test: a pull query on a table has no ROWTOPIC
--@expected.message: ROWTOPIC is not available in a pull query on a table
CREATE TABLE t (k INT PRIMARY KEY, v INT) WITH (kafka_topic='t', value_format='JSON');
ASSERT QUERY (SELECT ROWTOPIC FROM t) VALUES ('t');

--@test: queries cannot feed each other through a pattern
--@expected.message: KAFKA_TOPIC_PATTERN matches the sink topic 'e_2'
CREATE STREAM s (v INT) WITH (kafka_topic_pattern='e_.', value_format='JSON');
CREATE STREAM one WITH (kafka_topic='e_1') AS SELECT * FROM s;
CREATE STREAM two WITH (kafka_topic='e_2') AS SELECT * FROM s;
