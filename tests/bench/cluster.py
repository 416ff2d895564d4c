"""The benchmark's own broker, and the untimed work on its topics."""

import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from workloads import PARTITIONS

HERE = Path(__file__).resolve().parent
BROKER = HERE.parent / "kafka" / "broker"
JAVA = HERE.parent / "kafka" / "java"


@dataclass(frozen=True)
class Output:
    records: int
    rows: int
    digest: str  # Of the rows, in any order.


class Cluster:
    def __init__(self, folder: Path) -> None:
        """Starts a broker in the folder, or finds the one that an earlier run kept."""
        self.folder = folder
        started = subprocess.check_output([BROKER, "start", "--optimize", "--dir", folder])
        self.bootstrap = started.decode().split()[-1]
        self.broker_pid = int((folder / "broker-1" / "pid").read_text())

    def stop(self) -> None:
        subprocess.check_call([BROKER, "stop", "--dir", self.folder])

    def load_bids(self, records: int) -> str:
        topic = f"input-bids-{records}"
        self._harness("load", topic, str(PARTITIONS), str(records))
        return topic

    def reset(self) -> str:
        """Deletes every topic but the inputs, and returns a new sink."""
        return self._new_sink("reset")

    def create_sink(self) -> str:
        return self._new_sink("create")

    def read_output(self, topic: str, result: str) -> Output:
        records, rows, digest = self._harness("digest", topic, result).split()
        return Output(int(records), int(rows), digest)

    def _new_sink(self, command: str) -> str:
        topic = f"sink-{uuid.uuid4().hex[:8]}"
        self._harness(command, topic, str(PARTITIONS))
        return topic

    def _harness(self, *arguments: str) -> str:
        command = [str(JAVA), str(HERE / "Harness.java"), "--", self.bootstrap, *arguments]
        return subprocess.check_output(command, text=True)
