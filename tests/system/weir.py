"""Runs the weir binary and talks to it as a client does."""

import http.client
import json
import os
import re
import shutil
import ssl
import subprocess
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("WEIR_BINARY", ROOT / "build" / "weir")).resolve()
NODE_MODULES = Path(os.environ.get("WEIR_NODE_MODULES", ROOT / "build/node/node_modules")).resolve()
TIMEOUT_S = 90  # Only ever reached by a failing test.
# The server would take the harness's own variables for settings.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(("WEIR_", "KSQL_"))}
FROM_START = {"auto.offset.reset": "earliest"}

T = TypeVar("T")


def wait_for(probe: Callable[[], T | None], what: str) -> T:
    """Returns the probe's first true result."""
    deadline_s = time.monotonic() + TIMEOUT_S
    while not (result := probe()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def run(*arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [BINARY, *arguments], input=stdin, capture_output=True, text=True, timeout=TIMEOUT_S
    )


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    headers: dict[str, str] = field(default_factory=dict, compare=False)  # In lower case.

    def json(self) -> Any:
        return json.loads(self.text)

    def ok(self) -> "Reply":
        assert self.status == 200, self.text
        return self


class PushQuery:
    """An open push query, in the framing that has one JSON value to a line."""

    def __init__(
        self, port: int, sql: str, properties: dict[str, str], headers: dict[str, str] | None = None
    ) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
        body = json.dumps({"ksql": sql, "streamsProperties": properties})
        accept = {"Accept": "application/vnd.ksqlapi.delimited.v1"}
        self._connection.request("POST", "/query", body, accept | (headers or {}))
        self._response = self._connection.getresponse()
        assert self._response.status == 200, self._response.read()
        self.header = self.next_row()

    def next_row(self) -> Any:
        return json.loads(self._response.readline())

    def remaining_rows(self) -> list[Any]:
        return [json.loads(line) for line in self._response]

    def close(self) -> None:
        self._response.close()
        self._connection.close()


class Server:
    """One service, with topic names of its own so that tests can share a broker."""

    def __init__(self, folder: Path, bootstrap: str | None) -> None:
        self.bootstrap = bootstrap
        self.service_id = f"test{uuid.uuid4().hex[:8]}_"
        self.data_directory = folder / f"{self.service_id}data"
        self.settings = {
            "ksql.service.id": self.service_id,
            "ksql.output.topic.name.prefix": self.service_id,
        }
        self.options: list[str] = []
        self.environment = ENVIRONMENT
        self.headers: dict[str, str] = {}  # For every request.
        self.tls: Path | None = None  # The authority to trust, if it serves https.
        self.port = 0
        self._log_path = folder / f"{self.service_id}log"
        self._log_path.touch()
        self._process: subprocess.Popen[bytes] | None = None

    # The process

    def launch(self, port: int = 0) -> None:
        """Returns once the server listens, whether or not it has reached Kafka."""
        command = [str(BINARY), "server", *self.options, "--listen", self._url_on(port)]
        command += ["--data-dir", str(self.data_directory)]
        if self.bootstrap:
            command += ["--bootstrap-servers", self.bootstrap]
        for name, value in self.settings.items():
            command += ["--set", f"{name}={value}"]
        earlier_log = self.log()
        with self._log_path.open("ab") as log:
            process = self._process = subprocess.Popen(command, stderr=log, env=self.environment)

        def announcement() -> re.Match[str] | None:
            assert process.poll() is None, f"the server exited with status {process.returncode}"
            new_log = self.log().removeprefix(earlier_log)
            return re.search(r"listening on https?://127\.0\.0\.1:(\d+)\D", new_log)

        self.port = int(wait_for(announcement, "the server to listen")[1])

    def await_ready(self) -> None:
        wait_for(lambda: self.post_sql("SHOW STREAMS;").status == 200, "the server to be ready")

    def start(self, port: int = 0) -> None:
        self.launch(port)
        self.await_ready()

    def stop(self) -> None:
        """Fails if the server had crashed, or does not stop cleanly."""
        if self._process:
            self._process.terminate()
            self.await_exit()

    def await_exit(self) -> None:
        assert self._process
        try:
            assert self._process.wait(TIMEOUT_S) == 0
        finally:
            self.kill()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def lose_local_data(self) -> None:
        """Deletes the stores and the catalog, which a stopped server gets back from its log."""
        shutil.rmtree(self.data_directory / "state")
        (self.data_directory / "catalog.db").unlink()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    def log(self) -> str:
        return self._log_path.read_text(errors="replace")

    def peak_memory_mb(self) -> float:
        assert self._process
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    # Names

    @property
    def url(self) -> str:
        return self._url_on(self.port)

    def _url_on(self, port: int) -> str:
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{port}"

    def topic(self, source: str) -> str:
        """The topic of a source made by `declare` or by a query."""
        return self.service_id + source.upper()

    def application_id(self, query_id: str) -> str:
        return f"_weir-{self.service_id}query_{query_id}"

    # Requests

    def tls_context(self, protocol: str) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.tls)
        context.set_alpn_protocols([protocol])
        return context

    def connect(self) -> http.client.HTTPConnection:
        if not self.tls:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)
        context = self.tls_context("http/1.1")
        return http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=TIMEOUT_S, context=context
        )

    def request(self, method: str, path: str, body: str | None = None) -> Reply:
        connection = self.connect()
        try:
            connection.request(method, path, None if body is None else body.encode(), self.headers)
            response = connection.getresponse()
            headers = {name.lower(): value for name, value in response.getheaders()}
            return Reply(response.status, response.read().decode(), headers)
        finally:
            connection.close()

    def post_sql(self, sql: str, path: str = "/ksql") -> Reply:
        body = {"ksql": sql, "streamsProperties": FROM_START}
        return self.request("POST", path, json.dumps(body))

    def execute(self, sql: str) -> Any:
        """Runs statements that must succeed. Returns the last one's entity, if any has one."""
        entities = self.post_sql(sql).ok().json()
        for entity in entities:
            if "commandStatus" in entity:
                assert entity["commandStatus"]["status"] == "SUCCESS", entity
        return entities[-1] if entities else None

    def refusal(self, sql: str, path: str = "/ksql") -> str:
        """Sends a statement that must be refused, and returns the message."""
        reply = self.post_sql(sql, path)
        assert reply.status == 400, reply.text
        return str(reply.json()["message"])

    def declare(self, definition: str, value_format: str = "JSON", partitions: int = 6) -> str:
        """Creates "STREAM name (columns)" or the like, and returns its topic."""
        topic = self.topic(definition.split()[1])
        self.execute(
            f"CREATE {definition} WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='{value_format}',"
            f" PARTITIONS={partitions});"
        )
        return topic

    def start_query(self, sql: str) -> str:
        return str(self.execute(sql)["commandStatus"]["queryId"])

    def flush(self) -> None:
        self.execute("FLUSH TIMEOUT 80 SECONDS;")

    def queries(self) -> dict[str, Any]:
        return {query["id"]: query for query in self.execute("SHOW QUERIES;")["queries"]}

    def await_failure(self, query_id: str) -> str:
        """Returns the message that the query fails with."""

        def errors() -> Any:
            return self.execute(f"EXPLAIN {query_id};")["queryDescription"]["queryErrors"]

        return str(wait_for(errors, f"{query_id} to fail")[0]["errorMessage"])

    def metrics(self) -> dict[str, float]:
        """Each sample of /metrics, by its name and labels. The text must be well formed."""
        samples, families = {}, []
        for line in self.request("GET", "/metrics").ok().text.splitlines():
            if declared := re.fullmatch(r"# TYPE (\w+) (counter|gauge|summary)", line):
                assert declared[1] not in families
                families.append(declared[1])
            elif not line.startswith("# HELP "):
                name, value = line.split(" ")
                assert re.fullmatch(families[-1] + r'(_sum|_count)?({(\w+="\w+",?)+})?', name)
                assert name not in samples
                samples[name] = float(value)
        return samples

    def topics(self) -> dict[str, int]:
        """Each topic's partition count."""
        topics = self.execute("SHOW ALL TOPICS;")["topics"]
        return {topic["name"]: len(topic["replicaInfo"]) for topic in topics}

    def changelog(self, query_id: str) -> str:
        """The changelog topic of a query that has one store."""
        prefix = self.application_id(query_id) + "-"
        [topic] = [t for t in self.topics() if t.startswith(prefix) and t.endswith("-changelog")]
        return topic

    def pull(self, sql: str) -> list[list[Any]]:
        elements = self.post_sql(sql, "/query").ok().json()
        assert not any("errorMessage" in element for element in elements), elements[-1]
        return [element["row"]["columns"] for element in elements if "row" in element]

    def pull_pairs(self, sql: str) -> dict[Any, Any]:
        rows = self.pull(sql)
        pairs = {row[0]: row[1] for row in rows}
        assert len(pairs) == len(rows), "a key came twice"
        return pairs

    def push(self, sql: str, from_start: bool = False) -> PushQuery:
        return PushQuery(self.port, sql, FROM_START if from_start else {}, self.headers)

    def append(self, topic: str, records: Iterable[dict[str, Any]]) -> None:
        lines = "".join(json.dumps(record) + "\n" for record in records)
        self.request("POST", f"/topics/{topic}/records", lines).ok()

    def read(self, topic: str) -> list[Any]:
        lines = self.request("GET", f"/topics/{topic}/records").ok().text
        return [json.loads(line) for line in lines.split("\n") if line]
