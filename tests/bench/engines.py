"""How each engine is started and timed. An engine is a function here and a row in ENGINES."""

import json
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cluster import HERE, JAVA, Cluster
from meter import TICKS_PER_S, BenchError, Meter, Usage
from workloads import COMMIT_INTERVAL_MS, PARALLELISM, PARTITIONS, Workload

START_TIMEOUT_S = 60
# Compiler threads have to outlive the run for their CPU time to be read.
STREAMS_JVM_OPTIONS = ["-Xmx512m", "-XX:+UseParallelGC", "-XX:-UseDynamicNumberOfCompilerThreads"]


@dataclass(frozen=True)
class Run:
    """One engine's turn at one workload."""

    workload: Workload
    cluster: Cluster
    input_topic: str
    sink_topic: str
    input_records: int
    output_records: int  # How many an engine that computes nothing should write.
    build: Path
    scratch: Path
    log: Path
    profile: Path | None

    @contextmanager
    def process(self, *command: object) -> Iterator[subprocess.Popen[bytes]]:
        with (
            self.log.open("wb") as log,
            subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    def meter(self, process: subprocess.Popen[bytes]) -> Meter:
        return Meter(process, self.cluster.broker_pid, self.profile)


def post(url: str, body: str) -> str:
    no_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with no_proxy.open(url, body.encode()) as reply:
            return str(reply.read().decode())
    except urllib.error.HTTPError as refusal:
        raise BenchError(f"weir answered {refusal.code}: {refusal.read().decode()}") from None


def execute(url: str, sql: str) -> None:
    body = {"ksql": sql, "streamsProperties": {"auto.offset.reset": "earliest"}}
    for entity in json.loads(post(f"{url}/ksql", json.dumps(body))):
        if entity.get("commandStatus", {}).get("status") == "ERROR":
            raise BenchError(f"weir failed a statement: {entity}")


def await_weir(server: subprocess.Popen[bytes], log: Path) -> str:
    """Returns the server's URL once it has reached Kafka."""
    problem = BenchError("weir did not start")
    deadline_s = time.monotonic() + START_TIMEOUT_S
    while server.poll() is None and time.monotonic() < deadline_s:
        if listening := re.search(r"listening on (http://[\d.:]+)", log.read_text()):
            try:
                execute(listening[1], "SHOW TOPICS;")
                return listening[1]
            except BenchError as refusal:
                problem = refusal
        time.sleep(0.05)
    raise problem


def run_weir(run: Run) -> Usage:
    """Timed from the first statement through the checkpoint that the server makes as it stops."""
    with run.process(
        *(run.build / "weir", "server", "--listen", "127.0.0.1:0", "--data-dir", run.scratch),
        *("--bootstrap-servers", run.cluster.bootstrap),
        *("--set", f"ksql.service.id={run.sink_topic}_"),
        *("--set", f"num.stream.threads={PARALLELISM}"),
    ) as server:
        url = await_weir(server, run.log)
        meter = run.meter(server)
        execute(url, run.workload.sql(run.input_topic, run.sink_topic))
        execute(url, "FLUSH TIMEOUT 10 MINUTES;")
        server.terminate()
        return meter.await_exit()


def run_kafka_streams(run: Run) -> Usage:
    """Timed from the application's start, in a JVM that has already run it, through its close."""
    with run.process(
        *(JAVA, HERE / "StreamsPeer.java", *STREAMS_JVM_OPTIONS, "--"),
        *(run.cluster.bootstrap, run.workload.name, run.input_topic, run.sink_topic),
        *(PARALLELISM, COMMIT_INTERVAL_MS, run.scratch, run.cluster.create_sink()),
    ) as peer:
        if not (peer.stdin and peer.stdout and peer.stdout.readline() == b"warm\n"):
            raise BenchError("Kafka Streams failed while warming up")
        meter = run.meter(peer)
        peer.stdin.write(b"\n")
        usage = meter.await_exit()
        jit_s = int(peer.stdout.readline()) / TICKS_PER_S
        return replace(usage, cpu_s=usage.cpu_s - jit_s, uncounted_jit_cpu_s=jit_s)


def run_copy(run: Run) -> Usage:
    with run.process(
        *(run.build / "bench" / "copy", run.cluster.bootstrap, run.input_topic, run.sink_topic),
        *(PARTITIONS, PARALLELISM, COMMIT_INTERVAL_MS, run.input_records, run.output_records),
    ) as copier:
        return run.meter(copier).await_exit()


@dataclass(frozen=True)
class Engine:
    name: str
    run: Callable[[Run], Usage]
    computes: bool = True  # If not, its output is counted but not compared.


# The copy loop comes last because it writes as many records as the first engine did.
ENGINES = [
    Engine("weir", run_weir),
    Engine("kafka-streams", run_kafka_streams),
    Engine("copy", run_copy, computes=False),
]
