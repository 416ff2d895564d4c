"""IDLE TIMEOUT, TIME_SEMANTICS, DISTINCT ON and STATE_TTL, over several partitions and restarts."""

import json
import random
import time
from collections import Counter

from weir import FROM_START, wait_for


def latest_values(server, table):
    """The table as its topic has it."""
    rows = {record["key"]: record["value"] for record in server.read(server.topic(table))}
    return {key: value for key, value in rows.items() if value is not None}


def live_changelog_keys(server, kcat, query_id, step):
    prefix = f"{server.application_id(query_id)}-{step}-"
    [changelog] = [topic for topic in server.topics() if topic.startswith(prefix)]
    entries = {(r.partition, r.key): r.value for r in kcat.consume(changelog)}
    return sum(value is not None for value in entries.values())


def refuse_records(server, java, topic, query_id, write):
    """Calls `write` until the broker, which takes a moment to apply the limit, fails the query."""
    java.call("set_topic", topic=topic, name="max.message.bytes", value="50")

    def is_refused():
        write()
        server.post_sql("FLUSH TIMEOUT 1 SECONDS;")
        return f"query {query_id} failed" in server.log()

    wait_for(is_refused, "the topic to refuse a record")
    java.call("set_topic", topic=topic, name="max.message.bytes", value="1000000")
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to start again")


def test_a_quiet_stream_closes_its_windows_once_behind_a_repartition(unstarted_server):
    """Exactly once, a commit that only a timer asked for is a transaction too."""
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    topic = server.declare("STREAM clicks (id INT KEY, page STRING)", partitions=3)

    def click(timestamp, pages):
        """Under one key, so that they arrive together."""
        records = ({"key": 1, "value": {"page": p}, "timestamp": timestamp} for p in pages)
        server.append(topic, records)

    def results():
        return sorted(
            (r["window"]["start"], r["key"], r["value"]["N"])
            for r in server.read(server.topic("hits"))
        )

    pages = list("abcdefgh")
    click(1000, pages * 5)
    server.execute("""
        CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks
          WINDOW TUMBLING (SIZE 1 MINUTE, IDLE TIMEOUT 200 MILLISECONDS) GROUP BY page EMIT FINAL;
    """)
    first = [(0, page, 5) for page in pages]
    wait_for(lambda: len(results()) >= len(first), "the first window")
    assert results() == first

    server.flush()
    server.stop()
    server.start()
    click(2000, pages)  # Late, since the time that the silence reached was committed.
    click(61_000, pages)
    wait_for(lambda: len(results()) >= 2 * len(first), "the second window")
    assert results() == first + [(60_000, page, 1) for page in pages]


def test_a_push_query_closes_its_windows_when_the_stream_is_quiet(server):
    topic = server.declare("STREAM clicks (page STRING KEY, ref STRING)", partitions=2)
    server.append(topic, [{"key": "a", "value": {}, "timestamp": 1000}] * 3)
    query = server.push(
        "SELECT page, COUNT(*) FROM clicks WINDOW SESSION (1 SECOND, IDLE TIMEOUT 50 MILLISECONDS)"
        " GROUP BY page EMIT FINAL LIMIT 1;",
        from_start=True,
    )
    assert query.next_row() == ["a", 3]
    query.close()


def test_ingestion_time_is_the_logs_own(server):
    stamped = server.topic("stamped")
    server.execute(
        f"CREATE STREAM stamped (v INT) WITH (KAFKA_TOPIC='{stamped}', VALUE_FORMAT='JSON',"
        " PARTITIONS=1, TIME_SEMANTICS='ingestion');"
    )
    before_ms = int(time.time() * 1000)
    server.append(stamped, [{"value": {"v": 1}, "timestamp": 1000}])
    after_ms = time.time() * 1000
    [[rowtime]] = server.pull("SELECT rowtime FROM stamped;")
    assert before_ms <= rowtime <= after_ms

    plain = server.declare("STREAM plain (v INT)", partitions=1)
    assert f"ALTER TOPIC '{plain}'" in server.refusal(
        f"CREATE STREAM again (v INT) WITH (KAFKA_TOPIC='{plain}', VALUE_FORMAT='JSON',"
        " TIME_SEMANTICS='ingestion');"
    )


def test_distinct_on_finds_repeats_in_other_partitions_and_keeps_the_key(server):
    """Each id comes in bursts that are far apart, so one row of each burst passes in any order."""
    topic = server.declare("STREAM s (k INT KEY, id INT, burst INT)", partitions=3)
    rng = random.Random(1)
    records = [
        {
            "key": rng.randrange(1000),
            "value": {"ID": rng.randrange(20), "BURST": burst},
            "timestamp": 1 + burst * 3000 + rng.randrange(1000),
        }
        for burst in range(20)
        for _ in range(50)
    ]
    server.append(topic, records[:525])
    server.execute("CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 1 SECOND;")
    server.flush()
    server.stop()
    server.lose_local_data()
    server.start()
    # The partitions may be idle by now, and then none waits for another.
    for start in range(525, 1000, 25):
        server.append(topic, records[start : start + 25])
        server.flush()

    def bursts(rows):
        return Counter((row["value"]["ID"], row["value"]["BURST"]) for row in rows)

    passed = server.read(server.topic("o"))
    assert bursts(passed) == dict.fromkeys(bursts(records), 1)
    inputs = [{**row, "offset": None} for row in server.read(topic)]
    assert all({**row, "offset": None} in inputs for row in passed)


def test_distinct_on_forgets_old_ids_and_swallows_no_row_on_replay(kafka_server, java, kcat):
    server = kafka_server
    topic = server.declare("STREAM s (id INT KEY, v INT)", partitions=1)
    query_id = server.start_query(
        "CREATE STREAM o AS SELECT DISTINCT ON (id) * FROM s WITHIN 1 SECOND;"
    )
    ids = []

    def write():
        ids.append(len(ids))
        server.append(topic, [{"key": ids[-1], "value": {}, "timestamp": 10_000 * len(ids)}] * 2)

    write()
    server.flush()
    refuse_records(server, java, server.topic("o"), query_id, write)
    assert [record["key"] for record in server.read(server.topic("o"))] == ids
    wait_for(
        lambda: live_changelog_keys(server, kcat, query_id, "distinct-1") == 1, "old ids to leave"
    )


def test_rows_expire_as_a_model_says(server):
    topic = server.declare("STREAM s (id INT KEY, page STRING)", partitions=1)
    server.execute("""
        CREATE TABLE hits WITH (STATE_TTL='100 MILLISECONDS') AS
          SELECT page, COUNT(*) AS n FROM s GROUP BY page;
    """)
    rng = random.Random(2)
    groups = {}  # Each has its count and its latest time.
    now = 0
    for batch in range(4):
        records = []
        for step in range(batch * 300, (batch + 1) * 300):
            page = f"p{int(rng.expovariate(0.05))}"
            timestamp = 1000 + step * 2 - rng.choice([0, 0, rng.randrange(150)])
            records.append({"key": step, "value": {"page": page}, "timestamp": timestamp})
            now = max(now, timestamp)
            groups = {key: group for key, group in groups.items() if group[1] + 100 > now}
            count, latest = groups.get(page, (0, 0))
            groups[page] = (count + 1, max(latest, timestamp))
        server.append(topic, records)
        server.flush()
        expected = {key: count for key, (count, latest) in groups.items() if latest + 100 > now}
        assert server.pull_pairs("SELECT page, n FROM hits;") == expected
        assert latest_values(server, "hits") == {key: {"N": n} for key, n in expected.items()}
        if batch == 1:
            server.stop()
            server.lose_local_data()
            server.start()


def test_very_many_rows_of_one_time_expire_over_several_commits(embedded_server):
    """The last of them leave with no further input."""
    server = embedded_server
    topic = server.declare("STREAM s (k STRING KEY, first INT)", partitions=1)
    server.execute("""
        CREATE TABLE t WITH (STATE_TTL='1 SECOND') AS SELECT v, COUNT(*) AS n
          FROM (SELECT EXPLODE(GENERATE_SERIES(first, first + 499)) AS v FROM s) x GROUP BY v;
    """)
    firsts = range(0, 310_000, 500)
    server.append(topic, ({"value": {"first": n}, "timestamp": 1} for n in firsts))
    server.flush()
    server.append(topic, [{"value": {"first": -500}, "timestamp": 5000}])
    wait_for(lambda: server.pull("SELECT COUNT(*) FROM t;") == [[500]], "the rows to expire")


def test_a_push_query_hears_of_a_declared_tables_expiries(server):
    topic = server.topic("t")
    server.execute(
        f"CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (KAFKA_TOPIC='{topic}',"
        " VALUE_FORMAT='JSON', PARTITIONS=1, STATE_TTL='1 SECOND');"
    )
    rows = [("a", 1, 1000), ("b", 2, 2000)]
    server.append(topic, ({"key": k, "value": {"v": v}, "timestamp": t} for k, v, t in rows))
    request = {
        "ksql": "SELECT k, v FROM t EMIT CHANGES LIMIT 3;",
        "streamsProperties": {**FROM_START, "cache.max.bytes.buffering": "0"},
    }
    elements = server.request("POST", "/query", json.dumps(request)).ok().json()
    assert [element["row"] for element in elements if "row" in element] == [
        {"columns": ["a", 1]},
        {"columns": ["a", None], "tombstone": True},
        {"columns": ["b", 2]},
    ]


def test_an_expiry_index_ahead_of_its_table_expires_no_live_group(kafka_server, java, kcat):
    """The replay must not take the time that the failed commit reached for its own."""
    server = kafka_server
    topic = server.declare("STREAM s (k STRING KEY, v INT)", partitions=1)
    query_id = server.start_query(
        "CREATE TABLE o WITH (STATE_TTL='10 SECONDS') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;"
    )
    times = []

    def write():
        times.append(1 + 9000 * len(times))
        rows = [("steady", times[-1]), (f"once{len(times)}", times[-1] + 6000)]
        server.append(topic, ({"key": k, "value": {}, "timestamp": t} for k, t in rows))

    write()
    server.flush()
    [changelog] = [
        name
        for name in server.topics()
        if name.startswith(server.application_id(query_id) + "-") and "expiry" not in name
    ]
    refuse_records(server, java, changelog, query_id, write)
    assert server.pull("SELECT n FROM o WHERE k = 'steady';") == [[len(times)]]

    server.append(topic, [{"key": "last", "value": {}, "timestamp": 10**9}])
    server.flush()
    assert latest_values(server, "o") == {"last": {"N": 1}}
    wait_for(
        lambda: live_changelog_keys(server, kcat, query_id, "aggregate-1-expiry") == 2,
        "the index to hold only the clock and that key",
    )
