"""weir's keys have the bytes and the partitions that Java's clients give them."""

import json
import random

import pytest

RANDOM = random.Random(2)
KEYS = {
    # Every length modulo 4, and bytes above 127, take different paths through the hash.
    "STRING": ["", "é", "río", "堰", "🌊x", *("k" * size for size in range(1, 20))],
    "INT": [0, -1, 2**31 - 1, -(2**31) + 1, *(RANDOM.randint(-(10**9), 10**9) for _ in range(20))],
    "BIGINT": [0, -1, 2**63 - 1, 2**31, *(RANDOM.randint(-(10**18), 10**18) for _ in range(20))],
    "DOUBLE": [0.0, -1.5, 0.1, *(RANDOM.randint(-(10**6), 10**6) / 8 for _ in range(20))],
}


def placement(records):
    return {(record.key, record.partition) for record in records}


def literal(key):
    return f"'{key}'" if isinstance(key, str) else str(key)


@pytest.mark.parametrize("key_type", KEYS)
def test_keys_land_where_the_java_client_puts_them(kafka_server, kcat, java, key_type):
    server, keys = kafka_server, KEYS[key_type]
    records = [{"key": key, "value": {"n": 1}} for key in keys]
    for name in "by_java", "by_insert", "by_route":
        server.declare(f"STREAM {name} (k {key_type} KEY, n INT)")
    server.declare(f"STREAM unkeyed (k {key_type}, n INT)")
    server.execute("""
        CREATE STREAM by_partition_by AS SELECT k, n FROM unkeyed PARTITION BY k;
        CREATE TABLE by_group_by AS SELECT k, COUNT(*) AS n FROM unkeyed GROUP BY k;
    """)

    java.call("produce", topic=server.topic("by_java"), key_type=key_type, records=records)
    server.execute("".join(f"INSERT INTO by_insert (k, n) VALUES ({literal(k)}, 1);" for k in keys))
    server.append(server.topic("by_route"), records)
    server.append(server.topic("unkeyed"), ({"value": {"k": key, "n": 1}} for key in keys))
    server.flush()

    expected = placement(kcat.consume(server.topic("by_java")))
    assert len(expected) == len(keys)
    assert len({partition for _, partition in expected}) > 3
    for name in "by_insert", "by_route", "by_partition_by", "by_group_by":
        assert placement(kcat.consume(server.topic(name))) == expected, name
    assert sorted(key for [key] in server.pull("SELECT k FROM by_java;")) == sorted(keys)


def test_windowed_keys_match_kafka_streams(kafka_server, kcat, java, tmp_path):
    server = kafka_server
    topic = server.declare("STREAM clicks (page STRING KEY, n INT)")
    reference = server.topic("reference")
    records = [
        {"key": f"page{n % 11}", "value": {"n": n}, "timestamp": 1_735_689_600_000 + n * 700}
        for n in range(60)
    ]
    java.call("produce", topic=topic, key_type="STRING", records=records)
    java.call("create_topic", topic=reference, partitions=6)
    server.execute("""
        CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks
          WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY page;
    """)
    java.call(
        "count_windows",
        topic=topic,
        sink=reference,
        size_ms=10_000,
        record_count=len(records),
        state_folder=str(tmp_path / "streams"),
    )
    server.flush()

    expected = {(r.key, r.partition): (int(r.value), r.timestamp) for r in kcat.consume(reference)}
    assert sum(count for count, _ in expected.values()) == len(records)
    sink = kcat.consume(server.topic("hits"))
    assert {(r.key, r.partition): (json.loads(r.value)["N"], r.timestamp) for r in sink} == expected
