"""A backlog's rows are folded together before a repartition, which must change no answer."""

import json
import random
from collections import Counter, defaultdict

import pytest

from weir import wait_for

TOTALS = """COUNT(*) AS n, COUNT(v) AS with_v, SUM(v) AS total, MIN(v) AS least, AVG(v) AS mean,
            MAX(CAST(v AS DOUBLE)) AS greatest, SUM(100 / v) AS failing, SUM(d) AS exact"""
NO_COMMIT_AND_NO_CACHE = "SET 'commit.interval.ms'='3600000'; SET 'cache.max.bytes.buffering'='0';"
WINDOWS = {
    "plain": "",
    "tumbling": "WINDOW TUMBLING (SIZE 700 MILLISECONDS, {})",
    "hopping": "WINDOW HOPPING (SIZE 1000 MILLISECONDS, ADVANCE BY 400 MILLISECONDS, {})",
    "session": "WINDOW SESSION (12 MILLISECONDS, {})",
}


def counter(server, name, query_id):
    samples = server.metrics().items()
    return sum(n for sample, n in samples if f"_{name}_total" in sample and query_id in sample)


def untidy_events(generator, count):
    """In order but for a little jitter, with a few stragglers, long keys and huge decimals."""
    for i in range(count):
        delay_ms = generator.randrange(3000 if generator.random() < 0.002 else 40)
        key = generator.choice(["a", "b", "c", "d", "\u0001", None])
        value = {
            "k": "long" * 80 if generator.random() < 0.0005 else key,
            "v": generator.choice([None, *range(-3, 50)]),
            "d": str(10**25 if generator.random() < 0.0005 else generator.randrange(1000)),
        }
        yield {"value": value, "timestamp": 3000 + i // 2 - delay_ms}


def final_rows(server, name):
    records = server.read(server.topic(name))
    last = {(r["key"], str(r.get("window"))): r for r in records}
    return {key: (r["value"], r["timestamp"]) for key, r in last.items() if r["value"] is not None}


@pytest.mark.parametrize("emit", ["CHANGES", "FINAL"])
def test_a_combined_backlog_gives_what_it_gives_row_by_row(server, emit):
    """With one sender, which rows are late does not depend on timing."""
    topic = server.declare("STREAM events (k STRING, v INT, d DECIMAL(36, 2))", partitions=1)
    server.append(topic, untidy_events(random.Random(len(emit)), 20_000))
    kinds = WINDOWS if emit == "CHANGES" else ["tumbling", "hopping"]
    queries = {}
    for name in kinds:
        window = WINDOWS[name].format("GRACE PERIOD 50 MILLISECONDS")
        for suffix, cache in (("combined", 1 << 20), ("single", 0)):
            queries[name, suffix] = server.start_query(
                f"""SET 'cache.max.bytes.buffering'='{cache}';
                    CREATE TABLE {name}_{suffix} AS SELECT k, {TOTALS} FROM events
                    {window} GROUP BY k EMIT {emit};"""
            )
    server.flush()

    for name in kinds:
        combined, single = queries[name, "combined"], queries[name, "single"]
        assert counter(server, "combined_rows", combined) > 2000, name
        assert counter(server, "combined_rows", single) == 0, name
        assert final_rows(server, f"{name}_combined") == final_rows(server, f"{name}_single"), name
        late = counter(server, "late_records", single)
        assert counter(server, "late_records", combined) == late, name
        assert (late > 0) == (name != "plain")


def test_a_backlog_in_several_partitions_is_counted_once_across_a_kill(unstarted_server):
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    topic = server.declare("STREAM events (id INT KEY, k INT)", partitions=3)
    generator = random.Random(5)
    rows = [(at, generator.randrange(40)) for at in range(1, 90_000)]
    server.append(topic, ({"key": at, "value": {"k": k}, "timestamp": at} for at, k in rows))
    query_id = server.start_query(
        """CREATE TABLE counts AS SELECT k, COUNT(*) AS n FROM events
           WINDOW HOPPING (SIZE 6 SECONDS, ADVANCE BY 3 SECONDS, RETENTION 1 DAY,
                           GRACE PERIOD 0 SECONDS) GROUP BY k;"""
    )
    wait_for(lambda: counter(server, "combined_rows", query_id), "a commit of partial rows")
    server.kill()
    server.start()
    server.flush()

    starts = [(k, at // 3000 * 3000 - back) for at, k in rows for back in (0, 3000)]
    expected = Counter((k, start) for k, start in starts if start >= 0)
    pulled = server.pull("SELECT k, WINDOWSTART, n FROM counts;")
    assert {(k, start): n for k, start, n in pulled} == expected


def test_tasks_that_rest_for_one_far_behind_them_go_on_without_a_commit(kafka_server):
    """Each partition has an hour of its own, and each fetch serves only one of them."""
    server = kafka_server
    topic = server.declare("STREAM events (id INT KEY, k INT)", partitions=3)
    server.append(topic, ({"key": key, "value": {}, "timestamp": 1} for key in range(30)))
    keys = {record["partition"]: record["key"] for record in server.read(topic)}
    for partition, key in keys.items():
        times = range(partition * 3_600_000 + 2, partition * 3_600_000 + 30_002)
        server.append(topic, ({"key": key, "value": {"k": at}, "timestamp": at} for at in times))
    server.start_query(
        f"""{NO_COMMIT_AND_NO_CACHE}
            CREATE TABLE counts WITH ('kafka.max.partition.fetch.bytes'='1000')
            AS SELECT k, COUNT(*) FROM events WHERE k % 3600000 = 30001 GROUP BY k;"""
    )
    wait_for(lambda: len(server.read(server.topic("counts"))) == 3, "each partition's last row")


def test_a_backlog_is_retried_without_a_commit(kafka_server):
    server = kafka_server
    topic = server.declare("STREAM events (d INT)", partitions=1)
    divisors = [2] * 1000 + [2, 0] * 100 + [1]
    server.append(topic, ({"value": {"d": d}} for d in divisors))
    server.start_query(
        f"""{NO_COMMIT_AND_NO_CACHE}
            CREATE TABLE counts WITH (ON_ERROR='skip', RETRY_ATTEMPTS=1, RETRY_BACKOFF_MS=0)
            AS SELECT d, COUNT(*) FROM events WHERE 10 / d = 10 GROUP BY d;"""
    )
    wait_for(lambda: server.read(server.topic("counts")), "the last row")


def test_the_output_of_a_backlog_does_not_wait_for_a_commit(kafka_server):
    """The join gathers it, and until the next commit takes its sender to have a backlog."""
    server = kafka_server
    names = server.declare("TABLE names (id INT PRIMARY KEY, name STRING)", partitions=1)
    events = server.declare("STREAM events (v INT)", partitions=1)
    server.append(names, [{"key": 7, "value": {"name": "seven"}, "timestamp": 1}])
    server.append(events, ({"value": {"v": i % 100}, "timestamp": 2 + i} for i in range(30_000)))
    server.start_query(
        """SET 'commit.interval.ms'='3600000';
           CREATE STREAM named AS SELECT v, name FROM events JOIN names ON v = id;"""
    )
    wait_for(lambda: len(server.read(server.topic("named"))) == 300, "all the output")


def test_a_partial_row_that_fails_becomes_a_letter_and_is_replayed_whole(unstarted_server):
    """The letters' policy comes after the rows were combined, as it does to mend a failed query."""
    server = unstarted_server
    server.settings["processing.guarantee"] = "exactly_once_v2"
    server.start()
    topic = server.declare("STREAM events (k STRING, v INT)", partitions=1)
    sink = server.topic("totals")
    server.execute(f"CREATE TOPIC '{sink}' WITH (PARTITIONS=1, 'max.message.bytes'='2000');")
    rows = [("small" if i < 5000 or i % 2 else "wide", i % 7) for i in range(9000)]
    server.append(topic, ({"value": {"k": k, "v": v}} for k, v in rows))
    sql = """CREATE OR REPLACE TABLE totals WITH (KAFKA_TOPIC='{}', PARTITIONS=1 {})
             AS SELECT k, COUNT(*) AS n, SUM(v) AS total,
               LPAD('', CASE WHEN k = 'wide' THEN {} ELSE 1 END, 'x') AS padding
             FROM events GROUP BY k;"""
    query_id = server.start_query(sql.format(sink, "", 3000))
    assert "ON_PRODUCTION_ERROR" in server.await_failure(query_id)

    dead_letters = ", ON_PRODUCTION_ERROR='dead_letter'"
    server.execute(sql.format(sink, dead_letters, 3000))
    server.flush()
    letters = server.execute(f"SHOW DEAD LETTERS FOR {query_id} LIMIT 5000;")["deadLetters"]
    assert sum(json.loads(letter["value"]).get("COUNT", 1) for letter in letters) == 2000
    assert len(letters) < 2000

    server.execute(sql.format(sink, dead_letters, 1))
    assert server.execute(f"REPLAY DEAD LETTERS FOR {query_id};")["failedAgain"] == 0
    server.flush()
    expected = defaultdict(lambda: [0, 0])
    for k, v in rows:
        expected[k] = [expected[k][0] + 1, expected[k][1] + v]
    assert {k: rest for k, *rest in server.pull("SELECT k, n, total FROM totals;")} == expected
