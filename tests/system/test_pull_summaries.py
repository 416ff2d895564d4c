"""Pull queries that read ranges, group and sort, against the same questions put to SQLite."""

import random
import sqlite3

NAMES = ["", "a", "a\x01", "ab", "b", "é", "z"]
NUMBERS = [-70000, -256, -1, 0, 1, 255, 256, 70000]
SUMMARIES = [
    "SELECT a, b, n FROM {source} WHERE {where} ORDER BY {order}, a DESC, b, n LIMIT {limit};",
    "SELECT a, b, n FROM {source} WHERE {where} ORDER BY {order}, b DESC, a, n;",
    "SELECT COUNT(*), COUNT(DISTINCT v), MIN(v) FROM {source} WHERE {where};",
    "SELECT v, COUNT(*), MAX(n) FROM {source} WHERE {where} GROUP BY v HAVING MIN(b) < 9"
    " ORDER BY COUNT(DISTINCT a) DESC, {order} LIMIT {limit};",
]


def random_condition(rng, columns, depth=0):
    if depth < 2 and rng.random() < 0.7:
        parts = [random_condition(rng, columns, depth + 1) for _ in range(rng.randint(2, 3))]
        return "(" + rng.choice([" AND ", " AND ", " OR "]).join(parts) + ")"
    column = rng.choice(list(columns))
    x, y = (
        f"'{value}'" if isinstance(value, str) else value
        for value in sorted(rng.choices(columns[column], k=2))
    )
    comparison = rng.choice(["=", "<", "<=", ">", ">=", "<>"])
    return rng.choice(
        [
            f"{column} {comparison} {x}",
            f"{x} {comparison} {column}",
            f"{column} {rng.choice(['', '', 'NOT'])} BETWEEN {x} AND {y}",
            f"{column} IN ({y}, {x})",
        ]
    )


def test_random_pulls_agree_with_sqlite(server):
    rng = random.Random(1 if server.bootstrap else 2)
    topic = server.declare("STREAM s (a STRING, b INT, n INT, v INT)", partitions=3)
    grouped = "SELECT a, b, COUNT(DISTINCT n) AS n, MAX(v) AS v"
    windows = {"t": "", "w": "WINDOW TUMBLING (SIZE 1 SECOND)"}
    for name, window in windows.items():
        server.execute(
            f"CREATE TABLE {name} WITH (KEY_FORMAT='JSON') AS"
            f" {grouped} FROM s {window} GROUP BY a, b;"
        )
    choices = (range(30_000), NAMES, NUMBERS, range(40), [None, None, 1, 2, 3])
    rows = [[rng.choice(values) for values in choices] for _ in range(2500)]
    server.append(
        topic, ({"timestamp": r[0], "value": dict(zip("abnv", r[1:], strict=True))} for r in rows)
    )
    server.flush()

    model = sqlite3.connect(":memory:")
    model.execute("CREATE TABLE s (at, a, b, n, v)")
    model.executemany("INSERT INTO s VALUES (?, ?, ?, ?, ?)", rows)
    model.executescript(
        f"CREATE TABLE t AS {grouped} FROM s GROUP BY a, b;"
        f"CREATE TABLE w AS {grouped}, at / 1000 * 1000 AS windowstart,"
        " at / 1000 * 1000 + 1000 AS windowend FROM s GROUP BY a, b, at / 1000;"
    )
    times = [0, 999, 1000, 1001, 7000, 29_000, 30_000]
    answered = 0
    for number, source in enumerate(["s"] * 4 + ["t", "w", "w"] * 60):
        columns = {"a": NAMES, "b": NUMBERS}
        if source == "w":
            columns |= {"windowstart": times, "windowend": times}
        sql = SUMMARIES[number % len(SUMMARIES)].format(
            source=source,
            where=random_condition(rng, columns),
            order=f"v {rng.choice(['ASC', 'DESC'])} NULLS {rng.choice(['FIRST', 'LAST'])}",
            limit=rng.choice([1, 3, 50]),
        )
        expected = [list(row) for row in model.execute(sql)]
        assert server.pull(sql) == expected, sql
        answered += len(expected) > 1
    model.close()
    assert answered > 50


def test_explain_shows_what_is_read(embedded_server):
    server = embedded_server
    server.declare("STREAM s (k INT KEY, v INT)")
    server.execute(
        "CREATE TABLE t AS SELECT k, SUM(v) AS v FROM s WINDOW TUMBLING (SIZE 1 DAY) GROUP BY k;"
    )
    for rest, expected in {
        "WHERE k > 5 OR k BETWEEN 1 AND 2": "reading 2 ranges of keys\n",
        "WHERE k IN (1, 2) AND windowstart > 5": "looking up 2 keys in a range of windows\n",
        "WHERE k > 5 OR v = 1": "scanning\n",
        "ORDER BY v DESC LIMIT 3": "sorted by V DESC NULLS FIRST limit 3\n",
    }.items():
        explained = server.execute(f"EXPLAIN SELECT * FROM t {rest};")["queryDescription"]
        assert expected in explained["executionPlan"]
    message = server.refusal("SELECT * FROM t ORDER BY v EMIT CHANGES;", "/query")
    assert "Leave out EMIT" in message


def test_only_what_must_be_held_counts_against_the_limit(new_server):
    server = new_server(None)
    server.settings["weir.pull.memory.limit"] = "1m"
    server.start()
    topic = server.declare("TABLE t (k INT PRIMARY KEY, v STRING)")
    server.append(topic, ({"key": n, "value": {"v": f"{n:01000}"}} for n in range(3000)))
    assert len(server.pull("SELECT * FROM t;")) == 3000
    assert server.pull("SELECT k FROM t ORDER BY v DESC LIMIT 2;") == [[2999], [2998]]
    assert server.pull("SELECT COUNT(*), MIN(LEN(v)) FROM t;") == [[3000, 1000]]
    for sql, what in {
        "SELECT * FROM t ORDER BY k;": "sorted rows",
        "SELECT COUNT(*) FROM t GROUP BY v LIMIT 1;": "groups",
        "SELECT COUNT(DISTINCT v) FROM t;": "groups",
    }.items():
        reply = server.post_sql(sql, "/query").text
        assert f"the {what} of this pull query need more than" in reply
        assert '"row"' not in reply
