--@test: each row has a window that ends with it, and one that starts after it once that has a row
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(v) AS total FROM s WINDOW SLIDING (SIZE 5 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (8000, 'a', 1), (9200, 'a', 10);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (12400, 'a', 100);
ASSERT VALUES o (k, windowstart, windowend, total, rowtime) VALUES ('a', 3000, 8000, 1, 8000);
ASSERT VALUES o (k, windowstart, windowend, total, rowtime) VALUES ('a', 8001, 13001, 10, 9200);
ASSERT VALUES o (k, windowstart, windowend, total, rowtime) VALUES ('a', 4200, 9200, 11, 9200);
ASSERT QUERY (SELECT windowstart, total FROM o WHERE k = 'a')
  VALUES (3000, 1), (4200, 11), (7400, 111), (8001, 110), (9201, 100);
ASSERT QUERY (SELECT total FROM o WHERE k = 'a' AND windowstart > 8000) VALUES (110), (100);

--@test: both bounds are included, and rows before the size share the first window
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COLLECT_LIST(v) AS vs FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (7, 'a', 7), (3, 'a', 3), (13, 'a', 13), (5, 'b', 5);
ASSERT QUERY (SELECT k, windowstart, vs FROM o) VALUES ('b', 0, ARRAY[5]),
  ('a', 0, ARRAY[7, 3]), ('a', 3, ARRAY[7, 3, 13]), ('a', 4, ARRAY[7, 13]), ('a', 8, ARRAY[13]);

--@test: a row that ends the right window of an earlier one still opens that of the row before it
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, SUM(v) AS total FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (100, 'a', 1), (105, 'a', 10), (111, 'a', 100), (116, 'a', 1000);
ASSERT QUERY (SELECT windowstart, total FROM o)
  VALUES (90, 1), (95, 11), (101, 110), (106, 1100), (112, 1000);

--@test: a window is final once stream time passes its end plus grace, and a late row misses it
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 10 MILLISECONDS, GRACE PERIOD 5 MILLISECONDS) GROUP BY k EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (100, 'a'), (105, 'b'), (100, 'a');
--@restart
INSERT INTO s (rowtime, k) VALUES (106, 'b'), (100, 'a'), (200, 'c');
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 90, 2);
ASSERT VALUES o (k, windowstart, n) VALUES ('b', 95, 1);
ASSERT VALUES o (k, windowstart, n) VALUES ('b', 96, 2);
ASSERT VALUES o (k, windowstart, n) VALUES ('b', 106, 1);

--@test: windows are kept for their retention
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS, RETENTION 5 SECONDS) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (2000, 'a'), (5900, 'b');
ASSERT QUERY (SELECT k FROM o) VALUES ('a'), ('b');
INSERT INTO s (rowtime, k) VALUES (6100, 'c');
ASSERT QUERY (SELECT k FROM o) VALUES ('b'), ('c');

--@test: every kind of aggregate state is carried from one window to the next
CREATE STREAM s (id INT KEY, k STRING, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, MIN(v) AS least, AVG(v) AS mean, EARLIEST_BY_OFFSET(v) AS first_v,
    LATEST_BY_OFFSET(v, 2) AS last_two, TOPK(v, 2) AS top, COLLECT_SET(v) AS vs, COUNT_DISTINCT(v) AS about,
    HISTOGRAM(CAST(v AS STRING)) AS counts
  FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (100, 'a', 1), (108, 'a', 6), (112, 'a', 6), (104, 'a', 3);
ASSERT QUERY (SELECT least, mean, first_v, last_two, top, vs, about, counts['6'] FROM o WHERE windowstart = 102)
  VALUES (3, 5.0, 6, ARRAY[6, 3], ARRAY[6, 6], ARRAY[6, 3], 2, 2);

--@test: COUNT(DISTINCT) is exact in each window
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(DISTINCT v) AS n FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k, v) VALUES (100, 'a', 1), (108, 'a', 2);
--@restart
INSERT INTO s (rowtime, k, v) VALUES (112, 'a', 2), (104, 'a', 2), (109, 'a', 1);
ASSERT QUERY (SELECT windowstart, n FROM o)
  VALUES (90, 1), (94, 2), (98, 2), (99, 2), (101, 2), (102, 2), (105, 2), (109, 2), (110, 1);

--@test: HAVING reads both bounds, also of final windows and in pull queries
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS, RETENTION 1 DAY)
  GROUP BY k HAVING windowend = MAX(rowtime) AND s.windowstart > 90 EMIT FINAL;
INSERT INTO s (rowtime, k) VALUES (100, 'a'), (104, 'a'), (200, 'b');
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 94, 2);
ASSERT QUERY (SELECT windowstart, n FROM o WHERE k = 'a') VALUES (94, 2);

--@test: a source reads the keys of sliding windows
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW SLIDING (SIZE 5 SECONDS) GROUP BY k;
CREATE STREAM again (k STRING KEY, n BIGINT)
  WITH (kafka_topic='O', value_format='JSON', window_type='SLIDING', window_size='5 SECONDS');
INSERT INTO s (rowtime, k) VALUES (8000, 'a');
ASSERT QUERY (SELECT k, windowstart, windowend, n FROM again) VALUES ('a', 3000, 8000, 1);

--@test: rows at the very end of time have windows too
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s WINDOW SLIDING (SIZE 10 MILLISECONDS) GROUP BY k;
INSERT INTO s (rowtime, k) VALUES (9223372036854775807, 'a'), (9223372036854775806, 'a');
ASSERT QUERY (SELECT 9223372036854775807 - windowstart, n FROM o) VALUES (11, 1), (10, 2), (0, 1);

--@test: the retention must cover the windows that new ones start from
--@expected.message: less than twice the window size of 1000 ms plus the grace period of 0 ms
CREATE STREAM s (k STRING KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 1 SECOND, RETENTION 1 SECOND) GROUP BY k EMIT FINAL;

--@test: a batch closes every window at its end
CREATE STREAM s (id INT KEY, k STRING) WITH (kafka_topic='s', value_format='JSON');
INSERT INTO s (rowtime, k) VALUES (100, 'a'), (105, 'a');
CREATE TABLE o WITH (end_offset='latest') AS SELECT k, COUNT(*) AS n FROM s
  WINDOW SLIDING (SIZE 10 MILLISECONDS, IDLE TIMEOUT 1 HOUR) GROUP BY k EMIT FINAL;
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 90, 1);
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 95, 2);
ASSERT VALUES o (k, windowstart, n) VALUES ('a', 101, 1);
