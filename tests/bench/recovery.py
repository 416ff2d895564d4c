"""Times how soon a server that holds a large table answers a pull query again after SIGKILL.

The table counts rows by a text key, through a repartition topic. The server is killed once while
idle, and then several times while it works through a backlog that updates every key. The time runs
from starting the new process to the first answer.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

from cluster import Cluster
from engines import await_weir, execute, post
from meter import BenchError
from workloads import PARALLELISM, PARTITIONS

KEYS_PER_RECORD = 1000
RECOVERY_TIMEOUT_S = 300
QUERIES = f"""
    CREATE STREAM ranges (first INT)
      WITH (KAFKA_TOPIC='{{service}}ranges', VALUE_FORMAT='JSON', PARTITIONS={PARTITIONS});
    CREATE STREAM visits AS
      SELECT EXPLODE(GENERATE_SERIES(first, first + {KEYS_PER_RECORD - 1})) AS n FROM ranges;
    CREATE TABLE counts AS
      SELECT 'visitor-' + CAST(n AS STRING) AS visitor, COUNT(*) AS visits FROM visits
      GROUP BY 'visitor-' + CAST(n AS STRING);
"""


class Server:
    def __init__(
        self, build: Path, bootstrap: str, settings: list[str], service: str | None = None
    ) -> None:
        name = f"recovery{uuid.uuid4().hex[:8]}_"
        self.service = service or name
        self.directory = build / "bench" / name
        self.log = self.directory.with_suffix(".log")
        self.command = [
            *(str(build / "weir"), "server", "--listen", "127.0.0.1:0"),
            *("--data-dir", str(self.directory), "--bootstrap-servers", bootstrap),
            *("--set", f"ksql.service.id={self.service}"),
            *("--set", f"ksql.output.topic.name.prefix={self.service}"),
            *("--set", f"num.stream.threads={PARALLELISM}"),
            *(word for setting in settings for word in ("--set", setting)),
        ]
        self.start()

    def start(self) -> None:
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(self.command, stderr=log)
        self.url = await_weir(self.process, self.log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def discard(self) -> None:
        self.kill()
        shutil.rmtree(self.directory)

    def visit_all(self, key_count: int) -> None:
        firsts = list(range(0, key_count, KEYS_PER_RECORD))
        random.Random(1).shuffle(firsts)
        records = (json.dumps({"key": str(n), "value": {"first": n}}) + "\n" for n in firsts)
        post(f"{self.url}/topics/{self.service}ranges/records", "".join(records))

    def await_answer(self, key: int) -> int:
        sql = f"SELECT visits FROM counts WHERE visitor = 'visitor-{key}';"
        deadline_s = time.monotonic() + RECOVERY_TIMEOUT_S
        while True:
            try:
                reply = json.loads(post(f"{self.url}/query", json.dumps({"ksql": sql})))
                return sum(part["row"]["columns"][0] for part in reply if "row" in part)
            except BenchError:
                if time.monotonic() > deadline_s:
                    raise
                time.sleep(0.02)

    def time_recovery(self, key: int) -> float:
        visits = self.await_answer(key)
        self.kill()
        started_s = time.monotonic()
        self.start()
        if not 0 < visits <= self.await_answer(key):
            raise BenchError(f"the count of key {key} was lost")
        return time.monotonic() - started_s


def measure(server: Server, options: argparse.Namespace) -> str:
    chance = random.Random(1)
    execute(server.url, QUERIES.format(service=server.service))
    server.visit_all(options.keys)
    execute(server.url, "FLUSH TIMEOUT 10 MINUTES;")
    idle_s = server.time_recovery(chance.randrange(options.keys))
    busy_s = []
    for _ in range(options.kills):
        server.visit_all(options.keys)
        time.sleep(chance.uniform(2, 12))  # Anywhere between two checkpoints.
        busy_s.append(server.time_recovery(chance.randrange(options.keys)))
    return f"idle {idle_s:.1f} s; busy " + ", ".join(f"{s:.1f} s" for s in sorted(busy_s))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="holds the binary")
    parser.add_argument("--keys", type=int, default=10_000_000)
    parser.add_argument("--kills", type=int, default=5, help="of a busy server")
    options = parser.parse_args()
    cluster = Cluster(options.build / "bench" / "kafka")
    try:
        for guarantee in ("at_least_once", "exactly_once_v2"):
            server = Server(options.build, cluster.bootstrap, [f"processing.guarantee={guarantee}"])
            try:
                print(f"{guarantee}: {measure(server, options)}", flush=True)
            finally:
                server.discard()
            cluster.reset()
    finally:
        cluster.stop()


if __name__ == "__main__":
    try:
        main()
    except (BenchError, subprocess.CalledProcessError) as error:
        sys.exit(f"recovery: {error}")
