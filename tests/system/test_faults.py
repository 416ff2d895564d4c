"""Queries run while things break, and their committed output is compared with a model's.

`make soak` runs the tests of three brokers and of three servers with many more faults.
"""

import os
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import faults
from weir import wait_for

SEED = int(os.environ.get("WEIR_FAULT_SEED", "1"))
FAULT_COUNT = int(os.environ.get("WEIR_FAULTS", "8"))
SERVER_FAULTS = ["kill", "kill", "lose_state", "stop", "kill"]
# A short run takes the first few, so every kind that matters most comes early.
CLUSTER_FAULTS = [
    *["kill", "freeze", "kill_broker", "kill", "freeze_out_of_group", "lose_state", "kill", "stop"],
    *["kill", "freeze", "kill", "stop_broker", "kill", "freeze", "kill", "kill_broker"],
]
FLEET_FAULTS = ["add_server", "stop_one", "kill_one", "freeze_one", "restart_one"]


@pytest.fixture
def cluster(tmp_path):
    cluster = faults.Cluster(tmp_path / "kafka")
    yield cluster
    cluster.close()


def run_with_faults(server, kinds, count, cluster=None, fleet=None):
    """Returns a server that runs at the end."""
    print(f"seed {SEED}")
    chance = random.Random(SEED)
    plan = [kinds[i % len(kinds)] for i in range(count)]
    chance.shuffle(plan)
    fleet.start(3) if fleet else server.start()
    faults.create_workload(server)

    saboteur = (
        faults.FleetSaboteur(fleet, chance) if fleet else faults.Saboteur(server, chance, cluster)
    )
    done = threading.Event()
    with faults.writer_for(server) as write, ThreadPoolExecutor(1) as pool:
        feeder = pool.submit(faults.feed, server, write, SEED, done)
        try:
            saboteur.run(plan)
        finally:
            done.set()
        feeder.result()
    if cluster:
        cluster.await_health()
    server = fleet.running()[0] if fleet else server
    wait_for(lambda: server.post_sql("FLUSH TIMEOUT 80 SECONDS;").status == 200, "a FLUSH")
    print(f"{dict(Counter(plan))}; {saboteur.timed_out_transactions} transactions timed out")
    return server


def check(server, exactly_once):
    expected, committed = faults.expected_results(server), faults.committed_results(server)
    for name, wanted in vars(expected).items():
        got = getattr(committed, name)
        print(f"{name}: {len(got)} rows")
        assert wanted.total() > 0
        assert not wanted - got, f"{name} lacks something"
        assert not got.keys() - wanted.keys(), f"{name} has rows from nowhere"
        if exactly_once:
            assert not got - wanted, f"{name} counts something twice"
    assert server.pull_pairs("SELECT region, total FROM sums;") == committed.sums


def test_exactly_once_on_three_brokers(cluster, new_server):
    server = new_server(cluster.bootstrap)
    server.settings |= {
        "processing.guarantee": "exactly_once_v2",
        "producer.transaction.timeout.ms": "3000",
        "consumer.session.timeout.ms": "5000",
    }
    run_with_faults(server, CLUSTER_FAULTS, FAULT_COUNT, cluster)
    check(server, exactly_once=True)
    assert "goes back to its last commit" in server.log()


@pytest.mark.parametrize(("protocol", "standbys"), [("classic", 1), ("consumer", 0)])
def test_exactly_once_on_three_servers(fleet, protocol, standbys):
    fleet.speak(protocol)
    fleet.servers[0].settings |= {
        "processing.guarantee": "exactly_once_v2",
        "num.standby.replicas": str(standbys),
    }
    if protocol == "classic":  # The other's is set on the broker.
        fleet.servers[0].settings["consumer.session.timeout.ms"] = "5000"
    count = FAULT_COUNT * len(FLEET_FAULTS) // 8
    server = run_with_faults(fleet.servers[0], FLEET_FAULTS, count, fleet=fleet)
    check(server, exactly_once=True)


def test_at_least_once_loses_nothing(bootstrap, new_server):
    server = new_server(bootstrap)
    run_with_faults(server, SERVER_FAULTS, FAULT_COUNT)
    check(server, exactly_once=False)


def test_the_embedded_log_is_always_exactly_once(new_server):
    server = new_server(None)
    run_with_faults(server, SERVER_FAULTS, FAULT_COUNT)
    check(server, exactly_once=True)
