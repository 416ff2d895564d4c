"""Global tables: against Kafka Streams' GlobalKTable, on two servers, and past the memory limit."""

import random
from collections import Counter
from itertools import groupby

from weir import wait_for


def declare_global(server, columns="code STRING PRIMARY KEY, v STRING", more=""):
    topic = server.topic("g")
    server.execute(
        f"CREATE GLOBAL TABLE g ({columns})"
        f" WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON', PARTITIONS=3{more});"
    )
    return topic


def restart_from_the_log(server):
    server.stop()
    server.lose_local_data()
    server.start()


def random_phases(seed):
    """Runs of table and stream records in turn, at random times. A stream's value names a key
    of the table after its colon, and is sometimes NULL, as are keys."""
    rng = random.Random(seed)
    records = []
    for phase in range(10):
        for number in range(60):
            code = rng.choice("abcdefghijklmnop")
            if phase % 2 == 0:
                key, value = code, rng.choice([None, f"t{phase}.{number}", f"u{phase}.{number}"])
            else:
                key = rng.choice([None, "k1", "k2", "k3", "k4"])
                value = rng.choices([None, "none", f"{number}:{code}"], [1, 1, 12])[0]
            topic = "stream" if phase % 2 else "table"
            records.append(
                {"topic": topic, "key": key, "value": value, "timestamp": rng.randrange(1, 9999)}
            )
    return records


def test_joins_agree_with_kafka_streams(server, streams):
    topics = {
        "table": declare_global(server),
        "stream": server.declare("STREAM s (k STRING KEY, v STRING)", partitions=2),
    }
    for kind in ("inner", "left"):
        server.execute(
            f"CREATE STREAM {kind}_rows AS SELECT k, s.v + '+' + COALESCE(g.v, 'null') AS v"
            f" FROM s {kind} JOIN g ON SPLIT(s.v, ':')[2] = code;"
        )
    records = random_phases(seed=1 if server.bootstrap else 2)
    for phase, (topic, run) in enumerate(groupby(records, lambda record: record["topic"])):
        server.append(
            topics[topic],
            (
                {
                    "key": r["key"],
                    "value": r["value"] and {"V": r["value"]},
                    "timestamp": r["timestamp"],
                }
                for r in run
            ),
        )
        if phase == 4:  # With no FLUSH: the queries must wait for the table by themselves.
            restart_from_the_log(server)
        else:
            server.flush()

    for kind in ("inner", "left"):
        expected = streams.run("global", records, left=kind == "left")
        actual = server.read(server.topic(f"{kind}_rows"))
        assert len(expected) > 100
        assert Counter((r["key"], r["value"]["V"], r["timestamp"]) for r in actual) == Counter(
            (r["key"], r["value"], r["timestamp"]) for r in expected
        )
    assert not [t for t in server.topics() if server.service_id + "query" in t]


def test_two_servers_each_hold_all_of_it(kafka_server, new_server):
    first, second = kafka_server, new_server(kafka_server.bootstrap)
    second.service_id, second.settings = first.service_id, dict(first.settings)
    rows = {f"c{n}": f"v{n}" for n in range(300)}
    table = declare_global(first)
    first.append(table, ({"key": code, "value": {"v": v}} for code, v in rows.items()))
    stream = first.declare("STREAM s (id STRING KEY, ref STRING)", partitions=4)
    first.execute("CREATE STREAM j AS SELECT id, v FROM s JOIN g ON ref = code;")
    second.start()
    for server in (first, second):
        wait_for(lambda s=server: "is running 2 tasks" in s.log(), "the tasks to be shared")

    rows["c0"] = "changed"
    first.append(table, [{"key": "c0", "value": {"v": "changed"}}])
    for server in (first, second):
        wait_for(lambda s=server: s.pull_pairs("SELECT * FROM g;") == rows, "all of the table")
    first.append(stream, ({"key": f"id-{code}", "value": {"ref": code}} for code in rows))
    expected = {f"id-{code}": v for code, v in rows.items()}
    wait_for(
        lambda: {r["key"]: r["value"]["V"] for r in first.read(first.topic("j"))} == expected,
        "both servers to join their share",
    )
    first.stop()
    assert second.pull("SELECT v FROM g WHERE code = 'c299';") == [["v299"]]


def test_a_table_larger_than_memory_is_loaded_before_its_queries_start(unstarted_server):
    server = unstarted_server
    server.settings["weir.memory.limit"] = "16m"
    server.start()
    count = 6000
    rows = ({"key": n, "value": {"v": f"{n:04000}"}} for n in range(count))
    table = declare_global(server, "code INT PRIMARY KEY, v STRING")
    for _ in range(6):
        server.append(table, (next(rows) for _ in range(count // 6)))
    stream = server.declare("STREAM s (ref INT)", partitions=2)
    server.append(stream, ({"value": {"ref": n}} for n in reversed(range(count))))
    restart_from_the_log(server)
    server.execute(
        "CREATE TABLE t AS SELECT COUNT(*) AS n FROM s JOIN g ON ref = code"
        " WHERE CAST(v AS INT) = ref;"
    )
    wait_for(lambda: server.pull("SELECT n FROM t;") == [[count]], "every row to find its match")
    assert list(server.data_directory.glob("state/transient-*/*/data.mdb"))


def test_it_takes_in_added_partitions(server):
    table = declare_global(server)
    stream = server.declare("STREAM s (ref STRING)", partitions=1)
    server.execute("CREATE STREAM j AS SELECT v FROM s JOIN g ON ref = code;")
    server.flush()
    server.execute(f"ALTER TOPIC '{table}' SET (PARTITIONS=9);")
    codes = "abcdefghijklmnopq"
    server.append(table, ({"key": code, "value": {"v": code}} for code in codes))
    server.flush()
    server.append(stream, ({"value": {"ref": code}} for code in codes))
    server.flush()
    assert server.pull("SELECT v FROM j;") == [[code] for code in codes]


def test_a_push_query_joins_it_until_it_is_dropped(embedded_server):
    server = embedded_server
    table = declare_global(server)
    stream = server.declare("STREAM s (ref STRING)")
    assert "CREATE GLOBAL TABLE" in server.execute("DESCRIBE g;")["sourceDescription"]["statement"]
    server.append(table, [{"key": "a", "value": {"v": "one"}}])
    server.append(stream, [{"value": {"ref": "a"}}])
    push = server.push("SELECT v FROM s JOIN g ON ref = code EMIT CHANGES;", from_start=True)
    assert push.next_row() == ["one"]
    assert server.request("GET", "/tables/g/a").ok().json()["V"] == "one"

    server.execute("DROP TABLE g;")
    wait_for(lambda: not list(server.data_directory.glob("state/transient-*")), "its files to go")
    server.append(stream, [{"value": {"ref": "a"}}])
    assert "the global table G was dropped" in push.next_row()["message"]
    push.close()
