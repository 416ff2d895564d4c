"""Topic lists and patterns, inferred JSON schemas and client settings."""

import base64
import json
import re
import subprocess
from collections import Counter

import pytest

from weir import TIMEOUT_S, wait_for


def create_topic(server, name, partitions):
    topic = server.service_id + name
    server.execute(f"CREATE TOPIC '{topic}' WITH (PARTITIONS={partitions});")
    return topic


def declare_pattern(server, definition, pattern):
    server.execute(
        f"CREATE {definition} WITH (KAFKA_TOPIC_PATTERN='{server.service_id}{pattern}',"
        " VALUE_FORMAT='JSON');"
    )


def numbers(count):
    return [{"key": f"k{i % 7}", "value": {"v": i}} for i in range(count)]


def test_topics_of_different_widths_aggregate_and_join_as_one(server):
    narrow, wide = create_topic(server, "e_narrow", 1), create_topic(server, "listed", 3)
    server.execute(
        f"CREATE STREAM s (k STRING KEY, v INT) WITH (KAFKA_TOPIC='{wide}',"
        f" KAFKA_TOPIC_PATTERN='{server.service_id}e_.*', VALUE_FORMAT='JSON');"
    )
    names = server.declare("TABLE names (k STRING PRIMARY KEY, name STRING)", partitions=2)
    server.append(
        names, [{"key": f"k{i}", "value": {"name": f"n{i}"}, "timestamp": 1} for i in range(7)]
    )
    server.execute(
        "CREATE TABLE sums AS SELECT k, SUM(v) AS v FROM s GROUP BY k;"
        "CREATE STREAM named AS SELECT s.k, name, s.ROWTOPIC AS topic"
        " FROM s JOIN names n ON s.k = n.k;"
    )
    server.append(narrow, numbers(20))
    server.append(wide, numbers(30))
    server.flush()
    server.stop()
    server.start()
    late = create_topic(server, "e_late", 5)
    server.append(late, numbers(40))
    server.flush()

    sums, joined = Counter(), Counter()
    for topic, count in [(narrow, 20), (wide, 30), (late, 40)]:
        for i in range(count):
            sums[f"k{i % 7}"] += i
            joined[f"k{i % 7}", f"n{i % 7}", topic] += 1
    assert server.pull_pairs("SELECT * FROM sums;") == sums
    assert Counter(map(tuple, server.pull("SELECT * FROM named;"))) == joined


def test_a_pattern_finds_topics_by_itself_and_outlives_them(server):
    declare_pattern(server, "STREAM s (k STRING KEY, v INT)", "e_.*")
    query_id = server.start_query("CREATE STREAM copy AS SELECT *, ROWTOPIC AS topic FROM s;")
    server.flush()
    push = server.push("SELECT ROWTOPIC, COUNT(*) FROM s GROUP BY ROWTOPIC EMIT CHANGES;")
    first, second = create_topic(server, "e_1", 2), create_topic(server, "e_2", 1)
    server.append(first, numbers(1))
    server.append(second, numbers(1))
    assert sorted([push.next_row(), push.next_row()]) == [[first, 1], [second, 1]]
    push.close()
    wait_for(lambda: len(server.read(server.topic("copy"))) == 2, "the query to find both")

    server.flush()
    server.execute(f"DROP TOPIC '{first}';")
    server.append(second, numbers(1))
    server.flush()
    assert sorted(server.pull("SELECT topic FROM copy;")) == [[first], [second], [second]]
    assert server.queries()[query_id]["state"] == "RUNNING"


@pytest.mark.parametrize("guarantee", ["at_least_once", "exactly_once_v2"])
def test_a_match_that_is_dropped_and_made_again_is_read_from_its_start(unstarted_server, guarantee):
    server = unstarted_server
    server.settings["processing.guarantee"] = guarantee
    server.start()
    topic = create_topic(server, "e_1", 1)
    declare_pattern(server, "STREAM s (k STRING KEY, v INT)", "e_.*")
    query_id = server.start_query("CREATE STREAM copy AS SELECT * FROM s;")
    server.append(topic, numbers(4))
    server.flush()
    again = f"DROP TOPIC '{topic}'; CREATE TOPIC '{topic}';"
    for count, sql in [(6, again), (8, f"PAUSE {query_id}; {again} RESUME {query_id};")]:
        assert not any(entity["warnings"] for entity in server.post_sql(sql).ok().json())
        server.append(topic, numbers(count))
        server.flush()
    assert sorted(server.pull("SELECT v FROM copy;")) == sorted(
        [v] for count in [4, 6, 8] for v in range(count)
    )


def test_a_dead_letter_names_its_topic_and_is_replayed_there(server):
    first, second = create_topic(server, "e_1", 1), create_topic(server, "e_2", 3)
    declare_pattern(server, "STREAM s (k STRING KEY, v INT)", "e_.*")
    select = "AS SELECT k, {} AS q, ROWTOPIC AS topic, ROWPARTITION AS p FROM s;"
    query_id = server.start_query(
        "CREATE STREAM o WITH (ON_ERROR='dead_letter') " + select.format("6 / v")
    )
    server.append(first, [{"key": "a", "value": {"v": 2}}])
    server.append(second, [{"key": "b", "value": {"v": 0}}])
    server.flush()
    [letter] = server.read(server.application_id(query_id) + "-dlt")
    notes = {header["key"]: base64.b64decode(header["value"]) for header in letter["headers"]}
    assert notes["__streams.errors.topic"].decode() == second

    server.execute("CREATE OR REPLACE STREAM o " + select.format("v"))
    server.execute(f"REPLAY DEAD LETTERS FOR {query_id};")
    server.flush()
    [original] = server.read(second)
    assert sorted(server.pull("SELECT * FROM o;")) == [
        ["a", 3, first, 0],
        ["b", 0, second, original["partition"]],
    ]
    assert "write to that" in server.refusal("INSERT INTO s VALUES ('a', 1);")


def test_inferred_columns_are_fixed_in_the_command(server):
    topic = server.declare("STREAM raw (k STRING KEY, text STRING)", "KAFKA", partitions=3)
    declaration = (
        f"CREATE STREAM s WITH (KAFKA_TOPIC='{topic}', VALUE_FORMAT='JSON', INFER_SCHEMA=true);"
    )
    assert "is empty" in server.refusal(declaration)
    values = [{"n": i, "geo": {"lat": i}} for i in range(20)] + [{"n": 0.5, "tags": ["x"]}]
    server.append(topic, [{"key": str(i), "value": json.dumps(v)} for i, v in enumerate(values)])
    server.execute(declaration)
    server.append(topic, [{"value": json.dumps({"n": 100, "later": True})}])
    server.stop()
    server.lose_local_data()
    server.start()
    fields = server.execute("DESCRIBE s;")["sourceDescription"]["fields"]
    types = {field["name"]: field["schema"]["type"] for field in fields}
    assert types == {"N": "DOUBLE", "GEO": "STRUCT", "TAGS": "ARRAY"}
    assert server.pull("SELECT SUM(n), SUM(geo->lat) FROM s;") == [[290.5, 190]]


def test_client_settings_reach_the_clients(new_server, bootstrap):
    server = new_server(bootstrap)
    server.settings |= {"consumer.debug": "conf", "weir.log.level": "debug"}
    server.start()
    source = server.topic("s")
    server.execute(
        f"CREATE STREAM s (v STRING) WITH (KAFKA_TOPIC='{source}', VALUE_FORMAT='JSON',"
        " PARTITIONS=1, 'kafka.fetch.max.wait.ms'='137');"
        "CREATE STREAM o WITH ('kafka.compression.type'='gzip', 'kafka.fetch.min.bytes'=3)"
        " AS SELECT * FROM s;"
    )
    server.flush()
    server.stop()
    server.lose_local_data()
    earlier_log = server.log()
    server.start()
    server.append(source, [{"value": {"v": "x" * 1000}}])
    server.flush()
    log = server.log().removeprefix(earlier_log)
    assert "fetch.wait.max.ms = 137" in log
    assert "fetch.min.bytes = 3" in log

    command = ["kcat", "-b", bootstrap, "-C", "-e", "-t", server.topic("o"), "-d", "fetch,msg"]
    trace = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S).stderr
    assert re.search(r"Enqueue 1 message.*gzip", trace), trace

    earlier_log = server.log()
    push = server.push("SELECT * FROM s EMIT CHANGES;")
    server.append(source, [{"value": {"v": "y"}}])
    assert push.next_row() == ["y"]
    push.close()
    assert "fetch.wait.max.ms = 137" in server.log().removeprefix(earlier_log)
