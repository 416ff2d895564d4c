"""Sets the figures against weir's targets. A target whose figures are all missing is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Literal

from light_load import IDLE_QUERIES, RECORDS_PER_S, Idle, Latency
from rounds import Result
from workloads import WORKLOADS

MAIN = [workload for workload in WORKLOADS if workload.role == "main"]
ALL = [workload.name for workload in MAIN]
STATELESS = [workload.name for workload in MAIN if not workload.query.stateful]
STATEFUL = [workload.name for workload in MAIN if workload.query.stateful]
WITH_PEERS = [workload.name for workload in WORKLOADS if workload.role != "scale"]
UNCHANGED = 1.1  # Rounds differ by about this much.


@dataclass(frozen=True)
class Target:
    measure: str
    figure: float
    bound: Literal["at least", "at most"]
    limit: float
    note: str = ""
    is_partial: bool = False  # Some of its workloads were not run, so it decides nothing.

    @property
    def verdict(self) -> str:
        if self.is_partial:
            return "partial"
        met = self.figure >= self.limit if self.bound == "at least" else self.figure <= self.limit
        return "met" if met else "MISS"


def advantages(results: list[Result], names: list[str], peer: str, cost: str) -> dict[str, float]:
    """For each workload that both ran, the peer's cost as a multiple of weir's."""
    return {
        result.name: result.engines[peer][cost] / result.engines["weir"][cost]
        for result in results
        if result.name in names and {"weir", peer} <= result.engines.keys()
    }


def means(results: list[Result]) -> Iterator[Target]:
    for measure, names, peer, cost, limit in [
        ("Stateless speed, against Kafka Streams", STATELESS, "kafka-streams", "cpu_s", 3),
        ("Stateful speed, against Kafka Streams", STATEFUL, "kafka-streams", "cpu_s", 8),
        ("Speed, against Flink SQL", ALL, "flink", "cpu_s", 4),
        ("Stateless speed, against the copy loop", STATELESS, "copy", "cpu_s", 0.75),
        ("Kafka Streams' peak memory, against weir's", ALL, "kafka-streams", "peak_rss_mb", 5),
    ]:
        if ratios := advantages(results, names, peer, cost):
            mean = geometric_mean(ratios.values())
            note = f"geometric mean of {len(ratios)} of {len(names)}"
            yield Target(measure, mean, "at least", limit, note, len(ratios) < len(names))


def least_leads(results: list[Result]) -> Iterator[Target]:
    peers = "kafka-streams", "flink"
    for measure, cost in ("Least lead in CPU time", "cpu_s"), ("Least lead in wall time", "wall_s"):
        leads = sorted(
            (ratio, f"{name} against {peer}")
            for peer in peers
            for name, ratio in advantages(results, WITH_PEERS, peer, cost).items()
        )
        if leads:
            behind = [where for ratio, where in leads if ratio < 1]
            is_partial = not behind and len(leads) < len(peers) * len(WITH_PEERS)
            note = ", ".join(behind) or leads[0][1]
            yield Target(measure, leads[0][0], "at least", 1, note, is_partial)


def growths(results: list[Result]) -> Iterator[Target]:
    costs = {r.name: r.engines["weir"]["cpu_s"] / r.records for r in results if "weir" in r.engines}
    for measure, harder, easier, limit in [
        ("Cost of a record, exactly once", "q17-exactly-once", "q17", 1.15),
        ("Cost of a record, with ten times the records", "q17-long", "q17-short", UNCHANGED),
        ("Cost of a record, with ten times the keys", "q17-many-keys", "q17-few-keys", 2.5),
    ]:
        if harder in costs and easier in costs:
            growth = costs[harder] / costs[easier]
            yield Target(measure, growth, "at most", limit, f"{harder} against {easier}")


def judge(results: list[Result], latency: Latency | None, idle: Idle | None) -> list[Target]:
    targets = [*means(results), *least_leads(results), *growths(results)]
    if latency:
        measure = f"p99 at {RECORDS_PER_S:,} records a second, ms"
        targets.append(Target(measure, latency.through_weir.p99_ms, "at most", 20))
    if idle:
        targets.append(Target(f"{IDLE_QUERIES} idle queries, MB", idle.rss_mb, "at most", 400))
        targets.append(Target(f"{IDLE_QUERIES} idle queries, cores", idle.cores, "at most", 0.25))
    return targets
