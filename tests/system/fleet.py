"""Several servers of one service."""

import importlib.metadata
import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from weir import Server, wait_for


@contextmanager
def frozen(server: Server) -> Iterator[None]:
    os.kill(server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGCONT)


def host(server: Server) -> str:
    return f"127.0.0.1:{server.port}"


class Fleet:
    """`first` gives the others their settings."""

    def __init__(self, first: Server, make: Callable[[str | None], Server]) -> None:
        self.servers = [first]
        self._make = make

    def speak(self, protocol: str) -> None:
        """The broker can assign only to a recent librdkafka, which Confluent's client brings."""
        first = self.servers[0]
        first.settings["group.protocol"] = protocol
        if protocol == "consumer":
            files = importlib.metadata.files("confluent-kafka") or []
            [library] = (file for file in files if file.match("librdkafka*.so*"))
            first.environment = first.environment | {"LD_PRELOAD": str(library.locate())}

    def add(self) -> Server:
        """Returns one more server, which is not yet started."""
        first, server = self.servers[0], self._make(self.servers[0].bootstrap)
        server.service_id, server.settings = first.service_id, dict(first.settings)
        server.headers, server.tls = first.headers, first.tls
        server.environment, server.options = first.environment, first.options
        self.servers.append(server)
        return server

    def start(self, count: int) -> list[Server]:
        while len(self.servers) < count:
            self.add()
        for server in self.servers:
            server.launch()
        for server in self.servers:
            server.await_ready()
        return self.servers

    def running(self) -> list[Server]:
        return [server for server in self.servers if server.is_running]

    def status(self, asked: Server | None = None) -> dict[str, Any]:
        """Each live server's part of /clusterStatus, by its host."""
        reply = (asked or self.running()[0]).request("GET", "/clusterStatus")
        hosts = reply.json()["clusterStatus"] if reply.status == 200 else {}
        return {name: entry for name, entry in hosts.items() if entry["hostAlive"]}

    def holders(self, query_id: str, kind: str = "active") -> dict[tuple[str, int], list[str]]:
        """The hosts that have each partition as "active" or as "standBy"."""
        found: dict[tuple[str, int], list[str]] = {}
        for name, entry in self.status().items():
            query = entry["activeStandbyPerQuery"].get(query_id, {})
            for place in query.get(f"{kind}Partitions", []):
                found.setdefault((place["topic"], place["partition"]), []).append(name)
        return found

    def await_balance(self, query_id: str, partition_count: int) -> dict[tuple[str, int], Server]:
        """Until each partition that the query reads has one owner, and no running server has two
        more of a topic's than another."""
        by_host = {host(server): server for server in self.running()}

        def balanced() -> dict[tuple[str, int], Server] | None:
            holders = self.holders(query_id)
            if len(holders) != partition_count or any(len(h) != 1 for h in holders.values()):
                return None
            for topic in {topic for topic, _ in holders}:
                shares = Counter(names[0] for (t, _), names in holders.items() if t == topic)
                if max(shares.values()) - min(shares[name] for name in by_host) > 1:
                    return None
            return {place: by_host[names[0]] for place, names in holders.items()}

        return wait_for(balanced, f"the partitions of {query_id} to be shared evenly")

    def await_standbys(self, query_id: str, count: int) -> None:
        """Until there are as many copies of input partitions' state, and none is behind."""

        def are_warm() -> bool:
            lags = [
                lag["offsetLag"]
                for entry in self.status().values()
                for store in entry["hostStoreLags"]["stateStoreLags"].values()
                for lag in store["lagByPartition"].values()
            ]
            copies = sum(map(len, self.holders(query_id, "standBy").values()))
            return copies == count and not any(lags)

        wait_for(are_warm, f"the standbys of {query_id}")
