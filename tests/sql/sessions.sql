--@test: a session grows across a restart, and its old window is deleted
CREATE STREAM clicks (who STRING KEY, n INT) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE visits AS SELECT who, SUM(n) AS total FROM clicks WINDOW SESSION (10 SECONDS) GROUP BY who;
INSERT INTO clicks (rowtime, who, n) VALUES (1000, 'a', 1);
ASSERT VALUES visits (who, windowstart, windowend, total) VALUES ('a', 1000, 1000, 1);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (11000, 'a', 2);
ASSERT NULL VALUES visits (who, windowstart, windowend) KEY ('a', 1000, 1000);
ASSERT VALUES visits (who, windowstart, windowend, total) VALUES ('a', 1000, 11000, 3);
INSERT INTO clicks (rowtime, who, n) VALUES (21001, 'a', 4);
ASSERT QUERY (SELECT windowstart, windowend, total FROM visits) VALUES (1000, 11000, 3), (21001, 21001, 4);

--@test: a late row joins two sessions from before a restart, and no other key's
CREATE STREAM clicks (who STRING KEY, n INT) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE visits AS
  SELECT who, COUNT(*) AS c, MIN(n) AS low, AVG(n) AS mean, COUNT_DISTINCT(n) AS kinds,
         EARLIEST_BY_OFFSET(n) AS earliest, LATEST_BY_OFFSET(n) AS latest, TOPK(n, 2) AS top
  FROM clicks WINDOW SESSION (10 SECONDS) GROUP BY who;
INSERT INTO clicks (rowtime, who, n) VALUES (20000, 'a', 7), (1000, 'a', 1), (9000, 'b', 100);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (10500, 'a', 1);
ASSERT QUERY (SELECT who, windowstart, windowend, c, low, mean, kinds, earliest, latest, top FROM visits)
  VALUES ('a', 1000, 20000, 3, 1, 3e0, 2, 7, 1, ARRAY[7, 1]), ('b', 9000, 9000, 1, 100, 100e0, 1, 100, 100, ARRAY[100]);

--@test: a final session is emitted once, though it closes after a restart
CREATE STREAM clicks (who STRING KEY, n INT) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE visits AS SELECT who, COUNT(*) AS c FROM clicks WINDOW SESSION (10 SECONDS) GROUP BY who EMIT FINAL;
INSERT INTO clicks (rowtime, who, n) VALUES (1000, 'a', 0), (5000, 'a', 0);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (30000, 'b', 0);
ASSERT VALUES visits (who, windowstart, windowend, c) VALUES ('a', 1000, 5000, 2);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (60000, 'c', 0);
ASSERT VALUES visits (who, windowstart, windowend, c) VALUES ('b', 30000, 30000, 1);

--@test: a row for a closed session is dropped after a restart
CREATE STREAM clicks (who STRING KEY, n INT) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE visits AS SELECT who, COUNT(*) AS c FROM clicks
  WINDOW SESSION (10 SECONDS, RETENTION 1 HOUR, GRACE PERIOD 1 SECOND) GROUP BY who;
INSERT INTO clicks (rowtime, who, n) VALUES (1000, 'a', 0), (50000, 'b', 0);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (2000, 'a', 0);
ASSERT QUERY (SELECT who, windowend, c FROM visits) VALUES ('a', 1000, 1), ('b', 50000, 1);

--@test: a session leaves the table when its retention ends
CREATE STREAM clicks (who STRING KEY, n INT) WITH (kafka_topic='clicks', value_format='JSON');
CREATE TABLE visits AS SELECT who, COUNT(*) AS c FROM clicks
  WINDOW SESSION (10 SECONDS, RETENTION 20 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY who;
INSERT INTO clicks (rowtime, who, n) VALUES (1000, 'a', 0);
--@restart
INSERT INTO clicks (rowtime, who, n) VALUES (100000, 'b', 0);
ASSERT QUERY (SELECT who, c FROM visits) VALUES ('b', 1);
