"""START_OFFSET and END_OFFSET, and the queries that end."""

import itertools
import json
import random
from collections import Counter

import pytest

import weir

SEED = 20260131


def state_of(server, query_id):
    return server.queries()[query_id]["state"]


def test_bounds_are_settled_once(server):
    topic = server.declare("STREAM s (v INT)", partitions=1)
    server.append(topic, [{"value": {"v": i}, "timestamp": 1000 * (i + 1)} for i in range(5)])
    offsets = [json.dumps({topic: {"0": offset}}) for offset in range(8)]
    bounds = {
        "so_far": ("END_OFFSET='latest'", [0, 1, 2, 3, 4]),
        "from_now": ("START_OFFSET='latest'", [5, 6, 7]),
        "nothing": ("START_OFFSET='earliest', END_OFFSET='earliest'", []),
        "by_time": (
            "START_OFFSET='1970-01-01T00:00:01.5Z', END_OFFSET='1970-01-01T00:00:04Z'",
            [1, 2],
        ),
        "past_all": ("START_OFFSET='1970-01-01T00:00:05Z', END_OFFSET='2000-01-01'", [4]),
        "by_offset": (f"START_OFFSET='{offsets[3]}', END_OFFSET='{offsets[4]}'", [3]),
        "awaited": (f"START_OFFSET='{offsets[6]}', END_OFFSET='{offsets[7]}'", [6]),
    }
    for name, (properties, _) in bounds.items():
        server.execute(
            f"CREATE STREAM {name} (v INT)"
            f" WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON', {properties});"
        )
    query_id = server.start_query(
        f"CREATE STREAM o WITH ({bounds['awaited'][0]}) AS SELECT * FROM s;"
    )
    server.flush()
    assert state_of(server, query_id) == "RUNNING"
    server.append(topic, [{"value": {"v": i}, "timestamp": 2000} for i in range(5, 8)])
    server.stop()
    server.lose_local_data()
    server.start()

    for name, (_, expected) in bounds.items():
        assert server.pull(f"SELECT v FROM {name};") == [[v] for v in expected], name
    assert server.push("SELECT v FROM by_time EMIT CHANGES;").remaining_rows() == [[1], [2]]
    server.flush()
    assert state_of(server, query_id) == "FINISHED"
    assert server.pull("SELECT v FROM o;") == [[6]]
    assert "Move the end after the start" in server.refusal(
        f"CREATE STREAM wrong WITH (START_OFFSET='latest', END_OFFSET='{offsets[2]}')"
        " AS SELECT * FROM s;"
    )


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_a_batch_finishes_once_and_stays_queryable(unstarted_server, guarantee):
    server = unstarted_server
    server.settings["processing.guarantee"] = guarantee
    server.start()
    raw = server.declare("STREAM raw (k STRING KEY, g STRING)", partitions=3)
    server.execute("CREATE STREAM s AS SELECT * FROM raw;")  # So that it has transaction markers.
    records = [
        {"key": f"k{i}", "value": {"g": "ab"[i % 2]}, "timestamp": 1000 + i * 100}
        for i in range(30)
    ]
    server.append(raw, records)
    server.flush()
    select = (
        "SELECT g, WINDOWSTART AS w, COUNT(*) AS n FROM {}"
        " WINDOW TUMBLING (SIZE 2 SECONDS, GRACE PERIOD 1 HOUR) GROUP BY g EMIT FINAL;"
    )
    query_id = server.start_query(
        "CREATE TABLE t WITH (END_OFFSET='latest') AS " + select.format("s")
    )
    server.execute(
        f"CREATE STREAM so_far (k STRING KEY, g STRING)"
        f" WITH (KAFKA_TOPIC='{server.topic('s')}', VALUE_FORMAT='JSON', END_OFFSET='latest');"
    )
    expected = [["a", 0, 5], ["a", 2000, 10], ["b", 0, 5], ["b", 2000, 10]]

    def check():
        server.flush()
        assert state_of(server, query_id) == "FINISHED"
        assert len(server.read(server.topic("t"))) == len(expected)
        assert sorted(server.pull("SELECT g, w, n FROM t;")) == expected

    server.append(raw, records)
    check()
    assert sorted(server.push(select.format("so_far")).remaining_rows()) == expected
    assert sorted(server.push("SELECT g, w, n FROM t EMIT CHANGES;").remaining_rows()) == expected
    server.stop()
    server.lose_local_data()
    server.start()
    check()


def test_two_servers_share_a_batch_on_topics_of_different_widths(new_server, bootstrap):
    first, second = new_server(bootstrap), new_server(bootstrap)
    first.settings["processing.guarantee"] = "exactly_once_v2"
    second.settings = first.settings.copy()
    first.start()
    second.start()
    records = [{"key": f"k{i % 7}", "value": {"v": 1}, "timestamp": 1000} for i in range(70)]
    topics = [
        first.declare(f"STREAM s{partitions} (k STRING KEY, v INT)", partitions=partitions)
        for partitions in [1, 3]
    ]
    for topic in topics:
        first.append(topic, records)
    first.execute(
        "CREATE STREAM s (k STRING KEY, v INT)"
        f" WITH (KAFKA_TOPIC='{','.join(topics)}', VALUE_FORMAT='JSON', END_OFFSET='latest');"
    )
    query_id = first.start_query(
        "CREATE TABLE t AS SELECT k, SUM(v) AS n FROM s"
        " WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k EMIT FINAL;"
    )

    def sums():
        written = [record["value"]["N"] for record in first.read(first.topic("t"))]
        return written if len(written) >= 7 else None

    assert weir.wait_for(sums, "every window to close") == [20] * 7
    weir.wait_for(
        lambda: {state_of(server, query_id) for server in [first, second]} == {"FINISHED"},
        "both servers to finish",
    )


QUERIES = {
    "windows": (
        "TABLE",
        "SELECT g, COUNT(*) AS n, SUM(v) AS total FROM l"
        " WINDOW HOPPING (SIZE 4 SECONDS, ADVANCE BY 2 SECONDS, GRACE PERIOD 1 HOUR)"
        " GROUP BY g EMIT FINAL",
    ),
    "sessions": (
        "TABLE",
        "SELECT g, COUNT(*) AS n FROM l"
        " WINDOW SESSION (500 MILLISECONDS, GRACE PERIOD 1 HOUR) GROUP BY g EMIT FINAL",
    ),
    "slides": (
        "TABLE",
        "SELECT g, COUNT(*) AS n FROM l"
        " WINDOW SLIDING (SIZE 1 SECOND, GRACE PERIOD 1 HOUR) GROUP BY g EMIT FINAL",
    ),
    "pairs": (
        "STREAM",
        "SELECT ROWKEY AS g, l.v AS lv, r.v AS rv FROM l"
        " FULL JOIN r WITHIN 300 MILLISECONDS GRACE PERIOD 1 HOUR ON l.g = r.g",
    ),
}


def test_a_batch_gives_what_the_streaming_query_does(server):
    """The streaming query needs later records to close its windows; those rows are left out."""
    dice = random.Random(SEED)
    rows = {}
    for side, partitions in [("l", 3), ("r", 2)]:
        topic = server.declare(f"STREAM {side} (k STRING KEY, g INT, v INT)", partitions=partitions)
        rows[side] = [(dice.randrange(8), v, dice.randrange(1, 20000)) for v in range(150)]
        server.append(
            topic,
            [
                {"key": str(dice.random()), "value": {"g": g, "v": v}, "timestamp": time}
                for g, v, time in rows[side]
            ],
        )
    for name, (kind, select) in QUERIES.items():
        server.execute(f"CREATE {kind} {name}_batch WITH (END_OFFSET='latest') AS {select};")
        server.execute(f"CREATE {kind} {name}_stream AS {select};")
    server.flush()
    end_ms = 10**8
    closers = [{"key": str(g), "value": {"g": g, "v": -1}, "timestamp": end_ms} for g in range(8)]
    server.append(server.topic("l"), closers)
    server.flush()

    def output(name):
        records = server.read(server.topic(name))
        return Counter(
            json.dumps([record["key"], record.get("window"), record["value"], record["timestamp"]])
            for record in records
            if record["timestamp"] < end_ms
        )

    for name in QUERIES:
        assert output(f"{name}_batch") == output(f"{name}_stream"), name

    def meet(left, right):
        return left[0] == right[0] and abs(left[2] - right[2]) <= 300

    pairs = [(a[1], b[1]) for a in rows["l"] for b in rows["r"] if meet(a, b)]
    pairs += [(a[1], None) for a in rows["l"] if not any(meet(a, b) for b in rows["r"])]
    pairs += [(None, b[1]) for b in rows["r"] if not any(meet(a, b) for a in rows["l"])]
    assert Counter(map(tuple, server.pull("SELECT lv, rv FROM pairs_batch;"))) == Counter(pairs)
    counts = Counter(
        (g, start)
        for g, _, time in rows["l"]
        for start in range(0, 20000, 2000)
        if start <= time < start + 4000
    )
    windows = server.pull("SELECT g, WINDOWSTART, n FROM windows_batch;")
    assert {(g, start): n for g, start, n in windows} == counts


def test_a_batch_is_exact_across_kills_and_aborted_transactions(new_server, bootstrap, java):
    server = new_server(bootstrap)
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    dice = random.Random(SEED)
    topic = server.declare("STREAM s (k STRING KEY, g STRING, v INT)", partitions=3)
    names = server.declare("TABLE names (g STRING PRIMARY KEY, name STRING)", partitions=2)
    server.append(names, [{"key": g, "value": {"name": g.upper()}, "timestamp": 1} for g in "abcd"])
    # A transaction takes 11 offsets of each partition. The ends are inside one that commits, at
    # its marker, and inside one that aborts.
    ends = [11 * 4 + 5, 11 * 4 + 10, 11 * 5 + 5]
    expected = Counter()

    def transaction(number):
        commits = number % 2 == 0
        records = []
        for partition, place in itertools.product(range(3), range(10)):
            g, v, time = dice.choice("abcd"), dice.randrange(1, 100), dice.randrange(2, 9000)
            value = {"g": g, "v": v}
            records.append({"partition": partition, "key": "k", "value": value, "timestamp": time})
            if commits and 11 * number + place < ends[partition]:
                expected[g.upper(), time // 3000 * 3000] += v
        return {"commits": commits, "records": records}

    query_id = server.start_query(
        f"CREATE TABLE t WITH (END_OFFSET='{json.dumps({topic: dict(enumerate(ends))})}') AS"
        " SELECT name, SUM(v) AS total FROM s JOIN names ON s.g = names.g"
        " WINDOW TUMBLING (SIZE 3 SECONDS, GRACE PERIOD 1 HOUR) GROUP BY name EMIT FINAL;"
    )
    for numbers in [(0, 1, 2), (3, 4, 5)]:
        server.flush()
        assert state_of(server, query_id) == "RUNNING"
        java.call("transact", topic=topic, transactions=[transaction(n) for n in numbers])
        server.kill()
        server.start()
    server.flush()
    assert state_of(server, query_id) == "FINISHED"
    written = [
        ((record["key"], record["window"]["start"]), record["value"]["TOTAL"])
        for record in server.read(server.topic("t"))
    ]
    assert sorted(written) == sorted(expected.items())


def test_a_batch_ends_though_its_last_offsets_were_compacted_away(embedded_server):
    server = embedded_server
    topic = server.declare("STREAM s (k STRING KEY, v INT)", partitions=1)
    padding = "x" * 300_000
    server.append(
        topic, [{"key": key, "value": {"v": v, "p": padding}} for v, key in enumerate("abbbb")]
    )
    server.execute(
        f"ALTER TOPIC '{topic}' SET ('cleanup.policy'='compact', 'segment.bytes'=1048576);"
    )
    weir.wait_for(lambda: len(server.read(topic)) == 2, "compaction")
    query_id = server.start_query(
        f"CREATE STREAM o WITH (END_OFFSET='{json.dumps({topic: {0: 3}})}') AS SELECT * FROM s;"
    )
    server.flush()
    assert state_of(server, query_id) == "FINISHED"
    assert server.pull("SELECT v FROM o;") == [[0]]


def test_an_end_that_is_settled_before_an_earlier_batch_has_finished_is_warned_of(embedded_server):
    server = embedded_server
    topic = server.declare("STREAM s (v INT)", partitions=1)
    first = server.start_query(
        f"CREATE STREAM a WITH (END_OFFSET='{json.dumps({topic: {0: 1}})}') AS SELECT * FROM s;"
    )
    readers = [
        "CREATE STREAM b{} WITH (END_OFFSET='latest') AS SELECT * FROM a;",
        f"CREATE STREAM c{{}} (v INT) WITH (KAFKA_TOPIC='{server.topic('a')}',"
        " VALUE_FORMAT='JSON', END_OFFSET='latest');",
    ]
    for sql in readers:
        [warning] = server.execute(sql.format(1))["warnings"]
        assert f"{first} has yet to finish" in warning["message"]
    server.append(topic, [{"value": {"v": 1}}])
    server.flush()
    for sql in readers:
        assert server.execute(sql.format(2))["warnings"] == []


def test_a_script_waits_for_its_batch_and_can_run_again(server, tmp_path):
    topic = server.declare("STREAM sales (shop STRING, amount INT)", partitions=2)
    job = tmp_path / "job.sql"
    job.write_text(
        """
        DROP TABLE IF EXISTS daily DELETE TOPIC;
        CREATE TABLE daily WITH (END_OFFSET='latest') AS
          SELECT shop, SUM(amount) AS total FROM sales
          WINDOW TUMBLING (SIZE 1 DAY) GROUP BY shop EMIT FINAL;
        FLUSH;
        SELECT shop, total FROM daily;
        """
    )
    for total in [3, 6]:
        sales = [{"value": {"shop": "a", "amount": n}, "timestamp": 1000} for n in [1, 2]]
        server.append(topic, sales)
        result = weir.run("shell", server.url, "--output", "csv", "-f", job)
        assert result.returncode == 0, result.stderr
        assert result.stdout.splitlines()[-1] == f"a,{total}"
        assert [record["value"] for record in server.read(server.topic("daily"))] == [
            {"TOTAL": total}
        ]
