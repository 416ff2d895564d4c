"""Bad input and a bad environment get a message that names the cause, and crash nothing."""

import base64
import os
import re
import signal
import socket
import subprocess

import pytest

import weir
from peers import BROKER
from weir import wait_for

RIDES = "STREAM rides (bike STRING KEY, distance DOUBLE)"
NEARLY_TOO_LARGE = 1_048_400  # Bytes in a record, for a broker with the default limit.
LARGE_RECORDS = ("-X", "message.max.bytes=2000000")


@pytest.mark.parametrize(
    ("sql", "parts"),
    [
        ("SHOW STREAMS;\n  CRATE STREAM s;", ["line 2:3", "CRATE", "CREATE"]),
        ("CREATE STREAM s AS\nSELECT bike, distanse FROM rides;", ["line 2:14", "DISTANCE"]),
        ("CREATE STREAM s AS\nSELECT * FROM ridez;", ["line 2:15", "RIDEZ", "RIDES"]),
        ("CREATE STREAM s AS\nSELECT bike, LCAZE(bike) FROM rides;", ["line 2:14", "LCASE"]),
        ("CREATE STREAM s AS\nSELECT bike, 'open FROM rides;", ["line 2:14"]),
    ],
    ids=["keyword", "column", "source", "function", "open_string"],
)
def test_bad_sql_gets_its_place_its_cause_and_a_suggestion(embedded_server, sql, parts):
    embedded_server.declare(RIDES)
    reply = embedded_server.post_sql(sql)
    error = reply.json()
    assert (reply.status, error["@type"], error["error_code"]) == (400, "statement_error", 40001)
    for part in parts:
        assert part in error["message"]


def test_one_bad_statement_keeps_the_whole_request_from_running(server):
    server.declare(RIDES)
    assert "NOWHERE" in server.refusal("""
        CREATE STREAM good AS SELECT * FROM rides;
        CREATE STREAM bad AS SELECT * FROM nowhere;
    """)
    assert server.queries() == {}
    assert server.topic("good") not in server.topics()


def test_misdirected_requests_get_ksqldbs_codes(embedded_server):
    server = embedded_server
    server.declare(RIDES)
    assert server.request("POST", "/ksql", '{"ksql": ').json()["error_code"] == 40000
    assert server.post_sql("SELECT * FROM rides EMIT CHANGES;").json()["error_code"] == 40002
    assert "RIDEZ" in server.refusal("SELECT * FROM ridez;", "/query")
    assert server.request("GET", "/nowhere").status == 404


def test_a_malformed_record_is_logged_and_set_aside_while_the_query_goes_on(server):
    topic = server.topic("numbers")
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=1);")
    values = ['{"n": 1}', '{"n": oops', '{"n": 3}']
    server.append(topic, ({"key": "k", "value": value, "timestamp": 5000} for value in values))
    server.declare("STREAM numbers (k STRING KEY, n INT)", partitions=1)
    query_id = server.start_query("CREATE STREAM copies AS SELECT * FROM numbers;")
    server.flush()

    assert [r["value"]["N"] for r in server.read(server.topic("copies"))] == [1, 3]
    assert server.queries()[query_id]["state"] == "RUNNING"
    [logged] = [line for line in server.log().splitlines() if re.search(r"offset 1\b", line)]
    assert topic in logged
    assert "partition 0" in logged

    [letter] = server.read(server.application_id(query_id) + "-dlt")
    assert (letter["key"], letter["value"], letter["timestamp"]) == ("k", values[1], 5000)
    headers = {
        header["key"].removeprefix("__streams.errors."): base64.b64decode(header["value"]).decode()
        for header in letter["headers"]
    }
    assert (headers["topic"], headers["partition"], headers["offset"]) == (topic, "0", "1")
    assert all(headers[name] for name in ("exception", "message", "stacktrace"))


def test_a_dead_letter_keeps_the_bytes_and_headers_that_kcat_wrote(kafka_server, kcat):
    server = kafka_server
    topic = server.declare("STREAM numbers (k INT KEY, n INT)")
    query_id = server.start_query("CREATE STREAM copies AS SELECT * FROM numbers;")
    kcat.produce(topic, ['too long for an INT|{"n": 1}'], "-K", "|", "-p", "4", "-H", "trace=abc")
    server.flush()

    dead_letters = server.application_id(query_id) + "-dlt"
    [letter] = kcat.consume(dead_letters)
    assert (letter.key, letter.value) == (b"too long for an INT", b'{"n": 1}')
    [headers] = kcat.headers(dead_letters)
    assert headers["trace"] == "abc"
    assert headers["__streams.errors.partition"] == "4"
    assert kcat.consume(server.topic("copies")) == []


def test_a_bad_record_too_large_to_copy_does_not_stop_the_query(kafka_server, kcat):
    server = kafka_server
    topic = server.declare("STREAM numbers (n INT)", partitions=1)
    letters = server.topic("letters")
    query_id = server.start_query(f"""
        CREATE TOPIC '{letters}' WITH (PARTITIONS=1);
        CREATE STREAM copies WITH (DEAD_LETTER_TOPIC='{letters}') AS SELECT * FROM numbers;
    """)
    kcat.produce(topic, ["x" * NEARLY_TOO_LARGE, '{"n": 2}'], *LARGE_RECORDS)
    server.flush()

    assert [r["value"]["N"] for r in server.read(server.topic("copies"))] == [2]
    [headers] = kcat.headers(letters)
    assert headers["__streams.errors.offset"] == "0"
    assert headers["__weir.errors.omitted.bytes"] == str(NEARLY_TOO_LARGE)

    server.execute(f"REPLAY DEAD LETTERS FOR {query_id};")
    again = kcat.headers(letters)[1]
    assert again["__streams.errors.message"] == headers["__streams.errors.message"]
    assert again["__weir.errors.attempts"] == "2"


def test_dead_letters_do_not_pile_up_until_a_distant_commit(unstarted_server):
    server = unstarted_server
    server.settings["commit.interval.ms"] = "3600000"
    server.start()
    topic = server.declare("STREAM numbers (n INT)", partitions=1)
    query_id = server.start_query("CREATE STREAM copies AS SELECT * FROM numbers;")
    server.flush()
    server.append(topic, [{"value": {"n": "x" * 10_000}}] * 300)

    dead_letters = server.application_id(query_id) + "-dlt"
    wait_for(lambda: dead_letters in server.topics() and server.read(dead_letters), "a letter")
    server.flush()
    assert len(server.read(dead_letters)) == 300


def test_only_a_result_that_the_broker_would_refuse_is_too_large(kafka_server, kcat):
    server = kafka_server
    topic = server.declare("STREAM texts (t STRING)", "KAFKA", partitions=1)
    kcat.produce(topic, ["x" * NEARLY_TOO_LARGE], *LARGE_RECORDS)
    server.execute("CREATE STREAM copies AS SELECT * FROM texts;")
    server.flush()
    assert [len(r.value) for r in kcat.consume(server.topic("copies"))] == [NEARLY_TOO_LARGE]

    query_id = server.start_query("CREATE STREAM doubled AS SELECT t + t AS t FROM texts;")
    failure = server.await_failure(query_id)
    assert server.topic("doubled") in failure
    assert "the topic's max.message.bytes" in failure


def assert_kafka_is_missed(server):
    wait_for(lambda: server.request("GET", "/chc/ready").status == 503, "readiness to fail")
    assert server.bootstrap not in server.request("GET", "/chc/ready").text
    assert server.request("GET", "/chc/live").status == 200
    assert not server.request("GET", "/healthcheck").json()["details"]["kafka"]["isHealthy"]
    assert server.metrics()["weir_kafka_up"] == 0


def test_the_server_waits_for_an_unreachable_broker(new_server, tmp_path):
    with socket.socket() as closed_port:  # Bound but not listening, so connections are refused.
        closed_port.bind(("127.0.0.1", 0))
        port = closed_port.getsockname()[1]
        address = f"127.0.0.1:{port}"
        server = new_server(address)
        server.launch()

        def names_the_broker():
            reply = server.post_sql("SHOW STREAMS;")
            assert reply.status == 503
            return address in reply.json()["message"]

        wait_for(names_the_broker, "a refusal that names the broker")
        wait_for(lambda: address in server.log(), "a log line that names the broker")
        assert server.post_sql("SHOW STREAMS;").json()["error_code"] == 50302
        assert_kafka_is_missed(server)

    cluster = ["--dir", tmp_path / "kafka"]
    try:
        subprocess.check_call([BROKER, "start", "--port", str(port), *cluster])
        server.await_ready()
        server.append(server.declare(RIDES), [{"key": "b1", "value": {"distance": 1.5}}])
        assert server.pull("SELECT * FROM rides;") == [["b1", 1.5]]

        query = server.start_query("CREATE STREAM copied AS SELECT * FROM rides;")
        broker_pid = int((tmp_path / "kafka" / "broker-1" / "pid").read_text())
        os.kill(broker_pid, signal.SIGSTOP)
        assert_kafka_is_missed(server)
        assert f'weir_query_records_in_total{{query="{query}"}}' in server.metrics()
        os.kill(broker_pid, signal.SIGCONT)
        wait_for(lambda: server.request("GET", "/chc/ready").status == 200, "readiness")
        server.stop()
    finally:
        subprocess.check_call([BROKER, "stop", *cluster])


def test_a_port_in_use_is_named(embedded_server, tmp_path):
    address = f"127.0.0.1:{embedded_server.port}"
    second = weir.run("server", "--listen", address, "--data-dir", tmp_path / "second")
    assert second.returncode == 2
    assert address in second.stderr
    assert "in use" in second.stderr
    embedded_server.declare(RIDES)


def test_a_data_directory_in_use_is_named(embedded_server):
    folder = embedded_server.data_directory
    second = weir.run("server", "--listen", "127.0.0.1:0", "--data-dir", folder)
    assert second.returncode == 2
    assert str(folder) in second.stderr
    embedded_server.declare(RIDES)


def test_a_misspelt_setting_gets_a_suggestion(tmp_path):
    options = ["--listen", "127.0.0.1:0", "--data-dir", tmp_path]
    result = weir.run("server", *options, "--set", "commit.intervall.ms=50")
    assert result.returncode == 2
    assert "commit.interval.ms" in result.stderr
