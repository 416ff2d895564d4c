"""A workload with a model of its results, and the faults that are done to it."""

import http.client
import itertools
import json
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fleet import Fleet, frozen, host
from peers import BROKER, JavaClient, Kcat
from weir import TIMEOUT_S, Server, wait_for

WINDOW_MS = 1000
QUERIES = f"""
    CREATE STREAM copies AS SELECT account, id FROM events;
    CREATE TABLE sums AS SELECT region, AS_VALUE(region) AS name, SUM(amount) AS total,
      COUNT(*) AS n FROM events GROUP BY region;
    CREATE TABLE windows AS SELECT region, AS_VALUE(region) AS name, WINDOWSTART AS start_ms,
      COUNT(*) AS n FROM events WINDOW TUMBLING (SIZE {WINDOW_MS} MILLISECONDS) GROUP BY region;
    CREATE TABLE finals AS SELECT account, AS_VALUE(account) AS name, WINDOWSTART AS start_ms,
      COUNT(*) AS n FROM events WINDOW TUMBLING (SIZE {WINDOW_MS} MILLISECONDS) GROUP BY account
      EMIT FINAL;
    CREATE STREAM pairs AS SELECT e.id AS event, AS_VALUE(e.id) AS id FROM events e
      JOIN replies r WITHIN 10 SECONDS GRACE PERIOD 1 DAY ON e.id = r.id;
"""

Row = dict[str, Any]
Writer = Callable[[str, list[tuple[str, Row]]], None]


def create_workload(server: Server) -> None:
    for definition in (
        "events (account STRING KEY, id INT, owner STRING, region STRING, amount INT, at BIGINT)",
        "replies (account STRING KEY, id INT, at BIGINT)",
    ):
        server.execute(
            f"CREATE STREAM {definition} WITH (KAFKA_TOPIC='{server.topic(definition.split()[0])}',"
            " VALUE_FORMAT='JSON', PARTITIONS=3, TIMESTAMP='at');"
        )
    server.execute(QUERIES)
    server.flush()


# Input


def feed(server: Server, write: Writer, seed: int, done: threading.Event) -> None:
    """About a thousand events a second, and a reply to every third."""
    chance = random.Random(seed)
    ids = itertools.count()
    while not done.wait(0.02):
        events = [
            {
                "ID": n,
                "OWNER": f"a{chance.randrange(20)}",
                "REGION": f"r{chance.randrange(10)}",
                "AMOUNT": chance.randrange(1, 1000),
                "AT": 1_000_000 + 3 * n,
            }
            for n in itertools.islice(ids, 21)
        ]
        replies = [{"ID": event["ID"], "AT": event["AT"]} for event in events[::3]]
        write(server.topic("events"), [(str(event["OWNER"]), event) for event in events])
        write(server.topic("replies"), [(str(reply["ID"]), reply) for reply in replies])


@contextmanager
def writer_for(server: Server) -> Iterator[Writer]:
    """The model counts what reached the topics, so a write that fails does no harm."""

    def through_weir(topic: str, records: list[tuple[str, Row]]) -> None:
        with suppress(OSError, http.client.HTTPException, AssertionError):
            server.append(topic, ({"key": key, "value": value} for key, value in records))

    def through_kcat(topic: str, records: list[tuple[str, Row]]) -> None:
        if topic not in producers:
            command = ["kcat", "-P", "-E", "-q", "-K|", "-b", str(server.bootstrap), "-t", topic]
            command += ["-X", "enable.idempotence=true", "-X", "partitioner=murmur2_random"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            producers[topic] = cleanup.enter_context(process)
        lines = "".join(f"{key}|{json.dumps(value)}\n" for key, value in records)
        pipe = producers[topic].stdin
        assert pipe
        pipe.write(lines.encode())
        pipe.flush()

    producers: dict[str, subprocess.Popen[bytes]] = {}
    with ExitStack() as cleanup:
        yield through_kcat if server.bootstrap else through_weir


# Faults


class Cluster:
    """Three brokers of a test's own, with every topic on all of them."""

    def __init__(self, folder: Path) -> None:
        self._options = ["--dir", str(folder)]
        started = subprocess.check_output([BROKER, "start", "--brokers", "3", *self._options])
        self.bootstrap = started.decode().split()[-1]
        self.kcat = Kcat(self.bootstrap)
        self.java = JavaClient(self.bootstrap)

    def await_health(self) -> None:
        wait_for(self.kcat.all_in_sync, "every replica to be in sync")

    def restart(self, broker: int, signal_name: str) -> None:
        """Returns once the cluster has noticed."""
        self.await_health()
        command = [str(BROKER), "restart", *self._options, "--", str(broker), signal_name]
        subprocess.run(command, check=True, timeout=TIMEOUT_S)
        wait_for(lambda: not self.kcat.all_in_sync(), "the broker to be missed")

    def close(self) -> None:
        try:
            self.java.close()
        finally:
            subprocess.run([BROKER, "stop", *self._options], check=True)


@dataclass
class Saboteur:
    server: Server
    chance: random.Random
    cluster: Cluster | None = None
    timed_out_transactions: int = 0

    def kill(self) -> None:
        self.server.kill()
        self.server.launch()

    def stop(self) -> None:
        self.server.stop()
        self.server.launch()

    def lose_state(self) -> None:
        self.server.kill()
        shutil.rmtree(self.server.data_directory / "state")
        self.server.launch()

    def kill_broker(self) -> None:
        assert self.cluster
        self.cluster.restart(self.chance.randint(1, 3), "KILL")

    def stop_broker(self) -> None:
        assert self.cluster
        self.cluster.restart(self.chance.randint(1, 3), "TERM")

    def freeze(self) -> None:
        """Until the brokers have aborted a transaction that it had open, and all its others."""
        self.await_progress()
        wait_for(self._freeze_if_in_transaction, "a transaction to be open")

    def freeze_out_of_group(self) -> None:
        assert self.cluster
        java = self.cluster.java
        self.await_progress()
        group = self.server.application_id(self.chance.choice(sorted(self.server.queries())))
        with frozen(self.server):
            wait_for(lambda: not java.attempt("group_members", group=group), "an empty group")

    def _open_transactions(self) -> Any:
        assert self.cluster
        prefix = self.server.application_id("")
        return self.cluster.java.attempt("open_transactions", prefix=prefix)

    def _freeze_if_in_transaction(self) -> bool:
        with frozen(self.server):
            caught = self._open_transactions()
            if not caught or "error" in caught:
                return False
            wait_for(lambda: not self._open_transactions(), "transactions to time out")
        self.timed_out_transactions += len(caught)
        return True

    def _witness(self) -> Server:
        return self.server

    def _counted(self) -> int:
        """The events that a pull query shows, or 0 while it is refused."""
        reply = self._witness().post_sql("SELECT n FROM sums;", "/query")
        rows = reply.json() if reply.status == 200 else []
        return sum(element["row"]["columns"][0] for element in rows if "row" in element)

    def await_progress(self) -> None:
        before = wait_for(self._counted, "a pull query to be answered")
        wait_for(lambda: self._counted() > before, "new records to be committed")

    def run(self, faults: list[str]) -> None:
        """Some faults strike a server that is working, and some one that is still recovering."""
        for number, fault in enumerate(faults, 1):
            if self.chance.random() < 0.6:
                self.await_progress()
            time.sleep(self.chance.random())  # Picks the moment; nothing is waited for.
            print(f"{time.strftime('%X')} fault {number} of {len(faults)}: {fault}", flush=True)
            getattr(self, fault)()
        self.await_progress()


class FleetSaboteur(Saboteur):
    """Strikes one of up to three servers, a different one each time."""

    def __init__(self, fleet: Fleet, chance: random.Random) -> None:
        super().__init__(fleet.servers[0], chance)
        self.fleet = fleet

    def _witness(self) -> Server:
        others = [server for server in self.fleet.running() if server is not self.server]
        return self.chance.choice(others or [self.server])

    def _choose(self) -> Server:
        """Of three that run, so that two are left."""
        while len(self.fleet.running()) < 3:
            self.add_server()
        self.server = self.chance.choice(self.fleet.running())
        return self.server

    def _await_owners(self, servers: list[Server]) -> None:
        witness = self._witness()

        def is_so() -> bool:
            rows = witness.execute("SHOW LAG;")["partitions"]
            places = {(row["queryId"], row["ownerHost"]) for row in rows}
            return places == {(query, host(server)) for query, _ in places for server in servers}

        wait_for(is_so, f"{len(servers)} servers to share every query")

    def _await_takeover(self) -> None:
        self._await_owners([server for server in self.fleet.running() if server is not self.server])

    def add_server(self) -> None:
        """In place of one that has gone, and with none of its state."""
        if len(self.fleet.running()) == 3:
            self._choose().stop()
        self.fleet.add().start()

    def stop_one(self) -> None:
        self._choose().stop()
        self._await_takeover()
        self.server.start()

    def kill_one(self) -> None:
        self._choose().kill()
        self._await_takeover()
        self.server.start()

    def restart_one(self) -> None:
        self._choose().kill()
        self.server.start()

    def freeze_one(self) -> None:
        """It wakes as a zombie, with records in hand that the others have since processed."""
        self._choose()
        self._await_owners(self.fleet.running())
        with frozen(self.server):
            self._await_takeover()
            self.await_progress()


# The model


@dataclass
class Results:
    """Each is a Counter, so that what is missing and what is extra can be told apart."""

    copies: Counter[int]
    pairs: Counter[int]
    sums: Counter[str]
    counts: Counter[str]
    windows: Counter[tuple[str, int]]
    finals: Counter[tuple[str, int]]


def read(server: Server, source: str) -> list[tuple[int, Row]]:
    """Committed values with their partitions; on Kafka as a client other than weir sees them."""
    topic = server.topic(source)
    if not server.bootstrap:
        return [(record["partition"], record["value"]) for record in server.read(topic)]
    records = Kcat(server.bootstrap).consume(topic)
    return [(record.partition, json.loads(record.value or b"")) for record in records]


def expected_results(server: Server) -> Results:
    events = read(server, "events")
    replies = Counter(reply["ID"] for _, reply in read(server, "replies"))
    stream_times = {partition: event["AT"] for partition, event in events}
    results = Results(*(Counter() for _ in range(6)))
    for partition, event in events:
        start_ms = event["AT"] - event["AT"] % WINDOW_MS
        results.copies[event["ID"]] += 1
        results.pairs[event["ID"]] += replies[event["ID"]]
        results.sums[event["REGION"]] += event["AMOUNT"]
        results.counts[event["REGION"]] += 1
        results.windows[event["REGION"], start_ms] += 1
        if start_ms + WINDOW_MS <= stream_times[partition]:
            results.finals[event["OWNER"], start_ms] += 1
    return results


def committed_results(server: Server) -> Results:
    def values(source: str) -> list[Row]:
        return [value for _, value in read(server, source)]

    sums = values("sums")
    finals: Counter[tuple[str, int]] = Counter()
    for row in values("finals"):  # A window that came twice counts twice.
        finals[row["NAME"], row["START_MS"]] += row["N"]
    return Results(
        copies=Counter(row["ID"] for row in values("copies")),
        pairs=Counter(row["ID"] for row in values("pairs")),
        sums=Counter({row["NAME"]: row["TOTAL"] for row in sums}),
        counts=Counter({row["NAME"]: row["N"] for row in sums}),
        windows=Counter({(row["NAME"], row["START_MS"]): row["N"] for row in values("windows")}),
        finals=finals,
    )
