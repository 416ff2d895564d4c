"""Error policies, SHOW and REPLAY DEAD LETTERS, and the processing log, on running servers."""

import base64
import json
import random
import shutil
import threading
import time
from collections import Counter
from contextlib import suppress

import pytest

import weir
from weir import wait_for

EVERY_MODE = ["embedded", "at_least_once", "exactly_once_v2"]
PROCESSING_LOG = "ksql.logging.processing."


@pytest.fixture
def in_mode(request, new_server):
    """A server on the embedded log, or on Kafka with the guarantee that the test is given."""
    if request.param == "embedded":
        server = new_server(None)
    else:
        server = new_server(request.getfixturevalue("bootstrap"))
        server.settings["processing.guarantee"] = request.param
    server.start()
    return server


def modes(*names):
    return pytest.mark.parametrize("in_mode", names, indirect=True)


def letters(server, query_id, limit=""):
    return server.execute(f"SHOW DEAD LETTERS FOR {query_id} {limit};")["deadLetters"]


def replay(server, query_id, source=""):
    """How many letters it took, and how many of those failed again."""
    answer = server.execute(f"REPLAY DEAD LETTERS FOR {query_id} {source};")
    return answer["replayed"], answer["failedAgain"]


def column(server, source, name):
    return [record["value"][name] for record in server.read(server.topic(source))]


def small_topic(server, source):
    """The properties of a sink on a topic that takes records of up to 2000 bytes."""
    topic = server.topic(source)
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS=1, 'max.message.bytes'='2000');")
    return f"KAFKA_TOPIC='{topic}', PARTITIONS=1"


def await_flush(server):
    wait_for(lambda: server.post_sql("FLUSH;").status == 200, "the query to run again")


@modes(*EVERY_MODE)
def test_letters_from_both_sides_of_a_repartition_are_shown_and_replayed_once(in_mode):
    server = in_mode
    topic = server.declare("STREAM sales (k STRING KEY, shop STRING, n INT)")
    sql = """CREATE OR REPLACE TABLE totals WITH (ON_ERROR='dead_letter')
             AS SELECT shop, SUM(n) AS total, 600 / SUM(n) AS share FROM sales
             WHERE {} GROUP BY shop;"""
    query_id = server.start_query(sql.format("100 / (n - 7) < 1000"))
    values = [{"shop": "x", "n": 3}, "{oops", {"shop": "x", "n": -3}, {"shop": "y", "n": 7}]
    values.append({"shop": "x", "n": 2})
    trace = [{"key": "trace", "value": base64.b64encode(b"abc").decode()}]
    server.append(topic, ({"key": "k", "value": v, "headers": trace} for v in values))
    server.flush()
    assert server.pull_pairs("SELECT shop, total FROM totals;") == {"x": 5}

    undecoded, filtered, row = sorted(
        letters(server, query_id), key=lambda letter: (letter["topic"] != topic, letter["offset"])
    )
    assert (undecoded["exception"], undecoded["offset"]) == ("DeserializationError", 1)
    assert (undecoded["key"], undecoded["value"], undecoded["headers"]) == ("k", "{oops", trace)
    assert (filtered["offset"], filtered["message"]) == (3, "division by zero")
    assert "100 / (N - 7)" in filtered["stacktrace"].replace("SALES.", "")
    assert row["topic"].endswith("-repartition")
    assert (json.loads(row["key"]), json.loads(row["value"])) == ({"SHOP": "x"}, {"N": -3})
    assert len(letters(server, query_id, "LIMIT 2")) == 2

    server.execute(sql.format("n < 1000"))
    assert replay(server, query_id) == (3, 1)
    server.flush()
    assert server.pull_pairs("SELECT shop, total FROM totals;") == {"x": 2, "y": 7}

    server.stop()
    if server.bootstrap:
        shutil.rmtree(server.data_directory)
    server.start()
    [returned] = letters(server, query_id)
    assert (returned["value"], returned["offset"], returned["attempts"]) == ("{oops", 1, 2)
    assert replay(server, query_id) == (1, 1)
    server.flush()
    assert server.pull_pairs("SELECT shop, total FROM totals;") == {"x": 2, "y": 7}


@pytest.mark.parametrize("retries", [0, 2])
def test_a_record_with_more_headers_than_can_be_read_becomes_a_letter(kafka_server, retries):
    server = kafka_server
    topic = server.declare("STREAM notes (n INT)", partitions=1)
    headers = [[], [{"key": "h", "value": None}] * 100_001, []]
    server.append(topic, ({"value": {"n": n}, "headers": h} for n, h in enumerate(headers)))
    query_id = server.start_query(
        f"CREATE STREAM copies WITH (RETRY_ATTEMPTS={retries}) AS SELECT * FROM notes;"
    )
    await_flush(server)
    assert set(column(server, "copies", "N")) == {0, 2}
    [letter] = letters(server, query_id)
    assert (letter["offset"], letter["exception"]) == (1, "DeserializationError")
    assert "headers cannot be read" in letter["message"]


def test_a_corrected_letter_goes_to_the_task_of_its_new_key(kafka_server, kcat):
    server = kafka_server
    topic = server.declare("STREAM votes (k STRING KEY, n INT)")
    query_id = server.start_query("CREATE TABLE t AS SELECT k, SUM(n) AS n FROM votes GROUP BY k;")
    keys = ["a", "b", "c", "d"]
    server.append(topic, [{"key": k, "value": {"n": 1}} for k in keys])
    server.append(topic, [{"key": "?", "value": "ten"}])
    server.flush()

    [headers] = kcat.headers(server.application_id(query_id) + "-dlt")
    options = [part for name, value in headers.items() for part in ("-H", f"{name}={value}")]
    mended = server.topic("mended")
    server.execute(f"CREATE TOPIC '{mended}' WITH (PARTITIONS=3);")
    kcat.produce(mended, [f'{k}|{{"n": 10}}' for k in keys], "-K", "|", *options)
    kcat.produce(mended, ['a|{"n": 5}'], "-K", "|", "-H", "__streams.errors.topic=elsewhere")

    answer = server.execute(f"REPLAY DEAD LETTERS FOR {query_id} FROM '{mended}';")
    assert answer["replayed"] == 4
    assert "topic elsewhere, which the query does not read" in answer["warnings"][0]["message"]
    assert replay(server, query_id, f"FROM '{mended}'") == (0, 0)
    assert server.pull_pairs("SELECT k, n FROM t;") == dict.fromkeys(keys, 11)


@modes("embedded", "exactly_once_v2")
def test_a_crash_neither_repeats_a_letter_nor_replays_one_twice(in_mode):
    server = in_mode
    count = 40_000
    topic = server.declare("STREAM s (k STRING KEY, n INT)", partitions=3)
    server.append(topic, ({"key": f"k{n}", "value": {"n": n}} for n in range(count)))
    sql = "CREATE OR REPLACE STREAM o WITH (ON_ERROR='dead_letter') AS SELECT k, {} AS n FROM s;"
    query_id = server.start_query(sql.format("n / (n % 2)"))
    wait_for(lambda: letters(server, query_id, "LIMIT 1"), "a letter")
    server.kill()
    server.start()
    server.flush()
    assert len(server.read(server.application_id(query_id) + "-dlt")) == count // 2

    def replay_until_killed():
        with suppress(OSError):
            server.post_sql(f"REPLAY DEAD LETTERS FOR {query_id};")

    server.execute(sql.format("n"))
    [first] = letters(server, query_id, "LIMIT 1")
    replaying = threading.Thread(target=replay_until_killed)
    replaying.start()
    wait_for(lambda: letters(server, query_id, "LIMIT 1") != [first], "the replay to begin")
    server.kill()
    replaying.join()
    server.start()
    replay(server, query_id)
    assert sorted(column(server, "o", "N")) == list(range(count))
    assert letters(server, query_id) == []


@modes(*EVERY_MODE)
def test_a_result_that_is_too_large_stops_its_query_and_loses_nothing_once_mended(in_mode, request):
    server = in_mode
    topic = server.declare("STREAM s (k STRING KEY, n INT)", partitions=1)
    sizes = [900] * 20 + [5000] + [10] * 5
    server.append(topic, ({"key": f"k{i}", "value": {"n": n}} for i, n in enumerate(sizes)))
    queries = {
        "rows": "STREAM rows WITH ({}) AS SELECT k, n, RPAD('', {}, '.') AS t FROM s",
        "sums": "TABLE sums WITH ({}) AS SELECT k, SUM(n) AS n, RPAD('', SUM({}), '.') AS t"
        " FROM s GROUP BY k",
    }
    sinks = {name: small_topic(server, name) for name in queries}
    ids = {
        name: server.start_query(f"CREATE {sql.format(sinks[name], 'n')};")
        for name, sql in queries.items()
    }
    for name, query_id in ids.items():
        failure = server.await_failure(query_id)
        assert f"topic {topic}, partition 0, offset 20" in failure
        assert f"too large for topic {server.topic(name)}" in failure
        assert "max.message.bytes is 2000" in failure
    wait_for(lambda: "is 2000. Raise the topic's" in server.log(), "the failure's line in the log")

    if server.bootstrap:
        java = request.getfixturevalue("java")
        for name in queries:
            java.call("set_topic", topic=server.topic(name), name="max.message.bytes", value=9000)
    else:
        shorter = queries["sums"].replace("SUM({})", "LEAST(SUM({}), 1000)")
        server.execute(f"""
            CREATE OR REPLACE {queries["rows"].format(sinks["rows"], "LEAST(n, 1000)")};
            CREATE OR REPLACE {shorter.format(sinks["sums"], "n")};
        """)
    await_flush(server)
    for name in queries:
        written = [(r["key"], r["value"]["N"]) for r in server.read(server.topic(name))]
        if server.settings.get("processing.guarantee") == "at_least_once":
            written = set(written)
        assert sorted(written) == sorted((f"k{i}", n) for i, n in enumerate(sizes))


@modes("exactly_once_v2")
def test_a_result_that_was_too_large_is_replayed_once_its_topic_takes_it(in_mode, java):
    server = in_mode
    topic = server.declare("STREAM s (n INT)", partitions=1)
    query_id = server.start_query(f"""
        CREATE STREAM o WITH ({small_topic(server, "o")}, ON_PRODUCTION_ERROR='dead_letter')
        AS SELECT n, RPAD('', n, '.') AS t FROM s;""")
    server.append(topic, ({"value": {"n": n}} for n in (1, 5000, 2)))
    server.flush()
    [letter] = letters(server, query_id)
    assert (letter["exception"], letter["value"]) == ("ProductionError", {"n": 5000})

    java.call("set_topic", topic=server.topic("o"), name="max.message.bytes", value=9000)
    wait_for(lambda: replay(server, query_id) == (1, 0), "the broker to have the new limit")
    assert column(server, "o", "N") == [1, 2, 5000]


def test_state_that_outgrows_its_changelog_is_traced_to_its_record(kafka_server):
    server = kafka_server
    topic = server.declare("STREAM s (k STRING KEY, t STRING)", partitions=1)
    texts = ["x" * 600_000, "y" * 600_000, "z"]
    server.append(topic, ({"key": "k", "value": {"t": text}} for text in texts))
    sql = """CREATE OR REPLACE TABLE t WITH (ON_PRODUCTION_ERROR='{}')
             AS SELECT k, ARRAY_LENGTH(COLLECT_LIST(t)) AS n FROM s GROUP BY k;"""
    query_id = server.start_query(sql.format("fail"))
    failure = server.await_failure(query_id)
    assert "offset 1" in failure
    assert server.changelog(query_id) in failure

    server.execute(sql.format("dead_letter"))
    await_flush(server)
    assert server.pull("SELECT n FROM t;") == [[2]]
    assert [letter["offset"] for letter in letters(server, query_id)] == [1]


def test_rows_are_packed_to_fit_a_repartition_topic_and_one_that_cannot_is_diverted(kafka_server):
    server = kafka_server
    topic = server.declare("STREAM s (n INT)", partitions=1)
    server.append(topic, ({"value": {"n": n}} for n in (60_000, 1_000_000, 5, 2_000_000, 7)))
    query_id = server.start_query("""
        CREATE TABLE t WITH (ON_PRODUCTION_ERROR='dead_letter')
        AS SELECT RPAD('', n, '.') AS text, SUM(n) AS n FROM s GROUP BY RPAD('', n, '.');""")
    server.flush()
    assert sorted(server.pull("SELECT n FROM t;")) == [[5], [7], [60_000], [1_000_000]]
    [letter] = letters(server, query_id)
    assert letter["offset"] == 3
    assert "-repartition: the topic's max.message.bytes" in letter["message"]


@modes("embedded", "exactly_once_v2")
def test_waiting_for_a_retry_holds_up_one_partition(in_mode):
    server = in_mode
    topic = server.declare("STREAM s (k STRING KEY, d INT)", partitions=2)
    sql = """CREATE OR REPLACE STREAM o WITH (ON_ERROR='dead_letter', RETRY_ATTEMPTS=3,
             RETRY_BACKOFF_MS={}) AS SELECT k, d, 10 / d AS q FROM s;"""
    query_id = server.start_query(sql.format(3_600_000))
    held, free = {"key": "a"}, {"key": "d"}  # They hash to partitions 0 and 1.
    server.append(topic, ({**held, "value": {"d": d}} for d in (1, 0, 2)))
    wait_for(lambda: column(server, "o", "D"), "the record before the bad one")
    server.append(topic, [{**free, "value": {"d": 3}}])
    wait_for(lambda: 3 in column(server, "o", "D"), "the other partition")
    assert sorted(column(server, "o", "D")) == [1, 3]
    assert letters(server, query_id) == []

    server.execute(sql.format(1))
    server.flush()
    assert sorted(column(server, "o", "D")) == [1, 2, 3]
    assert [letter["attempts"] for letter in letters(server, query_id)] == [4]


def test_a_retry_that_succeeds_counts_its_record_once(embedded_server):
    server = embedded_server
    topic = server.declare("STREAM s (k STRING KEY, due BIGINT)")
    server.execute("""
        CREATE TABLE t WITH (ON_ERROR='fail', RETRY_ATTEMPTS=100000, RETRY_BACKOFF_MS=10)
        AS SELECT k, COUNT(*) / CASE WHEN UNIX_TIMESTAMP() > MAX(due) THEN 1 ELSE 0 END AS n
        FROM s GROUP BY k;""")
    due_ms = int(time.time() * 1000) + 300
    server.append(topic, [{"key": "k", "value": {"due": due_ms}}] * 2)
    server.flush()
    assert server.pull("SELECT n FROM t;") == [[2]]


STATEFUL_QUERIES = {
    "sum": "TABLE {o} AS SELECT k, SUM(n) AS s, 100 / (SUM(n) % 4) AS q FROM {l} GROUP BY k",
    "hopping": """TABLE {o} AS SELECT k, COLLECT_LIST(n) AS s, 100 / (SUM(n) % 4) AS q FROM {l}
        WINDOW HOPPING (SIZE 90 MILLISECONDS, ADVANCE BY 30 MILLISECONDS,
        GRACE PERIOD 10 MILLISECONDS) GROUP BY k""",
    "session": """TABLE {o} AS SELECT k, COUNT(*) AS s, 100 / (SUM(n) % 4) AS q FROM {l}
        WINDOW SESSION (20 MILLISECONDS, GRACE PERIOD 50 MILLISECONDS) GROUP BY k""",
    "final": """TABLE {o} AS SELECT k, SUM(100 / (n % 4)) AS s FROM {l}
        WINDOW TUMBLING (SIZE 50 MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k EMIT FINAL""",
    "outer_join": """STREAM {o} AS SELECT ROWKEY, l.n AS a, r.n AS b,
        100 / (COALESCE(l.n + r.n, 1) % 4) AS q FROM {l} l FULL JOIN {r} r
        WITHIN 30 MILLISECONDS GRACE PERIOD 0 SECONDS ON l.k = r.k""",
    "repartition": """STREAM {o} AS SELECT n, k, 100 / (EXPLODE(ARRAY[1, 2, n]) % 4) AS q
        FROM {l} PARTITION BY n""",
}


@pytest.mark.parametrize("cache_bytes", [0, 1_000_000], ids=["every_update", "thinned"])
@pytest.mark.parametrize("name", STATEFUL_QUERIES)
def test_the_result_is_as_if_the_diverted_records_had_never_come(
    embedded_server, name, cache_bytes
):
    server = embedded_server
    chance = random.Random(name)
    records = {"l": [], "r": []}
    for i in range(3000):
        # A join takes its inputs in order of time, which leaving records out must not change.
        time_ms = 3 * i + (0 if name == "outer_join" else chance.randrange(80))
        record = {"key": f"k{chance.randrange(8)}", "value": {"n": chance.randrange(100)}}
        records[chance.choice("lr")].append({**record, "timestamp": time_ms})

    def run(suffix, policy):
        names = {part: part + suffix for part in "lro"}
        for side, kept in records.items():
            server.append(
                server.declare(f"STREAM {names[side]} (k STRING KEY, n INT)", "JSON", 1), kept
            )
        query_id = server.start_query(f"""
            SET 'weir.on.error'='{policy}'; SET 'cache.max.bytes.buffering'='{cache_bytes}';
            CREATE {STATEFUL_QUERIES[name].format(**names)};""")
        server.flush()
        output = [
            (json.dumps([record["key"], record.get("window")]), record["value"])
            for record in server.read(server.topic(names["o"]))
        ]
        if cache_bytes and STATEFUL_QUERIES[name].startswith("TABLE"):
            output = {key: value for key, value in dict(output).items() if value}
        return query_id, output

    query_id, output = run("1", "dead_letter")
    diverted = {(letter["topic"], letter["offset"]) for letter in letters(server, query_id)}
    assert len(diverted) > 100
    assert output
    for side, all_records in records.items():
        topic = server.topic(side + "1")
        records[side] = [r for i, r in enumerate(all_records) if (topic, i) not in diverted]
    assert output == run("2", "fail")[1]


def test_a_table_that_can_undo_still_thins_its_updates(embedded_server):
    server = embedded_server
    server.append(
        server.declare("STREAM s (k STRING KEY, n INT)"), [{"key": "k", "value": {}}] * 5000
    )
    server.execute("""SET 'commit.interval.ms'='3600000';
        CREATE TABLE t WITH (ON_ERROR='skip') AS SELECT k, COUNT(*) AS n FROM s GROUP BY k;""")
    server.flush()
    counts = column(server, "t", "N")
    assert counts[-1] == 5000
    assert len(counts) < 100


def test_each_of_two_servers_replays_the_letters_of_its_own_partitions(new_server, bootstrap):
    first, second = new_server(bootstrap), new_server(bootstrap)
    second.settings = first.settings
    first.start()
    topic = first.declare("STREAM s (k STRING KEY, n INT)")
    first.append(topic, ({"key": f"k{n}", "value": {"n": n}} for n in range(60)))
    sql = "CREATE OR REPLACE STREAM o WITH (ON_ERROR='dead_letter') AS SELECT k, {} AS n FROM s;"
    query_id = first.start_query(sql.format("1 / (n - n)"))
    first.flush()
    first.execute(sql.format("n"))
    second.start()
    wait_for(lambda: "is running 3 tasks" in first.log(), "the partitions to be shared")

    answer = first.execute(f"REPLAY DEAD LETTERS FOR {query_id};")
    rest = 60 - answer["replayed"]
    assert 0 < rest < 60
    assert answer["warnings"][0]["message"].endswith(f"can replay: {rest}.")
    assert replay(second, query_id) == (rest, 0)
    second.stop()
    first.flush()
    assert replay(first, query_id) == (0, 0)
    assert sorted(column(first, "o", "N")) == list(range(60))


def test_a_push_query_skips_or_fails_as_its_settings_say(embedded_server):
    server = embedded_server
    topic = server.declare("STREAM s (d INT)", partitions=1)
    server.append(topic, ({"value": {"d": d}} for d in (1, 0, 2)))

    sql = "SELECT 10 / EXPLODE(ARRAY[10, d]) FROM s EMIT CHANGES LIMIT 4;"

    def answer(policy):
        settings = {**weir.FROM_START, "weir.on.processing.error": policy}
        body = {"ksql": sql, "streamsProperties": settings}
        elements = server.request("POST", "/query", json.dumps(body)).ok().json()
        return [e["row"]["columns"][0] for e in elements if "row" in e], str(elements[-1])

    assert answer("null")[0] == [1, 10, 1, None]
    assert answer("dead_letter")[0] == [1, 10, 1, 5]
    rows, ending = answer("fail")
    assert rows == [1, 10]
    assert "offset 1" in ending


def test_the_shell_lists_letters(embedded_server):
    server = embedded_server
    server.append(server.declare("STREAM s (n INT)"), [{"value": "{oops"}])
    query_id = server.start_query("CREATE STREAM o AS SELECT * FROM s;")
    shown = weir.run("shell", server.url, stdin=f"FLUSH; SHOW DEAD LETTERS FOR {query_id};").stdout
    assert "Attempts" in shown
    assert "{oops" in shown


def start_with_processing_log(server, includes_rows):
    server.settings[PROCESSING_LOG + "topic.auto.create"] = "true"
    server.settings[PROCESSING_LOG + "stream.auto.create"] = "true"
    server.settings[PROCESSING_LOG + "rows.include"] = includes_rows
    server.start()
    wait_for(lambda: server.execute("SHOW STREAMS;")["streams"], "the processing log's stream")


def test_the_processing_log_is_a_stream_in_ksqldbs_form(unstarted_server):
    server = unstarted_server
    start_with_processing_log(server, "true")
    topic = server.declare("STREAM s (d INT)", partitions=1)
    server.append(topic, [{"value": "{oops"}, {"value": {"d": 0}}, {"value": {"d": 5000}}])
    query_id = server.start_query(f"""CREATE STREAM o WITH ({small_topic(server, "o")})
        AS SELECT 10 / d AS q, RPAD('', d, '.') AS t FROM s;""")
    server.execute("""CREATE STREAM p WITH (VALUE_FORMAT='PROTOBUF', ON_PRODUCTION_ERROR='skip')
        AS SELECT ARRAY[NULLIF(d, 5000)] AS ds FROM s WHERE d > 0;""")

    def by_type():
        rows = server.pull("SELECT message->type, logger, message FROM ksql_processing_log;")
        assert all(row[1].startswith(f"processing.{query_id}.") for row in rows if row[0] == 4)
        return len({row[0] for row in rows}) == 5 and {row[0]: row[2] for row in rows}

    messages = wait_for(by_type, "a message of each type")
    undecoded = messages[0]["DESERIALIZATIONERROR"]
    assert (undecoded["TARGET"], undecoded["topic"]) == ("value", topic)
    assert base64.b64decode(undecoded["RECORDB64"]) == b'"{oops"'
    assert messages[1]["RECORDPROCESSINGERROR"]["CAUSE"] == ["division by zero"]
    assert json.loads(messages[1]["RECORDPROCESSINGERROR"]["RECORD"])[0] == 0
    assert "too large" in messages[2]["PRODUCTIONERROR"]["ERRORMESSAGE"]
    assert messages[3]["SERIALIZATIONERROR"]["topic"] == server.topic("p")
    assert "offset 2" in messages[4]["KAFKASTREAMSTHREADERROR"]["ERRORMESSAGE"]


def test_the_processing_log_is_rate_limited_and_holds_no_rows_unless_asked(new_server):
    server = new_server(None)
    start_with_processing_log(server, "false")
    count = 20_000
    server.append(server.declare("STREAM s (d INT)", partitions=1), [{"value": {"d": 0}}] * count)
    started_s = time.monotonic()
    server.execute("CREATE STREAM o AS SELECT 10 / d AS q FROM s;")
    server.flush()
    seconds = int(time.monotonic() - started_s) + 1
    server.stop()
    server.start()

    records = server.pull("SELECT message->recordProcessingError->record FROM ksql_processing_log;")
    assert 100 <= len(records) <= 100 * seconds
    assert Counter(row[0] for row in records) == {None: len(records)}
    assert column(server, "o", "Q") == [None] * count


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
@pytest.mark.parametrize("batch_size", [None, "500000"])
def test_small_records_are_not_batched_past_their_topics_limit(
    new_server, bootstrap, guarantee, batch_size
):
    server = new_server(bootstrap)
    server.settings["processing.guarantee"] = guarantee
    if batch_size:
        server.settings["producer.batch.size"] = batch_size
    server.start()
    count = 3000
    topic = server.declare("STREAM s (n INT)", partitions=1)
    server.append(topic, ({"value": {"n": n}} for n in range(count)))
    server.execute(f"CREATE STREAM o WITH ({small_topic(server, 'o')}) AS SELECT * FROM s;")
    server.flush()
    assert column(server, "o", "N") == list(range(count))


def test_small_records_are_appended_within_their_topics_limit(kafka_server):
    server = kafka_server
    server.execute(f"CREATE STREAM o (n INT) WITH ({small_topic(server, 'o')}, FORMAT='JSON');")
    server.append(server.topic("o"), ({"value": {"N": n}} for n in range(1000)))
    server.execute(f"INSERT INTO o VALUES {', '.join(f'({n})' for n in range(1000, 2000))};")
    assert column(server, "o", "N") == list(range(2000))
