"""Joins over many partitions, against plain models."""

import random
from collections import Counter

from weir import wait_for

KEYS = range(40)


def change(server, generator, name, column, values, model):
    """Makes random updates and deletions, in the table and in its model."""
    records = []
    for _ in range(400):
        key = generator.choice(KEYS)
        if generator.random() < 0.25:
            model.pop(key, None)
            records.append({"key": key, "value": None})
        else:
            model[key] = generator.choice(values)
            records.append({"key": key, "value": {column: model[key]}})
    server.append(server.topic(name), records)


def test_table_joins_settle_on_the_right_rows_whatever_the_interleaving(server):
    server.declare("TABLE l (id INT PRIMARY KEY, ref INT)", partitions=4)
    server.declare("TABLE r (code INT PRIMARY KEY, n INT)", partitions=3)
    server.execute(
        "CREATE TABLE whole AS SELECT rowkey, ref, n FROM l FULL JOIN r ON id = code;"
        "CREATE TABLE matched AS SELECT id, ref, n FROM l JOIN r ON ref = code;"
        "CREATE TABLE kept AS SELECT id, ref, n FROM l LEFT JOIN r ON ref = code;"
        "CREATE TABLE counts AS SELECT code, COUNT(*) AS c FROM l JOIN r ON ref = code"
        " GROUP BY code;"
    )
    generator = random.Random(1)
    left, right = {}, {}
    for restart in (False, True, False):
        change(server, generator, "l", "ref", [None, *KEYS], left)
        change(server, generator, "r", "n", range(1000), right)
        if restart:
            server.stop()
            server.start()
        server.flush()
        kept = [[key, ref, right.get(ref)] for key, ref in sorted(left.items())]
        assert sorted(server.pull("SELECT * FROM kept;")) == kept
        assert sorted(server.pull("SELECT * FROM matched;")) == [r for r in kept if r[1] in right]
        whole = [[key, left.get(key), right.get(key)] for key in sorted({*left, *right})]
        assert sorted(server.pull("SELECT * FROM whole;")) == whole
        counts = server.pull_pairs("SELECT * FROM counts WHERE c > 0;")
        assert counts == Counter(ref for ref in left.values() if ref in right)


def start_stream_join(server, left, right):
    """Rows are (timestamp, k), and reach their topics before the query starts."""
    for name, rows, partitions in (("l", left, 4), ("r", right, 3)):
        topic = server.declare(f"STREAM {name} (id INT KEY, k INT)", partitions=partitions)
        server.append(
            topic,
            ({"key": i, "value": {"k": k}, "timestamp": at} for i, (at, k) in enumerate(rows)),
        )
    return server.start_query(
        "CREATE STREAM o AS SELECT rowkey, l.id, r.id FROM l FULL JOIN r"
        " WITHIN (30 MILLISECONDS, 50 MILLISECONDS) GRACE PERIOD 0 SECONDS ON l.k = r.k;"
    )


def test_a_backlog_of_two_streams_joins_through_repartitions_with_no_grace(server):
    generator = random.Random(2)

    def rows():
        timed = sorted((generator.randrange(5000), generator.choice(KEYS)) for _ in range(1500))
        return timed + [(10_000, key) for key in KEYS]  # These close every partition's windows.

    left, right = rows(), rows()
    start_stream_join(server, left, right)
    pairs = [
        (i, j)
        for i, (left_at, left_key) in enumerate(left)
        for j, (right_at, right_key) in enumerate(right)
        if left_key == right_key and -30 <= right_at - left_at <= 50
    ]
    pairs += [(i, -1) for i in set(range(len(left))) - {i for i, _ in pairs}]
    pairs += [(-1, j) for j in set(range(len(right))) - {j for _, j in pairs}]
    server.flush()
    found = server.pull("SELECT l_id, r_id FROM o;")
    assert sorted(tuple(-1 if n is None else n for n in row) for row in found) == sorted(pairs)


def test_expired_rows_leave_the_changelog(kafka_server, kcat):
    server = kafka_server
    query_id = start_stream_join(server, [(at, 1) for at in range(300)], [(100, 1)])
    server.flush()
    changelog = server.changelog(query_id)

    def live_entries():
        latest = {(r.partition, r.key): r.value for r in kcat.consume(changelog)}
        return sum(value is not None for value in latest.values())

    assert live_entries() > 80
    server.append(server.topic("r"), [{"key": 1, "value": {"k": 1}, "timestamp": 10_000}])
    # What remains is the clock, the last row, and its note that it waits for a match.
    wait_for(lambda: live_entries() == 3, "the other rows to be deleted")


def test_a_push_query_joins_by_foreign_key_and_names_a_deleted_row(server):
    people = server.declare("TABLE people (name STRING PRIMARY KEY, city INT)", partitions=4)
    cities = server.declare("TABLE cities (code INT PRIMARY KEY, title STRING)", partitions=3)
    server.append(people, [{"key": "ann", "value": {"city": 1}, "timestamp": 20}])
    oslo = {"key": 1, "value": {"title": "Oslo"}, "timestamp": 10}
    server.append(cities, [oslo, {"key": 1, "value": None, "timestamp": 30}])
    sql = "SELECT name, title FROM people JOIN cities ON city = code EMIT CHANGES LIMIT 2;"
    assert server.pull(sql) == [["ann", "Oslo"], ["ann", None]]
