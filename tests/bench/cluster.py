"""The benchmark's own broker, and the untimed work on its topics."""

import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from meter import BenchError
from schemas import Registry
from workloads import PARTITIONS, Input

HERE = Path(__file__).resolve().parent
BROKER = HERE.parent / "kafka" / "broker"
JAVA = HERE.parent / "kafka" / "java"


@dataclass(frozen=True)
class Answer:
    rows: int
    digest: str  # Of the rows, in any order.


@dataclass(frozen=True)
class Delays:
    p50_ms: float
    p99_ms: float
    max_ms: float


class Cluster:
    def __init__(self, folder: Path) -> None:
        """Starts a broker in the folder, or finds the one that an earlier run kept."""
        self.folder = folder
        started = subprocess.check_output([BROKER, "start", "--optimize", "--dir", folder])
        self.bootstrap = started.decode().split()[-1]
        self.broker_pid = int((folder / "broker-1" / "pid").read_text())
        self.registry = Registry().url
        self._harness: subprocess.Popen[str] | None = None

    def leave_running(self) -> None:
        if self._harness:
            self._harness.kill()
            self._harness.wait()
            self._harness = None

    def stop(self) -> None:
        self.leave_running()
        subprocess.check_call([BROKER, "stop", "--dir", self.folder])

    def load(self, source: Input) -> str:
        """Returns the topic, which is filled unless an earlier workload or run has done so."""
        if source.topic in self._topics():
            if self.count(source.topic) == source.records:
                return source.topic
            self._ask("delete", source.topic)
        print(f"Loading {source.topic}", flush=True)
        self._ask("create", source.topic)
        self._ask("fill", source.topic, source.kind, source.records, source.keys)
        return source.topic

    def unload_all_but(self, wanted: list[Input]) -> None:
        """Makes room on the disk and in the page cache."""
        self._ask("delete", *self._topics() - {source.topic for source in wanted})

    def reset(self) -> str:
        """Deletes every topic but the inputs, and returns a new sink."""
        self._ask("delete", *(name for name in self._topics() if not name.startswith("input-")))
        return self.create_sink()

    def create_sink(self) -> str:
        topic = f"sink-{uuid.uuid4().hex[:8]}"
        self._ask("create", topic)
        return topic

    def count(self, topic: str) -> int:
        """The records of a topic that was written without transactions."""
        return int(self._ask("count", topic)[0])

    def read_output(self, topic: str, result: str, window_bytes: int) -> tuple[int, Answer]:
        """Its committed records, and the rows that they amount to."""
        records, rows, digest = self._ask("digest", topic, result, window_bytes)
        return int(records), Answer(int(rows), digest)

    def probe(self, source: str, sink: str, records_per_s: int, seconds: int) -> Delays:
        return Delays(*map(float, self._ask("probe", source, sink, records_per_s, seconds)))

    def _topics(self) -> set[str]:
        return set(self._ask("topics"))

    def _ask(self, *words: object) -> list[str]:
        if not self._harness:
            program = [str(JAVA), str(HERE / "Harness.java"), "-XX:+UseParallelGC", "--"]
            self._harness = subprocess.Popen(
                [*program, self.bootstrap, self.registry, str(PARTITIONS)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        assert self._harness.stdin
        assert self._harness.stdout
        print(*words, file=self._harness.stdin, flush=True)
        if not (answer := self._harness.stdout.readline()):
            self.leave_running()
            raise BenchError(f"the harness failed to {words[0]}; its reason is above")
        return answer.split()
