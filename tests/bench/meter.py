"""Measures one engine process, and the broker beside it."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

TICKS_PER_S = os.sysconf("SC_CLK_TCK")


class BenchError(Exception):
    """The run gave no figure that can be trusted."""


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    wall_s: float
    peak_rss_mb: float
    broker_cpu_s: float
    uncounted_jit_cpu_s: float = 0


def cpu_seconds(pid: int) -> float:
    """User and system time so far, of all the process's threads, living or not."""
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = sum(int(field) for field in after_name[11:15])  # With its children's, as wait4 counts.
    return ticks / TICKS_PER_S


class Meter:
    """Counts from its creation until the process exits."""

    def __init__(
        self, process: subprocess.Popen[bytes], broker_pid: int, profile: Path | None
    ) -> None:
        self._process = process
        self._broker_pid = broker_pid
        self._profiler = None
        if profile:
            self._profiler = subprocess.Popen(
                ["perf", "record", "--quiet", "-g", "-p", str(process.pid), "-o", profile]
            )
        self._cpu_before_s = cpu_seconds(process.pid)
        self._broker_cpu_before_s = cpu_seconds(broker_pid)
        self._started_s = time.monotonic()

    def await_exit(self) -> Usage:
        _, status, resources = os.wait4(self._process.pid, 0)
        usage = Usage(
            cpu_s=resources.ru_utime + resources.ru_stime - self._cpu_before_s,
            wall_s=time.monotonic() - self._started_s,
            peak_rss_mb=resources.ru_maxrss / 1024,
            broker_cpu_s=cpu_seconds(self._broker_pid) - self._broker_cpu_before_s,
        )
        self._process.returncode = os.waitstatus_to_exitcode(status)
        if self._profiler:
            self._profiler.wait()
        if self._process.returncode != 0:
            raise BenchError(f"the engine exited with status {self._process.returncode}")
        return usage
