-- PARTITION BY.

--@test: a column becomes the key, and a star puts the old key last
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY item;
--@restart
ASSERT STREAM o (item STRING KEY, qty INT, id INT);
INSERT INTO s VALUES (1, 'pen', 4), (NULL, 'ink', 5), (3, NULL, 6);
ASSERT VALUES o VALUES ('pen', 4, 1);
ASSERT VALUES o VALUES ('ink', 5, NULL);
ASSERT VALUES o VALUES (NULL, 6, 3);

--@test: an expression becomes the key, however its columns are qualified
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT item, s.qty % 2 AS parity FROM s WHERE id > 1 PARTITION BY qty % 2;
ASSERT STREAM o (parity INT KEY, item STRING);
INSERT INTO s VALUES (1, 'pen', 4), (2, 'ink', 5);
ASSERT VALUES o VALUES (1, 'ink');

--@test: a star names a computed key
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY UCASE(item);
ASSERT STREAM o (ksql_col_0 STRING KEY, item STRING, qty INT, id INT);
INSERT INTO s VALUES (1, 'pen', 4);
ASSERT VALUES o VALUES ('PEN', 'pen', 4, 1);

--@test: several key columns take the clause's order
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (key_format='JSON') AS SELECT id, item, qty FROM s PARTITION BY qty, id;
ASSERT STREAM o (qty INT KEY, id INT KEY, item STRING);
INSERT INTO s VALUES (1, 'pen', 4);
ASSERT VALUES o VALUES (4, 1, 'pen');

--@test: NULL removes the key
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY NULL;
CREATE STREAM raw (k INT KEY, id INT) WITH (kafka_topic='O', value_format='JSON');
--@restart
ASSERT STREAM o (item STRING, qty INT, id INT);
INSERT INTO s VALUES (1, 'pen', 4);
ASSERT VALUES raw VALUES (NULL, 1);

--@test: a record with no value gets a key computed from its old one
CREATE STREAM s (id INT KEY, item STRING) WITH (kafka_topic='s', format='KAFKA');
CREATE STREAM o AS SELECT id + 1 AS successor, item FROM s PARTITION BY id + 1;
INSERT INTO s VALUES (1, NULL);
ASSERT NULL VALUES o (successor) KEY (2);

--@test: a record with no value has nothing else to compute a key from
CREATE STREAM s (id INT KEY, item STRING) WITH (kafka_topic='s', format='KAFKA');
CREATE STREAM o WITH (key_format='JSON') AS SELECT item IS NULL AS blank, rowtime AS t, item FROM s
  PARTITION BY item IS NULL, rowtime;
INSERT INTO s VALUES (1, NULL);
ASSERT NULL VALUES o (blank, t) KEY (NULL, NULL);

--@test: the new key must be selected
--@expected.message: Add QTY + 1 to the select list
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT id, qty FROM s PARTITION BY qty + 1;

--@test: the clause reads the source, not the select list
--@expected.message: unknown column THING in PARTITION BY
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT item AS thing, qty FROM s PARTITION BY thing;

--@test: a key column is listed once
--@expected.message: S.ITEM appears twice in PARTITION BY
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY item, s.item;

--@test: NULL stands alone
--@expected.message: cannot be a key column
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY item, NULL;

--@test: no key has no format
--@expected.message: PARTITION BY NULL has no key
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (key_format='JSON') AS SELECT * FROM s PARTITION BY NULL;

--@test: the inherited key format must carry the new key
--@expected.message: the key of O
CREATE STREAM s (id INT KEY, item STRING, qty INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o AS SELECT * FROM s PARTITION BY item, qty;

--@test: each result of a table function can be the key of its own row
CREATE STREAM posts (id INT KEY, tags ARRAY<STRING>) WITH (kafka_topic='posts', format='JSON');
CREATE STREAM tagged AS SELECT id, UCASE(EXPLODE(tags)) AS tag, EXPLODE(tags) AS written FROM posts
  PARTITION BY UCASE(EXPLODE(tags));
--@restart
INSERT INTO posts VALUES (7, ARRAY['a', 'b']);
ASSERT STREAM tagged (tag STRING KEY, id INT, written STRING);
ASSERT QUERY (SELECT * FROM tagged) VALUES ('A', 7, 'a'), ('B', 7, 'b');
