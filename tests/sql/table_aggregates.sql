--@test: a row that moves after a restart leaves its old group
CREATE TABLE staff (id INT PRIMARY KEY, team STRING, pay INT) WITH (kafka_topic='staff', value_format='JSON');
CREATE TABLE teams AS
  SELECT team, COUNT(*) AS n, SUM(pay) AS total, COLLECT_LIST(pay) AS pays FROM staff GROUP BY team;
INSERT INTO staff VALUES (1, 'red', 10), (2, 'red', 30), (3, 'blue', 5);
--@restart
INSERT INTO staff VALUES (1, 'blue', 15);
ASSERT QUERY (SELECT team, n, total, pays FROM teams) VALUES ('red', 1, 30, ARRAY[30]), ('blue', 2, 20, ARRAY[5, 15]);

--@test: an update within a group replaces the row's share
CREATE TABLE staff (id INT PRIMARY KEY, team STRING, pay INT) WITH (kafka_topic='staff', value_format='JSON');
CREATE TABLE teams AS SELECT team, AVG(pay) AS mean, STDDEV_SAMPLE(pay) AS spread FROM staff GROUP BY team;
INSERT INTO staff VALUES (1, 'red', 10), (2, 'red', 500), (3, 'red', 30);
--@restart
INSERT INTO staff VALUES (2, 'red', 20);
ASSERT QUERY (SELECT mean, ROUND(spread, 6) FROM teams) VALUES (20e0, 10e0);

--@test: a row that stops matching WHERE is taken back, and HAVING then deletes the group
CREATE TABLE staff (id INT PRIMARY KEY, team STRING, pay INT) WITH (kafka_topic='staff', value_format='JSON');
CREATE TABLE teams AS SELECT team, COUNT(*) AS n FROM staff WHERE pay > 0 GROUP BY team HAVING COUNT(*) > 1;
INSERT INTO staff VALUES (1, 'red', 10), (2, 'red', 30);
ASSERT VALUES teams (team, n) VALUES ('red', 2);
--@restart
INSERT INTO staff VALUES (2, 'red', 0);
ASSERT NULL VALUES teams (team) KEY ('red');

--@test: an aggregate of an aggregate follows its changes
CREATE STREAM words (word STRING) WITH (kafka_topic='words', value_format='JSON');
CREATE TABLE counts AS SELECT word, COUNT(*) AS n FROM words GROUP BY word;
CREATE TABLE spread AS SELECT n, COUNT(*) AS words FROM counts GROUP BY n;
INSERT INTO words VALUES ('a'), ('b'), ('c');
--@restart
INSERT INTO words VALUES ('a'), ('b'), ('a');
ASSERT QUERY (SELECT n, words FROM spread) VALUES (1, 1), (2, 1), (3, 1);

--@test: an aggregate that cannot take a row back is refused
--@expected.message: MAX cannot aggregate a table
CREATE TABLE staff (id INT PRIMARY KEY, team STRING, pay INT) WITH (kafka_topic='staff', value_format='JSON');
CREATE TABLE teams AS SELECT team, MAX(pay) AS top FROM staff GROUP BY team;
