"""weir.memory.limit holds, whatever is large or slow."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

LIMIT_MB = 64
ROWS_PER_RECORD = 500
STATE_ROW_BYTES = 4000
STATE_ROW_COUNT = 170_000  # Ten times the limit.
OUTPUT = "RPAD('', 1000, 'x')"
OUTPUT_ROW_COUNT = 150_000  # Over twice the limit.


def allocated_mb(server):
    """Leaves out mapped files, such as the stores, which the kernel takes back when it is short."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0]) / 1024


@contextmanager
def within_limit(server):
    def watch():
        peak_mb = 0
        while not done.wait(0.01):
            peak_mb = max(peak_mb, allocated_mb(server))
        return peak_mb

    done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        watcher = pool.submit(watch)
        try:
            yield
        finally:
            done.set()
    print(f"peak: {watcher.result():.0f} MB")
    assert watcher.result() <= LIMIT_MB


def start(server, guarantee="at_least_once"):
    server.settings |= {"weir.memory.limit": f"{LIMIT_MB}m", "processing.guarantee": guarantee}
    server.settings["num.stream.threads"] = "2"
    server.start()


def write_ranges(server, row_count):
    """A few small records, each of which a query turns into many large rows."""
    topic = server.declare("STREAM ranges (first INT)", partitions=3)
    firsts = range(0, row_count, ROWS_PER_RECORD)
    server.append(topic, ({"key": str(first), "value": {"first": first}} for first in firsts))
    return f"EXPLODE(GENERATE_SERIES(first, first + {ROWS_PER_RECORD - 1}))"


def test_state_ten_times_the_limit_is_built_read_and_restored(unstarted_server):
    server = unstarted_server
    start(server, "exactly_once_v2")
    rows = write_ranges(server, STATE_ROW_COUNT)
    padded = f"RPAD(CAST(n AS STRING), {STATE_ROW_BYTES}, 'x')"

    def check():
        server.flush()
        assert server.pull(f"SELECT n FROM sizes WHERE size <> {STATE_ROW_BYTES};") == []
        assert server.pull_pairs("SELECT n, size FROM sizes;").keys() == set(range(STATE_ROW_COUNT))

    with within_limit(server):
        server.execute(f"""
            CREATE STREAM numbers AS SELECT {rows} AS n FROM ranges;
            CREATE TABLE sizes AS SELECT n, LEN(LATEST_BY_OFFSET({padded})) AS size
              FROM numbers GROUP BY n;
        """)
        check()
    server.stop()
    stored = sum(path.stat().st_size for path in server.data_directory.glob("state/*/*/data.mdb"))
    assert stored > 10 * LIMIT_MB * 2**20

    shutil.rmtree(server.data_directory / "state")
    server.start()
    with within_limit(server):
        check()
    server.stop()
    shutil.rmtree(server.data_directory)


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_a_slow_sink_holds_the_query_back(new_server, bootstrap, java, guarantee):
    server = new_server(bootstrap)
    start(server, guarantee)
    rows = write_ranges(server, OUTPUT_ROW_COUNT)
    quota = {"client_id": f"weir-{server.service_id}", "quota": "producer_byte_rate"}
    java.call("throttle", **quota, bytes_per_second=9_000_000)
    with within_limit(server):
        server.execute(f"CREATE STREAM padded AS SELECT {rows} AS n, {OUTPUT} FROM ranges;")
        server.flush()
    assert sorted(n for [n] in server.pull("SELECT n FROM padded;")) == list(
        range(OUTPUT_ROW_COUNT)
    )


def test_a_slow_push_client_gets_every_row_and_holds_up_no_one(unstarted_server):
    server = unstarted_server
    start(server)
    rows = write_ranges(server, OUTPUT_ROW_COUNT)
    select = f"SELECT {rows}, {OUTPUT} FROM ranges"
    with within_limit(server):
        slow = server.push(f"{select} EMIT CHANGES LIMIT {OUTPUT_ROW_COUNT};", from_start=True)
        numbers = [slow.next_row()[0]]
        server.execute("CREATE TABLE seen AS SELECT first, COUNT(*) FROM ranges GROUP BY first;")
        server.flush()
        assert len(server.pull("SELECT * FROM seen;")) == OUTPUT_ROW_COUNT // ROWS_PER_RECORD
        numbers += [n for n, _ in slow.remaining_rows()]
    assert sorted(numbers) == list(range(OUTPUT_ROW_COUNT))
