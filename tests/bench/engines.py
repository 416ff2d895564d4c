"""How each engine is started and timed. An engine is a function here and a row in ENGINES."""

import json
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import flink_sql
from cluster import HERE, JAVA, Cluster
from meter import BenchError, Meter, Usage
from workloads import COMMIT_INTERVAL_MS, PARALLELISM, PARTITIONS, Workload

START_TIMEOUT_S = 60
WARM_UP_S = 20  # At most: a JVM's warm-up also ends with the input.
# Compiler threads have to outlive the run for their CPU time to be read.
JVM_OPTIONS = ["-XX:+UseParallelGC", "-XX:-UseDynamicNumberOfCompilerThreads"]
STREAMS_LOGGER = "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.streams"
STREAMS_JVM_OPTIONS = [
    "-Xmx512m",
    # A stack trace for each malformed record would be a needless cost.
    f"{STREAMS_LOGGER}.errors=error",
    f"{STREAMS_LOGGER}.processor.internals.RecordDeserializer=error",
]
FLINK_JVM_OPTIONS = [
    *("-Xms2g", "-Xmx4g", "-Duser.timezone=UTC"),
    *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "util", "nio")),
]


@dataclass(frozen=True)
class Run:
    """One engine's turn at one workload."""

    workload: Workload
    cluster: Cluster
    input_topics: list[str]
    sink_topic: str
    input_records: int
    output_records: int  # How many an engine that computes nothing should write.
    build: Path
    scratch: Path
    log: Path
    profile: Path | None
    overrides: dict[str, str]  # The engine's settings that were given with --set.

    @property
    def guarantee(self) -> str:
        return "exactly_once_v2" if self.workload.exactly_once else "at_least_once"

    def write_settings(self, settings: Mapping[str, object]) -> Path:
        path = self.log.with_suffix(".properties")
        merged = {**settings, **self.overrides}
        path.write_text("".join(f"{name}={value}\n" for name, value in merged.items()))
        return path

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
    settings = {
        "bootstrap.servers": run.cluster.bootstrap,
        "ksql.schema.registry.url": run.cluster.registry,
        "ksql.service.id": f"{run.sink_topic}_",
        "num.stream.threads": PARALLELISM,
        "processing.guarantee": run.guarantee,
    }
    sql = run.workload.query.sql(run.input_topics, run.sink_topic)
    run.log.with_suffix(".sql").write_text(sql)
    with run.process(
        *(run.build / "weir", "server", "--listen", "127.0.0.1:0", "--data-dir", run.scratch),
        *("--config", run.write_settings(settings)),
    ) as server:
        url = await_weir(server, run.log)
        meter = run.meter(server)
        execute(url, sql)
        execute(url, "FLUSH TIMEOUT 60 MINUTES;")
        server.terminate()
        return meter.await_exit()


def run_jvm(run: Run, source: Path, jvm_options: list[str], *arguments: object) -> Usage:
    """Timed between the peer's "warm" and its "done"."""
    with run.process(JAVA, source, *JVM_OPTIONS, *jvm_options, "--", *arguments) as peer:
        if not (peer.stdin and peer.stdout and peer.stdout.readline() == b"warm\n"):
            raise BenchError("it failed while warming up")
        meter = run.meter(peer)
        peer.stdin.write(b"\n")
        if peer.stdout.readline() != b"done\n":
            raise BenchError("it failed")
        return meter.read_jvm()


def run_kafka_streams(run: Run) -> Usage:
    """Timed from the application's start through its close."""
    settings = {
        "bootstrap.servers": run.cluster.bootstrap,
        "num.stream.threads": PARALLELISM,
        "commit.interval.ms": COMMIT_INTERVAL_MS,
        "processing.guarantee": run.guarantee,
        "state.dir": run.scratch,
        "topology.optimization": "all",
        "statestore.cache.max.bytes": 64 * 1024 * 1024,
        "producer.batch.size": 256 * 1024,
        "consumer.check.crcs": "false",  # As in librdkafka.
        # The first thread to join learns of the second by heartbeat; this spares it a long wait.
        "consumer.heartbeat.interval.ms": 200,
        "deserialization.exception.handler": (
            "org.apache.kafka.streams.errors.LogAndContinueExceptionHandler"
        ),
    }
    return run_jvm(
        run,
        HERE / "StreamsPeer.java",
        STREAMS_JVM_OPTIONS,
        *(run.write_settings(settings), run.cluster.registry, run.workload.query.name),
        *(",".join(run.input_topics), WARM_UP_S, run.cluster.create_sink(), run.sink_topic),
    )


def run_flink(run: Run) -> Usage:
    """Timed from the submission of a planned job, to a running cluster, until the job has ended."""
    settings = {
        "parallelism.default": PARALLELISM,
        "pipeline.object-reuse": "true",
        "execution.checkpointing.mode": (
            "EXACTLY_ONCE" if run.workload.exactly_once else "AT_LEAST_ONCE"
        ),
        # As with weir's commits, the interval is the least time between two.
        "execution.checkpointing.interval": f"{COMMIT_INTERVAL_MS} ms",
        "execution.checkpointing.min-pause": f"{COMMIT_INTERVAL_MS} ms",
        "execution.checkpointing.dir": (run.scratch / "checkpoints").resolve().as_uri(),
        "io.tmp.dirs": run.scratch.resolve(),
        "restart-strategy.type": "none",
        "taskmanager.memory.managed.size": "1g",
        "rest.address": "127.0.0.1",
        "rest.bind-address": "127.0.0.1",
        "rest.bind-port": 0,
        "jobmanager.bind-host": "127.0.0.1",
        "taskmanager.bind-host": "127.0.0.1",
        **flink_sql.JOBS[run.workload.query.name].settings,
    }
    scripts = {
        run.scratch / "warm-up.sql": run.cluster.create_sink(),
        run.log.with_suffix(".sql"): run.sink_topic,
    }
    addresses = run.cluster.bootstrap, run.cluster.registry
    for path, sink in scripts.items():
        path.write_text(flink_sql.script(run.workload, run.input_topics, sink, *addresses))
    source = HERE / "flink" / "FlinkPeer.java"
    jvm_options = [*FLINK_JVM_OPTIONS, f"-Djava.io.tmpdir={run.scratch.resolve()}"]
    return run_jvm(run, source, jvm_options, run.write_settings(settings), WARM_UP_S, *scripts)


def run_copy(run: Run) -> Usage:
    with run.process(
        *(run.build / "bench" / "copy", run.cluster.bootstrap, ",".join(run.input_topics)),
        *(run.sink_topic, PARTITIONS, PARALLELISM, COMMIT_INTERVAL_MS),
        *(run.input_records, run.output_records),
    ) as copier:
        return run.meter(copier).await_exit()


@dataclass(frozen=True)
class Engine:
    name: str
    run: Callable[[Run], Usage]
    computes: bool = True  # If not, its output is counted but not compared.
    updates_windows: bool = True  # If not, it writes each window once, under a key without it.

    def takes(self, workload: Workload) -> bool:
        if workload.role == "scale":
            return self.name == "weir"
        return self.computes or not workload.exactly_once  # The copy loop has no transactions.


# The copy loop comes last because it writes as many records as the first engine did.
ENGINES = [
    Engine("weir", run_weir),
    Engine("kafka-streams", run_kafka_streams),
    Engine("flink", run_flink, updates_windows=False),
    Engine("copy", run_copy, computes=False),
]
