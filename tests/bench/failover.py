"""Times how soon two servers have every key of a table exact again after a third has gone.

The table is recovery.py's, exactly once, with one standby and the default timeouts. Records flow
until the signal is sent, and more follow it. The time runs from the signal until a FLUSH returns,
after which the table's total must be that of all the records.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from cluster import Cluster
from engines import execute, post
from meter import BenchError
from recovery import KEYS_PER_RECORD, QUERIES, Server
from workloads import PARTITIONS

SETTINGS = ["processing.guarantee=exactly_once_v2", "num.standby.replicas=1"]
FLUSH = "FLUSH TIMEOUT 10 MINUTES;"
FLOW_S = 3
FLOW_VISITS_PER_S = 50_000
SETTLE_TIMEOUT_S = 300


class Trial:
    def __init__(self, servers: list[Server], key_count: int) -> None:
        self.servers = servers
        self.key_count = key_count
        self.chance = random.Random(1)
        execute(servers[0].url, QUERIES.format(service=servers[0].service))
        servers[0].visit_all(key_count)
        self.visits = key_count

    def visit_some(self, server: Server) -> None:
        first = self.chance.randrange(0, self.key_count, KEYS_PER_RECORD)
        record = json.dumps({"key": str(first), "value": {"first": first}})
        post(f"{server.url}/topics/{server.service}ranges/records", record)
        self.visits += KEYS_PER_RECORD

    def is_settled(self) -> bool:
        """Whether all three have tasks, and each partition has a standby that is not behind."""
        with urllib.request.urlopen(f"{self.servers[0].url}/clusterStatus") as reply:
            hosts = [h for h in json.load(reply)["clusterStatus"].values() if h["hostAlive"]]
        queries = [query for h in hosts for query in h["activeStandbyPerQuery"].values()]
        lags = [
            partition["offsetLag"]
            for host in hosts
            for store in host["hostStoreLags"]["stateStoreLags"].values()
            for partition in store["lagByPartition"].values()
        ]
        all_work = len(hosts) == 3 and all(query["activePartitions"] for query in queries)
        return all_work and len(lags) == 2 * PARTITIONS and not any(lags)

    def settle(self) -> None:
        execute(self.servers[0].url, FLUSH)
        deadline_s = time.monotonic() + SETTLE_TIMEOUT_S
        while not self.is_settled():
            if time.monotonic() > deadline_s:
                raise BenchError("the servers did not settle")
            time.sleep(0.1)

    def time_failover(self, victim: Server, ending: signal.Signals) -> float:
        self.settle()
        survivor = next(server for server in self.servers if server is not victim)
        until_s = time.monotonic() + FLOW_S + self.chance.random()
        while time.monotonic() < until_s:
            self.visit_some(survivor)
            time.sleep(KEYS_PER_RECORD / FLOW_VISITS_PER_S)
        started_s = time.monotonic()
        victim.process.send_signal(ending)
        victim.process.wait()
        for _ in range(4 * PARTITIONS):
            self.visit_some(survivor)
        execute(survivor.url, FLUSH)
        elapsed_s = time.monotonic() - started_s

        exact = {"ksql.query.pull.enable.standby.reads": False}
        request = {"ksql": "SELECT SUM(visits) FROM counts;", "streamsProperties": exact}
        reply = json.loads(post(f"{survivor.url}/query", json.dumps(request)))
        if reply[1].get("row", {}).get("columns") != [self.visits]:
            raise BenchError(f"the table should count {self.visits} visits: {reply[1]}")
        victim.start()
        return elapsed_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="holds the binary")
    parser.add_argument("--keys", type=int, default=1_000_000)
    options = parser.parse_args()
    with ExitStack() as cleanup:
        cluster = Cluster(options.build / "bench" / "kafka")
        cleanup.callback(cluster.stop)
        servers: list[Server] = []
        for _ in range(3):
            service = servers[0].service if servers else None
            servers.append(Server(options.build, cluster.bootstrap, SETTINGS, service))
            cleanup.callback(servers[-1].discard)
        trial = Trial(servers, options.keys)
        for ending in (signal.SIGKILL, signal.SIGTERM):
            times = sorted(trial.time_failover(victim, ending) for victim in servers)
            print(f"{ending.name}: " + ", ".join(f"{s:.1f} s" for s in times), flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, subprocess.CalledProcessError) as error:
        sys.exit(f"failover: {error}")
