--@test: columns are inferred with nested values, widening, nulls and conflicts, and then stay
CREATE STREAM raw (text STRING) WITH (kafka_topic='t', value_format='KAFKA');
INSERT INTO raw VALUES
  ('{"id": 1, "price": 2, "ok": true, "note": null, "mixed": 1, "tags": [], "at": {"x": 1}}'),
  ('not JSON'), ('[1]'),
  ('{"ID": 2, "price": 2.5, "mixed": {"a": [1]}, "at": {"y": [1, 2.5, null]}, "extra": {}, "big": 9223372036854775808}');
CREATE STREAM s WITH (kafka_topic='t', value_format='JSON', infer_schema=true);
INSERT INTO raw VALUES ('{"id": 3, "later": 1}');
--@restart
ASSERT STREAM s (id BIGINT, price DOUBLE, ok BOOLEAN, note STRING, mixed STRING, tags ARRAY<STRING>,
  `AT` STRUCT<x BIGINT, y ARRAY<DOUBLE>>, extra MAP<STRING, STRING>, big DOUBLE)
  WITH (kafka_topic='t', value_format='JSON');
ASSERT QUERY (SELECT id, price, mixed, `AT`->x, `AT`->y[2] FROM s)
  VALUES (1, 2.0, '1', 1, NULL), (2, 2.5, '{"a":[1]}', NULL, 2.5), (3, NULL, NULL, NULL, NULL);

--@test: declared columns keep their types, and a field cannot take a pseudocolumn's name
CREATE STREAM raw (k INT KEY, text STRING) WITH (kafka_topic='t', value_format='KAFKA');
INSERT INTO raw VALUES (7, '{"id": 7, "price": 1.50, "ts": 5000, "rowtime": 1, "first name": "a", "café": 1}');
CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(4, 2))
  WITH (kafka_topic='t', value_format='JSON', infer_schema=true, timestamp='ts');
ASSERT QUERY (SELECT *, rowtime FROM t) VALUES (7, 5000, 'a', 1, 1.50, 5000);

--@test: every topic of a pattern is sampled, and arrays of objects merge their fields
CREATE STREAM a (text STRING) WITH (kafka_topic='e_a', value_format='KAFKA');
CREATE STREAM b (text STRING) WITH (kafka_topic='e_b', value_format='KAFKA');
INSERT INTO a VALUES ('{"items": [{"n": 1}, {"s": "x"}]}');
INSERT INTO b VALUES ('{"items": [{"n": 0.5}], "b": [1, "x"]}');
CREATE STREAM s WITH (kafka_topic_pattern='e_.', value_format='JSON', infer_schema=true);
ASSERT QUERY (SELECT items[1]->n, items[2]->s, b FROM s) VALUES (1.0, 'x', NULL), (0.5, NULL, ARRAY['1', 'x']);

--@test: a bare value is inferred as ROWVAL
CREATE STREAM raw (text STRING) WITH (kafka_topic='t', value_format='KAFKA');
INSERT INTO raw VALUES ('[1, 2]');
CREATE STREAM s WITH (kafka_topic='t', value_format='JSON', infer_schema=true, wrap_single_value=false);
ASSERT QUERY (SELECT rowval[2] FROM s) VALUES (2);

--@test: an empty topic has no columns to infer
--@expected.message: 't' is empty, or holds no JSON objects to sample
CREATE STREAM s WITH (kafka_topic='t', value_format='JSON', infer_schema=true);

--@test: only JSON is sampled
--@expected.message: INFER_SCHEMA samples JSON values, and these are DELIMITED
CREATE STREAM s WITH (kafka_topic='t', value_format='DELIMITED', infer_schema=true);

--@test: a query's columns are not sampled
--@expected.message: INFER_SCHEMA cannot be set here, because it follows from the query
CREATE STREAM s (v INT) WITH (kafka_topic='s', value_format='JSON');
CREATE STREAM o WITH (infer_schema=true) AS SELECT * FROM s;
