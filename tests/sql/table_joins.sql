-- Table-table joins, by key and by foreign key. In the KAFKA format, a NULL value is a deletion.

--@test: an inner join follows both tables and takes the later time, across a restart
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT l.id, a, b FROM l JOIN r ON l.id = r.id;
INSERT INTO l (rowtime, id, a) VALUES (50, 1, 'x'), (50, 2, 'alone'), (60, 3, 'w');
--@restart
INSERT INTO r (rowtime, id, b) VALUES (10, 1, 'y'), (70, 3, 'z'), (80, 1, NULL);
ASSERT VALUES o (rowtime, l_id, a, b) VALUES (50, 1, 'x', 'y');
ASSERT VALUES o (rowtime, l_id, a, b) VALUES (70, 3, 'w', 'z');
ASSERT NULL VALUES o (l_id) KEY (1);
--@restart
ASSERT QUERY (SELECT * FROM o) VALUES (3, 'w', 'z');
ASSERT QUERY (SELECT b, rowtime FROM o WHERE l_id = 3) VALUES ('z', 70);

--@test: a left join outlives its right row, across a restart
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT * FROM l LEFT JOIN r ON l.id = r.id;
INSERT INTO r VALUES (1, 'y'), (2, 'unused');
INSERT INTO l VALUES (3, NULL), (1, 'x');
--@restart
INSERT INTO r VALUES (1, NULL);
INSERT INTO l VALUES (1, NULL);
ASSERT VALUES o VALUES (1, 'x', 1, 'y');
ASSERT VALUES o VALUES (1, 'x', NULL, NULL);
ASSERT NULL VALUES o (l_id) KEY (1);

--@test: a right join is keyed even where the left row is missing
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS
  SELECT l.id, AS_VALUE(l.id) AS copy, b FROM l RIGHT JOIN r ON l.id = r.id;
INSERT INTO l VALUES (1, 'x'), (3, 'unused');
--@restart
INSERT INTO r VALUES (1, 'y'), (2, 'z');
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1, 'y'), (2, NULL, 'z');

--@test: a full join's row goes when both are gone, across a restart
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT rowkey, a, b FROM l FULL JOIN r ON l.id = r.id;
INSERT INTO l VALUES (1, 'x');
INSERT INTO r VALUES (1, 'y');
--@restart
INSERT INTO l VALUES (1, NULL);
INSERT INTO r VALUES (1, NULL);
ASSERT VALUES o VALUES (1, 'x', NULL);
ASSERT VALUES o VALUES (1, 'x', 'y');
ASSERT VALUES o VALUES (1, NULL, 'y');
ASSERT NULL VALUES o (rowkey) KEY (1);

--@test: full joins chain on the synthetic key
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE u (id INT PRIMARY KEY, c STRING) WITH (kafka_topic='u', format='KAFKA');
CREATE TABLE o WITH (value_format='JSON') AS SELECT rowkey, a, b, c FROM l
  FULL JOIN r ON l.id = r.id FULL JOIN u ON rowkey = u.id;
INSERT INTO l VALUES (1, 'x');
INSERT INTO r VALUES (2, 'y');
--@restart
INSERT INTO u VALUES (2, 'z'), (3, 'w');
ASSERT QUERY (SELECT * FROM o) VALUES (1, 'x', NULL, NULL), (2, NULL, 'y', 'z'), (3, NULL, NULL, 'w');

--@test: a table with other partitions brings its deletions, and WHERE deletes too
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE o WITH (value_format='JSON') AS SELECT id, title FROM l JOIN cities ON id = code
  WHERE a <> title;
INSERT INTO l VALUES (1, 'x'), (2, 'x'), (3, 'x');
INSERT INTO cities VALUES (1, 'Oslo'), (2, 'Rome'), (3, 'Bern');
--@restart
INSERT INTO cities VALUES (1, NULL), (2, 'x');
ASSERT QUERY (SELECT * FROM o) VALUES (3, 'Bern');

--@test: a foreign key follows its row, and leaves the old one, across restarts
CREATE TABLE people (name STRING PRIMARY KEY, city INT) WITH (kafka_topic='p', format='KAFKA');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE o AS SELECT name, title FROM people JOIN cities ON city = code;
INSERT INTO cities VALUES (1, 'Oslo'), (2, 'Rome');
INSERT INTO people VALUES ('eve', 9), ('ann', 1), ('bob', 1);
ASSERT VALUES o VALUES ('ann', 'Oslo');
ASSERT VALUES o VALUES ('bob', 'Oslo');
--@restart
INSERT INTO people VALUES ('ann', 2);
ASSERT VALUES o VALUES ('ann', 'Rome');
--@restart
INSERT INTO cities VALUES (1, 'Christiania'), (9, 'Bern'), (2, NULL);
ASSERT VALUES o VALUES ('bob', 'Christiania');
ASSERT VALUES o VALUES ('eve', 'Bern');
ASSERT NULL VALUES o (name) KEY ('ann');
INSERT INTO people VALUES ('bob', NULL), ('eve', 5);
ASSERT NULL VALUES o (name) KEY ('bob');
ASSERT NULL VALUES o (name) KEY ('eve');
INSERT INTO cities VALUES (1, 'Oslo'), (2, 'Roma');
ASSERT QUERY (SELECT * FROM o) VALUES ('ann', 'Roma');

--@test: a left join keeps a row whose foreign key is NULL or names nothing, across a restart
CREATE TABLE shops (chain STRING PRIMARY KEY, n INT PRIMARY KEY, city INT)
  WITH (kafka_topic='s', format='JSON');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE o AS SELECT chain, n, code, title FROM shops LEFT JOIN cities ON code = city + 1;
INSERT INTO cities VALUES (1, 'Oslo');
INSERT INTO shops VALUES ('a', 1, 0), ('a', 2, NULL), ('b', 1, 7), ('b', 2, NULL);
--@restart
INSERT INTO shops VALUES ('a', 1, NULL), ('a', 2, 0);
INSERT INTO cities VALUES (1, 'Bergen');
ASSERT QUERY (SELECT * FROM o)
  VALUES ('a', 1, NULL, NULL), ('a', 2, 1, 'Bergen'), ('b', 1, NULL, NULL), ('b', 2, NULL, NULL);

--@test: foreign keys chain with each other and with keys, across a restart
CREATE TABLE people (name STRING PRIMARY KEY, city INT) WITH (kafka_topic='p', format='KAFKA');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE mayors (town STRING PRIMARY KEY, mayor STRING) WITH (kafka_topic='m', format='KAFKA');
CREATE TABLE ages (who STRING PRIMARY KEY, age INT) WITH (kafka_topic='a', format='JSON');
CREATE TABLE o WITH (value_format='JSON') AS SELECT name, mayor, age FROM people
  JOIN cities ON city = code LEFT JOIN mayors ON title = town JOIN ages ON who = name;
INSERT INTO people VALUES ('ann', 1), ('bob', 2), ('eve', 1);
INSERT INTO ages VALUES ('ann', 30), ('bob', 40);
INSERT INTO mayors VALUES ('Oslo', 'kim'), ('Bern', 'lou');
INSERT INTO cities VALUES (1, 'Oslo'), (2, 'Rome');
ASSERT QUERY (SELECT * FROM o) VALUES ('ann', 'kim', 30), ('bob', NULL, 40);
--@restart
INSERT INTO cities VALUES (1, 'Bern'), (2, NULL);
INSERT INTO mayors VALUES ('Oslo', 'max');
ASSERT QUERY (SELECT * FROM o) VALUES ('ann', 'lou', 30);

--@test: rows with no match are in no group of the missing side's key, across a restart
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o AS SELECT r.id, COUNT(*) AS n FROM l LEFT JOIN r ON l.id = r.id GROUP BY r.id;
INSERT INTO l VALUES (1, 'x'), (2, 'x'), (3, 'x');
INSERT INTO r VALUES (1, 'y'), (2, 'y');
--@restart
INSERT INTO r VALUES (2, NULL);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 1), (2, 0);

--@test: one update reaches more subscribers than a chunk holds
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE STREAM seeds (digits ARRAY<INT>) WITH (kafka_topic='seeds', value_format='JSON');
CREATE STREAM tens AS SELECT digits, EXPLODE(digits) AS n FROM seeds;
CREATE STREAM hundreds AS SELECT digits, n * 10 + EXPLODE(digits) AS n FROM tens;
CREATE STREAM thousands AS SELECT n * 10 + EXPLODE(digits) AS n FROM hundreds;
CREATE TABLE homes AS SELECT n, MAX(1) AS city FROM thousands GROUP BY n;
CREATE TABLE o WITH (kafka_topic='o') AS SELECT n, title FROM homes JOIN cities ON city = code;
CREATE STREAM updates (n INT KEY, title STRING) WITH (kafka_topic='o', value_format='JSON');
CREATE TABLE totals AS SELECT title, COUNT(*) AS c, SUM(n) AS s FROM updates GROUP BY title;
INSERT INTO seeds VALUES (ARRAY[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
--@restart
INSERT INTO cities VALUES (1, 'Oslo');
ASSERT QUERY (SELECT * FROM totals) VALUES ('Oslo', 1000, 499500);

--@test: the right table is joined on its key
--@expected.message: Join on R.ID
CREATE TABLE l (id INT PRIMARY KEY, a STRING) WITH (kafka_topic='l', format='KAFKA');
CREATE TABLE r (id INT PRIMARY KEY, b STRING) WITH (kafka_topic='r', format='KAFKA');
CREATE TABLE o AS SELECT l.id, b FROM l JOIN r ON a = b;

--@test: a foreign key does not drive an outer join from the right
--@expected.message: joins only by INNER or LEFT JOIN
CREATE TABLE people (name STRING PRIMARY KEY, city INT) WITH (kafka_topic='p', format='KAFKA');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE o AS SELECT name, title FROM people FULL JOIN cities ON city = code;

--@test: a foreign-key join keeps the left table's key
--@expected.message: Add PEOPLE.NAME to the select list
CREATE TABLE people (name STRING PRIMARY KEY, city INT) WITH (kafka_topic='p', format='KAFKA');
CREATE TABLE cities (code INT PRIMARY KEY, title STRING)
  WITH (kafka_topic='c', format='KAFKA', partitions=3);
CREATE TABLE o AS SELECT code, title FROM people JOIN cities ON city = code;
