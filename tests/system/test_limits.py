"""Past a limit the refusal names it, and the server goes on. Below it, the answer is right."""

import json
import random
import socket

import pytest

MIB = 1024 * 1024


def listed(pattern, count, separator=", "):
    return separator.join(pattern.format(n) for n in range(count))


def nested(opening, inside, closing, levels):
    return opening * levels + inside + closing * levels


@pytest.fixture
def numbers(embedded_server):
    """Its stream NUMBERS has the rows 0, 1 and 2."""
    topic = embedded_server.declare("STREAM numbers (n INT)", partitions=1)
    embedded_server.append(topic, ({"value": {"n": n}} for n in range(3)))
    return embedded_server


def test_a_stream_of_a_thousand_columns_works_throughout(server):
    width = 1000
    topic = server.declare(f"STREAM wide (k INT KEY, {listed('c{} INT', width)})", partitions=1)
    shuffler = random.Random(4)
    for key in range(3):
        order = shuffler.sample(range(width), width)
        server.append(topic, [{"key": key, "value": {f"c{n}": n + key for n in order}}])
    server.execute(f"""
        CREATE STREAM copied AS SELECT * FROM wide;
        CREATE TABLE sums AS SELECT 1 AS one, {listed("SUM(c{})", width)} FROM wide GROUP BY 1;
    """)
    server.flush()

    fields = server.execute("DESCRIBE copied;")["sourceDescription"]["fields"]
    assert [field["name"] for field in fields] == ["K", *(f"C{n}" for n in range(width))]
    rows = [[key, *range(key, width + key)] for key in range(3)]
    assert server.pull("SELECT * FROM copied;") == rows
    assert server.pull("SELECT * FROM sums;") == [[1, *(3 * n + 3 for n in range(width))]]
    totals = server.pull(f"SELECT {listed('c{}', width, ' + ')} FROM wide;")
    assert totals == [[sum(row[1:])] for row in rows]


@pytest.mark.parametrize("value_format", ["AVRO", "JSON_SR", "PROTOBUF", "PROTOBUF_NOSR"])
def test_a_thousand_columns_find_their_fields(embedded_server, value_format):
    server = embedded_server
    topic = server.declare(f"STREAM wide ({listed('c{} INT', 1000)})", value_format, 1)
    order = random.Random(5).sample(range(1000), 1000)
    server.append(topic, [{"value": {f"{'cC'[n % 2]}{n}": n + 1 for n in order}}])
    server.execute("CREATE STREAM copied AS SELECT * FROM wide;")
    server.flush()
    assert server.pull("SELECT * FROM copied;") == [list(range(1, 1001))]


def test_long_lists_and_chains_filter_and_find_keys(server):
    topic = server.declare("TABLE stock (id INT PRIMARY KEY, n INT)", partitions=1)
    server.append(topic, ({"key": n, "value": {"n": n}} for n in (-1, 0, 9999, 10000)))
    server.execute(f"CREATE TABLE kept AS SELECT * FROM stock WHERE n IN ({listed('{}', 10000)});")
    server.flush()
    expected = {0: 0, 9999: 9999}
    assert server.pull_pairs("SELECT * FROM kept;") == expected
    for condition in f"id IN ({listed('{}', 10000)})", listed("id = {}", 10000, " OR "):
        assert server.pull_pairs(f"SELECT * FROM stock WHERE {condition};") == expected
    excluding = listed("id <> {}", 10000, " AND ")
    assert set(server.pull_pairs(f"SELECT * FROM stock WHERE {excluding};")) == {-1, 10000}


def test_the_deepest_expression_and_type_run(numbers):
    absolute = nested("ABS(", "n", ")", 1999)
    deep_type = nested("ARRAY<", "INT", ">", 499)
    numbers.execute(f"""
        CREATE STREAM deep AS SELECT {absolute} AS a, {nested("ARRAY[", "n", "]", 499)} AS b
            FROM numbers;
        CREATE STREAM again (b {deep_type})
            WITH (KAFKA_TOPIC='{numbers.topic("deep")}', VALUE_FORMAT='JSON');
    """)
    numbers.flush()
    assert numbers.pull("SELECT a FROM deep;") == [[0], [1], [2]]
    assert numbers.pull(f"SELECT b{'[1]' * 499} FROM again;") == [[0], [1], [2]]


DOUBLING = nested("TRANSFORM(", "ARRAY[n]", ", x => STRUCT(a := x, b := x))", 60)
SELF_JOINS = listed("JOIN numbers n{0} WITHIN 1 SECOND ON numbers.n = n{0}.n", 65, " ")
HOPS = "WINDOW HOPPING (SIZE 1 DAY, ADVANCE BY 1 SECOND)"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"'{'x' * 4 * MIB}' FROM numbers", "the limit is 4 MiB"),
        (f"{listed('n', 100000, ' + ')} FROM numbers", "more than 2000 levels"),
        (f"{nested('(', 'n', ')', 100000)} FROM numbers", "more than 2000 levels"),
        (f"{nested('ARRAY[', 'n', ']', 500)} FROM numbers", "more than 500 levels"),
        (f"CAST(NULL AS {nested('ARRAY<', 'INT', '>', 500)}) FROM numbers", "more than 500 levels"),
        (f"{DOUBLING} FROM numbers", "100000 columns and fields"),
        (f"{listed('*', 100001)} FROM numbers", "100000 columns and fields"),
        (f"COUNT(*) FROM numbers GROUP BY {listed('n + {}', 1001)}", "limited to 1000 columns"),
        (f"COUNT(*) FROM numbers {HOPS} GROUP BY n", "the limit is 10000"),
        (f"* FROM numbers {SELF_JOINS}", "64"),
    ],
    ids=["size", "sum", "brackets", "array", "type", "doubling", "stars", "keys", "hops", "joins"],
)
def test_a_query_past_a_limit_is_refused(numbers, query, expected):
    assert expected in numbers.refusal(f"SELECT {query} EMIT CHANGES;", "/query")
    assert numbers.pull("SELECT n FROM numbers;") == [[0], [1], [2]]


def test_types_and_variables_cannot_multiply_without_end(numbers):
    doubling = (f"CREATE TYPE t{n + 1} AS STRUCT<a t{n}, b t{n}>;" for n in range(40))
    assert "256 KiB" in numbers.refusal("CREATE TYPE t0 AS INT;" + "".join(doubling))
    wide = f"CREATE TYPE wide AS STRUCT<{listed('f{} INT', 5000)}>;"
    assert "4 MiB" in numbers.refusal(f"{wide} CREATE STREAM s ({listed('c{} wide', 5000)});")
    wider = f"CREATE STREAM s ({listed('c{} wide', 21)}) WITH (KAFKA_TOPIC='s', FORMAT='JSON');"
    assert "100000" in numbers.refusal(wide + wider)
    assert "1 MiB" in numbers.refusal("DEFINE v = 'x';" + "DEFINE v = '${v}${v}';" * 40)


def test_a_statement_too_large_for_the_command_topic_is_refused(kafka_server):
    kafka_server.declare("STREAM notes (note STRING)")
    sql = f"CREATE STREAM s AS SELECT * FROM notes WHERE note = '{'x' * MIB}';"
    assert "command_topic': a record or a batch is too large" in kafka_server.refusal(sql)
    assert kafka_server.start_query("CREATE STREAM s AS SELECT * FROM notes;")


def test_a_request_past_a_limit_is_refused(numbers):
    path = f"/topics/{numbers.topic('numbers')}/records"
    assert numbers.request("POST", path, " " * (64 * MIB + 1)).status == 413
    with socket.create_connection(("127.0.0.1", numbers.port)) as client:
        headers = f"Host: weir\r\nContent-Length: {1 << 40}\r\nExpect: 100-continue"
        client.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert client.makefile().readline().split()[1] == "413"
    variables = {"sessionVariables": {f"v{n}": n for n in range(10000)}}
    assert "more than 10000 values" in numbers.request("POST", "/ksql", json.dumps(variables)).text
    crowded = json.dumps({"value": [0] * 1000000})
    assert "more than 1000000 values" in numbers.request("POST", path, crowded).text
    assert "too deeply" in numbers.request("POST", path, "[" * 1000000).text
    assert len(numbers.pull("SELECT n FROM numbers;")) == 3
