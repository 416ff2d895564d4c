"""A union, nested aggregates, a self-join and windowed subqueries are killed at work on Kafka, and
their committed output is compared with a model's."""

import os
import random
import time
from collections import Counter, namedtuple

import pytest

SEED = int(os.environ.get("WEIR_FAULT_SEED", "1"))
KILL_COUNT = int(os.environ.get("WEIR_FAULTS", "3"))
ROWS_PER_KILL = 600
KEYS = range(12)
WITHIN_MS = 40
SIZE_MS = 100
LAG_MS = 1000  # Of the rows with `late` set, which a time shared by both windows would drop.
COUNTS = f"""SELECT id, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE {SIZE_MS} MILLISECONDS)
    WHERE {{}} GROUP BY id EMIT FINAL"""
QUERIES = f"""
    CREATE STREAM merged AS SELECT id, serial FROM s UNION ALL SELECT id, serial FROM u;
    CREATE TABLE sums AS SELECT parity, SUM(c) AS c FROM (
      SELECT ref % 2 AS parity, c FROM (
        SELECT ref, COUNT(*) AS c FROM (SELECT ref FROM s UNION ALL SELECT ref FROM u) GROUP BY ref)
      ) GROUP BY parity;
    CREATE STREAM pairs AS SELECT a.id, a.serial, b.serial FROM u a JOIN u b
      WITHIN {WITHIN_MS} MILLISECONDS ON a.id = b.ref AND a.serial < b.serial;
    CREATE STREAM counts AS
      WITH prompt AS ({COUNTS.format("NOT late")}), lagging AS ({COUNTS.format("late")})
      SELECT id, FALSE AS late, c FROM CHANGES(prompt)
      UNION ALL SELECT id, TRUE, c FROM CHANGES(lagging);
"""

Event = namedtuple("Event", "stream ms id ref serial late")


def make_event(chance, serial):
    stream = chance.choice("su")
    late = stream == "s" and chance.random() < 0.5
    ms = 5000 + 2 * serial - late * LAG_MS
    return Event(stream, ms, chance.choice(KEYS), chance.choice(KEYS), serial, late)


def send(server, events):
    for stream in "su":
        records = [
            {
                "key": e.id,
                "timestamp": e.ms,
                "value": {"ref": e.ref, "serial": e.serial, "late": e.late},
            }
            for e in events
            if e.stream == stream
        ]
        if records:
            server.append(server.topic(stream), records)


def check_rows(server, sql, expected, exactly_once):
    actual = Counter(map(tuple, server.pull(sql)))
    assert len(expected) > 100
    assert actual == Counter(expected) if exactly_once else actual.keys() == set(expected)


def check_counts(rows, expected, exactly_once):
    """Each row ends in its count. At least once, it may repeat or be higher."""
    actual = [(tuple(row[:-1]), row[-1]) for row in rows]
    if exactly_once:
        assert Counter(actual) == Counter(expected.items())
    assert {name for name, count in actual if count >= expected[name]} == expected.keys()


def check(server, events, closers, exactly_once):
    everything = events + closers
    check_rows(
        server, "SELECT * FROM merged;", [(e.id, e.serial) for e in everything], exactly_once
    )
    u = [e for e in events if e.stream == "u"]
    pairs = [
        (a.id, a.serial, b.serial)
        for index, a in enumerate(u)
        for b in u[index + 1 : index + WITHIN_MS]
        if a.id == b.ref and b.ms - a.ms <= WITHIN_MS
    ]
    check_rows(server, "SELECT * FROM pairs;", pairs, exactly_once)
    windows = Counter((e.id, e.late, e.ms - e.ms % SIZE_MS) for e in events if e.stream == "s")
    check_counts(server.pull("SELECT id, late, WINDOWSTART, c FROM counts;"), windows, exactly_once)
    parities = Counter((e.ref % 2,) for e in everything)
    check_counts(server.pull("SELECT * FROM sums;"), parities, exactly_once)


@pytest.mark.parametrize("guarantee", ["exactly_once_v2", "at_least_once"])
def test_kills_lose_nothing(new_server, bootstrap, guarantee):
    print(f"seed {SEED}")
    chance = random.Random(SEED)
    server = new_server(bootstrap)
    server.settings |= {"processing.guarantee": guarantee, "commit.interval.ms": "5"}
    server.start()
    for stream, partitions in (("s", 3), ("u", 2)):
        columns = "id INT KEY, ref INT, serial INT, late BOOLEAN"
        server.declare(f"STREAM {stream} ({columns})", partitions=partitions)
    server.execute(QUERIES)
    events = [make_event(chance, serial) for serial in range(KILL_COUNT * ROWS_PER_KILL)]
    for first in range(0, len(events), ROWS_PER_KILL):
        server.flush()
        for part in range(first, first + ROWS_PER_KILL, 100):
            send(server, events[part : part + 100])
        time.sleep(chance.uniform(0, 0.02))  # Only varies where the kill falls.
        server.kill()
        if chance.random() < 0.3:
            server.lose_local_data()
        server.start()
    closers = [Event("s", 10**6, key, 0, -1 - late, late) for key in KEYS for late in (False, True)]
    send(server, closers)
    server.flush()
    check(server, events, closers, exactly_once=guarantee == "exactly_once_v2")
