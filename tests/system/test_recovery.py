"""Results survive a restart, the loss of the data directory, and a crash."""

import http.client
import itertools
import json
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from weir import wait_for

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
    # Spares the test most of the wait for Kafka to give up on the killed group member.
    server.settings["consumer.session.timeout.ms"] = "3000"
    server.settings["consumer.heartbeat.interval.ms"] = "300"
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
