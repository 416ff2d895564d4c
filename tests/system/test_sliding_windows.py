"""Sliding windows against Kafka Streams, update for update, and against their definition."""

import random
from typing import Any, NamedTuple

from peers import StreamsReference
from weir import Server


class Shape(NamedTuple):
    size_ms: int
    grace_ms: int
    final: bool


def disordered_records(seed: int, tick_ms: int) -> list[dict[str, Any]]:
    """Dense enough to share timestamps and fall on bounds. Some lag a little, and some a lot."""
    rng = random.Random(seed)
    records = []
    now = 0
    for number in range(500):
        now += rng.choices([0, 1, 2, 5, 70], [20, 30, 30, 19, 1 if number > 50 else 0])[0]
        lag = rng.choice([0, 0, rng.randrange(8), rng.randrange(60)])
        key = rng.choices("abc", [6, 3, 1])[0]
        records.append({"key": key, "value": str(number), "timestamp": max(1, now - lag) * tick_ms})
    return records


def updates(server: Server, shapes: list[Shape], records: list[dict[str, Any]]) -> list[list[Any]]:
    """What each shape's query writes, when its state is rebuilt half way."""
    topic = server.declare("STREAM s (k STRING KEY, v STRING)", partitions=1)
    server.execute(
        "SET 'cache.max.bytes.buffering'='0';"
        + "".join(
            f"CREATE TABLE w{i} AS SELECT k, ARRAY_JOIN(COLLECT_LIST(v), ',') AS vs,"
            " COUNT(DISTINCT CAST(v AS INT) % 7) AS kinds FROM s WINDOW"
            f" SLIDING (SIZE {size} MILLISECONDS, GRACE PERIOD {grace} MILLISECONDS) GROUP BY k"
            f" EMIT {'FINAL' if final else 'CHANGES'};"
            for i, (size, grace, final) in enumerate(shapes)
        )
    )
    rows = [{**record, "value": {"V": record["value"]}} for record in records]
    server.append(topic, rows[:250])
    server.flush()
    server.stop()
    server.lose_local_data()
    server.start()
    server.append(topic, rows[250:])
    server.flush()
    results = [server.read(server.topic(f"w{i}")) for i in range(len(shapes))]
    for value in (record["value"] for result in results for record in result):
        assert value["KINDS"] == len({int(number) % 7 for number in value["VS"].split(",")})
    return [
        [
            (r["window"]["start"], r["window"]["end"], r["key"], r["value"]["VS"], r["timestamp"])
            for r in result
        ]
        for result in results
    ]


def test_updates_agree_with_kafka_streams(server: Server, streams: StreamsReference) -> None:
    """Times and sizes are even. Kafka Streams goes wrong where two rows of a key are exactly the
    size plus 1 ms apart, which the next test covers."""
    shapes = [Shape(20, 0, False), Shape(50, 17, True)]
    if not server.bootstrap:
        shapes += [
            Shape(14, 25, False),
            Shape(80, 10, False),
            Shape(2, 5, False),
            Shape(20, 0, True),
        ]
    records = disordered_records(seed=1 if server.bootstrap else 2, tick_ms=2)
    inputs = [{"topic": "in", **record} for record in records]
    for shape, actual in zip(shapes, updates(server, shapes, records), strict=True):
        expected = [
            (r["key"]["start"], r["key"]["end"], r["key"]["key"], r["value"], r["timestamp"])
            for r in streams.run("sliding", inputs, **shape._asdict())
        ]
        if shape.final:  # Its order among windows that close together depends on its store.
            expected.sort()
        assert len(expected) > 200
        assert actual == expected, shape


def test_each_window_holds_exactly_the_rows_within_its_bounds(embedded_server: Server) -> None:
    shapes = [Shape(size_ms, 1000, False) for size_ms in (1, 7, 40)]
    records = disordered_records(seed=3, tick_ms=1)
    for shape, actual in zip(shapes, updates(embedded_server, shapes, records), strict=True):
        expected = {}
        for record in records:
            key, time = record["key"], record["timestamp"]
            for start in (max(0, time - shape.size_ms), time + 1):
                if values := [
                    r["value"]
                    for r in records
                    if r["key"] == key and start <= r["timestamp"] <= start + shape.size_ms
                ]:
                    expected[key, start] = ",".join(values)
        assert {(key, start): values for start, _, key, values, _ in actual} == expected, shape
