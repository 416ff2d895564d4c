"""Rebalances, and topics that change under a query."""

import json

import pytest

from fleet import Fleet
from weir import wait_for

HITS = "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"


def visit(server, pages):
    server.append(server.topic("visits"), ({"value": {"page": page}} for page in pages))


def start_hits(server):
    server.declare("STREAM visits (page STRING)")
    return server.start_query(HITS)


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

    server.stop()
    java.call("create_topic", topic=changelog, partitions=6)
    server.start()
    assert f"of topic {changelog} is new" in server.await_failure(query_id)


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


@pytest.mark.parametrize(
    ("guarantee", "restarts"), [("at_least_once", True), ("exactly_once_v2", False)]
)
def test_a_deleted_source_topic_is_named_and_its_successor_is_read_in_full(
    new_server, bootstrap, java, kcat, guarantee, restarts
):
    server = new_server(bootstrap)
    server.settings["processing.guarantee"] = guarantee
    server.start()
    topic = server.declare("STREAM visits (page STRING)", partitions=1)
    other = server.declare("STREAM others (n INT)")
    visit(server, ["earlier"] * 5)
    query_id = server.start_query(f"SET 'auto.offset.reset'='latest'; {HITS}")
    server.execute("CREATE STREAM copies AS SELECT n FROM others;")
    visit(server, ["old"] * 3)
    server.flush()

    java.call("delete_topic", topic=topic)
    assert topic in server.await_failure(query_id)
    shown = wait_for(lambda: server.queries()[query_id].get("error"), "the error to be listed")
    assert topic in shown
    assert "does not exist" in shown
    server.append(other, [{"value": {"n": 1}}])
    wait_for(lambda: server.read(server.topic("copies")), "another query to run on")

    if restarts:
        server.stop()
    java.call("create_topic", topic=topic, partitions=1)
    kcat.produce(topic, ['{"page": "new"}'] * 20)
    if restarts:
        server.start()
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to start again")
    assert server.pull_pairs("SELECT page, n FROM hits;") == {"old": 3, "new": 20}


def test_a_killed_server_hears_again_of_the_idle_tasks_on_another(kafka_server, new_server, kcat):
    """It comes back with no rebalance, so nothing tells the other server that it was away."""
    first, second = kafka_server, Fleet(kafka_server, new_server).add()
    topic = first.declare("STREAM visits (page STRING)", partitions=2)
    first.execute("""
        CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits
          WINDOW TUMBLING (SIZE 1 MILLISECONDS) GROUP BY page EMIT FINAL;
    """)
    second.start()
    for server in (first, second):
        wait_for(lambda s=server: "is running 2 tasks" in s.log(), "the tasks to be shared")

    def await_closed_windows(prefix):
        pages = [f"{prefix}{n}" for n in range(20)]

        def all_closed():
            kcat.produce(topic, [json.dumps({"page": page}) for page in pages], "-p", "0")
            closed = {record.key[:-8].decode() for record in kcat.consume(first.topic("hits"))}
            return closed >= set(pages)

        wait_for(all_closed, "a window of every page to close")

    await_closed_windows("before")
    for name, server in (("first", first), ("second", second)):
        server.kill()
        server.start()
        await_closed_windows(name)


def test_partitions_added_under_a_running_query_are_noticed(kafka_server, java):
    server = kafka_server
    topic = server.declare("STREAM visits (page STRING KEY, ms INT)", partitions=2)
    keyed_id = server.start_query(HITS)
    server.execute("CREATE STREAM copies AS SELECT * FROM visits;")
    server.flush()
    java.call("add_partitions", topic=topic, partitions=5)
    assert "has 5 partitions" in server.await_failure(keyed_id)

    server.execute(f"TERMINATE {keyed_id};")
    server.append(topic, ({"key": f"page{n}", "value": {"ms": n}} for n in range(100)))
    server.flush()
    assert len(server.read(server.topic("copies"))) == 100
