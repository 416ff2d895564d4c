"""Queries whose rows go to the client."""

import json
from contextlib import ExitStack, closing
from pathlib import Path

from weir import wait_for

RIDES = "STREAM rides (bike STRING KEY, km DOUBLE)"
TOTALS = "CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;"


def ride(server, bike, km):
    server.execute(f"INSERT INTO rides (bike, km) VALUES ('{bike}', {km});")


def test_a_push_query_sends_new_rows_as_they_come_and_ends_at_its_limit(server):
    server.declare(RIDES)
    ride(server, "before", 9.5)
    sql = "SELECT bike, km FROM rides WHERE km > 2 EMIT CHANGES LIMIT 2;"
    with closing(server.push(sql)) as query:
        assert query.header["columnNames"] == ["BIKE", "KM"]
        assert query.header["columnTypes"] == ["STRING", "DOUBLE"]
        ride(server, "b1", 4.5)
        assert query.next_row() == ["b1", 4.5]
        for km in 1.5, 3.5, 7.5:
            ride(server, "b2", km)
        assert query.remaining_rows() == [["b2", 3.5]]
    wait_for(lambda: not server.queries(), "the query to be forgotten")


def test_a_push_query_from_the_start_is_framed_as_ksqldb_clients_expect(server):
    server.declare(RIDES)
    ride(server, "b1", 4.5)
    reply = server.post_sql("SELECT * FROM rides EMIT CHANGES LIMIT 1;", "/query").ok()
    header, row, end = reply.text.split("\n")
    assert json.loads(header[1:-1])["header"]["schema"] == "`BIKE` STRING, `KM` DOUBLE"
    assert row == '{"row":{"columns":["b1",4.5]}},'
    assert end == '{"finalMessage":"Limit Reached"}]'


def test_a_push_query_can_aggregate(server):
    server.declare(RIDES)
    ride(server, "b1", 4.5)
    sql = "SELECT bike, SUM(km) FROM rides GROUP BY bike EMIT CHANGES;"
    with closing(server.push(sql, from_start=True)) as query:
        assert query.next_row() == ["b1", 4.5]
        ride(server, "b1", 2.5)
        assert query.next_row() == ["b1", 7.0]


def test_an_idle_push_query_ends_when_its_client_goes_away(server):
    server.declare(RIDES)
    with closing(server.push("SELECT * FROM rides EMIT CHANGES;")) as query:
        assert server.queries()[query.header["queryId"]]["queryType"] == "PUSH"
    wait_for(lambda: not server.queries(), "the query to end")


def test_the_server_stops_cleanly_under_an_open_push_query(server):
    server.declare(RIDES)
    with closing(server.push("SELECT * FROM rides EMIT CHANGES;")):
        server.stop()


def test_pull_queries_read_a_table_by_key_or_in_full(server):
    topic = server.declare(RIDES)
    server.execute(TOTALS)
    server.append(topic, ({"key": f"b{n % 20}", "value": {"km": n}} for n in range(40)))
    server.flush()

    assert server.pull("SELECT * FROM totals WHERE bike = 'b3';") == [["b3", 26.0]]
    assert server.pull("SELECT * FROM totals WHERE bike = 'none';") == []
    assert server.pull_pairs("SELECT * FROM totals;") == {f"b{n}": 2 * n + 20 for n in range(20)}
    assert server.pull_pairs("SELECT bike, km / 2 FROM totals WHERE km > 55;") == {
        "b18": 28.0,
        "b19": 29.0,
    }
    assert len(server.pull("SELECT * FROM totals LIMIT 7;")) == 7


def test_a_scan_is_read_only_as_fast_as_its_client_takes_it(embedded_server):
    server = embedded_server
    topic = server.declare("TABLE t (k INT PRIMARY KEY, padding STRING)")
    count = 2000  # 20 MB.
    server.append(topic, ({"key": k, "value": {"padding": "x" * 10_000}} for k in range(count)))
    assert len(server.pull("SELECT k FROM t;")) == count

    def heap_mb():
        status = Path(f"/proc/{server.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0]) / 1024

    before_mb = heap_mb()
    with ExitStack() as stack:
        scans = [stack.enter_context(closing(server.push("SELECT * FROM t;"))) for _ in range(10)]
        assert len(scans[-1].remaining_rows()) == count
        assert heap_mb() - before_mb < 90, "the nine unread results would take 180 MB"


def test_a_pull_query_on_a_stream_ends_at_the_last_record(server):
    topic = server.declare(RIDES)
    assert server.pull("SELECT * FROM rides;") == []
    server.append(topic, ({"key": f"b{n}", "value": {"km": n}} for n in range(30)))
    assert sorted(server.pull("SELECT km FROM rides WHERE km < 25;")) == [[n] for n in range(25)]
