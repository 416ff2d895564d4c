"""What ROUTE_BY, HEADERS_FROM, OUTPUT_MODE and DELETE write to topics with several partitions."""

import random
from collections import Counter

import pytest

ORDERS = "STREAM orders (id STRING KEY, dest STRING, note STRING)"


def placements(server, topic):
    return Counter((record["key"], record["partition"]) for record in server.read(topic))


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_rows_reach_their_topics_partitions_and_flush_follows_them(unstarted_server, guarantee):
    server = unstarted_server
    server.settings["processing.guarantee"] = guarantee
    server.start()
    orders = server.declare(ORDERS, partitions=2)
    north = server.declare("STREAM north (id STRING KEY, note STRING)", partitions=5)
    south = server.declare("STREAM south (id STRING KEY, note STRING)", partitions=1)
    # The reader is the older query, so FLUSH comes to it first.
    server.execute("CREATE TABLE counts AS SELECT id, COUNT(*) AS n FROM north GROUP BY id;")
    server.execute("CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM orders;")
    choices = random.Random(7)
    rows = [(f"o{choices.randrange(30)}", choices.choice([north, south, None])) for _ in range(300)]
    server.append(orders, ({"key": key, "value": {"dest": dest}} for key, dest in rows))
    server.flush()

    def keys_for(dest):
        return Counter(key for key, routed in rows if routed == dest)

    assert server.pull_pairs("SELECT id, n FROM counts;") == keys_for(north)
    for topic, dest in [(south, south), (server.topic("rest"), None)]:
        assert Counter(record["key"] for record in server.read(topic)) == keys_for(dest)
    # A key that is written directly goes to the partition that the routed ones are in.
    routed = placements(server, north)
    server.append(north, ({"key": key, "value": {}} for key in keys_for(north)))
    assert placements(server, north).keys() == routed.keys()


def test_a_missing_or_small_topic_follows_the_production_policy(server):
    orders = server.declare(ORDERS, partitions=1)
    late, small = server.topic("late"), server.topic("small")
    server.execute(f"CREATE TOPIC '{small}' WITH ('max.message.bytes'='2000');")
    query_id = server.start_query(
        "CREATE STREAM rest WITH (ROUTE_BY='dest', ON_PRODUCTION_ERROR='dead_letter')"
        " AS SELECT * FROM orders;"
    )
    noise = random.Random(3)  # What compresses well would fit in one batch.
    rows = [("lost", late, 1), ("large", small, 1500), *((f"o{n}", small, 250) for n in range(40))]
    server.append(
        orders,
        ({"key": k, "value": {"dest": d, "note": noise.randbytes(n).hex()}} for k, d, n in rows),
    )
    server.flush()
    letters = server.execute(f"SHOW DEAD LETTERS FOR {query_id};")["deadLetters"]
    assert [letter["key"] for letter in letters] == ["lost", "large"]
    assert late not in server.topics()
    assert len(server.read(small)) == 40

    server.execute(f"CREATE TOPIC '{late}'; REPLAY DEAD LETTERS FOR {query_id};")
    assert [record["key"] for record in server.read(late)] == ["lost"]


def test_a_branch_follows_partitions_that_are_added_to_it(server):
    orders = server.declare(ORDERS, partitions=1)
    north = server.declare("STREAM north (id STRING KEY, note STRING)", partitions=1)
    server.execute("CREATE STREAM rest WITH (ROUTE_BY='dest') AS SELECT * FROM orders;")
    server.append(orders, [{"key": "first", "value": {"dest": north}}])
    server.execute(f"FLUSH; ALTER TOPIC '{north}' SET (PARTITIONS=3); FLUSH;")
    server.append(orders, ({"key": f"o{n}", "value": {"dest": north}} for n in range(30)))
    server.flush()
    records = server.read(north)
    assert (len(records), {record["partition"] for record in records}) == (31, {0, 1, 2})


def test_headers_come_from_the_column_in_place_of_the_inputs(kafka_server, kcat):
    server = kafka_server
    orders = server.declare(ORDERS, partitions=1)
    server.execute("""
        CREATE STREAM tagged WITH (HEADERS_FROM='tags') AS
          SELECT id, ARRAY[STRUCT(key := 'note', value := TO_BYTES(note, 'utf8'))] AS tags
          FROM orders;
    """)
    kcat.produce(orders, ['{"note": "fragile"}'], "-H", "trace=7")
    server.flush()
    assert kcat.headers(server.topic("tagged")) == [{"note": "fragile"}]


def test_output_mode_looks_at_the_topic_and_describe_shows_the_description(server):
    server.declare(ORDERS, partitions=1)
    create = (
        "CREATE STREAM copy WITH (OUTPUT_MODE='{}', DESCRIPTION='A copy') AS SELECT * FROM orders;"
    )
    query_id = server.start_query(create.format("error_if_exists"))
    assert server.execute("DESCRIBE copy;")["sourceDescription"]["description"] == "A copy"
    server.execute(f"TERMINATE {query_id}; DROP STREAM copy;")

    assert "exists" in server.refusal(create.format("error_if_exists"))
    assert server.execute(create.format("ignore_if_exists"))["@type"] == "warning_entity"
    assert server.queries() == {}
    assert "EMIT FINAL" in server.refusal(create.format("complete"))


def test_a_tombstone_goes_to_its_keys_partition(server):
    stock = server.declare("TABLE stock (id STRING PRIMARY KEY, n INT)", partitions=4)
    server.append(stock, ({"key": f"s{n}", "value": {"n": n}} for n in range(10)))
    written = placements(server, stock)
    server.execute("DELETE FROM stock WHERE id IN ('s1', 's4', 's7') OR id = 's8';")
    server.flush()
    assert placements(server, stock).keys() == written.keys()
    assert sorted(r["key"] for r in server.read(stock) if r["value"] is None) == [
        "s1",
        "s4",
        "s7",
        "s8",
    ]
    assert server.pull_pairs("SELECT * FROM stock;") == {f"s{n}": n for n in (0, 2, 3, 5, 6, 9)}
