"""Measures weir when it is not flat out: its delay at a steady rate, and idle queries' cost."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster, Delays
from engines import execute, post
from meter import BenchError, cpu_seconds, memory_mb
from serving import run_server
from workloads import BID_STREAM, PARTITIONS, Q1

RECORDS_PER_S = 10_000
LATENCY_ROUND_S = 20
IDLE_QUERIES = 100
SETTLE_S = 10
IDLE_S = 30


@dataclass(frozen=True)
class Latency:
    through_weir: Delays
    broker_alone: Delays  # Of the probe reading back what it wrote, which is one trip of the two.

    def describe(self) -> str:
        def delays(of: Delays) -> str:
            return f"median {of.p50_ms:.1f} ms, p99 {of.p99_ms:.1f} ms, longest {of.max_ms:.1f} ms"

        return (
            f"\nInput to output of q1 at {RECORDS_PER_S:,} records a second:"
            f" {delays(self.through_weir)}"
            f"\nWritten and read back, without weir: {delays(self.broker_alone)}"
        )


@dataclass(frozen=True)
class Idle:
    rss_mb: float
    cores: float
    broker_cores: float

    def describe(self) -> str:
        return (
            f"\n{IDLE_QUERIES} idle queries: {self.rss_mb:.0f} MB and {self.cores:.3f} of a core;"
            f" the broker takes {self.broker_cores:.3f}"
        )


def measure_latency(build: Path, cluster: Cluster, repeats: int) -> Latency:
    """Of several rounds, the one with the median p99 stands."""

    def probe(source: str, sink: str) -> Delays:
        return cluster.probe(source, sink, RECORDS_PER_S, LATENCY_ROUND_S)

    def middle(rounds: list[Delays]) -> Delays:
        return sorted(rounds, key=lambda delays: delays.p99_ms)[len(rounds) // 2]

    through_weir, broker_alone = [], []
    for _ in range(repeats):
        source = cluster.reset()
        broker_alone.append(probe(source, source))
        source, sink = cluster.reset(), cluster.create_sink()
        with run_server(build, cluster) as server:
            execute(server.url, Q1.sql([source], sink) + "FLUSH;")
            through_weir.append(probe(source, sink))
    return Latency(middle(through_weir), middle(broker_alone))


def idle_query(number: int) -> str:
    if number % 2 == 0:
        return f"CREATE STREAM s{number} AS SELECT auction, price FROM bid WHERE price > {number};"
    return f"CREATE TABLE t{number} AS SELECT auction, COUNT(*) AS n FROM bid GROUP BY auction;"


def measure_idle(build: Path, cluster: Cluster) -> Idle:
    """Half are filters and half counts through a repartition. All have had rows, and then none."""
    source = cluster.reset()
    with run_server(build, cluster) as server:
        execute(server.url, BID_STREAM.format(input=source))
        for number in range(IDLE_QUERIES):
            execute(server.url, idle_query(number))
        bids = ({"auction": n, "price": n} for n in range(PARTITIONS * IDLE_QUERIES))
        lines = "".join(json.dumps({"value": bid}) + "\n" for bid in bids)
        post(f"{server.url}/topics/{source}/records", lines)
        execute(server.url, "FLUSH TIMEOUT 10 MINUTES;")
        time.sleep(SETTLE_S)
        pids = server.pid, cluster.broker_pid
        before_s = [cpu_seconds(pid) for pid in pids]
        time.sleep(IDLE_S)
        cores = [(cpu_seconds(pid) - s) / IDLE_S for pid, s in zip(pids, before_s, strict=True)]
        idle = Idle(memory_mb(server.pid, "VmRSS"), *cores)
        require_all_running(server.url)
    return idle


def require_all_running(url: str) -> None:
    queries = json.loads(post(f"{url}/ksql", json.dumps({"ksql": "SHOW QUERIES;"})))[0]["queries"]
    running = sum(query["state"] == "RUNNING" for query in queries)
    if running != IDLE_QUERIES:
        raise BenchError(f"only {running} of the {IDLE_QUERIES} queries were running")
