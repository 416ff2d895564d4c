"""Many things at once on several workers. `make test-threads` runs this under ThreadSanitizer."""

import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import faults
from weir import wait_for

EVENT_COUNT = 2000


def counts(server):
    return server.pull_pairs("SELECT region, n FROM sums;")


def pull_growing_counts(server):
    before = counts(server)
    after = counts(server)
    assert all(after[region] >= n for region, n in before.items())
    for region, n in after.items():
        [[latest]] = server.pull(f"SELECT n FROM sums WHERE region = '{region}';")
        assert latest >= n


def pull_windows(server):
    rows = server.pull("SELECT WINDOWSTART, n FROM windows WHERE region = 'r1';")
    assert all(start_ms % faults.WINDOW_MS == 0 and n > 0 for start_ms, n in rows)


def push_a_few_rows(server):
    push = server.push("SELECT region, n FROM sums EMIT CHANGES LIMIT 5;", from_start=True)
    assert len(push.remaining_rows()) == 5


def come_and_go(server, numbers):
    name = f"visitor{next(numbers)}"
    query_id = server.start_query(
        f"CREATE TABLE {name} AS SELECT owner, COUNT(*) FROM events GROUP BY owner;"
    )
    server.execute(f"PAUSE {query_id}; RESUME {query_id}; DESCRIBE {name} EXTENDED;")
    assert query_id in server.queries()
    server.execute(f"DROP TABLE {name} DELETE TOPIC;")


@pytest.mark.parametrize(
    ("log", "guarantee"),
    [("embedded", "exactly_once_v2"), ("kafka", "at_least_once"), ("kafka", "exactly_once_v2")],
)
def test_clients_and_statements_meet_running_queries(new_server, bootstrap, log, guarantee):
    server = new_server(bootstrap if log == "kafka" else None)
    server.settings |= {
        "processing.guarantee": guarantee,
        "num.stream.threads": "4",
        "weir.memory.limit": "16m",
    }
    server.start()
    faults.create_workload(server)
    clients_done, feeder_done = threading.Event(), threading.Event()

    def repeat(action, *arguments):
        action(server, *arguments)
        while not clients_done.wait(0.01):
            action(server, *arguments)

    with faults.writer_for(server) as write, ThreadPoolExecutor(5) as pool:
        feeder = pool.submit(faults.feed, server, write, 1, feeder_done)
        clients = [pool.submit(repeat, a) for a in (pull_growing_counts, pull_windows)]
        clients += [pool.submit(repeat, push_a_few_rows)]
        clients += [pool.submit(repeat, come_and_go, itertools.count())]
        try:
            wait_for(lambda: sum(counts(server).values()) >= EVENT_COUNT, "events to be counted")
            clients_done.set()
            for client in clients:
                client.result()
        finally:
            clients_done.set()
            feeder_done.set()
        feeder.result()
    server.flush()
    assert Counter(counts(server)) == faults.expected_results(server).counts
