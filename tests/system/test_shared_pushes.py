"""Push queries that read one source from its end share a consumer, and get the same rows."""

import json
import random
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from weir import FROM_START, TIMEOUT_S, PushQuery, wait_for
from wire import Http2

STATELESS = "SELECT n, padding FROM s EMIT CHANGES"
STATEFUL = "SELECT n, LATEST_BY_OFFSET(padding) FROM s GROUP BY n EMIT CHANGES"
EITHER_KIND = pytest.mark.parametrize("sql", [STATELESS, STATEFUL], ids=["stateless", "stateful"])


def kafka_clients(server):
    names = []
    for thread in Path(f"/proc/{server.pid}/task").iterdir():
        try:
            names.append((thread / "comm").read_text())
        except (FileNotFoundError, ProcessLookupError):
            continue
    return names.count("rdk:main\n")


def declare(server, partitions=3):
    return server.declare("STREAM s (k STRING KEY, n INT, padding STRING)", partitions=partitions)


def records(numbers, padding=""):
    return [{"key": str(n), "value": {"n": n, "padding": padding}} for n in numbers]


def test_many_queries_of_either_kind_take_one_consumer_and_give_it_back(kafka_server):
    topic = declare(kafka_server)
    clients_before = kafka_clients(kafka_server)
    with ExitStack() as stack:
        queries = [
            stack.enter_context(closing(kafka_server.push(f"{sql};")))
            for sql in [STATELESS, STATEFUL] * 10
        ]
        kafka_server.append(topic, records([7], "x"))
        assert [query.next_row() for query in queries] == [[7, "x"]] * 20
        assert kafka_clients(kafka_server) == clients_before + 1
    wait_for(lambda: kafka_clients(kafka_server) == clients_before, "the consumer to close")


def test_queries_that_have_ended_unread_do_not_pile_up_consumers(kafka_server):
    server = kafka_server
    server.append(declare(server), records([7]))
    clients_before = kafka_clients(server)
    body = {"sql": f"{STATELESS} LIMIT 1;", "properties": FROM_START}
    with Http2(server, window=0) as client:
        streams = []
        for _ in range(4):
            streams.append(client.post("/query-stream", body))
            client.until(lambda: streams[-1].headers)
            wait_for(lambda: not server.queries(), "the query to reach its limit")
        wait_for(lambda: kafka_clients(server) <= clients_before + 1, "the consumers to close")
        client.state.increment_flow_control_window(1000, streams[0].id)
        assert client.finish(streams[0]).items()[1:] == [[7, ""]]


def test_each_query_gets_just_the_rows_written_while_it_is_open(server):
    topic = declare(server)
    generator = random.Random(8)
    written = 0
    expected = {}
    for _ in range(40):
        divisor = generator.randint(1, 4)
        sql = generator.choice([STATELESS, STATEFUL]).replace(" s ", f" s WHERE n % {divisor} = 0 ")
        expected[server.push(f"{sql};")] = (divisor, written)
        count = generator.randint(0, 30)
        server.append(topic, [*records(range(written, written + count)), {"value": "{bad"}])
        written += count
        if generator.random() < 0.4:
            query = generator.choice(list(expected))
            del expected[query]
            query.close()

    for query, (divisor, first) in expected.items():
        numbers = [n for n in range(first, written) if n % divisor == 0]
        assert sorted(query.next_row()[0] for _ in numbers) == numbers
    server.append(topic, records([-12]))
    for query in expected:
        assert query.next_row() == [-12, ""]
        query.close()


@EITHER_KIND
def test_a_client_that_stands_still_holds_up_no_one_and_loses_nothing(unstarted_server, sql):
    server = unstarted_server
    server.settings |= {"weir.memory.limit": "64m", "cache.max.bytes.buffering": "0"}
    server.start()
    topic = declare(server, partitions=2)
    count = 3000  # 30 MB, which is more than the sockets and the shared buffers hold.
    slow = server.push(f"{sql} LIMIT {count};")
    quick = server.push(f"{sql.replace('padding', 'LEN(padding)')} LIMIT {count};")
    for first in range(0, count, 500):
        server.append(topic, records(range(first, first + 500), "x" * 10_000))
    assert sorted(quick.remaining_rows()) == [[n, 10_000] for n in range(count)]
    assert sorted(row[0] for row in slow.remaining_rows()) == list(range(count))
    assert "goes on alone" in server.log()


def rows_of(server, query, topic, numbers):
    """Writes these, and reads as many rows."""
    server.append(topic, records(numbers))
    return sorted(query.next_row()[0] for _ in numbers)


@EITHER_KIND
def test_a_newcomer_gets_nothing_of_a_source_that_had_the_name_before(server, sql):
    topic = declare(server, partitions=1)
    with closing(server.push(f"{sql};")) as old:
        assert rows_of(server, old, topic, [1, 2, 3]) == [1, 2, 3]
        server.execute("DROP STREAM s DELETE TOPIC;")
        declare(server, partitions=1)
        with closing(server.push(f"{sql};")) as new:
            assert rows_of(server, new, topic, [4, 5, 6, 7]) == [4, 5, 6, 7]


@EITHER_KIND
def test_a_newcomer_gets_nothing_of_a_topic_that_was_replaced_behind_weirs_back(kafka_server, sql):
    server = kafka_server
    topic = declare(server, partitions=1)
    admin = AdminClient({"bootstrap.servers": server.bootstrap})
    with closing(server.push(f"{sql};")) as old:
        assert rows_of(server, old, topic, [1, 2, 3]) == [1, 2, 3]
        admin.delete_topics([topic])[topic].result(TIMEOUT_S)
        admin.create_topics([NewTopic(topic, 1)])[topic].result(TIMEOUT_S)
        wait_for(lambda: server.request("GET", f"/topics/{topic}/records").text == "", "the topic")
        with closing(server.push(f"{sql};")) as new:
            assert rows_of(server, new, topic, [4, 5, 6, 7]) == [4, 5, 6, 7]


@EITHER_KIND
def test_a_newcomer_reads_partitions_that_were_added(server, sql):
    topic = declare(server, partitions=1)
    with closing(server.push(f"{sql};")) as old:
        assert rows_of(server, old, topic, [0]) == [0]
        server.execute(f"ALTER TOPIC '{topic}' SET (PARTITIONS=4);")
        with closing(server.push(f"{sql};")) as new:
            assert rows_of(server, new, topic, range(1, 20)) == list(range(1, 20))


def test_a_newcomer_has_the_columns_that_were_added(server):
    topic = declare(server)
    with closing(server.push("SELECT * FROM s EMIT CHANGES;")) as old:
        server.execute("ALTER STREAM s ADD COLUMN extra INT;")
        with closing(server.push("SELECT * FROM s EMIT CHANGES;")) as new:
            server.append(topic, [{"key": "k", "value": {"n": 1, "extra": 2}}])
            assert (old.next_row(), new.next_row()) == (["k", 1, None], ["k", 1, None, 2])


def test_a_shared_query_takes_the_same_records_for_bad_as_a_lone_one(server):
    topic = declare(server, partitions=1)
    sql = "SELECT padding FROM s EMIT CHANGES;"
    with closing(server.push(sql)) as shared, closing(server.push(sql, from_start=True)) as lone:
        server.append(topic, [{"value": {"n": "no number", "padding": "a"}}, *records([1], "b")])
        assert shared.next_row() == lone.next_row()


def test_a_querys_own_policy_for_bad_records_is_neither_lost_nor_shared(server):
    topic = declare(server, partitions=1)
    failing = {"ksql.fail.on.deserialization.error": "true"}
    with (
        closing(PushQuery(server.port, f"{STATELESS};", failing)) as first,
        closing(server.push(f"{STATELESS};")) as tolerant,
        closing(PushQuery(server.port, f"{STATELESS};", failing)) as last,
    ):
        server.append(topic, [{"value": "no object"}, *records([1])])
        assert tolerant.next_row() == [1, ""]
        assert [first.next_row()["error_code"], last.next_row()["error_code"]] == [50000, 50000]


def test_sources_on_one_topic_keep_their_own_topics_offsets_and_consumers(kafka_server):
    server = kafka_server
    topic = declare(server, partitions=1)
    other = server.declare("STREAM s2 (k STRING KEY, n INT)", partitions=1)

    def at(offset):
        return json.dumps({topic: {"0": offset}})

    for name, properties in {
        "listed": f"KAFKA_TOPIC='{topic},{other}'",
        "bounded": f"KAFKA_TOPIC='{topic}', START_OFFSET='{at(1)}', END_OFFSET='{at(3)}'",
        "tuned": f"KAFKA_TOPIC='{topic}', 'kafka.fetch.min.bytes'='2'",
    }.items():
        server.execute(f"CREATE STREAM {name} (n INT) WITH ({properties}, VALUE_FORMAT='JSON');")
    with ExitStack() as stack:
        plain, listed, bounded, tuned = (
            stack.enter_context(closing(server.push(f"SELECT n FROM {name} EMIT CHANGES;")))
            for name in ("s", "listed", "bounded", "tuned")
        )
        server.append(topic, records(range(4)))
        server.append(other, records([9]))
        assert [plain.next_row()[0] for _ in range(4)] == [0, 1, 2, 3]
        assert [tuned.next_row()[0] for _ in range(4)] == [0, 1, 2, 3]
        assert sorted(listed.next_row()[0] for _ in range(5)) == [0, 1, 2, 3, 9]
        assert bounded.remaining_rows() == [[1], [2]]
