"""Measures one engine process, and the broker beside it."""

import os
import signal
import subprocess
import time
from contextlib import suppress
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
    uncounted_jit_cpu_s: float


def read_stat(path: Path) -> tuple[str, list[int]]:
    """A process's or thread's name, and its user and system ticks followed by its children's."""
    name, _, fields = path.read_text().rpartition(")")
    return name, [int(field) for field in fields.split()[11:15]]


def cpu_seconds(pid: int) -> float:
    """User and system time so far, of all the process's threads, living or not."""
    return sum(read_stat(Path(f"/proc/{pid}/stat"))[1]) / TICKS_PER_S


def jit_seconds(pid: int) -> float:
    """The part of that which went to a JVM's compiler threads."""
    ticks = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # Other threads come and go.
            name, times = read_stat(thread / "stat")
            ticks += sum(times[:2]) if "CompilerThre" in name else 0
    return ticks / TICKS_PER_S


def memory_mb(pid: int, figure: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{figure}:")[1].split()[0]) / 1024


def start_profiler(pid: int, profile: Path) -> subprocess.Popen[bytes]:
    """Returns once perf is attached, since it misses threads that start while it attaches."""
    profiler = subprocess.Popen(
        ["perf", "record", "--quiet", "--control", "fd:0,1", "-p", str(pid), "-o", profile],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    )
    assert profiler.stdin
    assert profiler.stdout
    profiler.stdin.write(b"enable\n")
    if not profiler.stdout.readline():
        raise BenchError("perf did not start")
    return profiler


class Meter:
    """Counts from its creation until `await_exit` or `read_jvm`."""

    def __init__(
        self, process: subprocess.Popen[bytes], broker_pid: int, profile: Path | None
    ) -> None:
        self._process = process
        self._broker_pid = broker_pid
        self._profiler = start_profiler(process.pid, profile) if profile else None
        self._jit_before_s = jit_seconds(process.pid)
        self._cpu_before_s = cpu_seconds(process.pid)
        self._broker_cpu_before_s = cpu_seconds(broker_pid)
        self._started_s = time.monotonic()

    def await_exit(self) -> Usage:
        _, status, resources = os.wait4(self._process.pid, 0)
        usage = self._usage(resources.ru_utime + resources.ru_stime, resources.ru_maxrss / 1024, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        if self._profiler:
            self._profiler.wait()
        if self._process.returncode != 0:
            raise BenchError(f"the engine exited with status {self._process.returncode}")
        return usage

    def read_jvm(self) -> Usage:
        """Compiling counts as warm-up, whenever it happens."""
        pid = self._process.pid
        jit_s = jit_seconds(pid) - self._jit_before_s
        usage = self._usage(cpu_seconds(pid), memory_mb(pid, "VmHWM"), jit_s)
        if self._profiler:
            self._profiler.send_signal(signal.SIGINT)
            self._profiler.wait()
        return usage

    def _usage(self, total_cpu_s: float, peak_rss_mb: float, jit_s: float) -> Usage:
        return Usage(
            cpu_s=total_cpu_s - self._cpu_before_s - jit_s,
            wall_s=time.monotonic() - self._started_s,
            peak_rss_mb=peak_rss_mb,
            broker_cpu_s=cpu_seconds(self._broker_pid) - self._broker_cpu_before_s,
            uncounted_jit_cpu_s=jit_s,
        )
