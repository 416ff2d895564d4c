"""Sliding windows, DISTINCT ON, STATE_TTL, totals, stores in memory and a processor are killed at
work, or handed between servers, and their committed output is compared with a model's."""

import os
import random
import time
from collections import Counter, namedtuple

import pytest

import fixtures
from weir import wait_for

SEED = int(os.environ.get("WEIR_FAULT_SEED", "1"))
KILL_COUNT = int(os.environ.get("WEIR_FAULTS", "3"))
ROWS_PER_KILL = 1500
KEYS = "abcdefghijkl"
SIZE_MS = 60
TTL_MS = 50
QUERIES = f"""
    CREATE TABLE slides AS SELECT k, COUNT(*) AS n, COUNT(DISTINCT v) AS d FROM s
      WINDOW SLIDING (SIZE {SIZE_MS} MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;
    CREATE TABLE lives WITH (STATE_TTL='{TTL_MS} MILLISECONDS') AS
      SELECT k, COUNT(*) AS n, COUNT(DISTINCT v) AS d FROM s GROUP BY k;
    CREATE STREAM firsts WITH (STATE_STORE='memory') AS
      SELECT DISTINCT ON (id) k, id FROM s WITHIN 1 SECOND;
    CREATE TABLE total WITH (STATE_STORE='memory') AS
      SELECT COUNT(*) AS n, COUNT(DISTINCT id) AS d FROM s;
    CREATE STREAM tidy AS SELECT * FROM REORDER(s, CAST(v AS STRING), 200);
"""

Event = namedtuple("Event", "k ms id v")


def send(server, events):
    records = ({"key": e.k, "timestamp": e.ms, "value": {"id": e.id, "v": e.v}} for e in events)
    server.append(server.topic("s"), records)


def tally(events):
    return len(events), len({event.v for event in events})


def windows_of(events):
    """Of one key."""
    windows = {}
    for index, event in enumerate(events):
        near = events[max(0, index - SIZE_MS) : index + SIZE_MS]
        for start in (event.ms - SIZE_MS, event.ms + 1):
            if inside := [e for e in near if start <= e.ms <= start + SIZE_MS]:
                windows[event.k, start] = tally(inside)
    return windows


def updates_of(events):
    """Of one key, by their times."""
    updates, life = {}, []
    for event, following in zip(events, [*events[1:], None], strict=True):
        life.append(event)
        updates[event.k, event.ms, "row"] = tally(life)
        if following is None or following.ms >= event.ms + TTL_MS:
            updates[event.k, event.ms + TTL_MS, "tombstone"] = (0, 0)
            life = []
    return updates


def compare(expected, actual, exactly_once):
    """At least once, a result may repeat and may count a row again, but must miss none."""
    assert len(expected) > 100
    if exactly_once:
        assert Counter(actual) == Counter(expected.items())
    covered = {
        name
        for name, counts in actual
        if name in expected and all(a >= b for a, b in zip(counts, expected[name], strict=True))
    }
    assert covered == expected.keys()


def check(server, events, end_ms, exactly_once):
    def output(name):
        return [r for r in server.read(server.topic(name)) if r["timestamp"] < end_ms]

    def counts(record):
        return (record["value"]["N"], record["value"]["D"]) if record["value"] else (0, 0)

    windows, updates = {}, {}
    for key in KEYS:
        own = [event for event in events if event.k == key]
        windows |= windows_of(own)
        updates |= updates_of(own)
    slides = [((r["key"], r["window"]["start"]), counts(r)) for r in output("slides")]
    compare(windows, slides, exactly_once)

    lives = [
        ((r["key"], r["timestamp"], "row" if r["value"] else "tombstone"), counts(r))
        for r in output("lives")
    ]
    compare(updates, lives, exactly_once)

    firsts = [(r["value"]["ID"], ()) for r in output("firsts")]
    compare({event.id: () for event in events}, firsts, exactly_once)

    tidy = [((r["key"], r["timestamp"], r["value"]["READING"]), ()) for r in output("tidy")]
    compare({(e.k, e.ms, str(e.v)): () for e in events}, tidy, exactly_once)

    [[rows, ids]] = server.pull("SELECT n, d FROM total;")
    wanted = (len(events) + len(KEYS), len({event.id for event in events}))
    assert (rows, ids) == wanted if exactly_once else rows >= wanted[0] and ids >= wanted[1]


def configure(server, guarantee):
    server.settings |= {
        "processing.guarantee": guarantee,
        "commit.interval.ms": "5",
        "cache.max.bytes.buffering": "0",
    }
    fixtures.provide_example_plugin(server)


def run_and_check(server, disturb, exactly_once):
    print(f"seed {SEED}")
    chance = random.Random(SEED)
    server.declare("STREAM s (k STRING KEY, id INT, v INT)", partitions=3)
    server.execute(QUERIES)
    start_ms = int(time.time() * 1000)  # The broker would soon compact the results of old rows.
    events = [
        Event(chance.choice(KEYS), start_ms + 2 * n, n // 3, chance.randrange(6))
        for n in range(KILL_COUNT * ROWS_PER_KILL)
    ]
    for first in range(0, len(events), ROWS_PER_KILL):
        server.flush()
        for part in range(first, first + ROWS_PER_KILL, 100):
            send(server, events[part : part + 100])
        time.sleep(chance.uniform(0, 0.02))  # Only varies where the fault falls.
        disturb(chance)
    server.flush()
    end_ms = events[-1].ms + 10_000
    send(server, [Event(key, end_ms, None, 0) for key in KEYS])
    server.flush()
    check(server, events, end_ms, exactly_once)


@pytest.mark.parametrize(
    ("on_kafka", "guarantee"),
    [(False, "exactly_once_v2"), (True, "exactly_once_v2"), (True, "at_least_once")],
)
def test_kills_lose_nothing(new_server, bootstrap, on_kafka, guarantee):
    server = new_server(bootstrap if on_kafka else None)
    configure(server, guarantee)
    server.start()

    def kill(chance):
        server.kill()
        if chance.random() < 0.3:
            server.lose_local_data()
        server.start()

    run_and_check(server, kill, exactly_once=guarantee == "exactly_once_v2")


def test_state_goes_from_task_to_standby_and_back(fleet):
    fleet.servers[0].settings |= {"num.standby.replicas": "1", "weir.cluster.timeout.ms": "30000"}
    configure(fleet.servers[0], "exactly_once_v2")
    first, second = fleet.start(2)

    def come_or_go(_):
        if second.is_running:
            second.stop()
            return
        second.start()
        for query_id in first.queries():
            wait_for(lambda q=query_id: fleet.holders(q, "standBy"), "the tasks to be shared")

    run_and_check(first, come_or_go, exactly_once=True)
