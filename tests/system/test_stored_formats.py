"""What earlier releases stored still opens, and what later ones store is refused untouched."""

import re

import pytest

import fixtures
import weir
from weir import wait_for

ARCHIVES = sorted(fixtures.FIXTURES.glob("*/*.tar.xz"))
LATEST = max(fixtures.FIXTURES.glob("operators/*.tar.xz"), key=lambda p: int(p.name.split(".")[0]))
# Its stores have no digests.
REBUILT = fixtures.FIXTURES / "operators" / "1.tar.xz"


def name_of(archive):
    return str(archive.relative_to(fixtures.FIXTURES))


@pytest.fixture
def heir(new_server):
    return fixtures.adopt(new_server(None))


@pytest.mark.parametrize("archive", ARCHIVES, ids=name_of)
def test_a_fixture_opens_whole_and_its_queries_go_on(heir, archive):
    fixtures.unpack(archive, heir)
    files = fixtures.stored_files(heir)
    heir.start()
    fixtures.check_results(heir, archive.parent)
    heir.stop()

    log = heir.log()
    assert "WARN" not in log
    assert ("rebuilt from its changelog" in log) == (archive == REBUILT)
    restored = set(re.findall(r"after restoring (\d+) changelog offsets", log))
    assert (restored == {"0"}) == (archive != REBUILT)
    assert set(files) <= set(fixtures.stored_files(heir))


@pytest.mark.parametrize("archive", ARCHIVES, ids=name_of)
def test_a_fixture_s_commands_and_changelogs_are_enough(heir, archive):
    fixtures.unpack(archive, heir)
    notes = [path for path in fixtures.stored_files(heir) if "started" in path.parts]
    heir.lose_local_data()
    heir.start()
    fixtures.check_results(heir, archive.parent)
    assert "WARN" not in heir.log()
    assert set(notes) <= set(fixtures.stored_files(heir))


class Forgery:
    """Raises a version number wherever it stands in some files, until it is undone."""

    def __init__(self, server, pattern, before, newer):
        self.originals = {path: path.read_bytes() for path in server.data_directory.glob(pattern)}
        self.forged = {
            path: re.sub(b"(?s)(" + before + b").", lambda match: match[1] + newer, content)
            for path, content in self.originals.items()
        }
        assert self.forged != self.originals
        for path, content in self.forged.items():
            path.write_bytes(content)

    def undo(self):
        assert {path: path.read_bytes() for path in self.forged} == self.forged
        for path, content in self.originals.items():
            path.write_bytes(content)


@pytest.mark.parametrize(
    ("pattern", "before", "newer", "message"),
    [
        ("identity", b"^version=", b"9", "has format version '9'"),
        ("catalog.db", b"^.{63}", b"\x09", "catalog.db has format version 9"),
        ("catalog.db", b'"version":', b"9", "it has version 9"),
        ("catalog.db", b'"plan_version":', b"9", "it has plan_version 9"),
        ("log/data.mdb", b"\x07\x00version", b"\x12", "log has format version 9"),
    ],
    ids=["identity", "catalog", "command", "plan", "log"],
)
def test_a_server_does_not_start_on_a_newer_format(heir, pattern, before, newer, message):
    fixtures.unpack(LATEST, heir)
    forgery = Forgery(heir, pattern, before, newer)
    result = weir.run(
        *("server", "--listen", "127.0.0.1:0", "--data-dir", heir.data_directory),
        *("--set", f"ksql.service.id={heir.service_id}"),
    )
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert "weir" in result.stderr.splitlines()[-1], "a hint should say what to run"
    forgery.undo()


def await_failures(server, message, *names):
    for name in names:
        [query_id] = [query_id for query_id in server.queries() if f"_{name}_" in query_id]
        assert message in server.await_failure(query_id)


def test_a_newer_store_stops_only_its_query_and_is_left_alone(heir):
    fixtures.unpack(LATEST, heir)
    forgery = Forgery(heir, "state/*/aggregate-*/data.mdb", b"format\0{7}", b"\x09")
    heir.start()
    await_failures(heir, "has format version 9", "TOTALS", "TRAILS")
    assert wait_for(lambda: heir.post_sql("SELECT * FROM owned;", "/query").status == 200, "a join")
    heir.stop()
    forgery.undo()
    heir.start()
    fixtures.check_results(heir, LATEST.parent)


def test_newer_offsets_stop_their_queries(heir):
    fixtures.unpack(LATEST, heir)
    Forgery(heir, "log/data.mdb", b"weir (?=[12] [0-9]{10})", b"9")
    heir.start()
    await_failures(heir, "committed offsets have format version 9", "TOTALS", "LATER")


@pytest.mark.parametrize("kind", ["changelog", "repartition"])
def test_a_newer_record_in_an_internal_topic_is_not_skipped(kafka_server, kcat, kind):
    server = kafka_server
    server.declare("STREAM visits (page STRING)", partitions=1)
    query_id = server.start_query(
        "CREATE TABLE hits AS SELECT page, COUNT(*) FROM visits GROUP BY page;"
    )
    server.flush()
    prefix = server.application_id(query_id)
    [topic] = [name for name in server.topics() if name.startswith(prefix) and name.endswith(kind)]
    server.stop()
    kcat.produce(topic, ["\x09key:\x09value"], "-K", ":")
    server.start()
    assert "has format version 9" in server.await_failure(query_id)


def test_a_server_on_kafka_keeps_its_identity_and_its_name_in_the_group(
    new_server, bootstrap, java
):
    server = new_server(bootstrap)
    files = {
        "identity": f"version=1\nservice.id={server.service_id}\nlog=kafka\n",
        "instance": "0123456789abcdef\n",
    }
    server.data_directory.mkdir()
    for name, text in files.items():
        (server.data_directory / name).write_text(text)
    server.start()
    server.declare("STREAM visits (page STRING)", partitions=1)
    query_id = server.start_query("CREATE STREAM copies AS SELECT * FROM visits;")
    server.flush()
    [member] = java.call("group_members", group=server.application_id(query_id))
    assert "0123456789abcdef" in member
    assert {name: (server.data_directory / name).read_text() for name in files} == files
