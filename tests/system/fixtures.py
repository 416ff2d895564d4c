"""The data directories in tests/fixtures. As a program, it makes one: see the README there."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from weir import ROOT, Server

FIXTURES = ROOT / "tests" / "fixtures"
LOCK_FILES = {"lock", "lock.mdb"}
HOUR_MS = 3_600_000


def adopt(server: Server) -> Server:
    """Gives the server the names that every fixture has."""
    server.service_id = "fixture_"
    server.settings = {"ksql.service.id": server.service_id}
    return server


def provide_example_plugin(server: Server) -> None:
    folder = server.data_directory.with_name("extensions")
    folder.mkdir()
    source = ROOT / "docs/examples/example_plugin.c"
    options = ["-shared", "-fPIC", f"-I{ROOT}/runtime/plugins"]
    subprocess.run(["cc", *options, source, "-o", folder / "example.so"], check=True)
    server.options = ["--extension-dir", str(folder)]


def provide_plugin(scenario: Path, server: Server) -> None:
    if scenario.name == "functions":
        provide_example_plugin(server)


def unpack(archive: Path, server: Server) -> None:
    provide_plugin(archive.parent, server)
    with tarfile.open(archive) as files:
        for member in files:
            content = files.extractfile(member)
            assert content
            path = server.data_directory / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.read())


def stored_files(server: Server) -> list[Path]:
    """Relative to the data directory."""
    return sorted(
        path.relative_to(server.data_directory)
        for path in server.data_directory.rglob("*")
        if path.is_file() and path.name not in LOCK_FILES
    )


def check_results(server: Server, scenario: Path) -> None:
    """Goes on from where the fixture stopped. Rows may come in any order."""
    after = (scenario / "after.sql").read_text()
    paused = {name for name, query in server.queries().items() if "PAUSED" in query["statusCount"]}
    assert paused == set(re.findall(r"^RESUME (\w+);", after, re.MULTILINE))
    server.execute(after)
    for sql, expected in json.loads((scenario / "expected.json").read_text()).items():
        rows = server.pull(sql)
        assert len(rows) == len(expected), (sql, rows)
        assert all(row in rows for row in expected), (sql, rows)


def leave_packs_unread(server: Server, sql: str) -> None:
    """With commits an hour apart, only the stop commits, and no later stage sees what it wrote."""
    server.settings["commit.interval.ms"] = str(HOUR_MS)
    server.start()
    server.flush()
    server.execute(sql)
    time.sleep(2)  # Nothing shows that a row has been processed until it is committed.
    server.stop()
    del server.settings["commit.interval.ms"]


def pack(server: Server) -> bytes:
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w:xz") as files:
            for name in stored_files(server):
                member = tarfile.TarInfo(str(name))
                member.size = (server.data_directory / name).stat().st_size
                with (server.data_directory / name).open("rb") as content:
                    files.addfile(member, content)
        archive.seek(0)
        return archive.read()


def make(archive: Path) -> None:
    """Writes the archive only if the weir that made it also gives the expected results."""
    if archive.exists():
        sys.exit(f"{archive} exists, and a fixture never changes: take the next number")
    scenario = archive.parent
    with tempfile.TemporaryDirectory() as folder:
        server = adopt(Server(Path(folder), None))
        provide_plugin(scenario, server)
        try:
            server.start()
            server.execute((scenario / "before.sql").read_text())
            server.stop()
            leave_packs_unread(server, (scenario / "unread.sql").read_text())
            packed = pack(server)
            server.start()
            check_results(server, scenario)
        finally:
            server.stop()
    archive.write_bytes(packed)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: fixtures.py tests/fixtures/SCENARIO/NUMBER.tar.xz")
    make(Path(sys.argv[1]))
