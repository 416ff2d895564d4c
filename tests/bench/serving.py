"""Measures the HTTP API: key lookups, alone and beside a busy query, and open push queries.

The load comes from h2load, over HTTP/1.1, on the cores that the server and the broker have too.
"""

import argparse
import http.client
import json
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster
from engines import await_weir, execute, post
from meter import BenchError
from workloads import BID_STREAM, COMMIT_INTERVAL_MS, PARALLELISM, PARTITIONS

ROUND_S = 4
CONNECTIONS = 16
SAMPLED_KEYS = 20_000
PACED_CONNECTIONS = 10
PACED_LOOKUPS_PER_S = 2000
PUSH_QUERIES = 1000
COUNT = "CREATE TABLE counts AS SELECT auction, COUNT(*) AS bids FROM bid GROUP BY auction;"


@dataclass(frozen=True)
class Serving:
    info_per_s: float
    path_lookups_per_s: float
    sql_lookups_per_s: float
    top_records_per_s: float
    busy_records_per_s: float
    busy_lookup_p50_ms: float
    busy_lookup_p99_ms: float
    push_queries_mb: float

    def describe(self) -> str:
        def rate(per_s: float) -> str:
            return f"{per_s:,.0f} a second, {per_s / self.info_per_s:.0%} of /info's"

        return (
            f"\nGET /info: {self.info_per_s:,.0f} a second"
            f"\nGET /tables/{{name}}/{{key}}: {rate(self.path_lookups_per_s)}"
            f"\nSELECT by key: {rate(self.sql_lookups_per_s)}"
            f"\nLookups while the query takes {self.busy_records_per_s:,.0f} records a second, of"
            f" {self.top_records_per_s:,.0f} at most: median {self.busy_lookup_p50_ms:.2f} ms,"
            f" p99 {self.busy_lookup_p99_ms:.2f} ms"
            f"\n{PUSH_QUERIES:,} open push queries add {self.push_queries_mb:.0f} MB"
        )


@dataclass(frozen=True)
class Server:
    pid: int
    url: str
    folder: Path

    def resident_mb(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


@contextmanager
def run_server(build: Path, cluster: Cluster) -> Iterator[Server]:
    log_path = build / "bench" / "serving.log"
    with tempfile.TemporaryDirectory(dir=build / "bench") as folder, log_path.open("wb") as log:
        service = Path(folder).name
        command = [
            *(str(build / "weir"), "server", "--listen", "127.0.0.1:0"),
            *("--data-dir", f"{folder}/data", "--bootstrap-servers", cluster.bootstrap),
            *("--set", f"ksql.service.id={service}_"),
            *("--set", f"ksql.output.topic.name.prefix={service}_"),
            *("--set", f"num.stream.threads={PARALLELISM}"),
            *("--set", f"ksql.max.push.queries={PUSH_QUERIES}"),
        ]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                yield Server(process.pid, await_weir(process, log_path), Path(folder))
            finally:
                process.terminate()


def h2load(*options: object) -> float:
    """Returns the requests a second, all of which must succeed."""
    report = subprocess.check_output(["h2load", "--h1", *map(str, options)], text=True)
    rate = re.search(r"finished in .*, ([\d.]+) req/s", report)
    if not rate or " 0 failed, 0 errored" not in report or " 0 3xx, 0 4xx, 0 5xx" not in report:
        raise BenchError(f"some requests failed:\n{report}")
    return float(rate[1])


def sample_keys(server: Server) -> list[int]:
    sql = f"SELECT auction FROM counts LIMIT {SAMPLED_KEYS};"
    reply = json.loads(post(f"{server.url}/query", json.dumps({"ksql": sql})))
    return [part["row"]["columns"][0] for part in reply if "row" in part]


def write_urls(server: Server, keys: list[int]) -> Path:
    path = server.folder / "urls.txt"
    path.write_text("".join(f"{server.url}/tables/COUNTS/{key}\n" for key in keys))
    return path


def measure_rates(server: Server, keys: list[int], repeats: int) -> list[float]:
    """Of /info, of lookups by path and of lookups by SQL, which take turns."""
    body = server.folder / "select.json"
    body.write_text(json.dumps({"sql": f"SELECT * FROM counts WHERE auction = {keys[0]};"}))
    targets: list[list[object]] = [
        [f"{server.url}/info"],
        ["--input-file", write_urls(server, keys)],
        ["--data", body, f"{server.url}/query-stream"],
    ]
    load = ["--clients", CONNECTIONS, "--duration", ROUND_S]
    rounds = [[h2load(*load, *target) for target in targets] for _ in range(repeats)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def measure_busy(
    server: Server, urls: Path, copy: list[object], records: int, rate: int
) -> list[float]:
    """The rate that the query kept up, and the median and the p99 of the lookups meanwhile."""
    times = server.folder / "times.tsv"
    started_s = time.monotonic()
    # It stands for other machines, and should not keep the client that is timed from running.
    command = ("nice", "-n", 19, *copy, records, records, rate)
    with subprocess.Popen([str(word) for word in command]) as producer:
        h2load(
            *("--clients", PACED_CONNECTIONS, "--rps", PACED_LOOKUPS_PER_S / PACED_CONNECTIONS),
            *("--duration", max(1, records // rate), "--input-file", urls, "--log-file", times),
        )
    if producer.returncode != 0:
        raise BenchError("the producer failed")
    execute(server.url, "FLUSH TIMEOUT 10 MINUTES;")
    records_per_s = records / (time.monotonic() - started_s)
    times_ms = [int(line.split()[2]) / 1000 for line in times.read_text().splitlines()]
    percentiles = statistics.quantiles(times_ms, n=100)
    return [records_per_s, percentiles[49], percentiles[98]]


def measure_pushes(server: Server, topic: str) -> float:
    """What they add to the server's resident memory, once each has had a row."""
    execute(server.url, BID_STREAM.format(input=topic))
    before_mb = server.resident_mb()
    with ExitStack() as stack:
        replies = []
        for bidder in range(PUSH_QUERIES):
            connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
            stack.enter_context(closing(connection))
            sql = f"SELECT auction, price FROM bid WHERE bidder = {bidder} EMIT CHANGES;"
            connection.request("POST", "/query-stream", json.dumps({"sql": sql}))
            replies.append(connection.getresponse())
            replies[-1].readline()
        bids = ({"auction": n, "bidder": n, "price": 1} for n in range(PUSH_QUERIES))
        lines = "".join(json.dumps({"value": bid}) + "\n" for bid in bids)
        post(f"{server.url}/topics/{topic}/records", lines)
        for bidder, reply in enumerate(replies):
            if json.loads(reply.readline()) != [bidder, 1]:
                raise BenchError(f"push query {bidder} got the wrong row")
        return server.resident_mb() - before_mb


def measure_serving(options: argparse.Namespace, cluster: Cluster, bids: str) -> Serving:
    """The table's query first takes every bid at its top speed, and then again at half of that."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    records: int = options.records
    live = cluster.reset()
    copy = [options.build / "bench" / "copy", cluster.bootstrap, bids, live]
    copy += [PARTITIONS, 1, COMMIT_INTERVAL_MS]
    subprocess.check_call([str(word) for word in (*copy, records, records)])
    with run_server(options.build, cluster) as server:
        started_s = time.monotonic()
        execute(server.url, BID_STREAM.format(input=live) + COUNT)
        execute(server.url, "FLUSH TIMEOUT 10 MINUTES;")
        top_rate = records / (time.monotonic() - started_s)
        keys = sample_keys(server)
        info, by_path, by_sql = measure_rates(server, keys, options.repeats)
        urls = write_urls(server, keys)
        busy_rate, p50_ms, p99_ms = measure_busy(server, urls, copy, records, int(top_rate / 2))
    with run_server(options.build, cluster) as server:
        pushes_mb = measure_pushes(server, cluster.create_sink())
    return Serving(info, by_path, by_sql, top_rate, busy_rate, p50_ms, p99_ms, pushes_mb)
