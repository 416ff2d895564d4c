"""POST /inserts-stream."""

import json
from contextlib import closing

import pytest

from weir import Server
from wire import Http2


def lines(*items) -> bytes:
    return "".join(json.dumps(item) + "\n" for item in items).encode()


def acknowledgements(count: int) -> list:
    return [{"seq": seq, "status": "ok"} for seq in range(count)]


def insert(server: Server, target: str, *rows) -> list:
    """Over HTTP/1.1."""
    reply = server.request("POST", "/inserts-stream", lines({"target": target}, *rows).decode())
    return [json.loads(line) for line in reply.ok().text.splitlines()]


def test_rows_are_acknowledged_while_the_request_is_open(server: Server):
    server.declare("STREAM rides (bike STRING KEY, km INT)", partitions=1)
    with Http2(server) as client:
        stream = client.open("POST", "/inserts-stream")
        client.send(stream, lines({"target": "rides", "properties": {}}))
        client.until(lambda: stream.headers)
        assert stream.headers == {":status": "200"}
        client.send(stream, b'{"bike": "a", "km": 1}\r\n\n{"bike": "b", ')
        client.until(lambda: stream.frames)
        assert server.pull("SELECT * FROM rides;") == [["a", 1]]
        server.execute("ALTER STREAM rides ADD COLUMN note STRING;")
        client.send(stream, b'"note": "new"}', end=True)
        assert client.finish(stream).items() == acknowledgements(2)
    assert server.pull("SELECT * FROM rides;") == [["a", 1, None], ["b", None, "new"]]


@pytest.mark.parametrize("value_format", ["JSON", "AVRO"])
def test_every_type_is_read_and_names_are_folded(embedded_server: Server, value_format):
    embedded_server.declare(
        "TABLE things (id BIGINT PRIMARY KEY, `lower` BOOLEAN, x DOUBLE, d DECIMAL(20, 2), b BYTES,"
        " ts TIMESTAMP, dt DATE, t TIME, a ARRAY<INT>, m MAP<STRING, INT>, s STRUCT<f INT, g INT>)",
        value_format,
    )
    row = {"Id": 2**53 + 1, "`lower`": True, '"X"': 1.5, "d": "12.5", "b": "IQ==", "other": 1}
    row |= {"ts": "2026-01-01T09:30:00.250", "dt": "2026-01-01", "t": "09:30"}
    row |= {"a": [1, None], "m": {"k": 2}, "s": {"f": 3, "h": 4}}
    assert insert(embedded_server, "`THINGS`", row) == acknowledgements(1)
    query = embedded_server.push("SELECT * FROM things EMIT CHANGES LIMIT 1;")
    with closing(query):
        assert query.next_row() == [
            *(2**53 + 1, True, 1.5, 12.5, "IQ==", "2026-01-01T09:30:00.250", "2026-01-01", "09:30"),
            *([1, None], {"k": 2}, {"F": 3, "G": None}),
        ]


def test_the_first_bad_row_ends_the_reply(embedded_server: Server):
    embedded_server.declare("STREAM s (k STRING KEY, n INT, a ARRAY<INT>, h BYTES HEADER('h'))")
    bad_rows = {
        "the key column K needs a value": {"n": 1},
        "ROWTIME cannot be negative": {"k": "a", "rowtime": -1},
        "column N": {"k": "a", "n": 2**31},
        "column A": {"k": "a", "a": 1},
        "column K": {"k": {}},
        "the header column H": {"k": "a", "h": "IQ=="},
        "must be a JSON object": [],
    }
    for complaint, row in bad_rows.items():
        first, failure = insert(embedded_server, "s", {"k": "before"}, row, {"k": "after"})
        assert complaint in failure.pop("message")
        assert [first] == acknowledgements(1)
        assert failure == {"@type": "InsertError", "status": "error", "seq": 1, "error_code": 40000}
    assert embedded_server.pull("SELECT k FROM s;") == [["before"]] * len(bad_rows)


def test_a_target_that_takes_no_rows_is_refused(embedded_server: Server):
    embedded_server.declare("STREAM s (k STRING KEY, n INT)")
    embedded_server.execute(
        "CREATE TABLE w AS SELECT k, COUNT(*) FROM s WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k;"
        "CREATE SOURCE STREAM r (n INT) WITH (KAFKA_TOPIC='r', FORMAT='JSON', PARTITIONS=1);"
    )
    bodies = {f'{{"target": "{name}"}}\n{{}}': 40001 for name in ("nowhere", "w", "r", "`s`")}
    bodies |= dict.fromkeys(["", "{}", "[", '{"target": "s", "properties": {"no": 1}}'], 40000)
    for body, code in bodies.items():
        reply = embedded_server.request("POST", "/inserts-stream", body)
        assert (reply.status, reply.json()["error_code"]) == (400, code), body


def test_rows_are_refused_once_their_target_is_dropped(embedded_server: Server):
    embedded_server.declare("STREAM s (n INT)")
    with Http2(embedded_server) as client:
        stream = client.open("POST", "/inserts-stream", {"accept": "application/json"})
        client.send(stream, lines({"target": "s"}, {"n": 1}))
        client.until(lambda: b"ok" in stream.body)
        embedded_server.execute("DROP STREAM s;")
        client.send(stream, lines({"n": 2}))
        items = json.loads(client.finish(stream).body)
        assert [(item["seq"], item["status"]) for item in items] == [(0, "ok"), (1, "error")]


def test_only_lines_and_unsent_acknowledgements_have_a_limit(new_server):
    server = new_server(None)
    server.settings["weir.http.max.body.bytes"] = "64k"
    server.start()
    server.declare("STREAM s (n INT, padding STRING)", partitions=1)
    rows = [{"n": n, "padding": "x" * 200} for n in range(20_000)]
    with Http2(server) as client:
        stream = client.open("POST", "/inserts-stream")
        client.send(stream, lines({"target": "s"}, *rows), end=True)
        assert client.finish(stream).items() == acknowledgements(len(rows))
    assert insert(server, "s", {"padding": "x" * 65536})[0]["error_code"] == 41300

    *accepted, failure = insert(server, "s", *rows)
    assert (failure["error_code"], failure["seq"]) == (41300, len(accepted))
    assert server.pull("SELECT n FROM s;") == [[n] for n in [*range(20_000), *range(len(accepted))]]


def test_rowtime_is_the_timestamp_and_only_a_stream_takes_a_null_key(embedded_server: Server):
    topic = embedded_server.declare("STREAM s (k STRING KEY, n INT)")
    embedded_server.declare("TABLE t (k STRING PRIMARY KEY, n INT)")
    row = {"k": None, "n": 1, "rowtime": 1234}
    assert insert(embedded_server, "s", row) == acknowledgements(1)
    [record] = embedded_server.read(topic)
    assert (record["key"], record["value"], record["timestamp"]) == (None, {"N": 1}, 1234)
    assert "K needs a value" in insert(embedded_server, "t", row)[0]["message"]
