"""Runs the same workloads in weir and its peers on one broker, and compares their cost.

Every engine reads the same topic with the same parallelism and commit interval, at least once and
without compression. The engines take turns, and each figure is the median of the rounds. The copy
loop writes as many records as the first engine did, or all of them if it runs alone. A JVM's
start-up, warm-up run and compiler threads are left out of its CPU time.

The workload "serving" is weir's alone, and measures key lookups and open push queries.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from cluster import BROKER, Cluster, Output
from engines import ENGINES, Engine, Run
from meter import BenchError, Usage
from serving import Serving, measure_serving
from workloads import COMMIT_INTERVAL_MS, PARALLELISM, PARTITIONS, WORKLOADS, Workload

Figures = dict[str, float]


@dataclass(frozen=True)
class Sample:
    engine: Engine
    usage: Usage
    output: Output

    def figures(self) -> Figures:
        return {**asdict(self.usage), "output_records": self.output.records}


@dataclass(frozen=True)
class Result:
    """One workload's entry in bench.json."""

    name: str
    stateful: bool
    records: int
    engines: dict[str, Figures]
    rounds: dict[str, list[Figures]]


class Bench:
    def __init__(self, options: argparse.Namespace, cluster: Cluster) -> None:
        self.options = options
        self.cluster = cluster
        self.folder: Path = options.build / "bench"
        self.engines = [e for e in ENGINES if not options.engine or e.name in options.engine]
        print(f"Loading {options.records:,} bids", flush=True)
        self.input_topic = cluster.load_bids(options.records)

    def measure(self, workload: Workload) -> Result:
        samples: list[Sample] = []
        for _ in range(self.options.repeats):
            first = self.sample(workload, self.engines[0], self.options.records)
            samples.append(first)
            samples += [self.sample(workload, e, first.output.records) for e in self.engines[1:]]
            check_agreement(workload, samples)
        rounds = {e.name: [s.figures() for s in samples if s.engine is e] for e in self.engines}
        medians = {name: median(figures) for name, figures in rounds.items()}
        return Result(workload.name, workload.stateful, self.options.records, medians, rounds)

    def sample(self, workload: Workload, engine: Engine, output_records: int) -> Sample:
        stem = self.folder / f"{workload.name}-{engine.name}"
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            run = Run(
                workload,
                self.cluster,
                self.input_topic,
                sink_topic=self.cluster.reset(),
                input_records=self.options.records,
                output_records=output_records,
                build=self.options.build,
                scratch=Path(scratch),
                log=stem.with_suffix(".log"),
                profile=stem.with_suffix(".perf") if self.options.profile else None,
            )
            try:
                usage = engine.run(run)
            except (BenchError, OSError) as failure:
                raise BenchError(f"{stem.name}: {failure}; see {run.log}") from None
        result = workload.result if engine.computes else "stream"
        output = self.cluster.read_output(run.sink_topic, result)
        print(f"  {stem.name}: {usage.cpu_s:.2f} s of CPU in {usage.wall_s:.2f} s", flush=True)
        if output.records == 0:
            raise BenchError(f"{stem.name} wrote nothing; see {run.log}")
        return Sample(engine, usage, output)


def check_agreement(workload: Workload, samples: list[Sample]) -> None:
    computed = [sample for sample in samples if sample.engine.computes]
    if len({sample.output.digest for sample in computed}) > 1:
        outputs = "".join(f"\n  {sample.engine.name}: {sample.output}" for sample in computed)
        raise BenchError(f"the results of {workload.name} differ:{outputs}")


def median(rounds: list[Figures]) -> Figures:
    return {key: round(statistics.median(r[key] for r in rounds), 3) for key in rounds[0]}


def print_table(results: list[Result]) -> None:
    row = "{:<9}{:<14}{:>7}{:>8}{:>9}{:>14}{:>11}{:>15}{:>13}".format
    headings = "CPU s", "wall s", "peak MB", "broker CPU s", "output", "records/CPU s"
    print("\n" + row("workload", "engine", *headings, "CPU vs weir"))
    for result in results:
        weir = result.engines.get("weir")
        for name, figures in result.engines.items():
            cells = (
                f"{figures['cpu_s']:.2f}",
                f"{figures['wall_s']:.2f}",
                f"{figures['peak_rss_mb']:.0f}",
                f"{figures['broker_cpu_s']:.2f}",
                f"{figures['output_records']:,.0f}",
                f"{result.records / figures['cpu_s']:,.0f}",
                f"{figures['cpu_s'] / weir['cpu_s']:.2f}x" if weir else "",
            )
            print(row(result.name, name, *cells).rstrip())


def write_report(path: Path, results: list[Result], serving: Serving | None) -> None:
    report = {
        "cores": len(os.sched_getaffinity(0)),
        "partitions": PARTITIONS,
        "parallelism": PARALLELISM,
        "commit_interval_ms": COMMIT_INTERVAL_MS,
        "workloads": [asdict(result) for result in results],
        "serving": serving and asdict(serving),
    }
    path.write_text(json.dumps(report, indent=2) + "\n")
    print(f"\nWrote {path}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    workloads = [*(w.name for w in WORKLOADS), "serving"]
    add("--workload", action="append", choices=workloads, help="repeatable")
    add("--engine", action="append", choices=[e.name for e in ENGINES], help="repeatable")
    add("--records", type=positive, default=5_000_000, help="default: %(default)s")
    add("--repeats", type=positive, default=3, help="default: %(default)s")
    add("--keep", action="store_true", help="leave the loaded broker running for the next run")
    add("--profile", action="store_true", help="record each run with perf, into BUILD/bench")
    add("--build", type=Path, default=Path("build"), help="default: %(default)s")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    workloads = [w for w in WORKLOADS if not options.workload or w.name in options.workload]
    cluster = Cluster(options.build / "bench" / "kafka")
    try:
        bench = Bench(options, cluster)
        results = [bench.measure(workload) for workload in workloads]
        serves = not options.workload or "serving" in options.workload
        has_weir = not options.engine or "weir" in options.engine
        serving = (
            measure_serving(options, cluster, bench.input_topic) if serves and has_weir else None
        )
    finally:
        if options.keep:
            print(f"Kafka stays at {cluster.bootstrap} until: {BROKER} stop --dir {cluster.folder}")
        else:
            cluster.stop()
    if results:
        print_table(results)
    if serving:
        print(serving.describe())
    write_report(options.build / "bench.json", results, serving)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
