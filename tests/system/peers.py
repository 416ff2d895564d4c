"""Kafka clients other than weir: kcat, the Java client and Kafka Streams."""

import io
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weir import ROOT, TIMEOUT_S

BROKER = ROOT / "tests" / "kafka" / "broker"
JAVA = ROOT / "tests" / "kafka" / "java"
JVM_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


@dataclass(frozen=True)
class Record:
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None


class Kcat:
    def __init__(self, bootstrap: str) -> None:
        self._bootstrap = bootstrap

    def produce(self, topic: str, lines: Iterable[str], *options: str) -> None:
        self._run("-P", "-t", topic, *options, stdin="".join(f"{line}\n" for line in lines))

    def consume(self, topic: str) -> list[Record]:
        """Committed records, in order within each partition."""
        output = io.BytesIO(self._consume(topic, "-f", r"%p %o %T %K %S\n%k%s"))

        def field(size: int) -> bytes | None:
            return None if size < 0 else output.read(size)

        records = []
        while line := output.readline():
            partition, offset, timestamp, key_size, value_size = map(int, line.split())
            records.append(Record(partition, offset, timestamp, field(key_size), field(value_size)))
        return records

    def headers(self, topic: str) -> list[dict[str, str]]:
        """Each record's headers, which must be text."""
        lines = self._consume(topic, "-J").splitlines()
        flat_lists = [json.loads(line).get("headers", []) for line in lines]
        return [dict(zip(flat[::2], flat[1::2], strict=True)) for flat in flat_lists]

    def topics(self) -> dict[str, int]:
        """Each topic's partition count."""
        topics = json.loads(self._run("-L", "-J"))["topics"]
        return {topic["topic"]: len(topic["partitions"]) for topic in topics}

    def all_in_sync(self) -> bool:
        """Whether every partition has all of its replicas in sync."""
        topics = json.loads(self._run("-L", "-J", "-m", "60"))["topics"]
        partitions = [partition for topic in topics for partition in topic["partitions"]]
        return all(len(p["isrs"]) == len(p["replicas"]) and "error" not in p for p in partitions)

    def _consume(self, topic: str, *options: str) -> bytes:
        return self._run("-C", "-t", topic, "-e", "-q", "-X", "fetch.wait.max.ms=10", *options)

    def _run(self, *arguments: str, stdin: str = "") -> bytes:
        command = ["kcat", "-b", self._bootstrap, *arguments]
        return subprocess.check_output(command, input=stdin.encode(), timeout=TIMEOUT_S)


class JavaClient:
    """One JVM for the whole run. JavaClient.java describes the commands."""

    def __init__(self, bootstrap: str) -> None:
        source = ROOT / "tests" / "system" / "JavaClient.java"
        self._process = subprocess.Popen(
            [JAVA, source, *JVM_OPTIONS, "--", bootstrap],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def call(self, command: str, **arguments: Any) -> Any:
        reply = self.attempt(command, **arguments)
        assert "error" not in reply, reply["error"]
        return reply

    def attempt(self, command: str, **arguments: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps({"command": command, **arguments}), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self) -> None:
        self._process.communicate(timeout=TIMEOUT_S)


class StreamsReference:
    """One JVM for the whole run. StreamsReference.java describes the topologies."""

    def __init__(self, state_folder: Path) -> None:
        source = ROOT / "tests" / "system" / "StreamsReference.java"
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"  # It warns of each late record.
        self._process = subprocess.Popen(
            [JAVA, source, *JVM_OPTIONS, quiet, "--", state_folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, topology: str, records: list[dict[str, Any]], **options: Any) -> Any:
        """What Kafka Streams emits for these records."""
        assert self._process.stdin
        assert self._process.stdout
        request = {"topology": topology, "records": records, **options}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self) -> None:
        self._process.communicate(timeout=TIMEOUT_S)
