"""Results survive a restart, a crash, a full disk, and local files that are lost or damaged."""

import http.client
import itertools
import json
import random
import re
import resource
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from weir import run, wait_for

VOCABULARY = [f"Word{n}" for n in range(200)] + ["weir", "WEIR", "Río", "堰"]
WORD_COUNT = """
    CREATE STREAM words AS SELECT EXPLODE(SPLIT(LCASE(line), ' ')) AS word FROM lines;
    CREATE TABLE counts WITH (VALUE_FORMAT='JSON') AS
      SELECT word, COUNT(*) AS total FROM words GROUP BY word;
"""


class Author:
    """Makes up lines, and keeps the word counts that they should lead to."""

    def __init__(self):
        self.random = random.Random(1)
        self.counts = Counter()

    def lines(self, count):
        sizes = [self.random.randint(1, 8) for _ in range(count)]
        lines = [" ".join(self.random.choices(VOCABULARY, k=size)) for size in sizes]
        self.counts.update(word for line in lines for word in line.lower().split(" "))
        return lines


def test_word_count_on_kafka_survives_a_restart_and_the_loss_of_local_data(
    kafka_server, kcat, java
):
    server, author = kafka_server, Author()
    topic = server.topic("lines")

    def fill():
        for partition in range(6):
            kcat.produce(topic, author.lines(300), "-p", str(partition))

    def check():
        server.flush()
        assert server.pull_pairs("SELECT word, total FROM counts;") == author.counts
        by_key = server.pull("SELECT total FROM counts WHERE word = 'río';")
        assert by_key == [[author.counts["río"]]]
        sink = kcat.consume(server.topic("counts"))
        assert {r.key.decode(): json.loads(r.value)["TOTAL"] for r in sink} == author.counts

    java.call("create_topic", topic=topic, partitions=6)
    fill()
    server.execute(
        f"CREATE STREAM lines (line STRING) WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='KAFKA');"
    )
    server.execute(WORD_COUNT)
    check()
    query_ids = set(server.queries())

    server.stop()
    fill()
    server.start()
    check()

    server.stop()
    shutil.rmtree(server.data_directory)
    server.start()
    assert set(server.queries()) == query_ids
    check()
    fill()
    check()


def test_word_count_on_the_embedded_log_survives_a_restart(embedded_server):
    server, author = embedded_server, Author()
    topic = server.declare("STREAM lines (line STRING)")
    server.execute(WORD_COUNT)

    for _ in range(3):
        server.append(topic, ({"value": {"line": line}} for line in author.lines(1000)))
        server.flush()
        server.stop()
        server.start()
        server.flush()
        assert server.pull_pairs("SELECT word, total FROM counts;") == author.counts
        sink = server.read(server.topic("counts"))
        assert {r["key"]: r["value"]["TOTAL"] for r in sink} == author.counts


def test_state_lives_in_a_compacted_changelog_named_after_its_query(kafka_server, kcat, java):
    server = kafka_server
    topic = server.declare("STREAM visits (page STRING)")
    query_id = server.start_query(
        "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"
    )
    server.append(topic, [{"value": {"page": "home"}}])
    server.flush()

    prefix = server.application_id(query_id) + "-"
    internal = {name: count for name, count in kcat.topics().items() if name.startswith(prefix)}
    [changelog] = [name for name in internal if name.endswith("-changelog")]
    [repartition] = [name for name in internal if name.endswith("-repartition")]
    assert internal[changelog] == 6
    assert kcat.consume(changelog)
    assert java.call("topic_settings", topic=changelog)["cleanup.policy"] == "compact"
    assert java.call("topic_settings", topic=repartition)["retention.ms"] == "-1"


def feed_until_killed(server, topic, ids, acknowledged):
    while True:
        batch = list(itertools.islice(ids, 500))
        try:
            server.append(topic, ({"value": {"ID": n, "BUCKET": n % 50}} for n in batch))
        except (OSError, http.client.HTTPException):
            return
        acknowledged.extend(batch)


def kill_mid_stream(server, topic, ids, acknowledged):
    """Kills the server once it has counted some new records, while more are arriving."""
    goal = len(acknowledged) + 5000
    with ThreadPoolExecutor(1) as pool:
        feeder = pool.submit(feed_until_killed, server, topic, ids, acknowledged)

        def has_progressed():
            assert not feeder.done(), feeder.exception()
            return sum(n for [n] in server.pull("SELECT n FROM totals;")) >= goal

        try:
            wait_for(has_progressed, "the query to commit new records")
        finally:
            server.kill()
        feeder.result()


def test_a_kill_mid_stream_loses_nothing(unstarted_server):
    server = unstarted_server
    server.start()
    topic = server.declare("STREAM events (id BIGINT, bucket INT)")
    server.execute("""
        CREATE STREAM copies AS SELECT id FROM events;
        CREATE TABLE totals AS SELECT bucket, COUNT(*) AS n FROM events GROUP BY bucket;
    """)
    server.flush()

    ids, acknowledged = itertools.count(), []
    for _ in range(2):
        kill_mid_stream(server, topic, ids, acknowledged)
        server.start()
        server.flush()

    written = Counter(record["value"]["ID"] for record in server.read(topic))
    copied = Counter(record["value"]["ID"] for record in server.read(server.topic("copies")))
    expected_totals = Counter(n % 50 for n in written.elements())
    totals = Counter(server.pull_pairs("SELECT bucket, n FROM totals;"))
    assert not Counter(acknowledged) - written
    assert not written - copied
    assert not expected_totals - totals
    assert not copied.keys() - written.keys()
    if not server.bootstrap:  # The embedded log also counts nothing twice.
        assert not copied - written
        assert not totals - expected_totals


def start_hits(server):
    server.declare("STREAM visits (page STRING)", partitions=3)
    return server.start_query(
        "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"
    )


def visit(server, pages):
    server.append(server.topic("visits"), ({"value": {"page": page}} for page in pages))


def restored_offsets(server):
    """How much of the changelog the latest start replayed."""
    return int(re.findall(r"after restoring (\d+) changelog offsets", server.log())[-1])


def test_a_restart_replays_only_the_tail_of_the_changelog(server):
    start_hits(server)
    pages = [f"page{n}" for n in range(3000)]
    visit(server, pages)
    server.flush()
    server.stop()
    server.start()
    server.flush()
    assert restored_offsets(server) == 0

    visit(server, pages[:60])
    server.flush()
    server.kill()
    server.start()
    assert server.pull_pairs("SELECT page, n FROM hits;") == Counter(pages + pages[:60])
    assert restored_offsets(server) <= 60


def test_missing_truncated_and_corrupt_stores_are_rebuilt(server):
    start_hits(server)
    pages = [f"page{n:05}" for n in range(3000)]
    visit(server, pages)
    server.flush()
    server.stop()

    missing, truncated, corrupt = server.data_directory.glob("state/*/*/data.mdb")
    missing.unlink()
    truncated.write_bytes(truncated.read_bytes()[:-5000])
    corrupt.write_bytes(corrupt.read_bytes().replace(b"page01", b"pagE01"))
    server.start()
    visit(server, pages)
    server.flush()
    assert server.pull_pairs("SELECT page, n FROM hits;") == dict.fromkeys(pages, 2)
    assert restored_offsets(server) == len(pages)
    for path in (truncated, corrupt):
        assert re.search(f"{path.parent}: .*rebuilding", server.log())


def test_a_restore_shows_its_progress(kafka_server, java):
    server = kafka_server
    query_id = start_hits(server)
    pages = [f"{n:05}" + "x" * 200 for n in range(20_000)]
    visit(server, pages)
    server.flush()
    server.stop()
    shutil.rmtree(server.data_directory / "state")
    server.settings["weir.memory.limit"] = "16m"  # Small fetches, which the quota then spaces out.
    quota = {"client_id": f"weir-{server.service_id}", "quota": "consumer_byte_rate"}
    java.call("throttle", **quota, bytes_per_second=100_000)
    server.start()

    def progress():
        restoring = server.queries()[query_id].get("restoring")
        return restoring if restoring and restoring["replayed"] else None

    assert wait_for(progress, "the restore to be under way")["total"] == len(pages)
    assert "RUNNING (restoring, " in run("shell", server.url, "-e", "SHOW QUERIES;").stdout
    java.call("throttle", **quota, bytes_per_second=None)
    server.flush()
    assert "restoring" not in server.queries()[query_id]
    assert f"query {query_id} is restoring its state: " in server.log()


def limit_file_size(server, size):
    """As a full disk does, this makes writes fail. Unlike one, it needs no privilege."""
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_disk_with_no_room_for_state_fails_the_query_until_it_has_some(kafka_server):
    server = kafka_server
    server.stop()
    server.settings |= {"processing.guarantee": "exactly_once", "weir.memory.limit": "16m"}
    server.start()
    query_id = start_hits(server)
    limit_file_size(server, 500_000)
    pages = [f"{n:05}" + "x" * 400 for n in range(20_000)]
    visit(server, pages)
    failure = server.await_failure(query_id)
    assert f"cannot write to {server.data_directory}" in failure
    assert "the disk has room" in failure

    visit(server, pages)
    limit_file_size(server, resource.RLIM_INFINITY)
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to start again")
    assert server.pull_pairs("SELECT page, n FROM hits;") == dict.fromkeys(pages, 2)


def test_a_full_embedded_log_refuses_records_and_keeps_all_that_it_took(embedded_server):
    server = embedded_server
    start_hits(server)
    limit_file_size(server, 2_000_000)
    taken = []
    for batch in itertools.count():
        pages = [f"{batch}-{n}" + "x" * 400 for n in range(200)]
        lines = "".join(json.dumps({"value": {"page": page}}) + "\n" for page in pages)
        reply = server.request("POST", f"/topics/{server.topic('visits')}/records", lines)
        if reply.status != 200:
            break
        taken += pages
    assert reply.status == 503
    assert "the disk has room" in reply.text

    limit_file_size(server, resource.RLIM_INFINITY)
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to start again")
    assert server.pull_pairs("SELECT page, n FROM hits;") == dict.fromkeys(taken, 1)


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_a_killed_server_waits_for_no_timeout_and_a_stopped_one_leaves_its_group(
    new_server, bootstrap, java, guarantee
):
    server = new_server(bootstrap)
    server.settings |= {  # A test that waited for any of these would fail.
        "consumer.session.timeout.ms": "280000",
        "producer.transaction.timeout.ms": "280000",
        "commit.interval.ms": "200000",
    }
    server.start()
    server.declare("STREAM visits (page STRING)")
    query_id = server.start_query(
        f"SET 'processing.guarantee'='{guarantee}'; CREATE STREAM copies AS SELECT * FROM visits;"
    )
    group = server.application_id(query_id)
    server.flush()
    visit(server, ["home"])
    if guarantee == "exactly_once_v2":
        wait_for(lambda: java.call("open_transactions", prefix=group), "a transaction to begin")
    server.kill()

    server.start()
    server.flush()
    copies = len(server.read(server.topic("copies")))
    assert copies == 1 if guarantee == "exactly_once_v2" else copies in (1, 2)
    assert len(java.call("group_members", group=group)) == 1
    visit(server, ["about"])
    if guarantee == "exactly_once_v2":
        wait_for(lambda: java.call("open_transactions", prefix=group), "a transaction to begin")
    server.stop()
    assert not java.call("open_transactions", prefix=group)
    assert not java.call("group_members", group=group)


def test_empty_keys_and_keys_of_many_kilobytes_survive_a_rebuild(server):
    start_hits(server)
    pages = ["", "x" * 511, "x" * 512, "x" * 50_000, "x" * 50_000 + "y", "y" * 300_000]
    for count in (1, 2, 3):
        visit(server, pages)
        server.flush()
        server.stop()
        if count == 2:
            shutil.rmtree(server.data_directory / "state")
        server.start()
        assert server.pull_pairs("SELECT page, n FROM hits;") == dict.fromkeys(pages, count)
    for page in pages:
        assert server.pull(f"SELECT n FROM hits WHERE page = '{page}';") == [[3]]


def test_a_changelog_cut_short_in_mid_commit_loses_no_session(new_server, bootstrap, java, kcat):
    """A session that grows is deleted and written anew. At least once, those are not atomic."""
    server = new_server(bootstrap)
    server.settings["commit.interval.ms"] = "200000"
    server.start()
    topic = server.declare("STREAM visits (page STRING KEY, ms INT)", partitions=1)
    query_id = server.start_query("""
        CREATE TABLE stays AS SELECT page, MIN(ms) AS first, MAX(ms) AS last FROM visits
          WINDOW SESSION (1 SECOND, GRACE PERIOD 1 SECOND) GROUP BY page EMIT FINAL;
    """)
    pages = [f"{n:04}" + "x" * 2000 for n in range(1000)]

    def visit_at(ms, pages):
        server.append(topic, ({"key": p, "value": {"ms": ms}, "timestamp": ms} for p in pages))

    visit_at(1, pages)
    server.flush()
    changelog = server.changelog(query_id)
    committed = len(kcat.consume(changelog))
    visit_at(2, pages)
    visit_at(3, pages)
    quota = {"client_id": f"weir-{server.service_id}", "quota": "producer_byte_rate"}
    java.call("throttle", **quota, bytes_per_second=20_000)
    server.post_sql("FLUSH TIMEOUT 1 SECONDS;")
    wait_for(lambda: len(kcat.consume(changelog)) > committed, "the commit to be under way")
    server.kill()
    java.call("throttle", **quota, bytes_per_second=None)

    server.start()
    visit_at(10_000, ["closer"])
    server.flush()
    stays = [
        (r.key[:-16].decode(), json.loads(r.value)) for r in kcat.consume(server.topic("stays"))
    ]
    whole = {page for page, stay in stays if stay == {"FIRST": 1, "LAST": 3}}
    assert len(whole) == len(pages)


def test_a_table_is_never_recovered_ahead_of_the_aggregate_that_it_feeds(kafka_server, java):
    """The replay would take each row's new value for its old one, and change nothing."""
    server = kafka_server
    server.declare("TABLE stock (id INT PRIMARY KEY, amount INT)", partitions=1)
    query_id = server.start_query(
        "CREATE TABLE totals AS SELECT id, SUM(amount) AS total FROM stock GROUP BY id;"
    )
    server.execute("INSERT INTO stock VALUES (1, 10);")
    server.flush()
    prefix = server.application_id(query_id) + "-aggregate"
    [changelog] = [topic for topic in server.topics() if topic.startswith(prefix)]
    java.call("set_topic", topic=changelog, name="max.message.bytes", value="50")
    amounts = [10]

    def update_is_refused():  # The broker takes a moment to apply the setting.
        amounts.append(amounts[-1] + 1)
        server.execute(f"INSERT INTO stock VALUES (1, {amounts[-1]});")
        server.post_sql("FLUSH TIMEOUT 2 SECONDS;")
        return f"query {query_id} failed" in server.log()

    wait_for(update_is_refused, "the changelog to refuse an update")
    assert changelog in server.await_failure(query_id)

    java.call("set_topic", topic=changelog, name="max.message.bytes", value="1000000")
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to start again")
    assert server.pull_pairs("SELECT id, total FROM totals;") == {1: amounts[-1]}
