"""Gives the engines their turns at a workload, and checks that they agree."""

import argparse
import hashlib
import json
import statistics
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from cluster import HERE, Answer, Cluster
from engines import Engine, Run
from meter import BenchError, Usage
from workloads import Workload

Figures = dict[str, float]


@dataclass(frozen=True)
class Sample:
    engine: str
    usage: Usage
    output_records: int
    answer: Answer | None

    def figures(self) -> Figures:
        return {**asdict(self.usage), "output_records": self.output_records}


@dataclass(frozen=True)
class Result:
    """One workload's entry in bench.json."""

    name: str
    stateful: bool
    role: str
    records: int
    answer: Answer | None
    agreed_by: list[str]  # In this run or, on the same input, in an earlier one.
    engines: dict[str, Figures]
    rounds: dict[str, list[Figures]]


class Rounds:
    def __init__(self, options: argparse.Namespace, cluster: Cluster, workload: Workload) -> None:
        self.options = options
        self.cluster = cluster
        self.workload = workload
        self.folder: Path = options.build / "bench"
        self.inputs = workload.inputs(options.records)
        self.records = sum(source.records for source in self.inputs)

    def measure(self, engines: list[Engine]) -> Result:
        if not self.options.keep:
            self.cluster.unload_all_but(self.inputs)
        for source in self.inputs:
            self.cluster.load(source)
        samples: list[Sample] = []
        for _ in range(self.options.repeats):
            first = self.sample(engines[0], self.records)
            samples += [first, *(self.sample(e, first.output_records) for e in engines[1:])]
            answer, agreed_by = self.check_agreement(samples)
        rounds = {e.name: [s.figures() for s in samples if s.engine == e.name] for e in engines}
        return Result(
            *(self.workload.name, self.workload.query.stateful, self.workload.role, self.records),
            answer=answer,
            agreed_by=agreed_by,
            engines={name: median(figures) for name, figures in rounds.items()},
            rounds=rounds,
        )

    def sample(self, engine: Engine, output_records: int) -> Sample:
        stem = self.folder / f"{self.workload.name}-{engine.name}"
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            run = Run(
                self.workload,
                self.cluster,
                input_topics=[source.topic for source in self.inputs],
                sink_topic=self.cluster.reset(),
                input_records=self.records,
                output_records=output_records,
                build=self.options.build,
                scratch=Path(scratch),
                log=stem.with_suffix(".log"),
                profile=stem.with_suffix(".perf") if self.options.profile else None,
                overrides={n: v for owner, n, v in self.options.set if owner == engine.name},
            )
            try:
                usage = engine.run(run)
            except (BenchError, OSError) as failure:
                raise BenchError(f"{engine.name}: {failure}; see {run.log}") from None
        records, answer = self.read_output(engine, run.sink_topic)
        times = f"{usage.cpu_s:.2f} s of CPU in {usage.wall_s:.2f} s"
        print(f"  {stem.name}: {times}, {records:,} records out", flush=True)
        if records == 0:
            raise BenchError(f"{engine.name} wrote nothing; see {run.log}")
        return Sample(engine.name, usage, records, answer)

    def read_output(self, engine: Engine, sink: str) -> tuple[int, Answer | None]:
        query = self.workload.query
        if not engine.computes:
            return self.cluster.count(sink), None
        if query.window_bytes and not engine.updates_windows:
            return self.cluster.read_output(sink, "stream", 0)
        return self.cluster.read_output(sink, query.result, query.window_bytes)

    def check_agreement(self, samples: list[Sample]) -> tuple[Answer | None, list[str]]:
        """What several engines agreed on is kept, to check a later run of one engine alone."""
        answers = {(sample.engine, sample.answer) for sample in samples if sample.answer}
        kept = self.kept_answer_path()
        earlier = json.loads(kept.read_text()) if kept.exists() else {}
        everyone = answers | {(engine, Answer(**answer)) for engine, answer in earlier.items()}
        if len({answer for _, answer in everyone}) > 1:
            listed = sorted(f"\n  {engine}: {answer}" for engine, answer in answers)
            listed += [f"\n  {engine}, in {kept}: {Answer(**a)}" for engine, a in earlier.items()]
            raise BenchError("the results differ:" + "".join(listed))
        if len(everyone) > 1:
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps({engine: asdict(answer) for engine, answer in everyone}))
        return next((answer for _, answer in everyone), None), sorted(dict(everyone))

    def kept_answer_path(self) -> Path:
        """It is named for all that decides the answer."""
        sources = [(HERE / name).read_text() for name in ("Generator.java", "Digest.java")]
        version = hashlib.sha256(repr([self.workload.query, self.inputs, sources]).encode())
        return self.folder / "answers" / f"{self.workload.name}-{version.hexdigest()[:12]}.json"


def median(rounds: list[Figures]) -> Figures:
    return {key: round(statistics.median(r[key] for r in rounds), 3) for key in rounds[0]}
