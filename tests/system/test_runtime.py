"""Checkpoints, memory pressure, rebalances, slow clients, and topics that change under a query."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from weir import wait_for

HITS = "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"


def visit(server, pages):
    server.append(server.topic("visits"), ({"value": {"page": page}} for page in pages))


def start_hits(server):
    server.declare("STREAM visits (page STRING)")
    return server.start_query(HITS)


def test_a_restart_replays_only_the_tail_of_the_changelog(unstarted_server):
    server = unstarted_server
    server.settings["consumer.session.timeout.ms"] = "3000"
    server.settings["consumer.heartbeat.interval.ms"] = "300"
    server.start()
    start_hits(server)
    pages = [f"page{n}" for n in range(3000)]
    visit(server, pages)
    server.flush()
    server.stop()
    server.start()
    server.flush()
    assert "restoring from" not in server.log()

    visit(server, pages[:60])
    server.flush()
    server.kill()
    server.start()
    server.flush()
    assert server.pull_pairs("SELECT page, n FROM hits;") == Counter(pages + pages[:60])
    replayed = re.findall(r"restoring from \S+ partition \d+, offsets (\d+) to (\d+)", server.log())
    assert sum(int(end) - int(start) for start, end in replayed) <= 60


def test_state_far_larger_than_memory_is_counted_and_restored(unstarted_server, tmp_path):
    server = unstarted_server
    server.settings["weir.memory.limit"] = "16m"
    server.start()
    start_hits(server)
    pages = [f"{n:07}" + "x" * 400 for n in range(60_000)]
    for _ in range(2):
        visit(server, pages)
    server.flush()
    assert server.pull_pairs("SELECT page, n FROM hits;") == dict.fromkeys(pages, 2)

    server.stop()
    (server.data_directory / "state").rename(tmp_path / "lost-state")
    server.start()
    visit(server, pages[::2])
    server.flush()
    expected = {page: 3 - n % 2 for n, page in enumerate(pages)}
    assert server.pull_pairs("SELECT page, n FROM hits;") == expected


def test_a_slow_push_client_gets_every_row_and_holds_up_no_one(server):
    start_hits(server)
    count = 40_000
    slow = server.push(f"SELECT page FROM visits EMIT CHANGES LIMIT {count};")
    pages = [f"{n:07}" + "x" * 300 for n in range(count)]
    visit(server, pages)
    server.flush()
    assert server.pull(f"SELECT n FROM hits WHERE page = '{pages[-1]}';") == [[1]]
    assert sorted(page for [page] in slow.remaining_rows()) == pages


def second_server(new_server, first):
    second = new_server(first.bootstrap)
    second.service_id = first.service_id
    second.settings = dict(first.settings)
    return second


def test_tasks_move_with_their_state_as_a_second_server_comes_and_goes(kafka_server, new_server):
    first, second = kafka_server, second_server(new_server, kafka_server)
    start_hits(first)
    pages = [f"page{n % 500}" for n in range(3000)]
    visit(first, pages)
    first.flush()

    second.start()
    for server in (first, second):
        wait_for(lambda s=server: "is running 6 tasks" in s.log(), "the tasks to be shared")
        refusal = server.post_sql("SELECT * FROM hits;", "/query")
        assert refusal.status == 503
        assert "3 of the table's 6 partitions" in refusal.text
    visit(second, pages)

    def sink_totals():
        return {r["key"]: r["value"]["N"] for r in first.read(first.topic("hits"))}

    wait_for(lambda: sink_totals() == Counter(pages * 2), "both servers to count their share")
    first.stop()
    wait_for(lambda: "is running 12 tasks" in second.log(), "the second server to take over")
    second.flush()
    assert second.pull_pairs("SELECT page, n FROM hits;") == Counter(pages * 2)


def test_two_servers_that_create_one_name_at_once_agree_on_a_winner(kafka_server, new_server):
    servers = [kafka_server, second_server(new_server, kafka_server)]
    servers[1].start()
    topic = kafka_server.declare("STREAM base (n INT)")

    def create(server, column, name):
        sql = f"CREATE STREAM {name} ({column} INT) WITH (KAFKA_TOPIC='{topic}', FORMAT='JSON');"
        return server.post_sql(sql)

    for name in ("r1", "r2", "r3"):
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(create, servers, "AB", [name] * 2))
        assert sorted(reply.status for reply in replies) == [200, 400]
        winner = "AB"[[reply.status for reply in replies].index(200)]
        for server in servers:
            fields = server.execute(f"DESCRIBE {name};")["sourceDescription"]["fields"]
            assert [field["name"] for field in fields] == [winner]


def test_a_query_whose_changelog_is_gone_fails_rather_than_miscounts(kafka_server, java):
    server = kafka_server
    query_id = start_hits(server)
    visit(server, ["home"])
    server.flush()
    changelog = server.changelog(query_id)
    server.stop()
    java.call("delete_topic", topic=changelog)
    server.start()
    assert "state is lost" in server.await_failure(query_id)


def test_added_partitions_stop_only_the_queries_whose_state_they_would_break(kafka_server, java):
    server = kafka_server
    topic = server.declare("STREAM visits (page STRING KEY, ms INT)", partitions=2)
    keyed_id = server.start_query(HITS)
    server.execute("CREATE TABLE by_ms AS SELECT ms, COUNT(*) AS n FROM visits GROUP BY ms;")
    server.flush()
    server.stop()
    java.call("add_partitions", topic=topic, partitions=5)
    server.start()
    assert "has 5 partitions" in server.await_failure(keyed_id)

    server.execute(f"TERMINATE {keyed_id};")
    server.append(topic, ({"key": f"page{n}", "value": {"ms": n % 2}} for n in range(100)))
    server.flush()
    assert server.pull_pairs("SELECT ms, n FROM by_ms;") == {0: 50, 1: 50}


def test_a_failed_query_shows_its_error_and_resumes_once_mended(kafka_server, java, kcat):
    server = kafka_server
    server.declare("STREAM visits (page STRING)")
    query_id = server.start_query("CREATE STREAM copies AS SELECT page FROM visits;")
    server.flush()
    sink = server.topic("copies")
    server.stop()
    java.call("delete_topic", topic=sink)
    server.start()
    visit(server, ["home"])
    assert sink in server.await_failure(query_id)

    java.call("create_topic", topic=sink, partitions=6)
    records = wait_for(lambda: kcat.consume(sink), "the query to start again")
    assert [json.loads(record.value) for record in records] == [{"PAGE": "home"}]
