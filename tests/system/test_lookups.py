"""Pull queries for one key: by SQL, whose plan is kept, and by GET /tables/{name}/{key}."""

import http.client
import itertools
import json
from contextlib import closing
from urllib.parse import quote

import pytest

from weir import wait_for


def look_up(server, table, key):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", f"/tables/{table}/{quote(key, safe='')}")
        response = connection.getresponse()
        return response.status, json.loads(response.read()), response.headers


def test_a_key_is_found_with_its_partition_and_owner(server):
    server.declare("STREAM clicks (page STRING, n INT)")
    server.execute("CREATE TABLE hits AS SELECT page, SUM(n) AS n FROM clicks GROUP BY page;")
    pages = ["home", "/a/b?c=d#e", "100% é+", ""]
    server.execute("".join(f"INSERT INTO clicks VALUES ('{p}', {len(p)});" for p in pages))
    server.flush()
    partitions = {r["key"]: r["partition"] for r in server.read(server.topic("hits"))}
    for page in pages:
        status, row, headers = look_up(server, "hits", page)
        assert (status, row) == (200, {"PAGE": page, "N": len(page)})
        assert headers["Weir-Partition"] == str(partitions[page])
        assert headers["Weir-Owner"] == server.url

    status, error, headers = look_up(server, "HITS", "nowhere")
    assert (status, error["error_code"]) == (404, 40400)
    assert "Weir-Partition" in headers
    assert "NOPE does not exist" in look_up(server, "NOPE", "home")[1]["message"]
    assert "is a stream" in look_up(server, "clicks", "home")[1]["message"]


@pytest.mark.parametrize(
    ("columns", "values", "found", "misfit"),
    [
        ("k INT PRIMARY KEY", "-7", "-7", "2147483648"),
        ("k DECIMAL(4, 2) PRIMARY KEY", "1.5", "1.50", "one"),
        ("k DATE PRIMARY KEY", "'2026-01-31'", "2026-01-31", "2026-01-32"),
        ("k BOOLEAN PRIMARY KEY", "TRUE", "true", "null"),
        ("k INT PRIMARY KEY, j STRING PRIMARY KEY", "1, 'a'", '{"j": "a", "k": 1}', '{"k": 1}'),
    ],
)
def test_a_key_is_read_as_its_type(embedded_server, columns, values, found, misfit):
    embedded_server.execute(
        f"CREATE TABLE t ({columns}, v INT) WITH (KAFKA_TOPIC='t', FORMAT='JSON', PARTITIONS=3);"
        f"INSERT INTO t VALUES ({values}, 42);"
    )
    status, row, _ = look_up(embedded_server, "t", found)
    assert (status, row["V"]) == (200, 42)
    status, error, _ = look_up(embedded_server, "t", misfit)
    assert status == 400
    assert "the key does not fit the table T" in error["message"]


def test_a_windowed_key_gives_a_row_for_each_window(embedded_server):
    embedded_server.declare("STREAM s (k STRING KEY, v INT)")
    embedded_server.execute(
        "CREATE TABLE t AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND)"
        " GROUP BY k;"
        "INSERT INTO s (rowtime, k) VALUES (5, 'a'), (6, 'a'), (7, 'b'), (1500, 'a'); FLUSH;"
    )
    assert look_up(embedded_server, "t", "a")[1] == [
        {"K": "a", "WINDOWSTART": 0, "WINDOWEND": 1000, "N": 2},
        {"K": "a", "WINDOWSTART": 1000, "WINDOWEND": 2000, "N": 1},
    ]


def test_a_kept_plan_serves_neither_another_query_nor_another_table(embedded_server):
    server = embedded_server
    server.declare("TABLE t (k INT PRIMARY KEY, v STRING)")
    server.execute("INSERT INTO t VALUES (1, 'one'), (2, 'two');")
    assert server.pull("SELECT v, 1 FROM t WHERE k = 1;") == [["one", 1]]
    assert server.pull("SELECT v, 1 FROM t WHERE 2 = k;") == [["two", 1]]
    assert server.pull("SELECT v, 2 FROM t WHERE t.k = 2;") == [["two", 2]]
    assert server.pull("SELECT v, 1 FROM t WHERE k = 1 AND k = 2;") == []
    assert server.pull("SELECT v, 1 FROM t WHERE k = 1 AND v = 'two';") == []
    assert server.pull("SELECT v, 1 FROM t WHERE k = 4294967297;") == []
    assert "U" in server.refusal("SELECT v, 1 FROM t WHERE u.k = 1;", "/query")

    server.execute("DROP TABLE t DELETE TOPIC;")
    server.declare("TABLE t (k INT PRIMARY KEY, w INT, v DOUBLE)")
    server.execute("INSERT INTO t VALUES (1, 0, 0.5e0);")
    assert server.pull("SELECT v, 1 FROM t WHERE k = 1;") == [[0.5, 1]]


def test_a_kept_plan_answers_as_a_fresh_one_does(embedded_server):
    server = embedded_server
    server.declare("TABLE t (k INT PRIMARY KEY, v STRING)")
    server.execute("INSERT INTO t VALUES (1, 'one'), (2, 'two');")

    def compare(*shapes):
        for shape, key in itertools.product(shapes, (1, 2, 3)):
            fresh = server.pull(shape.format(f"WHERE k IN ({key})"))
            assert server.pull(shape.format(f"WHERE k = {key}")) == fresh, shape

    compare(
        "SELECT * FROM t {};",
        "SELECT * FROM t {} LIMIT 0;",
        "SELECT COUNT(*), MAX(v) FROM t {};",
        "SELECT v, COUNT(*) FROM t {} GROUP BY v HAVING v = 'one';",
        "SELECT v, COUNT(*) FROM t {} GROUP BY v HAVING v = 'two';",
        "SELECT v FROM t {} ORDER BY v;",
    )
    server.execute("ALTER TABLE t ADD COLUMN w INT;")
    compare("SELECT * FROM t {};")
    for factor in (2, 3):
        server.execute(f"CREATE OR REPLACE FUNCTION f(x INT) RETURNS INT AS x * {factor};")
        assert server.pull("SELECT f(k) FROM t WHERE k = 1;") == [[factor]]

    changing = "SELECT UUID(), UNIX_TIMESTAMP() FROM t WHERE k = 1;"
    [[first_id, first_ms]] = server.pull(changing)
    assert server.pull(changing)[0][0] != first_id
    wait_for(lambda: server.pull(changing)[0][1] > first_ms, "the clock to move")
