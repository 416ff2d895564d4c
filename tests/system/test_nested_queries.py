"""Nests subqueries, unions, joins and aggregates at random, and compares the results with SQLite's.

Every relation has the columns k, which is its key, and v."""

import random
import sqlite3
from collections import Counter

import pytest

STREAMS = {"s": 3, "u": 2}  # With their partition counts.
TABLES = {"t": 2, "r": 3}
QUERIES_PER_SEED = 4

# {stream} and {table} stand for further queries, and {lookup} for a table that is full beforehand.
STREAM_FORMS = [
    "SELECT k, v + 1 AS v FROM {stream} x WHERE v <> 2",
    "SELECT v AS k, k AS v FROM {stream} x [PARTITION BY v]",
    "SELECT k, v FROM {stream} x UNION ALL SELECT k, v FROM {stream} y",
    "SELECT x.k AS k, y.k AS v FROM {stream} x JOIN {stream} y [WITHIN 1 HOUR]"
    " ON x.k = y.v AND x.v < y.k",
    "SELECT x.v AS k, COALESCE(y.v, 7) AS v FROM {stream} x LEFT JOIN {lookup} y"
    " ON x.v = y.k AND x.k <> y.v",
]
TABLE_FORMS = [
    "SELECT k, v % 5 AS v FROM {table} x WHERE v <> 3",
    "SELECT k, SUM(v) % 6 AS v FROM {stream} x GROUP BY k",
    "SELECT v AS k, SUM(k) % 6 AS v FROM {stream} x GROUP BY v",
    "SELECT v AS k, SUM(k) % 6 AS v FROM {table} x GROUP BY v HAVING COUNT(*) > 0",
    "SELECT x.k AS k, COALESCE(y.v, 1) AS v FROM {table} x LEFT JOIN {table} y"
    " ON x.k = y.k AND x.v <> y.v",
    "SELECT x.k AS k, y.v AS v FROM {table} x JOIN {table} y ON x.v = y.k AND x.k <> y.v",
]


def random_query(generator, kind, depth):
    sql = generator.choice(STREAM_FORMS if kind == "stream" else TABLE_FORMS)
    parts = sql.split("{")
    for index, part in enumerate(parts[1:], 1):
        wanted, rest = part.split("}")
        source = generator.choice(list(STREAMS if wanted == "stream" else TABLES))
        if wanted == "lookup":
            source = f"(SELECT k, v FROM {source} WHERE v > 0)"
        elif depth > 0 and generator.random() < 0.7:
            source = f"({random_query(generator, wanted, depth - 1)})"
        parts[index] = source + rest
    return "".join(parts)


def for_weir(sql):
    return sql.replace("[", "").replace("]", "")


def for_sqlite(sql):
    return sql.replace("[PARTITION BY v]", "").replace("[WITHIN 1 HOUR]", "")


def fill_sources(server, generator, model):
    for name, partitions in (STREAMS | TABLES).items():
        is_table = name in TABLES
        key = "k INT PRIMARY KEY" if is_table else "k INT"
        declared = f"TABLE {name} ({key}" if is_table else f"STREAM {name} (k INT KEY"
        topic = server.declare(f"{declared}, v INT)", partitions=partitions)
        rows = [(generator.randrange(6), generator.randrange(6)) for _ in range(12)]
        at = 1 if is_table else 1000
        server.append(topic, ({"key": k, "value": {"v": v}, "timestamp": at} for k, v in rows))
        model.execute(f"CREATE TABLE {name} ({key}, v INT)")
        model.executemany(f"INSERT OR REPLACE INTO {name} VALUES (?, ?)", rows)


@pytest.mark.parametrize("seed", range(3))
def test_nested_queries_agree_with_sqlite(embedded_server, seed):
    server = embedded_server
    generator = random.Random(seed)
    model = sqlite3.connect(":memory:")
    fill_sources(server, generator, model)
    queries = {}
    for number in range(QUERIES_PER_SEED):
        kind = generator.choice(["stream", "table"])
        queries[f"o{number}"] = sql = random_query(generator, kind, 2)
        server.execute(f"CREATE {kind} o{number} AS {for_weir(sql)};")
    server.flush()
    for name, sql in queries.items():
        found = Counter(map(tuple, server.pull(f"SELECT k, v FROM {name};")))
        assert found == Counter(model.execute(for_sqlite(sql))), sql
    model.close()
