-- GROUP BY and HAVING, without windows.

--@test: grouping by the key updates a row at a time, across a restart
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT COUNT(*) AS n, id, SUM(qty) AS total FROM s GROUP BY id;
ASSERT TABLE o (id INT PRIMARY KEY, n BIGINT, total INT);
INSERT INTO s VALUES (1, 'pen', 4), (2, 'pen', 5);
--@restart
INSERT INTO s VALUES (1, 'ink', 6);
ASSERT VALUES o VALUES (1, 1, 4);
ASSERT VALUES o VALUES (2, 1, 5);
ASSERT VALUES o VALUES (1, 2, 10);
ASSERT QUERY (SELECT * FROM o) VALUES (1, 2, 10), (2, 1, 5);

--@test: grouping by a value gathers rows from every key, across a restart
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, COUNT(qty), MIN(qty), MAX(qty), AVG(qty), SUM(id)
  FROM s GROUP BY item;
INSERT INTO s VALUES (1, 'pen', 4), (2, 'ink', 5), (3, 'pen', NULL);
--@restart
INSERT INTO s VALUES (4, 'pen', 1), (NULL, 'ink', 7);
ASSERT QUERY (SELECT * FROM o) VALUES ('pen', 2, 1, 4, 2.5, 8), ('ink', 2, 5, 7, 6.0, 2);

--@test: a row with a NULL grouping column belongs to no group
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE by_key AS SELECT id, COUNT(*) FROM s GROUP BY id;
CREATE TABLE by_both AS SELECT item, qty, COUNT(*) FROM s GROUP BY item, qty;
INSERT INTO s VALUES (NULL, 'pen', 1), (1, NULL, 1), (1, 'pen', NULL);
ASSERT QUERY (SELECT * FROM by_key) VALUES (1, 2);
ASSERT QUERY (SELECT * FROM by_both) VALUES ('pen', 1, 1);

--@test: groupings may be expressions, and other columns may be computed from them
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT qty / 10 AS tens, LCASE(item), qty / 10 + COUNT(*) AS mixed, 'x' AS tag
  FROM s WHERE id > 0 GROUP BY LCASE(s.item), qty / 10;
ASSERT TABLE o (ksql_col_0 STRING PRIMARY KEY, tens INT PRIMARY KEY, mixed BIGINT, tag STRING);
INSERT INTO s VALUES (1, 'Pen', 51), (0, 'pen', 52), (2, 'pen', 9);
--@restart
INSERT INTO s VALUES (3, 'PEN', 59);
ASSERT QUERY (SELECT * FROM o) VALUES ('pen', 5, 7, 'x'), ('pen', 0, 1, 'x');

--@test: a constant makes one group, and ROWTIME can be aggregated
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT 1 AS whole, MIN(rowtime) AS earliest, COUNT(1) + 1 AS n FROM s GROUP BY 1;
INSERT INTO s (rowtime, id) VALUES (300, 1), (100, 2), (200, 3);
ASSERT QUERY (SELECT whole, earliest, n, rowtime FROM o) VALUES (1, 100, 4, 300);

--@test: HAVING hides a group but keeps counting it, across a restart
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, COUNT(*) AS n FROM s GROUP BY item HAVING SUM(qty) > 5;
INSERT INTO s VALUES (1, 'pen', 3), (1, 'ink', 6);
ASSERT VALUES o VALUES ('ink', 1);
ASSERT QUERY (SELECT * FROM o) VALUES ('ink', 1);
--@restart
INSERT INTO s VALUES (1, 'ink', -1), (1, 'ink', -1), (1, 'pen', 3);
ASSERT NULL VALUES o (item) KEY ('ink');
ASSERT VALUES o VALUES ('pen', 2);
ASSERT QUERY (SELECT * FROM o) VALUES ('pen', 2);
ASSERT QUERY (SELECT * FROM o WHERE item = 'ink');

--@test: a selected column must be grouped
--@expected.message: QTY in SELECT is not part of GROUP BY
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, qty + COUNT(*) FROM s GROUP BY item;

--@test: a grouped expression does not offer its parts
--@expected.message: ITEM in HAVING is not part of GROUP BY
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT LCASE(item), COUNT(*) FROM s GROUP BY LCASE(item) HAVING item = 'a';

--@test: every grouping must be selected
--@expected.message: Add QTY to the select list
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, COUNT(*) FROM s GROUP BY item, qty;

--@test: a grouping is listed once
--@expected.message: appears twice in GROUP BY
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, COUNT(*) FROM s GROUP BY item, item;

--@test: GROUP BY needs an aggregate
--@expected.message: needs an aggregate function
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, 1 FROM s GROUP BY item;

--@test: a misspelt aggregate gets a suggestion
--@expected.message: Did you mean COUNT?
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, CUONT(qty) FROM s GROUP BY item;

--@test: aggregates do not nest
--@expected.message: the arguments of SUM
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, SUM(COUNT(*)) FROM s GROUP BY item;

--@test: WHERE comes before aggregation
--@expected.message: Aggregates go in the SELECT or HAVING
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE TABLE o AS SELECT item, COUNT(*) FROM s WHERE COUNT(*) > 1 GROUP BY item;

--@test: HAVING needs groups
--@expected.message: HAVING needs an aggregate function
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT * FROM s HAVING qty > 1;

--@test: an aggregation is no stream
--@expected.message: Write CREATE TABLE
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', format='JSON');
CREATE STREAM o AS SELECT item, COUNT(*) FROM s GROUP BY item;
