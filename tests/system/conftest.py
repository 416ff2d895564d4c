"""Fixtures. One broker serves the whole run; every test gets servers of its own."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from fleet import Fleet
from peers import JavaClient, Kcat, StreamsReference
from registry import Registry
from weir import Server

ServerFactory = Callable[[str | None], Server]


@pytest.fixture(scope="session")
def bootstrap() -> str:
    if not (address := os.environ.get("WEIR_TEST_KAFKA")):
        pytest.fail("WEIR_TEST_KAFKA names no broker: use `make test-system`", pytrace=False)
    return address


@pytest.fixture(scope="session")
def kcat(bootstrap: str) -> Kcat:
    return Kcat(bootstrap)


@pytest.fixture(scope="session")
def java(bootstrap: str) -> Iterator[JavaClient]:
    client = JavaClient(bootstrap)
    yield client
    client.close()


@pytest.fixture(scope="session")
def streams(tmp_path_factory: pytest.TempPathFactory) -> Iterator[StreamsReference]:
    with closing(StreamsReference(tmp_path_factory.mktemp("streams"))) as reference:
        yield reference


@pytest.fixture
def registry() -> Iterator[Registry]:
    with closing(Registry()) as registry:
        registry.start()
        yield registry


@pytest.fixture
def new_server(tmp_path: Path) -> Iterator[ServerFactory]:
    """Makes servers that are not yet started. Each must stop cleanly when the test ends."""
    with ExitStack() as cleanup:

        def make(bootstrap: str | None) -> Server:
            server = Server(tmp_path, bootstrap)
            cleanup.callback(lambda: print(server.log()))  # pytest shows it only on failure.
            cleanup.callback(server.stop)
            return server

        yield make


@pytest.fixture(params=["embedded", "kafka"])
def unstarted_server(request: pytest.FixtureRequest, new_server: ServerFactory) -> Server:
    return new_server(request.getfixturevalue("bootstrap") if request.param == "kafka" else None)


@pytest.fixture
def server(unstarted_server: Server) -> Server:
    """Runs the test once on the embedded log and once on Kafka."""
    unstarted_server.start()
    return unstarted_server


@pytest.fixture
def embedded_server(new_server: ServerFactory) -> Server:
    server = new_server(None)
    server.start()
    return server


@pytest.fixture
def kafka_server(new_server: ServerFactory, bootstrap: str) -> Server:
    server = new_server(bootstrap)
    server.start()
    return server


@pytest.fixture
def fleet(new_server: ServerFactory, bootstrap: str) -> Fleet:
    """It has one server so far, which is not yet started."""
    return Fleet(new_server(bootstrap), new_server)
