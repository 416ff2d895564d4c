"""`weir server --queries-file`: statements that run at start-up, and only once."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import weir

QUERIES = """\
SET 'auto.offset.reset' = 'earliest';
DEFINE prefix = 'PREFIX';
CREATE TOPIC '${prefix}spare' WITH (PARTITIONS=2);
CREATE TYPE money AS BIGINT;
CREATE FUNCTION twice(x BIGINT) RETURNS BIGINT AS x * 2;
CREATE STREAM orders (shop STRING KEY, amount money)
  WITH (KAFKA_TOPIC='${prefix}ORDERS', VALUE_FORMAT='JSON', PARTITIONS=2);
CREATE STREAM doubled (shop STRING KEY, amount money)
  WITH (KAFKA_TOPIC='${prefix}DOUBLED', VALUE_FORMAT='JSON', PARTITIONS=2);
INSERT INTO doubled SELECT shop, twice(amount) AS amount FROM orders;
CREATE TABLE takings AS SELECT shop, SUM(amount) AS total FROM doubled GROUP BY shop;
"""


def give_file(server, sql, encoding="utf-8"):
    path = server.data_directory.with_suffix(".sql")
    path.write_text(sql.replace("PREFIX", server.service_id), encoding=encoding)
    server.settings["ksql.queries.file"] = str(path)
    return path


def start_with(server, sql, encoding="utf-8"):
    server.stop()
    give_file(server, sql, encoding)
    server.launch()
    await_file(server)


def await_file(server):
    weir.wait_for(lambda: server.request("GET", "/chc/ready").status == 200, "the file to be run")


def refusal_of(server, sql):
    server.stop()
    path = give_file(server, sql)
    del server.settings["ksql.queries.file"]
    options = ["--queries-file", path, "--listen", "127.0.0.1:0"]
    options += ["--data-dir", server.data_directory, "--bootstrap-servers", server.bootstrap or ""]
    for name, value in server.settings.items():
        options += ["--set", f"{name}={value}"]
    result = weir.run("server", *options)
    assert result.returncode == 2, result.stderr
    return result.stderr[result.stderr.index("weir server: ") :].replace(str(path), "FILE")


def takings_after_a_sale(server):
    server.execute("INSERT INTO orders VALUES ('north', 5);")
    server.flush()
    return server.pull("SELECT * FROM takings;")


def test_a_restart_repeats_nothing_however_the_file_is_laid_out(unstarted_server):
    server = unstarted_server
    start_with(server, QUERIES)
    queries = set(server.queries())
    assert len(queries) == 2
    assert server.topics()[server.service_id + "spare"] == 2
    assert takings_after_a_sale(server) == [["north", 10]]

    relaid = QUERIES.replace(" SELECT ", " -- Why.\n  select ").replace("\n", "\r\n")
    start_with(server, relaid, "utf-16")
    assert takings_after_a_sale(server) == [["north", 20]]
    server.stop()
    server.lose_local_data()
    start_with(server, QUERIES)
    assert takings_after_a_sale(server) == [["north", 30]]
    assert set(server.queries()) == queries


def test_servers_that_start_together_run_each_statement_once(new_server, bootstrap):
    servers = [new_server(bootstrap) for _ in range(3)]
    give_file(servers[0], QUERIES)
    for server in servers:
        server.settings = servers[0].settings
    with ThreadPoolExecutor(len(servers)) as pool:
        list(pool.map(weir.Server.launch, servers))
    for server in servers:
        await_file(server)
    assert [len(server.queries()) for server in servers] == [2, 2, 2]
    assert takings_after_a_sale(servers[0]) == [["north", 10]]


def test_a_changed_file_adds_and_replaces_but_never_removes(unstarted_server):
    server = unstarted_server
    start_with(server, QUERIES)
    assert takings_after_a_sale(server) == [["north", 10]]

    filtered = QUERIES.replace("FROM doubled", "FROM doubled WHERE amount > 10")
    assert "FILE, line 11:14: a table named TAKINGS already exists" in refusal_of(server, filtered)
    assert "has the query INSERTQUERY_" in refusal_of(server, QUERIES.replace("twice(am", "(am"))
    shortened = QUERIES[: QUERIES.index("CREATE TABLE")]
    assert "has the query CTAS_TAKINGS_" in refusal_of(server, shortened)

    replaced = filtered.replace("CREATE TABLE", "CREATE OR REPLACE TABLE")
    start_with(server, replaced + "CREATE STREAM copies AS SELECT * FROM orders;")
    assert len(server.queries()) == 3
    server.execute("INSERT INTO orders VALUES ('north', 50);")
    assert takings_after_a_sale(server) == [["north", 110]]


def test_a_file_takes_over_a_service_that_clients_built(embedded_server):
    server = embedded_server
    server.execute(QUERIES.replace("PREFIX", server.service_id))
    queries = set(server.queries())
    assert "a stream named ORDERS already exists" in refusal_of(server, QUERIES)
    start_with(server, QUERIES.replace("CREATE STREAM", "CREATE STREAM IF NOT EXISTS"))
    assert set(server.queries()) == queries


def test_a_bad_file_stops_the_start_and_does_nothing(unstarted_server):
    server = unstarted_server
    for statement, cause in [
        ("CREATE STREAM s AS SELECT amuont FROM orders;", "Did you mean AMOUNT?"),
        ("CREATE STREAM s AS SELECT * FROM orders", "semicolon"),
        ("INSERT INTO orders VALUES ('north', 1);", "runs at every start"),
        ("SHOW STREAMS;", "runs at every start"),
        (QUERIES.splitlines()[9], "line 10 already defines this"),
        ("CREATE OR REPLACE STREAM orders AS SELECT * FROM doubled;", "line 6 already defines"),
    ]:
        message = refusal_of(server, QUERIES + statement)
        assert message.startswith("weir server: FILE, line 12:")
        assert cause in message
    assert "has no statements" in refusal_of(server, "-- Nothing yet.\n")
    server.start()
    assert server.execute("SHOW STREAMS;")["streams"] == []
    assert [topic for topic in server.topics() if topic.startswith(server.service_id)] == []


def test_clients_cannot_change_what_the_file_defines(new_server):
    server = new_server(None)
    start_with(server, QUERIES)
    for sql in ["DROP TABLE takings;", "TERMINATE ALL;", "CREATE TYPE t AS INT;"]:
        reply = server.post_sql(sql)
        assert reply.status == 403
        assert "from a queries file" in reply.text
    lifted = {"ksql": "TERMINATE ALL;", "streamsProperties": {"ksql.queries.file": ""}}
    assert server.request("POST", "/ksql", json.dumps(lifted)).status == 400
    assert server.request("POST", "/ksql/terminate", "{}").status == 403
    server.execute("PAUSE ALL; RESUME ALL;")
    assert takings_after_a_sale(server) == [["north", 10]]


def test_the_file_may_read_the_processing_log(unstarted_server):
    for part in ["topic", "stream"]:
        unstarted_server.settings[f"ksql.logging.processing.{part}.auto.create"] = "true"
    start_with(unstarted_server, "CREATE STREAM errors AS SELECT * FROM ksql_processing_log;")
    assert len(unstarted_server.queries()) == 1


@pytest.fixture
def closed_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def test_a_server_that_waits_for_kafka_stops_cleanly(new_server, closed_address):
    server = new_server(closed_address)
    give_file(server, QUERIES)
    server.launch()
    assert server.request("GET", "/chc/live").status == 200
    assert server.request("GET", "/chc/ready").status == 503
    server.stop()
    assert "stopping" in server.log()
