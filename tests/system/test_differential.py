"""Seeded data through every kind of aggregate and join, against the same question put to SQLite.

The SQL tests run one task that emits every update. Here there are several partitions and workers,
updates are thinned, and the server restarts between two backlogs.
"""

import random
import sqlite3
from collections import Counter

import pytest

from weir import wait_for

KEYS = range(30)
PHASE_MS = 20_000
FAR_FUTURE_MS = 10 * PHASE_MS

SOURCES = {  # Each source's definition and partition count.
    "events": ("STREAM events (id INT KEY, k INT, v INT)", 4),
    "others": ("STREAM others (id INT KEY, k INT, v INT)", 3),
    "ticks": ("STREAM ticks (id INT KEY, k INT, v INT)", 4),
    "keyed": ("STREAM keyed (k INT KEY, id INT, v INT)", 3),
    "items": ("TABLE items (id INT PRIMARY KEY, k INT, v INT)", 4),
    "groups": ("TABLE groups (id INT PRIMARY KEY, k INT, v INT)", 3),
}

# The model has a table for each source with its records in order, where `gone` marks a tombstone.
MODEL_VIEWS = """
    CREATE VIEW item AS SELECT id, k, v FROM items
      WHERE rowid IN (SELECT MAX(rowid) FROM items GROUP BY id) AND NOT gone;
    CREATE VIEW grp AS SELECT id, k, v FROM groups
      WHERE rowid IN (SELECT MAX(rowid) FROM groups GROUP BY id) AND NOT gone;
    CREATE VIEW event AS SELECT * FROM events WHERE k IS NOT NULL;
    CREATE VIEW session AS
      SELECT k, MIN(at) AS first, MAX(at) AS last, COUNT(*) AS n, TOTAL(v) AS s,
        COUNT(DISTINCT v) FROM (
        SELECT *, SUM(opens) OVER (PARTITION BY k ORDER BY at) AS number FROM (
          SELECT *, IFNULL(at - LAG(at) OVER (PARTITION BY k ORDER BY at) > 300, 1) AS opens
          FROM event))
      GROUP BY k, number;
"""

BOUNDS = "k, WINDOWSTART AS first, WINDOWEND AS last"
TOTALS = "COUNT(*) AS n, SUM(v) AS s, COUNT(DISTINCT v) AS kinds"
MODEL_TOTALS = "COUNT(*), TOTAL(v), COUNT(DISTINCT v)"
BY_SECOND = f"k, at / 1000 * 1000, at / 1000 * 1000 + 1000, {MODEL_TOTALS} FROM event"
NEAR = "ON a.k = b.k AND b.at - a.at BETWEEN -40 AND 90"
WITHIN = "WITHIN (40 MILLISECONDS, 90 MILLISECONDS)"
AS_OF = """SELECT s.k, s.id, g.v FROM {stream} s {kind} JOIN groups g ON NOT g.gone AND g.rowid = (
    SELECT MAX(rowid) FROM groups WHERE id = s.k AND at <= s.at)"""

QUERIES = {  # For each result: what it is in weir, and in SQLite.
    "TABLE totals": (
        "SELECT k, COUNT(v) AS n, SUM(v) AS s, MIN(v) AS low, MAX(v) AS high, AVG(v) AS mean,"
        " COUNT_DISTINCT(v) AS kinds FROM events GROUP BY k",
        "SELECT k, COUNT(v), TOTAL(v), MIN(v), MAX(v), IFNULL(AVG(v), 0), COUNT(DISTINCT v)"
        " FROM event GROUP BY k",
    ),
    "TABLE odd_totals": (
        "SELECT k, SUM(v) AS s FROM events GROUP BY k HAVING SUM(v) % 2 = 1",
        "SELECT k, SUM(v) FROM event GROUP BY k HAVING SUM(v) % 2 = 1",
    ),
    "TABLE regrouped": (
        f"SELECT k, {TOTALS} FROM items WHERE v > 20 GROUP BY k HAVING COUNT(*) > 0",
        f"SELECT k, {MODEL_TOTALS} FROM item WHERE v > 20 AND k IS NOT NULL GROUP BY k",
    ),
    "TABLE tumbled": (
        f"SELECT {BOUNDS}, {TOTALS} FROM events WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k",
        f"SELECT {BY_SECOND} GROUP BY 1, 2",
    ),
    "TABLE hopped": (
        f"SELECT {BOUNDS}, {TOTALS} FROM events"
        " WINDOW HOPPING (SIZE 3 SECONDS, ADVANCE BY 1 SECOND) GROUP BY k",
        f"SELECT k, (at / 1000 - back) * 1000, (at / 1000 - back + 3) * 1000, {MODEL_TOTALS}"
        " FROM event, (SELECT 0 AS back UNION SELECT 1 UNION SELECT 2)"
        " WHERE at / 1000 >= back GROUP BY 1, 2",
    ),
    "TABLE sessions": (
        f"SELECT {BOUNDS}, {TOTALS} FROM events WINDOW SESSION (300 MILLISECONDS) GROUP BY k",
        "SELECT * FROM session",
    ),
    "FINAL final_windows": (
        f"SELECT {BOUNDS}, {TOTALS} FROM events"
        " WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 200 MILLISECONDS) GROUP BY k EMIT FINAL",
        f"SELECT {BY_SECOND} WHERE at < {FAR_FUTURE_MS} GROUP BY 1, 2",
    ),
    "FINAL final_sessions": (
        f"SELECT {BOUNDS}, {TOTALS} FROM events"
        " WINDOW SESSION (300 MILLISECONDS, GRACE PERIOD 200 MILLISECONDS) GROUP BY k EMIT FINAL",
        f"SELECT * FROM session WHERE last < {FAR_FUTURE_MS}",
    ),
    "STREAM pairs": (
        f"SELECT a.k, a.id, b.id FROM events a JOIN others b {WITHIN} ON a.k = b.k",
        f"SELECT a.k, a.id, b.id FROM events a JOIN others b {NEAR}",
    ),
    **{
        f"STREAM {kind}_pairs": (
            f"SELECT {key}, a.id, b.id FROM events a {kind} JOIN others b"
            f" {WITHIN} GRACE PERIOD 200 MILLISECONDS ON a.k = b.k",
            f"SELECT IFNULL(a.k, b.k), a.id, b.id FROM events a {kind} JOIN others b {NEAR}",
        )
        for kind, key in (("LEFT", "a.k"), ("RIGHT", "b.k"), ("FULL", "rowkey"))
    },
    **{
        f"STREAM {stream}_{kind}": (
            f"SELECT s.k, s.id, g.v FROM {stream} s {kind} JOIN groups g ON s.k = g.id",
            AS_OF.format(stream=stream, kind=kind),
        )
        for stream in ("ticks", "keyed")
        for kind in ("INNER", "LEFT")
    },
    **{
        f"TABLE {kind}_tables": (
            f"SELECT {key}, a.v, b.v FROM items a {kind} JOIN groups b ON a.id = b.id",
            f"SELECT IFNULL(a.id, b.id), a.v, b.v FROM item a {kind} JOIN grp b ON a.id = b.id",
        )
        for kind, key in (
            ("INNER", "a.id"),
            ("LEFT", "a.id"),
            ("RIGHT", "b.id"),
            ("FULL", "rowkey"),
        )
    },
    **{
        f"TABLE {kind}_foreign": (
            f"SELECT a.id, a.v, b.v FROM items a {kind} JOIN groups b ON a.k = b.id",
            f"SELECT a.id, a.v, b.v FROM item a {kind} JOIN grp b ON a.k = b.id",
        )
        for kind in ("INNER", "LEFT")
    },
    "STREAM three_way": (
        "SELECT s.k, s.id, g.v, i.v FROM ticks s JOIN groups g ON s.k = g.id"
        " LEFT JOIN items i ON s.k = i.id",
        "SELECT s.k, s.id, g.v, i.v FROM ticks s JOIN groups g ON NOT g.gone AND g.rowid = ("
        " SELECT MAX(rowid) FROM groups WHERE id = s.k AND at <= s.at)"
        " LEFT JOIN items i ON NOT i.gone AND i.rowid = ("
        " SELECT MAX(rowid) FROM items WHERE id = s.k AND at <= s.at)",
    ),
}


class Data:
    """Writes the same records to the server and to the model."""

    def __init__(self, server, seed):
        self.server = server
        self.random = random.Random(seed)
        self.next_id = 0
        self.model = sqlite3.connect(":memory:")
        for name, (definition, partitions) in SOURCES.items():
            server.declare(definition, partitions=partitions)
            self.model.execute(f"CREATE TABLE {name} (at, id, k, v, gone)")
            self.model.execute(f"CREATE INDEX {name}_by_id ON {name} (id)")
        self.model.executescript(MODEL_VIEWS)

    def write(self, name, rows):
        self.model.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
        key_column = "k" if name == "keyed" else "id"
        records = []
        for at, *columns, gone in rows:
            value = dict(zip(("id", "k", "v"), columns, strict=True))
            key = value.pop(key_column)
            records.append({"key": key, "value": None if gone else value, "timestamp": at})
        self.server.append(self.server.topic(name), records)

    def sometimes_null(self, choices):
        return None if self.random.random() < 0.05 else self.random.choice(choices)

    def times(self, start_ms, count):
        return sorted(start_ms + self.random.randrange(1, PHASE_MS) for _ in range(count))

    def event(self, at, k):
        self.next_id += 1
        return (at, self.next_id, k, self.sometimes_null(range(100)), False)

    def write_phase(self, start_ms):
        for name, disorder_ms in (("events", 150), ("others", 150), ("ticks", 0), ("keyed", 0)):
            times = [at + self.random.randint(0, disorder_ms) for at in self.times(start_ms, 1500)]
            self.write(name, [self.event(at, self.sometimes_null(KEYS)) for at in times])
        for name, ids in (("items", range(80)), ("groups", KEYS)):
            rows = [
                (at, self.random.choice(ids), *self.event(at, self.sometimes_null(KEYS))[2:4])
                for at in self.times(start_ms, 500)
            ]
            self.write(name, [(*row, self.random.random() < 0.2) for row in rows])

    def close_every_window(self):
        for name in ("events", "others"):
            self.write(name, [self.event(FAR_FUTURE_MS, k) for k in KEYS])


def sink_rows(server, kind, name):
    """What the sink's topic amounts to: every record, or for a table the last of each key."""
    records = server.read(server.topic(name))
    if kind == "TABLE":
        records = {(r["key"], str(r.get("window"))): r for r in records}.values()
    return Counter((r["key"], *r["value"].values()) for r in records if r["value"] is not None)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_aggregate_and_join_agrees_with_sqlite(unstarted_server, seed):
    server = unstarted_server
    server.settings["num.stream.threads"] = "4"
    server.start()
    data = Data(server, seed)
    data.write_phase(0)
    for title, (select, _) in QUERIES.items():
        server.execute(f"CREATE {title.replace('FINAL', 'TABLE')} AS {select};")
    server.flush()

    server.execute("PAUSE ALL;")
    data.write_phase(PHASE_MS)
    data.close_every_window()
    server.stop()
    server.start()
    server.execute("RESUME ALL;")
    server.flush()

    for title, (_, question) in QUERIES.items():
        kind, name = title.split()
        expected = Counter(data.model.execute(question))
        assert len(expected) > 5, name
        assert sink_rows(server, kind, name) == expected, name
        if kind == "TABLE":
            columns = "k, first, last, n, s, kinds" if "first" in QUERIES[title][0] else "*"
            rows = server.pull(f"SELECT {columns} FROM {name};")
            assert Counter(map(tuple, rows)) == expected, name


def test_no_row_of_a_skewed_backlog_is_late_after_a_repartition_with_no_grace(server):
    """One partition has nearly all the rows, so the others reach the end of time long before it."""
    topic = server.declare("STREAM events (source INT KEY, k INT)", partitions=4)
    generator = random.Random(3)
    rows = [
        (at, 0 if generator.random() < 0.98 else generator.randrange(1, 20), generator.choice(KEYS))
        for at in range(1, 120_000)
    ]
    rows += [(FAR_FUTURE_MS, k % 20, k) for k in KEYS]
    server.append(topic, ({"key": s, "value": {"k": k}, "timestamp": at} for at, s, k in rows))
    server.execute(
        "CREATE TABLE counts AS SELECT k, COUNT(*) AS n FROM events"
        " WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL;"
    )
    server.flush()
    emitted = [
        ((r["key"], r["window"]["start"]), r["value"]["N"])
        for r in server.read(server.topic("counts"))
    ]
    expected = Counter((k, at // 1000 * 1000) for at, _, k in rows if at < FAR_FUTURE_MS)
    assert sorted(emitted) == sorted(expected.items())


@pytest.mark.parametrize(
    ("window", "entries_per_window"),
    [("TUMBLING (SIZE 1 SECOND", 1), ("SESSION (10 MILLISECONDS", 2)],
)
def test_expired_windows_leave_the_store_and_the_changelog(
    kafka_server, kcat, window, entries_per_window
):
    server = kafka_server
    topic = server.declare("STREAM events (k INT KEY, v INT)", partitions=1)
    query_id = server.start_query(
        "CREATE TABLE counts AS SELECT k, COUNT(*) AS n FROM events"
        f" WINDOW {window}, RETENTION 1 MINUTE, GRACE PERIOD 0 SECONDS) GROUP BY k;"
    )

    def write(times):
        server.append(topic, ({"key": 1, "value": {"v": 0}, "timestamp": at} for at in times))
        server.flush()

    def live_entries():
        latest = {r.key: r.value for r in kcat.consume(server.changelog(query_id))}
        return sum(value is not None for value in latest.values())

    write(range(1000, 21_000, 1000))
    assert len(server.pull("SELECT * FROM counts WHERE k = 1;")) == 20
    assert live_entries() == 20 * entries_per_window
    write([FAR_FUTURE_MS])
    wait_for(lambda: live_entries() == entries_per_window, "the old windows to be deleted")
    wait_for(lambda: server.pull("SELECT n FROM counts;") == [[1]], "pull queries to see that")
