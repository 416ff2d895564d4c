"""Altering, describing and dropping topics, and watching who reads them."""

from collections import Counter

import weir
from weir import wait_for

VISITS = "STREAM visits (page STRING KEY, ms INT)"
HITS = "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM visits GROUP BY page;"
COPIES = "CREATE STREAM copies AS SELECT * FROM visits;"


def visits(count):
    return [{"key": f"page{n}", "value": {"ms": n % 2}} for n in range(count)]


def describe(server, topic):
    return server.execute(f"DESCRIBE TOPIC '{topic}';")["topic"]


def own_settings(server, topic):
    settings = describe(server, topic)["settings"]
    return {s["name"]: s["value"] for s in settings if not s["isDefault"]}


def lag(server, query_id):
    return server.execute(f"SHOW LAG FOR {query_id};")["partitions"]


def test_alter_changes_only_the_settings_that_it_names(server, java):
    topic = server.topic("t")
    server.execute(f"""
        CREATE TOPIC '{topic}'
          WITH (PARTITIONS=2, 'retention.ms'='7000000', 'cleanup.policy'='compact');
        ALTER TOPIC '{topic}' SET ('retention.bytes'='5000000');
        ALTER TOPIC '{topic}' SET (PARTITIONS=3, 'retention.ms'=8000000);
    """)
    assert "no.such" in server.refusal(f"ALTER TOPIC '{topic}' SET (PARTITIONS=4, 'no.such'='1');")
    assert "cannot have fewer" in server.refusal(f"ALTER TOPIC '{topic}' SET (PARTITIONS=2);")

    wanted = {"retention.ms": "8000000", "cleanup.policy": "compact", "retention.bytes": "5000000"}
    assert own_settings(server, topic) == wanted
    assert server.topics()[topic] == 3
    if server.bootstrap:
        assert wanted.items() <= java.call("topic_settings", topic=topic).items()


def test_a_bad_name_keeps_the_whole_request_from_running(embedded_server):
    message = embedded_server.refusal("CREATE TOPIC 'fine'; CREATE TOPIC 'not fine';")
    assert "not a valid topic name" in message
    assert "fine" not in embedded_server.topics()


def test_describe_gives_each_partitions_brokers_and_offsets(server):
    topic = server.declare(VISITS, partitions=3)
    server.append(topic, visits(20))
    counts = Counter(record["partition"] for record in server.read(topic))
    partitions = describe(server, topic)["partitions"]
    assert [(p["partition"], p["startOffset"], p["endOffset"]) for p in partitions] == [
        (number, 0, counts[number]) for number in range(3)
    ]
    assert all(p["leader"] in p["inSyncReplicas"] for p in partitions)
    assert all(set(p["inSyncReplicas"]) <= set(p["replicas"]) for p in partitions)


def test_queries_without_state_by_partition_follow_added_partitions(server):
    topic = server.declare(VISITS, partitions=2)
    server.execute(
        COPIES + "CREATE TABLE by_ms AS SELECT ms, COUNT(*) AS n FROM visits GROUP BY ms;"
    )
    server.append(topic, visits(10))
    push = server.push("SELECT page FROM visits EMIT CHANGES LIMIT 100;")
    server.flush()
    copies = server.topic("copies")
    server.execute(
        f"ALTER TOPIC '{topic}' SET (PARTITIONS=5); ALTER TOPIC '{copies}' SET (PARTITIONS=5);"
    )
    server.flush()
    server.append(topic, visits(100))
    server.flush()

    assert server.pull_pairs("SELECT ms, n FROM by_ms;") == {0: 55, 1: 55}
    placed = Counter((r["key"], r["partition"]) for r in server.read(topic))
    assert {partition for _, partition in placed} == set(range(5))
    assert Counter((r["key"], r["partition"]) for r in server.read(copies)) == placed
    assert sorted(push.remaining_rows()) == sorted([visit["key"]] for visit in visits(100))


def test_a_join_is_planned_by_the_partitions_that_its_topics_have_now(server):
    topic = server.declare(VISITS, partitions=2)
    pages = server.declare("TABLE pages (page STRING PRIMARY KEY, title STRING)", partitions=2)
    server.execute(f"ALTER TOPIC '{topic}' SET (PARTITIONS=3);")
    server.append(pages, [{"key": v["key"], "value": {"title": "t"}} for v in visits(20)])
    server.execute(
        "CREATE STREAM titled AS SELECT v.page, title"
        " FROM visits v JOIN pages p ON v.page = p.page;"
    )
    server.stop()
    server.lose_local_data()
    server.start()
    server.append(topic, visits(20))
    server.flush()
    assert len(server.read(server.topic("titled"))) == 20


def test_a_keyed_count_commits_nothing_once_someone_adds_partitions(kafka_server, java):
    server = kafka_server
    topic = server.declare(VISITS, partitions=2)
    query_id = server.start_query(HITS)
    server.append(topic, visits(30))
    server.flush()
    assert query_id in server.refusal(f"ALTER TOPIC '{topic}' SET (PARTITIONS=5);")

    java.call("add_partitions", topic=topic, partitions=5)
    wait_for(lambda: len(describe(server, topic)["partitions"]) == 5, "the broker to hear of it")
    server.append(topic, visits(30))
    assert "has 5 partitions" in server.await_failure(query_id)
    assert [r["value"] for r in server.read(server.topic("hits"))] == [{"N": 1}] * 30


def test_cascade_takes_queries_and_their_internal_topics_with_it(server):
    topic = server.declare(VISITS, partitions=1)
    query_id = server.start_query(HITS)
    server.flush()
    changelog = server.changelog(query_id)
    assert "reserved for internal use" in server.refusal(f"DROP TOPIC '{changelog}' CASCADE;")
    assert "VISITS" in server.refusal(f"DROP TOPIC '{topic}';")
    assert "HITS" in server.refusal(f"DROP TOPIC '{topic}' CASCADE; DESCRIBE hits;")
    assert query_id in server.queries()

    before = server.execute("FLUSH;")["commandSequenceNumber"]
    answer = server.execute(f"DROP TOPIC '{topic}' CASCADE;")
    assert answer["commandSequenceNumber"] == before + 1  # One command, so all or nothing.
    message = answer["commandStatus"]["message"]
    assert message == f"Topic dropped, after query {query_id}, stream VISITS, table HITS"
    assert server.queries() == {}
    assert not {topic, changelog} & server.topics().keys()
    assert server.topic("hits") in server.topics()
    server.stop()
    server.lose_local_data()
    server.start()
    assert server.queries() == {}
    assert server.execute("SHOW TABLES;")["tables"] == []


def test_dead_letters_can_be_dropped_once_their_query_has_ended(embedded_server):
    server = embedded_server
    topic = server.declare(VISITS, partitions=1)
    query_id = server.start_query(
        "CREATE STREAM r WITH (ON_ERROR='dead_letter') AS SELECT page, 1 / ms AS x FROM visits;"
    )
    server.append(topic, visits(1))
    server.flush()
    letters = server.application_id(query_id) + "-dlt"
    server.execute(f"ALTER TOPIC '{letters}' SET ('retention.ms'='9000000');")
    assert query_id in server.refusal(f"DROP TOPIC '{letters}';")
    server.execute(f"TERMINATE {query_id}; DROP TOPIC '{letters}';")
    assert letters not in server.topics()


def test_lag_is_what_a_query_has_yet_to_commit(server):
    topic = server.declare(VISITS, partitions=3)
    query_id = server.start_query(COPIES)
    server.append(topic, visits(20))
    server.flush()
    before = Counter(record["partition"] for record in server.read(topic))
    server.execute(f"PAUSE {query_id};")
    server.append(topic, visits(7))
    after = Counter(record["partition"] for record in server.read(topic))

    rows = lag(server, query_id)
    assert [(r["topic"], r["partition"], r["committedOffset"], r["endOffset"]) for r in rows] == [
        (topic, number, before[number], after[number]) for number in range(3)
    ]
    assert [row["lag"] for row in rows] == [after[n] - before[n] for n in range(3)]
    assert all(row["owner"] for row in rows)
    assert server.execute("SHOW LAG;")["partitions"] == rows
    assert "no persistent query" in server.refusal("SHOW LAG FOR nothing;")

    server.execute(f"RESUME {query_id};")
    server.flush()
    assert [row["lag"] for row in lag(server, query_id)] == [0, 0, 0]


def test_a_batch_does_not_lag_behind_what_comes_after_its_end(server):
    topic = server.declare(VISITS, partitions=1)
    server.append(topic, visits(5))
    query_id = server.start_query(
        "CREATE STREAM first WITH (END_OFFSET='latest') AS SELECT * FROM visits;"
    )
    server.flush()
    server.append(topic, visits(3))
    [row] = lag(server, query_id)
    assert (row["committedOffset"], row["endOffset"], row["lag"]) == (5, 8, 0)


def test_groups_and_the_consumers_of_each_topic(server):
    topic = server.declare(VISITS, partitions=2)
    ids = [server.start_query(COPIES), server.start_query(HITS)]
    server.flush()
    groups = {g["groupId"]: g for g in server.execute("SHOW CONSUMER GROUPS;")["groups"]}
    for query_id in ids:
        group = groups[server.application_id(query_id)]
        assert (group["queryId"], group["state"]) == (query_id, "Stable")
        assert (group["memberCount"], group["topics"]) == (1, [topic])

    entity = server.execute("SHOW TOPICS EXTENDED;")
    assert entity["@type"] == "kafka_topics_extended"
    counts = {t["name"]: (t["consumerCount"], t["consumerGroupCount"]) for t in entity["topics"]}
    assert (counts[topic], counts[server.topic("copies")]) == ((2, 2), (0, 0))


def test_flush_gives_up_at_its_timeout_and_says_where_the_query_is(server):
    topic = server.declare(VISITS, partitions=1)
    query_id = server.start_query("""
        CREATE STREAM stuck WITH (ON_ERROR='fail', RETRY_ATTEMPTS=1, RETRY_BACKOFF_MS=3600000)
          AS SELECT page, 1 / ms AS x FROM visits;
    """)
    server.flush()
    server.append(topic, visits(1))
    reply = server.post_sql("FLUSH TIMEOUT 200 MILLISECONDS;")
    assert reply.status == 503
    assert query_id in reply.text
    assert "timed out" in reply.text


def test_the_embedded_log_cleans_by_altered_settings(embedded_server):
    server = embedded_server
    aged = server.declare(VISITS, partitions=1)
    server.append(aged, visits(10))
    server.execute(f"ALTER TOPIC '{aged}' SET ('retention.ms'='0');")
    keyed = server.declare("STREAM notes (k STRING KEY, text STRING)", partitions=1)
    server.append(keyed, ({"key": f"k{n % 2}", "value": {"text": "x" * 20_000}} for n in range(60)))
    assert len(server.read(keyed)) == 60
    server.execute(
        f"ALTER TOPIC '{keyed}' SET ('cleanup.policy'='compact', 'segment.bytes'=1048576);"
    )

    wait_for(lambda: [r["offset"] for r in server.read(keyed)] == [58, 59], "compaction")
    wait_for(lambda: describe(server, aged)["partitions"][0]["startOffset"] == 10, "retention")


def test_the_shell_shows_them_as_tables(embedded_server):
    server = embedded_server
    topic = server.declare(VISITS, partitions=1)
    query_id = server.start_query(COPIES)
    server.append(topic, visits(3))
    script = (
        f"FLUSH; DESCRIBE TOPIC '{topic}'; SHOW LAG; SHOW CONSUMER GROUPS; SHOW TOPICS EXTENDED;"
    )
    result = weir.run("shell", server.url, "--output", "csv", "-e", script)
    assert {
        "0,0,0,0,0,3",
        "retention.ms,604800000,true",
        f"{query_id},{topic},0,3,3,0,weir,localhost",
        f"{server.application_id(query_id)},Stable,1,{query_id},{topic}",
        f"{topic},1,1,1,1",
    } <= set(result.stdout.splitlines()), result.stdout + result.stderr
