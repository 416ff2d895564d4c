"""Runs the same workloads in weir and its peers on one broker, and compares their cost.

Every engine reads the same topics with the same parallelism, guarantee and commit interval, and
without compression. The engines take turns, and each figure is the median of the rounds. A workload
whose results differ gets no figures. The copy loop writes as many records as the first engine did,
or all of them if it runs alone. A JVM's start-up, warm-up run and compiler threads are not counted.

The workloads "latency", "idle" and "serving" are weir's alone. Each engine's log, settings and SQL
are left in BUILD/bench. To tune one workload, run it once with its peers, which records the answer
that they agree on, and then again and again with: --engine weir --keep --repeats 1 --profile
"""

import argparse
import subprocess
import sys
from pathlib import Path

from cluster import BROKER, Cluster
from engines import ENGINES
from light_load import measure_idle, measure_latency
from meter import BenchError
from report import Report
from rounds import Rounds
from serving import measure_serving
from workloads import WORKLOADS, Input

WEIR_ALONE = ["latency", "idle", "serving"]
NAMES = [*(workload.name for workload in WORKLOADS), *WEIR_ALONE]
GROUPS = {
    "main": [w.name for w in WORKLOADS if w.role == "main"],
    "stateless": [w.name for w in WORKLOADS if w.role == "main" and not w.query.stateful],
    "stateful": [w.name for w in WORKLOADS if w.role == "main" and w.query.stateful],
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def override(text: str) -> tuple[str, str, str]:
    engine, _, setting = text.partition(":")
    name, equals, value = setting.partition("=")
    engines = [engine.name for engine in ENGINES if engine.computes]
    if engine not in engines or not equals:
        raise argparse.ArgumentTypeError(f"write ENGINE:NAME=VALUE, for {', '.join(engines)}")
    return engine, name, value


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    several = "one or more of: %(choices)s"
    for option, choices in (
        ("--workload", [*NAMES, *GROUPS]),
        ("--engine", [engine.name for engine in ENGINES]),
    ):
        add(option, action="extend", nargs="+", choices=choices, metavar="NAME", help=several)
    add("--records", type=positive, default=5_000_000, help="default: %(default)s")
    add("--repeats", type=positive, default=3, help="default: %(default)s")
    add("--keep", action="store_true", help="leave the loaded broker running for the next run")
    add("--profile", action="store_true", help="record each run with perf, into BUILD/bench")
    add(
        "--set",
        action="append",
        type=override,
        default=[],
        metavar="ENGINE:NAME=VALUE",
        help="try another setting, such as flink:state.backend.type=rocksdb",
    )
    add("--build", type=Path, default=Path("build"), help="default: %(default)s")
    options = parser.parse_args()
    options.engine = [e for e in ENGINES if not options.engine or e.name in options.engine]
    asked = {name for given in options.workload or NAMES for name in GROUPS.get(given, [given])}
    runnable = runnable_workloads(options)
    if options.workload and (refused := sorted(asked - runnable)):
        parser.error(f"{', '.join(refused)} cannot run with this --engine or --set")
    options.workload = [name for name in NAMES if name in asked & runnable]
    return options


def runnable_workloads(options: argparse.Namespace) -> set[str]:
    names = {w.name for w in WORKLOADS if any(engine.takes(w) for engine in options.engine)}
    has_weir = any(engine.name == "weir" for engine in options.engine)
    is_weir_as_shipped = all(engine != "weir" for engine, _, _ in options.set)
    return names | set(WEIR_ALONE) if has_weir and is_weir_as_shipped else names


def measure(name: str, options: argparse.Namespace, cluster: Cluster, report: Report) -> None:
    if name == "latency":
        report.latency = measure_latency(options.build, cluster, options.repeats)
    elif name == "idle":
        report.idle = measure_idle(options.build, cluster)
    elif name == "serving":
        bids = cluster.load(Input("bids", options.records))
        report.serving = measure_serving(options, cluster, bids)
    else:
        workload = next(workload for workload in WORKLOADS if workload.name == name)
        engines = [engine for engine in options.engine if engine.takes(workload)]
        report.workloads.append(Rounds(options, cluster, workload).measure(engines))


def main() -> int:
    options = parse_options()
    report = Report([f"{engine}:{name}={value}" for engine, name, value in options.set])
    path = options.build / "bench.json"
    cluster = Cluster(options.build / "bench" / "kafka")
    try:
        for name in options.workload:
            print(f"Measuring {name}", flush=True)
            try:
                measure(name, options, cluster, report)
            except BenchError as failure:
                print(f"{name} FAILED: {failure}", flush=True)
                report.failures[name] = str(failure)
            report.write(path)  # After each, so that a long run that is cut short leaves something.
    finally:
        if options.keep:
            cluster.leave_running()
            print(f"Kafka stays at {cluster.bootstrap} until: {BROKER} stop --dir {cluster.folder}")
        else:
            cluster.stop()
    report.show()
    print(f"\nWrote {path}")
    return 1 if report.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: {error}")
