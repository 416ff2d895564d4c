-- Tumbling and hopping windows.

--@test: a tumbling window holds its start but not its end, across a restart
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT page, COUNT(*) AS n, windowend - 1 AS last_ms FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY page;
INSERT INTO s (rowtime, page) VALUES (0, 'a'), (10000, 'a');
--@restart
INSERT INTO s (rowtime, page) VALUES (9999, 'a'), (19999, 'b');
ASSERT VALUES o (page, windowstart, windowend, n) VALUES ('a', 0, 10000, 1);
ASSERT VALUES o (page, windowstart, windowend, n) VALUES ('a', 10000, 20000, 1);
ASSERT VALUES o (page, windowstart, windowend, n) VALUES ('a', 0, 10000, 2);
ASSERT QUERY (SELECT * FROM o)
  VALUES ('a', 0, 10000, 2, 9999), ('a', 10000, 20000, 1, 19999), ('b', 10000, 20000, 1, 19999);

--@test: a row counts in every hopping window that holds it, across a restart
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s
  WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 4 SECONDS) GROUP BY id;
INSERT INTO s (rowtime, id) VALUES (1000, 1), (9000, 1);
--@restart
INSERT INTO s (rowtime, id) VALUES (10000, 1);
ASSERT QUERY (SELECT windowstart, windowend, n FROM o WHERE id = 1)
  VALUES (0, 10000, 2), (4000, 14000, 2), (8000, 18000, 2);

--@test: a late row counts until the grace period ends, and a restart does not reopen a window
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, RETENTION 1 HOUR, GRACE PERIOD 2 SECONDS) GROUP BY id;
INSERT INTO s (rowtime, id) VALUES (11999, 2), (1000, 1), (12000, 2);
--@restart
INSERT INTO s (rowtime, id) VALUES (2000, 1);
ASSERT QUERY (SELECT id, windowstart, n FROM o) VALUES (1, 0, 1), (2, 10000, 2);

--@test: by default a window takes rows for a day from its start
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY id;
INSERT INTO s (rowtime, id) VALUES (86399999, 9), (0, 1), (86400000, 9), (0, 1), (86400000, 8);
ASSERT VALUES o (id, windowstart, n) VALUES (9, 82800000, 1);
ASSERT VALUES o (id, windowstart, n) VALUES (1, 0, 1);
ASSERT VALUES o (id, windowstart, n) VALUES (9, 86400000, 1);
ASSERT VALUES o (id, windowstart, n) VALUES (8, 86400000, 1);

--@test: a window leaves the table when its retention ends
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, RETENTION 30 SECONDS, GRACE PERIOD 0 SECONDS) GROUP BY id;
INSERT INTO s (rowtime, id) VALUES (0, 1), (29999, 1);
ASSERT QUERY (SELECT windowstart FROM o) VALUES (0), (20000);
--@restart
INSERT INTO s (rowtime, id) VALUES (30000, 1);
ASSERT QUERY (SELECT windowstart FROM o) VALUES (20000), (30000);

--@test: EMIT FINAL writes each window once as it closes, across restarts
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT page, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 2 SECONDS) GROUP BY page EMIT FINAL;
INSERT INTO s (rowtime, page) VALUES (1000, 'a'), (11000, 'a');
--@restart
INSERT INTO s (rowtime, page) VALUES (9000, 'a'), (12000, 'a');
ASSERT VALUES o (page, windowstart, n) VALUES ('a', 0, 2);
--@restart
INSERT INTO s (rowtime, page) VALUES (9500, 'a'), (22000, 'b');
ASSERT VALUES o (page, windowstart, n) VALUES ('a', 10000, 2);

--@test: EMIT FINAL has no grace by default, and HAVING drops windows without a trace
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s
  WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id HAVING COUNT(*) <> 2 EMIT FINAL;
INSERT INTO s (rowtime, id) VALUES (0, 1), (1, 1), (1000, 1), (2, 1), (2000, 1);
ASSERT VALUES o (id, windowstart, n) VALUES (1, 1000, 1);

--@test: HAVING reads the window's bounds
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s
  WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND) GROUP BY id HAVING windowstart % 2000 = 0;
INSERT INTO s (rowtime, id) VALUES (3500, 1);
ASSERT VALUES o (id, windowstart, n) VALUES (1, 2000, 1);
ASSERT QUERY (SELECT windowstart FROM o) VALUES (2000);

--@test: a stream on a windowed topic keeps its windows
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 5 SECONDS) GROUP BY id;
CREATE STREAM changes (id INT KEY, n BIGINT)
  WITH (kafka_topic='O', format='JSON', window_type='tumbling', window_size='5 seconds');
CREATE STREAM later AS SELECT *, windowend AS closes FROM changes WHERE windowstart > 0;
ASSERT STREAM later (id INT KEY, n BIGINT, closes BIGINT) WITH (window_type='tumbling');
INSERT INTO s (rowtime, id) VALUES (1000, 1), (6000, 1);
ASSERT VALUES later (id, windowstart, n, closes) VALUES (1, 5000, 1, 10000);

--@test: a window has a size
--@expected.message: size must be more than zero
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW TUMBLING (SIZE 0 SECONDS) GROUP BY id;

--@test: a hopping window advances
--@expected.message: advance must be more than zero
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW HOPPING (SIZE 1 SECOND, ADVANCE BY 0 SECONDS) GROUP BY id;

--@test: hopping windows leave no gaps
--@expected.message: Rows between windows would be lost
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW HOPPING (SIZE 1 SECOND, ADVANCE BY 2 SECONDS) GROUP BY id;

--@test: a row falls in a limited number of windows
--@expected.message: each row would fall in 86400 windows
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW HOPPING (SIZE 1 DAY, ADVANCE BY 1 SECOND) GROUP BY id;

--@test: retention covers the size and the grace
--@expected.message: Open windows would be deleted
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW TUMBLING (SIZE 5 SECONDS, RETENTION 6 SECONDS, GRACE PERIOD 2 SECONDS) GROUP BY id;

--@test: durations cannot overflow
--@expected.message: durations are limited
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW TUMBLING (SIZE 1 DAY, GRACE PERIOD 9223372036854775807 MILLISECONDS) GROUP BY id;

--@test: WHERE comes before the window
--@expected.message: unknown column WINDOWSTART in WHERE
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s
  WINDOW TUMBLING (SIZE 1 SECOND) WHERE windowstart > 0 GROUP BY id;

--@test: a window needs an aggregation
--@expected.message: WINDOW needs an aggregate function
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE STREAM o AS SELECT * FROM s WINDOW TUMBLING (SIZE 1 SECOND);

--@test: only a window has final results
--@expected.message: EMIT FINAL applies only to windowed aggregations
CREATE STREAM s (id INT KEY, page STRING) WITH (kafka_topic='s', format='JSON', partitions=1);
CREATE TABLE o AS SELECT id, COUNT(*) FROM s GROUP BY id EMIT FINAL;

--@test: grouping a windowed stream leaves its windows behind, across a restart
CREATE STREAM s (id INT KEY, v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE seconds WITH (kafka_topic='seconds') AS SELECT id, SUM(v) AS total FROM s
  WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id;
CREATE STREAM updates (id INT KEY, total INT)
  WITH (kafka_topic='seconds', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE TABLE peaks AS SELECT id, MAX(total) AS peak, MAX(windowend) AS reached FROM updates GROUP BY id;
CREATE TABLE starts AS SELECT windowstart AS began, COUNT(*) AS n FROM updates GROUP BY windowstart;
CREATE TABLE minutes AS SELECT id, windowend AS ends, MAX(total) AS peak FROM updates
  WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY id;
INSERT INTO s (rowtime, id, v) VALUES (100, 1, 5), (200, 1, 4), (300, 2, 1);
--@restart
INSERT INTO s (rowtime, id, v) VALUES (1100, 1, 7), (61000, 1, 2);
ASSERT VALUES peaks (id, peak, reached) VALUES (1, 5, 1000);
ASSERT QUERY (SELECT * FROM peaks) VALUES (1, 9, 62000), (2, 1, 1000);
ASSERT QUERY (SELECT * FROM starts) VALUES (0, 3), (1000, 1), (61000, 1);
ASSERT QUERY (SELECT id, ends, peak FROM minutes) VALUES (1, 60000, 9), (2, 60000, 1), (1, 120000, 2);
