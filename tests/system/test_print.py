"""PRINT shows any topic, and says what format its records are in."""

import http.client
import json
import re
from contextlib import closing, contextmanager

import pytest

import weir

AT = 1767259800250
ROWTIME = "rowtime: 2026/01/01 09:30:00.250 Z"
ROW = '{"BIKE":"b-17","KM":4}'


def printed(server, clauses):
    return [
        line
        for line in server.post_sql(f"PRINT {clauses};", "/query").ok().text.split("\n")
        if line
    ]


def record_line(key, value):
    return f"{ROWTIME}, key: {key}, value: {value}, partition: 0"


def text_topic(server, values):
    topic = server.topic("notes")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=1);")
    server.append(topic, ({"value": value, "timestamp": AT} for value in values))
    return topic


@contextmanager
def opened(server, path, body, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=weir.TIMEOUT_S)
    with closing(connection):
        connection.request("POST", path, json.dumps(body), headers or {})
        with connection.getresponse() as response:
            yield response


def test_every_format_is_recognised_with_or_without_a_source(server):
    message = r"\x0A\x05b-170\x10\x04"
    shown = {
        "JSON": (ROW, "JSON or KAFKA_STRING", ROW),
        "DELIMITED": ("b-17,4", "DELIMITED or KAFKA_STRING", "b-17,4"),
        "AVRO": (ROW, "AVRO", ROW),
        "JSON_SR": (ROW, "JSON_SR", ROW),
        "PROTOBUF": (ROW, "PROTOBUF", ROW),
        "PROTOBUF_NOSR": (ROW.replace("17", "170"), "PROTOBUF_NOSR", message),
    }
    for name, (declared, guess, guessed) in shown.items():
        topic = server.declare(f"STREAM {name} (id INT KEY, bike STRING, km INT)", name, 1)
        bike = re.search(r"b-\d+", declared)[0]
        server.execute(
            f"INSERT INTO {name} (rowtime, id, bike, km) VALUES ({AT}, -7, '{bike}', 4);"
        )
        clauses = f"'{topic}' FROM BEGINNING LIMIT 1"
        key = "Key format: KAFKA_INT"
        assert printed(server, clauses) == [key, f"Value format: {name}", record_line(-7, declared)]
        server.execute(f"DROP STREAM {name};")
        assert printed(server, clauses) == [key, f"Value format: {guess}", record_line(-7, guessed)]


def test_formats_are_named_again_when_the_guess_changes(embedded_server):
    topic = text_topic(embedded_server, ['{ "a": 1 }', None, "[]", "two\nlines"])
    assert printed(embedded_server, f"'{topic}' FROM BEGINNING LIMIT 4") == [
        "Key format: no data yet",
        "Value format: JSON or KAFKA_STRING",
        record_line("<null>", '{"a":1}'),
        record_line("<null>", "<null>"),
        record_line("<null>", "[]"),
        "Key format: no data yet",
        "Value format: KAFKA_STRING",
        record_line("<null>", r"two\x0Alines"),
    ]


@pytest.mark.parametrize("clause", ["INTERVAL", "SAMPLE"])
def test_an_interval_passes_over_records(embedded_server, clause):
    topic = text_topic(embedded_server, map(str, range(10)))
    lines = printed(embedded_server, f"{topic} FROM BEGINNING {clause} 4 LIMIT 3")
    assert lines[2:] == [record_line("<null>", n) for n in (0, 4, 8)]


def test_print_follows_from_the_end_on_both_routes(server):
    topic = text_topic(server, ["old"])
    sql = f"PRINT '{topic}' LIMIT 1;"
    with (
        opened(server, "/query", {"ksql": sql}) as with_formats,
        opened(server, "/query-stream", {"sql": sql}) as bare,
    ):
        assert with_formats.readline() == b"\n"
        server.append(topic, [{"key": "k", "value": "new", "timestamp": AT}])
        assert bare.read().decode() == record_line("k", "new") + "\n"
        assert with_formats.read().decode().strip().split("\n")[2:] == [record_line("k", "new")]


def test_a_print_counts_as_a_push_query(new_server):
    server = new_server(None)
    server.settings["ksql.max.push.queries"] = "1"
    server.start()
    topic = server.declare("STREAM s (n INT)")
    once = f"PRINT '{topic}' LIMIT 0;"
    assert "does not exist" in server.refusal("PRINT 'nothing';", "/query")
    for _ in range(2):
        server.post_sql(once, "/query").ok()
    with opened(server, "/query", {"ksql": f"PRINT '{topic}';"}) as response:
        assert response.status == 200
        for sql in (once, "SELECT * FROM s EMIT CHANGES;"):
            assert "limit of 1 push queries" in server.refusal(sql, "/query")
    weir.wait_for(lambda: server.post_sql(once, "/query").status == 200, "the place to be free")
    with closing(server.push("SELECT * FROM s EMIT CHANGES;")):
        assert "limit of 1 push queries" in server.refusal(once, "/query")


def test_an_open_print_does_not_hold_up_a_shutdown(server):
    sql = f"PRINT '{text_topic(server, [])}';"
    with opened(server, "/query", {"ksql": sql}), opened(server, "/query-stream", {"sql": sql}):
        server.stop()
    assert "stopped" in server.log()


def test_mistakes_are_refused(server):
    topic = text_topic(server, [])
    assert f"Did you mean '{topic}'?" in server.refusal(f"PRINT '{topic.upper()}';", "/query")
    assert "at least 1" in server.refusal(f"PRINT '{topic}' INTERVAL 0;", "/query")
    sql = f"PRINT '{topic}';"
    assert server.post_sql(sql).json()["error_code"] == 40002
    with opened(server, "/query-stream", {"sql": sql}, {"Accept": "application/json"}) as reply:
        assert reply.status == 406


def test_the_shell_prints(embedded_server):
    topic = text_topic(embedded_server, ["a\u202eb"])
    sql = f"PRINT '{topic}' FROM BEGINNING LIMIT 1; PRINT nothing;"
    result = weir.run("shell", embedded_server.url, "-e", sql)
    assert result.stdout.splitlines()[2:] == [record_line("<null>", r"a\u202Eb")]
    assert result.returncode == 1
    assert "the topic 'nothing' does not exist" in result.stderr


def test_a_frame_needs_its_schema(new_server, registry):
    server = new_server(None)
    server.settings["ksql.schema.registry.url"] = registry.url
    server.start()
    topic = text_topic(server, ['\0\0\0\0\7{"a":1}', '\0\0\0\0\x08{"a":1}'])
    assert printed(server, f"'{topic}' FROM BEGINNING LIMIT 1")[1:] == [
        "Value format: JSON_SR with no known schema",
        record_line("<null>", r'\x00\x00\x00\x00\x07{"a":1}'),
    ]
    registry.close()
    result = weir.run("shell", server.url, "-e", f"PRINT '{topic}' FROM BEGINNING;")
    assert result.returncode == 1
    assert re.search("^PRINT failed: .*registry", result.stdout, re.MULTILINE)
