"""Subqueries, unions, self-joins and joins on several conditions, over topics whose partition
counts differ, against plain models."""

import random
from collections import Counter

import pytest

KEYS = range(12)


def rows_of(server, table):
    return Counter(tuple(row) for row in server.pull(f"SELECT * FROM {table};"))


def change(server, generator, name, make_key, make_value, model):
    """Makes random updates and deletions, in the table and in its model."""
    records = []
    for _ in range(200):
        key = make_key()
        value = None if generator.random() < 0.2 else make_value()
        model[key] = value
        records.append(
            {
                "key": dict(zip("ab", key, strict=True)) if isinstance(key, tuple) else key,
                "value": value,
            }
        )
    server.append(server.topic(name), records)
    return {key: value for key, value in model.items() if value is not None}


def declare_with_two_keys(server, name, partitions):
    server.execute(
        f"CREATE TABLE {name} WITH (KAFKA_TOPIC='{server.topic(name.split()[0])}', FORMAT='JSON',"
        f" PARTITIONS={partitions});"
    )


def parent_n(table, row):
    parent = table.get(row["ref"])
    return parent["n"] if parent and row["n"] <= parent["n"] else None


def test_joins_of_tables_settle_on_the_right_rows_when_their_stores_are_rebuilt(server):
    server.declare("TABLE t (id INT PRIMARY KEY, ref INT, n INT)", partitions=4)
    declare_with_two_keys(server, "p (a INT PRIMARY KEY, b INT PRIMARY KEY, v INT)", 3)
    declare_with_two_keys(server, "q (a INT PRIMARY KEY, b INT PRIMARY KEY, v INT)", 2)
    server.execute(
        "CREATE TABLE parents AS SELECT c.id, c.n, u.n FROM t c LEFT JOIN t u"
        " ON c.ref = u.id AND c.n <= u.n;"
        "CREATE TABLE pairs AS SELECT p.a, p.b, p.v, q.v FROM p JOIN q"
        " ON p.b = q.b AND p.v < q.v AND p.a = q.a;"
        "CREATE TABLE looked_up AS SELECT id, v FROM t JOIN p ON ref % 3 = a AND n = b;"
        "CREATE TABLE sizes AS SELECT size, COUNT(*) AS c FROM"
        " (SELECT COUNT(*) AS size FROM t GROUP BY ref) WHERE size > 0 GROUP BY size;"
    )
    generator = random.Random(3)
    models = {"t": {}, "p": {}, "q": {}}

    def small():
        return generator.randrange(3)

    for rebuild in (False, True):
        t = change(
            server,
            generator,
            "t",
            lambda: generator.randrange(30),
            lambda: {"ref": generator.choice(KEYS), "n": small()},
            models["t"],
        )
        p, q = (
            change(
                server,
                generator,
                name,
                lambda: (small(), small()),
                lambda: {"v": small()},
                models[name],
            )
            for name in "pq"
        )
        if rebuild:
            server.stop()
            server.lose_local_data()
            server.start()
        server.flush()

        assert rows_of(server, "parents") == Counter(
            (i, r["n"], parent_n(t, r)) for i, r in t.items()
        )
        assert rows_of(server, "pairs") == Counter(
            (*key, p[key]["v"], q[key]["v"]) for key in p if key in q and p[key]["v"] < q[key]["v"]
        )
        references = {i: (row["ref"] % 3, row["n"]) for i, row in t.items()}
        assert rows_of(server, "looked_up") == Counter(
            (i, p[key]["v"]) for i, key in references.items() if key in p
        )
        sizes = Counter(Counter(row["ref"] for row in t.values()).values())
        assert server.pull_pairs("SELECT * FROM sizes WHERE c > 0;") == sizes


def fill_stream(server, generator, name, partitions):
    """Returns rows of (time, id, ref, serial). The last ones close every partition's windows."""
    topic = server.declare(
        f"STREAM {name} (id INT KEY, ref INT, serial INT)", partitions=partitions
    )
    timed = sorted(
        (generator.randrange(100, 3000), generator.choice(KEYS), generator.choice(KEYS))
        for _ in range(300)
    )
    timed += [(10_000, key, key) for key in KEYS]
    rows = [(*row, serial) for serial, row in enumerate(timed)]
    server.append(
        topic,
        (
            {"key": key, "value": {"ref": ref, "serial": serial}, "timestamp": at}
            for at, key, ref, serial in rows
        ),
    )
    return rows


def test_streams_merge_and_join_themselves(server):
    generator = random.Random(4)
    s = fill_stream(server, generator, "s", 4)
    u = fill_stream(server, generator, "u", 3)
    declare_with_two_keys(server, "p (a INT PRIMARY KEY, b INT PRIMARY KEY, v INT)", 4)
    prices = {(a, b): generator.randrange(300) for a in KEYS for b in KEYS if (a + b) % 3}
    server.append(
        server.topic("p"),
        (
            {"key": {"a": a, "b": b}, "value": {"v": v}, "timestamp": 1}
            for (a, b), v in prices.items()
        ),
    )
    queries = {
        "merged": "SELECT id, serial FROM s UNION ALL SELECT id, -serial FROM u",
        "keyless": "SELECT ref FROM u UNION ALL SELECT serial FROM s UNION ALL SELECT id FROM u",
        "children": "SELECT a.id, a.serial, b.serial FROM s a LEFT JOIN s b"
        " WITHIN 200 MILLISECONDS GRACE PERIOD 0 SECONDS"
        " ON a.id = b.ref AND a.serial < b.serial WHERE a.rowtime < 10000",
        "twins": "SELECT * FROM (SELECT s.serial, u.serial FROM s JOIN u WITHIN 500 MILLISECONDS"
        " ON s.id = u.id AND s.ref = u.ref)",
        "priced": "SELECT * FROM (SELECT serial, v FROM u LEFT JOIN p"
        " ON id = a AND ref = b AND serial < v)",
    }
    server.execute(
        "".join(f"CREATE STREAM {name} AS {query};" for name, query in queries.items())
        + "CREATE TABLE counts AS WITH rows AS (SELECT id FROM s UNION ALL SELECT id FROM u)"
        " SELECT id, COUNT(*) AS c FROM rows GROUP BY id;"
    )
    children = [
        (key, serial, other)
        for at, key, _, serial in s[: -len(KEYS)]
        for other in [n for t, _, ref, n in s if ref == key and abs(t - at) <= 200 and serial < n]
        or [None]
    ]
    expected = {
        "merged": [(r[1], r[3]) for r in s] + [(r[1], -r[3]) for r in u],
        "keyless": [(r[2],) for r in u] + [(r[3],) for r in s] + [(r[1],) for r in u],
        "children": children,
        "twins": [
            (a[3], b[3]) for a in s for b in u if a[1:3] == b[1:3] and abs(a[0] - b[0]) <= 500
        ],
        "priced": [(r[3], prices[r[1:3]] if r[3] < prices.get(r[1:3], 0) else None) for r in u],
    }
    server.flush()
    for name, rows in expected.items():
        assert rows_of(server, name) == Counter(rows), name
    assert server.pull_pairs("SELECT * FROM counts;") == Counter(r[1] for r in s + u)
    for name in ("merged", "twins", "children"):
        pushed = server.pull(f"{queries[name]} EMIT CHANGES LIMIT {len(expected[name])};")
        assert Counter(map(tuple, pushed)) == Counter(expected[name]), name


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_a_stage_with_two_outputs_commits_both(new_server, bootstrap, guarantee):
    server = new_server(bootstrap)
    server.settings["processing.guarantee"] = guarantee
    server.start()
    s = fill_stream(server, random.Random(5), "s", 3)
    query_id = server.start_query(
        "CREATE TABLE o AS SELECT x.id, x.c, y.c"
        " FROM (SELECT id, COUNT(*) AS c FROM s GROUP BY id) x"
        " JOIN (SELECT ref, COUNT(*) AS c FROM s GROUP BY ref) y ON x.id = y.ref;"
    )
    server.flush()
    ids, refs = Counter(r[1] for r in s), Counter(r[2] for r in s)
    assert rows_of(server, "o") == Counter((key, ids[key], refs[key]) for key in KEYS)
    topology = server.execute(f"EXPLAIN {query_id};")["queryDescription"]["topology"]
    assert topology.split("Stage 2")[0].count("writes internal topic") == 2


@pytest.mark.parametrize("partitions", [2, 5])
def test_a_pattern_merges_with_a_stream(server, partitions):
    generator = random.Random(6)
    rows = fill_stream(server, generator, "u", partitions)
    rows += [r for name in ("e1", "e2") for r in fill_stream(server, generator, name, 2)]
    server.execute(
        "CREATE STREAM p (id INT KEY, serial INT) WITH (VALUE_FORMAT='JSON',"
        f" KAFKA_TOPIC_PATTERN='{server.topic('e1')}|{server.topic('e2')}');"
        "CREATE STREAM merged AS SELECT * FROM p UNION ALL SELECT id, serial FROM u;"
        "CREATE TABLE counts AS SELECT id, COUNT(*) AS c"
        " FROM (SELECT id FROM u UNION ALL SELECT id FROM p) GROUP BY id;"
    )
    server.flush()
    assert rows_of(server, "merged") == Counter((r[1], r[3]) for r in rows)
    assert server.pull_pairs("SELECT * FROM counts;") == Counter(r[1] for r in rows)


def test_two_tables_on_one_topic_join(server):
    topic = server.declare("TABLE t (id INT PRIMARY KEY, ref INT, n INT)", partitions=3)
    server.execute(
        "CREATE TABLE sizes (id INT PRIMARY KEY, n BIGINT)"
        f" WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON');"
        "CREATE TABLE o AS SELECT t.id, sizes.n FROM t JOIN sizes ON ref = sizes.id;"
    )
    generator = random.Random(7)
    t = change(
        server,
        generator,
        "t",
        lambda: generator.choice(KEYS),
        lambda: {"ref": generator.choice(KEYS), "n": generator.randrange(100)},
        {},
    )
    server.flush()
    expected = {key: t[row["ref"]]["n"] for key, row in t.items() if row["ref"] in t}
    assert server.pull_pairs("SELECT * FROM o;") == expected != {}


def test_a_push_query_puts_final_results_in_further_windows(embedded_server):
    s = fill_stream(embedded_server, random.Random(8), "s", 3)
    fine = Counter((key, at // 100) for at, key, _, _ in s if at < 3000)
    peaks = Counter()
    for (key, tenth), count in fine.items():
        peaks[key, tenth // 10 * 1000] = max(peaks[key, tenth // 10 * 1000], count)
    closer = {"key": 0, "value": {"ref": 0}, "timestamp": 20_000}
    embedded_server.append(embedded_server.topic("s"), [closer])
    pushed = embedded_server.pull(
        "WITH fine AS (SELECT id, COUNT(*) AS c FROM s WINDOW TUMBLING (SIZE 100 MILLISECONDS)"
        " GROUP BY id EMIT FINAL) SELECT id, WINDOWSTART, MAX(c) FROM CHANGES(fine)"
        f" WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY id EMIT FINAL LIMIT {len(peaks)};"
    )
    assert {(key, start): peak for key, start, peak in pushed} == peaks


def test_no_store_of_a_join_keeps_expired_windows(server):
    s = fill_stream(server, random.Random(9), "s", 3)
    window = "WINDOW TUMBLING (SIZE 500 MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY id"
    query_id = server.start_query(
        f"CREATE TABLE o AS SELECT a.id, c, top FROM (SELECT id, COUNT(*) AS c FROM s {window}) a"
        f" JOIN (SELECT id, MAX(serial) AS top FROM s {window}) b ON a.id = b.id;"
    )
    server.flush()
    server.append(server.topic("s"), [{"key": 0, "value": {"serial": 0}, "timestamp": 10_001}])
    server.flush()
    written = {(r["key"], r["window"]["start"]): r["value"] for r in server.read(server.topic("o"))}
    assert written.keys() == {(key, at - at % 500) for at, key, _, _ in s}
    assert None not in written.values()
    assert server.pull("SELECT WINDOWSTART FROM o;") == [[10_000]] * len(KEYS)
    stores = [
        t for t in server.topics() if t.startswith(server.application_id(query_id) + "-table")
    ]
    assert len(stores) == 3
    for topic in stores:
        entries = {str(r["key"]): r["value"] for r in server.read(topic)}
        assert sum(value is not None for value in entries.values()) == len(KEYS), topic
