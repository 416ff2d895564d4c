"""Persistent queries over several partitions agree with a model in Python."""

import random
from collections import Counter, defaultdict

import pytest

START_MS = 1_735_689_600_000
USERS = [f"user{n}" for n in range(40)]
CLICKS = "STREAM clicks (user_id STRING KEY, id INT, page STRING, referrer STRING, ms INT)"
USER_TABLE = "TABLE users (user_id STRING PRIMARY KEY, plan STRING)"


def make_clicks(ids):
    """In timestamp order, 100 ms apart."""
    rng = random.Random(ids.start)
    return [
        {
            "key": rng.choice(USERS),
            "timestamp": START_MS + n * 100,
            "value": {
                "id": n,
                "page": f"page{rng.randrange(12)}",
                "referrer": rng.choice(USERS),
                "ms": rng.randrange(1000),
            },
        }
        for n in ids
    ]


def plan_change(user, plan, timestamp):
    return {"key": user, "value": {"plan": plan} if plan else None, "timestamp": timestamp}


def joined_plans(server):
    records = server.read(server.topic("joined"))
    return Counter((record["value"]["ID"], record["value"]["PLAN"]) for record in records)


def test_partition_by_rekeys_the_rows_that_pass_the_filter(server):
    clicks = make_clicks(range(2000))
    server.append(server.declare(CLICKS), clicks)
    server.execute("""
        CREATE STREAM slow AS SELECT page, id, ms * 2 AS doubled FROM clicks
          WHERE ms >= 500 PARTITION BY page;
    """)
    server.flush()

    sink = server.read(server.topic("slow"))
    rows = [(r["key"], r["timestamp"], r["value"]["ID"], r["value"]["DOUBLED"]) for r in sink]
    assert sorted(rows) == sorted(
        (c["value"]["page"], c["timestamp"], c["value"]["id"], c["value"]["ms"] * 2)
        for c in clicks
        if c["value"]["ms"] >= 500
    )
    assert len({(r["key"], r["partition"]) for r in sink}) == len({r["key"] for r in sink})


def test_tumbling_windows_through_a_repartition(server):
    """With no grace, a row would be dropped if one partition could run ahead of the others."""
    clicks = make_clicks(range(3000))
    server.append(server.declare(CLICKS), clicks)
    server.execute("""
        CREATE TABLE stats AS
          SELECT page, COUNT(*) AS n, SUM(ms) AS total, MIN(ms) AS low, MAX(ms) AS high,
                 AVG(ms) AS mean
          FROM clicks
          WINDOW TUMBLING (SIZE 30 SECONDS, RETENTION 1 HOUR, GRACE PERIOD 0 SECONDS)
          GROUP BY page;
    """)
    server.flush()

    groups = defaultdict(list)
    for click in clicks:
        start = click["timestamp"] // 30_000 * 30_000
        groups[click["value"]["page"], start, start + 30_000].append(click["value"]["ms"])
    expected = {
        key: [len(ms), sum(ms), min(ms), max(ms), sum(ms) / len(ms)] for key, ms in groups.items()
    }
    assert {tuple(row[:3]): row[3:] for row in server.pull("SELECT * FROM stats;")} == expected
    assert {
        (r["key"], r["window"]["start"], r["window"]["end"]): list(r["value"].values())
        for r in server.read(server.topic("stats"))
    } == expected

    window = ("page3", START_MS + 60_000, START_MS + 90_000)
    sql = f"SELECT n FROM stats WHERE page = 'page3' AND WINDOWSTART = {window[1]};"
    assert server.pull(sql) == [[len(groups[window])]]


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
@pytest.mark.parametrize("column", ["user_id", "referrer"], ids=["on_key", "repartitioned"])
def test_a_stream_joins_the_table_as_it_changes(server, join, column):
    click_topic, user_topic = server.declare(CLICKS), server.declare(USER_TABLE)
    server.execute(f"""
        CREATE STREAM joined AS SELECT c.{column}, c.id AS id, u.plan AS plan
          FROM clicks c {join} users u ON c.{column} = u.user_id;
    """)

    rng, plans, expected = random.Random(3), {}, Counter()
    for first in 0, 1000:
        clicks = make_clicks(range(first, first + 500))
        changes = {user: rng.choice(["free", "paid", None]) for user in rng.sample(USERS, 30)}
        changed_at = clicks[0]["timestamp"] - 1
        server.append(user_topic, (plan_change(*change, changed_at) for change in changes.items()))
        server.flush()
        server.append(click_topic, clicks)
        server.flush()

        plans |= changes
        for click in clicks:
            plan = plans.get(click["key"] if column == "user_id" else click["value"]["referrer"])
            if plan or join == "LEFT JOIN":
                expected[click["value"]["id"], plan] += 1
    assert joined_plans(server) == expected


def test_a_join_over_a_backlog_merges_its_inputs_by_timestamp(server):
    clicks = make_clicks(range(1000))
    server.append(server.declare(CLICKS), clicks)
    changes = [
        plan_change(user, f"plan{era}", START_MS + era * 25_000 - 1)
        for era in range(4)
        for user in USERS
    ]
    server.append(server.declare(USER_TABLE), changes)
    server.execute("""
        CREATE STREAM joined AS SELECT c.user_id, c.id AS id, u.plan AS plan
          FROM clicks c JOIN users u ON c.user_id = u.user_id;
    """)
    server.flush()
    assert joined_plans(server) == Counter((n, f"plan{n // 250}") for n in range(1000))


def test_delimited_records_from_kcat_become_json(kafka_server, kcat):
    server = kafka_server
    topic = server.declare("STREAM sales (shop STRING KEY, item STRING, n INT)", "DELIMITED", 1)
    server.execute("CREATE STREAM as_json WITH (VALUE_FORMAT='JSON') AS SELECT * FROM sales;")
    kcat.produce(topic, ['north|"nuts, salted",3', "south|figs,"], "-K", "|")
    server.flush()
    assert [(r.key, r.value) for r in kcat.consume(server.topic("as_json"))] == [
        (b"north", b'{"ITEM":"nuts, salted","N":3}'),
        (b"south", b'{"ITEM":"figs","N":null}'),
    ]
