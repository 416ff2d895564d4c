"""Push queries that read one source from its end share a consumer, and get the same rows."""

import random
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from weir import wait_for

STATELESS = "SELECT n, padding FROM s EMIT CHANGES"
STATEFUL = "SELECT n, LATEST_BY_OFFSET(padding) FROM s GROUP BY n EMIT CHANGES"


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


@pytest.mark.parametrize("sql", [STATELESS, STATEFUL], ids=["stateless", "stateful"])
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
