"""What a run has found, as tables, as bench.json and as a chart."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import chart
from light_load import Idle, Latency
from rounds import Result
from serving import Serving
from targets import Target, judge
from workloads import COMMIT_INTERVAL_MS, PARALLELISM, PARTITIONS


@dataclass
class Report:
    overrides: list[str]
    workloads: list[Result] = field(default_factory=list)
    latency: Latency | None = None
    idle: Idle | None = None
    serving: Serving | None = None
    failures: dict[str, str] = field(default_factory=dict)  # These have no figures.

    def targets(self) -> list[Target]:
        return judge(self.workloads, self.latency, self.idle)

    def write(self, path: Path) -> None:
        document = {
            "cores": len(os.sched_getaffinity(0)),
            "partitions": PARTITIONS,
            "parallelism": PARALLELISM,
            "commit_interval_ms": COMMIT_INTERVAL_MS,
            **asdict(self),
            "targets": [{**asdict(target), "verdict": target.verdict} for target in self.targets()],
        }
        path.write_text(json.dumps(document, indent=2) + "\n")
        if main := [result for result in self.workloads if result.role == "main"]:
            path.with_suffix(".svg").write_text(chart.draw(main))

    def show(self) -> None:
        if self.workloads:
            print_figures(self.workloads)
            print_agreement(self.workloads)
        for measures in self.latency, self.idle, self.serving:
            if measures:
                print(measures.describe())
        if targets := self.targets():
            print_targets(targets)
        if self.overrides:
            print("\nNot the usual settings: " + ", ".join(self.overrides))
        for name, failure in self.failures.items():
            print(f"\n{name} FAILED: {failure}")


def print_figures(results: list[Result]) -> None:
    row = "{:<18}{:<14}{:>8}{:>8}{:>9}{:>10}{:>12}{:>15}{:>13}".format
    headings = "CPU s", "wall s", "peak MB", "broker s", "output", "records/CPU s"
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


def print_agreement(results: list[Result]) -> None:
    print()
    for result in results:
        if result.answer:
            engines = ", ".join(result.agreed_by)
            check = f"the same in {engines}" if len(result.agreed_by) > 1 else "not compared"
            print(f"{result.name:<18}{result.answer.rows:>10,} rows, {check}")


def print_targets(targets: list[Target]) -> None:
    row = "{:<46}{:>8}  {:<15}{:<9}{}".format
    print("\n" + row("measure", "figure", "target", "", "").rstrip())
    for target in targets:
        bound = f"{target.bound} {target.limit:g}"
        figure = f"{target.figure:.2f}"
        print(row(target.measure, figure, bound, target.verdict, target.note).rstrip())
