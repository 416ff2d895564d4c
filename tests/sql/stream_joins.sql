-- Stream-stream joins.

--@test: rows meet within both bounds, whichever comes first, across a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT l.id, a, b FROM l
  JOIN r WITHIN (2 SECONDS, 5 SECONDS) ON l.id = r.id;
INSERT INTO r (rowtime, id, b) VALUES (7999, 1, 'too early'), (8000, 1, 'first'), (9000, 2, 'other');
--@restart
INSERT INTO l (rowtime, id, a) VALUES (10000, 1, 'x');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (15001, 1, 'too late'), (15000, 1, 'last');
ASSERT VALUES o (rowtime, l_id, a, b) VALUES (10000, 1, 'x', 'first');
ASSERT VALUES o (rowtime, l_id, a, b) VALUES (15000, 1, 'x', 'last');
ASSERT QUERY (SELECT b FROM o) VALUES ('first'), ('last');

--@test: rows with one key and one timestamp all count, across a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT l.id, a, b FROM l JOIN r WITHIN 0 SECONDS ON l.id = r.id;
INSERT INTO l (rowtime, id, a) VALUES (5, 1, 'p'), (5, 1, 'p');
--@restart
INSERT INTO l (rowtime, id, a) VALUES (5, 1, 'q');
INSERT INTO r (rowtime, id, b) VALUES (5, 1, 'y'), (6, 1, 'z');
ASSERT QUERY (SELECT a, b FROM o) VALUES ('p', 'y'), ('p', 'y'), ('q', 'y');

--@test: without a grace period an unmatched row is emitted at once, and may match later
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT * FROM l FULL JOIN r WITHIN 1 SECOND ON l.id = r.id;
ASSERT STREAM o (rowkey INT KEY, l_id INT, l_a STRING, r_id INT, r_b STRING);
INSERT INTO l (rowtime, id, a) VALUES (0, 1, 'x');
INSERT INTO r (rowtime, id, b) VALUES (3600000, 2, 'y');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (500, 1, 'z');
ASSERT VALUES o VALUES (1, 1, 'x', NULL, NULL);
ASSERT VALUES o VALUES (2, NULL, NULL, 2, 'y');
ASSERT VALUES o VALUES (1, 1, 'x', 1, 'z');

--@test: with a grace period an unmatched row is emitted once, as its window closes, across restarts
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT l.id, a, b FROM l
  LEFT JOIN r WITHIN 10 SECONDS GRACE PERIOD 5 SECONDS ON l.id = r.id;
INSERT INTO l (rowtime, id, a) VALUES (1000, 1, 'lonely'), (1000, 2, 'patient');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (16000, 9, 'tick'), (11000, 2, 'slow');
ASSERT QUERY (SELECT a, b FROM o) VALUES ('patient', 'slow');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (16001, 9, 'tick');
ASSERT VALUES o (rowtime, a, b) VALUES (11000, 'patient', 'slow');
ASSERT VALUES o (rowtime, l_id, a, b) VALUES (1000, 1, 'lonely', NULL);
--@restart
INSERT INTO r (rowtime, id, b) VALUES (90000, 9, 'tick');
ASSERT QUERY (SELECT a FROM o) VALUES ('patient'), ('lonely');

--@test: each side's window closes by its own bound
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT rowkey AS id, a, b FROM l
  FULL JOIN r WITHIN (1 SECOND, 9 SECONDS) GRACE PERIOD 0 SECONDS ON l.id = r.id;
INSERT INTO l (rowtime, id, a) VALUES (0, 1, 'x');
INSERT INTO r (rowtime, id, b) VALUES (0, 2, 'y');
INSERT INTO l (rowtime, id, a) VALUES (1001, 3, 'z');
ASSERT QUERY (SELECT * FROM o) VALUES (2, NULL, 'y');
INSERT INTO l (rowtime, id, a) VALUES (9001, 3, 'z');
ASSERT QUERY (SELECT * FROM o) VALUES (2, NULL, 'y'), (1, 'x', NULL);

--@test: a row past retention matches nothing, even after a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT r.id, a, b FROM l
  RIGHT JOIN r WITHIN 1 SECOND GRACE PERIOD 1 SECOND ON l.id = r.id;
INSERT INTO l (rowtime, id, a) VALUES (6999, 1, 'gone'), (7000, 2, 'kept'), (10000, 3, 'now');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (7000, 1, 'y'), (7000, 2, 'z');
ASSERT QUERY (SELECT * FROM o) VALUES (1, NULL, 'y'), (2, 'kept', 'z');

--@test: NULL keys do not match each other
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT a, l.id, r.id FROM l
  LEFT JOIN r WITHIN 1 SECOND GRACE PERIOD 1 HOUR ON a = b;
INSERT INTO r (rowtime, id, b) VALUES (0, 1, NULL), (0, 2, 'k');
INSERT INTO l (rowtime, id, a) VALUES (0, 3, NULL), (0, 4, 'k');
ASSERT QUERY (SELECT * FROM o) VALUES (NULL, 3, NULL), ('k', 4, 2);

--@test: unmatched rows are not late for the windows that follow, across a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE TABLE o AS SELECT a, COUNT(*) AS n FROM l
  LEFT JOIN r WITHIN 1 MINUTE GRACE PERIOD 0 SECONDS ON l.id = r.id
  WINDOW TUMBLING (SIZE 1 SECOND, RETENTION 1 HOUR, GRACE PERIOD 0 SECONDS)
  WHERE b IS NULL GROUP BY a;
INSERT INTO l (rowtime, id, a) VALUES (100, 1, 'x'), (200, 2, 'x'), (300, 3, 'x'), (1500, 4, 'x');
INSERT INTO r (rowtime, id, b) VALUES (2000, 2, 'y');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (100000, 9, 'tick');
ASSERT QUERY (SELECT windowstart, n FROM o) VALUES (0, 2), (1000, 1);

--@test: a join on two expressions has a synthetic key, which avoids the sources' names
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (rowkey INT KEY, b STRING) WITH (kafka_topic='r', format='JSON', partitions=7);
CREATE STREAM o AS SELECT rowkey_1, rowkey_1 * 2 AS twice, rowkey FROM l
  JOIN r WITHIN 1 SECOND ON id + 1 = rowkey - 1;
ASSERT STREAM o (rowkey_1 INT KEY, twice INT, rowkey INT);
INSERT INTO l (rowtime, id, a) VALUES (0, 4, 'x');
--@restart
INSERT INTO r (rowtime, rowkey, b) VALUES (0, 6, 'y');
ASSERT VALUES o VALUES (5, 10, 6);

--@test: streams and tables chain, across a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM s (id INT KEY, c STRING) WITH (kafka_topic='s', value_format='JSON');
CREATE TABLE t (name STRING PRIMARY KEY, n INT) WITH (kafka_topic='t', value_format='JSON');
CREATE STREAM o AS SELECT s.id, a, n, c FROM l JOIN r WITHIN 1 SECOND ON l.id = r.id
  JOIN t ON b = name JOIN s WITHIN 1 SECOND ON s.id = n;
INSERT INTO t (rowtime, name, n) VALUES (0, 'y', 7);
INSERT INTO l (rowtime, id, a) VALUES (1000, 1, 'x');
INSERT INTO r (rowtime, id, b) VALUES (2000, 1, 'y');
--@restart
INSERT INTO s (rowtime, id, c) VALUES (999, 7, 'early'), (3000, 7, 'z');
ASSERT QUERY (SELECT * FROM o) VALUES (7, 7, 'x', 'z');

--@test: windowed streams meet only in the same window, across a restart
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE TABLE lw WITH (kafka_topic='lw') AS SELECT id, COUNT(*) AS m FROM l
  WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id;
CREATE TABLE rw WITH (kafka_topic='rw') AS SELECT id, COUNT(*) AS n FROM r
  WINDOW TUMBLING (SIZE 2 SECONDS) GROUP BY id;
CREATE STREAM ls (id INT KEY, m BIGINT)
  WITH (kafka_topic='lw', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM rs (id INT KEY, n BIGINT)
  WITH (kafka_topic='rw', value_format='JSON', window_type='TUMBLING', window_size='2 SECONDS');
CREATE STREAM o AS SELECT * FROM ls JOIN rs WITHIN 1 MINUTE ON ls.id = rs.id;
INSERT INTO l (rowtime, id, a) VALUES (2100, 1, 'x'), (3100, 1, 'x');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (3500, 1, 'y');
ASSERT QUERY (SELECT windowstart, windowend, ls_windowend, rs_windowend FROM o)
  VALUES (2000, 3000, 3000, 4000);

--@test: two streams need a span of time
--@expected.message: needs a WITHIN clause
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT * FROM l JOIN r ON l.id = r.id;

--@test: a full join's key is neither side's
--@expected.message: Add ROWKEY to the select list
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT l.id, a FROM l FULL JOIN r WITHIN 1 SECOND ON l.id = r.id;

--@test: a join on a column has no synthetic key
--@expected.message: unknown column ROWKEY
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING) WITH (kafka_topic='r', value_format='JSON');
CREATE STREAM o AS SELECT rowkey, a FROM l JOIN r WITHIN 1 SECOND ON l.id = r.id;

--@test: both sides are windowed or neither is
--@expected.message: cannot join one that is not windowed
CREATE STREAM l (id INT KEY, a STRING) WITH (kafka_topic='l', value_format='JSON');
CREATE STREAM r (id INT KEY, b STRING)
  WITH (kafka_topic='r', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM o AS SELECT * FROM l JOIN r WITHIN 1 SECOND ON l.id = r.id;

--@test: sessions join only sessions
--@expected.message: session windows can join only another
CREATE STREAM l (id INT KEY, a STRING)
  WITH (kafka_topic='l', value_format='JSON', window_type='SESSION');
CREATE STREAM r (id INT KEY, b STRING)
  WITH (kafka_topic='r', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM o AS SELECT * FROM l JOIN r WITHIN 1 SECOND ON l.id = r.id;

--@test: a windowed source keeps its key
--@expected.message: can join only on its key
CREATE STREAM l (id INT KEY, a STRING)
  WITH (kafka_topic='l', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM r (id INT KEY, b STRING)
  WITH (kafka_topic='r', value_format='JSON', window_type='TUMBLING', window_size='1 SECOND');
CREATE STREAM o AS SELECT * FROM l JOIN r WITHIN 1 SECOND ON a = b;
